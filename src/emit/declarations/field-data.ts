// A mapped field has its first value as bytes in the image. C# cannot declare one, so an initializer gives it that value.

import { dataSize, readValue } from '../../compiler/mapped-data.ts';
import { cast, comment, invoke, Kind, keywordCall, literal, member, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import { targetOf } from '../../symbols/target.ts';
import { constant } from '../constants.ts';
import type { FileScope } from '../file-scope.ts';
import { frameworkType } from './attribute-syntax.ts';
import { attributeList } from './attributes.ts';
import { reportMismatch } from './failures.ts';
import { COMPILER_SERVICES, INTEROP, pseudo } from './pseudo-attributes.ts';

const BYTES_PER_LINE = 32;

function hex(byte: number): string {
  return byte.toString(16).toUpperCase().padStart(2, '0');
}

/** Null where the field's size is not known, or the image ends before it does. */
export function bytesOf(field: Field): Uint8Array | null {
  const { data } = field;
  const size = dataSize(field);
  return data !== null && size > 0 && size <= data.remaining ? data.take(size) : null;
}

export function byteArray(scope: FileScope, bytes: Uint8Array): Syntax {
  const spellings: Syntax[] = [];
  for (const byte of new Set(bytes)) spellings[byte] = literal(`0x${hex(byte)}`);
  const elements = syntax(
    Kind.Initializer,
    Array.from(bytes, (byte) => spellings[byte]),
  );
  return syntax(Kind.NewArray, [scope.type(scope.context.system.type(Known.Byte)), syntax(Kind.Arguments, [NONE]), elements], 'new');
}

/** What goes before the declaration of a mapped field, and its initializer. */
export function mappedValue(scope: FileScope, field: Field): { before: Syntax[]; value: Syntax } {
  const { type, data } = field;
  const bytes = bytesOf(field);
  if (type.def) scope.refer(type.def);
  if (bytes === null || data === null)
    return { before: [reportMismatch(scope, field, 'the field starts with data from the image')], value: NONE };
  if (scope.context.settings.isLoweredView) return { before: [dataComment(bytes)], value: NONE };
  if (sizeOfCode(type.code) > 0) return { before: [], value: constant(scope, readValue(data, type.code), type) };
  // Code may keep a pointer to it, so it must not move.
  const before = [attributeList(pseudo(scope, COMPILER_SERVICES, 'FixedAddressValueType'))];
  return { before, value: structOf(scope, field, byteArray(scope, bytes)) };
}

function structOf(scope: FileScope, { type }: Field, array: Syntax): Syntax {
  const interop = (typeName: string, memberName: string, ...typeArguments: Syntax[]): Syntax =>
    member(scope.typeAsReceiver(frameworkType(scope, INTEROP, typeName).type), name(memberName, null, typeArguments));
  const hasSpans = targetOf(scope.context.system.main).family === 'core' && !frameworkType(scope, INTEROP, 'MemoryMarshal').isMissing;
  if (hasSpans) return invoke(interop('MemoryMarshal', 'Read', scope.type(type)), [array]);
  const pinned = invoke(interop('GCHandle', 'Alloc'), [array, interop('GCHandleType', 'Pinned')]);
  const address = invoke(member(pinned, name('AddrOfPinnedObject')), []);
  return cast(scope.type(type), invoke(interop('Marshal', 'PtrToStructure'), [address, keywordCall('typeof', scope.type(type))]));
}

function dataComment(bytes: Uint8Array): Syntax {
  return comment(`Initial data:${Array.from(bytes, (byte, i) => (i % BYTES_PER_LINE === 0 ? '\n' : ' ') + hex(byte)).join('')}`);
}
