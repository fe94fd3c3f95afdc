// What an author declared, as text that is equal for two builds of the same source.

import { ClauseKind, InstructionReader } from '../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../metadata/opcodes.ts';
import { rowOf } from '../metadata/schema.ts';
import type { Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { StableNames, withoutFileHash } from './stable-names.ts';

const VARIABLE_ACCESS = /^((?:ld|st)(?:loc|arg)a?)(?:\.(\d))?$/;

export interface Fingerprint {
  /** Null for the assembly itself. */
  readonly symbol: TypeDef | Member | null;
  readonly text: string;
}

/** By the stable name of what they describe. */
export type Fingerprints = Map<string, Fingerprint>;

export function isAuthored(def: TypeDef): boolean {
  if (withoutFileHash(def.metadataName).startsWith('<') || def.hasAttribute('Microsoft.CodeAnalysis.EmbeddedAttribute')) return false;
  return def.declaring === null || isAuthored(def.declaring);
}

/** Two `file` types may share a name. */
export function addFingerprint(prints: Fingerprints, name: string, symbol: Fingerprint['symbol'], text: string): void {
  const other = prints.get(name);
  prints.set(name, other === undefined ? { symbol, text } : { symbol: other.symbol, text: [other.text, text].sort().join('') });
}

/**
 * The IL of each method that an author declared, followed by that of the lambdas, local functions and state machines it reaches.
 * Token values, local slots, short opcodes, `nop` and the numbers in generated names are left out.
 */
export function methodFingerprints(module: Module): Fingerprints {
  const names = new StableNames(module);
  const prints: Fingerprints = new Map();
  for (const method of module.allTypes.filter(isAuthored).flatMap((def) => def.methods)) {
    if (!method.hasBody || (method.name.startsWith('<') && method.name !== '<Main>$')) continue;
    const ordinals = new Map<string, number>();
    const reached = new Set([method.token]);
    const bodies: string[] = [];
    for (const token of reached) {
      bodies.push(names.renumber(bodyText(module.methodDef(rowOf(token)), names), ordinals, (next) => reached.add(next)));
    }
    addFingerprint(prints, names.of(method.token), method, bodies.join('-- generated\n'));
  }
  return prints;
}

function bodyText(method: Method, names: StableNames): string {
  const { code, clauses, localsToken } = method.readBody();
  const localTypes = names.localTypes(localsToken);
  const locals = new Map<number, number>();
  const indexAt = new Int32Array(code.length + 1);
  const instructions: { text: string; targets: readonly number[] }[] = [];

  const variable = (operation: string, slot: number): string => {
    if (operation.includes('arg')) return `${operation} ${slot}`;
    if (locals.has(slot)) return `${operation} ${locals.get(slot)}`;
    locals.set(slot, locals.size);
    return `${operation} ${locals.size - 1} ${localTypes[slot]}`;
  };
  for (const reader = new InstructionReader(code); reader.next(); ) {
    indexAt[reader.offset] = instructions.length;
    if (reader.opcode === Opcode.Nop) continue;
    const operation = mnemonic(reader.opcode).replace(/\.s$/, '');
    const access = VARIABLE_ACCESS.exec(operation);
    const isBranch = reader.kind === OperandKind.Branch || reader.kind === OperandKind.ShortBranch;
    instructions.push({
      text: access ? variable(access[1], Number(access[2] ?? reader.operand)) : operation + operandText(reader, method.module, names),
      targets: isBranch ? [reader.operand] : reader.kind === OperandKind.Switch ? reader.targets : [],
    });
  }
  indexAt[code.length] = instructions.length;

  const distance = (from: number, target: number): string => ` ${indexAt[target] < from ? '' : '+'}${indexAt[target] - from}`;
  const range = (start: number, end: number): string => `${indexAt[start]}..${indexAt[end]}`;
  return [
    ...instructions.map(({ text, targets }, index) => `${text}${targets.map((target) => distance(index, target)).join('')}\n`),
    ...clauses.map((clause) => {
      const caught = clause.kind === ClauseKind.Catch ? ` ${names.of(clause.tokenOrFilter)}` : '';
      return `try ${range(clause.tryStart, clause.tryEnd)} ${ClauseKind[clause.kind]} ${range(clause.handlerStart, clause.handlerEnd)}${caught}\n`;
    }),
  ].join('');
}

function operandText(reader: InstructionReader, module: Module, names: StableNames): string {
  switch (reader.kind) {
    case OperandKind.None:
    case OperandKind.Branch:
    case OperandKind.ShortBranch:
    case OperandKind.Switch:
      return '';
    case OperandKind.Int8:
    case OperandKind.Int32:
      return ` ${reader.operand}`;
    case OperandKind.Int64:
    case OperandKind.Float32:
    case OperandKind.Float64:
      return Object.is(reader.wide, -0) ? ' -0' : ` ${reader.wide}`;
    case OperandKind.String:
      return ` ${JSON.stringify(module.metadata.userString(reader.operand))}`;
    default:
      return ` ${names.of(reader.operand)}`;
  }
}
