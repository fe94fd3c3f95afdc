import { Operand } from '../../csharp/operand.ts';
import type { Site } from '../../csharp/results.ts';
import type { Body } from '../../ir/body.ts';
import { Known } from '../../symbols/known.ts';
import { Property } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Cursor } from '../cursor.ts';

export function siteOf({ method }: Body, namespaces: readonly string[] = []): Site {
  return { currentType: method.declaring, extensionScopes: () => [namespaces] };
}

/** The `Length` or `Count` by which the language counts a type's elements. */
export function countProperty({ body, context }: Cursor, type: Type): Property | null {
  for (const name of ['Length', 'Count']) {
    const { member } = context.binder.lookup(siteOf(body), new Operand(type), name);
    if (member instanceof Property && member.getter?.returnType.known === Known.Int32 && !member.isStatic) return member;
  }
  return null;
}
