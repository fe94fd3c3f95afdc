// The marshalling descriptors of ECMA-335 II.23.4, in the terms of MarshalAsAttribute.

import type { BlobReader } from './blob.ts';
import type { Metadata } from './metadata.ts';
import { Col } from './schema.ts';

/** The values of `UnmanagedType` that more data may follow. */
export enum NativeType {
  ByValTStr = 0x17,
  IUnknown = 0x19,
  IDispatch = 0x1a,
  Interface = 0x1c,
  SafeArray = 0x1d,
  ByValArray = 0x1e,
  LPArray = 0x2a,
  CustomMarshaler = 0x2c,
}

/** The optional fields are those of `MarshalAsAttribute`, and are present only where the descriptor gives them. */
export interface Marshalling {
  /** A value of `UnmanagedType`. */
  nativeType: number;
  arraySubType?: number;
  sizeParamIndex?: number;
  sizeConst?: number;
  /** A value of `VarEnum`. */
  safeArraySubType?: number;
  /** A type name in reflection's syntax. */
  safeArrayUserDefinedSubType?: string;
  iidParameterIndex?: number;
  /** A type name in reflection's syntax. */
  marshalType?: string;
  marshalCookie?: string;
}

const UNSPECIFIED_TYPE = 0x50;

/** Of a Field or Param token. */
export function marshallingOf(metadata: Metadata, token: number): Marshalling | null {
  const row = metadata.rowWhere(Col.FieldMarshalParent, token);
  return row === 0 ? null : readMarshalling(metadata.blob(Col.FieldMarshalNativeType, row));
}

export function readMarshalling(reader: BlobReader): Marshalling {
  const number = (): number | undefined => (reader.remaining > 0 ? reader.compressed() : undefined);
  const text = (): string | undefined => (reader.remaining > 0 && reader.serializedString()) || undefined;
  const elementType = (): number | undefined => {
    const type = number();
    return type === UNSPECIFIED_TYPE ? undefined : type;
  };
  const nativeType = reader.compressed();
  switch (nativeType) {
    case NativeType.ByValTStr:
      return { nativeType, sizeConst: number() };
    case NativeType.IUnknown:
    case NativeType.IDispatch:
    case NativeType.Interface:
      return { nativeType, iidParameterIndex: number() };
    case NativeType.SafeArray:
      return { nativeType, safeArraySubType: number(), safeArrayUserDefinedSubType: text() };
    case NativeType.ByValArray:
      return { nativeType, sizeConst: number(), arraySubType: elementType() };
    case NativeType.LPArray: {
      const array = { nativeType, arraySubType: elementType(), sizeParamIndex: number(), sizeConst: number() };
      // A last flag of 0 says that the parameter index only holds its place.
      return number() === 0 ? { ...array, sizeParamIndex: undefined } : array;
    }
    case NativeType.CustomMarshaler:
      // A GUID and a native type's name come first; the runtime ignores both.
      text();
      text();
      return { nativeType, marshalType: text(), marshalCookie: text() };
    default:
      return { nativeType };
  }
}
