import { MethodImplFlags } from '../metadata/flags.ts';
import { type MethodBody, readMethodBody } from '../metadata/method-body.ts';
import { Col } from '../metadata/schema.ts';
import type { Module } from './module.ts';

/** Without making a symbol: the thread that plans a project looks through every method, and decompiles only some. */
export function bodyAt({ metadata, file }: Module, methodRow: number): MethodBody | null {
  const rva = metadata.get(Col.MethodDefRva, methodRow);
  const isIl = (metadata.get(Col.MethodDefImplFlags, methodRow) & MethodImplFlags.CodeTypeMask) === 0;
  return rva !== 0 && isIl ? readMethodBody(file.image, rva) : null;
}
