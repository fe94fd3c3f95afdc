import { Access, GenericParamFlags, Semantics, TypeFlags } from '../metadata/flags.ts';
import { Col, makeToken, rowOf, Table } from '../metadata/schema.ts';
import { Entity } from './entity.ts';
import { isPrimitiveCode, Known, knownByName } from './known.ts';
import { Event, type Field, type Method, Property } from './members.ts';
import type { Module } from './module.ts';
import { NO_TYPES, sameTypes, Type, TypeKind, typesKey } from './type.ts';

export enum TypeCategory {
  Class,
  Struct,
  Interface,
  Enum,
  Delegate,
}

const NO_METHODS: readonly Method[] = [];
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
    this.cachedConstraints ??= module.metadata.rowsWhere(Col.GenericParamConstraintOwner, this.token).map((row) => {
      const raw = module.rawType(module.metadata.token(Col.GenericParamConstraintType, row));
      if (owner === null) return raw;
      return owner instanceof TypeDef ? raw.substitute(owner.type.args, NO_TYPES) : raw.substitute(owner.owner.args, owner.typeArguments);
    });
    return this.cachedConstraints;
  }

  get isReferenceType(): boolean {
    if (this.cachedIsReference === null) {
      this.cachedIsReference = false;
      this.cachedIsReference = (this.flags & GenericParamFlags.ReferenceType) !== 0 || this.constraints.some(forcesReferenceType);
    }
    return this.cachedIsReference;
  }
}

function forcesReferenceType(constraint: Type): boolean {
  if (constraint.parameter) return constraint.isReferenceType && (constraint.parameter.flags & GenericParamFlags.ReferenceType) === 0;
  const { known } = constraint;
  return (
    constraint.isReferenceType && !constraint.isInterface && known !== Known.Object && known !== Known.ValueType && known !== Known.Enum
  );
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
  readonly flags: number;
  readonly known: Known;
  /** The type as its own code sees it; `type.args` are its type parameters, those of enclosing types first. */
  readonly type: Type;
  private cachedCategory: TypeCategory | null = null;
  private cachedCode: Known | null = null;
  private cachedBase: Type | null | undefined = undefined;
  private cachedInterfaces: readonly Type[] | null = null;
  private cachedFields: readonly Field[] | null = null;
  private cachedMethods: readonly Method[] | null = null;
  private cachedProperties: readonly Property[] | null = null;
  private cachedEvents: readonly Event[] | null = null;
  private cachedNested: readonly TypeDef[] | null = null;
  private methodsByName: Map<string, Method[]> | null = null;
  private fieldsByName: Map<string, Field> | null = null;
  private instances: Map<number | string, Type> | null = null;

  constructor(module: Module, row: number, namespace: string, metadataName: string, declaring: TypeDef | null) {
    super(module, row && makeToken(Table.TypeDef, row));
    const suffix = metadataName.includes('`') ? /`(\d{1,3})$/.exec(metadataName) : null;
    this.metadataName = metadataName;
    this.name = suffix ? metadataName.slice(0, suffix.index) : metadataName;
    this.namespace = declaring ? declaring.namespace : namespace;
    this.fullName = declaring ? `${declaring.fullName}+${metadataName}` : namespace ? `${namespace}.${metadataName}` : metadataName;
    this.declaring = declaring;
    this.flags = row ? module.metadata.get(Col.TypeDefFlags, row) : declaring ? TypeFlags.NestedPublic : TypeFlags.Public;
    this.known = declaring ? Known.None : knownByName(this.fullName);
    const guessedArity = Number(suffix?.[1] ?? 0) + (declaring?.type.args.length ?? 0);
    this.type = Type.named(this, module.typeParametersOf(this, false, guessedArity));
  }

  get access(): Access {
    return ACCESS_BY_VISIBILITY[this.flags & TypeFlags.VisibilityMask];
  }

  get outermost(): TypeDef {
    return this.declaring === null ? this : this.declaring.outermost;
  }

  /** How many of `type.args` it declares itself. */
  get arity(): number {
    return Math.max(this.type.args.length - (this.declaring?.type.args.length ?? 0), 0);
  }

  get category(): TypeCategory {
    this.cachedCategory ??= this.categorize();
    return this.cachedCategory;
  }

  get isValueType(): boolean {
    const category = this.category;
    return category === TypeCategory.Struct || category === TypeCategory.Enum;
  }

  get isEnum(): boolean {
    return this.category === TypeCategory.Enum;
  }

  get isInterface(): boolean {
    return (this.flags & TypeFlags.Interface) !== 0;
  }

  get isDelegate(): boolean {
    return this.category === TypeCategory.Delegate;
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
    return this.hasAttribute('System.Runtime.CompilerServices.IsReadOnlyAttribute');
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
    if (this.cachedBase === undefined) {
      this.cachedBase = this.declaredBase();
      let depth = 0;
      for (let def = this.cachedBase?.def; def && depth < MAX_BASE_DEPTH; depth++) def = (def.cachedBase ?? def.declaredBase())?.def;
      if (depth === MAX_BASE_DEPTH) this.cachedBase = null;
    }
    return this.cachedBase;
  }

  /** In the order of their rows in the InterfaceImpl table. */
  get interfaces(): readonly Type[] {
    const md = this.module.metadata;
    this.cachedInterfaces ??= md
      .rowsWhere(Col.InterfaceImplClass, this.token)
      .map((row) => this.typeAt(md.token(Col.InterfaceImplInterface, row)));
    return this.cachedInterfaces;
  }

  get fields(): readonly Field[] {
    this.cachedFields ??= this.rows(Col.TypeDefFieldList, rowOf(this.token)).map((row) => this.module.fieldDef(row, this));
    return this.cachedFields;
  }

  get methods(): readonly Method[] {
    this.cachedMethods ??= this.rows(Col.TypeDefMethodList, rowOf(this.token)).map((row) => this.module.methodDef(row, this));
    return this.cachedMethods;
  }

  get properties(): readonly Property[] {
    this.cachedProperties ??= this.rows(Col.PropertyMapPropertyList, this.module.metadata.rowWhere(Col.PropertyMapParent, this.token)).map(
      (row) => this.withAccessors(new Property(this, row)),
    );
    return this.cachedProperties;
  }

  get events(): readonly Event[] {
    this.cachedEvents ??= this.rows(Col.EventMapEventList, this.module.metadata.rowWhere(Col.EventMapParent, this.token)).map((row) =>
      this.withAccessors(new Event(this, row)),
    );
    return this.cachedEvents;
  }

  get nestedTypes(): readonly TypeDef[] {
    const md = this.module.metadata;
    this.cachedNested ??= md
      .rowsWhere(Col.NestedClassEnclosing, this.token)
      .map((row) => this.module.typeDef(md.get(Col.NestedClassNested, row)))
      .filter((nested) => nested.declaring === this);
    return this.cachedNested;
  }

  methodsNamed(name: string): readonly Method[] {
    if (this.methodsByName === null) {
      this.methodsByName = new Map();
      for (const method of this.methods)
        if (!this.methodsByName.get(method.name)?.push(method)) this.methodsByName.set(method.name, [method]);
    }
    return this.methodsByName.get(name) ?? NO_METHODS;
  }

  fieldNamed(name: string): Field | null {
    this.fieldsByName ??= new Map(this.fields.map((field) => [field.name, field]));
    return this.fieldsByName.get(name) ?? null;
  }

  instantiate(args: readonly Type[]): Type {
    if (sameTypes(args, this.type.args)) return this.type;
    this.instances ??= new Map();
    const key = typesKey(args);
    let instance = this.instances.get(key);
    if (!instance) {
      instance = Type.named(this, args);
      this.instances.set(key, instance);
    }
    return instance;
  }

  /** A type token as this type's declarations mean it. */
  typeAt(token: number): Type {
    return this.module.rawType(token).substitute(this.type.args, NO_TYPES);
  }

  /** Signatures are the only word on whether a missing type is a struct, and uses on whether it is a delegate. */
  assumeCategory(category: TypeCategory): void {
    if (this.isMissing) this.cachedCategory = category;
  }

  private rows(list: Col, row: number): number[] {
    return row === 0 ? [] : this.module.metadata.list(list, row);
  }

  private withAccessors<T extends Property | Event>(member: T): T {
    const md = this.module.metadata;
    for (const row of md.rowsWhere(Col.MethodSemanticsAssociation, member.token)) {
      const semantics: Semantics = md.get(Col.MethodSemanticsSemantics, row);
      const method = this.module.methodDef(md.get(Col.MethodSemanticsMethod, row));
      if (method.owner === this.type && semantics !== Semantics.Other) member.attach(method, semantics);
    }
    return member;
  }

  private declaredBase(): Type | null {
    const token = this.token && this.module.metadata.token(Col.TypeDefExtends, rowOf(this.token));
    return token === 0 ? null : this.typeAt(token);
  }

  private categorize(): TypeCategory {
    if (this.isInterface) return TypeCategory.Interface;
    if (this.isMissing) return isPrimitiveCode(this.known) || this.known === Known.Void ? TypeCategory.Struct : TypeCategory.Class;
    if (!this.isSealed) return TypeCategory.Class;
    const base = this.module.typeNameAt(this.module.metadata.token(Col.TypeDefExtends, rowOf(this.token)));
    if (base === 'System.Enum') return TypeCategory.Enum;
    if (base === 'System.ValueType') return TypeCategory.Struct;
    return base === 'System.MulticastDelegate' ? TypeCategory.Delegate : TypeCategory.Class;
  }
}
