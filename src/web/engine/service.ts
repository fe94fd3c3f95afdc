// All that the page can ask of the engine.

import type { DiffResult } from '../../analysis/answers.ts';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { Decompiler } from '../../library/decompiler.ts';
import { parseNotes } from '../../library/notebook/format.ts';
import { followNotes, statusLine } from '../../library/notebook/notebook.ts';
import type { StyleOptions } from '../../library/style.ts';
import { Table, tableOf } from '../../metadata/schema.ts';
import type { NoteChange } from '../../notes/model.ts';
import type {
  Drop,
  DropReport,
  ExplainedTrace,
  Hits,
  Hover,
  Language,
  Location,
  NoteField,
  NoteSubject,
  OpenAssembly,
  Picture,
  PictureWish,
  Place,
  Query,
  Relation,
  Sheet,
  TreeItem,
} from '../model.ts';
import { type Dialect, USUAL_DIALECT } from '../model.ts';
import type { Progress } from '../rpc.ts';
import type { Assembly } from './assembly.ts';
import { compare } from './compare.ts';
import { csharpSheet } from './csharp-sheet.ts';
import { takeOutage } from './download.ts';
import { searchHits } from './hits.ts';
import { hoverOf } from './hover.ts';
import { ilSheet } from './il-sheet.ts';
import { noteChanges, presentNote } from './notebook.ts';
import { childrenOf, locate } from './outline.ts';
import { flowPicture, treePicture } from './pictures.ts';
import { type ZippedProject, zippedProject } from './project.ts';
import { relatedHits } from './relations.ts';
import { resourceSheet } from './resource-sheet.ts';
import { SheetBuilder } from './sheet-builder.ts';
import { explainTrace } from './trace.ts';
import { Workspace } from './workspace.ts';
import { bamlAt, xamlSheet } from './xaml-sheet.ts';

const SHEETS_KEPT = 12;

export class Service {
  private readonly workspace = new Workspace();
  private recent: { assembly: Assembly; key: string; sheet: Sheet }[] = [];

  openServed(): void {
    this.workspace.openServed();
  }

  openDrops(drops: readonly Drop[]): Promise<DropReport[]> {
    return this.workspace.openDrops(drops);
  }

  followNotes(text: string): void {
    this.workspace.followNotes(parseNotes(text).notes);
  }

  unusedNotes(): string[] {
    return this.workspace.statuses
      .filter(({ status }) => status === 'refused' || status === 'not found')
      .map((status) => escapeInvisible(statusLine(status)));
  }

  presentNote(subject: NoteSubject): Record<NoteField, string> {
    return presentNote(this.workspace, subject);
  }

  noteChanges(subject: NoteSubject, field: NoteField, text: string): readonly NoteChange[] {
    return noteChanges(this.workspace, subject, field, text);
  }

  /** Throws if a download has just failed, since an answer that lacks a reference for that reason would mislead. */
  checkServer(): void {
    const outage = takeOutage();
    if (outage === null) return;
    this.workspace.forget();
    throw outage;
  }

  /** The ids of the open assemblies, and of the references that were followed. */
  listed(): string[] {
    return this.workspace.all.map(({ id }) => id);
  }

  assemblies(): OpenAssembly[] {
    return this.workspace.list();
  }

  children(id: string): TreeItem[] {
    return childrenOf(this.workspace, id);
  }

  implementationOf(place: Place): Place {
    return this.workspace.implementationOf(place);
  }

  locate(place: Place): Location {
    return locate(this.workspace, place);
  }

  sheet({ assembly: id, token }: Place, language: Language, dialect = USUAL_DIALECT): Sheet {
    const assembly = this.workspace.get(id);
    const style = { ...styleFor(dialect), lowered: language === 'lowered' && (dialect.lowered ?? true) };
    const key = JSON.stringify([token, language, language === 'il' || style]);
    const kept = this.recent.find((other) => other.assembly === assembly && other.key === key);
    if (kept) return kept.sheet;
    const builder = new SheetBuilder(this.workspace, assembly, token);
    if (tableOf(token) === Table.ManifestResource) return resourceSheet(builder);
    const baml = bamlAt(assembly, token);
    if (baml) return xamlSheet(builder, baml);
    const sheet = language === 'il' ? ilSheet(builder) : csharpSheet(builder, language, assembly.engineFor(style));
    this.recent = [{ assembly, key, sheet }, ...this.recent.slice(0, SHEETS_KEPT - 1)];
    return sheet;
  }

  hover({ assembly, token }: Place): Hover {
    return hoverOf(this.workspace.peek(assembly).symbol(token));
  }

  picture(kind: 'flow' | 'tree', place: Place, wish: PictureWish): Picture {
    const assembly = this.workspace.get(place.assembly);
    const { sheet, anchors } = this.locate(place);
    if (anchors.length === 0) return { choices: [], chosen: 0, diagram: 'Choose a method.' };
    return (kind === 'tree' ? treePicture : flowPicture)(assembly, this.sheet(sheet, 'csharp'), place.token, wish);
  }

  search(query: Query, among: readonly string[] = this.listed()): Hits {
    return searchHits(
      among.map((id) => this.workspace.get(id)),
      query,
    );
  }

  trace(text: string): ExplainedTrace {
    const assemblies = this.listed().map((id) => this.workspace.get(id));
    return explainTrace(assemblies, text);
  }

  related(place: Place, relation: Relation): Hits {
    return relatedHits(this.workspace, place, relation);
  }

  compare(before: readonly string[], after: readonly string[], api: boolean, onProgress: Progress): DiffResult {
    const [olds, news] = [before, after].map((side) => side.map((id) => this.workspace.get(id).decompiler));
    return compare(olds, news, api, onProgress);
  }

  project(assembly: string, dialect: Dialect, onProgress: Progress): ZippedProject {
    const shown = new Decompiler(this.workspace.get(assembly).engineFor(styleFor(dialect)));
    // The project is built against its references as they are.
    const [exported] = followNotes([shown], this.workspace.notes, { inputsOnly: true }).assemblies;
    return zippedProject(exported.engine, onProgress);
  }
}

function styleFor({ version, simplify }: Dialect): StyleOptions {
  return { languageVersion: version || undefined, simplify: simplify || undefined };
}
