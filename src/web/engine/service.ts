// All that the page can ask of the engine.

import type { DiffResult } from '../../analysis/answers.ts';
import { diff } from '../../index.ts';
import { Table, tableOf } from '../../metadata/schema.ts';
import type {
  Drop,
  Hits,
  Hover,
  InstructionKey,
  Language,
  Location,
  OpenAssembly,
  Picture,
  Place,
  Query,
  Sheet,
  TreeItem,
} from '../model.ts';
import type { Progress } from '../rpc.ts';
import { csharpSheet } from './csharp-sheet.ts';
import { hoverOf } from './hover.ts';
import { ilSheet } from './il-sheet.ts';
import { childrenOf, locate } from './outline.ts';
import { flowPicture, treePicture } from './pictures.ts';
import { type ZippedProject, zippedProject } from './project.ts';
import { searchHits, usageHits } from './questions.ts';
import { resourceSheet } from './resource-sheet.ts';
import { SheetBuilder } from './sheet-builder.ts';
import { type Assembly, Workspace } from './workspace.ts';
import { bamlAt, xamlSheet } from './xaml-sheet.ts';

const SHEETS_KEPT = 12;

export class Service {
  private readonly workspace = new Workspace();
  private recent: { assembly: Assembly; sheet: Sheet }[] = [];

  openServed(): void {
    this.workspace.openServed();
  }

  openDrop(drop: Drop): Promise<string[]> {
    return this.workspace.openDrop(drop);
  }

  closeDrop(key: number): void {
    this.workspace.closeDrop(key);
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

  sheet({ assembly: id, token }: Place, language: Language): Sheet {
    const assembly = this.workspace.get(id);
    const kept = this.recent.find(
      (other) => other.assembly === assembly && other.sheet.place.token === token && other.sheet.language === language,
    );
    if (kept) return kept.sheet;
    const builder = new SheetBuilder(this.workspace, assembly, token);
    if (tableOf(token) === Table.ManifestResource) return resourceSheet(builder);
    const baml = bamlAt(assembly, token);
    if (baml) return xamlSheet(builder, baml);
    const sheet = language === 'il' ? ilSheet(builder) : csharpSheet(builder, language);
    this.recent = [{ assembly, sheet }, ...this.recent.slice(0, SHEETS_KEPT - 1)];
    return sheet;
  }

  hover({ assembly, token }: Place): Hover {
    return hoverOf(this.workspace.peek(assembly).symbol(token));
  }

  picture(kind: 'flow' | 'tree', place: Place, choice: number | null, key: InstructionKey | null): Picture {
    const assembly = this.workspace.get(place.assembly);
    const { sheet, anchors } = this.locate(place);
    if (anchors.length === 0) return { choices: [], chosen: 0, diagram: 'Choose a method.' };
    if (kind === 'tree') return treePicture(assembly, place.token, choice);
    return flowPicture(assembly, this.sheet(sheet, 'csharp'), place.token, choice, key);
  }

  search(query: Query): Hits {
    return searchHits(this.workspace, query);
  }

  usages(place: Place): Hits {
    return usageHits(this.workspace, place);
  }

  diff(before: string, after: string, api: boolean, onProgress: Progress): DiffResult {
    return diff([this.workspace.get(before).decompiler], [this.workspace.get(after).decompiler], { api, onProgress });
  }

  project(assembly: string, onProgress: Progress): ZippedProject {
    return zippedProject(this.workspace.get(assembly).decompiler.engine, onProgress);
  }
}
