// A method's `localsinit` flag says whether `stackalloc` gives zeroed memory. C# clears the flag under `[SkipLocalsInit]`.

import { hasGeneratedName } from '../../compiler/names/types.ts';
import { unlessDamaged } from '../../compiler/shapes/words.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import type { Syntax } from '../../csharp/syntax.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { makeToken, Table } from '../../metadata/schema.ts';
import type { Method } from '../../symbols/members.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeOf, frameworkType } from './attribute-syntax.ts';
import { reportMismatch } from './failures.ts';

const NAMESPACE = 'System.Runtime.CompilerServices';
const SKIP = 'SkipLocalsInitAttribute';

/** Most bodies lack the two bytes of `localloc`, and so need not be decoded. */
function hasLocallocBytes(code: Uint8Array): boolean {
  for (let at = code.indexOf(0x0f, 1); at > 0; at = code.indexOf(0x0f, at + 1)) if (code[at - 1] === 0xfe) return true;
  return false;
}

function allocatesOnStack(method: Method): boolean {
  const { code } = method.readBody();
  if (!hasLocallocBytes(code)) return false;
  for (const il = new InstructionReader(code); il.next(); ) if (il.opcode === Opcode.Localloc) return true;
  return false;
}

function isMarked(method: Method): boolean {
  const attributes = [
    ...method.attributes,
    ...(method.association?.attributes ?? []),
    ...method.module.attributesOf(makeToken(Table.Module, 1)),
  ];
  for (let def = method.declaring.type.def; def !== null; def = def.declaring) attributes.push(...def.attributes);
  return attributes.some(({ typeName }) => typeName === `${NAMESPACE}.${SKIP}`);
}

/** Adds the attribute where the flag is clear without it. With no such attribute at hand, zeroes are as good as any other contents. */
export function addZeroing(scope: FileScope, method: Method, into: Syntax[]): void {
  if (!method.hasBody || hasGeneratedName(method) || !unlessDamaged(() => allocatesOnStack(method))) return;
  const { initLocals } = method.readBody();
  if (initLocals !== isMarked(method)) return;
  const attribute = frameworkType(scope, NAMESPACE, SKIP);
  if (initLocals) into.push(reportMismatch(scope, method, 'the IL zeroes the memory of stackalloc in spite of SkipLocalsInit'));
  else if (!attribute.isMissing && scope.context.settings.version >= LanguageVersion.CSharp9)
    into.push(attributeOf(scope, attribute.type, []));
}
