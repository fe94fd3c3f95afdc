import type { BlobReader } from '../metadata/blob.ts';
import { type Access, FieldFlags, MethodFlags, MethodImplFlags, Semantics } from '../metadata/flags.ts';
import { EMPTY, mapped } from '../metadata/lists.ts';
import type { MethodBody } from '../metadata/method-body.ts';
import { Col, rowOf } from '../metadata/schema.ts';
import { type ConstantValue, type Signature, SignatureHeader } from '../metadata/signatures.ts';
import { Event, Property } from './associations.ts';
import { ByTypes } from './by-types.ts';
import { Entity, IS_READ_ONLY } from './entity.ts';
import type { Known } from './known.ts';
import type { Module } from './module.ts';
import { Parameter, RefKind } from './parameter.ts';
import { NO_TYPES, sameTypes, substituteAll, type Type } from './type.ts';
import type { TypeDef } from './type-def.ts';

export { Event, Parameter, Property, RefKind };

export type Member = Method | Field | Property | Event;

/** Call it before printing or using a member, whose signature may only be a stand-in. */
export function checkIntact(member: Member | null): void {
  if (member === null) return;
  if (member instanceof TypeMember) {
    const { damage } = member.signature;
    if (damage !== undefined) throw damage;
  } else if (member instanceof Event) {
    checkIntact(member.adder);
    checkIntact(member.remover);
  } else {
    if (!member.isMissing && member.signature.damage) throw member.signature.damage;
    checkIntact(member.getter);
    checkIntact(member.setter);
  }
}

/** What fields and methods share: they can be seen through an instance of a generic type. */
abstract class TypeMember extends Entity {
  /** The declaring type, with the type arguments of this use. */
  readonly owner: Type;
  readonly name: string;
  readonly flags: number;
  /** The runtime's own methods on array types have `System.Array`. */
  readonly declaring: TypeDef;
  readonly access: Access;
  readonly isStatic: boolean;
  protected cachedSignature: Signature<Type> | null;

  constructor(module: Module, token: number, owner: Type, name: string, flags: number, signature: Signature<Type> | null) {
    super(module, token);
    this.owner = owner;
    this.name = name;
    this.flags = flags;
    this.declaring = owner.def ?? module.system.arrayDef;
    this.access = flags & 7;
    this.isStatic = (flags & MethodFlags.Static) !== 0;
    this.cachedSignature = signature;
  }

  /** With `!0` and `!!0` left as they are. */
  get signature(): Signature<Type> {
    return this.cachedSignature ?? this.readSignature();
  }

  /** Whether a parameter, or at -1 the return or field type, has the named custom modifier. */
  hasModifier(position: number, fullName: string): boolean {
    for (let i = 0, { modifiers } = this.signature; i < modifiers.length; i++)
      if (modifiers[i].position === position && this.module.typeNameAt(modifiers[i].token) === fullName) return true;
    return false;
  }

  is(owner: Known, name: string): boolean {
    return this.owner.known === owner && this.name === name;
  }

  override toString(): string {
    return `${this.owner}.${this.name}`;
  }

  protected readSignature(): Signature<Type> {
    const column = this instanceof Field ? Col.FieldSignature : Col.MethodDefSignature;
    this.cachedSignature = this.module.declaredSignature(column, rowOf(this.token));
    return this.cachedSignature;
  }
}

export class Field extends TypeMember {
  /** The field as declared; itself unless `owner` is an instance of a generic type. */
  readonly definition: Field;
  private cachedType: Type | null = null;

  constructor(
    module: Module,
    token: number,
    owner: Type,
    name: string,
    flags: number,
    signature: Signature<Type> | null,
    definition?: Field,
  ) {
    super(module, token, owner, name, flags, signature);
    this.definition = definition ?? this;
  }

  get type(): Type {
    return this.cachedType ?? this.readType();
  }

  get isConst(): boolean {
    return (this.flags & FieldFlags.Literal) !== 0;
  }

  get isReadOnly(): boolean {
    return (this.flags & FieldFlags.InitOnly) !== 0;
  }

  get isVolatile(): boolean {
    return this.hasModifier(-1, 'System.Runtime.CompilerServices.IsVolatile');
  }

  get constant(): ConstantValue | undefined {
    return this.module.constantOf(this.token);
  }

  /** The field's initial bytes in the image, running on to the end of their section. */
  get data(): BlobReader | null {
    const row = this.module.metadata.rowWhere(Col.FieldRvaField, this.token);
    return row === 0 ? null : this.module.file.image.at(this.module.metadata.get(Col.FieldRvaRva, row));
  }

  /** Call `owner.member(field)` instead, which interns the result. */
  onInstance(owner: Type): Field {
    return new Field(this.module, this.token, owner, this.name, this.flags, this.signature, this);
  }

  private readType(): Type {
    this.cachedType = this.signature.returnType.substitute(this.owner.args, NO_TYPES);
    return this.cachedType;
  }
}

export class Method extends TypeMember {
  /** The method as declared, before any type arguments. */
  readonly definition: Method;
  readonly isConstructor: boolean;
  readonly isSpecialName: boolean;
  readonly isVirtual: boolean;
  private cachedTypeArguments: readonly Type[] | null = null;
  private cachedReturnType: Type | null = null;
  private cachedParameterTypes: readonly Type[] | null = null;
  private cachedParameters: readonly Parameter[] | null = null;
  private cachedReturnParameter: Parameter | null = null;
  private cachedAssociation: Property | Event | null | undefined = undefined;
  private cachedOverridden: Method | null | undefined = undefined;
  private cachedOverrides: readonly Method[] | null = null;
  private cachedHasBody: boolean | null = null;
  private cachedImplFlags: number | null = null;
  private cachedRva: number | null = null;
  private instances: ByTypes<Method> | null = null;

  constructor(
    module: Module,
    token: number,
    owner: Type,
    name: string,
    flags: number,
    signature: Signature<Type> | null,
    definition?: Method,
  ) {
    super(module, token, owner, name, flags, signature);
    this.definition = definition ?? this;
    this.isConstructor = name === '.ctor';
    this.isSpecialName = (flags & MethodFlags.SpecialName) !== 0;
    this.isVirtual = (flags & MethodFlags.Virtual) !== 0;
  }

  /** The method's type arguments; its own type parameters until it is instantiated. */
  get typeArguments(): readonly Type[] {
    return this.cachedTypeArguments ?? this.readTypeArguments();
  }

  get returnType(): Type {
    return this.cachedReturnType ?? this.readReturnType();
  }

  /** Without `this`. */
  get parameterTypes(): readonly Type[] {
    return this.cachedParameterTypes ?? this.readParameterTypes();
  }

  /** It resolves none of their types, so it is the cheap way to pass over an overload. */
  get parameterCount(): number {
    return this.cachedSignature?.parameterTypes.length ?? this.module.declaredParameterCount(rowOf(this.token));
  }

  get parameters(): readonly Parameter[] {
    return this.cachedParameters ?? this.readParameters();
  }

  get returnParameter(): Parameter {
    return this.cachedReturnParameter ?? this.readReturnParameter();
  }

  get implFlags(): number {
    this.cachedImplFlags ??= this.cell(Col.MethodDefImplFlags);
    return this.cachedImplFlags;
  }

  get isStaticConstructor(): boolean {
    return this.name === '.cctor';
  }

  get isAbstract(): boolean {
    return (this.flags & MethodFlags.Abstract) !== 0;
  }

  get isFinal(): boolean {
    return (this.flags & MethodFlags.Final) !== 0;
  }

  /** Virtual without a slot of its own. A covariant override has one, and shows in `explicitOverrides` instead. */
  get isOverride(): boolean {
    return (
      (this.flags & (MethodFlags.Virtual | MethodFlags.NewSlot | MethodFlags.Static)) === MethodFlags.Virtual && !this.owner.isInterface
    );
  }

  get isVarArg(): boolean {
    return ((this.cachedSignature ?? this.readSignature()).header & SignatureHeader.ConventionMask) === SignatureHeader.VarArg;
  }

  /** Never so of a stand-in, which has no attributes. */
  get isExtension(): boolean {
    return this.isStatic && this.definition.hasAttribute('System.Runtime.CompilerServices.ExtensionAttribute');
  }

  /** An instance method of a struct that leaves its receiver as it is. */
  get isReadOnly(): boolean {
    return this.definition.hasAttribute(IS_READ_ONLY) || this.declaring.isReadOnly;
  }

  /** The property or event that this is an accessor of. */
  get association(): Property | Event | null {
    const { definition } = this;
    return definition.cachedAssociation !== undefined ? definition.cachedAssociation : definition.readAssociation();
  }

  get property(): Property | null {
    const association = this.association;
    return association instanceof Property ? association : null;
  }

  get event(): Event | null {
    const association = this.association;
    return association instanceof Event ? association : null;
  }

  get semantics(): Semantics {
    return this.association?.semanticsOf(this.definition) ?? Semantics.None;
  }

  /** The methods that this one implements or overrides through the MethodImpl table. */
  get explicitOverrides(): readonly Method[] {
    return this.cachedOverrides ?? this.readOverrides();
  }

  /** The base class's method that this one overrides by name and signature. */
  get overridden(): Method | null {
    return this.cachedOverridden !== undefined ? this.cachedOverridden : this.readOverridden();
  }

  get hasBody(): boolean {
    return this.cachedHasBody ?? this.readHasBody();
  }

  get rva(): number {
    this.cachedRva ??= this.cell(Col.MethodDefRva);
    return this.cachedRva;
  }

  readBody(): MethodBody {
    return this.module.readBody(this.rva);
  }

  instantiate(typeArguments: readonly Type[]): Method {
    const open = this.owner.member(this.definition);
    if (sameTypes(typeArguments, open.typeArguments)) return open;
    open.instances ??= new ByTypes();
    let instance = open.instances.get(typeArguments);
    if (instance === undefined) {
      instance = open.instances.add(typeArguments, this.definition.onInstance(this.owner));
      instance.cachedTypeArguments = typeArguments;
    }
    return instance;
  }

  /** Call `owner.member(method)` instead, which interns the result. */
  onInstance(owner: Type): Method {
    return new Method(this.module, this.token, owner, this.name, this.flags, this.signature, this);
  }

  /** For a property or event that no table declares. */
  associateWith(association: Property | Event): void {
    this.cachedAssociation = association;
  }

  private cell(column: Col): number {
    return this.token && this.module.metadata.get(column, rowOf(this.token));
  }

  private readTypeArguments(): readonly Type[] {
    const arity = this.signature.genericArity;
    if (arity === 0) this.cachedTypeArguments = NO_TYPES;
    else
      this.cachedTypeArguments = this.definition === this ? this.module.typeParametersOf(this, true, arity) : this.definition.typeArguments;
    return this.cachedTypeArguments;
  }

  private readReturnType(): Type {
    const declared = this.signature.returnType;
    this.cachedReturnType = declared.isOpen ? declared.substitute(this.owner.args, this.typeArguments) : declared;
    return this.cachedReturnType;
  }

  private readParameterTypes(): readonly Type[] {
    this.cachedParameterTypes = substituteAll(this.signature.parameterTypes, this.owner.args, this.typeArguments);
    return this.cachedParameterTypes;
  }

  private readParameters(): readonly Parameter[] {
    const { definition } = this;
    this.cachedParameters = definition === this ? this.makeParameters() : definition.parameters;
    return this.cachedParameters;
  }

  private makeParameters(): readonly Parameter[] {
    const types = this.signature.parameterTypes;
    if (types.length === 0) return EMPTY;
    const rows = this.module.metadata.parameterRows(rowOf(this.token), types.length);
    this.cachedReturnParameter ??= new Parameter(this, rows[0], -1, this.signature.returnType);
    return mapped(types, (type, i) => new Parameter(this, rows[i + 1], i, type));
  }

  private readReturnParameter(): Parameter {
    const { definition } = this;
    this.cachedReturnParameter =
      definition === this
        ? new Parameter(this, this.module.metadata.parameterRows(rowOf(this.token), 0)[0], -1, this.signature.returnType)
        : definition.returnParameter;
    return this.cachedReturnParameter;
  }

  private readAssociation(): Property | Event | null {
    const { module, declaring } = this;
    const md = module.metadata;
    let found: Property | Event | null = null;
    for (let i = 0, rows = md.rowsWhere(Col.MethodSemanticsMethod, this.token); i < rows.length; i++) {
      const candidate = module.associationAt(md.token(Col.MethodSemanticsAssociation, rows[i]));
      if (candidate?.declaring === declaring && candidate.semanticsOf(this) !== Semantics.None) found = candidate;
    }
    this.cachedAssociation = found;
    return found;
  }

  private readOverrides(): readonly Method[] {
    const { module } = this;
    const md = module.metadata;
    const rows = md.rowsWhere(Col.MethodImplBody, this.token);
    this.cachedOverrides = mapped(rows, (row) => module.method(md.token(Col.MethodImplDeclaration, row), this.owner.args, NO_TYPES));
    return this.cachedOverrides;
  }

  private readOverridden(): Method | null {
    this.cachedOverridden = this.isOverride ? this.findInBases() : null;
    return this.cachedOverridden;
  }

  private findInBases(): Method | null {
    for (let base = this.owner.baseType; base?.def; base = base.baseType) {
      for (const candidate of base.def.methodsNamed(this.name)) {
        if (!candidate.isVirtual || candidate.signature.genericArity !== this.signature.genericArity) continue;
        const inherited = base.member(candidate).instantiate(this.typeArguments);
        // IL may overload by the result alone. Another assembly's method may have changed since, so it is not held to that.
        const isOtherResult = candidate.module === this.module && inherited.returnType !== this.returnType;
        if (!isOtherResult && sameTypes(inherited.parameterTypes, this.parameterTypes)) return inherited;
      }
    }
    return null;
  }

  private readHasBody(): boolean {
    this.cachedHasBody = this.rva !== 0 && (this.implFlags & MethodImplFlags.CodeTypeMask) === 0;
    return this.cachedHasBody;
  }
}
