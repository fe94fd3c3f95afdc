// A `file` type can be named only from its own file, so it must be written there together with its users.

import { isFileLocal } from '../../compiler/names/types.ts';
import { BadImageError, BlobReader } from '../../metadata/blob.ts';
import { ClauseKind, instructionAt, type MethodBody } from '../../metadata/method-body.ts';
import { INSTRUCTION_SIZES, OperandKind } from '../../metadata/opcodes.ts';
import { Col, makeToken, rowOf, Table } from '../../metadata/schema.ts';
import { ElementType } from '../../metadata/signatures.ts';
import type { AttributeValue } from '../../symbols/attributes.ts';
import { bodyAt } from '../../symbols/bodies.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

const WITH_TOKEN_SIZE = 5;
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

function namesSymbol(kind: OperandKind): boolean {
  return kind === OperandKind.Method || kind === OperandKind.Field || kind === OperandKind.Type || kind === OperandKind.Token;
}

/** Looks for the `>F` of `<File>F<hash>__Name`. */
function hasFilePrefix(text: Uint8Array): boolean {
  for (let at = text.indexOf(0x3e); at >= 0; at = text.indexOf(0x3e, at + 1)) if (text[at + 1] === 0x46) return true;
  return false;
}

class UseFinder {
  private readonly module: Module;
  /** The `file` types that each token names. Most name none, and are not here. */
  private readonly named = new Map<number, readonly TypeDef[]>();
  /** By their low 16 bits, whether there are such tokens. */
  private readonly suspects = new Uint8Array(0x10000);
  /** How a signature encodes each `file` type, and each type nested in one. */
  private readonly codes = new Set<number>();
  private readonly isInAttributes: boolean;
  private found: TypeDef[] = [];

  constructor(module: Module, fileTypes: readonly TypeDef[]) {
    this.module = module;
    for (const def of fileTypes) this.noteDefinitions(def, [def]);
    // Each may refer to those before it.
    for (const table of [Table.TypeSpec, Table.MemberRef, Table.MethodSpec, Table.StandAloneSig]) {
      for (let row = module.metadata.rowCount(table); row > 0; row--) this.noteReference(table, row);
    }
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

  private note(token: number, types: readonly TypeDef[]): void {
    this.named.set(token, types);
    this.suspects[token & 0xffff] = 1;
  }

  private noteDefinitions({ token, nestedTypes }: TypeDef, outermost: readonly TypeDef[]): void {
    const md = this.module.metadata;
    this.codes.add(rowOf(token) << 2);
    this.note(token, outermost);
    for (const row of md.list(Col.TypeDefFieldList, rowOf(token))) this.note(makeToken(Table.Field, row), outermost);
    for (const row of md.list(Col.TypeDefMethodList, rowOf(token))) this.note(makeToken(Table.MethodDef, row), outermost);
    for (const nested of nestedTypes) this.noteDefinitions(nested, outermost);
  }

  private noteReference(table: Table, row: number): void {
    try {
      this.visitReference(table, row);
    } catch (error) {
      // The damage is reported where the row is used.
      if (!(error instanceof BadImageError)) throw error;
    }
    if (this.found.length > 0) this.note(makeToken(table, row), this.found.splice(0));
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
    for (const row of md.list(Col.TypeDefMethodList, rowOf(def.token))) {
      const body = bodyAt(this.module, row);
      if (body !== null) this.visitCode(body);
    }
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

  private visitCode({ code, localsToken, clauses }: MethodBody): void {
    if (localsToken !== 0) this.visitToken(localsToken);
    for (const { kind, tokenOrFilter } of clauses) if (kind === ClauseKind.Catch) this.visitToken(tokenOrFilter);
    const { suspects } = this;
    for (let at = 0; at < code.length; ) {
      const size = INSTRUCTION_SIZES[code[at]];
      const isClear = size === WITH_TOKEN_SIZE ? suspects[code[at + 1] | (code[at + 2] << 8)] === 0 : size !== 0;
      at = isClear ? at + size : this.visitInstruction(code, at);
    }
  }

  /** Returns where the next one starts. */
  private visitInstruction(code: Uint8Array, offset: number): number {
    const il = instructionAt(code, offset);
    if (namesSymbol(il.kind)) this.visitToken(il.operand);
    return il.position;
  }

  private visitToken(token: number): void {
    const types = this.named.get(token);
    if (types !== undefined) for (const type of types) this.found.push(type);
  }

  private visitReference(table: Table, row: number): void {
    const { module } = this;
    const md = module.metadata;
    const token = makeToken(table, row);
    if (table === Table.MemberRef) this.visitToken(md.token(Col.MemberRefClass, row));
    else if (table === Table.TypeSpec && this.mayBeIn(Col.TypeSpecSignature, row)) this.visitTypes([module.rawType(token)]);
    else if (table === Table.StandAloneSig && this.mayBeIn(Col.StandAloneSigSignature, row))
      this.visitTypes(module.localVariables(token, NO_TYPES, NO_TYPES).map((local) => local.type));
    else if (table === Table.MethodSpec) {
      this.visitToken(md.token(Col.MethodSpecMethod, row));
      if (this.mayBeIn(Col.MethodSpecInstantiation, row)) this.visitTypes(module.method(token, NO_TYPES, NO_TYPES).typeArguments);
    }
  }

  /** Goes by a signature's bytes, since decoding it would load the references that it names. */
  private mayBeIn(column: Col, row: number): boolean {
    const { bytes, position, end } = this.module.metadata.blob(column, row);
    for (let at = position; at + 1 < end; at++) {
      if ((bytes[at] !== ElementType.Class && bytes[at] !== ElementType.ValueType) || bytes[at + 1] >= 0xe0) continue;
      // The byte may be part of something else, so what follows is read by a reader of its own.
      if (this.codes.has(new BlobReader(bytes, at + 1).compressed())) return true;
    }
    return false;
  }

  /** As an attribute's class, or by name in its arguments. Mostly none is, which spares reading every member. */
  private mayBeInAttributes(): boolean {
    const { module } = this;
    const md = module.metadata;
    const compilersOwn = new Set<number>();
    try {
      for (let row = md.rowCount(Table.CustomAttribute); row > 0; row--) {
        const ctor = md.token(Col.CustomAttributeType, row);
        if (compilersOwn.has(ctor)) continue;
        if (module.typeNameAt(ctor).startsWith(COMPILER_SERVICES)) {
          compilersOwn.add(ctor);
          continue;
        }
        if (this.named.has(ctor) || hasFilePrefix(md.blobBytes(Col.CustomAttributeValue, row))) return true;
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
