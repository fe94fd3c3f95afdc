// Whether a tool has renamed what the compiler generated. Without proof of that, a class with a closure's shape is a person's.

import { forEachRow } from '../../analysis/scanning.ts';
import { hasGeneratedName } from '../../compiler/names/types.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { Access, TypeFlags } from '../../metadata/flags.ts';
import type { Metadata } from '../../metadata/metadata.ts';
import { Col, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { Member } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { isolatedModule } from '../../symbols/type-system.ts';
import { hasUnreadableNames, isUnreadable } from '../unreadable.ts';
import { Kind, kindByDeclaration } from './declarations.ts';

const WORD = /[A-Z]?[a-z]{2,}/g;
const VOWEL = /[aeiouy]/i;
/** Tools that clean up after an obfuscator give such names. */
const NUMBERED_WORD = /^[A-Za-z]+_?\d+$/;
/** Compilers' names, and what a decompiler makes of them. */
const FROM_COMPILER = /[<$@]|_003C/;
const OPENING_BRACKET = 0x3c;
const TELLING_FLAGS = TypeFlags.VisibilityMask | TypeFlags.LayoutMask | TypeFlags.Sealed | TypeFlags.Abstract;
/** An obfuscator renames most generated types. Where nearly all have their names, the few odd ones are a person's. */
const MAX_INTACT_PER_SUSPECT = 8;

/** True of `a`, `aB`, `x7Qz` and `Class12`, and false of `Node` and `IOQueue`. */
export function tellsNothing(name: string): boolean {
  if (isUnreadable(name)) return true;
  if (FROM_COMPILER.test(name)) return false;
  const words = (name.match(WORD) ?? []).filter((word) => VOWEL.test(word));
  return name.length < 4 || NUMBERED_WORD.test(name) || words.join('').length < 0.7 * name.length;
}

function extendsObjectOrValueType(md: Metadata, row: number): boolean {
  const base = md.token(Col.TypeDefExtends, row);
  const name = tableOf(base) === Table.TypeRef ? md.string(Col.TypeRefName, rowOf(base)) : '';
  return name === 'Object' || name === 'ValueType';
}

/** The rows of the types that have a generated type's flags and base, and a name that tells nothing. It makes no symbols. */
function suspectRows({ metadata: md }: AssemblyFile): number[] {
  const rows: number[] = [];
  const heap = md.stream('#Strings');
  let intactCount = 0;
  for (let row = md.rowCount(Table.TypeDef); row > 1 && heap !== null; row--) {
    const flags = md.get(Col.TypeDefFlags, row) & TELLING_FLAGS;
    const isPrivate = (flags & ~TypeFlags.Abstract) === (TypeFlags.NestedPrivate | TypeFlags.Sealed);
    if (!isPrivate && flags !== TypeFlags.Sealed) continue;
    if (heap.bytes[heap.position + md.get(Col.TypeDefName, row)] === OPENING_BRACKET) intactCount++;
    else if (extendsObjectOrValueType(md, row)) {
      const name = md.passingString(Col.TypeDefName, row);
      if ((isPrivate || name.length < 4 || name.includes('`')) && tellsNothing(name.replace(/`\d+$/, ''))) rows.push(row);
    }
  }
  return intactCount > MAX_INTACT_PER_SUSPECT * rows.length ? [] : rows;
}

/** Whether C# cannot declare it, or nobody would. */
function provesRenaming(def: TypeDef): boolean {
  const kind = kindByDeclaration(def);
  if (kind === null) return false;
  if (def.isCompilerGenerated || kind === Kind.Machine || kind === Kind.Anonymous || kind === Kind.Data) return true;
  if (kind === Kind.Singleton && def.flags & TypeFlags.Serializable && def.fields.length > 1) return true;
  // Roslyn passes a private struct to an internal method. Obfuscators drop parameters' names, and use one name twice in a scope.
  if (
    def.declaring?.methods.some(
      (method) => method.access === Access.Internal && method.parameterTypes.some((type) => type.isByRef && type.element.def === def),
    )
  )
    return true;
  if (def.methods.some(({ parameters }) => parameters.some(({ name }) => name === ''))) return true;
  return def.declaring?.membersNamed(def.name).length !== 1 || def.membersNamed(def.name).length > 0;
}

export class Evidence {
  /** The assembly without its references, so that the answers do not depend on which are found. */
  readonly module: Module;
  /** Whether the tool has left `[CompilerGenerated]` in place. What lacks it is then a person's. */
  readonly keepsMarks: boolean;

  constructor(module: Module) {
    this.module = module;
    let keepsMarks = false;
    forEachRow(module, Table.TypeDef, (row) => {
      const def = module.typeDef(row);
      keepsMarks ||= (def.declaring !== null && def.isCompilerGenerated) || def.fields.some((field) => field.isCompilerGenerated);
    });
    this.keepsMarks = keepsMarks;
  }

  /** Whether it may be the compiler's, under another name. */
  isDisguised(symbol: TypeDef | Member): boolean {
    if (hasGeneratedName(symbol)) return false;
    if (!symbol.isCompilerGenerated) return !this.keepsMarks && tellsNothing(symbol.name);
    return symbol instanceof TypeDef ? !FROM_COMPILER.test(symbol.name) || isUnreadable(symbol.name) : tellsNothing(symbol.name);
  }
}

/** An assembly that only refers to such names is not obfuscated itself. */
function declaresUnreadableNames({ metadata: md }: AssemblyFile): boolean {
  for (const column of [Col.TypeDefName, Col.FieldName, Col.MethodDefName])
    for (let row = md.rowCount(column >> 4); row > 0; row--) if (isUnreadable(md.passingString(column, row))) return true;
  return false;
}

function gather(file: AssemblyFile): Evidence | null {
  try {
    if (hasUnreadableNames(file) && declaresUnreadableNames(file)) return new Evidence(isolatedModule(file));
    const rows = suspectRows(file);
    const module = rows.length === 0 ? null : isolatedModule(file);
    return module && rows.some((row) => provesRenaming(module.typeDef(row))) ? new Evidence(module) : null;
  } catch (error) {
    if (error instanceof BadImageError) return null;
    throw error;
  }
}

const gathered = new WeakMap<AssemblyFile, Evidence | null>();

/** Null for an ordinary assembly. */
export function evidenceOfRenaming(file: AssemblyFile): Evidence | null {
  if (!gathered.has(file)) gathered.set(file, gather(file));
  return gathered.get(file) ?? null;
}
