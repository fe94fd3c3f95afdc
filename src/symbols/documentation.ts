// The XML documentation file beside an assembly. A member's XML is wanted as it was written, so it is cut out and not parsed.

import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { decodeUtf8, decodeUtf16, startsWith } from '../metadata/blob.ts';
import { documentationId } from './doc-ids.ts';
import type { Member } from './members.ts';
import type { TypeDef } from './type-def.ts';

const MEMBER_START = /<member\s+name\s*=\s*["']([^"'<]*)["']\s*>/g;
const MEMBER_END = '</member>';
const LINE_BREAK = /\r\n|[\n\r\u0085\u2028\u2029]/;
const ENTITIES: Readonly<Record<string, string>> = { '&lt;': '{', '&gt;': '}', '&amp;': '&' };

export class Documentation {
  readonly path: string;
  private readonly members = new Map<string, string>();

  /** Null if there is no such file, or it cannot be read. */
  static of({ entry, identity, givenDocumentation }: AssemblyFile): Documentation | null {
    const source = givenDocumentation ?? entry?.sibling(`${entry.stem}.xml`) ?? entry?.sibling(`${identity.name}.xml`);
    try {
      return source ? new Documentation(source.read(), source.path) : null;
    } catch {
      return null;
    }
  }

  constructor(bytes: Uint8Array, path: string) {
    this.path = path;
    const text = (startsWith(bytes, '\xff\xfe') ? decodeUtf16 : decodeUtf8)(bytes, 0, bytes.length);
    MEMBER_START.lastIndex = 0;
    for (let match = MEMBER_START.exec(text); match !== null; match = MEMBER_START.exec(text)) {
      const end = text.indexOf(MEMBER_END, MEMBER_START.lastIndex);
      if (end < 0) break;
      const id = match[1].replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);
      this.members.set(comparable(id), text.slice(MEMBER_START.lastIndex, end));
      MEMBER_START.lastIndex = end;
    }
  }

  /** Without their common indentation. They may still hold control characters. */
  linesOf(symbol: TypeDef | Member): string[] {
    const xml = this.members.get(comparable(symbol.module.file.renaming?.originalId(symbol.token) ?? documentationId(symbol))) ?? '';
    if (xml.trim() === '') return [];
    const lines = xml.split(LINE_BREAK).map((line) => line.trimEnd());
    const written = lines.slice(lines.findIndex(Boolean), lines.findLastIndex(Boolean) + 1);
    const margin = written.reduce((least, line) => (line === '' ? least : Math.min(least, line.search(/\S/))), Number.POSITIVE_INFINITY);
    return written.map((line) => line.slice(margin));
  }
}

/** Compilers differ on what separates the type arguments in the name of an explicit implementation. */
function comparable(id: string): string {
  return id.includes('#') ? id.replace(/^[^(]*/, (name) => name.replaceAll('@', ',')) : id;
}
