import { LATEST_VERSION, LanguageVersion as V } from './language.ts';

/** Each construct that can be left as the compiler lowered it, with the first C# that has it. */
const INTRODUCED = {
  events: V.CSharp1,
  operators: V.CSharp1,
  foreach: V.CSharp1,
  using: V.CSharp1,
  lock: V.CSharp1,
  concat: V.CSharp1,
  params: V.CSharp1,
  'string-switch': V.CSharp1,
  closures: V.CSharp2,
  iterators: V.CSharp2,
  coalesce: V.CSharp2,
  lifted: V.CSharp2,
  trees: V.CSharp3,
  initializers: V.CSharp3,
  'auto-properties': V.CSharp3,
  'anonymous-types': V.CSharp3,
  extensions: V.CSharp3,
  queries: V.CSharp3,
  dynamic: V.CSharp4,
  arguments: V.CSharp4,
  async: V.CSharp5,
  'conditional-access': V.CSharp6,
  interpolation: V.CSharp6,
  'local-functions': V.CSharp7,
  tuples: V.CSharp7,
  patterns: V.CSharp7,
  ranges: V.CSharp8,
  records: V.CSharp9,
  'top-level': V.CSharp9,
  collections: V.CSharp12,
  'primary-constructors': V.CSharp12,
  'extension-blocks': V.CSharp14,
  unions: V.CSharp15,
  'labelled-jumps': V.CSharp15,
} as const;

export type Construct = keyof typeof INTRODUCED;

export const CONSTRUCTS = Object.keys(INTRODUCED) as readonly Construct[];

/** Which C# to print. Plain data, so that it can be sent to a worker. */
export interface Style {
  /** The default follows the input. */
  readonly languageVersion?: V;
  /** Constructs to leave as the compiler lowered them. */
  readonly lowered?: readonly Construct[];
  /** Constructs to do without, as an older C# would. The text still compiles. */
  readonly avoided?: readonly Construct[];
  /** Give up the same IL for plainer code that behaves the same. */
  readonly simplify?: boolean;
  /** In IL, a comment with the place in the source before each statement. */
  readonly sequencePoints?: boolean;
  /** The names of the references that are exported beside the input, and so are rebuilt with names that C# can spell. */
  readonly exportedReferences?: readonly string[];
}

export class Settings {
  readonly version: V;
  /** Whether the text is for reading, and so keeps the compiler's own names though they do not compile. */
  readonly isLoweredView: boolean;
  readonly simplifies: boolean;
  readonly exportedReferences: readonly string[];
  private readonly enabled: ReadonlySet<Construct>;

  constructor({ languageVersion = LATEST_VERSION, lowered = [], avoided = [], simplify = false, exportedReferences = [] }: Style = {}) {
    this.version = languageVersion;
    this.isLoweredView = lowered.length > 0;
    this.simplifies = simplify;
    this.exportedReferences = exportedReferences;
    const off = [...lowered, ...avoided];
    this.enabled = new Set(CONSTRUCTS.filter((construct) => INTRODUCED[construct] <= languageVersion && !off.includes(construct)));
  }

  raises(construct: Construct): boolean {
    return this.enabled.has(construct);
  }
}
