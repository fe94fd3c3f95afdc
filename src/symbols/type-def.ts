import { BadImageError } from '../metadata/blob.ts';
import { Access, GenericParamFlags, TypeFlags } from '../metadata/flags.ts';
import { EMPTY, mapped } from '../metadata/lists.ts';
import { aritySuffixOf, type Namesakes } from '../metadata/name-index.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { ByTypes } from './by-types.ts';
import { Entity, IS_READ_ONLY } from './entity.ts';
import { isPrimitiveCode, Known, knownByName } from './known.ts';
import { type Event, Field, type Member, Method, type Property } from './members.ts';
import type { Module } from './module.ts';
import { NO_TYPES, Type, TypeKind } from './type.ts';

export enum TypeCategory {
  Class,
  Struct,
  Interface,
  Enum,
  Delegate,
}

const NO_NAMES: ReadonlyMap<string, Namesakes> = new Map();
const NO_SYMBOLS = new Array<undefined>(0);
const CATEGORY_BY_BASE = new Map([
  ['System.Enum', TypeCategory.Enum],
  ['System.ValueType', TypeCategory.Struct],
  ['System.MulticastDelegate', TypeCategory.Delegate],
]);
const MAX_BASE_DEPTH = 1000;
const ACCESS_BY_VISIBILITY = [
  Access.Internal,
  Access.Public,
  Access.Public,
  Access.Private,
  Access.Protected,
  Access.Internal,
  Access.PrivateProtected,
  Access.ProtectedInternal,
];

export class TypeParameter extends Entity {
  name: string;
  readonly index: number;
  readonly ofMethod: boolean;
  readonly flags: number;
  /** Null for the `!0` and `!!0` of a signature that is not yet substituted. */
  readonly owner: TypeDef | Method | null;
  readonly type = new Type(TypeKind.Parameter);
  private cachedConstraints: readonly Type[] | null = null;
  private cachedIsReference: boolean | null = null;

  constructor(module: Module, row: number, index: number, ofMethod: boolean, owner: TypeDef | Method | null) {
    super(module, row && makeToken(Table.GenericParam, row));
    this.name = row ? module.metadata.string(Col.GenericParamName, row) : `${ofMethod ? 'M' : 'T'}${index}`;
    this.index = index;
    this.ofMethod = ofMethod;
    this.flags = row && module.metadata.get(Col.GenericParamFlags, row);
    this.owner = owner;
    this.type.parameter = this;
    this.type.isOpen = true;
  }

  /** In the order of their rows in the GenericParamConstraint table. */
  get constraints(): readonly Type[] {
    const { owner, module } = this;
    this.cachedConstraints ??= mapped(module.metadata.rowsWhere(Col.GenericParamConstraintOwner, this.token), (row) => {
      const raw = module.rawType(module.metadata.token(Col.GenericParamConstraintType, row));
      if (owner === null) return raw;
      return owner instanceof TypeDef ? raw.substitute(owner.type.args, NO_TYPES) : raw.substitute(owner.owner.args, owner.typeArguments);
    });
    return this.cachedConstraints;
  }

  get isReferenceType(): boolean {
    this.cachedIsReference ??= (this.flags & GenericParamFlags.ReferenceType) !== 0 || hasClassBound(this);
    return this.cachedIsReference;
  }

  /** A method's type arguments when only its owner's and its first ones are given. The rest get constraints that name those. */
  static completed(method: Method, given: readonly Type[]): readonly Type[] {
    const { definition, owner } = method;
    const rest = definition.typeArguments.slice(given.length);
    const originals = rest.flatMap(({ parameter }) => parameter ?? []);
    if (!originals.some(({ constraints }) => constraints.some(({ isOpen }) => isOpen))) return [...given, ...rest];
    const copies = originals.map(({ module, token, index }) => new TypeParameter(module, rowOf(token), index, true, definition));
    const all = [...given, ...copies.map(({ type }) => type)];
    copies.forEach((copy, i) => {
      copy.name = originals[i].name;
      copy.cachedConstraints = originals[i].constraints.map((constraint) => constraint.substitute(owner.args, all));
    });
    return all;
  }
}

/** Directly, or through other type parameters. Their `class` constraint is not inherited. */
function hasClassBound(start: TypeParameter): boolean {
  const parameters = new Set([start]);
  for (const { constraints } of parameters) {
    for (const bound of constraints) {
      const { parameter, known } = bound;
      if (parameter !== null) parameters.add(parameter);
      else if (bound.isReferenceType && !bound.isInterface && known !== Known.Object && known !== Known.ValueType && known !== Known.Enum)
        return true;
    }
  }
  return false;
}

/** The declaration of a named type. One that no reference supplies `isMissing`, and has no members. */
export class TypeDef extends Entity {
  /** With its arity suffix, as in ``List`1``. */
  readonly metadataName: string;
  readonly name: string;
  /** A nested type has its outermost type's. */
  readonly namespace: string;
  /** As in ``Ns.Outer`1+Inner``. */
  readonly fullName: string;
  readonly declaring: TypeDef | null;
  readonly outermost: TypeDef;
  readonly flags: number;
  readonly known: Known;
  /** The type as its own code sees it; `type.args` are its type parameters, those of enclosing types first. */
  readonly type: Type;
  /** How many of `type.args` it declares itself. */
  readonly arity: number;
  readonly access: Access;
  readonly isInterface: boolean;
  /** That of a missing type is a guess from its uses. An enum then counts as a struct. */
  category = TypeCategory.Class;
  isValueType = false;
  isEnum = false;
  isDelegate = false;
  private cachedCode: Known | null = null;
  private cachedBase: Type | null | undefined = undefined;
  private cachedInterfaces: readonly Type[] | null = null;
  private cachedFields: readonly Field[] | null = null;
  private cachedMethods: readonly Method[] | null = null;
  private cachedProperties: readonly Property[] | null = null;
  private cachedEvents: readonly Event[] | null = null;
  private cachedNested: readonly TypeDef[] | null = null;
  private byName: ReadonlyMap<string, Namesakes> | null = null;
  /** By the number of their name. */
  private namesakes: (readonly (Member | TypeDef)[] | undefined)[] = NO_SYMBOLS;
  private instances: ByTypes<Type> | null = null;

  constructor(module: Module, row: number, namespace: string, metadataName: string, declaring: TypeDef | null) {
    super(module, row && makeToken(Table.TypeDef, row));
    const suffix = aritySuffixOf(metadataName);
    this.metadataName = metadataName;
    this.name = suffix ? metadataName.slice(0, suffix.index) : metadataName;
    this.namespace = declaring ? declaring.namespace : namespace;
    this.fullName = declaring ? `${declaring.fullName}+${metadataName}` : namespace ? `${namespace}.${metadataName}` : metadataName;
    this.declaring = declaring;
    this.outermost = declaring === null ? this : declaring.outermost;
    this.flags = row ? module.metadata.get(Col.TypeDefFlags, row) : declaring ? TypeFlags.NestedPublic : TypeFlags.Public;
    this.known = declaring ? Known.None : knownByName(this.fullName);
    this.access = ACCESS_BY_VISIBILITY[this.flags & TypeFlags.VisibilityMask];
    this.isInterface = (this.flags & TypeFlags.Interface) !== 0;
    const outerArity = declaring === null ? 0 : declaring.type.args.length;
    this.type = Type.named(this, module.typeParametersOf(this, false, (suffix === null ? 0 : Number(suffix[1])) + outerArity));
    this.arity = Math.max(this.type.args.length - outerArity, 0);
    this.setCategory(this.categorize());
  }

  get isSealed(): boolean {
    return (this.flags & TypeFlags.Sealed) !== 0;
  }

  get isAbstract(): boolean {
    return (this.flags & TypeFlags.Abstract) !== 0;
  }

  get isStatic(): boolean {
    return this.isSealed && this.isAbstract;
  }

  get isReadOnly(): boolean {
    return this.hasAttribute(IS_READ_ONLY);
  }

  get isByRefLike(): boolean {
    return this.hasAttribute('System.Runtime.CompilerServices.IsByRefLikeAttribute');
  }

  /** The primitive behind an enum, or `Known.None`. */
  get underlyingCode(): Known {
    if (this.cachedCode === null) {
      const code = this.isEnum ? (this.fields.find((field) => !field.isStatic)?.type.known ?? Known.Int32) : Known.None;
      this.cachedCode = isPrimitiveCode(code) ? code : Known.None;
    }
    return this.cachedCode;
  }

  /** Null also where a damaged file makes the chain of bases a cycle. */
  get baseType(): Type | null {
    return this.cachedBase !== undefined ? this.cachedBase : this.readBase();
  }

  /** In the order of their rows in the InterfaceImpl table. */
  get interfaces(): readonly Type[] {
    return this.cachedInterfaces ?? this.readInterfaces();
  }

  get fields(): readonly Field[] {
    return this.cachedFields ?? this.readFields();
  }

  get methods(): readonly Method[] {
    return this.cachedMethods ?? this.readMethods();
  }

  get properties(): readonly Property[] {
    return this.cachedProperties ?? this.readProperties();
  }

  get events(): readonly Event[] {
    return this.cachedEvents ?? this.readEvents();
  }

  get nestedTypes(): readonly TypeDef[] {
    return this.cachedNested ?? this.readNested();
  }

  /** Events, properties, fields, nested types and methods, in that order. It makes no symbol of any other name. */
  membersNamed(name: string): readonly (Member | TypeDef)[] {
    const found = (this.byName ?? this.indexNames()).get(name);
    if (found === undefined) return EMPTY;
    return this.namesakes[found.number] ?? this.makeSymbols(found);
  }

  methodsNamed(name: string): readonly Method[] {
    const all = this.membersNamed(name);
    return all === EMPTY || all[0] instanceof Method ? (all as readonly Method[]) : all.filter(isMethod);
  }

  fieldNamed(name: string): Field | null {
    return this.membersNamed(name).findLast(isField) ?? null;
  }

  instantiate(args: readonly Type[]): Type {
    this.instances ??= this.firstInstances();
    return this.instances.get(args) ?? this.instances.add(args, Type.named(this, args));
  }

  /** A type token as this type's declarations mean it. */
  typeAt(token: number): Type {
    return this.module.rawType(token).substitute(this.type.args, NO_TYPES);
  }

  /** Call it before printing the type. Where its base is damaged, its category is a guess. */
  checkIntact(): void {
    if (!this.isMissing) this.baseName();
  }

  /** It changes only a missing type. */
  assumeCategory(category: TypeCategory): void {
    if (this.isMissing) this.setCategory(category);
  }

  private firstInstances(): ByTypes<Type> {
    const instances = new ByTypes<Type>();
    instances.add(this.type.args, this.type);
    return instances;
  }

  private setCategory(category: TypeCategory): void {
    this.category = category;
    this.isEnum = category === TypeCategory.Enum;
    this.isValueType = category === TypeCategory.Struct || category === TypeCategory.Enum;
    this.isDelegate = category === TypeCategory.Delegate;
  }

  private ownRows(list: Col): readonly number[] {
    return this.isMissing ? [] : this.module.metadata.list(list, rowOf(this.token));
  }

  private readFields(): readonly Field[] {
    this.cachedFields = mapped(this.ownRows(Col.TypeDefFieldList), (row) => this.module.fieldDef(row, this));
    return this.cachedFields;
  }

  private readMethods(): readonly Method[] {
    this.cachedMethods = mapped(this.ownRows(Col.TypeDefMethodList), (row) => this.module.methodDef(row, this));
    return this.cachedMethods;
  }

  private readProperties(): readonly Property[] {
    const rows = this.module.metadata.mappedList(Col.PropertyMapParent, Col.PropertyMapPropertyList, this.token);
    this.cachedProperties = mapped(rows, (row) => this.module.propertyDef(row, this));
    return this.cachedProperties;
  }

  private readEvents(): readonly Event[] {
    const rows = this.module.metadata.mappedList(Col.EventMapParent, Col.EventMapEventList, this.token);
    this.cachedEvents = mapped(rows, (row) => this.module.eventDef(row, this));
    return this.cachedEvents;
  }

  private readNested(): readonly TypeDef[] {
    const { module } = this;
    this.cachedNested = this.isMissing ? EMPTY : mapped(module.metadata.nestedTypes(rowOf(this.token)), (row) => module.typeDef(row));
    return this.cachedNested;
  }

  private readInterfaces(): readonly Type[] {
    const md = this.module.metadata;
    const rows = md.rowsWhere(Col.InterfaceImplClass, this.token);
    this.cachedInterfaces = mapped(rows, (row) => this.typeAt(md.token(Col.InterfaceImplInterface, row)));
    return this.cachedInterfaces;
  }

  private indexNames(): ReadonlyMap<string, Namesakes> {
    this.byName = this.isMissing ? NO_NAMES : this.module.metadata.names.membersOf(rowOf(this.token));
    this.namesakes = new Array(this.byName.size);
    return this.byName;
  }

  private makeSymbols(namesakes: Namesakes): readonly (Member | TypeDef)[] {
    const { module } = this;
    const symbols = mapped(namesakes.tokens, (token) => {
      const table = tableOf(token);
      const row = rowOf(token);
      if (table === Table.MethodDef) return module.methodDef(row, this);
      if (table === Table.Field) return module.fieldDef(row, this);
      if (table === Table.Property) return module.propertyDef(row, this);
      return table === Table.Event ? module.eventDef(row, this) : module.typeDef(row);
    });
    this.namesakes[namesakes.number] = symbols;
    return symbols;
  }

  private readBase(): Type | null {
    const base = this.declaredBase();
    let depth = 0;
    try {
      for (let def = base?.def; def && depth < MAX_BASE_DEPTH; depth++) def = (def.cachedBase ?? def.declaredBase())?.def;
    } catch (error) {
      // The chain ends at the damage, which is for that ancestor to report.
      if (!(error instanceof BadImageError)) throw error;
    }
    this.cachedBase = depth < MAX_BASE_DEPTH ? base : null;
    return this.cachedBase;
  }

  private declaredBase(): Type | null {
    const token = this.token && this.module.metadata.token(Col.TypeDefExtends, rowOf(this.token));
    return token === 0 ? null : this.typeAt(token);
  }

  private categorize(): TypeCategory {
    if (this.isInterface) return TypeCategory.Interface;
    if (this.isMissing) return isPrimitiveCode(this.known) || this.known === Known.Void ? TypeCategory.Struct : TypeCategory.Class;
    if (!this.isSealed) return TypeCategory.Class;
    try {
      return CATEGORY_BY_BASE.get(this.baseName()) ?? TypeCategory.Class;
    } catch (error) {
      if (error instanceof BadImageError) return TypeCategory.Class;
      throw error;
    }
  }

  private baseName(): string {
    return this.module.typeNameAt(this.module.metadata.token(Col.TypeDefExtends, rowOf(this.token)));
  }
}

function isMethod(symbol: Member | TypeDef): symbol is Method {
  return symbol instanceof Method;
}

function isField(symbol: Member | TypeDef): symbol is Field {
  return symbol instanceof Field;
}
