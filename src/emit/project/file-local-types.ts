// A `file` type can be named only from its own file, so it must be written there together with its users.

import { BadImageError } from '../../metadata/blob.ts';
import { ClauseKind, InstructionReader } from '../../metadata/method-body.ts';
import { OperandKind } from '../../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { AttributeValue } from '../../symbols/attributes.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isFileLocal } from '../identifiers.ts';

/** The types in their order, each alone unless `file` types tie it to others. */
export function fileLocalGroups(types: readonly TypeDef[]): TypeDef[][] {
  if (!types.some(isFileLocal)) return types.map((def) => [def]);
  const groups = new Map(types.map((def) => [def, [def]]));
  const finder = new UseFinder(types[0].module);
  for (const user of types) {
    for (const used of finder.usesIn(user)) {
      const [into, from] = [groups.get(user), groups.get(used)];
      if (!into || !from || into === from) continue;
      into.push(...from);
      for (const moved of from) groups.set(moved, into);
    }
  }
  return [...new Set(groups.values())];
}

class UseFinder {
  private readonly module: Module;
  /** Tokens that are known to name no `file` type. */
  private readonly cleared = new Set<number>();
  private found: TypeDef[] = [];

  constructor(module: Module) {
    this.module = module;
  }

  usesIn(def: TypeDef): Set<TypeDef> {
    this.found = [];
    try {
      this.visitDefinition(def);
    } catch (error) {
      // The damage is reported when the type is decompiled.
      if (!(error instanceof BadImageError)) throw error;
    }
    return new Set(this.found);
  }

  /** Only a `file` type may have another in its signatures. */
  private visitDefinition(def: TypeDef): void {
    const inSignatures = isFileLocal(def.outermost);
    this.visitAttributes(def);
    this.visitTypes(def.interfaces);
    if (inSignatures) {
      this.visitTypes([def.baseType ?? def.type, ...def.fields.map((field) => field.type)]);
      for (const method of def.methods) this.visitTypes([method.returnType, ...method.parameterTypes]);
      for (const type of [...def.type.args, ...def.methods.flatMap((method) => method.typeArguments)])
        this.visitTypes(type.parameter?.constraints ?? NO_TYPES);
    }
    for (const members of [def.fields, def.properties, def.events, def.methods]) for (const member of members) this.visitAttributes(member);
    for (const method of def.methods) if (method.hasBody) this.visitCode(method);
    for (const nested of def.nestedTypes) this.visitDefinition(nested);
  }

  private visitAttributes({ attributes }: Entity): void {
    const visit = ({ value }: AttributeValue): void => {
      if (value instanceof Type) this.visitTypes([value]);
      else if (Array.isArray(value)) value.forEach(visit);
    };
    for (const attribute of attributes) {
      if (attribute.typeName.startsWith('System.Runtime.CompilerServices.')) continue;
      const { owner, parameterTypes } = attribute.ctor;
      this.visitTypes([owner]);
      if (parameterTypes.some(({ element }) => element.known === Known.Type || element.known === Known.Object))
        attribute.args.forEach(visit);
      attribute.named.forEach(visit);
    }
  }

  private visitCode(method: Method): void {
    const { code, localsToken, clauses } = method.readBody();
    if (localsToken !== 0) this.visitToken(localsToken);
    for (const { kind, tokenOrFilter } of clauses) if (kind === ClauseKind.Catch) this.visitToken(tokenOrFilter);
    for (const il = new InstructionReader(code); il.next(); ) {
      const { kind } = il;
      if (kind === OperandKind.Method || kind === OperandKind.Field || kind === OperandKind.Type || kind === OperandKind.Token)
        this.visitToken(il.operand);
    }
  }

  private visitToken(token: number): void {
    const { module, found } = this;
    const table = tableOf(token);
    if (table === Table.TypeRef || this.cleared.has(token)) return;
    const before = found.length;
    if (table === Table.TypeDef || table === Table.TypeSpec) this.visitTypes([module.rawType(token)]);
    else if (table === Table.StandAloneSig) this.visitTypes(module.localVariables(token, NO_TYPES, NO_TYPES).map((local) => local.type));
    else if (table === Table.MemberRef) this.visitToken(module.metadata.token(Col.MemberRefClass, rowOf(token)));
    else if (table !== Table.ModuleRef) {
      const member = module.member(token, NO_TYPES, NO_TYPES);
      this.visitTypes([member.owner, ...(member instanceof Method ? member.typeArguments : NO_TYPES)]);
    }
    if (found.length === before) this.cleared.add(token);
  }

  private visitTypes(types: readonly Type[]): void {
    for (const type of types) {
      if (type.element !== type) this.visitTypes([type.element]);
      if (type.def && isFileLocal(type.def.outermost)) this.found.push(type.def.outermost);
      this.visitTypes(type.args);
    }
  }
}
