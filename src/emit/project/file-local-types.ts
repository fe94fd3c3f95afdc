// A `file` type can be named only from its own file, so it must be written there together with its users.

import { BadImageError, BlobReader } from '../../metadata/blob.ts';
import { ClauseKind, InstructionReader } from '../../metadata/method-body.ts';
import { OperandKind } from '../../metadata/opcodes.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { ElementType } from '../../metadata/signatures.ts';
import type { AttributeValue } from '../../symbols/attributes.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isFileLocal } from '../identifiers.ts';

const COMPILER_SERVICES = 'System.Runtime.CompilerServices.';

/** The types in their order, each alone unless `file` types tie it to others. */
export function fileLocalGroups(types: readonly TypeDef[]): TypeDef[][] {
  if (!types.some(isFileLocal)) return types.map((def) => [def]);
  const groups = new Map(types.map((def) => [def, [def]]));
  const finder = new UseFinder(types[0].module, types.filter(isFileLocal));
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

/** Looks for the `>F` of `<File>F<hash>__Name`. */
function hasFilePrefix(text: Uint8Array): boolean {
  for (let at = text.indexOf(0x3e); at >= 0; at = text.indexOf(0x3e, at + 1)) if (text[at + 1] === 0x46) return true;
  return false;
}

class UseFinder {
  private readonly module: Module;
  /** Tokens that are known to name no `file` type. */
  private readonly cleared = new Set<number>();
  /** How a signature encodes each `file` type, and each type nested in one. */
  private readonly codes = new Set<number>();
  /** The `file` type that each of its own types, fields and methods is in, by token. */
  private readonly owners = new Map<number, TypeDef>();
  private readonly isInAttributes: boolean;
  private found: TypeDef[] = [];

  constructor(module: Module, fileTypes: readonly TypeDef[]) {
    this.module = module;
    const md = module.metadata;
    const add = ({ token, nestedTypes, outermost }: TypeDef): void => {
      this.codes.add(rowOf(token) << 2);
      this.owners.set(token, outermost);
      for (const row of md.list(Col.TypeDefFieldList, rowOf(token))) this.owners.set(makeToken(Table.Field, row), outermost);
      for (const row of md.list(Col.TypeDefMethodList, rowOf(token))) this.owners.set(makeToken(Table.MethodDef, row), outermost);
      nestedTypes.forEach(add);
    };
    fileTypes.forEach(add);
    this.isInAttributes = this.mayBeInAttributes();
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
    if (this.isInAttributes) this.visitAttributes(def);
    const md = this.module.metadata;
    for (const row of md.rowsWhere(Col.InterfaceImplClass, def.token)) this.visitToken(md.token(Col.InterfaceImplInterface, row));
    if (inSignatures) {
      this.visitTypes([def.baseType ?? def.type, ...def.fields.map((field) => field.type)]);
      for (const method of def.methods) this.visitTypes([method.returnType, ...method.parameterTypes]);
      for (const type of [...def.type.args, ...def.methods.flatMap((method) => method.typeArguments)])
        this.visitTypes(type.parameter?.constraints ?? NO_TYPES);
    }
    if (this.isInAttributes) {
      for (const members of [def.fields, def.properties, def.events, def.methods])
        for (const member of members) this.visitAttributes(member);
    }
    for (const method of def.methods) if (method.hasBody) this.visitCode(method);
    for (const nested of def.nestedTypes) this.visitDefinition(nested);
  }

  private visitAttributes({ attributes }: Entity): void {
    const visit = ({ value }: AttributeValue): void => {
      if (value instanceof Type) this.visitTypes([value]);
      else if (Array.isArray(value)) value.forEach(visit);
    };
    for (const attribute of attributes) {
      if (attribute.typeName.startsWith(COMPILER_SERVICES)) continue;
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
    const table = tableOf(token);
    if (table === Table.TypeDef || table === Table.MethodDef || table === Table.Field) {
      const owner = this.owners.get(token);
      if (owner !== undefined) this.found.push(owner);
    } else if (table !== Table.TypeRef && !this.cleared.has(token)) this.visitReference(token);
  }

  private visitReference(token: number): void {
    const { module, found } = this;
    const table = tableOf(token);
    const before = found.length;
    const row = rowOf(token);
    const md = module.metadata;
    if (table === Table.MemberRef) this.visitToken(md.token(Col.MemberRefClass, row));
    else if (table === Table.TypeSpec && this.mayBeIn(Col.TypeSpecSignature, row)) this.visitTypes([module.rawType(token)]);
    else if (table === Table.StandAloneSig && this.mayBeIn(Col.StandAloneSigSignature, row))
      this.visitTypes(module.localVariables(token, NO_TYPES, NO_TYPES).map((local) => local.type));
    else if (table === Table.MethodSpec) {
      this.visitToken(md.token(Col.MethodSpecMethod, row));
      if (this.mayBeIn(Col.MethodSpecInstantiation, row)) this.visitTypes(module.method(token, NO_TYPES, NO_TYPES).typeArguments);
    }
    if (found.length === before) this.cleared.add(token);
  }

  /** Goes by a signature's bytes, since decoding it would load the references that it names. */
  private mayBeIn(column: Col, row: number): boolean {
    for (const blob = this.module.metadata.blob(column, row); blob.remaining > 0; ) {
      const byte = blob.u8();
      if (byte !== ElementType.Class && byte !== ElementType.ValueType) continue;
      // The byte may be part of something else, so what follows is read by a reader of its own.
      if (blob.remaining > 0 && blob.peek() < 0xe0 && this.codes.has(new BlobReader(blob.bytes, blob.position).compressed())) return true;
    }
    return false;
  }

  /** As an attribute's class, or by name in its arguments. Mostly none is, which spares reading every member. */
  private mayBeInAttributes(): boolean {
    const { module } = this;
    const md = module.metadata;
    try {
      for (let row = md.rowCount(Table.CustomAttribute); row > 0; row--) {
        const ctor = md.token(Col.CustomAttributeType, row);
        if (module.typeNameAt(ctor).startsWith(COMPILER_SERVICES)) continue;
        this.visitToken(ctor);
        if (this.found.length > 0 || hasFilePrefix(md.blobBytes(Col.CustomAttributeValue, row))) return true;
      }
    } catch (error) {
      if (error instanceof BadImageError) return true;
      throw error;
    }
    return false;
  }

  private visitTypes(types: readonly Type[]): void {
    for (const type of types) {
      if (type.element !== type) this.visitTypes([type.element]);
      if (type.def && isFileLocal(type.def.outermost)) this.found.push(type.def.outermost);
      this.visitTypes(type.args);
    }
  }
}
