// The tree of assemblies. An item's id is its assembly's, a space, and a token, a group's name or `:` and a namespace.

import { authorOf, ownerOfStorage } from '../../analysis/authors.ts';
import type { Declared } from '../../analysis/describe.ts';
import { hasGeneratedName } from '../../compiler/names/types.ts';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { Access } from '../../metadata/flags.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { Field, Method } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { bamlResources } from '../../xaml/resources.ts';
import { ASSEMBLY_TOKEN, type Crumb, type Icon, type Location, type Place, type TreeItem } from '../model.ts';
import type { Assembly } from './assembly.ts';
import { iconOf, labelOf, resultOf } from './labels.ts';
import type { Workspace } from './workspace.ts';
import { bamlAt, xamlToken } from './xaml-sheet.ts';

const REFERENCES = 'References';
const RESOURCES = 'Resources';
const MEMBER_ORDER: readonly Icon[] = ['constant', 'field', 'constructor', 'property', 'event', 'method'];
const collator = new Intl.Collator('en', { numeric: true });

function item(assembly: Assembly, part: string | number, label: string, icon: Icon, rest: Partial<TreeItem> = {}): TreeItem {
  const place = typeof part === 'number' ? { assembly: assembly.id, token: part } : null;
  return {
    id: `${assembly.id} ${part}`,
    label: escapeInvisible(label),
    detail: '',
    icon,
    place,
    hasChildren: true,
    isFaint: false,
    ...rest,
  };
}

function assemblyItem(assembly: Assembly): TreeItem {
  return item(assembly, ASSEMBLY_TOKEN, assembly.file.identity.name, 'assembly', {
    detail: assembly.version,
    isFaint: assembly.root !== assembly,
  });
}

function namespaceItem(assembly: Assembly, namespace: string): TreeItem {
  return item(assembly, `:${namespace}`, namespace || '(global)', 'namespace');
}

function resourceItem(assembly: Assembly, row: number): TreeItem {
  const name = assembly.module.metadata.string(Col.ManifestResourceName, row);
  const token = xamlToken(assembly, name) || makeToken(Table.ManifestResource, row);
  return item(assembly, token, name, 'resource', { hasChildren: pagesIn(assembly, row).length > 0 });
}

/** The BAML inside a table of resources. */
function pagesIn(assembly: Assembly, row: number): TreeItem[] {
  const table = `${assembly.module.metadata.string(Col.ManifestResourceName, row)}/`;
  return bamlResources(assembly.module)
    .filter(({ name }) => name.startsWith(table))
    .map(({ name }) => item(assembly, xamlToken(assembly, name), name.slice(table.length), 'resource', { hasChildren: false }));
}

function xamlCrumbs(assembly: Assembly, token: number): TreeItem[] {
  for (let row = assembly.module.metadata.rowCount(Table.ManifestResource); row > 0; row--) {
    const [table, page] = [resourceItem(assembly, row), pagesIn(assembly, row).find(({ place }) => place?.token === token)];
    if (page || table.place?.token === token) return page ? [table, page] : [table];
  }
  return [];
}

function symbolItem(assembly: Assembly, symbol: Declared): TreeItem {
  const isFaint = symbol.access < Access.Protected;
  try {
    const hasChildren = symbol instanceof TypeDef && !symbol.isDelegate;
    return item(assembly, symbol.token, labelOf(symbol), iconOf(symbol), {
      detail: escapeInvisible(resultOf(symbol)),
      hasChildren,
      isFaint,
    });
  } catch {
    // A damaged signature spoils only its own label.
    return item(assembly, symbol.token, symbol.name, 'method', { hasChildren: false, isFaint });
  }
}

function isGenerated(symbol: Declared): boolean {
  return symbol instanceof TypeDef ? hasGeneratedName(symbol) : symbol.name.startsWith('<');
}

/** What the compiler generated comes last. An enum's members keep their order. */
function symbolItems(assembly: Assembly, symbols: readonly Declared[], isSorted = true): TreeItem[] {
  const ranked = symbols.map((symbol) => {
    const made = symbolItem(assembly, symbol);
    return { made, rank: MEMBER_ORDER.indexOf(made.icon) + (isGenerated(symbol) ? MEMBER_ORDER.length + 1 : 0) };
  });
  if (isSorted) ranked.sort((a, b) => a.rank - b.rank || collator.compare(a.made.label, b.made.label));
  return ranked.map(({ made }) => made);
}

function membersOf(def: TypeDef): Declared[] {
  if (def.isEnum) return def.fields.filter((field) => field.isStatic);
  const fields = def.fields.filter((field) => !ownerOfStorage(field));
  return [...def.nestedTypes, ...fields, ...def.properties, ...def.events, ...def.methods.filter((method) => !method.association)];
}

/** `<Module>` is left out unless it has members. */
function topLevelRows({ file: { metadata: md } }: Assembly): number[] {
  const isEmpty = md.list(Col.TypeDefMethodList, 1).length + md.list(Col.TypeDefFieldList, 1).length === 0;
  const rows: number[] = [];
  for (let row = isEmpty ? 2 : 1; row <= md.rowCount(Table.TypeDef); row++) if (md.enclosingType(row) === 0) rows.push(row);
  return rows;
}

function topItems(assembly: Assembly): TreeItem[] {
  const md = assembly.module.metadata;
  const namespaces = new Set(topLevelRows(assembly).map((row) => md.string(Col.TypeDefNamespace, row)));
  const group = (name: string, table: Table): TreeItem[] =>
    md.rowCount(table) > 0 ? [item(assembly, name, name, 'folder', { detail: `${md.rowCount(table)}` })] : [];
  return [
    ...group(REFERENCES, Table.AssemblyRef),
    ...group(RESOURCES, Table.ManifestResource),
    ...[...namespaces].sort(collator.compare).map((namespace) => namespaceItem(assembly, namespace)),
  ];
}

function referenceItems(workspace: Workspace, assembly: Assembly): TreeItem[] {
  return assembly.file.references().map((name, i) => {
    const file = assembly.resolver.resolve(name, assembly.file);
    const place = file && { assembly: workspace.idOf(file, assembly), token: ASSEMBLY_TOKEN };
    const detail = name.version.join('.') + (file ? '' : ', not found');
    return item(assembly, `${REFERENCES}/${i}`, name.name, 'assembly', { detail, place, hasChildren: false, isFaint: !file });
  });
}

/** The empty id is the root's. */
export function childrenOf(workspace: Workspace, id: string): TreeItem[] {
  if (id === '') return workspace.all.map(assemblyItem);
  const space = id.indexOf(' ');
  const [assembly, part] = [workspace.get(id.slice(0, space)), id.slice(space + 1)];
  const md = assembly.module.metadata;
  const byLabel = (items: TreeItem[]): TreeItem[] => items.sort((a, b) => collator.compare(a.label, b.label));
  if (part === REFERENCES) return byLabel(referenceItems(workspace, assembly));
  if (part === RESOURCES)
    return byLabel(Array.from({ length: md.rowCount(Table.ManifestResource) }, (_, i) => resourceItem(assembly, i + 1)));
  if (part.startsWith(':')) {
    const rows = topLevelRows(assembly).filter((row) => md.string(Col.TypeDefNamespace, row) === part.slice(1));
    return symbolItems(
      assembly,
      rows.map((row) => assembly.module.typeDef(row)),
    );
  }
  if (Number(part) === ASSEMBLY_TOKEN) return topItems(assembly);
  if (tableOf(Number(part)) === Table.ManifestResource) return pagesIn(assembly, rowOf(Number(part)));
  const def = assembly.module.typeDef(rowOf(Number(part)));
  return symbolItems(assembly, membersOf(def), !def.isEnum);
}

export function locate(workspace: Workspace, { assembly: id, token }: Place): Location {
  const assembly = workspace.get(id);
  const crumbs: Crumb[] = [assemblyItem(assembly)];
  const at = (sheet: number): Place => ({ assembly: assembly.id, token: sheet });
  if (tableOf(token) === Table.ManifestResource)
    crumbs.push(item(assembly, RESOURCES, RESOURCES, 'folder'), resourceItem(assembly, rowOf(token)));
  if (bamlAt(assembly, token)) crumbs.push(item(assembly, RESOURCES, RESOURCES, 'folder'), ...xamlCrumbs(assembly, token));
  if (token === ASSEMBLY_TOKEN || crumbs.length > 1) return { sheet: at(token), crumbs, anchors: [] };
  const symbol = assembly.symbol(token);
  const listed = (symbol instanceof Method && symbol.association) || (symbol instanceof Field && ownerOfStorage(symbol)) || symbol;
  const chain: Declared[] = [listed];
  for (let outer = symbol.declaring; outer !== null; outer = outer.declaring) chain.unshift(outer);
  crumbs.push(namespaceItem(assembly, (chain[0] as TypeDef).namespace), ...chain.map((link) => symbolItem(assembly, link)));
  return {
    sheet: at(chain[0].token),
    crumbs,
    anchors: [symbol, listed, authorOf(symbol) ?? listed, ...chain.toReversed()].map((anchor) => anchor.token),
  };
}
