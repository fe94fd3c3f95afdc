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
const SETTER_OR_TRIGGER = /^System\.Windows\.(Setter|Trigger|DataTrigger|Condition)$/;

export function isSetterOrTrigger({ type }: Element): boolean {
  return SETTER_OR_TRIGGER.test(type.fullName);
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

/** The keys that the compiler makes from a `DataType`, which no `x:Key` would give, or from a `TargetType` before it meets the real one. */
function impliedKeys(element: Element, keys: readonly Directive[]): Directive[] {
  const dataType = assignmentOf(element, 'DataType')?.value;
  const targetType = keys.length > 1 ? assignmentOf(element, 'TargetType')?.value : undefined;
  const isImplied = ({ value }: Directive): boolean =>
    isElement(value)
      ? value.type.name.endsWith('TemplateKey') && dataType !== undefined && isSameValue(value.args[0], dataType)
      : isSameValue(value, targetType);
  return keys.filter(isImplied).slice(0, 1);
}

export function splitItems(vocabulary: Vocabulary, element: Element, host: Host): { attributes: Attribute[]; children: Item[] } {
  if (element.items.length > MAX_MEMBERS && element.items.filter((item) => 'value' in item || item.kind === 'holder').length > MAX_MEMBERS)
    throw new BadImageError(`an element has more than ${MAX_MEMBERS} properties`);
  const keys = element.items.filter((item): item is Directive => item.kind === 'directive' && item.name === 'Key');
  const implied: Item[] = keys.length > 0 ? impliedKeys(element, keys) : [];
  const items = implied.length > 0 ? element.items.filter((item) => !implied.includes(item)) : element.items;

  let plainEnd = items.findIndex(({ kind }) => kind !== 'assignment' && kind !== 'directive');
  if (plainEnd < 0) plainEnd = items.length;
  let bracesEnd = plainEnd;
  while (bracesEnd < items.length && fitsBraces(vocabulary, items[bracesEnd])) bracesEnd++;
  const run = items.slice(plainEnd, bracesEnd) as Holder[];
  let end = bracesEnd;
  while (end < items.length && isHeldBack(items[end], element, host)) end++;
  if (end === bracesEnd) {
    // A collection may be read-only, and what follows a `Value` that was held back cannot have been an attribute.
    const isPastAttributes = isSetterOrTrigger(element) && items.slice(0, plainEnd).some((item) => isHeldBack(item, element, host));
    let count = run.findLastIndex(needsBraces) + 1;
    while (!isPastAttributes && count < run.length && !run[count].isCollection) count++;
    end = plainEnd + count;
  }

  const attributes = items.slice(0, end) as Attribute[];
  const children = items.slice(end);
  if (children.some(({ kind }) => kind === 'directive')) throw new BadImageError('a directive comes after the content of its element');
  // As it makes no difference, these go back to where one writes them.
  const moveFirst = (index: number): unknown => index > 0 && attributes.unshift(...attributes.splice(index, 1));
  if (host === Host.Template && isSetterOrTrigger(element)) {
    const property = attributes.findIndex((item) => item.kind === 'assignment' && item.member.name === 'Property');
    const value = attributes.findIndex((item) => item.kind !== 'directive' && item.member.name === 'Value');
    if (value >= 0 && property > value && isHeldBack(attributes[property], element, host))
      attributes.splice(value, 0, ...attributes.splice(property, 1));
  }
  const firstHolder = attributes.find((item) => item.kind === 'holder');
  if (isSetterOrTrigger(element) && firstHolder?.member.name === 'Binding') moveFirst(attributes.indexOf(firstHolder));
  moveFirst(attributes.findIndex((item) => item.kind === 'directive' && isElement(item.value)));
  return { attributes, children };
}
