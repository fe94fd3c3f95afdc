// Which items of an element were attributes. The compiler writes an element's records in this order:
//   plain attributes; a key in braces; attributes in braces; a setter's or trigger's `Property` and `Value`; the children.
// So where an item stands tells how it must be written to end up there again.

import { BadImageError } from '../metadata/blob.ts';
import { type Assignment, assignmentOf, type Directive, type Element, type Holder, type Item, isElement, type Simple } from './tree.ts';
import { fitsBraces, needsBraces } from './values.ts';
import type { Vocabulary } from './vocabulary.ts';

/** The nearest of these around an element has its own rules for it. */
export enum Host {
  None,
  Style,
  Template,
}

export type Attribute = Assignment | Directive | Holder;

const MAX_MEMBERS = 1000;

export function isSetterOrTrigger({ type: { name, namespace } }: Element): boolean {
  return (name === 'Setter' || name === 'Trigger' || name === 'DataTrigger' || name === 'Condition') && namespace === 'System.Windows';
}

/** Whether the compiler holds it back until it has seen all the other attributes. */
function isHeldBack(item: Item, element: Element, host: Host): item is Assignment {
  if (item.kind !== 'assignment' || host === Host.None) return false;
  const { member, value } = item;
  if (typeof value !== 'string' && value.kind !== 'dependency-property') return false;
  if (host === Host.Style) return member.name === 'Value';
  return member.name === 'Property' || (member.name === 'Value' && element.type.name !== 'DataTrigger');
}

function isSameValue(a: Simple | Element | undefined, b: Simple | undefined): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b;
  return a?.kind === 'type' && b?.kind === 'type' && a.type.fullName === b.type.fullName;
}

/** The key that the compiler makes from a `DataType`, which no `x:Key` would give, or from a `TargetType` before it meets the real one. */
function impliedKey(element: Element): Directive | undefined {
  const dataType = assignmentOf(element, 'DataType')?.value;
  const keys = element.items.filter((item): item is Directive => item.kind === 'directive' && item.name === 'Key');
  if (keys.length < 2 && dataType === undefined) return undefined;
  const targetType = keys.length > 1 ? assignmentOf(element, 'TargetType')?.value : undefined;
  const isImplied = ({ value }: Directive): boolean =>
    isElement(value)
      ? value.type.name.endsWith('TemplateKey') && dataType !== undefined && isSameValue(value.args[0], dataType)
      : isSameValue(value, targetType);
  return keys.find(isImplied);
}

/** Its items without a key that is implied. */
function writtenItems(element: Element): readonly Item[] {
  const { items } = element;
  let memberCount = 0;
  let hasDirective = false;
  for (let i = 0; i < items.length; i++) {
    const { kind } = items[i];
    if (kind === 'directive') hasDirective = true;
    if (kind === 'directive' || kind === 'assignment' || kind === 'holder') memberCount++;
  }
  if (memberCount > MAX_MEMBERS) throw new BadImageError(`an element has more than ${MAX_MEMBERS} properties`);
  const implied = hasDirective ? impliedKey(element) : undefined;
  return implied ? items.filter((item) => item !== implied) : items;
}

/** How many of the items, from `plainCount` on, were attributes too. */
function laterAttributeCount(vocabulary: Vocabulary, element: Element, items: readonly Item[], plainCount: number, host: Host): number {
  const run: Holder[] = [];
  for (let item = items[plainCount]; item && fitsBraces(vocabulary, item); item = items[plainCount + run.length]) run.push(item);
  if (run.length === 0) return 0;
  let end = plainCount + run.length;
  while (end < items.length && isHeldBack(items[end], element, host)) end++;
  if (end > plainCount + run.length) return end - plainCount;
  // A collection may be read-only, and what follows a `Value` that was held back cannot have been an attribute.
  const isPastAttributes = isSetterOrTrigger(element) && items.slice(0, plainCount).some((item) => isHeldBack(item, element, host));
  let count = run.findLastIndex(needsBraces) + 1;
  while (!isPastAttributes && count < run.length && !run[count].isCollection) count++;
  return count;
}

/** Where it makes no difference, an attribute goes back to where one writes it. */
function restoreOrder(attributes: Attribute[], element: Element, host: Host): void {
  const isSetter = isSetterOrTrigger(element);
  let value = -1;
  let hasHolder = false;
  for (let i = 0; i < attributes.length; i++) {
    const item = attributes[i];
    let place = i;
    if (item.kind === 'directive') place = isElement(item.value) ? 0 : i;
    else if (!isSetter) continue;
    else if (item.member.name === 'Value') value = i;
    else if (item.kind === 'holder') place = item.member.name === 'Binding' && !hasHolder ? 0 : i;
    else if (value >= 0 && item.member.name === 'Property' && isHeldBack(item, element, host)) place = value;
    hasHolder ||= item.kind === 'holder';
    if (place < i) attributes.splice(place, 0, ...attributes.splice(i, 1));
  }
}

export function splitItems(vocabulary: Vocabulary, element: Element, host: Host): { attributes: Attribute[]; children: Item[] } {
  const items = writtenItems(element);
  let count = 0;
  while (count < items.length && (items[count].kind === 'assignment' || items[count].kind === 'directive')) count++;
  if (count < items.length && items[count].kind === 'holder') count += laterAttributeCount(vocabulary, element, items, count, host);
  const attributes = items.slice(0, count) as Attribute[];
  restoreOrder(attributes, element, host);
  return { attributes, children: items.slice(count) };
}
