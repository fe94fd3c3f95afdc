// What every value has, and the members of nullables, enums, tuples, delegates and `Type`.

import { isIntegerCode, Known, sizeOfCode } from '../../../symbols/known.ts';
import { type Type, TypeKind } from '../../../symbols/type.ts';
import { areEqual, compare, keyText } from '../equality.ts';
import { noValue, raise, UnsupportedError } from '../errors.ts';
import { textOf } from '../format.ts';
import { fitter, type Integer, wrapper } from '../numbers.ts';
import { box, defaultOf, enumMembersOf, fullNameOf, isInstanceOf, typeOfValue } from '../types.ts';
import { Box, Comparer, Composite, DateTime, Delegate, Items, isSameReference, Plain, same, TypeValue } from '../values.ts';
import { type Library, typed } from './library.ts';
import { compareStrings } from './strings.ts';

/** .NET's for the primitives. For the rest it only promises, as .NET does, that equal values have equal codes. */
function hashOf(value: unknown, type: Type): number {
  if (value instanceof Box) return hashOf(value.value, value.type);
  if (value instanceof DateTime) return hashOf(value.ticks, type);
  if (value === null || typeof value === 'boolean') return Number(value);
  if (typeof value === 'bigint') return Number(BigInt.asIntN(32, value ^ (value >> 32n)));
  if (typeof value !== 'number') return [...keyText(value)].reduce((hash, char) => (Math.imul(hash, 31) + char.charCodeAt(0)) | 0, 0);
  const { code } = type.withoutNullable;
  if (code === Known.Char) return value | (value << 16);
  if (code !== Known.Single && code !== Known.Double) return value | 0;
  const bits = (code === Known.Single ? Float32Array : Float64Array).of(Number.isNaN(value) ? Number.POSITIVE_INFINITY : value + 0);
  return new Int32Array(bits.buffer).reduce((hash, word) => hash ^ word);
}

/** Strings and small integers give a difference, where the rest give a sign. */
function compareTo(self: unknown, other: unknown, type: Type): number {
  if (self instanceof Box && other instanceof Box && self.type === other.type) return compareTo(self.value, other.value, self.type);
  if (typeof self === 'string' && typeof other === 'string') return compareStrings(self, other);
  return typeof self === 'number' && sizeOfCode(type.code) < 4 ? self - (other as number) : compare(self, other);
}

function enumIn(type: Type): Type {
  return type.isEnum ? type : raise('Argument', 'Type provided must be an Enum.');
}

function parseEnum(type: Type, text: string, ignoresCase = false): Integer {
  const { code } = enumIn(type);
  if (/^\s*[-+]?\d+\s*$/.test(text)) return fitter(code)(BigInt(text));
  const fold = (name: string): string => (ignoresCase ? name.toUpperCase() : name);
  const bitsOf = (part: string): bigint =>
    enumMembersOf(type).find(({ name }) => fold(name) === fold(part.trim()))?.bits ??
    raise('Argument', `Requested value '${text}' was not found.`);
  return wrapper(code)(text.split(',').reduce((bits, part) => bits | bitsOf(part), 0n));
}

function enumName(type: Type, value: Integer): string | null {
  const wanted = BigInt.asUintN(64, BigInt(value));
  return enumMembersOf(enumIn(type)).find(({ bits }) => bits === wanted)?.name ?? null;
}

function isBoxedInteger(value: unknown): value is Box & { readonly value: Integer } {
  return value instanceof Box && (isIntegerCode(value.type.code) || value.type.code === Known.Char);
}

/** It takes a name, or a value of just the enum's type or its underlying one. */
function isDefined({ denoted }: TypeValue, value: unknown): boolean {
  const members = enumMembersOf(enumIn(denoted));
  if (typeof value === 'string') return members.some(({ name }) => name === value);
  if (!isBoxedInteger(value)) return raise('InvalidOperation', 'Unknown enum type.');
  if (value.type !== denoted && value.type.known !== denoted.code)
    raise('Argument', 'The value must be of the enum or its underlying type.');
  return enumName(denoted, value.value) !== null;
}

/** `Type.Name` */
function nameOf(type: Type): string {
  return type.kind === TypeKind.Array ? nameOf(type.element) + type.rankSuffix : (type.def?.metadataName ?? String(type));
}

function innermostElement(type: Type): Type {
  return type.element === type ? type : innermostElement(type.element);
}

/** `Type.FullName`, which gives each type argument with its assembly, and only .NET knows those. */
function reflectedFullName({ denoted }: TypeValue): string {
  if (denoted.isOpen && denoted.def) return denoted.def.fullName;
  if (innermostElement(denoted).args.length > 0) throw new UnsupportedError('System.Type.FullName of a generic instance');
  return fullNameOf(denoted);
}

const invariant = typed(({ result }) => {
  const culture = new Comparer(result, same);
  return () => culture;
});

export const OBJECTS: Library = {
  // The instance methods here also serve the types that declare their own.
  Object: {
    'ToString([string?])': typed(
      ({ owner }) =>
        (self: unknown, format?: string | null) =>
          textOf(self, owner, format ?? ''),
    ),
    'Equals(object?)': typed(
      ({ owner }) =>
        (self: unknown, other: unknown) =>
          areEqual(box(self, owner), other),
    ),
    'Equals(*?)': typed(({ owner, parameters }) => (parameters[0] === owner ? areEqual : null)),
    // This one is static, so it does not stand in for a comparer's method.
    'Equals(object?, object?)': typed(({ owner }) => (owner.known === Known.Object ? areEqual : null)),
    'ReferenceEquals(object?, object?)': isSameReference,
    'GetHashCode()': typed(
      ({ owner }) =>
        (self: unknown) =>
          hashOf(self, owner),
    ),
    'GetType()': typed(
      ({ result }) =>
        (self: unknown) =>
          new TypeValue(result, typeOfValue(self, result)),
    ),
    'CompareTo(object?)': typed(
      ({ owner }) =>
        (self: unknown, other: unknown) =>
          compareTo(box(self, owner), other, owner),
    ),
    'CompareTo(*?)': typed(({ owner, parameters: [type] }) => {
      return (self: unknown, other: unknown) => compareTo(box(self, owner), box(other, type), type);
    }),
    'new()': typed(
      ({ owner }) =>
        () =>
          new Plain(owner),
    ),
  },
  'IEquatable`1': {
    'Equals(T)': typed(
      ({ parameters }) =>
        (self: unknown, other: unknown) =>
          areEqual(self, box(other, parameters[0])),
    ),
  },
  'Nullable`1': {
    'new(T)': same,
    'op_Implicit(T)': same,
    HasValue: (self: unknown) => self !== null,
    Value: (self: unknown) => self ?? noValue(),
    'op_Explicit(Nullable)': (self: unknown) => self ?? noValue(),
    'GetValueOrDefault([T])': typed(
      ({ result }) =>
        (self: unknown, otherwise = defaultOf(result)) =>
          self ?? otherwise,
    ),
  },
  Nullable: {
    'Compare(Nullable, Nullable)': compare,
    'Equals(Nullable, Nullable)': areEqual,
  },
  Enum: {
    'HasFlag(Enum)': (self: Box, flag: Box) => {
      if (self.type !== flag.type) raise('Argument', `The argument type, '${flag.type}', is not the same as the enum type '${self.type}'.`);
      return (~BigInt(self.value as Integer) & BigInt(flag.value as Integer)) === 0n;
    },
    'Parse(string, [bool])': typed(
      ({ result }) =>
        (text: string, ignoresCase?: boolean) =>
          parseEnum(result, text, ignoresCase),
    ),
    'Parse(Type, string, [bool])': ({ denoted }: TypeValue, text: string, ignoresCase?: boolean) =>
      new Box(denoted, parseEnum(denoted, text, ignoresCase)),
    'GetName(T)': typed(
      ({ parameters }) =>
        (value: Integer) =>
          enumName(parameters[0], value),
    ),
    'GetName(Type, object)': ({ denoted }: TypeValue, value: unknown) =>
      isBoxedInteger(value) ? enumName(denoted, value.value) : raise('Argument', 'The value must be an enum or an integer.'),
    'IsDefined(T)': typed(
      ({ parameters }) =>
        (value: Integer) =>
          enumName(parameters[0], value) !== null,
    ),
    'IsDefined(Type, object)': isDefined,
    'GetNames(Type)': typed(
      ({ result }) =>
        ({ denoted }: TypeValue) =>
          new Items(
            result,
            enumMembersOf(enumIn(denoted)).map(({ name }) => name),
          ),
    ),
    'GetValues(Type)': ({ denoted }: TypeValue) =>
      new Items(
        denoted.arrayOf(),
        enumMembersOf(enumIn(denoted)).map(({ value }) => value),
      ),
    'GetNames|GetValues()': typed(({ name, result, typeArguments }) => {
      const members = enumMembersOf(typeArguments[0]).map((member) => (name === 'GetNames' ? member.name : member.value));
      return () => new Items(result, [...members]);
    }),
  },
  'Tuple ValueTuple KeyValuePair': {
    'Create(T, [T], [T], [T], [T], [T], [T])': typed(
      ({ result }) =>
        (...values: unknown[]) =>
          new Composite(result, values),
    ),
  },
  delegate: {
    [`Invoke(${Array(16).fill('[*?]').join(', ')})`]: (self: Delegate, ...args: unknown[]) => self.call(...args),
  },
  'Expressions.Expression`1': {
    'Compile()': typed(
      ({ result }) =>
        (self: Delegate) =>
          new Delegate(result, self.call),
    ),
  },
  'Type Reflection.MemberInfo': {
    Name: ({ denoted }: TypeValue) => nameOf(denoted),
    FullName: reflectedFullName,
    Namespace: ({ denoted }: TypeValue) => innermostElement(denoted).def?.outermost.namespace || null,
    IsValueType: ({ denoted }: TypeValue) => denoted.isValueType,
    IsEnum: ({ denoted }: TypeValue) => denoted.isEnum,
    'IsInstanceOfType(object?)': ({ denoted }: TypeValue, value: unknown) => isInstanceOf(value, denoted),
    'op_Equality(Type?, Type?)': isSameReference,
    'op_Inequality(Type?, Type?)': (a: unknown, b: unknown) => !isSameReference(a, b),
  },
  'Globalization.CultureInfo': { 'InvariantCulture|CurrentCulture': invariant },
  Environment: { NewLine: () => '\n' },
};
