// Properties and events: names for groups of accessor methods.

import { type Access, Semantics } from '../metadata/flags.ts';
import { Col, makeToken, rowOf, Table } from '../metadata/schema.ts';
import type { Signature } from '../metadata/signatures.ts';
import { Entity } from './entity.ts';
import type { Method } from './members.ts';
import { NO_TYPES, type Type } from './type.ts';
import type { TypeDef } from './type-def.ts';

/** Always a definition: reach its types on an instance through `type.member(property.accessor)`. */
export class Property extends Entity {
  readonly declaring: TypeDef;
  readonly name: string;
  getter: Method | null = null;
  setter: Method | null = null;
  private cachedSignature: Signature<Type> | null = null;

  /** Row 0 with a name makes a stand-in for a property of a missing type. */
  constructor(declaring: TypeDef, row: number, name = declaring.module.metadata.string(Col.PropertyName, row)) {
    super(declaring.module, row && makeToken(Table.Property, row));
    this.declaring = declaring;
    this.name = name;
  }

  get accessor(): Method | null {
    return this.getter ?? this.setter;
  }

  get isStatic(): boolean {
    return this.accessor?.isStatic === true;
  }

  get access(): Access {
    return Math.max(this.getter?.access ?? 0, this.setter?.access ?? 0);
  }

  get type(): Type {
    return this.getter?.returnType ?? this.setter?.parameterTypes.at(-1) ?? this.signature.returnType;
  }

  get parameterTypes(): readonly Type[] {
    return this.getter?.parameterTypes ?? this.setter?.parameterTypes.slice(0, -1) ?? NO_TYPES;
  }

  get signature(): Signature<Type> {
    this.cachedSignature ??= this.module.declaredSignature(Col.PropertySignature, rowOf(this.token));
    return this.cachedSignature;
  }

  /** C# can only index by a type's default member; any other property with parameters is a pair of methods to it. */
  get isIndexer(): boolean {
    if (this.isStatic || this.parameterTypes.length === 0) return false;
    if (this.name === 'Item' && this.isMissing) return true;
    if (this.declaring.attribute('System.Reflection.DefaultMemberAttribute')?.args[0]?.value === this.name) return true;
    return this.name.includes('.') && this.accessor?.explicitOverrides.some((declared) => declared.property?.isIndexer) === true;
  }

  attach(method: Method, semantics: Semantics): void {
    if (semantics === Semantics.Getter) this.getter = method;
    else if (semantics === Semantics.Setter) this.setter = method;
  }

  semanticsOf(method: Method): Semantics {
    return method === this.getter ? Semantics.Getter : method === this.setter ? Semantics.Setter : Semantics.None;
  }
}

/** Always a definition, like `Property`. */
export class Event extends Entity {
  readonly declaring: TypeDef;
  readonly name: string;
  adder: Method | null = null;
  remover: Method | null = null;

  constructor(declaring: TypeDef, row: number, name = declaring.module.metadata.string(Col.EventName, row)) {
    super(declaring.module, row && makeToken(Table.Event, row));
    this.declaring = declaring;
    this.name = name;
  }

  get accessor(): Method | null {
    return this.adder ?? this.remover;
  }

  get isStatic(): boolean {
    return this.accessor?.isStatic === true;
  }

  get access(): Access {
    return this.accessor?.access ?? 0;
  }

  get type(): Type {
    return this.accessor?.parameterTypes[0] ?? this.declaring.typeAt(this.module.metadata.token(Col.EventType, rowOf(this.token)));
  }

  /** A raiser stays an ordinary method, since C# has none. */
  attach(method: Method, semantics: Semantics): void {
    if (semantics === Semantics.Adder) this.adder = method;
    else if (semantics === Semantics.Remover) this.remover = method;
  }

  semanticsOf(method: Method): Semantics {
    return method === this.adder ? Semantics.Adder : method === this.remover ? Semantics.Remover : Semantics.None;
  }
}
