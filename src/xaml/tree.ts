// A BAML document as a tree. It keeps the order of the records, since the XAML must compile to them again.

export const XAML_NAMESPACE = 'http://schemas.microsoft.com/winfx/2006/xaml';
export const PRESENTATION_NAMESPACE = `${XAML_NAMESPACE}/presentation`;
export const OPTIONS_NAMESPACE = `${PRESENTATION_NAMESPACE}/options`;

export interface TypeName {
  /** The assembly's simple name. Empty for a type that BAML knows by number. */
  readonly assembly: string;
  readonly namespace: string;
  /** As in ``Outer`1+Inner``. */
  readonly name: string;
  readonly fullName: string;
}

/** The attribute that a property was written as. */
export enum Alias {
  None,
  XmlLang,
  XmlSpace,
  Name,
}

export interface MemberName {
  readonly owner: TypeName;
  readonly name: string;
  readonly alias: Alias;
  /** Set where the code-behind shows that it is an event. */
  readonly isEvent?: boolean;
}

/** A value that takes one record. */
export type Simple =
  | string
  | { readonly kind: 'type'; readonly type: TypeName }
  | { readonly kind: 'static' | 'template-binding' | 'dependency-property'; readonly member: MemberName }
  | { readonly kind: 'resource'; readonly extension: TypeName; readonly key: Simple };

export interface XmlNamespace {
  readonly prefix: string;
  readonly uri: string;
  /** Only a `clr-namespace:` has one. */
  readonly clrNamespace: string | null;
  readonly assemblies: readonly string[];
}

export interface Element {
  readonly kind: 'element';
  readonly type: TypeName;
  readonly namespaces: XmlNamespace[];
  /** A markup extension's positional arguments. */
  readonly args: (Simple | Element)[];
  readonly items: Item[];
}

export interface Assignment {
  readonly kind: 'assignment';
  readonly member: MemberName;
  readonly value: Simple;
}

/** A property that holds elements. */
export interface Holder {
  readonly kind: 'holder';
  readonly member: MemberName;
  readonly isCollection: boolean;
  readonly items: Item[];
}

/** An attribute such as `x:Key`. */
export interface Directive {
  readonly kind: 'directive';
  readonly uri: string;
  readonly name: string;
  readonly value: Simple | Element;
}

export type Item =
  | Element
  | Assignment
  | Holder
  | Directive
  /** The compiler writes one for each node of XML that could have begun the element's content. */
  | { readonly kind: 'content'; readonly member: MemberName }
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'xml'; readonly xml: string }
  /** Where the code-behind is handed the element. */
  | { readonly kind: 'connection'; readonly id: number };

export interface BamlDocument {
  readonly root: Element;
  /** The full names of the assemblies that its types and `clr-namespace:` prefixes come from. */
  readonly assemblies: readonly string[];
  /** Whether it has a `connection` or an `EventSetter`, which are still to be given their XAML form. */
  readonly hasHookups: boolean;
}

/** The arguments of a generic instance are dropped. */
export function typeNamed(name: string, assembly = ''): TypeName {
  const fullName = name.replace(/\[\[.*/s, '');
  const dot = fullName.lastIndexOf('.');
  return { assembly, namespace: fullName.slice(0, Math.max(dot, 0)), name: fullName.slice(dot + 1), fullName };
}

export function newElement(type: TypeName, items: Item[] = []): Element {
  return { kind: 'element', type, namespaces: [], args: [], items };
}

export function isElement(value: Simple | Item): value is Element {
  return typeof value !== 'string' && value.kind === 'element';
}

export function assignmentOf({ items }: Element, name: string): Assignment | undefined {
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (item.kind === 'assignment' && item.member.name === name) return item;
  }
  return undefined;
}

/** A member that BAML knows by number has no alias. */
export function isNameProperty({ owner, name, alias }: MemberName): boolean {
  return alias === Alias.Name || (name === 'Name' && owner.fullName === 'System.Windows.FrameworkElement');
}

/** Its `x:Name`, or the property that stands for it. */
export function nameOf({ items }: Element): string | undefined {
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    const isName = item.kind === 'assignment' ? isNameProperty(item.member) : item.kind === 'directive' && item.name === 'Name';
    if (isName && 'value' in item && typeof item.value === 'string') return item.value;
  }
  return undefined;
}

/** Visits each item in the order of the text, with the element that it belongs to. */
export function forEachItem(element: Element, visit: (item: Item, element: Element) => void, items = element.items): void {
  const enter = (value: Simple | Item): void => {
    if (isElement(value)) forEachItem(value, visit);
  };
  const args = items === element.items ? element.args.filter(isElement) : [];
  for (const item of [...args, ...items]) {
    visit(item, element);
    if (item.kind === 'holder') forEachItem(element, visit, item.items);
    else if (item.kind === 'directive' && isElement(item.value)) {
      visit(item.value, element);
      enter(item.value);
    } else enter(item);
  }
}
