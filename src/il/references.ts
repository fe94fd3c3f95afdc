// The text of tokens and signatures, as in: instance !0 class [System.Collections]System.Collections.Generic.List`1<!!T>::get_Item(int32)

import { BadImageError } from '../metadata/blob.ts';
import { Access } from '../metadata/flags.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { Col, isTypeToken, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import {
  type ArrayShape,
  readSignature,
  readType,
  readTypes,
  type Signature,
  SignatureHeader,
  type TypeBuilder,
} from '../metadata/signatures.ts';
import { hexNumber } from '../metadata/tables.ts';
import { TokenMap } from '../metadata/token-map.ts';
import { dottedName, PRIMITIVES, stringLiteral } from './literals.ts';

/** The type whose members are the module's global ones. */
export const GLOBAL_TYPE = makeToken(Table.TypeDef, 1);

const MAX_DEPTH = 200;
const MAX_TYPE_LENGTH = 1 << 20;
/** Most are used by one type alone, and the common ones soon come back. */
const KEPT_SIGNATURES = 256;
const NO_NAMES: readonly string[] = [];
const CONVENTIONS: Readonly<Partial<Record<number, string>>> = {
  [SignatureHeader.Default]: '',
  [SignatureHeader.Cdecl]: 'unmanaged cdecl ',
  [SignatureHeader.Stdcall]: 'unmanaged stdcall ',
  [SignatureHeader.Thiscall]: 'unmanaged thiscall ',
  [SignatureHeader.Fastcall]: 'unmanaged fastcall ',
  [SignatureHeader.VarArg]: 'vararg ',
  [SignatureHeader.Property]: '',
  [SignatureHeader.Unmanaged]: 'unmanaged ',
};

export function callingConvention(header: number): string {
  const kind = CONVENTIONS[header & SignatureHeader.ConventionMask] ?? `callconv(${header & SignatureHeader.ConventionMask}) `;
  return (header & SignatureHeader.HasThis ? 'instance ' : '') + (header & SignatureHeader.ExplicitThis ? 'explicit ' : '') + kind;
}

export function parameterList({ parameterTypes: types, requiredCount }: Signature<string>): string {
  return `(${(requiredCount < types.length ? types.toSpliced(requiredCount, 0, '...') : types).join(', ')})`;
}

function bounds({ rank, sizes, lowerBounds }: ArrayShape): string {
  const dimensions = Array.from({ length: rank }, (_, i) => {
    const low = lowerBounds.at(i);
    const size = sizes.at(i);
    if (size) return low ? `${low}...${low + size - 1}` : `${size}`;
    return low === undefined ? '' : `${low}...`;
  });
  return dimensions.join(',') || '...';
}

/** Spells tokens. The text of a row is kept; where it names a type parameter, only while that parameter is in scope. */
export class References {
  private readonly md: Metadata;
  private readonly texts: TokenMap<string>;
  private readonly scopedTexts = new Map<number, string>();
  private readonly numberedSignatures = new Map<number, Signature<string>>();
  private readonly namedSignatures = new Map<number, Signature<string>>();
  /** For a referenced member's signature, where `!0` is a parameter of that member's type. */
  private readonly numbered: TypeBuilder<string>;
  /** For everything else, where it is the `!T` in scope. */
  readonly named: TypeBuilder<string>;
  private typeParameters = NO_NAMES;
  private methodParameters = NO_NAMES;
  private scopedUses = 0;
  private depth = 0;

  constructor(md: Metadata) {
    this.md = md;
    this.texts = new TokenMap(md);
    this.numbered = {
      primitive: (code) => PRIMITIVES[code],
      named: (token, isValueType) => (isValueType ? 'valuetype ' : 'class ') + this.type(token),
      instance: (generic, args) => `${generic}<${args.join(', ')}>`,
      parameter: (index, ofMethod) => (ofMethod ? '!!' : '!') + index,
      vector: (element) => `${element}[]`,
      array: (element, shape) => `${element}[${bounds(shape)}]`,
      pointer: (element) => `${element}*`,
      byRef: (element) => `${element}&`,
      pinned: (element) => `${element} pinned`,
      modified: (type, modifier, isRequired) => `${type} ${isRequired ? 'modreq' : 'modopt'}(${this.type(modifier)})`,
      functionPointer: (signature) => `method ${callingConvention(signature.header)}${signature.returnType} *${parameterList(signature)}`,
    };
    this.named = {
      ...this.numbered,
      parameter: (index, ofMethod) => {
        this.scopedUses++;
        return (ofMethod ? '!!' : '!') + (this.parameterName(index, ofMethod) || index);
      },
    };
  }

  /** Brings the type parameters of a TypeDef or MethodDef into scope, and returns their GenericParam rows. */
  enter(owner: number): readonly number[] {
    const rows = this.md.rowsWhere(Col.GenericParamOwner, owner);
    const names = rows.length === 0 ? NO_NAMES : unambiguous(rows.map((row) => this.md.string(Col.GenericParamName, row)));
    const isType = tableOf(owner) === Table.TypeDef;
    if (this.scopedTexts.size > 0 && (isType || names !== this.methodParameters)) this.scopedTexts.clear();
    if (isType) this.typeParameters = names;
    this.methodParameters = isType ? NO_NAMES : names;
    return rows;
  }

  /** Empty where only its number can refer to it. */
  parameterName(index: number, ofMethod: boolean): string {
    const name = (ofMethod ? this.methodParameters : this.typeParameters).at(index);
    return name ? dottedName(name) : '';
  }

  /** A type, member, user string, stand-alone call signature or resolution scope. */
  text(token: number): string {
    return this.texts.get(token) ?? this.newText(token);
  }

  private newText(token: number): string {
    let text = this.scopedTexts.get(token);
    if (text !== undefined) {
      this.scopedUses++;
      return text;
    }
    const usesBefore = this.scopedUses;
    try {
      if (this.depth++ > MAX_DEPTH) throw new BadImageError('a type refers to itself');
      text = this.spell(token);
    } finally {
      this.depth--;
    }
    (this.scopedUses === usesBefore ? this.texts : this.scopedTexts).set(token, text);
    return text;
  }

  type(token: number): string {
    if (!isTypeToken(token)) throw new BadImageError(`${hexNumber(token)} is not a type`);
    const text = this.text(token);
    if (text.length > MAX_TYPE_LENGTH) throw new BadImageError(`a type's name is over ${MAX_TYPE_LENGTH} characters long`);
    return text;
  }

  /** A type with `!0` for `!T`. */
  numberedType(token: number): string {
    return tableOf(token) === Table.TypeSpec
      ? readType(this.md.blob(Col.TypeSpecSignature, rowOf(token)), this.numbered)
      : this.type(token);
  }

  /** What `ldtoken` puts before the token's text. */
  kindPrefix(token: number): string {
    const table = tableOf(token);
    if (table === Table.MemberRef)
      return this.md.blob(Col.MemberRefSignature, rowOf(token)).peek() === SignatureHeader.Field ? 'field ' : 'method ';
    return table === Table.Field ? 'field ' : table === Table.MethodDef || table === Table.MethodSpec ? 'method ' : '';
  }

  /** The signature of a member that is being declared. */
  declaredSignature(column: Col, row: number): Signature<string> {
    return this.signature(this.md.get(column, row), this.named, this.namedSignatures);
  }

  fullName(namespace: Col, name: Col, row: number): string {
    const prefix = this.md.string(namespace, row);
    return dottedName(prefix ? `${prefix}.${this.md.passingString(name, row)}` : this.md.passingString(name, row));
  }

  /** Of a Field or MethodDef. Compiler-controlled members may share a name, so theirs carry a suffix that ILAsm strips. */
  memberName(token: number): string {
    const isField = tableOf(token) === Table.Field;
    const name = this.md.passingString(isField ? Col.FieldName : Col.MethodDefName, rowOf(token));
    const access: Access = this.md.get(isField ? Col.FieldFlags : Col.MethodDefFlags, rowOf(token)) & 7;
    if (access === Access.CompilerControlled) return dottedName(`${name}$PST${hexNumber(token).slice(2)}`);
    return isField ? dottedName(name) : methodName(name);
  }

  /** The TypeDef that declares a Field or MethodDef. */
  declaringType(token: number): number {
    const list = tableOf(token) === Table.Field ? Col.TypeDefFieldList : Col.TypeDefMethodList;
    return makeToken(Table.TypeDef, this.md.listOwner(list, rowOf(token)));
  }

  /** References that share a name need an alias each. */
  assemblyAlias(row: number): string {
    const name = this.md.string(Col.AssemblyRefName, row);
    for (let other = 1; other < row; other++) if (this.md.string(Col.AssemblyRefName, other) === name) return dottedName(`${name}_${row}`);
    return dottedName(name);
  }

  private signature(index: number, builder: TypeBuilder<string>, cache: Map<number, Signature<string>>): Signature<string> {
    let signature = cache.get(index);
    if (signature === undefined) {
      const usesBefore = this.scopedUses;
      signature = readSignature(this.md.blobAt(index), builder);
      if (cache.size === KEPT_SIGNATURES) cache.clear();
      if (this.scopedUses === usesBefore) cache.set(index, signature);
    }
    return signature;
  }

  private spell(token: number): string {
    const md = this.md;
    const row = rowOf(token);
    switch (tableOf(token)) {
      case Table.UserString:
        return stringLiteral(md.userString(token));
      case Table.TypeDef: {
        const enclosing = md.enclosingType(row);
        const name = this.fullName(Col.TypeDefNamespace, Col.TypeDefName, row);
        return enclosing ? `${this.text(makeToken(Table.TypeDef, enclosing))}/${name}` : name;
      }
      case Table.TypeRef: {
        const scope = md.token(Col.TypeRefScope, row);
        const prefix = scope === 0 ? '[*]' : this.text(scope) + (tableOf(scope) === Table.TypeRef ? '/' : '');
        return prefix + this.fullName(Col.TypeRefNamespace, Col.TypeRefName, row);
      }
      case Table.TypeSpec:
        return readType(md.blob(Col.TypeSpecSignature, row), this.named);
      case Table.Module:
        return '';
      case Table.ModuleRef:
        return `[.module ${dottedName(md.string(Col.ModuleRefName, row))}]`;
      case Table.AssemblyRef:
        return `[${this.assemblyAlias(row)}]`;
      case Table.StandAloneSig: {
        const signature = this.declaredSignature(Col.StandAloneSigSignature, row);
        return callingConvention(signature.header) + signature.returnType + parameterList(signature);
      }
      case Table.MethodSpec: {
        const reader = md.blob(Col.MethodSpecInstantiation, row);
        reader.skip(1);
        return this.member(md.token(Col.MethodSpecMethod, row), `<${readTypes(reader, this.named).join(', ')}>`);
      }
      default:
        return this.member(token, '');
    }
  }

  private member(token: number, typeArguments: string): string {
    const md = this.md;
    const row = rowOf(token);
    const table = tableOf(token);
    if (table !== Table.MemberRef && table !== Table.Field && table !== Table.MethodDef)
      throw new BadImageError(`${hexNumber(token)} is not a member`);
    const column = table === Table.MemberRef ? Col.MemberRefSignature : table === Table.Field ? Col.FieldSignature : Col.MethodDefSignature;
    const signature = this.signature(md.get(column, row), this.numbered, this.numberedSignatures);
    // A vararg call site is a MemberRef whose parent is the method itself.
    const parent = table === Table.MemberRef ? md.token(Col.MemberRefClass, row) : token;
    const isDefinition = table !== Table.MemberRef || tableOf(parent) === Table.MethodDef;
    const owner = isDefinition ? this.declaringType(parent) : parent;
    const ownName = isDefinition ? this.memberName(parent) : methodName(md.passingString(Col.MemberRefName, row));
    const name = owner === GLOBAL_TYPE || owner === 0 ? ownName : `${this.text(owner)}::${ownName}`;
    if (signature.header === SignatureHeader.Field) return [signature.returnType, name].join(' ');
    const generics = typeArguments || (signature.genericArity > 0 ? `<[${signature.genericArity}]>` : '');
    // `join` makes one flat string, which is quicker to copy at each use than a chain of concatenations.
    return [callingConvention(signature.header), signature.returnType, ' ', name, generics, parameterList(signature)].join('');
  }
}

function methodName(name: string): string {
  return name === '.ctor' || name === '.cctor' ? name : dottedName(name);
}

/** Blanks each name that an earlier one has taken, since ILAsm would find that one. */
export function unambiguous(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => (taken.size < taken.add(name).size ? name : ''));
}
