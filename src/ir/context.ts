import { type CompilerProfile, profileOf } from '../compiler/profile.ts';
import { Binder } from '../csharp/binder.ts';
import type { Settings } from '../csharp/settings.ts';
import type { Syntax } from '../csharp/syntax.ts';
import type { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { compareVersions, projectTarget, type Target } from '../symbols/target.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Body } from './body.ts';
import type { Node } from './node.ts';

/** A rule or pass, as far as its place among others goes. */
export interface Ordered {
  readonly name: string;
  /** By their names, the rules or the passes of its stage that must come after it, each with the reason. */
  readonly precedes?: Readonly<Record<string, string>>;
}

export type Arrangement = <S extends Ordered>(steps: readonly S[]) => readonly S[];

/** For views that show where the text came from. */
export interface Observer {
  /** A method's IL became this flat code, which the passes are about to rewrite. */
  imported?(body: Body): void;
  /** Syntax was written for a node. It may be one spelling of several, and never be printed. */
  written?(syntax: Syntax, node: Node, body: Body): void;
  /** `syntax` is printed in place of `original`, and so stands for the same nodes. */
  replaced?(original: Syntax, syntax: Syntax): void;
  /** These nested factory calls were folded into a lambda. */
  foldedTree?(calls: Node, body: Body): void;
}

/** What all work on one assembly shares, on one thread. */
export class Context {
  readonly system: TypeSystem;
  readonly settings: Settings;
  readonly binder: Binder;
  /** What built the input. */
  readonly compiler: CompilerProfile;
  /** For dumps, timing and invariant checks. */
  afterPass: ((pass: string, body: Body) => void) | null = null;
  /** For dumps: a pass has thrown away this half-raised body. */
  afterGivingUp: ((reason: string, body: Body) => void) | null = null;
  /** For the test of declared order: rearranges each list of rules, and the passes of each stage. */
  arrangeSteps: Arrangement | null = null;
  observer: Observer | null = null;
  /** For timing: a method is about to be raised. */
  beforeImport: (() => void) | null = null;
  /** Methods in which no C# scope gives a captured variable the lifetime of its closure. */
  readonly keepsClosuresLowered = new Set<Method>();
  /** Whether the blocks of any body have been put in another order, so that its offsets must be restored. */
  hasMovedBlocks = false;
  /** A body of the piece at hand looked flattened, and was not simplified. */
  hasSeenDispatcher = false;
  /** Whether a literal may take the name of a `const` field that has its value. */
  namesConstants = true;
  private target: Target | null = null;
  private readonly annotated = new Map<Module, boolean>();

  constructor(system: TypeSystem, settings: Settings) {
    this.system = system;
    this.settings = settings;
    this.binder = new Binder(system, settings.version);
    this.compiler = profileOf(system.main);
  }

  /** Whether the input's own framework has `Range` and `Index`. The references at hand may be those of a later one. */
  get hasRanges(): boolean {
    return this.targets({ core: [3], standard: [2, 1], framework: null }) || this.system.main.findType('System', 'Range') !== null;
  }

  /** The same for `ValueTuple`, which C# asks for even where it builds none. */
  get hasTuples(): boolean {
    return (
      this.targets({ core: [2], standard: [2], framework: [4, 7] }) ||
      this.system.main.file.references().some(({ name }) => name === 'System.ValueTuple')
    );
  }

  private targets(earliest: Record<Target['family'], number[] | null>): boolean {
    this.target ??= projectTarget(this.system.main);
    const version = earliest[this.target.family];
    return version !== null && compareVersions(this.target.version, version) >= 0;
  }

  /** Whether any declaration in a module has tuple names or is `dynamic`, or is `nint` where that differs from `IntPtr`. */
  hasAnnotations(module: Module): boolean {
    return this.annotated.get(module) ?? this.findAnnotations(module);
  }

  private findAnnotations(module: Module): boolean {
    const { names } = module.metadata;
    const has =
      module.namespaces.get('System.Runtime.CompilerServices')?.has('TupleElementNamesAttribute') === true ||
      !this.binder.isIntPtrNumeric ||
      names.refersToType('TupleElementNamesAttribute') ||
      names.refersToType('DynamicAttribute');
    this.annotated.set(module, has);
    return has;
  }
}
