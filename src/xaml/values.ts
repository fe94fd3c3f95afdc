// What stands in an attribute: text, or a markup extension in braces.

import { BadImageError } from '../metadata/blob.ts';
import type { Prefixes } from './prefixes.ts';
import { argument, literal, xmlName } from './text.ts';
import {
  Alias,
  type Element,
  type Holder,
  type Item,
  isElement,
  type MemberName,
  type Simple,
  type TypeName,
  typeNamed,
  XAML_NAMESPACE,
} from './tree.ts';
import { isPlatformAssembly, type Vocabulary } from './vocabulary.ts';
import { wpfType } from './wpf.ts';

const EXTENSION = 'Extension';
const TEMPLATE_BINDING = typeNamed('System.Windows.TemplateBindingExtension');
/** With this one argument, each of these is compiled to a single record, or at least loses the argument's name. */
const SHORT_FORMS = new Map([
  ['System.Windows.Markup.TypeExtension', 'TypeName'],
  ['System.Windows.Markup.StaticExtension', 'Member'],
  [TEMPLATE_BINDING.fullName, 'Property'],
  ['System.Windows.StaticResourceExtension', 'ResourceKey'],
  ['System.Windows.DynamicResourceExtension', 'ResourceKey'],
]);

/** Where in the document a value stands. */
export interface Place {
  readonly vocabulary: Vocabulary;
  readonly prefixes: Prefixes;
  /** The type on which the compiler looks for a dependency property that is named without its owner. */
  readonly target: TypeName | null;
}

export function typeText({ prefixes }: Place, type: TypeName): string {
  return prefixes.of(type) + type.name;
}

/** WPF's own extensions go by their short names as elements too. */
export function tagOf(prefixes: Prefixes, type: TypeName): string {
  const known = prefixes.tags.get(type);
  if (known !== undefined) return known;
  const short = type.name.endsWith(EXTENSION) && isPlatformAssembly(type.assembly) ? type.name.slice(0, -EXTENSION.length) : '';
  const prefix = prefixes.of(type);
  if (type.fullName === 'System.Windows.Markup.Code') throw new BadImageError('it has an element that would be compiled as C#');
  const tag = prefix + xmlName(short === '' || short === 'ColorConvertedBitmap' || wpfType(type.namespace, short) ? type.name : short);
  prefixes.tags.set(type, tag);
  return tag;
}

/** The owner that must be written before a member of `type`, if any. In doubt it is written wherever a prefix reaches it. */
export function qualifierOf({ vocabulary, prefixes }: Place, type: TypeName | null, member: MemberName): TypeName | null {
  const { owner } = member;
  if (type === null) return owner;
  return (vocabulary.findsOn(type, member) ?? prefixes.find(owner) === null) || owner.name.includes('`') ? null : owner;
}

export function memberText(place: Place, type: TypeName | null, member: MemberName): string {
  const { prefixes } = place;
  const known = prefixes.members.get(type)?.get(member);
  if (known !== undefined) return known;
  const owner = qualifierOf(place, type, member);
  const text = (owner ? `${prefixes.of(owner)}${xmlName(owner.name)}.` : '') + xmlName(member.name);
  prefixes.members.set(type, (prefixes.members.get(type) ?? new Map()).set(member, text));
  return text;
}

function extensionName(place: Place, type: TypeName): string {
  const { name } = type;
  return place.prefixes.of(type) + xmlName(name.endsWith(EXTENSION) && name !== EXTENSION ? name.slice(0, -EXTENSION.length) : name);
}

export function valueText(place: Place, value: Simple | Element): string {
  if (typeof value === 'string') return literal(value);
  const { prefixes, target } = place;
  switch (value.kind) {
    case 'type':
      return `{${prefixes.ofUri(XAML_NAMESPACE)}Type ${argument(typeText(place, value.type), true)}}`;
    case 'static':
      return `{${prefixes.ofUri(XAML_NAMESPACE)}Static ${argument(`${typeText(place, value.member.owner)}.${value.member.name}`, true)}}`;
    case 'dependency-property':
      return memberText(place, target, value.member);
    case 'template-binding':
      return `{${extensionName(place, TEMPLATE_BINDING)} ${memberText(place, target, value.member)}}`;
    case 'resource':
      return `{${extensionName(place, value.extension)} ${typeof value.key === 'string' ? argument(value.key, true) : valueText(place, value.key)}}`;
    default:
      return bracesText(place, value);
  }
}

function bracesText(place: Place, { type, args, items }: Element): string {
  const argumentText = (value: Simple | Element): string => (typeof value === 'string' ? argument(value) : valueText(place, value));
  const parts = args.map(argumentText);
  for (const item of items) {
    const value = item.kind === 'assignment' ? item.value : item.kind === 'holder' ? onlyElementOf(item) : null;
    if (value === null || !('member' in item)) throw new BadImageError('a markup extension has both arguments and content');
    parts.push(`${memberText(place, type, item.member)}=${argumentText(value)}`);
  }
  return `{${extensionName(place, type)}${parts.length > 0 ? ' ' : ''}${parts.join(', ')}}`;
}

export function onlyElementOf({ items }: Holder): Element | null {
  return items.length === 1 && isElement(items[0]) ? items[0] : null;
}

/** Whether braces would be compiled to a shorter form, which shows that the author wrote an element. */
function hasShortForm({ type, items }: Element): boolean {
  return items.length === 1 && 'member' in items[0] && SHORT_FORMS.get(type.fullName) === items[0].member.name;
}

const verdicts = new WeakMap<Holder, boolean>();

/** Whether the property would be compiled to the same records if it were an attribute with braces. */
export function fitsBraces(vocabulary: Vocabulary, item: Item): item is Holder {
  if (item.kind !== 'holder') return false;
  let fits = verdicts.get(item);
  if (fits === undefined) {
    const value = onlyElementOf(item);
    fits =
      value !== null &&
      value.namespaces.length === 0 &&
      (value.args.length > 0 || (vocabulary.isMarkupExtension(value.type) && !hasShortForm(value))) &&
      value.items.every((inner) => (inner.kind === 'assignment' ? inner.member.alias === Alias.None : fitsBraces(vocabulary, inner)));
    verdicts.set(item, fits);
  }
  return fits;
}

/** Whether an element would be compiled to other records: it has no arguments, and its attributes come before its other properties. */
export function needsBraces(item: Holder): boolean {
  const { args, items } = onlyElementOf(item) as Element;
  const firstHolder = items.findIndex(({ kind }) => kind === 'holder');
  return args.length > 0 || (firstHolder >= 0 && items.findLastIndex(({ kind }) => kind === 'assignment') > firstHolder);
}
