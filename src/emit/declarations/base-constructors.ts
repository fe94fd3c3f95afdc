// C# always calls a base constructor, and before the body. That shows only if the base constructor does something.

import { matches, unlessDamaged, wordsOf } from '../../compiler/shapes/words.ts';
import type { Body } from '../../ir/body.ts';
import { importBody } from '../../ir/import/index.ts';
import { isThis, storedLocal } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { storedField } from './initializers.ts';

/** Their constructors are empty, which a reference assembly or a missing one does not show. */
const EMPTY_BASES =
  /^(?:System\.(?:Object|Attribute|EventArgs|MarshalByRefObject|Collections\.Generic\.(?:Equality)?Comparer`1)$|Microsoft\.FSharp\.Core\.(?:Optimized|FSharp(?:Type)?Func))/;
const MAX_CHAIN = 32;

/** Whether `base()` does nothing. */
export function hasEmptyConstructor(base: Type | null): boolean {
  const def = base?.def;
  if (!def || EMPTY_BASES.test(def.fullName)) return true;
  const called = def.methodsNamed('.ctor').find(({ parameterCount }) => parameterCount === 0);
  return (
    called !== undefined &&
    unlessDamaged(() => matches(wordsOf(called), 'this call:@::.ctor( this pop)? ret')) &&
    hasEmptyConstructor(def.baseType)
  );
}

/** Whether a constructor uses `this` only to reach its own fields, so that no code of a derived class can run meanwhile. */
function keepsThis({ definition, declaring }: Method, depth = 0): boolean {
  if (EMPTY_BASES.test(declaring.fullName)) return true;
  if (!definition.hasBody || depth > MAX_CHAIN) return false;
  // F# may copy `this` to a slot before it stores a field.
  const copies = new Set<unknown>();
  const isSelf = (node: Node): boolean => isThis(node) || (node.op === Op.Local && copies.has(node.operand));
  const isSafe = (node: Node): boolean => {
    const { op, kids } = node;
    if (kids.length === 0 || !isSelf(kids[Instance.Receiver])) return !isSelf(node) && kids.every(isSafe);
    const isChained = op === Op.Call && node.operand.isConstructor && keepsThis(node.operand, depth + 1);
    return (op === Op.Field || isChained) && kids.slice(1).every(isSafe);
  };
  // A reference assembly has only a `throw`. F# loads `this` and drops it.
  return unlessDamaged(() => {
    const { root } = importBody(definition);
    const isCopy = (statement: Node): boolean => storedLocal(statement) !== null && isThis(statement.kids[Assign.Value]);
    for (const statement of root.kids) if (isCopy(statement)) copies.add(storedLocal(statement));
    return root.kids[0]?.op !== Op.Throw && root.kids.every((statement) => isThis(statement) || isCopy(statement) || isSafe(statement));
  });
}

/** F# makes a cell for `as this` before anything else. */
function onlyPreparesVariable(statement: Node): boolean {
  if (storedLocal(statement)?.isParameter !== false) return statement.op === Op.Declare;
  const { op, type, kids } = statement.kids[1];
  const isCell = op === Op.New && type.def?.fullName === 'Microsoft.FSharp.Core.FSharpRef`1';
  return op === Op.Const || (isCell && kids.every((kid) => kid.op === Op.Const || kid.op === Op.Default));
}

/** Whether statements that the IL has before the call of another constructor may as well run after it. */
export function mayRunAfter(body: Body, statements: readonly Node[], { operand: callee, kids }: NodeOf<Op.Call>): boolean {
  const { declaring } = body.method;
  if (statements.every(onlyPreparesVariable)) return true;
  if (callee.declaring === declaring) return false;
  if (kids.length === 1 && hasEmptyConstructor(callee.owner)) return true;
  const isPlain = (node: Node): boolean => node.op === Op.Const || node.op === Op.Default || (node.op === Op.Local && !isThis(node));
  if (
    !statements.every(
      (statement) => onlyPreparesVariable(statement) || (storedField(body, statement) !== null && isPlain(statement.kids[Assign.Value])),
    )
  )
    return false;
  const touchesOwnState = (node: Node): boolean =>
    isThis(node) || node.op === Op.Assign || node.op === Op.CompoundAssign || node.op === Op.AddressOf;
  if (kids.slice(1).some((argument) => contains(argument, touchesOwnState))) return false;
  // The base constructor could see the fields only by calling back.
  return (declaring.isSealed && !declaring.methods.some((method) => method.isVirtual)) || keepsThis(callee);
}
