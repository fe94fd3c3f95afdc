// The uses of a type, found in raw signatures and IL.

import { decodeUtf8 } from '../metadata/blob.ts';
import { ClauseKind, InstructionReader } from '../metadata/method-body.ts';
import { Opcode, OperandKind } from '../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { readSignature, readType, readTypes, type Signature, type TypeBuilder } from '../metadata/signatures.ts';
import { Attribute, type AttributeValue } from '../symbols/attributes.ts';
import { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES, Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isWritten } from './authors.ts';
import { holderOf, typeRowOf } from './describe.ts';
import { forEachBody, forEachRow, seeingThrough, TO_TOKEN, TOKEN_OPERANDS } from './scanning.ts';
import type { UsageList } from './usage-list.ts';

function inSignature({ returnType, parameterTypes }: Signature<boolean>): boolean {
  return returnType || parameterTypes.includes(true);
}

class TypeUsages {
  private readonly list: UsageList;
  private readonly module: Module;
  private readonly target: TypeDef;
  private readonly known = new Map<number, boolean>();
  private readonly builder: TypeBuilder<boolean> = seeingThrough({
    primitive: (code) => (code as number) === this.target.known,
    named: (token) => this.mentions(token),
    instance: (generic, args) => generic || args.includes(true),
    parameter: () => false,
    functionPointer: inSignature,
  });

  constructor(list: UsageList, target: TypeDef) {
    this.list = list;
    this.module = list.module;
    this.target = target;
  }

  inHeaders(): void {
    const { module, list, target } = this;
    const md = module.metadata;
    forEachRow(module, Table.TypeDef, (row, token) => {
      const def = module.typeDef(row);
      let base = target.isInterface ? null : def.baseType;
      while (base && !list.isSame(base.def, target)) base = base.baseType;
      const implemented = (target.isInterface || target.isMissing) && def.type.allInterfaces.some((face) => list.isSame(face.def, target));
      if (base || implemented) return list.add(base || def.isInterface ? 'derived' : 'implementation', target, token);
      const faces = md.rowsWhere(Col.InterfaceImplClass, token).map((face) => md.token(Col.InterfaceImplInterface, face));
      if ([md.token(Col.TypeDefExtends, row), ...faces].some((parent) => this.mentions(parent))) this.addSignature(token);
    });
    forEachRow(module, Table.GenericParamConstraint, (row) => {
      if (this.mentions(md.token(Col.GenericParamConstraintType, row))) this.addSignature(md.token(Col.GenericParamConstraintOwner, row));
    });
  }

  inSignatures(): void {
    const { module } = this;
    const md = module.metadata;
    const byBlob = new Map<number, boolean>();
    for (const column of [Col.FieldSignature, Col.MethodDefSignature]) {
      forEachRow(module, column >> 4, (row, token) => {
        const blob = md.get(column, row);
        if (!byBlob.has(blob)) byBlob.set(blob, inSignature(readSignature(md.blobAt(blob), this.builder)));
        if (byBlob.get(blob)) this.addSignature(token);
      });
    }
  }

  inAttributes(): void {
    const { module, list, target } = this;
    const md = module.metadata;
    const inType = (type: Type): boolean =>
      list.isSame(type.def, target) || type.args.some(inType) || (type.element !== type && inType(type.element));
    const inValue = ({ value }: AttributeValue): boolean =>
      value instanceof Type ? inType(value) : Array.isArray(value) && value.some(inValue);
    forEachRow(module, Table.CustomAttribute, (row) => {
      const [ctor, holder] = [md.token(Col.CustomAttributeType, row), md.token(Col.CustomAttributeParent, row)];
      if (this.mentions(ctor)) list.add(this.isOwnMember(ctor) ? 'attribute' : 'reference', target, holder);
      const { bytes, position, end } = md.blob(Col.CustomAttributeValue, row);
      // The value holds a type's original name.
      const mayName = end - position > target.name.length && decodeUtf8(bytes, position, end).includes(target.name);
      if (!mayName && target.module.file.renaming === null) return;
      const attribute = new Attribute(module, row);
      if (!attribute.typeName.endsWith('StateMachineAttribute') && [...attribute.args, ...attribute.named].some(inValue))
        list.add('reference', target, holder);
    });
  }

  inCode(): void {
    const { module, list, target } = this;
    forEachBody(module, ({ code, clauses, localsToken }, method) => {
      let isUsed = false;
      for (const il = new InstructionReader(code); il.seek(TO_TOKEN); ) {
        if (!((1 << il.kind) & TOKEN_OPERANDS) || !this.mentions(il.operand)) continue;
        isUsed = true;
        const isMember = il.kind === OperandKind.Method || il.kind === OperandKind.Field ? this.isOwnMember(il.operand) : false;
        if (isMember && il.opcode === Opcode.Newobj) list.add('new', target, method, il.offset);
        // Within a type, every line uses its members.
        else if (!isMember || !this.isInside(method)) list.add('reference', target, method, il.offset);
      }
      for (const { kind, tokenOrFilter, handlerStart } of clauses) {
        if (kind === ClauseKind.Catch && this.mentions(tokenOrFilter)) list.add('reference', target, method, handlerStart);
      }
      if (!isUsed && this.mentions(localsToken)) list.add('reference', target, method);
    });
  }

  private addSignature(token: number): void {
    const symbol = holderOf(this.module, token);
    if (symbol === null || !isWritten(symbol) || (symbol.declaring === this.target && this.target.isEnum)) return;
    const owner = symbol instanceof Method ? (symbol.declaring.isDelegate ? symbol.declaring : symbol.association) : null;
    this.list.add('signature', this.target, (owner ?? symbol).token);
  }

  private isInside(method: number): boolean {
    let def: TypeDef | null = this.module.typeDef(typeRowOf(this.module, method));
    while (def !== null && def !== this.target && !isWritten(def)) def = def.declaring;
    return def === this.target;
  }

  private isOwnMember(token: number): boolean {
    return this.list.isSame(this.module.member(token, NO_TYPES, NO_TYPES).owner.def, this.target);
  }

  /** Whether the type is named in a type, in the owner or type arguments of a member, or in a list of locals. */
  private mentions(token: number): boolean {
    let answer = this.known.get(token);
    if (answer === undefined) {
      // Until it is known, so that a signature that holds itself ends.
      this.known.set(token, false);
      answer = token !== 0 && this.read(token);
      this.known.set(token, answer);
    }
    return answer;
  }

  private read(token: number): boolean {
    const { module, target } = this;
    const md = module.metadata;
    const row = rowOf(token);
    const inList = (column: Col): boolean => {
      const reader = md.blob(column, row);
      reader.skip(1);
      return readTypes(reader, this.builder).includes(true);
    };
    switch (tableOf(token)) {
      case Table.TypeDef:
      case Table.Field:
      case Table.MethodDef:
        return target.module === module && typeRowOf(module, token) === rowOf(target.token);
      case Table.TypeRef:
        return md.string(Col.TypeRefName, row) === target.metadataName && this.list.isSame(module.rawType(token).def, target);
      case Table.TypeSpec:
        return readType(md.blob(Col.TypeSpecSignature, row), this.builder);
      case Table.MemberRef:
        return this.mentions(md.token(Col.MemberRefClass, row));
      case Table.MethodSpec:
        return this.mentions(md.token(Col.MethodSpecMethod, row)) || inList(Col.MethodSpecInstantiation);
      case Table.StandAloneSig:
        return inList(Col.StandAloneSigSignature);
      default:
        return false;
    }
  }
}

export function findTypeUsages(list: UsageList, target: TypeDef): void {
  const usages = new TypeUsages(list, target);
  usages.inHeaders();
  usages.inSignatures();
  usages.inAttributes();
  usages.inCode();
}
