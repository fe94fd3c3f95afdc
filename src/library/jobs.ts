// A job is a list of independent tasks, and the way their pieces are joined into output.

import type { ClassPart } from '../emit/declarations/types.ts';
import { type Failure, Layout, topLevelTypes } from '../emit/units.ts';
import { Col, rowOf } from '../metadata/schema.ts';
import type { Member } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { Engine } from './engine.ts';
import { findMembersOrFrame, markedTasks } from './frame-selection.ts';
import type { Palette } from './highlight.ts';
import { findType } from './lookup.ts';
import { MissingSoFar } from './missing-references.ts';
import { flatteningNote, notesOn } from './notes.ts';
import type { OutputPart, Piece, Report, Task, Work } from './tasks.ts';

/** What to print. With neither `type` nor `member`, the whole assembly. */
export interface Selection {
  /** Namespace, arity and letter case may be left out or wrong, and `.` may stand for `+`. */
  readonly type?: string;
  /**
   * A documentation id, a hex token, a stack frame, or `Type.Name` for all its overloads. With `type`, the name alone will do.
   * An offset after it, as in `Cart.Add IL_002a`, marks that line.
   */
  readonly member?: string;
  /** IL in ILAsm syntax in place of C#. */
  readonly il?: boolean;
}

export abstract class Job {
  readonly engine: Engine;
  readonly tasks: readonly Task[];
  readonly palette: Palette | null;
  protected readonly helpers = new Set<number>();
  private readonly failures: Failure[] = [];
  private looksFlattened = false;
  private readonly missing = new MissingSoFar();

  constructor(engine: Engine, tasks: readonly Task[], palette: Palette | null) {
    this.engine = engine;
    this.tasks = tasks;
    this.palette = palette;
  }

  /** Complete once `finish` has been called. */
  get report(): Report {
    this.missing.add(this.engine.system.missing);
    return {
      failures: this.failures,
      ...this.missing.all,
      notes: [...notesOn(this.engine.system.main), ...(this.looksFlattened ? [flatteningNote()] : [])],
    };
  }

  /** Does what needs no piece. Once other threads have their tasks, that keeps it out of the job's tail. */
  anticipate(): void {}

  /** Takes the piece of each task in turn, and gives the output that is ready. */
  abstract accept(task: Task, piece: Piece): OutputPart[];

  abstract finish(): OutputPart[];

  /** Does all of it on this thread. */
  runHere(): OutputPart[] {
    return [...this.tasks.flatMap((task) => this.accept(task, this.engine.run(task.work, this.palette))), ...this.finish()];
  }

  protected note(piece: Piece): string {
    for (const failure of piece.failures) this.failures.push(failure);
    for (const token of piece.helpers) this.helpers.add(token);
    this.missing.add(piece.missing);
    this.looksFlattened ||= piece.looksFlattened === true;
    return piece.text;
  }

  protected textOf(work: Work): string {
    return this.note(this.engine.run(work, this.palette));
  }

  protected helpersText(layout: Layout): string {
    return this.helpers.size === 0 ? '' : this.textOf(this.helpersWork(layout));
  }

  protected helpersWork(layout: Layout): Work {
    return { kind: 'helpers', tokens: [...this.helpers].sort((a, b) => a - b), layout };
  }
}

/** Pieces one after the other. */
class TextJob extends Job {
  private isAtStart = true;

  accept(task: Task, piece: Piece): OutputPart[] {
    const text = this.note(piece);
    return task.work.kind === 'il' ? [{ path: '', content: text }] : this.paragraphs([text]);
  }

  finish(): OutputPart[] {
    return [];
  }

  protected paragraphs(texts: readonly string[]): OutputPart[] {
    return texts
      .filter((text) => text !== '')
      .map((text) => {
        const content = this.isAtStart ? text : `\n${text}`;
        this.isAtStart = false;
        return { path: '', content };
      });
  }
}

/** Types of the global namespace come first and have no block to hold their usings, so the header waits for them. */
class AssemblyTextJob extends TextJob {
  private held: string[] | null = [];
  private readonly imports = new Set<string>();
  private readonly globalCount: number;

  constructor(engine: Engine, palette: Palette | null) {
    const types = topLevelTypes(engine.context);
    const tasks = types.map((def) => typesTask([def], Layout.Text, ''));
    super(engine, tasks, palette);
    this.globalCount = types.findLastIndex((def) => def.namespace === '') + 1;
  }

  override accept(_: Task, piece: Piece): OutputPart[] {
    const text = this.note(piece);
    if (this.held === null || this.held.length === this.globalCount) return this.paragraphs([...this.release(), text]);
    this.held.push(text);
    for (const namespace of piece.imports) this.imports.add(namespace);
    return [];
  }

  override finish(): OutputPart[] {
    return this.paragraphs([...this.release(), this.helpersText(Layout.Text)]);
  }

  private release(): string[] {
    const { held } = this;
    this.held = null;
    return held === null ? [] : [this.textOf({ kind: 'header', imports: [...this.imports], layout: Layout.Text }), ...held];
  }
}

export function weightOf(def: TypeDef): number {
  const own = 1 + def.module.metadata.list(Col.TypeDefMethodList, rowOf(def.token)).length;
  return def.nestedTypes.reduce((sum, nested) => sum + weightOf(nested), own);
}

export function typesTask(defs: readonly TypeDef[], layout: Layout, path: string, part?: ClassPart): Task {
  const weight = defs.reduce((sum, def) => sum + weightOf(def), 0);
  return { work: { kind: 'types', tokens: defs.map((def) => def.token), layout, part }, path, weight };
}

function symbolTask(symbol: TypeDef | Member, il: boolean): Task {
  if (symbol instanceof TypeDef && !il) return typesTask([symbol], Layout.Alone, '');
  return { work: { kind: il ? 'il' : 'member', token: symbol.token }, path: '', weight: symbol instanceof TypeDef ? weightOf(symbol) : 1 };
}

/** Null for the whole assembly. */
export function selectedSymbols({ system: { main } }: Engine, { type, member, il = false }: Selection): (TypeDef | Member)[] | null {
  if (member === undefined) return type === undefined ? null : [findType(main, type)];
  return findMembersOrFrame(main, wholeName(main, member, type), il);
}

function wholeName(module: Module, member: string, type: string | undefined): string {
  return type === undefined || /^([A-Z]:|0x)/.test(member) ? member : `${findType(module, type).fullName}.${member}`;
}

/** Throws a `LookupError` if the selection names nothing. */
export function textJob(engine: Engine, selection: Selection, palette: Palette | null = null): Job {
  const il = selection.il === true;
  const { member, type } = selection;
  const marked = member === undefined ? null : markedTasks(engine, wholeName(engine.system.main, member, type), il);
  if (marked !== null) return new TextJob(engine, marked, palette);
  const symbols = selectedSymbols(engine, selection);
  if (symbols === null && !il) return new AssemblyTextJob(engine, palette);
  const header: Task[] = symbols === null ? [{ work: { kind: 'il-header' }, path: '', weight: 1 }] : [];
  const tasks = (symbols ?? engine.system.main.topLevelTypes).map((symbol) => symbolTask(symbol, il));
  return new TextJob(engine, [...header, ...tasks], palette);
}
