// What search, usages and diff take and give. All of it is plain data.

export const SYMBOL_KINDS = [
  'class',
  'struct',
  'interface',
  'enum',
  'delegate',
  'method',
  'constructor',
  'property',
  'field',
  'event',
] as const;

export type SymbolKind = (typeof SYMBOL_KINDS)[number];

export interface SymbolInfo {
  readonly kind: SymbolKind;
  /** For reading, as in `Shop.Cart<T>.Add(T, int)`. */
  readonly name: string;
  /** Its documentation id, which selects it wherever a member is named. */
  readonly id: string;
  readonly token: number;
  /** The name of the assembly that declares it, and the path that this was read from. */
  readonly assembly: string;
  readonly path: string;
}

/** An instruction. Its method may be a lambda or state machine of the member that it is listed under. */
export interface Site {
  readonly method: number;
  readonly offset: number;
}

export const SEARCH_KINDS = ['type', 'member', ...SYMBOL_KINDS, 'string', 'number'] as const;

export type SearchKind = (typeof SEARCH_KINDS)[number];

export interface SearchOptions {
  /** What to look among. The default is all but constructors, which are named as their type. */
  readonly kinds?: readonly SearchKind[];
  /** Looks in the decompiled text instead, line by line. */
  readonly code?: boolean;
  /** The query is a JavaScript regular expression. */
  readonly regex?: boolean;
  readonly matchCase?: boolean;
  /** Keeps to a namespace or type, by the end of its name or all of it, and what is inside it. */
  readonly within?: string;
  /** The most matches to give. */
  readonly limit?: number;
}

/** The symbol is the one that has the name, or that holds the literal or line. */
/** How a string that is no plain literal is held. */
export type Encoding = 'array' | 'base64' | 'entry point';

export interface SearchMatch extends SymbolInfo {
  readonly match: 'name' | 'string' | 'number' | 'code';
  /** The string's value, the number or the line of code. */
  readonly text?: string;
  /** With it, `text` is what a byte or char array or a base64 literal holds, or a P/Invoke's `library!function`. */
  readonly encoding?: Encoding;
  /** Of a literal in a body. */
  readonly site?: Site;
  /** Of a string in a `.resources` table or a match in XAML, as `TABLE/NAME`. Its symbol is the XAML's class, or `<Module>`. */
  readonly resource?: string;
  /** Of code: from 1, in the text of the outermost type, or in the XAML. */
  readonly line?: number;
}

export interface SearchResult {
  /** Names, best first, and then literals. */
  readonly matches: readonly SearchMatch[];
  /** More than are given if the limit cut them. A search of code stops there, and so may not have counted all. */
  readonly total: number;
  /** Sentences about what could not be searched. */
  readonly notes: readonly string[];
}

export const USAGE_KINDS = [
  'derived',
  'override',
  'implementation',
  'attribute',
  'new',
  'call',
  'delegate',
  'read',
  'write',
  'address',
  'subscribe',
  'unsubscribe',
  'signature',
  'reference',
  'xaml',
  'binding',
] as const;

export type UsageKind = (typeof USAGE_KINDS)[number];

/** The symbol is the user, as its author declared it. An attribute of the assembly is listed under `<Module>`. */
export interface Usage extends SymbolInfo {
  readonly usage: UsageKind;
  /** The id of what is used. */
  readonly target: string;
  /** Empty for a use in a declaration. */
  readonly sites: readonly Site[];
  /** Of `xaml`, and of `binding`, which is a path that has the member's name and so may mean it: the BAML, as `TABLE/NAME`. */
  readonly resource?: string;
}

export interface UsagesResult {
  /** What the name meant: one symbol, or several overloads. */
  readonly targets: readonly SymbolInfo[];
  /** In the order of `USAGE_KINDS`. */
  readonly usages: readonly Usage[];
  /** Sentences about uses that cannot be listed, such as those of a constant. */
  readonly notes: readonly string[];
}

export interface DiffOptions {
  /** Keeps to what other assemblies can see, leaves out bodies, and marks breaking changes. */
  readonly api?: boolean;
}

/** A type that was added or removed is one change, whose text has its members. A changed type's text is its header. */
export interface Change {
  readonly change: 'added' | 'removed' | 'changed';
  readonly kind: SymbolKind | 'assembly' | 'resource';
  readonly name: string;
  readonly id: string;
  readonly assembly: string;
  /** 0 on a side that lacks it, and for an assembly or resource. */
  readonly oldToken: number;
  readonly newToken: number;
  /** `il` where the change is one that the C# does not show. */
  readonly language: 'csharp' | 'il' | 'text';
  /** Empty on a side that lacks it. */
  readonly before: string;
  readonly after: string;
  /** The lines of a unified diff. */
  readonly diff: readonly string[];
  /** With `api`: how it can break code that was written or built against the old version. */
  readonly breaking: readonly string[];
}

export interface DiffResult {
  /** By assembly, type and name. */
  readonly changes: readonly Change[];
  /** How many members have the same C# and other IL that is proven to do the same, as after a change of compiler. They are not changes. */
  readonly recompiled: number;
  /** What the new version can do that the old one could not. */
  readonly newlyReaches: readonly Capability[];
  /** Sentences about what could not be decompiled or found. */
  readonly notes: readonly string[];
}

/** Where an assembly uses something: in the member that its author wrote, or in a type's own declaration. */
export interface Place extends SymbolInfo {
  /** As the PDB has it. Null without one. */
  readonly source: string | null;
  /** Empty where the PDB does not tell, as for a type. */
  readonly lines: readonly number[];
}

/** Something that is referred to, and that the runtime will not find or not accept. */
export interface LinkProblem {
  readonly problem: 'missing' | 'inaccessible' | 'unimplemented' | 'incompatible';
  readonly kind: SymbolKind | 'type' | 'assembly' | 'namespace';
  readonly name: string;
  /** The assembly that should have it. */
  readonly assembly: string;
  readonly reason: string;
  /** Who needs it. */
  readonly places: readonly Place[];
}

export interface CheckResult {
  /** The paths of the assemblies whose references were followed. */
  readonly checked: readonly string[];
  /** What the application runs on, as in `Microsoft.NETCore.App 10.0.1`. */
  readonly frameworks: readonly string[];
  readonly problems: readonly LinkProblem[];
  /** Sentences about what could not be checked. */
  readonly notes: readonly string[];
}

export interface UpgradeBreak extends Omit<LinkProblem, 'problem'> {
  /**
   * `run`: the application as it is built fails. `build`: it links, but its source no longer compiles.
   * `maybe`: that depends on something that IL does not keep, such as whether an argument was named.
   */
  readonly when: 'run' | 'build' | 'maybe';
}

/** A member that the application reaches, and whose IL is not proven to do the same. An override that came or went counts too. */
export interface ReachedChange extends SymbolInfo {
  readonly change: Change['change'];
  /** How many calls lie between the application and it; 1 for a direct call. */
  readonly distance: number;
  /** Where the application calls it, or where one way to it starts. */
  readonly places: readonly Place[];
}

export interface UpgradeResult {
  /** The surest first. */
  readonly breaks: readonly UpgradeBreak[];
  /** The nearest first. */
  readonly changed: readonly ReachedChange[];
  readonly newlyReaches: readonly Capability[];
  readonly notes: readonly string[];
}

/** A way in which code acts beyond its own objects. */
export interface Capability {
  readonly kind: 'P/Invoke' | 'processes' | 'sockets' | 'files' | 'loading of code' | 'module initializers';
  /** The members of .NET, native functions or initializers by which it does. */
  readonly through: readonly string[];
}
