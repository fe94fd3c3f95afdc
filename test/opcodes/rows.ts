// ECMA-335 Partition III as a table: each opcode that computes, by the types of its operands.

/** One static method. It is called with every combination of its parameters' edge values. */
export interface Row {
  readonly parameters: readonly string[];
  readonly result: string;
  readonly code: string;
  /** No C# behaves the same, so it must be among the failures. */
  readonly isMarked?: boolean;
}

/** A type, which stands for a parameter, or the instructions that push a constant. */
type Operand = string;

const [I1, U1, I2, I4, U4, I8, U8] = ['int8', 'uint8', 'int16', 'int32', 'uint32', 'int64', 'uint64'];
const [I, U, R4, R8, POINTER, ENUM] = ['native int', 'native uint', 'float32', 'float64', 'int16*', 'valuetype Wide'];
const MINUS_ONE = 'ldc.i4.m1';

const words = (text: string): string[] => text.split(' ');
const isConstant = (operand: Operand): boolean => operand.startsWith('ld');

function row(operands: readonly Operand[], result: string, code: (...loads: string[]) => string): Row {
  const parameters: string[] = [];
  const loads = operands.map((operand) => (isConstant(operand) ? operand : `ldarg ${parameters.push(operand) - 1}`));
  return { parameters, result, code: code(...loads) };
}

function cross<A, B>(first: readonly A[], second: readonly B[], make: (a: A, b: B) => Row): Row[] {
  return first.flatMap((a) => second.map((b) => make(a, b)));
}

/** Two operands, and the type that holds what they give together. */
type Pair = readonly [Operand, Operand, string];

const INTEGER_PAIRS: readonly Pair[] = [
  [I4, U4, I4],
  [U4, U4, I4],
  [U1, I1, I4],
  ['char', 'bool', I4],
  [ENUM, I4, I4],
  [U4, MINUS_ONE, I4],
  [I4, 'ldc.i4.0', I4],
  ['ldc.i4 0x80000000', MINUS_ONE, I4],
  ['ldc.i4 0x7fffffff ldc.i4.1 shl', 'ldc.i4 0x7fffffff neg', I4],
  ['ldc.i8 0x7fffffffffffffff', 'ldc.i8 -2', I8],
  [I8, U8, I8],
  [I, U, I],
  [I4, I, I],
  [U4, I, I],
  [U, I4, I],
  [U, U4, I],
  [I1, U, I],
  [U, ENUM, I],
  [U, MINUS_ONE, I],
  ['ldc.i4.m1 conv.u', 'ldc.i4.m1 conv.i', I],
  [POINTER, U4, I],
  [I4, POINTER, I],
];
const FLOAT_PAIRS: readonly Pair[] = [
  [R4, R4, R8],
  [R4, R8, R8],
  ['ldc.r8 0', 'ldc.r4 0', R8],
];
const OBJECT_PAIRS: readonly Pair[] = [
  ['object', 'ldnull', 'object'],
  ['ldnull', 'object', 'object'],
];

const ARITHMETIC = words('add sub mul div rem');
const ON_INTEGERS = words('div.un rem.un and or xor add.ovf add.ovf.un sub.ovf sub.ovf.un mul.ovf mul.ovf.un');
const BRANCHES = words('beq bne.un bge bgt ble blt bge.un bgt.un ble.un blt.un');
const COMPARISONS = words('ceq cgt clt cgt.un clt.un');
const CONVERSIONS = [
  ...words('i1 u1 i2 u2 i4 u4 i8 u8 i u').flatMap((size) => [`conv.${size}`, `conv.ovf.${size}`, `conv.ovf.${size}.un`]),
  ...['conv.r4', 'conv.r8', 'conv.r.un', 'conv.r.un conv.r4'],
];
const INTEGERS = [I1, 'char', 'bool', I4, U4, ENUM, I8, U8, I, U, POINTER, MINUS_ONE, 'ldc.i8 -4294967297'];
const FLOATS = [R4, R8, 'ldc.r8 300.7', 'ldc.r8 -1e20', 'ldc.r4 3e9 neg'];

function stackType(operand: Operand): string {
  if (/float|ldc\.r|conv\.r/.test(operand)) return R8;
  if (/int64|\.[iu]8/.test(operand)) return I8;
  return /native|\*|conv(\.ovf)?\.[iu](\.un)?$/.test(operand) ? I : I4;
}

const computed = (opcode: string, [a, b, result]: Pair): Row => row([a, b], result, (x, y) => `${x} ${y} ${opcode} ret`);
const compared = (opcode: string, [a, b]: Pair): Row => computed(opcode, [a, b, I4]);
const branched = (opcode: string, [a, b]: Pair): Row => row([a, b], I4, (x, y) => `${x} ${y} ${opcode} T ldc.i4.3 ret T: ldc.i4.7 ret`);

/** Each way in which a value is given to a place of some type, and read back. */
const STORES: readonly ((value: string, type: string) => string)[] = [
  (value, type) => `.locals init (${type} x) ${value} stloc.0 ldloc.0`,
  (value, type) => `${value} call !!0 Helpers::Same<${type}>(!!0)`,
  (value, type) => `${value} stsfld !0 class Cell\`1<${type}>::Shared ldsfld !0 class Cell\`1<${type}>::Shared`,
  (value, type) => `.locals init (${type} x) ldloca 0 ${value} stobj ${type} ldloc.0`,
  // The runtime does not sign-extend an `int32` for an array of native integers, as the standard says that it should.
  (value, type) =>
    `ldc.i4.1 newarr ${type} dup ldc.i4.0 ${value} ${stackType(type) === I ? 'conv.i' : ''} stelem ${type} ldc.i4.0 ldelem ${type}`,
];
const STORED: readonly (readonly [Operand, string])[] = [
  ...[I4, U4, MINUS_ONE, 'ldc.i4 70000'].flatMap((value) => [U1, I2, U4, I, U].map((type) => [value, type] as const)),
  [I1, U4],
  [U, I4],
  [I, U1],
  [R8, R4],
  ['ldc.r8 0.1', R4],
];

/** Types that `++` could step, and how the result is converted back. */
const IN_PLACE: readonly (readonly [string, string])[] = [
  ...[I4, U4, ENUM, I, U, POINTER].map((type) => [type, ''] as const),
  ...['', '.un'].flatMap((sign) => [[I1, `conv.ovf.i1${sign}`] as const, [U1, `conv.ovf.u1${sign}`] as const]),
];

const ACCESSES: readonly (readonly [string, string])[] = [
  ...words('i1 u1').flatMap((size) => [I1, U1, 'bool'].map((type) => [size, type] as const)),
  ...words('i2 u2').flatMap((size) => [I2, 'char'].map((type) => [size, type] as const)),
  ...words('i4 u4').flatMap((size) => [I4, U4, ENUM].map((type) => [size, type] as const)),
  ['i8', U8],
  ['i', U],
];

export const COMPUTING_ROWS: readonly Row[] = [
  ...cross([...ARITHMETIC, ...ON_INTEGERS], INTEGER_PAIRS, computed),
  ...cross(ARITHMETIC, FLOAT_PAIRS, computed),
  ...cross(words('shl shr shr.un'), INTEGERS, (opcode, a) => row([a, U4], stackType(a), (x, y) => `${x} ${y} ldc.i4 31 and ${opcode} ret`)),
  ...cross(words('neg not'), INTEGERS, (opcode, a) => row([a], stackType(a), (x) => `${x} ${opcode} ret`)),
  ...cross(COMPARISONS, [...INTEGER_PAIRS, ...FLOAT_PAIRS, [R8, 'ldc.r8 0', R8] as const], compared),
  ...cross(BRANCHES, [...INTEGER_PAIRS, ...FLOAT_PAIRS], branched),
  ...cross(words('ceq cgt.un clt.un'), OBJECT_PAIRS, compared),
  ...cross(words('beq bne.un bge.un bgt.un ble.un blt.un'), OBJECT_PAIRS, branched),
  ...cross(words('brtrue brfalse'), INTEGERS, (opcode, a) => row([a], I4, (x) => `${x} ${opcode} T ldc.i4.3 ret T: ldc.i4.7 ret`)),
  ...[I1, 'char', 'bool', U4, ENUM, I, U].map((a) =>
    row([a], I4, (x) => `${x} switch (A, B) ldc.i4.3 ret A: ldc.i4.5 ret B: ldc.i4.7 ret`),
  ),
  ...cross(CONVERSIONS, [...INTEGERS, ...FLOATS], (opcode, a) => row([a], stackType(opcode), (x) => `${x} ${opcode} ret`)),
  ...[R4, R8].map((a) => row([a], R8, (x) => `${x} ckfinite ret`)),
  ...cross(STORES, STORED, (store, [a, type]) => row([a], stackType(type), (x) => `${store(x, type)} ret`)),
  ...STORED.map(([a, type]) => row([a], type, (x) => `${x} ret`)),
  ...[...INTEGER_PAIRS, ...FLOAT_PAIRS].flatMap(([a, b, result]) => [
    row([a, b, 'bool'], result, (x, y, z) => `${z} brtrue T ${x} br J T: ${y} J: ret`),
    row([a, b, 'bool'], result, (x, y, z) => `${z} brtrue T ${x} br J J: ret T: ${y} br J`),
  ]),
  ...[I4, U4, I1].flatMap((a) =>
    [I, U].map((type) => row([a, type], I, (x, y) => `.locals init (${type} v) ${y} stloc.0 ldloc.0 ${x} add stloc.0 ldloc.0 ret`)),
  ),
  ...cross(words('add.ovf add.ovf.un sub.ovf sub.ovf.un'), IN_PLACE, (opcode, [type, back]) =>
    row([type], stackType(type), (x) => `${x} ldc.i4.${type === POINTER ? 2 : 1} ${opcode} ${back} starg 0 ${x} ret`),
  ),
  ...ACCESSES.flatMap(([size, type]) => [
    row([type], stackType(type), () => `ldarga 0 ldind.${size} ret`),
    row([type], stackType(type), (x) => `ldc.i4.1 newarr ${type} dup ldc.i4.0 ${x} stelem ${type} ldc.i4.0 ldelem.${size} ret`),
  ]),
  ...[I1, U4, I, U].map((a) => row([a], I4, (x) => `ldc.i4.2 newarr int32 ${x} ldelem.i4 ret`)),
];
