// What is known of WPF without its assemblies, which are seldom at hand. scripts/build-wpf-description.ts makes the data.
// Each list stays one string until it is first needed.

import data from '../../data/wpf.json' with { type: 'json' };

/** Each string is a list of words, in which `~` stands for `System.Windows`. */
export interface WpfDescription {
  assemblies: string;
  /** These three are in the order of BAML's numbers, with `-` for a number that is not used. */
  knownTypes: string;
  knownProperties: string;
  systemResources: string;
  /** Each is `ARGB=Name`. */
  colours: string;
  /** By URI, the namespaces of .NET. */
  xmlNamespaces: Record<string, string>;
  /** By namespace. Each is a name and the fields of `WpfType`, with `|` between them. A list has a space at both ends, to be searched. */
  types: Record<string, string>;
}

export interface WpfType {
  /** Empty where the base is not described. */
  readonly base: string;
  readonly onlyAttached: readonly string[];
  /** Attached properties that are also properties of the class. */
  readonly alsoAttached: readonly string[];
  /** The members that a base declares too. */
  readonly redeclared: readonly string[];
  readonly takesWhiteSpace: boolean | null;
}

const description: WpfDescription = data;
const lists = new Map<string, readonly string[]>();
const types = new Map<string, WpfType>();

export function abbreviated(name: string): string {
  return name.replace(/^System\.Windows\b/, '~');
}

function expanded(text: string): string {
  return text.replaceAll('~', 'System.Windows');
}

function wordsOf(text: string): readonly string[] {
  const words = lists.get(text) ?? expanded(text).split(' ');
  lists.set(text, words);
  return words;
}

function numbered(text: string, id: number): string | undefined {
  const word = wordsOf(text)[id];
  return word === '-' ? undefined : word;
}

export function isWpfAssembly(name: string): boolean {
  return wordsOf(description.assemblies).includes(name);
}

export function knownType(id: number): string | undefined {
  return numbered(description.knownTypes, id);
}

/** The full name of its owner, and its name. */
export function knownProperty(id: number): [owner: string, name: string] | undefined {
  const [owner, name] = numbered(description.knownProperties, id)?.split('_') ?? [];
  const ending = `.${owner}`;
  const fullName = wordsOf(description.knownTypes).find((type) => type.endsWith(ending));
  return fullName === undefined ? undefined : [fullName, name];
}

/** As in `System.Windows.SystemColors.ControlBrush`. */
export function systemResource(id: number): string | undefined {
  return numbered(description.systemResources, id);
}

export function colourName(argb: number): string | undefined {
  const start = `${argb.toString(16)}=`;
  return wordsOf(description.colours)
    .find((word) => word.startsWith(start))
    ?.slice(start.length);
}

export function isInXmlNamespace(uri: string, namespace: string): boolean {
  return Object.hasOwn(description.xmlNamespaces, uri) && wordsOf(description.xmlNamespaces[uri]).includes(namespace);
}

export function wpfType(namespace: string, name: string): WpfType | null {
  if (!Object.hasOwn(description.types, namespace) || /[ |]/.test(name)) return null;
  const list = description.types[namespace];
  const start = list.indexOf(` ${name}|`) + 1;
  if (start === 0) return null;
  const entry = list.slice(start, list.indexOf(' ', start));
  const type = types.get(entry) ?? parsedType(expanded(entry));
  types.set(entry, type);
  return type;
}

function parsedType(entry: string): WpfType {
  const [, base = '', onlyAttached = '', alsoAttached = '', redeclared = '', space = ''] = entry.split('|');
  return {
    base,
    onlyAttached: onlyAttached.split(','),
    alsoAttached: alsoAttached.split(','),
    redeclared: redeclared.split(','),
    takesWhiteSpace: space === '' ? null : space === 'y',
  };
}
