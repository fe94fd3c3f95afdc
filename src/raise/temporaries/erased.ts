// The compiler keeps a variable on the stack where it can, but only after choosing instructions as if it were a
// variable. Where those differ from what the bare expression would get, the variable is put back.
//
//   ceq; brfalse          =>    bool flag = a == b; if (flag)
//   newobj; callvirt M    =>    var x = new T(); x.M();
//   ldelem; ldfld F       =>    var x = a[i]; x.F

import { isNativeCode } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, LocalKind } from '../../ir/body.ts';
import { constant, load, negate, store } from '../../ir/build.ts';
import { compound } from '../../ir/compound.ts';
import { setCounts } from '../../ir/counts.ts';
import { isImplicitConversion, isLateBoundLoop, siteOf } from '../../ir/dynamic.ts';
import { eagerKids } from '../../ir/evaluation-order.ts';
import { isVariable } from '../../ir/match.ts';
import { Flag, Node, type NodeOf, Op, tableByOp } from '../../ir/node.ts';
import { CompoundFlag } from '../../ir/op-flags.ts';
import { Assign, Binary } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';

/** The ops in which a `dynamic` operand would make the whole operation late-bound, and would not just be converted. */
const BINDING_OPS = [Op.Call, Op.New, Op.Property, Op.Field, Op.Binary, Op.Unary, Op.Compare, Op.Not, Op.Box, Op.Convert, Op.Dynamic];

function bindsLate(node: Node): boolean {
  return BINDING_OPS.includes(node.op) && siteOf(node)?.operation !== 'Compound';
}

/** The ops that work on their operand as whatever type it has, and so would not convert it. */
const UNCONVERTING_OPS = [Op.Switch, Op.Lock, Op.ConditionalAccess, Op.Coalesce];

function takesOwnType(parent: Node): boolean {
  return parent.op === Op.Foreach ? !isLateBoundLoop(parent) : UNCONVERTING_OPS.includes(parent.op);
}

/**
 * Keeps an implicit conversion from `dynamic` apart from the operation around it, where no variable can be declared for it.
 * `new T[] { d }[0]` converts implicitly, whereas `(T)d` would allow explicit conversions too.
 */
export function isolateConversions(body: Body): void {
  walk(body.root, (parent) => {
    if (!bindsLate(parent) && parent.op !== Op.Conditional && parent.op !== Op.Concat && parent.op !== Op.Hole) return;
    parent.kids.forEach((node, i) => {
      if (!isImplicitConversion(node)) return;
      const array = new Node(Op.ArrayLiteral, node.type.arrayOf(0), null, [node]);
      parent.kids[i] = new Node(Op.Element, node.type, null, [array, constant(0, body.method.module.system.type(Known.Int32))]).at(node);
    });
  });
}

/**
 * Whether the constant must have been in a variable, because the compiler would have folded or refused the expression, as with
 * `new int[-1]`.
 */
function wouldBeFolded({ operand }: Node, parent: Node): boolean {
  if (parent.op === Op.Convert) return parent.has(Flag.Checked) && !isNativeCode(parent.type.code);
  if (parent.op === Op.NewArray) return Number(operand) < 0;
  // The compiler drops the zero of `0 + x` and `0 | x`.
  const isNeutral =
    parent.op === Op.Binary &&
    operand === 0 &&
    (parent.operand === Operator.Add || parent.operand === Operator.Or) &&
    parent.type.known === Known.Int32;
  return isNeutral || parent.op === Op.Unary || (parent.op === Op.Binary && parent.kids[Binary.Right].op === Op.Const);
}

function showsVariable(node: Node, parent: Node): boolean {
  const { op } = node;
  if (op === Op.Dynamic && isImplicitConversion(node)) return bindsLate(parent) || takesOwnType(parent);
  if (node.has(Flag.Materialized)) return op === Op.New || node.type.known === Known.Boolean;
  if (op === Op.Element) return parent.op === Op.Field && node.type.isValueType;
  if (op === Op.Lambda) return parent.op === Op.Call && parent.operand.owner === node.type && !parent.operand.isStatic;
  if (op === Op.New)
    return (
      (parent.op === Op.Call || parent.op === Op.Property) &&
      parent.has(Flag.Virtual) &&
      (!parent.operand.isVirtual || (parent.operand.isFinal && !parent.operand.isOverride)) &&
      !parent.operand.isMissing
    );
  return op === Op.Const && wouldBeFolded(node, parent);
}

/** Whether it is a user-defined `++` or `--` of what is no variable. C# has those only on variables. */
function isSteppedValue(call: NodeOf<Op.Call>): boolean {
  const { name, isStatic, isSpecialName, parameterTypes } = call.operand;
  if ((name !== 'op_Increment' && name !== 'op_Decrement') || !isStatic || !isSpecialName) return false;
  const [operand] = call.kids;
  const isValue = !isVariable(operand) && operand.op !== Op.Current && operand.op !== Op.Unwrap;
  return isValue && call.type.known !== Known.Decimal && parameterTypes[0] === call.type;
}

function storesOnlyVariables({ op, kids }: Node): boolean {
  if (op === Op.Assign) return kids[Assign.Place].op === Op.Local;
  return op === Op.Deconstruct && kids[Assign.Place].kids.every((place) => place.op === Op.Local || place.op === Op.Discard);
}

const MAY_SHOW_VARIABLE = tableByOp(false, [[true, Op.Dynamic, Op.Lambda, Op.New, Op.Const, Op.Element]]);

function firstEvaluated(parent: Node): number {
  return storesOnlyVariables(parent) ? 1 : 0;
}

/** If what the code evaluates first was a variable, the node that uses it. */
export function userOfErasedVariable(code: Node): Node | null {
  for (let parent = code; eagerKids(parent) > 0; ) {
    const node = parent.kids[firstEvaluated(parent)];
    const { op } = node;
    if (op === Op.Local) return null;
    if (op === Op.Call && isSteppedValue(node)) return parent;
    if ((MAY_SHOW_VARIABLE[op] || node.has(Flag.Materialized)) && showsVariable(node, parent)) return parent;
    parent = node;
  }
  return null;
}

/** If what a statement evaluates first was a variable, makes it one again and returns its assignment. */
export function restoreErasedVariable(statement: Node, body: Body): Node | null {
  const parent = userOfErasedVariable(statement);
  if (parent === null) return null;
  const { kids } = parent;
  const index = firstEvaluated(parent);
  const node = kids[index];
  const local = body.addLocal(LocalKind.Stack, node.type);
  if (node.op === Op.Call && isSteppedValue(node)) {
    const [value] = node.kids;
    node.kids = [load(local)];
    kids[index] = compound(load(local), node, CompoundFlag.Steps);
    setCounts(local, { stores: 2, loads: 1 });
    body.features |= Feature.Locals;
    return store(local, value);
  }
  const isFlipped = node.has(Flag.Flipped);
  node.flags &= ~(Flag.Materialized | Flag.Flipped);
  kids[index] = isFlipped ? negate(load(local)) : load(local);
  setCounts(local, { stores: 1, loads: 1 });
  body.features |= Feature.Locals;
  return store(local, isFlipped ? negate(node) : node);
}
