import { BadImageError } from '../metadata/blob.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { ElementType, readSignature, readType, type TypeBuilder } from '../metadata/signatures.ts';

const MAX_DEPTH = 200;
const MAX_NAME_LENGTH = 1 << 16;

/** Types and methods by their full names, as in ``System.Int32 N.Outer/Inner::Count(N.List`1<T>)``. */
export class FullNames {
  private readonly md: Metadata;
  private readonly builder: TypeBuilder<string>;
  /** The type and the method whose type parameters are meant. */
  private owners = [0, 0];
  private depth = 0;

  constructor(md: Metadata) {
    this.md = md;
    this.builder = {
      primitive: (code) => `System.${ElementType[code]}`,
      named: (token) => this.type(token),
      instance: (generic, args) => `${generic}<${args.join(',')}>`,
      parameter: (index, ofMethod) => {
        const row = md.rowsWhere(Col.GenericParamOwner, this.owners[Number(ofMethod)]).at(index);
        return row === undefined ? `${ofMethod ? '!!' : '!'}${index}` : md.string(Col.GenericParamName, row);
      },
      vector: (element) => `${element}[]`,
      array: (element, { rank }) => `${element}[${new Array(rank).fill('0...')}]`,
      pointer: (element) => `${element}*`,
      byRef: (element) => `${element}&`,
      pinned: (element) => element,
      modified: (type, modifier, isRequired) => `${type} ${isRequired ? 'modreq' : 'modopt'}(${this.type(modifier)})`,
      functionPointer: ({ returnType, parameterTypes }) => `method ${returnType} *(${parameterTypes})`,
    };
  }

  type(token: number): string {
    if (this.depth++ > MAX_DEPTH) throw new BadImageError('a type refers to itself');
    const text = this.spell(token);
    this.depth--;
    if (text.length > MAX_NAME_LENGTH) throw new BadImageError('the name of a type is too long');
    return text;
  }

  method(token: number): string {
    const { md } = this;
    const row = rowOf(token);
    this.owners = [makeToken(Table.TypeDef, md.listOwner(Col.TypeDefMethodList, row)), token];
    const { returnType, parameterTypes } = readSignature(md.blob(Col.MethodDefSignature, row), this.builder);
    return `${returnType} ${this.type(this.owners[0])}::${md.string(Col.MethodDefName, row)}(${parameterTypes})`;
  }

  private spell(token: number): string {
    const { md } = this;
    const row = rowOf(token);
    if (tableOf(token) === Table.TypeSpec) return readType(md.blob(Col.TypeSpecSignature, row), this.builder);
    const isDefined = tableOf(token) === Table.TypeDef;
    const name = md.string(isDefined ? Col.TypeDefName : Col.TypeRefName, row);
    const outer = isDefined ? makeToken(Table.TypeDef, md.enclosingType(row)) : md.token(Col.TypeRefScope, row);
    if (tableOf(outer) === tableOf(token) && rowOf(outer) !== 0) return `${this.type(outer)}/${name}`;
    const namespace = md.string(isDefined ? Col.TypeDefNamespace : Col.TypeRefNamespace, row);
    return namespace === '' ? name : `${namespace}.${name}`;
  }
}
