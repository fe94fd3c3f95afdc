import { BadImageError } from '../metadata/blob.ts';
import { Access } from '../metadata/flags.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { type Signature, SignatureHeader } from '../metadata/signatures.ts';
import { TokenMap } from '../metadata/token-map.ts';
import type { Field, Method } from './members.ts';
import type { Module } from './module.ts';
import { sameTypes, substituteAll, type Type } from './type.ts';
import type { TypeDef } from './type-def.ts';

interface MemberRef {
  /** With `!0` and `!!0` left as they are. */
  readonly owner: Type;
  readonly definition: Method | Field;
}

/** Finds the methods and fields that a module's code names, wherever they are declared. */
export class MemberTokens {
  private readonly module: Module;
  private readonly memberRefs: TokenMap<MemberRef>;
  private readonly instantiations: TokenMap<readonly Type[]>;

  constructor(module: Module) {
    this.module = module;
    this.memberRefs = new TokenMap(module.metadata);
    this.instantiations = new TokenMap(module.metadata);
  }

  resolve(token: number, typeArgs: readonly Type[], methodArgs: readonly Type[]): Method | Field {
    const { module } = this;
    switch (tableOf(token)) {
      case Table.MethodDef:
        return module.methodDef(rowOf(token));
      case Table.Field:
        return module.fieldDef(rowOf(token));
      case Table.MemberRef: {
        const { owner, definition } = this.memberRef(token);
        return owner.substitute(typeArgs, methodArgs).member(definition);
      }
      case Table.MethodSpec: {
        const generic = module.method(this.genericMethod(token), typeArgs, methodArgs);
        return generic.instantiate(substituteAll(this.instantiation(token), typeArgs, methodArgs));
      }
      default:
        throw new BadImageError(`token 0x${token.toString(16)} is not a member`);
    }
  }

  /** Whether what a token names depends on the type arguments of the code that holds it. */
  isOpen(token: number): boolean {
    if (tableOf(token) === Table.MemberRef) return this.memberRef(token).owner.isOpen;
    if (tableOf(token) !== Table.MethodSpec) return false;
    return this.instantiation(token).some((arg) => arg.isOpen) || this.isOpen(this.genericMethod(token));
  }

  private genericMethod(methodSpec: number): number {
    return this.module.metadata.token(Col.MethodSpecMethod, rowOf(methodSpec));
  }

  private instantiation(token: number): readonly Type[] {
    return this.instantiations.get(token) ?? this.instantiations.set(token, this.module.instantiationAt(rowOf(token)));
  }

  private memberRef(token: number): MemberRef {
    return this.memberRefs.get(token) ?? this.memberRefs.set(token, this.readMemberRef(rowOf(token)));
  }

  private readMemberRef(row: number): MemberRef {
    const { module } = this;
    const parent = module.metadata.token(Col.MemberRefClass, row);
    const name = module.metadata.string(Col.MemberRefName, row);
    const signature = module.signatureAt(Col.MemberRefSignature, row);
    const named = this.ownerAt(parent);
    for (let owner: Type | null = named; owner?.def; owner = owner.baseType) {
      const definition = findDeclared(owner.def, name, signature);
      if (definition !== null) return { owner, definition };
      if (name === '.ctor') break;
    }
    return { owner: named, definition: module.system.standIns.member(module, named.def?.type ?? named, name, signature) };
  }

  /** A vararg call site has the method itself as its parent, and a global member of another module has that module. */
  private ownerAt(parent: number): Type {
    const { module } = this;
    if (tableOf(parent) === Table.MethodDef) return module.methodDef(rowOf(parent)).owner;
    return tableOf(parent) === Table.ModuleRef ? module.typeDef(1).type : module.rawType(parent);
  }
}

function findDeclared(def: TypeDef, name: string, signature: Signature<Type>): Method | Field | null {
  const { header, genericArity, returnType, parameterTypes, requiredCount } = signature;
  if (header === SignatureHeader.Field) return def.fieldNamed(name);
  const required = requiredCount < parameterTypes.length ? parameterTypes.slice(0, requiredCount) : parameterTypes;
  for (let i = 0, list = def.methodsNamed(name); i < list.length; i++) {
    const method = list[i];
    if (method.access === Access.CompilerControlled || method.parameterCount !== requiredCount) continue;
    const declared = method.signature;
    if (declared.header !== header || declared.genericArity !== genericArity || declared.returnType !== returnType) continue;
    if (sameTypes(declared.parameterTypes, required)) return method;
  }
  return null;
}
