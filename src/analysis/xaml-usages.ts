// The uses of a type or member in XAML. BAML names them, so they are matched by name and no reference is needed.

import { Event, Field, type Member, Method, Property } from '../symbols/members.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { XamlDocument } from '../xaml/document.ts';
import { Prefixes } from '../xaml/prefixes.ts';
import { bamlResources } from '../xaml/resources.ts';
import { Alias, type Element, forEachItem, type Item, type MemberName, type Simple, type TypeName } from '../xaml/tree.ts';
import { isPlatformAssembly, typeNameOf } from '../xaml/vocabulary.ts';
import type { Declared } from './describe.ts';
import type { UsageList } from './usage-list.ts';
import { holderOfXaml } from './xaml-search.ts';

/** The properties whose text WPF resolves at run time, on whatever object is there. */
const PATH_PROPERTY = /(?<!X)Path$|^(TargetProperty|PropertyName|MethodName)$/;
/** Those whose text may name a type, as in `AncestorType=local:Dial`, and the extensions whose arguments may. */
const NAMING_PROPERTY = /Type$|^(TypeName|Member|Property|Event|RoutedEvent|Command)$/;
const NAMING_EXTENSION = /^(Type|Static|TemplateBinding)Extension$|^ComponentResourceKey$/;
const QUALIFIED_NAME = /(?:([\p{L}\p{N}_-]+):)?([\p{L}\p{N}_+`]+)(?:\.([\p{L}\p{N}_]+))?/gu;

/** The name by which XAML reaches a member: `Row` for `RowProperty`, `SetRow` or `get_Row`. */
function xamlNamesOf(member: Member): string[] {
  const { name, isStatic } = member;
  if (member instanceof Method && member.association) return [member.association.name];
  const pattern = member instanceof Field ? /^(.+)(?:Property|Event)$/ : /^(?:[GS]et(.+)|Add(.+)Handler)$/;
  const [, ...stems] = (isStatic && (member instanceof Field || member instanceof Method) && pattern.exec(name)) || [];
  return [...(member instanceof Method ? [] : [name]), ...stems.filter(Boolean)];
}

class XamlUses {
  readonly kinds = new Set<'xaml' | 'binding'>();
  private readonly document: XamlDocument;
  private readonly target: Declared;
  private readonly owner: TypeName;
  private readonly names: readonly string[];
  private prefixes: Prefixes;

  constructor(document: XamlDocument, target: Declared) {
    this.document = document;
    this.target = target;
    this.owner = typeNameOf(target instanceof TypeDef ? target : target.declaring);
    this.names = target instanceof TypeDef ? [] : xamlNamesOf(target);
    this.prefixes = new Prefixes(document.vocabulary);
    this.visitElement(document.root);
    forEachItem(document.root, (item, element) => this.visit(item, element));
    if (document.code && this.isOwner(typeNameOf(document.code.def)) && target instanceof TypeDef) this.kinds.add('xaml');
  }

  private isOwner({ fullName, assembly }: TypeName): boolean {
    const { owner } = this;
    return (
      fullName === owner.fullName && (assembly === owner.assembly || (isPlatformAssembly(assembly) && isPlatformAssembly(owner.assembly)))
    );
  }

  private note(isUse: boolean): void {
    if (isUse) this.kinds.add('xaml');
  }

  private visitType(type: TypeName): void {
    this.note(this.target instanceof TypeDef && this.isOwner(type));
  }

  /** The compiler records the class that declares a member, except for a static member, a name and some events. */
  private visitMember({ owner, name }: MemberName): void {
    this.visitType(owner);
    if (!this.names.includes(name)) return;
    const { vocabulary } = this.document;
    this.note(this.isOwner(owner) || vocabulary.findsOn(owner, { owner: this.owner, name, alias: Alias.None }) === true);
  }

  private visitElement({ type, args, namespaces }: Element): void {
    const { target } = this;
    this.prefixes = this.prefixes.with(namespaces);
    this.visitType(type);
    this.note(target instanceof Method && target.isConstructor && target.parameterTypes.length === args.length && this.isOwner(type));
    for (const arg of args) {
      if (typeof arg !== 'string') continue;
      if (type.name.endsWith('Binding') || type.name.endsWith('BindingExtension')) this.visitPath(arg);
      if (NAMING_EXTENSION.test(type.name)) this.visitNames(arg);
    }
  }

  private visit(item: Item, element: Element): void {
    if (item.kind === 'element') this.visitElement(item);
    if ('member' in item) this.visitMember(item.member);
    if (!('value' in item) || (typeof item.value === 'object' && item.value.kind === 'element')) return;
    this.visitValue(item.value);
    if (item.kind === 'assignment' && typeof item.value === 'string') this.visitText(item.member, item.value);
    const name = item.kind === 'directive' ? item.name : item.member.name;
    const { target, document } = this;
    const isOfClass = !(target instanceof TypeDef) && item.value === target.name && this.isInClass();
    if (isOfClass && target instanceof Field) this.note(name === 'Name' && document.code?.tokens.includes(target.token) === true);
    if (isOfClass && target instanceof Method && item.kind === 'assignment')
      this.note(item.member.isEvent === true || element.type.name === 'EventSetter' || this.declarationOf(item.member) instanceof Event);
  }

  private isInClass(): boolean {
    const { code, vocabulary } = this.document;
    return code !== null && vocabulary.derivesFrom(typeNameOf(code.def), this.owner.fullName);
  }

  private declarationOf({ owner, name }: MemberName): Member | TypeDef | undefined {
    for (let def: TypeDef | null | undefined = this.document.vocabulary.definitionOf(owner); def; def = def.baseType?.def) {
      const [member] = def.membersNamed(name);
      if (member) return member;
    }
    return undefined;
  }

  private visitValue(value: Simple): void {
    if (typeof value === 'string') return;
    if (value.kind === 'type') this.visitType(value.type);
    else if (value.kind === 'resource') this.visitValue(value.key);
    else this.visitMember(value.member);
  }

  private visitText(member: MemberName, text: string): void {
    const { target } = this;
    if (PATH_PROPERTY.test(member.name)) this.visitPath(text);
    if (NAMING_PROPERTY.test(member.name)) this.visitNames(text);
    if (!(target instanceof Field) || !target.declaring.isEnum || !text.split(/[\s,]+/).includes(target.name)) return;
    const property = this.declarationOf(member);
    // A setter's value has the type of a property that is not known here.
    if (property instanceof Property) this.note(property.type.withoutNullable.def?.fullName === this.owner.fullName);
  }

  private visitPath(path: string): void {
    const { target } = this;
    for (const [, inner] of path.matchAll(/\(([^()]*)\)/g)) this.visitNames(inner);
    const isBindable = target instanceof Property || (target instanceof Method && target.association instanceof Property);
    if (isBindable && path.split(/[^\p{L}\p{N}_]+/u).includes(this.names[0])) this.kinds.add('binding');
  }

  private visitNames(text: string): void {
    if (!text.includes(this.owner.name)) return;
    const wanted = this.prefixes.find(this.owner);
    for (const [, prefix, type, member] of text.matchAll(QUALIFIED_NAME)) {
      if (type === this.owner.name && wanted === (prefix ? `${prefix}:` : ''))
        this.note(this.target instanceof TypeDef || this.names.includes(member));
    }
  }
}

export function findXamlUsages(list: UsageList, targets: readonly Declared[]): void {
  for (const resource of bamlResources(list.module)) {
    resource.attempt((document) => {
      for (const target of targets)
        for (const kind of new XamlUses(document, target).kinds) list.addInResource(kind, target, holderOfXaml(document), resource.name);
    });
  }
}
