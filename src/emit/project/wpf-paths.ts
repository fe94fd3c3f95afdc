// Where the entries of WPF's resource table go. The build names an entry by its file's path, escaped as a URI and in lower case,
// so the letter case is taken from whatever else in the assembly spells the same word.

import { RESOURCE_FOLDER } from './assets.ts';
import { foldCase, safeFileName } from './files.ts';

/** Kinds of file that neither the build nor an editor acts on, wherever they lie. */
const INERT_FILE =
  /\.([bx]aml|png|jpe?g|gif|bmp|ico|cur|ani|tiff?|wdp|svg|webp|[ot]tf|ttc|compositefont|wav|mp[34]|wmv|ps|txt|md|rtf|html?|css|xml|xsd|xshd|csv|pdf|xps)$/i;
const UNUSABLE_FOLDER = /^(bin|obj|embedded resources)$|\.(cs|csproj|snk|manifest|user|sln|config|json|props|targets|rsp)$/i;
const RESOURCE_NAME = /^(?:[a-z\d\-._~!$&'()*+,;=:@[\]/]|%[\da-f]{2})+$/;
const MAX_FOLDER_DEPTH = 16;

/** Whether the build could have given an entry this name. */
export function isResourceName(name: string): boolean {
  return RESOURCE_NAME.test(name) && !/^[^/]*:/.test(name) && name.split('/').every((part) => !/^(\.|%2e){0,2}$/.test(part));
}

function unescaped(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function isPlainPart(part: string): boolean {
  const joined = part.replace(/(?<=[^ ]) +(?=[^ ])/g, '_');
  return safeFileName(joined) === joined;
}

export class WpfPaths {
  private readonly spellings = new Map<string, string>();
  /** Each folder as it is spelled, by its folded path. */
  private readonly folders = new Map<string, string>();
  private readonly files = new Set<string>();

  /** `taken` are the paths of the project's other files. */
  constructor(taken: readonly string[]) {
    for (const path of taken) this.take(path);
  }

  /** The first spelling of a word that is not all in lower case is the one that is kept. */
  learn(words: readonly string[]): void {
    for (const word of words)
      if (word !== word.toLowerCase() && !this.spellings.has(foldCase(word))) this.spellings.set(foldCase(word), word);
  }

  /** `name` is the entry's, with `.xaml` for a page. Where no path gives that name, the item must state it as its `LogicalName`. */
  place(name: string): { path: string; logicalName?: string } {
    const parts = unescaped(name).split('/');
    const path = parts.reduce((parent, part, i) => {
      const isLast = i === parts.length - 1;
      const [, stem, extension] = /^(.*?)(\.[^.]*)?$/s.exec(part) as RegExpExecArray;
      const spelled = this.spellings.get(foldCase(part)) ?? (this.spellings.get(foldCase(stem)) ?? stem) + (extension ?? '');
      return isLast ? parent + spelled : `${this.folders.get(foldCase(parent + spelled)) ?? parent + spelled}/`;
    }, '');
    if (this.isUsable(path) && encodeURI(path).toLowerCase() === name) return { path: this.take(path) };
    const safe = safeFileName(parts.join('.'));
    const fileName = INERT_FILE.test(safe) ? safe : `${safe}.${name.endsWith('.xaml') ? 'xaml' : 'bin'}`;
    let other = `${RESOURCE_FOLDER}/WPF/${fileName}`;
    for (let n = 2; this.files.has(foldCase(other)); n++) other = `${RESOURCE_FOLDER}/WPF/${n}.${fileName}`;
    return { path: this.take(other), logicalName: name };
  }

  private isUsable(path: string): boolean {
    const parts = path.split('/');
    const folders = parts.slice(0, -1);
    return (
      INERT_FILE.test(path) &&
      folders.length <= MAX_FOLDER_DEPTH &&
      parts.every(isPlainPart) &&
      !this.folders.has(foldCase(path)) &&
      !folders.some((folder) => UNUSABLE_FOLDER.test(folder)) &&
      parts.every((_, i) => !this.files.has(foldCase(parts.slice(0, i + 1).join('/'))))
    );
  }

  private take(path: string): string {
    this.files.add(foldCase(path));
    for (let slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1))
      if (!this.folders.has(foldCase(path.slice(0, slash)))) this.folders.set(foldCase(path.slice(0, slash)), path.slice(0, slash));
    return path;
  }
}
