// The tree as XAML text.

import { parseXml } from '@rgrove/parse-xml';
import { BadImageError } from '../metadata/blob.ts';
import { type Attribute, Host, isSetterOrTrigger, splitItems } from './attributes.ts';
import { Prefixes } from './prefixes.ts';
import { hasFragileSpace, layOut, type Spacing, spacingOf } from './spacing.ts';
import { attributeText, contentText, xmlName } from './text.ts';
import {
  Alias,
  assignmentOf,
  type Element,
  type Item,
  type MemberName,
  nameOf,
  type TypeName,
  typeNamed,
  XAML_NAMESPACE,
  type XmlNamespace,
} from './tree.ts';
import { memberText, onlyElementOf, type Place, qualifierOf, tagOf, valueText } from './values.ts';
import type { Vocabulary } from './vocabulary.ts';

const INDENT = '    ';
const LINE_WIDTH = 140;
const MAX_ALIGNMENT = 28;
/** What a template's setters and bindings are about when it has no `TargetType`. */
const DEFAULT_TARGETS = new Map([
  ['System.Windows.Controls.ControlTemplate', typeNamed('System.Windows.Controls.Control')],
  ['System.Windows.DataTemplate', typeNamed('System.Windows.Controls.ContentPresenter')],
]);

interface Scope {
  readonly vocabulary: Vocabulary;
  readonly prefixes: Prefixes;
  readonly host: Host;
  readonly hostTarget: TypeName | null;
  /** The types of the elements that the nearest template has named so far. */
  readonly named: Map<string, TypeName>;
  readonly preservesSpace: boolean;
}

function enter(outer: Scope, element: Element): Scope {
  const { vocabulary } = outer;
  let scope = element.namespaces.length > 0 ? { ...outer, prefixes: outer.prefixes.with(element.namespaces) } : outer;
  const name = outer.host === Host.Template ? nameOf(element) : undefined;
  if (name !== undefined) outer.named.set(name, element.type);
  const space = assignmentOf(element, 'XmlSpace');
  if (space?.member.alias === Alias.XmlSpace) scope = { ...scope, preservesSpace: space.value === 'preserve' };
  const isStyle = vocabulary.derivesFrom(element.type, 'System.Windows.Style');
  if (!isStyle && !vocabulary.derivesFrom(element.type, 'System.Windows.FrameworkTemplate')) return scope;
  const stated = assignmentOf(element, 'TargetType')?.value;
  const isUnstated = !element.items.some((item) => 'member' in item && item.member.name === 'TargetType');
  const fallback = isUnstated ? vocabulary.ancestry(element.type).flatMap((base) => DEFAULT_TARGETS.get(base) ?? [])[0] : null;
  const hostTarget = typeof stated === 'object' && stated.kind === 'type' ? stated.type : (fallback ?? null);
  return { ...scope, host: isStyle ? Host.Style : Host.Template, hostTarget, named: new Map() };
}

function placeOf({ vocabulary, prefixes, host, hostTarget, named }: Scope, element: Element, member?: MemberName): Place {
  if (member?.name !== 'Property' && member?.name !== 'Event')
    return { vocabulary, prefixes, target: host === Host.Template ? hostTarget : null };
  if (!isSetterOrTrigger(element) && element.type.name !== 'EventSetter') return { vocabulary, prefixes, target: null };
  const name = (assignmentOf(element, 'TargetName') ?? assignmentOf(element, 'SourceName'))?.value;
  return { vocabulary, prefixes, target: name === undefined ? hostTarget : (named.get(`${name}`) ?? null) };
}

function declaration({ prefix, uri }: XmlNamespace): [string, string] {
  return [prefix === '' ? 'xmlns' : `xmlns:${xmlName(prefix)}`, uri];
}

function attributeOf(scope: Scope, element: Element, item: Attribute): [name: string, value: string] {
  if (item.kind === 'directive')
    return [scope.prefixes.ofUri(item.uri) + xmlName(item.name), valueText(placeOf(scope, element), item.value)];
  const { member } = item;
  const place = placeOf(scope, element, member);
  const value = valueText(place, item.kind === 'holder' ? (onlyElementOf(item) as Element) : item.value);
  const isOwn = member.owner.fullName === element.type.fullName;
  if (member.alias === Alias.XmlSpace) return ['xml:space', value];
  if (member.alias === Alias.XmlLang && isOwn) return ['xml:lang', value];
  // `x:Name` records the element's own type as the owner, and `Name` the class that declares it.
  if (member.alias === Alias.Name && isOwn && scope.prefixes.declares(XAML_NAMESPACE))
    return [`${scope.prefixes.ofUri(XAML_NAMESPACE)}Name`, value];
  return [memberText(place, element.type, member), value];
}

function startTag(tag: string, attributes: readonly (readonly [string, string])[], indent: string): string {
  if (attributes.length > 1 && new Set(attributes.map(([name]) => name)).size < attributes.length)
    throw new BadImageError('an element has the same attribute twice');
  const texts = attributes.map(([name, value]) => `${name}="${attributeText(value)}"`);
  const line = `<${[tag, ...texts].join(' ')}`;
  if (indent.length + line.length <= LINE_WIDTH || texts.length < 2) return line;
  return `<${tag} ${texts.join(`\n${indent}${tag.length > MAX_ALIGNMENT ? INDENT + INDENT : ' '.repeat(tag.length + 2)}`)}`;
}

function island(scope: Scope, xml: string): string {
  const tag = `${scope.prefixes.ofUri(XAML_NAMESPACE)}XData`;
  const text = `<${tag}>${xml}</${tag}>`;
  try {
    parseXml(text);
  } catch {
    throw new BadImageError('its x:XData is not well-formed');
  }
  return text;
}

function propertyText(scope: Scope, element: Element, item: Item & { member: MemberName }, indent: string): string {
  const place = placeOf(scope, element, item.member);
  const tag = `${tagOf(place, qualifierOf(place, element.type, item.member) ?? element.type)}.${xmlName(item.member.name)}`;
  if (item.kind === 'holder') {
    const inner = childrenText(scope, element, item.items, spacingOf(scope.vocabulary, null, item.items), indent);
    return `<${tag}>${inner}</${tag}>`;
  }
  const value = item.kind === 'assignment' ? item.value : '';
  if (typeof value !== 'string' && value.kind !== 'dependency-property')
    throw new BadImageError('an attribute comes after the content of its element');
  return `<${tag}>${contentText(typeof value === 'string' ? value : valueText(place, value))}</${tag}>`;
}

function childText(scope: Scope, element: Element, item: Item, indent: string): string {
  if (item.kind === 'text') return contentText(item.text);
  if (item.kind === 'element') return elementText(scope, item, indent);
  if (item.kind === 'xml') return island(scope, item.xml);
  if ('member' in item) return propertyText(scope, element, item, indent);
  throw new BadImageError('a directive is not on an element');
}

function childrenText(scope: Scope, element: Element, items: readonly Item[], spacing: Spacing, indent: string): string {
  const inner = indent + INDENT;
  const { children, gaps } = layOut(items, spacing, scope.preservesSpace);
  const spelled = (gap: string, next: string): string => gap.replace(/\n(?!$)/g, `\n${inner}`).replace(/\n$/, `\n${next}`);
  let text = '';
  for (const [i, child] of children.entries())
    text += (gaps[i] === '\n' ? `\n${inner}` : spelled(gaps[i], inner)) + childText(scope, element, child, inner);
  return text + spelled(gaps[children.length], indent);
}

/** What stands between the tags of a property element. */
function itemsInside(item: Item): readonly Item[] {
  if (item.kind === 'assignment' && typeof item.value === 'string') return [{ kind: 'text', text: item.value }];
  return item.kind === 'holder' ? item.items : [];
}

function elementText(outer: Scope, element: Element, indent: string, isRoot = false): string {
  if (element.args.length > 0) throw new BadImageError('a markup extension with arguments stands where only an element can');
  let scope = enter(outer, element);
  const { attributes, children } = splitItems(scope.vocabulary, element, scope.host);
  const tag = tagOf(placeOf(scope, element), element.type);
  const named = attributes.map((item) => attributeOf(scope, element, item));
  const isFragile = [children, ...children.map(itemsInside)].some(hasFragileSpace);
  // Only a dependency object records its `xml:space`.
  if (isFragile && !scope.preservesSpace) {
    scope = { ...scope, preservesSpace: true };
    named.push(['xml:space', 'preserve']);
  }
  const content =
    children.length === 0 ? '' : childrenText(scope, element, children, spacingOf(scope.vocabulary, element.type, children), indent);
  const declarations = [...element.namespaces, ...(isRoot ? scope.prefixes.added : [])].map(declaration);
  const leading = isRoot && attributes[0]?.kind === 'directive' && attributes[0].name === 'Class' ? named.splice(0, 1) : [];
  const start = startTag(tag, [...leading, ...declarations, ...named], indent);
  return content === '' ? `${start} />` : `${start}>${content}</${tag}>`;
}

/** The tree must hold no `connection`. Throws a `BadImageError` if it has what no XAML compiles to. */
export function writeXaml(vocabulary: Vocabulary, root: Element): string {
  const scope: Scope = {
    vocabulary,
    prefixes: new Prefixes(vocabulary),
    host: Host.None,
    hostTarget: null,
    named: new Map(),
    preservesSpace: false,
  };
  return `${elementText(scope, root, '', true)}\n`;
}
