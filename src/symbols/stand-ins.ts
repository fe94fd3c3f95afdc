import { Access, MethodFlags, Semantics } from '../metadata/flags.ts';
import { type Signature, SignatureHeader } from '../metadata/signatures.ts';
import { Known } from './known.ts';
import { Event, Field, Method, Property } from './members.ts';
import type { Module } from './module.ts';
import type { Type } from './type.ts';
import type { TypeDef } from './type-def.ts';

const ACCESSOR_PREFIXES: Readonly<Record<string, Semantics>> = {
  get: Semantics.Getter,
  set: Semantics.Setter,
  add: Semantics.Adder,
  remove: Semantics.Remover,
};

/** Members that are referred to but declared nowhere in reach. What they are is guessed from names and signatures. */
export class StandIns {
  private readonly members = new Map<string, Method | Field>();
  private readonly associations = new Map<string, Property | Event>();

  member(module: Module, owner: Type, name: string, signature: Signature<Type>): Method | Field {
    const key = `${owner.id} ${signature.header} ${signature.returnType.id} ${signature.parameterTypes.map((type) => type.id)} ${name}`;
    let member = this.members.get(key);
    if (!member) {
      member =
        signature.header === SignatureHeader.Field
          ? new Field(module, 0, owner, name, Access.Public, signature)
          : this.method(module, owner, name, signature);
      this.members.set(key, member);
    }
    return member;
  }

  private method(module: Module, owner: Type, name: string, signature: Signature<Type>): Method {
    const parts = /^(get|set|add|remove|op)_(.+)/.exec(name);
    const flags =
      Access.Public | (signature.header & SignatureHeader.HasThis ? 0 : MethodFlags.Static) | (parts ? MethodFlags.SpecialName : 0);
    const method = new Method(module, 0, owner, name, flags, signature);
    if (parts && parts[1] !== 'op' && owner.def) this.associate(owner.def, method, parts[2], ACCESSOR_PREFIXES[parts[1]]);
    return method;
  }

  private associate(declaring: TypeDef, method: Method, name: string, semantics: Semantics): void {
    const { header, parameterTypes, returnType } = method.signature;
    const indexes = semantics === Semantics.Getter ? parameterTypes : parameterTypes.slice(0, -1);
    if (
      (returnType.known === Known.Void) === (semantics === Semantics.Getter) ||
      (semantics !== Semantics.Getter && parameterTypes.length === 0)
    )
      return;
    const isEvent = semantics === Semantics.Adder || semantics === Semantics.Remover;
    const type = semantics === Semantics.Getter ? returnType : parameterTypes[indexes.length];
    // All that tells two methods apart, so that none takes the place of another.
    const key = `${declaring.type.id} ${isEvent} ${header} ${type.id} ${indexes.map((index) => index.id)} ${name}`;
    const association = this.associations.get(key) ?? (isEvent ? new Event(declaring, 0, name) : new Property(declaring, 0, name));
    this.associations.set(key, association);
    association.attach(method, semantics);
    method.associateWith(association);
  }
}
