// One BAML resource joined with its code-behind: the tree gets back its `x:Class`, field modifiers, event handlers and event setters.

import { BadImageError } from '../metadata/blob.ts';
import { Access } from '../metadata/flags.ts';
import type { Module } from '../symbols/module.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { readBaml } from './baml-reader.ts';
import { CodeBehind, loadsXaml } from './code-behind.ts';
import type { Connection, Hookup } from './connections.ts';
import { Prefixes } from './prefixes.ts';
import {
  Alias,
  type BamlDocument,
  type Element,
  type Item,
  type MemberName,
  nameOf,
  newElement,
  PRESENTATION_NAMESPACE,
  type Simple,
  typeNamed,
  XAML_NAMESPACE,
} from './tree.ts';
import { typeNameOf, Vocabulary } from './vocabulary.ts';
import { writeXaml } from './writer.ts';

const EVENT_SETTER = typeNamed('System.Windows.EventSetter');
const APPLICATION = typeNamed('System.Windows.Application');
const MAX_CONNECTIONS = 10_000;
const FIELD_MODIFIERS = new Map([
  [Access.Public, 'public'],
  [Access.Private, 'private'],
  [Access.Protected, 'protected'],
  [Access.ProtectedInternal, 'protected internal'],
]);

function directive(name: string, value: string): Item {
  return { kind: 'directive', uri: XAML_NAMESPACE, name, value };
}

function assignment(owner: MemberName['owner'], name: string, value: Simple): Item {
  return { kind: 'assignment', member: { owner, name, alias: Alias.None }, value };
}

function handlerAttribute({ event, handler }: Hookup): Item {
  return { kind: 'assignment', member: event, value: handler.name };
}

function eventSetter(event: MemberName, handler: Simple): Element {
  return newElement(EVENT_SETTER, [
    assignment(EVENT_SETTER, 'Event', { kind: 'dependency-property', member: event }),
    assignment(EVENT_SETTER, 'Handler', handler),
  ]);
}

export class XamlDocument {
  readonly vocabulary: Vocabulary;
  readonly root: Element;
  /** The full names of the assemblies that its types come from. */
  readonly assemblies: readonly string[];
  readonly code: CodeBehind | null;
  /** Why the XAML would not compile to this BAML and this code-behind, if it would not. */
  objection: string | null = null;
  private connectionCount = 0;
  private cachedText: string | null = null;

  /** Throws a `BadImageError` if it cannot be read. */
  static read(module: Module, bytes: Uint8Array): XamlDocument {
    return new XamlDocument(module, readBaml(bytes));
  }

  /** An application with no resources has no BAML, and its class tells all that its XAML said. */
  static ofApplication(def: TypeDef): XamlDocument {
    const root = newElement(typeNameOf(def));
    root.namespaces.push(
      { prefix: '', uri: PRESENTATION_NAMESPACE, clrNamespace: null, assemblies: [] },
      { prefix: 'x', uri: XAML_NAMESPACE, clrNamespace: null, assemblies: [] },
    );
    return new XamlDocument(def.module, { root, assemblies: [], hasHookups: false }, def);
  }

  private constructor(module: Module, { root, assemblies, hasHookups }: BamlDocument, application?: TypeDef) {
    this.vocabulary = new Vocabulary(module, assemblies);
    this.assemblies = assemblies;
    const own = root.type.assembly === module.name ? this.vocabulary.definitionOf(root.type) : null;
    const def = application ?? (own && loadsXaml(own) ? own : null);
    this.code = def && new CodeBehind(def);
    for (let base = own?.baseType?.def; base; base = base.baseType?.def)
      if (base.module === module && loadsXaml(base)) this.objection = 'its class derives from another that has XAML';
    if (hasHookups) this.connectItems(root, root.items);
    this.root = this.code ? this.classRoot(root, this.code) : root;
    this.objection ??= this.code?.objection ?? null;
  }

  /** Throws a `BadImageError` if the tree has what no XAML compiles to. */
  get text(): string {
    this.cachedText ??= writeXaml(this.vocabulary, this.root);
    return this.cachedText;
  }

  private classRoot(root: Element, code: CodeBehind): Element {
    const { def, startupUri, applicationEvents } = code;
    const base = def.baseType;
    if (!base?.def) throw new BadImageError('its class has no base');
    code.checkAllConnected();
    const head = [directive('Class', def.fullName)];
    if (def.access !== Access.Public) head.push(directive('ClassModifier', 'internal'));
    if (base.args.length > 0) head.push(directive('TypeArguments', this.typeArguments(root, base.args)));
    head.push(...applicationEvents.map(handlerAttribute));
    if (startupUri !== null) head.push(assignment(APPLICATION, 'StartupUri', startupUri));
    return { ...root, type: { ...typeNameOf(base.def), name: base.def.name }, items: [...head, ...root.items] };
  }

  private typeArguments(root: Element, args: readonly Type[]): string {
    const prefixes = new Prefixes(this.vocabulary).with(root.namespaces);
    const names = args.map(({ def, args: inner }) => {
      const prefix = def && inner.length === 0 ? prefixes.find(typeNameOf(def)) : null;
      if (prefix === null) this.objection = 'a type argument of its class has no prefix';
      return `${prefix ?? ''}${def?.name}`;
    });
    return names.join(', ');
  }

  private connected(element: Element): Element {
    const { items } = element;
    const [only] = items;
    // For an event of the assembly's own, the compiler writes the event as the setter's one property.
    if (element.type.fullName === EVENT_SETTER.fullName && items.length === 1 && only.kind === 'assignment')
      if (only.member.owner.fullName !== EVENT_SETTER.fullName) return eventSetter(only.member, only.value);
    this.connectItems(element, items);
    return element;
  }

  private connectItems(element: Element, items: Item[]): void {
    const events: Item[] = [];
    const result: Item[] = [];
    let modifier: string | undefined;
    for (const item of items) {
      if (item.kind === 'holder') this.connectItems(element, item.items);
      if (item.kind !== 'connection') {
        result.push(item.kind === 'element' ? this.connected(item) : item);
        continue;
      }
      const connection = this.checkedConnection(item.id, element);
      for (const { event, handler } of connection?.eventSetters ?? []) result.push(eventSetter(event, handler.name));
      for (const hookup of connection?.events ?? []) events.push(handlerAttribute(hookup));
      if (connection?.field) modifier = FIELD_MODIFIERS.get(connection.field.access);
      // The compiler takes events first wherever they stand, so their place matters only beside the assembly's own events.
      if (items.some((other) => other.kind === 'assignment' && other.member.owner.assembly === this.vocabulary.module.name))
        for (const event of events.splice(0)) result.push(event);
    }
    const attributeCount = result.findIndex(({ kind }) => kind !== 'assignment' && kind !== 'directive');
    const extra = modifier === undefined ? events : [directive('FieldModifier', modifier), ...events];
    const all = result.toSpliced(attributeCount < 0 ? result.length : attributeCount, 0, ...extra);
    items.length = 0;
    for (const item of all) items.push(item);
  }

  private checkedConnection(id: number, element: Element): Connection | null {
    const { code } = this;
    // Without a class the compiler still numbers the named elements.
    if (!code) return null;
    if (++this.connectionCount > MAX_CONNECTIONS)
      throw new BadImageError(`more than ${MAX_CONNECTIONS} of its elements have fields or handlers`);
    const connection = code.connection(id);
    const name = nameOf(element);
    const { fullName } = element.type;
    // The root is recorded as its class, and is also cast to the base of that.
    const isOfElement = ({ def }: Type): boolean =>
      def?.fullName === fullName || (fullName === code.def.fullName && def === code.def.baseType?.def);
    if (!connection) code.object(`Connect has no case ${id}`);
    else if (connection.field && connection.field.name !== name)
      code.object(`the field ${connection.field.name} is not named as its element`);
    else if (!connection.types.every(isOfElement)) code.object(`case ${id} of Connect is for another type`);
    return connection;
  }
}
