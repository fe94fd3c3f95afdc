import { MethodImplFlags } from '../metadata/flags.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { type MethodBody, readBodyWithLocals, readMethodBody } from '../metadata/method-body.ts';
import { Col } from '../metadata/schema.ts';
import type { Module } from './module.ts';

/** 0 for a method that has no IL. */
function addressOfIl(metadata: Metadata, methodRow: number): number {
  const isIl = (metadata.get(Col.MethodDefImplFlags, methodRow) & MethodImplFlags.CodeTypeMask) === 0;
  return isIl ? metadata.get(Col.MethodDefRva, methodRow) : 0;
}

/** Without making a symbol: the thread that plans a project looks through every method, and decompiles only some. */
export function bodyAt({ metadata, file }: Module, methodRow: number): MethodBody | null {
  const rva = addressOfIl(metadata, methodRow);
  return rva === 0 ? null : readMethodBody(file.image, rva);
}

/** As `bodyAt`, and null also for a body that has no variables. */
export function bodyWithLocalsAt({ metadata, file }: Module, methodRow: number): MethodBody | null {
  const rva = addressOfIl(metadata, methodRow);
  return rva === 0 ? null : readBodyWithLocals(file.image, rva);
}
