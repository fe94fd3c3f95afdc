// C# always calls a base constructor, and before the body. That shows only if the base constructor does something.

import type { Body } from '../../ir/body.ts';
import { isThis } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { contains } from '../../ir/walk.ts';
import { matches, unlessDamaged, wordsOf } from '../../raise/generated/words.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { storedField } from './initializers.ts';

/** Their constructors are empty, which a reference assembly or a missing one does not show. */
const EMPTY_BASES =
  /^(?:System\.(?:Object|Attribute|EventArgs|MarshalByRefObject)$|Microsoft\.FSharp\.Core\.(?:Optimized|FSharp(?:Type)?Func))/;
const BASE_CALL = 'this call:@::.ctor';
const STORE = 'this (a#|#|ldnull) stfld:@';

function constructorsFit(type: Type | null, pattern: string, isCalled: (method: Method) => boolean): boolean {
  const def = type?.def;
  if (!def || EMPTY_BASES.test(def.fullName)) return true;
  const called = def.methodsNamed('.ctor').filter(isCalled);
  const fits = (method: Method): boolean => unlessDamaged(() => matches(wordsOf(method), pattern));
  return called.length > 0 && called.every(fits) && constructorsFit(def.baseType, pattern, ({ parameterCount }) => parameterCount === 0);
}

/** Whether `base()` does nothing. */
export function hasEmptyConstructor(base: Type | null): boolean {
  return constructorsFit(base, `${BASE_CALL} ret`, ({ parameterCount }) => parameterCount === 0);
}

/** Whether statements that the IL has before the call of another constructor may as well run after it. */
export function mayRunAfter(body: Body, statements: readonly Node[], { method: callee, kids }: Node): boolean {
  const { declaring } = body.method;
  if (callee.declaring === declaring) return false;
  if (kids.length === 1 && hasEmptyConstructor(callee.owner)) return true;
  const isPlain = (node: Node): boolean => node.op === Op.Const || node.op === Op.Default || (node.op === Op.Local && !isThis(node));
  if (!statements.every((statement) => storedField(body, statement) !== null && isPlain(statement.kids[1]))) return false;
  const touchesOwnState = (node: Node): boolean =>
    isThis(node) || node.op === Op.Assign || node.op === Op.CompoundAssign || node.op === Op.AddressOf;
  if (kids.slice(1).some((argument) => contains(argument, touchesOwnState))) return false;
  // The base constructor could see the fields only by calling back.
  if (declaring.isSealed && !declaring.methods.some((method) => method.isVirtual)) return true;
  return constructorsFit(
    callee.owner,
    `(${STORE} )*${BASE_CALL}( ${STORE})* ret`,
    (method) => method === callee.definition || (method.declaring !== callee.declaring && method.parameterCount === 0),
  );
}
