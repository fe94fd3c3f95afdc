// marshal(lpwstr), marshal(int32[+1]), marshal(fixed sysstring[32]); raw bytes where ILAsm has no words.

import { type Marshalling, NativeType, readMarshalling } from '../metadata/marshalling.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { Col } from '../metadata/schema.ts';
import { hexBytes, quoted } from './literals.ts';

const VARIANT_TYPES: Readonly<Partial<Record<number, string>>> = {
  2: 'int16',
  3: 'int32',
  4: 'float32',
  5: 'float64',
  6: 'currency',
  7: 'date',
  8: 'bstr',
  9: 'idispatch',
  10: 'error',
  11: 'bool',
  12: 'variant',
  13: 'iunknown',
  14: 'decimal',
  16: 'int8',
  17: 'uint8',
  18: 'uint16',
  19: 'uint32',
  20: 'int64',
  21: 'uint64',
  29: 'userdefined',
  36: 'record',
};

const SIMPLE_TYPES: Readonly<Partial<Record<number, string>>> = {
  2: 'bool',
  3: 'int8',
  4: 'uint8',
  5: 'int16',
  6: 'uint16',
  7: 'int32',
  8: 'uint32',
  9: 'int64',
  10: 'uint64',
  11: 'float32',
  12: 'float64',
  15: 'currency',
  19: 'bstr',
  20: 'lpstr',
  21: 'lpwstr',
  22: 'lptstr',
  25: 'iunknown',
  26: 'idispatch',
  27: 'struct',
  28: 'interface',
  31: 'int',
  32: 'uint',
  34: 'byvalstr',
  35: 'ansi bstr',
  36: 'tbstr',
  37: 'variant bool',
  38: 'method',
  40: 'as any',
  43: 'lpstruct',
  45: 'error',
};

/** Of a Field or Param token; empty, or followed by a space. */
export function marshalClause(md: Metadata, token: number): string {
  const row = md.rowWhere(Col.FieldMarshalParent, token);
  if (row === 0) return '';
  const words = nativeType(readMarshalling(md.blob(Col.FieldMarshalNativeType, row)));
  return `marshal(${words ?? `{ ${hexBytes(md.blobBytes(Col.FieldMarshalNativeType, row))}}`}) `;
}

function nativeType(marshalling: Marshalling): string | undefined {
  const { sizeConst, sizeParamIndex, arraySubType, iidParameterIndex, safeArrayUserDefinedSubType } = marshalling;
  const element = arraySubType === undefined ? '' : SIMPLE_TYPES[arraySubType];
  if (element === undefined) return undefined;
  switch (marshalling.nativeType) {
    case NativeType.ByValTStr:
      return sizeConst === undefined ? undefined : `fixed sysstring[${sizeConst}]`;
    case NativeType.ByValArray:
      return sizeConst === undefined ? undefined : `fixed array[${sizeConst}] ${element}`.trimEnd();
    case NativeType.LPArray:
      return `${element}[${sizeConst ?? ''}${sizeParamIndex === undefined ? '' : ` + ${sizeParamIndex}`}]`.replace('[ + ', '[+');
    case NativeType.CustomMarshaler:
      return `custom(${quoted(marshalling.marshalType ?? '', '"')}, ${quoted(marshalling.marshalCookie ?? '', '"')})`;
    case NativeType.SafeArray: {
      const variant = VARIANT_TYPES[marshalling.safeArraySubType ?? 0];
      return variant && `safearray ${variant}${safeArrayUserDefinedSubType ? `, ${quoted(safeArrayUserDefinedSubType, '"')}` : ''}`;
    }
    default: {
      const simple = SIMPLE_TYPES[marshalling.nativeType];
      return iidParameterIndex === undefined ? simple : `${simple}(iidparam = ${iidParameterIndex})`;
    }
  }
}
