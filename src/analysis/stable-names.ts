// Names for what tokens refer to, free of all that a compiler may choose anew in each build.

import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import {
  ElementType,
  readSignature,
  readType,
  readTypes,
  type Signature,
  SignatureHeader,
  type TypeBuilder,
} from '../metadata/signatures.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';

const FILE_LOCAL_PREFIX = /(?:<|_003C)\w*?(?:>|_003E)F[0-9A-F]{32,}__/g;
/** Closures, caches, state machines and synthesised delegates: their names and their members' hold counters. */
const NUMBERED_TYPE = /^<(?:>c(?:$|__)|>o__|>O|.*>O__\d|.*>d(?:__\d+)?(?:`\d+)?$|>[fF]__AnonymousDelegate|>[AF]\{)/;
const NESTED_FUNCTION = /^<.*>[bg]__/;
const STATE_MACHINE_CODE = /^MoveNext$|Dispose|Finally|Enumerator$/;

/** A numbered symbol stands in a name as its owner's token and its own name between these, until `renumber` replaces it. */
const OPEN = '\u0001';
const CLOSE = '\u0002';
const PLACEHOLDER = new RegExp(`${OPEN}(\\d+) ([^${CLOSE}]*)${CLOSE}`, 'g');

export function withoutFileHash(name: string): string {
  return name.replace(FILE_LOCAL_PREFIX, '');
}

export class StableNames {
  private readonly module: Module;
  private readonly names = new Map<number, string>();
  private readonly builder: TypeBuilder<string> = {
    primitive: (code) => `System.${ElementType[code]}`,
    named: (token) => this.of(token),
    instance: (generic, args) => `${generic}<${args.join(', ')}>`,
    parameter: (index, ofMethod) => `${ofMethod ? '!!' : '!'}${index}`,
    vector: (element) => `${element}[]`,
    array: (element, { rank }) => `${element}[rank ${rank}]`,
    pointer: (element) => `${element}*`,
    byRef: (element) => `${element}&`,
    pinned: (element) => `${element} pinned`,
    modified: (type, modifier) => `${type} mod(${this.of(modifier)})`,
    functionPointer: (signature) => `method${signatureText(signature)}`,
  };

  constructor(module: Module) {
    this.module = module;
  }

  of(token: number): string {
    let name = this.names.get(token);
    if (name === undefined) {
      this.names.set(token, '(cycle)');
      name = this.read(token);
      this.names.set(token, name);
    }
    return name;
  }

  localTypes(token: number): string[] {
    if (token === 0) return [];
    const reader = this.module.metadata.blob(Col.StandAloneSigSignature, rowOf(token));
    reader.skip(1);
    return readTypes(reader, this.builder);
  }

  /** Numbers the generated symbols in `text` by first use, and calls `reach` with the token of each method behind a new one. */
  renumber(text: string, ordinals: Map<string, number>, reach: (method: number) => void): string {
    return text.replace(PLACEHOLDER, (key, ownerRow: string, member: string) => {
      if (!ordinals.has(key)) {
        ordinals.set(key, ordinals.size);
        const owner = this.module.typeDef(Number(ownerRow));
        const code = member ? owner.methodsNamed(member).filter(({ name }) => NESTED_FUNCTION.test(name)) : stateMachineCode(owner);
        for (const method of code) if (method.hasBody) reach(method.token);
      }
      return `#${ordinals.get(key)}`;
    });
  }

  private read(token: number): string {
    const { module } = this;
    const md = module.metadata;
    const row = rowOf(token);
    const signature = (column: Col): string => signatureText(readSignature(md.blob(column, row), this.builder));
    switch (tableOf(token)) {
      case Table.TypeDef:
        return this.definitionName(module.typeDef(row));
      case Table.TypeRef: {
        const scope = md.token(Col.TypeRefScope, row);
        return tableOf(scope) === Table.TypeRef ? `${this.of(scope)}/${module.typeNameAt(token)}` : module.typeNameAt(token);
      }
      case Table.TypeSpec:
        return readType(md.blob(Col.TypeSpecSignature, row), this.builder);
      case Table.MethodDef: {
        const { declaring, name } = module.methodDef(row);
        return this.memberName(declaring.token, name) + signature(Col.MethodDefSignature);
      }
      case Table.Field: {
        const { declaring, name } = module.fieldDef(row);
        return this.memberName(declaring.token, name) + signature(Col.FieldSignature);
      }
      case Table.MemberRef:
        return this.memberName(md.token(Col.MemberRefClass, row), md.string(Col.MemberRefName, row)) + signature(Col.MemberRefSignature);
      case Table.MethodSpec: {
        const reader = md.blob(Col.MethodSpecInstantiation, row);
        reader.skip(1);
        return this.builder.instance(this.of(md.token(Col.MethodSpecMethod, row)), readTypes(reader, this.builder));
      }
      case Table.StandAloneSig:
        return signature(Col.StandAloneSigSignature);
      default:
        return Table[tableOf(token)];
    }
  }

  private definitionName(def: TypeDef): string {
    const name = withoutFileHash(def.metadataName);
    if (name.startsWith('<>f__AnonymousType')) return `{${def.properties.map((property) => property.name).join(', ')}}`;
    if (NUMBERED_TYPE.test(name)) return `${OPEN}${rowOf(def.token)} ${CLOSE}`;
    return def.declaring ? `${this.of(def.declaring.token)}/${name}` : withoutFileHash(def.fullName);
  }

  private memberName(parent: number, name: string): string {
    const owner = this.definitionBehind(parent);
    const isNumbered = owner && (NESTED_FUNCTION.test(name) || (name !== '.ctor' && NUMBERED_TYPE.test(owner.metadataName)));
    return `${this.of(parent)}::${isNumbered ? `${OPEN}${rowOf(owner.token)} ${name}${CLOSE}` : withoutFileHash(name).replaceAll('global::', '')}`;
  }

  private definitionBehind(token: number): TypeDef | null {
    if (tableOf(token) !== Table.TypeDef && tableOf(token) !== Table.TypeSpec) return null;
    const { def } = this.module.rawType(token);
    return def?.module === this.module && !def.isMissing ? def : null;
  }
}

function stateMachineCode(def: TypeDef): TypeDef['methods'] {
  if (def.methodsNamed('MoveNext').length === 0) return [];
  return def.methods.filter(({ name }) => STATE_MACHINE_CODE.test(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
}

function signatureText({ header, genericArity, parameterTypes, returnType }: Signature<string>): string {
  if (header === SignatureHeader.Field) return `: ${returnType}`;
  return `${genericArity > 0 ? `\`${genericArity}` : ''}(${parameterTypes.join(', ')}): ${returnType}`;
}
