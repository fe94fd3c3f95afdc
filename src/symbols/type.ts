import { GenericParamFlags } from '../metadata/flags.ts';
import { EMPTY } from '../metadata/lists.ts';
import { Table } from '../metadata/schema.ts';
import type { Signature } from '../metadata/signatures.ts';
import { Known } from './known.ts';
import type { Field, Method } from './members.ts';
import type { TypeDef, TypeParameter } from './type-def.ts';

export enum TypeKind {
  /** A class, struct, interface, enum or delegate, with its type arguments if it is generic. */
  Named,
  Array,
  Pointer,
  ByRef,
  Parameter,
  FunctionPointer,
  /** The type of the `null` literal. */
  Null,
}

export const NO_TYPES: readonly Type[] = EMPTY;

/** An interface that inherits ever larger instances of itself has no end. */
const MAX_INTERFACE_DEPTH = 200;
const MAX_INTERFACES = 10_000;

let nextId = 0;

/**
 * A type as the runtime sees it, interned so that equality is `===`.
 * Tuple names, `dynamic` and nullability are annotations on declarations, not part of it.
 */
export class Type {
  readonly id = nextId++;
  readonly kind: TypeKind;
  /** Set for named types. */
  def: TypeDef | null = null;
  known: Known = Known.None;
  /** Type arguments, those of enclosing types first. A generic definition has its own parameters here. */
  args: readonly Type[] = NO_TYPES;
  /** What an array holds or a pointer or reference points to; any other type has itself here. */
  element: Type = this;
  /** Of an array: 0 for the usual `T[]`, otherwise its number of dimensions. */
  rank = 0;
  parameter: TypeParameter | null = null;
  /** Set for function pointers. */
  signature: Signature<Type> | null = null;
  /** Whether a type parameter occurs in it. */
  isOpen = false;
  readonly isByRef: boolean;
  /** A data or function pointer. */
  readonly isPointer: boolean;
  /** Whether a pointer occurs in it, so that C# allows its values only in unsafe code. */
  hasPointer: boolean;
  /** What a by-ref type refers to, and otherwise the type itself. */
  withoutRef: Type = this;
  /** `T` for `T?`, and otherwise the type itself. */
  withoutNullable: Type = this;
  isInterface = false;
  private cachedCode: Known | null = null;
  private derived: Type[] | null = null;
  private members: Map<Method | Field, Method | Field> | null = null;
  private cachedBase: Type | null | undefined = undefined;
  /** The interfaces that it lists itself, or its constraints. */
  private cachedParents: readonly Type[] | null = null;
  private cachedIsPartlyUnknown: boolean | null = null;
  private cachedInterfaces: readonly Type[] | null = null;

  constructor(kind: TypeKind) {
    this.kind = kind;
    this.isByRef = kind === TypeKind.ByRef;
    this.isPointer = kind === TypeKind.Pointer || kind === TypeKind.FunctionPointer;
    this.hasPointer = this.isPointer;
  }

  static named(def: TypeDef, args: readonly Type[]): Type {
    const type = new Type(TypeKind.Named);
    type.def = def;
    type.known = def.known;
    type.args = args;
    type.isInterface = def.isInterface;
    if (def.known === Known.Nullable && args.length > 0) type.withoutNullable = args[0];
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      type.isOpen ||= arg.isOpen;
      type.hasPointer ||= arg.hasPointer;
    }
    return type;
  }

  static functionPointer(signature: Signature<Type>, interned: Map<string, Type>): Type {
    const parts = [signature.returnType, ...signature.parameterTypes];
    const key = `${signature.header}:${parts.map((part) => part.id)}:${signature.modifiers.map((m) => `${m.position}/${m.token}`)}`;
    let type = interned.get(key);
    if (!type) {
      type = new Type(TypeKind.FunctionPointer);
      type.signature = signature;
      type.isOpen = parts.some((part) => part.isOpen);
      interned.set(key, type);
      functionPointerTables.set(type, interned);
    }
    return type;
  }

  arrayOf(rank = 0): Type {
    return this.derive(TypeKind.Array, rank, rank + 2);
  }

  pointerTo(): Type {
    return this.derive(TypeKind.Pointer, 0, 1);
  }

  byRef(): Type {
    return this.derive(TypeKind.ByRef, 0, 0);
  }

  get isEnum(): boolean {
    return this.def !== null && this.known === Known.None && this.def.isEnum;
  }

  get isDelegate(): boolean {
    return this.def?.isDelegate === true;
  }

  /** Known to be a value type. An unconstrained type parameter is neither this nor a reference type. */
  get isValueType(): boolean {
    return this.def !== null ? this.def.isValueType : this.parameter !== null && (this.parameter.flags & GenericParamFlags.ValueType) !== 0;
  }

  get isReferenceType(): boolean {
    return this.def !== null
      ? !this.def.isValueType
      : (this.parameter?.isReferenceType ?? (this.kind === TypeKind.Array || this.kind === TypeKind.Null));
  }

  /** The `known` code that IL computes with: an enum gives its underlying type's. */
  get code(): Known {
    return this.cachedCode ?? this.readCode();
  }

  /** Of a named type, with type arguments filled in. */
  get baseType(): Type | null {
    return this.cachedBase !== undefined ? this.cachedBase : this.readBase();
  }

  /** Every interface of a named type or type parameter, inherited ones included. */
  get allInterfaces(): readonly Type[] {
    return this.cachedInterfaces ?? this.gatherInterfaces();
  }

  /** Whether no reference supplies it or something that it inherits, so that some of its members and conversions are hidden. */
  get isPartlyUnknown(): boolean {
    return this.cachedIsPartlyUnknown ?? this.readIsPartlyUnknown();
  }

  /** This type or the base class of it that is an instance of `def`. */
  baseInstance(def: TypeDef): Type | null {
    for (let type: Type | null = this; type !== null; type = type.baseType) if (type.def === def) return type;
    return null;
  }

  /** Whether it is that type, or has it as an element or a type argument at any depth. */
  mentions(part: Type): boolean {
    return this === part || (this.element !== this && this.element.mentions(part)) || this.args.some((arg) => arg.mentions(part));
  }

  /** Replaces type parameters by position; one beyond the lists stays. */
  substitute(typeArgs: readonly Type[], methodArgs: readonly Type[]): Type {
    return this.isOpen ? this.substituteOpen(typeArgs, methodArgs) : this;
  }

  /** As `substitute`, for a type that is known to be open. */
  substituteOpen(typeArgs: readonly Type[], methodArgs: readonly Type[]): Type {
    const { parameter, def } = this;
    if (parameter !== null) return (parameter.ofMethod ? methodArgs : typeArgs)[parameter.index] ?? this;
    if (def !== null) {
      const args = substituteAll(this.args, typeArgs, methodArgs);
      return args === this.args ? this : def.instantiate(args);
    }
    if (this.signature !== null) {
      return Type.functionPointer(substituteSignature(this.signature, typeArgs, methodArgs), functionPointerTables.get(this) ?? new Map());
    }
    const element = this.element.substitute(typeArgs, methodArgs);
    return this.kind === TypeKind.Array ? element.arrayOf(this.rank) : this.kind === TypeKind.ByRef ? element.byRef() : element.pointerTo();
  }

  /** A method or field of this type's definition, as seen on this instance of it. */
  member<M extends Method | Field>(definition: M): M {
    return definition.owner === this ? definition : this.memberOfInstance(definition);
  }

  private memberOfInstance<M extends Method | Field>(definition: M): M {
    this.members ??= new Map();
    let member = this.members.get(definition);
    if (!member) {
      member = definition.onInstance(this);
      this.members.set(definition, member);
    }
    return member as M;
  }

  /** The `Invoke` method of a delegate type. */
  get invokeMethod(): Method | null {
    const invoke = this.def?.isDelegate ? this.def.methodsNamed('Invoke')[0] : undefined;
    return invoke ? this.member(invoke) : null;
  }

  /** Of an array, as in `[]` or `[,]`. */
  get rankSuffix(): string {
    return `[${','.repeat(Math.max(this.rank - 1, 0))}]`;
  }

  /** For dumps and messages, not for C#. */
  toString(): string {
    if (this.def) return this.args.length > 0 ? `${this.def.name}<${this.args.join(', ')}>` : this.def.name;
    if (this.parameter) return this.parameter.name;
    if (this.signature) return `delegate*<${[...this.signature.parameterTypes, this.signature.returnType].join(', ')}>`;
    if (this.kind === TypeKind.Array) return `${this.element}${this.rankSuffix}`;
    return this.kind === TypeKind.Null ? 'null' : `${this.element}${this.isByRef ? '&' : '*'}`;
  }

  private readCode(): Known {
    this.cachedCode = this.known !== Known.None || this.def === null ? this.known : this.def.underlyingCode;
    return this.cachedCode;
  }

  private readBase(): Type | null {
    this.cachedBase = this.def?.baseType?.substitute(this.args, NO_TYPES) ?? null;
    return this.cachedBase;
  }

  private readIsPartlyUnknown(): boolean {
    const { def } = this;
    // A core library refers to no other, and its numbers have dozens of interfaces that need not be read for this.
    const isSelfContained = def !== null && !def.isMissing && def.module.metadata.rowCount(Table.TypeRef) === 0;
    this.cachedIsPartlyUnknown = !isSelfContained && this.inheritsMissing();
    return this.cachedIsPartlyUnknown;
  }

  private inheritsMissing(): boolean {
    if (endsInMissing(this)) return true;
    // A missing interface is not known to be one, so `allInterfaces` lacks it.
    const reached = new Set<Type>();
    this.addParents(reached, 0);
    return [...reached].some(endsInMissing);
  }

  private gatherInterfaces(): readonly Type[] {
    const reached = new Set<Type>();
    this.addParents(reached, 0);
    const faces = [...reached].filter(isInterface);
    this.cachedInterfaces = faces.length === 0 ? NO_TYPES : faces;
    return this.cachedInterfaces;
  }

  /** Another type's `allInterfaces` is not used: where a limit or a cycle cuts it, the cut would depend on who asked first. */
  private addParents(reached: Set<Type>, depth: number): void {
    for (let type: Type | null = this; type !== null; type = type.baseType) {
      type.cachedParents ??= type.parameter?.constraints ?? substituteAll(type.def?.interfaces ?? NO_TYPES, type.args, NO_TYPES);
      for (let i = 0, cachedParents = type.cachedParents; i < cachedParents.length; i++) {
        const parent = cachedParents[i];
        if (reached.has(parent)) continue;
        reached.add(parent);
        if (depth < MAX_INTERFACE_DEPTH && reached.size < MAX_INTERFACES) parent.addParents(reached, depth + 1);
      }
    }
  }

  private derive(kind: TypeKind, rank: number, slot: number): Type {
    this.derived ??= [];
    let type = this.derived[slot];
    if (type === undefined) {
      type = this.derived[slot] = new Type(kind);
      type.element = this;
      if (type.isByRef) type.withoutRef = this;
      type.rank = rank;
      type.isOpen = this.isOpen;
      type.hasPointer ||= this.hasPointer;
    }
    return type;
  }
}

const functionPointerTables = new WeakMap<Type, Map<string, Type>>();

/** Whether no reference supplies the type, or one of its base classes. */
function endsInMissing(type: Type): boolean {
  let last = type;
  while (last.baseType !== null) last = last.baseType;
  return last.def?.isMissing === true;
}

function isInterface(type: Type): boolean {
  return type.isInterface;
}

export function substituteAll(types: readonly Type[], typeArgs: readonly Type[], methodArgs: readonly Type[]): readonly Type[] {
  let result: Type[] | null = null;
  for (let i = 0; i < types.length; i++) {
    const type = types[i];
    if (!type.isOpen) continue;
    const substituted = type.substituteOpen(typeArgs, methodArgs);
    if (substituted === type) continue;
    result ??= types.slice();
    result[i] = substituted;
  }
  return result ?? types;
}

export function substituteSignature(signature: Signature<Type>, typeArgs: readonly Type[], methodArgs: readonly Type[]): Signature<Type> {
  const returnType = signature.returnType.substitute(typeArgs, methodArgs);
  return { ...signature, returnType, parameterTypes: substituteAll(signature.parameterTypes, typeArgs, methodArgs) };
}

export function sameTypes(a: readonly Type[], b: readonly Type[]): boolean {
  if (a === b) return true;
  const { length } = a;
  if (length !== b.length) return false;
  for (let i = 0; i < length; i++) if (a[i] !== b[i]) return false;
  return true;
}
