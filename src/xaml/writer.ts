// The tree as XAML text.

import { parseXml } from '@rgrove/parse-xml';
import { BadImageError } from '../metadata/blob.ts';
import { type Attribute, Host, isSetterOrTrigger, splitItems } from './attributes.ts';
import { Prefixes } from './prefixes.ts';
import { hasFragileSpace, hasText, layOut, Spacing, spacingOf } from './spacing.ts';
import { attributeText, contentText, xmlName } from './text.ts';
import { Alias, assignmentOf, type Element, type Item, type MemberName, nameOf, type TypeName, typeNamed, XAML_NAMESPACE } from './tree.ts';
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

const hosts = new WeakMap<TypeName, Host>();

function hostOf(vocabulary: Vocabulary, type: TypeName): Host {
  const isTemplate = vocabulary.derivesFrom(type, 'System.Windows.FrameworkTemplate');
  const host = vocabulary.derivesFrom(type, 'System.Windows.Style') ? Host.Style : isTemplate ? Host.Template : Host.None;
  hosts.set(type, host);
  return host;
}

function enter(outer: Scope, element: Element): Scope {
  const { vocabulary } = outer;
  let scope = element.namespaces.length > 0 ? { ...outer, prefixes: outer.prefixes.with(element.namespaces) } : outer;
  const name = outer.host === Host.Template ? nameOf(element) : undefined;
  if (name !== undefined) outer.named.set(name, element.type);
  const space = assignmentOf(element, 'XmlSpace');
  if (space?.member.alias === Alias.XmlSpace) scope = { ...scope, preservesSpace: space.value === 'preserve' };
  const host = hosts.get(element.type) ?? hostOf(vocabulary, element.type);
  if (host === Host.None) return scope;
  const stated = assignmentOf(element, 'TargetType')?.value;
  const isUnstated = !element.items.some((item) => 'member' in item && item.member.name === 'TargetType');
  const fallback = isUnstated ? vocabulary.ancestry(element.type).flatMap((base) => DEFAULT_TARGETS.get(base) ?? [])[0] : null;
  const hostTarget = typeof stated === 'object' && stated.kind === 'type' ? stated.type : (fallback ?? null);
  return { ...scope, host, hostTarget, named: new Map() };
}

function placeOf({ vocabulary, prefixes, host, hostTarget, named }: Scope, element: Element, member?: MemberName): Place {
  if (member?.name !== 'Property' && member?.name !== 'Event')
    return { vocabulary, prefixes, target: host === Host.Template ? hostTarget : null };
  if (!isSetterOrTrigger(element) && element.type.name !== 'EventSetter') return { vocabulary, prefixes, target: null };
  const name = (assignmentOf(element, 'TargetName') ?? assignmentOf(element, 'SourceName'))?.value;
  return { vocabulary, prefixes, target: name === undefined ? hostTarget : (named.get(`${name}`) ?? null) };
}

function attributeName(scope: Scope, element: Element, item: Attribute, place: Place): string {
  if (item.kind === 'directive') return scope.prefixes.ofUri(item.uri) + item.name;
  const { member } = item;
  if (member.alias === Alias.XmlSpace) return 'xml:space';
  if (member.alias !== Alias.None && member.owner.fullName === element.type.fullName) {
    if (member.alias === Alias.XmlLang) return 'xml:lang';
    // `x:Name` records the element's own type as the owner, and `Name` the class that declares it.
    if (member.alias === Alias.Name && scope.prefixes.declares(XAML_NAMESPACE)) return `${scope.prefixes.ofUri(XAML_NAMESPACE)}Name`;
  }
  return memberText(place, element.type, member);
}

class StartTag {
  private readonly names: string[] = [];
  private readonly attributes: string[] = [];
  private width = 0;

  add(name: string, value: string, index = this.attributes.length): void {
    if (this.names.includes(name)) throw new BadImageError('an element has the same attribute twice');
    const text = `${name}="${attributeText(value)}"`;
    this.names.push(name);
    if (index === this.attributes.length) this.attributes.push(text);
    else this.attributes.splice(index, 0, text);
    this.width += text.length + 1;
  }

  /** Without its closing bracket. */
  text(tag: string, indent: string): string {
    const { attributes } = this;
    if (attributes.length === 0) return `<${tag}`;
    if (indent.length + tag.length + this.width < LINE_WIDTH) return `<${tag} ${attributes.join(' ')}`;
    return `<${tag} ${attributes.join(`\n${indent}${tag.length > MAX_ALIGNMENT ? INDENT + INDENT : ' '.repeat(tag.length + 2)}`)}`;
  }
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
  const tag = `${tagOf(scope.prefixes, qualifierOf(place, element.type, item.member) ?? element.type)}.${xmlName(item.member.name)}`;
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
  throw new BadImageError('a directive comes after the content of its element');
}

function childrenText(scope: Scope, element: Element, items: readonly Item[], spacing: Spacing, indent: string): string {
  const inner = indent + INDENT;
  let text = '';
  if (spacing === Spacing.Free && !hasText(items)) {
    for (let i = 0; i < items.length; i++)
      if (items[i].kind !== 'content') text += `\n${inner}${childText(scope, element, items[i], inner)}`;
    return text === '' ? '' : `${text}\n${indent}`;
  }
  const { children, gaps } = layOut(items, spacing, scope.preservesSpace);
  const spelled = (gap: string, next: string): string => gap.replace(/\n(?!$)/g, `\n${inner}`).replace(/\n$/, `\n${next}`);
  for (const [i, child] of children.entries()) text += spelled(gaps[i], inner) + childText(scope, element, child, inner);
  return text + spelled(gaps[children.length], indent);
}

/** Whether it has text, directly or in a property element, that only `xml:space` keeps as it is. */
function needsPreserving(children: readonly Item[]): boolean {
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    if (child.kind === 'holder' && hasFragileSpace(child.items)) return true;
    if (child.kind === 'assignment' && typeof child.value === 'string' && hasFragileSpace([{ kind: 'text', text: child.value }]))
      return true;
  }
  return hasFragileSpace(children);
}

function elementText(outer: Scope, element: Element, indent: string, isRoot = false): string {
  if (element.args.length > 0) throw new BadImageError('a markup extension with arguments stands where only an element can');
  let scope = enter(outer, element);
  const { vocabulary, prefixes } = scope;
  const { attributes, children } = splitItems(vocabulary, element, scope.host);
  const tag = tagOf(prefixes, element.type);
  const start = new StartTag();
  for (let i = 0; i < attributes.length; i++) {
    const item = attributes[i];
    const place = placeOf(scope, element, item.kind === 'directive' ? undefined : item.member);
    start.add(
      attributeName(scope, element, item, place),
      valueText(place, item.kind === 'holder' ? (onlyElementOf(item) as Element) : item.value),
    );
  }
  // Only a dependency object records its `xml:space`.
  if (children.length > 0 && !scope.preservesSpace && needsPreserving(children)) {
    scope = { ...scope, preservesSpace: true };
    start.add('xml:space', 'preserve');
  }
  const content =
    children.length === 0 ? '' : childrenText(scope, element, children, spacingOf(vocabulary, element.type, children), indent);
  if (isRoot || element.namespaces.length > 0) {
    let index = attributes[0]?.kind === 'directive' && attributes[0].name === 'Class' ? 1 : 0;
    for (const { prefix, uri } of [...element.namespaces, ...(isRoot ? prefixes.added : [])])
      start.add(prefix === '' ? 'xmlns' : `xmlns:${xmlName(prefix)}`, uri, index++);
  }
  return content === '' ? `${start.text(tag, indent)} />` : `${start.text(tag, indent)}>${content}</${tag}>`;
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
