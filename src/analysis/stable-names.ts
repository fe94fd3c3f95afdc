// Names for what tokens refer to, free of all that a compiler may choose anew in each build.

import { TypeFlags } from '../metadata/flags.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import {
  type ArrayShape,
  ElementType,
  readSignature,
  readType,
  readTypes,
  type Signature,
  SignatureHeader,
  type TypeBuilder,
} from '../metadata/signatures.ts';
import { Field, type Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';

export type Definition = TypeDef | Method | Field;

const FILE_LOCAL_PREFIX = /(?:<|_003C)\w*?(?:>|_003E)F[0-9A-F]{32,}__/g;
/** Closures, caches, state machines, data and synthesised delegates: their names and their fields' hold counters or hashes. */
const NUMBERED_TYPE =
  /^<(?:>c(?:$|__)|>o__|>O|.*>O__\d|.*>d(?:__\d+)?(?:`\d+)?$|>[fF]__AnonymousDelegate|>[AF]\{|(?:[^<>]*><)?PrivateImplementationDetails>)|^__StaticArrayInitTypeSize=/;
const NUMBERED_METHOD = /^<.*>[bg]__|^<>m__Finally|^<>n__\d/;
const INLINE_ARRAY = /^<>y__InlineArray(\d+)`1$/;
const COMPILER_ATTRIBUTE = /^(?:System\.Runtime\.CompilerServices|Microsoft\.CodeAnalysis)\.\w+Attribute$/;

/** A generated symbol stands in a name as its token between two control characters, until the comparison gives it a number. */
const PLACEHOLDER = /\cA(\d+)\cB/g;

/** A name that `plainName` need not look into. Nearly all are. */
const ORDINARY_NAME = /^[\w.`+]*$/;

const authoredTypes = new WeakMap<TypeDef, boolean>();

export function withoutFileHash(name: string): string {
  return name.replace(FILE_LOCAL_PREFIX, '');
}

/** A name from metadata, made unable to pass for a placeholder or for another line. */
export function plainName(name: string): string {
  if (ORDINARY_NAME.test(name) && !name.includes('_003C')) return name;
  return withoutFileHash(name)
    .replaceAll('global::', '')
    .replace(/[\p{Cc}\\]/gu, (char) => `\\${char.charCodeAt(0)};`);
}

/** An attribute that the compiler declares for its own use, where the framework lacks it. */
export function isEmbeddedAttribute(def: TypeDef): boolean {
  return def.hasAttribute('Microsoft.CodeAnalysis.EmbeddedAttribute') && COMPILER_ATTRIBUTE.test(def.fullName);
}

export function isAuthored(def: TypeDef): boolean {
  let answer = authoredTypes.get(def);
  if (answer === undefined) {
    const isCompilers = withoutFileHash(def.metadataName).startsWith('<') || isEmbeddedAttribute(def);
    answer = !isCompilers && (def.declaring === null || isAuthored(def.declaring));
    authoredTypes.set(def, answer);
  }
  return answer;
}

/** Whether its name tells nothing, so that two builds are matched by where they use it. */
export function isNumbered(symbol: Definition): boolean {
  if (symbol instanceof Method) return NUMBERED_METHOD.test(symbol.name) && !symbol.isVirtual;
  if (symbol instanceof Field) return isNumbered(symbol.declaring);
  return !isAuthored(symbol) && NUMBERED_TYPE.test(withoutFileHash(symbol.metadataName));
}

/** Whether it is compared as a part of the code that uses it. The first type, `<Module>`, is used by the runtime. */
export function isGenerated(symbol: Definition): boolean {
  const def = symbol instanceof TypeDef ? symbol : symbol.declaring;
  return (rowOf(def.token) !== 1 && !isAuthored(def)) || (symbol instanceof Method && isNumbered(symbol));
}

/** The compiler declares these for itself where the framework has none. Gives the framework's name for one that is as it should be. */
export function inlineArrayName(def: TypeDef): string | null {
  const length = INLINE_ARRAY.exec(def.metadataName)?.[1];
  if (!length || def.isMissing || def.declaring || !def.isValueType || def.methods.length + def.interfaces.length > 0) return null;
  const [field, another] = def.fields;
  const hasLayout = def.flags & TypeFlags.ExplicitLayout || def.module.metadata.rowWhere(Col.ClassLayoutParent, def.token) > 0;
  const stated = def.attribute('System.Runtime.CompilerServices.InlineArrayAttribute')?.args[0]?.value;
  const isPlain = !hasLayout && !another && field?.type === def.type.args[0] && !field.isStatic && stated === Number(length);
  return isPlain ? `System.Runtime.CompilerServices.InlineArray${length}\`1` : null;
}

export function hasPlaceholder(text: string): boolean {
  return text.includes('\u0001');
}

export function replacePlaceholders(text: string, replacement: (token: number) => string): string {
  return hasPlaceholder(text) ? text.replace(PLACEHOLDER, (_, token: string) => replacement(Number(token))) : text;
}

export function placeholderOf({ token }: Definition): string {
  return `\u0001${token}\u0002`;
}

export class StableNames {
  private readonly module: Module;
  private readonly names = new Map<number, string>();
  /** By their places in the blob heap, which all the rows with one signature share. */
  private readonly signatures = new Map<number, string>();
  private readonly builder: TypeBuilder<string> = {
    primitive: (code) => `System.${ElementType[code]}`,
    named: (token) => this.of(token),
    instance: (generic, args) => `${generic}<${args.join(', ')}>`,
    parameter: (index, ofMethod) => `${ofMethod ? '!!' : '!'}${index}`,
    vector: (element) => `${element}[]`,
    array: (element, shape) => `${element}[${shapeText(shape)}]`,
    pointer: (element) => `${element}*`,
    byRef: (element) => `${element}&`,
    pinned: (element) => `${element} pinned`,
    modified: (type, modifier, isRequired) => `${type} ${isRequired ? 'modreq' : 'modopt'}(${this.of(modifier)})`,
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

  signatureAt(column: Col, row: number): string {
    const md = this.module.metadata;
    const place = md.get(column, row);
    let text = this.signatures.get(place);
    if (text === undefined) {
      text = signatureText(readSignature(md.blob(column, row), this.builder));
      this.signatures.set(place, text);
    }
    return text;
  }

  localTypes(token: number): string[] {
    if (token === 0) return [];
    const reader = this.module.metadata.blob(Col.StandAloneSigSignature, rowOf(token));
    reader.skip(1);
    return readTypes(reader, this.builder);
  }

  /** What a placeholder stands for. */
  definitionAt(token: number): Definition {
    const table = tableOf(token);
    const row = rowOf(token);
    return table === Table.TypeDef
      ? this.module.typeDef(row)
      : table === Table.Field
        ? this.module.fieldDef(row)
        : this.module.methodDef(row);
  }

  /** The generated method or field behind a token, if it is one. */
  generatedMember(token: number): Method | Field | null {
    if (!hasPlaceholder(this.of(token))) return null;
    const { definition } = this.module.member(token, NO_TYPES, NO_TYPES);
    return definition.module === this.module && !definition.isMissing && isGenerated(definition) ? definition : null;
  }

  private read(token: number): string {
    const { module } = this;
    const md = module.metadata;
    const row = rowOf(token);
    switch (tableOf(token)) {
      case Table.TypeDef:
        return this.definitionName(module.typeDef(row));
      case Table.TypeRef: {
        const [scope, name] = [md.token(Col.TypeRefScope, row), plainName(module.typeNameAt(token))];
        return tableOf(scope) === Table.TypeRef ? `${this.of(scope)}/${name}` : name;
      }
      case Table.TypeSpec:
        return readType(md.blob(Col.TypeSpecSignature, row), this.builder);
      case Table.MethodDef: {
        const method = module.methodDef(row);
        return `${this.of(method.declaring.token)}::${memberName(method)}${this.signatureAt(Col.MethodDefSignature, row)}`;
      }
      case Table.Field: {
        const field = module.fieldDef(row);
        return `${this.of(field.declaring.token)}::${memberName(field)}${this.signatureAt(Col.FieldSignature, row)}`;
      }
      case Table.MemberRef:
        return `${this.of(md.token(Col.MemberRefClass, row))}::${this.referenceName(token)}${this.signatureAt(Col.MemberRefSignature, row)}`;
      case Table.MethodSpec: {
        const reader = md.blob(Col.MethodSpecInstantiation, row);
        reader.skip(1);
        return this.builder.instance(this.of(md.token(Col.MethodSpecMethod, row)), readTypes(reader, this.builder));
      }
      case Table.StandAloneSig:
        return this.signatureAt(Col.StandAloneSigSignature, row);
      case Table.ModuleRef:
        return `module ${plainName(md.string(Col.ModuleRefName, row))}`;
      default:
        return Table[tableOf(token)];
    }
  }

  private definitionName(def: TypeDef): string {
    if (isNumbered(def)) return placeholderOf(def);
    const standard = inlineArrayName(def);
    if (standard) return standard;
    const mark = isGenerated(def) && !isEmbeddedAttribute(def) ? placeholderOf(def) : '';
    if (def.metadataName.startsWith('<>f__AnonymousType'))
      return `{${def.properties.map(({ name }) => plainName(name)).join(', ')}}${mark}`;
    return (def.declaring ? `${this.of(def.declaring.token)}/${plainName(def.metadataName)}` : plainName(def.fullName)) + mark;
  }

  private referenceName(token: number): string {
    const { module } = this;
    const parent = module.metadata.token(Col.MemberRefClass, rowOf(token));
    const name = module.metadata.string(Col.MemberRefName, rowOf(token));
    const isOwn = tableOf(parent) === Table.TypeDef || tableOf(parent) === Table.TypeSpec;
    if (!isOwn || !(NUMBERED_METHOD.test(name) || hasPlaceholder(this.of(parent)))) return plainName(name);
    const { definition } = module.member(token, NO_TYPES, NO_TYPES);
    return definition.module === module && !definition.isMissing ? memberName(definition) : plainName(name);
  }
}

/** An explicit implementation in a state machine has type arguments in its name, which its signature and its override tell too. */
export function generatedName({ name, declaring }: Member): string {
  return plainName(isNumbered(declaring) ? name.replace(/(?<=\w)<.*>\./s, '<>.') : name);
}

function memberName(member: Method | Field): string {
  if (!isGenerated(member) || isEmbeddedAttribute(member.declaring)) return plainName(member.name);
  return (isNumbered(member) ? '' : generatedName(member)) + placeholderOf(member);
}

function shapeText({ rank, sizes, lowerBounds }: ArrayShape): string {
  return `rank ${rank}${sizes.length > 0 ? ` sizes ${sizes}` : ''}${lowerBounds.some((bound) => bound !== 0) ? ` from ${lowerBounds}` : ''}`;
}

/** The usual instance method has no word for its convention. */
function signatureText({ header, genericArity, parameterTypes, returnType, requiredCount }: Signature<string>): string {
  if (header === SignatureHeader.Field) return `: ${returnType}`;
  const convention = header & ~(SignatureHeader.HasThis | SignatureHeader.Generic | (header & 1 ? 0 : SignatureHeader.Property));
  const words = `${header & SignatureHeader.HasThis ? '' : ' static'}${convention ? ` convention ${convention}` : ''}`;
  const parameters = requiredCount < parameterTypes.length ? parameterTypes.toSpliced(requiredCount, 0, '...') : parameterTypes;
  return `${genericArity > 0 ? `\`${genericArity}` : ''}(${parameters.join(', ')}): ${returnType}${words}`;
}
