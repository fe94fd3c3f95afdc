// Text that a body keeps in a byte or char array, and not in a string.

import { dataSize } from '../compiler/mapped-data.ts';
import { decodeUtf16 } from '../metadata/blob.ts';
import { InstructionReader, stridesUpTo } from '../metadata/method-body.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { isText, textsIn } from '../metadata/text-in-data.ts';
import type { Module } from '../symbols/module.ts';
import { forEachBody } from './scanning.ts';

type Found = (text: string, method: number, offset: number) => void;

/** An array that is filled one element at a time. */
interface Filled {
  readonly offset: number;
  readonly values: number[];
  readonly isChars: boolean;
}

function fillsArray(opcode: Opcode): boolean {
  return opcode === Opcode.StelemI1 || opcode === Opcode.StelemI2 || opcode === Opcode.Ldtoken || opcode === Opcode.Ldsflda;
}

const TO_FILLING = stridesUpTo(fillsArray);

function mayHoldArray(code: Uint8Array): boolean {
  for (const il = new InstructionReader(code); il.seek(TO_FILLING); ) if (fillsArray(il.opcode)) return true;
  return false;
}

function textsOf(bytes: Uint8Array, isChars: boolean): string[] {
  const chars = isChars ? decodeUtf16(bytes, 0, bytes.length) : '';
  return isText(chars) ? [chars] : textsIn(bytes);
}

function mappedBytes(module: Module, token: number): Uint8Array | null {
  if (tableOf(token) !== Table.Field || module.metadata.rowWhere(Col.FieldRvaField, token) === 0) return null;
  const field = module.fieldDef(rowOf(token));
  const { data } = field;
  return data?.take(Math.min(dataSize(field), data.remaining)) ?? null;
}

/** A compiler copies a longer array from data in the image. It fills a short one, as obfuscators do any, with a store for each element. */
export function scanArrays(module: Module, found: Found): void {
  const byField = new Map<number, readonly string[]>();
  forEachBody(module, ({ code }, method) => {
    if (!mayHoldArray(code)) return;
    const arrays: Filled[] = [];
    let constant: number | null = null;
    for (const il = new InstructionReader(code); il.next(); ) {
      const { opcode, operand, offset } = il;
      if (opcode === Opcode.Newarr) arrays.push({ offset, values: [], isChars: module.typeNameAt(operand) === 'System.Char' });
      else if (constant !== null && (opcode === Opcode.StelemI1 || opcode === Opcode.StelemI2)) arrays.at(-1)?.values.push(constant);
      else if (opcode === Opcode.Ldtoken || opcode === Opcode.Ldsflda) {
        const bytes = byField.has(operand) ? null : mappedBytes(module, operand);
        if (bytes) byField.set(operand, textsOf(bytes, arrays.at(-1)?.isChars === true));
        for (const text of byField.get(operand) ?? []) found(text, method, offset);
      }
      const isConstant = opcode >= Opcode.LdcI4M1 && opcode <= Opcode.LdcI4;
      constant = !isConstant ? null : opcode < Opcode.LdcI4S ? opcode - Opcode.LdcI40 : operand;
    }
    for (const { offset, values, isChars } of arrays) {
      const bytes = isChars ? new Uint8Array(Uint16Array.from(values).buffer) : Uint8Array.from(values);
      if (values.length > 0) for (const text of textsOf(bytes, isChars)) found(text, method, offset);
    }
  });
}
