import { Access } from '../metadata/flags.ts';
import { EMPTY } from '../metadata/lists.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import type { Attribute, AttributeValue } from '../symbols/attributes.ts';
import { Entity } from '../symbols/entity.ts';
import { Known } from '../symbols/known.ts';
import { Event, Field, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';

export enum Nullability {
  Oblivious,
  NotAnnotated,
  Annotated,
}

export enum Mark {
  None = 0,
  Nullable = 1,
  Dynamic = 2,
  Native = 4,
}

export type Annotations = readonly (Annotation | null)[];
type Values = readonly Pick<AttributeValue, 'value'>[] | null;
type Names = readonly (string | null)[];

export const NO_ANNOTATIONS: Annotations = EMPTY;
const NULLABLE = 'System.Runtime.CompilerServices.NullableAttribute';
const NULLABLE_CONTEXT = 'System.Runtime.CompilerServices.NullableContextAttribute';
const DYNAMIC = 'System.Runtime.CompilerServices.DynamicAttribute';
const NATIVE_INTEGER = 'System.Runtime.CompilerServices.NativeIntegerAttribute';
const TUPLE_NAMES = 'System.Runtime.CompilerServices.TupleElementNamesAttribute';

/** What C# knows of a type and the runtime does not, as a tree parallel to it. Null stands for a tree that says nothing. */
export class Annotation {
  static readonly NULLABLE = new Annotation(Mark.Nullable, null, NO_ANNOTATIONS);
  static readonly DYNAMIC = new Annotation(Mark.Dynamic, null, NO_ANNOTATIONS);
  static readonly NATIVE = new Annotation(Mark.Native, null, NO_ANNOTATIONS);

  readonly marks: Mark;
  /** Of a tuple, the names of all its elements, those past the seventh included. */
  readonly names: Names | null;
  /** For the type arguments, the element, or a function pointer's return and then parameter types. `ref T` has the annotation of `T`. */
  readonly kids: Annotations;

  private constructor(marks: Mark, names: Names | null, kids: Annotations) {
    this.marks = marks;
    this.names = names;
    this.kids = kids;
  }

  static of(marks: Mark, names: Names | null, kids: Annotations): Annotation | null {
    const given = names?.some(Boolean) ? names : null;
    if (marks > Mark.Nullable || given !== null || (kids.length > 0 && kids.some(Boolean))) return new Annotation(marks, given, kids);
    return marks === Mark.None ? null : Annotation.NULLABLE;
  }

  /** Of a tuple with these elements, however many. */
  static tuple(names: Names | null, elements: Annotations): Annotation | null {
    return Annotation.of(
      Mark.None,
      names,
      elements.length > 7 ? [...elements.slice(0, 7), Annotation.tuple(null, elements.slice(7))] : elements,
    );
  }

  get isNullable(): boolean {
    return (this.marks & Mark.Nullable) !== 0;
  }

  get isDynamic(): boolean {
    return (this.marks & Mark.Dynamic) !== 0;
  }

  /** Whether it has `dynamic` at any depth. */
  get holdsDynamic(): boolean {
    return this.isDynamic || this.kids.some((kid) => kid?.holdsDynamic);
  }

  get isNative(): boolean {
    return (this.marks & Mark.Native) !== 0;
  }

  /** Of an array or pointer. */
  get element(): Annotation | null {
    return this.kids[0] ?? null;
  }

  tupleElement(index: number): Annotation | null {
    return (index < 7 ? this.kids[index] : this.kids[7]?.tupleElement(index - 7)) ?? null;
  }

  /** With no `?` on a reference type at any depth. */
  withoutNullability(): Annotation | null {
    if (this === Annotation.NULLABLE) return null;
    return Annotation.of(
      this.marks & ~Mark.Nullable,
      this.names,
      this.kids.map((kid) => kid?.withoutNullability() ?? null),
    );
  }
}

/** The annotation if it has `dynamic` at any depth, and otherwise null. */
export function withDynamic(annotation: Annotation | null): Annotation | null {
  return annotation?.holdsDynamic ? annotation.withoutNullability() : null;
}

/** Whether a member's own signature has `dynamic` anywhere. */
export function declaresDynamic(member: Field | Method): boolean {
  if (member instanceof Field) return mayHideMeaning(member.signature.returnType) && member.definition.hasAttribute(DYNAMIC);
  const { returnType, parameterTypes } = member.signature;
  if (mayHideMeaning(returnType) && member.returnParameter.hasAttribute(DYNAMIC)) return true;
  return parameterTypes.some((type, i) => mayHideMeaning(type) && member.parameters[i].hasAttribute(DYNAMIC));
}

/** The number of elements of a `ValueTuple`, or 0 for any other type. */
export function tupleLength(type: Type): number {
  if (type.known < Known.ValueTuple1 || type.known > Known.ValueTuple8) return 0;
  if (type.known !== Known.ValueTuple8) return type.args.length;
  const rest = tupleLength(type.args[7]);
  return rest && rest + 7;
}

/** Whether tuple names, `dynamic` or `nint` could stand anywhere in a type. */
export function mayHideMeaning(type: Type): boolean {
  const { known, args, element } = type;
  if (known === Known.Object || known === Known.IntPtr || known === Known.UIntPtr) return true;
  if (args.length > 0) return tupleLength(type) > 0 || args.some(mayHideMeaning);
  return element === type ? type.signature !== null : mayHideMeaning(element);
}

function partsOf(type: Type): readonly Type[] {
  if (type.signature !== null) return [type.signature.returnType, ...type.signature.parameterTypes];
  return type.element === type ? type.args : [type.element];
}

const contexts = new WeakMap<TypeDef, Nullability>();

/** The nullability of whatever has no attribute of its own within a method or type. */
function nullableContext(owner: Method | TypeDef | null): Nullability {
  if (owner === null) return Nullability.Oblivious;
  if (owner instanceof Method) return declaredContext(owner) ?? nullableContext(owner.declaring);
  let context = contexts.get(owner);
  if (context === undefined) {
    context = declaredContext(owner) ?? nullableContext(owner.declaring);
    contexts.set(owner, context);
  }
  return context;
}

function declaredContext(owner: Entity): Nullability | null {
  const value = owner.attribute(NULLABLE_CONTEXT)?.args[0]?.value;
  return typeof value === 'number' ? value : null;
}

const leastAnnotatedAccess = new WeakMap<Module, Access>();

/** A library may be built to record nullability only for what other assemblies can see; the context then says nothing of the rest. */
function recordsNullability(symbol: Entity, owner: Method | TypeDef | null): boolean {
  const { module } = symbol;
  let least = leastAnnotatedAccess.get(module);
  if (least === undefined) {
    const publicOnly = new Entity(module, makeToken(Table.Module, 1)).attribute(
      'System.Runtime.CompilerServices.NullablePublicOnlyAttribute',
    );
    least = !publicOnly ? Access.CompilerControlled : publicOnly.args[0]?.value ? Access.PrivateProtected : Access.Protected;
    leastAnnotatedAccess.set(module, least);
  }
  if (least === Access.CompilerControlled) return true;
  if ((symbol instanceof Field || symbol instanceof Property || symbol instanceof Event) && symbol.access < least) return false;
  for (let at = owner; at !== null; at = at.declaring) if (at.access < least) return false;
  return true;
}

/** The nullability of the outermost type of a declaration, or of a type parameter's own `class?` or `notnull` constraint. */
export function nullabilityOf(entity: Entity, owner: Method | TypeDef | null): Nullability {
  const own = valuesOf(entity.attribute(NULLABLE))?.[0]?.value;
  if (typeof own === 'number') return own;
  const context = nullableContext(owner);
  return context !== Nullability.Oblivious && recordsNullability(entity, owner) ? context : Nullability.Oblivious;
}

/** An attribute's one argument or array of them; empty where it has no argument. */
function valuesOf(attribute: Attribute | null): Values {
  if (attribute === null) return null;
  const { args } = attribute;
  return Array.isArray(args[0]?.value) ? args[0].value : args;
}

/** Each attribute lists its values in preorder, and each counts different nodes. */
class Decoder {
  private readonly nullable: Values;
  private readonly dynamic: Values;
  private readonly native: Values;
  private readonly names: Values;
  private readonly isNullableByDefault: boolean;
  private nullableAt = 0;
  private dynamicAt: number;
  private nativeAt = 0;
  private namesAt = 0;

  constructor(listed: (attribute: string) => Values, type: Type, isNullableByDefault: boolean) {
    this.nullable = listed(NULLABLE);
    this.dynamic = listed(DYNAMIC);
    this.native = listed(NATIVE_INTEGER);
    this.names = listed(TUPLE_NAMES);
    this.isNullableByDefault = this.nullable === null ? isNullableByDefault : this.nullable[0]?.value === Nullability.Annotated;
    // Custom modifiers have flags too, which come first.
    this.dynamicAt = this.dynamic === null ? 0 : Math.max(this.dynamic.length - countNodes(type), 0);
  }

  read(type: Type): Annotation | null {
    const isDynamic = isSet(this.dynamic, this.dynamicAt++);
    if (type.isByRef) return this.read(type.element);
    const { known } = type;
    let marks = isDynamic && known === Known.Object ? Mark.Dynamic : Mark.None;
    if ((known === Known.IntPtr || known === Known.UIntPtr) && isSet(this.native, this.nativeAt++)) marks |= Mark.Native;
    if (!type.def?.isValueType || (type.args.length > 0 && known !== Known.Nullable)) {
      const isListed = this.nullable !== null && this.nullable.length > 1;
      const isNullable = isListed ? this.nullable[this.nullableAt++]?.value === Nullability.Annotated : this.isNullableByDefault;
      if (isNullable && !type.isValueType && !type.isPointer) marks |= Mark.Nullable;
    }
    const start = this.namesAt;
    this.namesAt += tupleLength(type);
    const names = this.names?.slice(start, this.namesAt).map(({ value }) => (typeof value === 'string' ? value : null)) ?? null;
    const parts = partsOf(type);
    return Annotation.of(marks, names, parts.length === 0 ? NO_ANNOTATIONS : parts.map((part) => this.read(part)));
  }
}

function isSet(flags: Values, index: number): boolean {
  return flags !== null && (flags.length === 0 || flags[index]?.value === true);
}

function countNodes(type: Type): number {
  return partsOf(type).reduce((sum, part) => sum + countNodes(part), 1);
}

/**
 * Of a field, parameter, property or event; of a type, for its base; or of an InterfaceImpl or GenericParamConstraint row.
 * `type` is as declared, before any substitution, and `owner` is the method or type that gives the nullable context.
 */
export function annotationOf(entity: Entity, type: Type, owner: Method | TypeDef | null): Annotation | null {
  const { withoutRef: plain } = type;
  if (plain.args.length === 0 && plain.element === plain && !mayHideMeaning(plain))
    return !plain.isValueType && nullabilityOf(entity, owner) === Nullability.Annotated ? Annotation.NULLABLE : null;
  const isNullableByDefault = nullableContext(owner) === Nullability.Annotated && recordsNullability(entity, owner);
  if (!isNullableByDefault && entity.attributes.length === 0) return null;
  return new Decoder((attribute) => valuesOf(entity.attribute(attribute)), type, isNullableByDefault).read(type);
}

/** Of a variable, from the lists that a PDB has in place of attributes. */
export function annotationFromLists(type: Type, names: Names | null, dynamicFlags: readonly boolean[] | null): Annotation | null {
  const flags = dynamicFlags?.length ? dynamicFlags.slice(0, countNodes(type)) : null;
  const listed = (attribute: string): Values =>
    (attribute === TUPLE_NAMES ? names : attribute === DYNAMIC ? flags : null)?.map((value) => ({ value })) ?? null;
  return new Decoder(listed, type, false).read(type);
}

/** The annotation of `declared` once its type parameters are replaced by types with these annotations. */
function substituteAnnotation(
  declared: Type,
  annotation: Annotation | null,
  typeArgs: Annotations,
  methodArgs: Annotations,
): Annotation | null {
  if (!declared.isOpen || (typeArgs.length === 0 && methodArgs.length === 0)) return annotation;
  if (declared.isByRef) return substituteAnnotation(declared.element, annotation, typeArgs, methodArgs);
  const marks = annotation?.marks ?? Mark.None;
  if (declared.parameter !== null) {
    const given = (declared.parameter.ofMethod ? methodArgs : typeArgs)[declared.parameter.index];
    return given ? Annotation.of(given.marks | marks, given.names, given.kids) : annotation;
  }
  const kids = partsOf(declared).map((part, i) => substituteAnnotation(part, annotation?.kids[i] ?? null, typeArgs, methodArgs));
  return Annotation.of(marks, annotation?.names ?? null, kids);
}

/** The annotations of the type arguments that `type` gives to `ancestor`, which is its own definition, a base class or an interface. */
export function inheritedAnnotations(type: Type, annotation: Annotation | null, ancestor: TypeDef): Annotations {
  const { def } = type;
  const own = annotation?.kids ?? NO_ANNOTATIONS;
  if (ancestor.type.args.length === 0) return NO_ANNOTATIONS;
  // An array's element is the type argument of each of its generic interfaces.
  if (def === null || def === ancestor) return own;
  const through = (entity: Entity, parent: Type): Annotations =>
    inheritedAnnotations(parent, substituteAnnotation(parent, annotationOf(entity, parent, def), own, NO_ANNOTATIONS), ancestor);
  // Compilers list inherited interfaces too, so only base classes need to be climbed.
  const index = def.interfaces.findIndex((face) => face.def === ancestor);
  if (index < 0) return def.baseType ? through(def, def.baseType) : NO_ANNOTATIONS;
  const row = def.module.metadata.rowsWhere(Col.InterfaceImplClass, def.token)[index];
  return through(new Entity(def.module, makeToken(Table.InterfaceImpl, row)), def.interfaces[index]);
}

/**
 * The annotation of a field's type, or of a method's return type or (given `index`) parameter type, reached through a receiver.
 * For a property, pass its accessor.
 */
export function memberAnnotation(
  member: Field | Method,
  receiverType: Type | null,
  receiver: Annotation | null,
  methodArgs: Annotations = NO_ANNOTATIONS,
  index = -1,
): Annotation | null {
  const { declaring } = member;
  const declared = index < 0 ? member.signature.returnType : member.signature.parameterTypes[index];
  const annotation =
    member instanceof Field
      ? annotationOf(member.definition, declared, declaring)
      : annotationOf(index < 0 ? member.returnParameter : member.parameters[index], declared, member.definition);
  if (!declared.isOpen) return annotation;
  const typeArgs = receiverType === null ? NO_ANNOTATIONS : inheritedAnnotations(receiverType.withoutRef, receiver, declaring);
  return substituteAnnotation(declared, annotation, typeArgs, methodArgs);
}

/** What inference gives a generic method's type arguments from arguments of these types and annotations. The first to say anything wins. */
export function inferAnnotations(method: Method, argumentTypes: readonly Type[], annotations: Annotations): Annotations {
  const inferred = method.typeArguments.map((): Annotation | null => null);
  const match = (declared: Type, type: Type, annotation: Annotation | null): void => {
    if (!declared.isOpen) return;
    if (declared.parameter?.ofMethod) inferred[declared.parameter.index] ??= annotation;
    const given = declared.def ? inheritedAnnotations(type, annotation, declared.def) : (annotation?.kids ?? NO_ANNOTATIONS);
    const actual = declared.def === null || declared.def === type.def ? partsOf(type) : NO_TYPES;
    for (const [i, part] of partsOf(declared).entries()) if (given[i]) match(part, actual[i] ?? part, given[i]);
  };
  for (const [i, declared] of method.signature.parameterTypes.entries()) {
    if (i < argumentTypes.length) match(declared.withoutRef, argumentTypes[i].withoutRef, annotations[i] ?? null);
  }
  return inferred;
}
