import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadImageError, BlobReader, decodeUtf16 } from '../../src/metadata/blob.ts';
import { readMarshalling } from '../../src/metadata/marshalling.ts';
import { InstructionReader } from '../../src/metadata/method-body.ts';
import { readSignature, readType } from '../../src/metadata/signatures.ts';

const SEEDED = { seed: 1, numRuns: 500 };
const reader = (bytes) => new BlobReader(Uint8Array.from(bytes));

function pack(value, size = value < 0x80 ? 1 : value < 0x4000 ? 2 : 4) {
  if (size === 1) return [value];
  return size === 2 ? [0x80 | (value >> 8), value & 0xff] : [0xc0 | (value >> 24), (value >> 16) & 0xff, (value >> 8) & 0xff, value & 0xff];
}

function packSigned(value) {
  const [size, bits] = value >= -0x40 && value < 0x40 ? [1, 6] : value >= -0x2000 && value < 0x2000 ? [2, 13] : [4, 28];
  return pack(((value & ((1 << bits) - 1)) << 1) | (value < 0 ? 1 : 0), size);
}

const packToken = (token) => pack(((token & 0xffffff) << 2) | [2, 1, 0x1b].indexOf(token >>> 24));

/** Builds the bytes that it was read from. */
const encoder = {
  primitive: (code) => [code],
  named: (token, isValueType) => [isValueType ? 0x11 : 0x12, ...packToken(token)],
  instance: (generic, args) => [0x15, ...generic, ...pack(args.length), ...args.flat()],
  parameter: (index, ofMethod) => [ofMethod ? 0x1e : 0x13, ...pack(index)],
  vector: (element) => [0x1d, ...element],
  array: (element, { rank, sizes, lowerBounds }) =>
    [0x14, element, rank, sizes.length, sizes.map((size) => pack(size)), lowerBounds.length, lowerBounds.map(packSigned)].flat(2),
  pointer: (element) => [0x0f, ...element],
  byRef: (element) => [0x10, ...element],
  pinned: (element) => [0x45, ...element],
  modified: (type, token, isRequired) => [isRequired ? 0x1f : 0x20, ...packToken(token), ...type],
  functionPointer: ({ header, returnType, parameterTypes }) => [0x1b, header, parameterTypes.length, returnType, parameterTypes].flat(2),
};

const signed = fc.oneof(fc.integer({ min: -0x2100, max: 0x2100 }), fc.integer({ min: -(2 ** 28), max: 2 ** 28 - 1 }));
const token = fc.tuple(fc.constantFrom(1, 2, 0x1b), fc.nat(0xffffff)).map(([table, row]) => (table << 24) | row);
const few = (item) => fc.array(item, { maxLength: 3 });
const built = (kind, ...parts) => fc.tuple(...parts).map((args) => encoder[kind](...args));
const { type } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 4 },
    built('primitive', fc.oneof(fc.integer({ min: 1, max: 0xe }), fc.constantFrom(0x16, 0x18, 0x19, 0x1c))),
    built('named', token, fc.boolean()),
    built('parameter', fc.nat(0xffff), fc.boolean()),
    built('instance', built('named', token, fc.boolean()), few(tie('type'))),
    ...['vector', 'pointer', 'byRef', 'pinned'].map((kind) => built(kind, tie('type'))),
    built(
      'array',
      tie('type'),
      fc.record({ rank: fc.integer({ min: 3, max: 32 }), sizes: few(fc.nat(1 << 20)), lowerBounds: few(signed) }),
    ),
    built('modified', tie('type'), token, fc.boolean()),
    built(
      'functionPointer',
      fc.record({ header: fc.constantFrom(0, 1, 9, 0x20), returnType: tie('type'), parameterTypes: few(tie('type')) }),
    ),
  ),
}));

test('packed integers read back', () => {
  const unsigned = fc.oneof(fc.nat(0x4100), fc.nat(0x1fffffff));
  const property = fc.property(unsigned, signed, (a, b) => {
    const blob = reader([...pack(a), ...packSigned(b)]);
    expect([blob.compressed(), blob.compressedSigned(), blob.remaining]).toEqual([a, b, 0]);
  });
  fc.assert(property, SEEDED);
});

test('UTF-16 keeps every code unit', () => {
  const property = fc.property(fc.uint16Array(), (units) => {
    expect(decodeUtf16(new Uint8Array(units.buffer), 0, units.byteLength)).toBe(String.fromCharCode(...units));
  });
  fc.assert(property, SEEDED);
});

test('types read back', () => {
  const property = fc.property(type, (bytes) => {
    expect(readType(reader(bytes), encoder)).toEqual(bytes);
  });
  fc.assert(property, SEEDED);
});

test('an endlessly nested type is refused', () => {
  expect(() => readType(reader(new Array(100_000).fill(0x1d)), encoder)).toThrow(BadImageError);
});

test.each([
  ['a signature', (bytes) => readSignature(reader(bytes), encoder)],
  ['a marshalling descriptor', (bytes) => readMarshalling(reader(bytes))],
  [
    'code',
    (bytes) => {
      for (const code = new InstructionReader(Uint8Array.from(bytes)); code.next(); ) expect(code.position).toBeGreaterThan(code.offset);
    },
  ],
])('any bytes read as %s, or fail as a bad image', (_, read) => {
  const property = fc.property(fc.array(fc.oneof(fc.nat(0x45), fc.nat(255)), { maxLength: 30 }), (bytes) => {
    try {
      read(bytes);
    } catch (error) {
      expect(error).toBeInstanceOf(BadImageError);
    }
  });
  fc.assert(property, SEEDED);
});
