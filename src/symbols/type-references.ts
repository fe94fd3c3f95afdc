import { BadImageError } from '../metadata/blob.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { ElementType, readSignature, readType, readTypes, type TypeBuilder } from '../metadata/signatures.ts';
import type { Module } from './module.ts';
import { TypeCategory } from './type-def.ts';

const MAX_NESTING = 200;
const LOCALS_HEADER = 0x07;

/**
 * What the input's own tables say of the types that it refers to. Nothing is resolved, and whole tables are read,
 * so the answers do not depend on which of its code has been decompiled so far.
 */
export class TypeReferences {
  private readonly module: Module;
  private tokens: Map<string, number> | null = null;
  private categories: Map<number, TypeCategory> | null = null;

  constructor(module: Module) {
    this.module = module;
  }

  /** By a name as in ``Ns.Outer`1+Inner``; 0 if no TypeRef has it. */
  tokenOf(fullName: string): number {
    this.tokens ??= this.indexNames();
    return this.tokens.get(fullName) ?? 0;
  }

  /** Signatures tell a struct or enum from a class, and a constructor's tells a delegate. Null for anything else. */
  categoryOf(fullName: string): TypeCategory | null {
    const token = this.tokenOf(fullName);
    if (token === 0) return null;
    this.categories ??= this.readCategories();
    return this.categories.get(token) ?? null;
  }

  private indexNames(): Map<string, number> {
    const { module } = this;
    const tokens = new Map<string, number>();
    this.forEachRow(Table.TypeRef, (row) => {
      const path: string[] = [];
      let scope = makeToken(Table.TypeRef, row);
      for (; tableOf(scope) === Table.TypeRef && path.length < MAX_NESTING; scope = module.metadata.token(Col.TypeRefScope, rowOf(scope)))
        path.unshift(module.typeNameAt(scope));
      tokens.set(path.join('+'), makeToken(Table.TypeRef, row));
    });
    return tokens;
  }

  private readCategories(): Map<number, TypeCategory> {
    const md = this.module.metadata;
    const categories = new Map<number, TypeCategory>();
    const none = (): number => 0;
    // A named type or an instance of one gives its token, and a primitive its code.
    const builder: TypeBuilder<number> = {
      primitive: (code) => code,
      named: (token, isValueType) => {
        if (isValueType) categories.set(token, TypeCategory.Struct);
        return token;
      },
      instance: (generic) => generic,
      parameter: none,
      vector: none,
      array: none,
      pointer: none,
      byRef: none,
      pinned: none,
      modified: none,
      functionPointer: none,
    };
    const typeSpec = (row: number): number => readType(md.blob(Col.TypeSpecSignature, row), builder);
    const seen = new Set<number>();
    for (const column of [
      Col.FieldSignature,
      Col.MethodDefSignature,
      Col.MemberRefSignature,
      Col.StandAloneSigSignature,
      Col.MethodSpecInstantiation,
    ]) {
      this.forEachRow(column >> 4, (row) => {
        const index = md.get(column, row);
        if (seen.has(index)) return;
        seen.add(index);
        const reader = md.blobAt(index);
        if (column !== Col.MethodSpecInstantiation && reader.peek() !== LOCALS_HEADER) readSignature(reader, builder);
        else {
          reader.skip(1);
          readTypes(reader, builder);
        }
      });
    }
    this.forEachRow(Table.TypeSpec, typeSpec);
    this.forEachRow(Table.MemberRef, (row) => {
      if (md.string(Col.MemberRefName, row) !== '.ctor') return;
      const types = readSignature(md.blob(Col.MemberRefSignature, row), builder).parameterTypes;
      if (types.length !== 2 || types[0] !== ElementType.Object || types[1] !== ElementType.IntPtr) return;
      const parent = md.token(Col.MemberRefClass, row);
      const owner = tableOf(parent) === Table.TypeSpec ? typeSpec(rowOf(parent)) : parent;
      if (!categories.has(owner)) categories.set(owner, TypeCategory.Delegate);
    });
    return categories;
  }

  /** A damaged row says nothing here. What uses it reports it. */
  private forEachRow(table: Table, visit: (row: number) => unknown): void {
    for (let row = 1, count = this.module.metadata.rowCount(table); row <= count; row++) {
      try {
        visit(row);
      } catch (error) {
        if (!(error instanceof BadImageError)) throw error;
      }
    }
  }
}
