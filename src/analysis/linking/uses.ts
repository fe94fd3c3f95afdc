// Where a module names the types and members of other assemblies.

import { EMPTY } from '../../metadata/lists.ts';
import { ClauseKind, InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { readSignature, readType, readTypes, type Signature, type TypeBuilder } from '../../metadata/signatures.ts';
import type { Module } from '../../symbols/module.ts';
import { forEachBody, forEachRow, seeingThrough, TO_TOKEN, TOKEN_OPERANDS } from '../scanning.ts';

export enum Role {
  /** An instruction names it. */
  Code,
  /** A type derives from it or implements it. */
  Parent,
  /** A method overrides or implements it by name. */
  Slot,
  Attribute,
  /** It is only part of a signature, where the runtime does not ask whether it is accessible. */
  Signature,
}

/** A declaration by its token, or with an offset an instruction of that method. */
export interface Spot {
  readonly module: Module;
  readonly holder: number;
  readonly offset: number;
}

export interface Use extends Spot {
  /** A TypeRef or a MemberRef. */
  readonly token: number;
  readonly role: Role;
  readonly opcode: Opcode;
}

/** `isValueType` is given where a signature says how it takes the type. */
export type UseFilter = (token: number, isValueType?: boolean) => boolean;

type Tokens = readonly number[];

const LOCALS_HEADER = 0x07;

/** A definition names nothing in another assembly. */
function isOwn(token: number): boolean {
  const table = tableOf(token);
  return table === Table.MethodDef || table === Table.Field || table === Table.TypeDef;
}

function joined(a: Tokens, b: Tokens): Tokens {
  return a.length === 0 ? b : b.length === 0 ? a : [...new Set([...a, ...b])];
}

function inSignature({ returnType, parameterTypes }: Signature<Tokens>): Tokens {
  return parameterTypes.reduce(joined, returnType);
}

class UseFinder {
  readonly uses: Use[] = [];
  private readonly module: Module;
  private readonly isWanted: UseFilter;
  private readonly byToken = new Map<number, Tokens>();
  private readonly byBlob = new Map<number, Tokens>();
  private readonly builder: TypeBuilder<Tokens> = seeingThrough({
    primitive: () => EMPTY,
    named: (token, isValueType) => (tableOf(token) === Table.TypeRef && this.isWanted(token, isValueType) ? [token] : EMPTY),
    instance: (generic, args) => args.reduce(joined, generic),
    parameter: () => EMPTY,
    functionPointer: inSignature,
  });

  constructor(module: Module, isWanted: UseFilter) {
    this.module = module;
    this.isWanted = isWanted;
  }

  inDeclarations(): void {
    const { module } = this;
    const md = module.metadata;
    const inColumn = (column: Col, holder: Col | null, role: Role): void =>
      forEachRow(module, column >> 4, (row, token) => {
        const found = this.namedBy(md.token(column, row));
        if (found.length > 0) this.add(found, role, holder === null ? token : md.token(holder, row));
      });
    inColumn(Col.TypeDefExtends, null, Role.Parent);
    inColumn(Col.InterfaceImplInterface, Col.InterfaceImplClass, Role.Parent);
    inColumn(Col.MethodImplDeclaration, Col.MethodImplBody, Role.Slot);
    inColumn(Col.GenericParamConstraintType, Col.GenericParamConstraintOwner, Role.Signature);
    inColumn(Col.CustomAttributeType, Col.CustomAttributeParent, Role.Attribute);
    for (const column of [Col.FieldSignature, Col.MethodDefSignature])
      forEachRow(module, column >> 4, (row, token) => this.add(this.inBlob(column, row), Role.Signature, token));
  }

  inCode(): void {
    const md = this.module.metadata;
    forEachBody(this.module, ({ code, clauses, localsToken }, method) => {
      for (const il = new InstructionReader(code); il.seek(TO_TOKEN); ) {
        if (!((1 << il.kind) & TOKEN_OPERANDS) || isOwn(il.operand)) continue;
        const token = tableOf(il.operand) === Table.MethodSpec ? md.token(Col.MethodSpecMethod, rowOf(il.operand)) : il.operand;
        this.add(this.namedBy(il.operand), Role.Code, method, il.offset, il.opcode);
        if (tableOf(token) === Table.MemberRef)
          this.add(this.inBlob(Col.MemberRefSignature, rowOf(token)), Role.Signature, method, il.offset);
      }
      for (const { kind, tokenOrFilter, handlerStart } of clauses)
        if (kind === ClauseKind.Catch) this.add(this.namedBy(tokenOrFilter), Role.Code, method, handlerStart);
      if (localsToken !== 0) this.add(this.inBlob(Col.StandAloneSigSignature, rowOf(localsToken)), Role.Signature, method);
    });
  }

  private add(tokens: Tokens, role: Role, holder: number, offset = -1, opcode = Opcode.Nop): void {
    for (let i = 0; i < tokens.length; i++) this.uses.push({ module: this.module, holder, offset, token: tokens[i], role, opcode });
  }

  private inBlob(column: Col, row: number): Tokens {
    const md = this.module.metadata;
    const index = md.get(column, row);
    let found = this.byBlob.get(index);
    if (found === undefined) {
      const reader = md.blobAt(index);
      if (column === Col.MethodSpecInstantiation || reader.peek() === LOCALS_HEADER) {
        reader.skip(1);
        found = readTypes(reader, this.builder).reduce(joined, EMPTY);
      } else found = inSignature(readSignature(reader, this.builder));
      this.byBlob.set(index, found);
    }
    return found;
  }

  /** The token itself, a member's owner, and all type arguments. */
  private namedBy(token: number): Tokens {
    if (isOwn(token)) return EMPTY;
    let found = this.byToken.get(token);
    if (found === undefined) {
      // Until it is known, so that a damaged row that names itself ends.
      this.byToken.set(token, EMPTY);
      found = this.read(token);
      this.byToken.set(token, found);
    }
    return found;
  }

  private read(token: number): Tokens {
    const md = this.module.metadata;
    const row = rowOf(token);
    switch (tableOf(token)) {
      case Table.TypeRef:
        return this.isWanted(token) ? [token] : EMPTY;
      case Table.TypeSpec:
        return readType(md.blob(Col.TypeSpecSignature, row), this.builder);
      case Table.MemberRef:
        return joined(this.isWanted(token) ? [token] : EMPTY, this.namedBy(md.token(Col.MemberRefClass, row)));
      case Table.MethodSpec:
        return joined(this.namedBy(md.token(Col.MethodSpecMethod, row)), this.inBlob(Col.MethodSpecInstantiation, row));
      default:
        return EMPTY;
    }
  }
}

export function findUses(module: Module, isWanted: UseFilter): Use[] {
  const finder = new UseFinder(module, isWanted);
  finder.inDeclarations();
  finder.inCode();
  return finder.uses;
}
