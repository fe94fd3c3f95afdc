// Constants and enum members that went or changed. IL has only their values, so a use is told by the value and is never sure.

import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, Table } from '../../metadata/schema.ts';
import type { AttributeValue } from '../../symbols/attributes.ts';
import { Attribute } from '../../symbols/attributes.ts';
import type { Field } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { breaksOf, Concern, constantOf } from '../breaking.ts';
import type { Spot } from '../linking/uses.ts';
import { isVisible } from '../outline.ts';
import { forEachBody, forEachRow } from '../scanning.ts';

export interface ChangedConstant {
  readonly field: Field;
  readonly reason: string;
}

interface Literal extends Spot {
  readonly value: unknown;
  /** Known for an attribute's argument. */
  readonly type?: TypeDef | null;
}

/** A `switch` does not name the values that it tells apart, and a test against 0 is a plain branch. */
const ANY_VALUE = Symbol();
const ZERO_TEST = Symbol();
const ZERO_TESTS = [Opcode.Brfalse, Opcode.BrfalseS, Opcode.Brtrue, Opcode.BrtrueS];
/** Numbers below this are in all code, so they tell nothing of a constant that is not an enum's. */
const MIN_TELLING_NUMBER = 3;

export function changedConstants(old: TypeDef, fresh: TypeDef | null): ChangedConstant[] {
  return old.fields.flatMap((field) => {
    if (!field.isConst || !isVisible(field)) return [];
    const twin = fresh?.fieldNamed(field.name);
    if (!twin || !isVisible(twin)) return { field, reason: 'it is gone' };
    if (twin.isConst && `${constantOf(field)}` !== `${constantOf(twin)}`)
      return { field, reason: `its value changed from ${constantOf(field)} to ${constantOf(twin)}, and built code keeps the old one` };
    return breaksOf(field, twin).flatMap(({ concern, reason }) => (concern === Concern.Source ? { field, reason } : []));
  });
}

function valueAt(il: InstructionReader, { metadata }: Module): unknown {
  const { opcode } = il;
  if (opcode === Opcode.Ldstr) return metadata.userString(il.operand);
  if (opcode >= Opcode.LdcI4M1 && opcode <= Opcode.LdcI4) return opcode < Opcode.LdcI4S ? opcode - Opcode.LdcI40 : il.operand;
  if (opcode >= Opcode.LdcI8 && opcode <= Opcode.LdcR8) return il.wide;
  return opcode === Opcode.Switch ? ANY_VALUE : ZERO_TESTS.includes(opcode) ? ZERO_TEST : undefined;
}

export function literalsIn(module: Module): Literal[] {
  const literals: Literal[] = [];
  forEachBody(module, ({ code }, holder) => {
    for (const il = new InstructionReader(code); il.next(); ) {
      const value = valueAt(il, module);
      if (value !== undefined) literals.push({ module, holder, offset: il.offset, value });
    }
  });
  forEachRow(module, Table.CustomAttribute, (row) => {
    const { args, named, typeName } = new Attribute(module, row);
    const holder = module.metadata.token(Col.CustomAttributeParent, row);
    const add = ({ value, type }: AttributeValue): unknown =>
      Array.isArray(value) ? value.forEach(add) : literals.push({ module, holder, offset: -1, value, type: type.def });
    if (!/^System\.(Runtime|Reflection|Diagnostics)\./.test(typeName)) [...args, ...named].forEach(add);
  });
  return literals;
}

/** A whole method stands for its statements where there is no PDB, and where the spot is its signature or its locals. */
function statementOf({ module, holder, offset }: Spot): string {
  const { pdb } = module.symbols;
  const start = pdb && offset >= 0 ? pdb.lines(holder).findLast((point) => point.offset <= offset)?.offset : undefined;
  return `${holder} ${start}`;
}

/** `mentions` are the spots that use the field's type. An enum's member can only be meant in the statements that have one. */
export function spotsWithValue(field: Field, literals: readonly Literal[], mentions: readonly Spot[]): Spot[] {
  const constant = constantOf(field);
  const { declaring } = field;
  const isEqual = (value: unknown): boolean =>
    typeof constant === 'string' || typeof value === 'string'
      ? value === constant
      : typeof value !== 'symbol' && Number(value) === Number(constant);
  if (!declaring.isEnum) {
    const isTelling =
      typeof constant === 'string'
        ? constant !== ''
        : !Number.isInteger(Number(constant)) || Math.abs(Number(constant)) >= MIN_TELLING_NUMBER;
    return isTelling ? literals.filter(({ value }) => isEqual(value)) : [];
  }
  const bits = declaring.hasAttribute('System.FlagsAttribute') ? Number(constant) : 0;
  const holds = (value: unknown): boolean =>
    isEqual(value) ||
    value === (Number(constant) === 0 ? ZERO_TEST : null) ||
    value === ANY_VALUE ||
    (bits !== 0 && typeof value === 'number' && (value & bits) === bits);
  const statements = new Set(mentions.map(statementOf));
  const isNearMention = (spot: Spot): boolean => statements.has(statementOf(spot)) || statements.has(statementOf({ ...spot, offset: -1 }));
  const methods = new Set(mentions.map(({ holder }) => holder));
  const isOfEnum = (literal: Literal): boolean =>
    literal.type === undefined ? methods.has(literal.holder) && isNearMention(literal) : literal.type === declaring;
  return literals.filter((literal) => holds(literal.value) && isOfEnum(literal));
}
