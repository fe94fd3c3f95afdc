// Search and usages, as lines to show.

import type { SearchKind, Site, SymbolInfo } from '../../analysis/answers.ts';
import { displayName } from '../../analysis/describe.ts';
import { escapeInvisible, stringLiteral } from '../../csharp/print/literals.ts';
import { search, usages } from '../../library/explore.ts';
import { documentationId } from '../../symbols/doc-ids.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { type Hit, type Hits, instructionKey, type Place, type Query } from '../model.ts';
import { iconOf, labelOf } from './labels.ts';
import type { Assembly, Workspace } from './workspace.ts';
import { xamlToken } from './xaml-sheet.ts';

const MAX_MATCHES = 100;
const MAX_LABEL_LENGTH = 200;
const KINDS: Readonly<Record<Query['scope'], readonly SearchKind[] | undefined>> = {
  names: ['type', 'member'],
  literals: ['string', 'number'],
  code: undefined,
};

function hitOf(
  assemblies: readonly Assembly[],
  { path, token, resource }: SymbolInfo & { resource?: string },
  site: Site | undefined,
  group: string,
): Hit {
  const assembly = assemblies.find(({ file }) => file.path === path) as Assembly;
  const page = resource === undefined ? 0 : xamlToken(assembly, resource);
  if (resource !== undefined && page !== 0) {
    const label = escapeInvisible(resource.slice(resource.indexOf('/') + 1));
    return { icon: 'resource', label, detail: '', group: escapeInvisible(group), place: { assembly: assembly.id, token: page } };
  }
  const symbol = assembly.symbol(token);
  const outer = symbol.declaring ? displayName(symbol.declaring) : symbol instanceof TypeDef ? symbol.namespace : '';
  const [label, detail] = [labelOf(symbol), outer].map(escapeInvisible);
  const key = site && instructionKey(site.method, site.offset);
  return { icon: iconOf(symbol), label, detail, group: escapeInvisible(group), place: { assembly: assembly.id, token }, key };
}

export function searchHits({ roots }: Workspace, { text, scope, regex, matchCase }: Query): Hits {
  const options = { kinds: KINDS[scope], code: scope === 'code', regex, matchCase, limit: MAX_MATCHES };
  const decompilers = roots.map(({ decompiler }) => decompiler);
  const { matches, total, notes } = search(decompilers, text, options);
  const hits = matches.map((match): Hit => {
    const hit = hitOf(roots, match, match.site, roots.length > 1 ? match.assembly : '');
    if (match.text === undefined) return hit;
    const shown = match.text.slice(0, MAX_LABEL_LENGTH);
    const label = match.match === 'string' ? stringLiteral(shown) : escapeInvisible(shown.trim());
    return {
      ...hit,
      icon: match.match === 'code' ? hit.icon : 'literal',
      label,
      detail: hit.icon === 'resource' ? hit.label : escapeInvisible(match.name),
      line: match.line,
    };
  });
  return { subject: text, hits, total, notes };
}

export function usageHits(workspace: Workspace, place: Place): Hits {
  const home = workspace.peek(place.assembly);
  const symbol = home.symbol(place.token);
  // Another version of its assembly has members of the same names, which are not this one.
  const assemblies = workspace.roots.filter((other) => other === home || other.file.identity.name !== home.file.identity.name);
  const decompilers = assemblies.map(({ decompiler }) => decompiler);
  const found = usages(decompilers, documentationId(symbol));
  const hits = found.usages.flatMap((use) =>
    (use.sites.length > 0 ? use.sites : [undefined]).map((site) => hitOf(assemblies, use, site, use.usage)),
  );
  return { subject: escapeInvisible(labelOf(symbol)), hits, total: hits.length, notes: found.notes };
}
