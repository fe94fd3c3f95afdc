// Turns the origins of a C# text into the plain data by which the page links it to instructions.

import { type OriginSpan, Role } from '../../analysis/origins/index.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { type InstructionKey, instructionKey, type Links, NO_UNIT } from '../model.ts';

/** A statement's instructions include those of its expressions and clauses, but not those of the statements in its blocks. */
function isPartOfParent({ role, parent, declared }: OriginSpan): boolean {
  if (parent === null || parent.role === Role.Block) return false;
  return role === Role.Declaration ? parent.declared !== null && parent.declared.declaring === declared?.declaring : role > Role.Statement;
}

/** The spans are in order of their starts, outer ones first. */
export function linksOf(spans: readonly OriginSpan[]): Links {
  const indexes = new Map(spans.map((span, unit) => [span, unit]));
  const keys: InstructionKey[] = [];
  const owners: number[] = [];
  for (const [unit, { ranges }] of spans.entries()) {
    for (const { method, start, end } of ranges) {
      const il = new InstructionReader(method.readBody().code);
      for (il.position = start; il.position < end && nextInstruction(il); ) {
        keys.push(instructionKey(method.token, il.offset));
        owners.push(unit);
      }
    }
  }
  return {
    units: Int32Array.from(spans.flatMap(({ start, end }) => [start, end])),
    heads: Int32Array.from(spans.flatMap(({ headStart, headEnd }) => [headStart, headEnd])),
    wholes: Int32Array.from(spans, (span) => (isPartOfParent(span) ? (indexes.get(span.parent as OriginSpan) ?? NO_UNIT) : NO_UNIT)),
    keys: Float64Array.from(keys),
    owners: Int32Array.from(owners),
  };
}

/** A method that could not be decompiled may end in damaged IL. */
function nextInstruction(il: InstructionReader): boolean {
  try {
    return il.next();
  } catch {
    return false;
  }
}
