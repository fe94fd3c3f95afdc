// Which compiler built a module, and how. The PDB says so where it has Roslyn's compilation options; otherwise the module's own marks do.
// A rule asks for the habit that it depends on, such as `testsLoopsAtTop`, and not for the compiler's name.

import { BlobReader } from '../metadata/blob.ts';
import { Col, Table } from '../metadata/schema.ts';
import { Known } from '../symbols/known.ts';
import type { Module } from '../symbols/module.ts';
import { showsKeptVariables } from './kept-variables.ts';
import { isOlderClosureName, isRoslynClosureName } from './names/closures.ts';
import { BASIC_HELPERS } from './shapes/basic-runtime.ts';
import { isMarkedUnoptimized, startsMethodsWithNop } from './unoptimized.ts';

export type Language = 'C#' | 'Visual Basic' | 'F#';

export enum Era {
  Roslyn,
  /** Mono's mcs, or a compiler of Microsoft's before Roslyn. */
  BeforeRoslyn,
}

const ROSLYN_LINKER_VERSION = 48;
/** Roslyn writes this one for Visual Basic. */
const BASIC_LINKER_VERSION = 80;
const BASIC_MARK = /^(StandardModuleAttribute|ProjectData)$/;
const OTHER_RUNTIME = /^(Microsoft\.VisualBasic|FSharp\.Core)/;

/** The version in the PE header. It is null where there is none, or where a compiler of native code has written its own. */
function linkerVersion({ file: { image, cli } }: Module): number | null {
  if (image.bytes[0] !== 0x4d || cli.nativeHeader.rva !== 0) return null;
  return image.bytes[new BlobReader(image.bytes, 0x3c).u32() + 26];
}

function hasOlderLinker(module: Module): boolean {
  return (linkerVersion(module) ?? ROSLYN_LINKER_VERSION) < ROSLYN_LINKER_VERSION;
}

/** A tool that rewrites or merges assemblies may write an older linker's version, but it leaves the names of closures as they are. */
function hasRoslynClosures({ metadata }: Module): boolean {
  let balance = 0;
  for (let row = metadata.rowCount(Table.TypeDef); row > 0; row--) {
    const name = metadata.string(Col.TypeDefName, row);
    if (isRoslynClosureName(name)) balance++;
    else if (isOlderClosureName(name)) balance--;
  }
  return balance > 0;
}

/** Whether the module uses or holds the helpers that only Visual Basic's compiler calls. C# may well use the rest of that runtime. */
function namesBasicHelpers(module: Module): boolean {
  if (!module.file.references().some(({ name }) => name.startsWith('Microsoft.VisualBasic')))
    return module.name.startsWith('Microsoft.VisualBasic') && module.namespaces.has(BASIC_HELPERS);
  const md = module.metadata;
  for (let row = md.rowCount(Table.TypeRef); row > 0; row--)
    if (BASIC_MARK.test(md.string(Col.TypeRefName, row)) && md.string(Col.TypeRefNamespace, row) === BASIC_HELPERS) return true;
  return false;
}

function languageOf(module: Module, recorded: string | undefined): Language {
  if (module.assembly.hasAttribute('Microsoft.FSharp.Core.FSharpInterfaceDataVersionAttribute')) return 'F#';
  if (recorded) return recorded === 'Visual Basic' ? 'Visual Basic' : 'C#';
  const linker = linkerVersion(module);
  return linker === BASIC_LINKER_VERSION || (linker !== ROSLYN_LINKER_VERSION && namesBasicHelpers(module)) ? 'Visual Basic' : 'C#';
}

export class CompilerProfile {
  private readonly module: Module;
  /** As the PDB records them, as in `checked` and `nullable`. Empty where it does not. */
  readonly options: ReadonlyMap<string, string>;
  readonly language: Language;
  readonly era: Era;
  /** Whether it is from none of Microsoft's compilers for C# and Visual Basic. */
  readonly isForeign: boolean;
  /** Whether it was built without optimisations, which changes the shape of most constructs. */
  readonly isDebugBuild: boolean;

  /** Today's C# compiler would not give this IL back, so blocks may be copied, moved and inverted where that saves a `goto`. */
  readonly flowMayChange: boolean;
  /** A `return` may store its value in one variable and jump to the end of the method, even in optimised code. */
  readonly returnsThroughVariable: boolean;
  /** What a statement needs twice, such as the target of `+=` or the subject of a `switch`, is copied to a slot, even a variable. */
  readonly copiesSubjects: boolean;
  /** A counted loop is entered without its first test where that is known to pass. */
  readonly skipsFirstTests: boolean;
  /** Strings are compared by a helper, and the operators of `decimal` and `DateTime` are called by their other names. */
  readonly callsForOperators: boolean;
  /** A comparison of nullable values gives a `bool?`. */
  readonly comparesToNullable: boolean;
  /** A struct that is converted to one of its interfaces is cast after it is boxed. */
  readonly castsAfterBoxing: boolean;
  /** Arithmetic is checked unless the project says otherwise. */
  readonly checksByDefault: boolean;
  /** Every value that waits across a branch is copied through a slot, as F# does. */
  readonly copiesAroundBranches: boolean;
  /** A `while` may have its test before its body even where the condition declares nothing. */
  readonly testsLoopsAtTop: boolean;
  /** A condition may be computed as a value and then branched on, even in optimised code. */
  readonly computesConditions: boolean;
  /** `a[i] += x` takes the element's address, even where the array may be covariant. */
  readonly updatesThroughAddresses: boolean;
  /** `a[i] = x` takes the element's address first, where the element is a struct. */
  readonly storesStructsByAddress: boolean;
  /** A lifted operator tests its variables where they are, without copying them first. */
  readonly liftsInPlace: boolean;
  /** An array or object under construction is kept in a slot, and every element is stored, even a default value. */
  readonly buildsInSlots: boolean;
  /** The index in `{ [i] = x }` is not saved in a temporary. */
  readonly leavesIndexesInPlace: boolean;
  /** A switch may try any number of comparisons and jump tables in turn, with no binary search. */
  readonly chainsSwitchTests: boolean;
  /** `x is T v` sets its variable behind one test, and gives its result by another. */
  readonly testsPatternsTwice: boolean;
  /** A `match` is a tree of tests, which repeats those of later rules, and the rules follow it. */
  readonly matchesByTree: boolean;
  /** `c ? a : b` has the code of `a` before that of `b`. */
  readonly putsFirstArmFirst: boolean;
  /** A temporary may have a slot to itself, so that is no sign of the author's variable. */
  readonly givesTemporariesOwnSlots: boolean;
  /** A method with a state machine is marked to be skipped by the debugger, even in optimised code. */
  readonly hidesMachinesFromDebugger: boolean;
  private cachedMayLeaveOutUnset: boolean | null = null;
  private cachedKeepsVariables: boolean | null = null;

  constructor(module: Module) {
    const { assembly } = module;
    this.module = module;
    this.options = module.symbols.pdb?.compilationOptions() ?? new Map();
    const isRecorded = this.options.has('compiler-version');
    this.language = languageOf(module, this.options.get('language'));
    this.era = isRecorded || !hasOlderLinker(module) || hasRoslynClosures(module) ? Era.Roslyn : Era.BeforeRoslyn;
    this.isDebugBuild =
      this.options.get('optimization')?.startsWith('debug') ??
      isMarkedUnoptimized(module) ??
      (this.era === Era.BeforeRoslyn && startsMethodsWithNop(module));

    // Microsoft's C# and Visual Basic compilers give every assembly this attribute; mcs and F# do not.
    const relaxations = assembly.attribute('System.Runtime.CompilerServices.CompilationRelaxationsAttribute');
    // They give it a number. Mono's class libraries write it themselves, with the enum.
    const isAuthors = this.era === Era.BeforeRoslyn && relaxations?.ctor.parameterTypes[0]?.known !== Known.Int32;
    const isForeign = this.language === 'F#' || (!isRecorded && (!relaxations || isAuthors));
    this.isForeign = isForeign;
    const isBasic = this.language === 'Visual Basic';
    this.flowMayChange = isForeign || isBasic || this.era === Era.BeforeRoslyn;
    this.returnsThroughVariable = isBasic || this.era === Era.BeforeRoslyn;
    this.copiesSubjects = isBasic;
    this.skipsFirstTests = isBasic;
    this.callsForOperators = isBasic;
    this.comparesToNullable = isBasic;
    this.castsAfterBoxing = isBasic;
    this.checksByDefault = isBasic;
    this.copiesAroundBranches = this.language === 'F#';
    this.testsLoopsAtTop = isForeign;
    this.computesConditions = isForeign || this.isDebugBuild || this.era === Era.BeforeRoslyn;
    this.updatesThroughAddresses = isForeign;
    this.liftsInPlace = isForeign;
    this.buildsInSlots = this.era === Era.BeforeRoslyn;
    this.leavesIndexesInPlace = this.era === Era.BeforeRoslyn;
    // Roslyn's output counts as foreign too once a trimmer has taken the attribute, but it keeps its linker's version.
    const isMonoOrFSharp = this.language === 'F#' || (isForeign && this.era === Era.BeforeRoslyn);
    this.chainsSwitchTests = this.language === 'F#' || this.era === Era.BeforeRoslyn;
    this.storesStructsByAddress = this.language === 'F#' || this.era === Era.BeforeRoslyn;
    this.testsPatternsTwice = isForeign && this.era === Era.BeforeRoslyn;
    this.matchesByTree = this.language === 'F#';
    this.putsFirstArmFirst = isMonoOrFSharp;
    this.givesTemporariesOwnSlots = this.era === Era.BeforeRoslyn;
    this.hidesMachinesFromDebugger = this.era === Era.BeforeRoslyn;
  }

  /** As in `12.0`; null where the PDB does not record it. */
  get languageVersion(): string | null {
    return this.options.get('language-version') ?? null;
  }

  /** An `out` parameter may be read before it is set, or never be set, as Visual Basic and F# allow. */
  get mayLeaveOutUnset(): boolean {
    this.cachedMayLeaveOutUnset ??= [this.module, ...this.module.file.references()].some(({ name }) => OTHER_RUNTIME.test(name));
    return this.cachedMayLeaveOutUnset;
  }

  /** `lock` calls `Monitor.Enter` without a flag before .NET 4, which is also when assemblies began to name their framework. */
  get locksWithoutFlag(): boolean {
    return this.module.targetFramework === null;
  }

  /** Whether optimised code keeps each of the author's variables in a slot, as with `-debug+`. Without a record, it reads many bodies. */
  get keepsVariables(): boolean {
    const recorded = this.options.get('optimization');
    this.cachedKeepsVariables ??= !this.isDebugBuild && (recorded ? recorded === 'release-debug-plus' : showsKeptVariables(this.module));
    return this.cachedKeepsVariables;
  }
}

const profiles = new WeakMap<Module, CompilerProfile>();

export function profileOf(module: Module): CompilerProfile {
  const profile = profiles.get(module) ?? new CompilerProfile(module);
  profiles.set(module, profile);
  return profile;
}
