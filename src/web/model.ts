// What the engine's worker gives the page. All of it is plain data.

import type { SymbolKind } from '../analysis/answers.ts';
import type { TraceRow } from '../library/trace-text.ts';

/** A type, member or resource by its token, or with `ASSEMBLY_TOKEN` the assembly itself. */
export interface Place {
  readonly assembly: string;
  readonly token: number;
}

export const ASSEMBLY_TOKEN = 0x20000001;

export type Language = 'csharp' | 'lowered' | 'il';

/** How C# is written. */
export interface Dialect {
  /** Empty for the latest. */
  readonly version: string;
  /** The constructs that the lowered view leaves lowered; null for all. */
  readonly lowered: readonly string[] | null;
  readonly simplify: boolean;
}

export const USUAL_DIALECT: Dialect = { version: '', lowered: null, simplify: false };

export type Icon = SymbolKind | 'assembly' | 'namespace' | 'folder' | 'resource' | 'constant' | 'literal';

export interface OpenAssembly {
  readonly id: string;
  readonly name: string;
  readonly version: string;
  readonly path: string;
  /** The drop that it came from and its path in that, by which it is closed; null for one that the server gave. */
  readonly drop: { readonly key: number; readonly entry: string } | null;
}

export type NamedFile = readonly [name: string, content: Blob];

/** The name of a file that only tells of an assembly beside it. */
export const COMPANION = /\.(pdb|xml|json|config)$/i;

/** Files that were opened together. */
export interface Drop {
  readonly key: number;
  readonly files: readonly NamedFile[];
  /** The entries that have been closed since. */
  readonly closed?: readonly string[];
}

export interface DropReport {
  readonly key: number;
  /** Whether an open assembly has its code, symbols or documentation from it. */
  readonly isUsed: boolean;
  readonly refusals: readonly string[];
}

export interface TreeItem {
  readonly id: string;
  readonly label: string;
  readonly detail: string;
  readonly icon: Icon;
  readonly place: Place | null;
  readonly hasChildren: boolean;
  /** Not public, or not found. */
  readonly isFaint: boolean;
}

export const COLOURS = ['keyword', 'type', 'method', 'member', 'variable', 'number', 'string', 'comment', 'label'] as const;
export type Colour = (typeof COLOURS)[number];

/** What a name in the text stands for. */
export interface Target {
  /** Null for a variable, and for what no assembly declares. */
  readonly place: Place | null;
  /** Where the text declares it, or -1. */
  declaredAt: number;
  /** What to say of it where it has no place. */
  summary: string;
}

export interface Extent {
  readonly token: number;
  readonly start: number;
  readonly end: number;
  /** Where its name is. */
  readonly at: number;
}

/** One instruction of an assembly, as `instructionKey` gives it. */
export type InstructionKey = number;

const OFFSETS_PER_METHOD = 2 ** 24;

export function instructionKey(methodToken: number, offset: number): InstructionKey {
  return (methodToken & 0xffffff) * OFFSETS_PER_METHOD + offset;
}

export function methodOfKey(key: InstructionKey): number {
  return 0x06000000 | Math.floor(key / OFFSETS_PER_METHOD);
}

export const NO_UNIT = -1;

/** Which stretch of a text each instruction belongs to. */
export interface Links {
  /** Start and end of each declaration, statement, expression or instruction, outer ones first. */
  readonly units: Int32Array;
  /** Start and end of what is lit for each unit, such as a statement without its blocks. */
  readonly heads: Int32Array;
  /** For each unit, the earlier one that it is a part of, as an expression is of its statement; or `NO_UNIT`. */
  readonly wholes: Int32Array;
  readonly keys: Float64Array;
  /** The unit of each key. */
  readonly owners: Int32Array;
}

export interface NamedBytes {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** The text of an outermost type, an assembly or a resource. */
export interface Sheet {
  readonly place: Place;
  readonly language: Language;
  readonly text: string;
  /** Start, end and an index into `COLOURS`, in order. */
  readonly colours: Int32Array;
  /** Start, end and an index into `targets`, in order. */
  readonly names: Int32Array;
  readonly targets: readonly Target[];
  /** Of types and members, outer ones first. */
  readonly extents: readonly Extent[];
  readonly links: Links;
  readonly notes: readonly string[];
  /** Of a resource. */
  readonly file?: NamedBytes;
  /** The pictures that a resource is or holds. */
  readonly images?: readonly NamedBytes[];
  /** Whether long lines are prose, and so are wrapped. */
  readonly wraps?: boolean;
}

export interface Crumb {
  readonly id: string;
  readonly label: string;
  readonly icon: Icon;
  readonly place: Place | null;
}

export interface Location {
  /** The sheet that shows it. */
  readonly sheet: Place;
  /** The tree's items from the assembly down to it. */
  readonly crumbs: readonly Crumb[];
  /** Tokens to look for in the sheet, best first, since C# does not print everything. */
  readonly anchors: readonly number[];
}

/** What is renamed or commented on. `part` is the name of a parameter, type parameter or variable in the place. */
export type NoteSubject = { readonly place: Place; readonly part?: string } | { readonly namespace: string };
export type NoteField = 'name' | 'comment';

export interface Hover {
  readonly icon: Icon;
  readonly signature: string;
  readonly home: string;
  readonly docs: readonly (readonly [heading: string, text: string])[];
}

/** A spot inside a place. */
export interface Spot {
  readonly keys?: readonly InstructionKey[];
  /** From 1, in a resource or in the C# of the usual dialect. */
  readonly line?: number;
  /** The ways to spell what is there, best first. */
  readonly words?: readonly string[];
}

export type Relation = 'usages' | 'callers' | 'callees' | 'bases' | 'derived';

/** A line in the results of a search or of usages. */
export interface Hit {
  readonly icon: Icon;
  readonly label: string;
  readonly detail: string;
  readonly group: string;
  readonly place: Place;
  readonly spot?: Spot;
}

/** A stack trace, with the code of its frames. */
export interface ExplainedTrace {
  readonly rows: readonly (Pick<TraceRow, 'text' | 'kind'> & { readonly hit: Hit | null })[];
  readonly notes: readonly string[];
}

export interface Query {
  readonly text: string;
  readonly scope: 'names' | 'literals' | 'code';
  readonly regex: boolean;
  readonly matchCase: boolean;
  readonly limit: number;
}

export interface Hits {
  readonly subject: string;
  readonly hits: readonly Hit[];
  readonly total: number;
  readonly notes: readonly string[];
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface DiagramNode extends Box {
  readonly title: string;
  readonly lines: readonly string[];
  readonly tone: string;
  /** The instructions that the box stands for. */
  readonly keys: readonly InstructionKey[];
  /** Whether each line is one of those instructions. */
  readonly isListing?: boolean;
}

export interface DiagramEdge {
  readonly points: readonly { readonly x: number; readonly y: number }[];
  readonly label: string;
  readonly labelAt: { readonly x: number; readonly y: number };
  readonly tone: string;
}

export interface Diagram {
  readonly width: number;
  readonly height: number;
  /** Outer ones first. */
  readonly regions: readonly (Box & { readonly title: string; readonly tone: string })[];
  readonly nodes: readonly DiagramNode[];
  readonly edges: readonly DiagramEdge[];
}

/** What decides which of a member's diagrams is shown. */
export interface PictureWish {
  /** The one that the user picked from the list. */
  readonly choice: number | null;
  /** The instructions that are chosen. */
  readonly keys: readonly InstructionKey[];
  /** In the C# of the usual dialect, or 0. */
  readonly caret: number;
}

/** One of the diagrams that a member has. */
export interface Picture {
  readonly choices: readonly string[];
  readonly chosen: number;
  /** Or why there is none. */
  readonly diagram: Diagram | string;
}

/** The size of the letters in a diagram, which the style sheet keeps to. */
export const DIAGRAM_TEXT = { characterWidth: 7.3, lineHeight: 17, padding: 9 };

/** What the playground makes of a text. */
export interface Experiment {
  readonly diagram: Diagram | string;
  readonly forms: Readonly<Record<'factory' | 'outline' | 'text', string>>;
}

export type PlaygroundField = 'type' | 'variables' | 'lambda' | 'args';

export interface Mistake {
  readonly code: string;
  readonly message: string;
  readonly field: PlaygroundField;
  /** From 1. */
  readonly line: number;
  readonly column: number;
}

/** What a call gives or throws. */
export interface Result {
  readonly text: string;
  readonly isError: boolean;
}
