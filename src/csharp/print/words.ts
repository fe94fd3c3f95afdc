import { Known } from '../../symbols/known.ts';

/** The words that are never an identifier without an `@`. */
export const RESERVED_WORDS: ReadonlySet<string> = new Set(
  `abstract as base bool break byte case catch char checked class const continue decimal default delegate do double else enum event explicit
  extern false finally fixed float for foreach goto if implicit in int interface internal is lock long namespace new null object operator out
  override params private protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw
  true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while __arglist __makeref __reftype __refvalue`.split(
    /\s+/,
  ),
);

export const TYPE_KEYWORDS: ReadonlyMap<Known, string> = new Map([
  [Known.Void, 'void'],
  [Known.Boolean, 'bool'],
  [Known.Char, 'char'],
  [Known.SByte, 'sbyte'],
  [Known.Byte, 'byte'],
  [Known.Int16, 'short'],
  [Known.UInt16, 'ushort'],
  [Known.Int32, 'int'],
  [Known.UInt32, 'uint'],
  [Known.Int64, 'long'],
  [Known.UInt64, 'ulong'],
  [Known.Single, 'float'],
  [Known.Double, 'double'],
  [Known.Decimal, 'decimal'],
  [Known.String, 'string'],
  [Known.Object, 'object'],
]);
