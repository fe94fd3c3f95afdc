// What search and usages find, as lines to show and spots to go to.

import type { SearchKind, SearchMatch, Site, SymbolInfo } from '../../analysis/answers.ts';
import { type Declared, displayName } from '../../analysis/describe.ts';
import { escapeInvisible, stringLiteral } from '../../csharp/print/literals.ts';
import { search } from '../../library/explore.ts';
import { makeToken, Table } from '../../metadata/schema.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { ASSEMBLY_TOKEN, type Hit, type Hits, instructionKey, type Place, type Query, type Spot } from '../model.ts';
import type { Assembly } from './assembly.ts';
import { iconOf, labelOf } from './labels.ts';
import { entryPlaces } from './resource-sheet.ts';
import { xamlToken } from './xaml-sheet.ts';

const MAX_LABEL_LENGTH = 200;
/** Answers list under `<Module>` what the assembly itself carries. */
const MODULE_TYPE = makeToken(Table.TypeDef, 1);
const KINDS: Readonly<Record<Query['scope'], readonly SearchKind[] | undefined>> = {
  names: ['type', 'member'],
  literals: ['string', 'number'],
  code: undefined,
};

export function symbolHit(symbol: Declared, place: Place, group: string): Hit {
  const outer = symbol.declaring ? displayName(symbol.declaring) : symbol instanceof TypeDef ? symbol.namespace : '';
  return { icon: iconOf(symbol), label: escapeInvisible(labelOf(symbol)), detail: escapeInvisible(outer), group, place };
}

export function spotOf(site: Site | undefined, words: readonly string[]): Spot {
  return { keys: site ? [instructionKey(site.method, site.offset)] : [], words };
}

/** The assemblies that a question goes to. Its answers name each by its path. */
export class Searched {
  private readonly byPath = new Map<string, Assembly>();
  private readonly entries = new Map<Assembly, ReturnType<typeof entryPlaces>>();

  constructor(assemblies: readonly Assembly[]) {
    for (const assembly of assemblies) if (!this.byPath.has(assembly.file.path)) this.byPath.set(assembly.file.path, assembly);
  }

  get assemblies(): Assembly[] {
    return [...this.byPath.values()];
  }

  symbolOf({ path, token }: SymbolInfo): Declared {
    return (this.byPath.get(path) as Assembly).symbol(token);
  }

  hitOf({ path, token, resource }: SymbolInfo & { readonly resource?: string }, group: string, spot: Spot): Hit {
    const assembly = this.byPath.get(path) as Assembly;
    const at = (own: number): Place => ({ assembly: assembly.id, token: own });
    if (resource !== undefined) {
      const hit = { icon: 'resource', label: escapeInvisible(resource.slice(resource.indexOf('/') + 1)), detail: '', group } as const;
      const page = xamlToken(assembly, resource);
      if (page !== 0) return { ...hit, place: at(page), spot };
      const entries = this.entries.get(assembly) ?? entryPlaces(assembly.module.file);
      this.entries.set(assembly, entries);
      const entry = entries.get(resource);
      if (entry) return { ...hit, place: at(entry.token), spot: { line: entry.line } };
    }
    if (token === MODULE_TYPE && spot.line === undefined)
      return { icon: 'assembly', label: escapeInvisible(assembly.module.name), detail: '', group, place: at(ASSEMBLY_TOKEN), spot };
    return { ...symbolHit(assembly.symbol(token), at(token), group), spot };
  }
}

/** How a literal may be written. A string may be escaped or not, and may run over several lines. */
function spellingsOf({ match, text = '' }: SearchMatch, query: string): string[] {
  if (match === 'number') return /^\d+$/.test(text) ? [text, `0x${BigInt(text).toString(16).toUpperCase()}`] : [text];
  return match === 'string' ? [stringLiteral(text), stringLiteral(text).slice(1, -1), text, query] : [];
}

export function searchHits(among: readonly Assembly[], { text, scope, regex, matchCase, limit }: Query): Hits {
  const searched = new Searched(among);
  const decompilers = searched.assemblies.map(({ decompiler }) => decompiler);
  const { matches, total, notes } = search(decompilers, text, { kinds: KINDS[scope], code: scope === 'code', regex, matchCase, limit });
  const hits = matches.map((match): Hit => {
    const spot = { ...spotOf(match.site, spellingsOf(match, text)), line: match.line };
    const hit = searched.hitOf(match, decompilers.length > 1 ? escapeInvisible(match.assembly) : '', spot);
    if (match.text === undefined) return hit;
    const shown = match.text.slice(0, MAX_LABEL_LENGTH);
    return {
      ...hit,
      icon: match.match === 'code' ? hit.icon : 'literal',
      label: match.match === 'string' ? stringLiteral(shown) : escapeInvisible(shown.trim()),
      detail: hit.icon === 'resource' || hit.icon === 'assembly' ? hit.label : escapeInvisible(match.name),
    };
  });
  return { subject: text, hits, total, notes };
}
