// A pattern on a union tests its `Value`, or calls the `TryGetValue` and `HasValue` that the union may have for that.
//
//   pet.Value is Cat                    =>    pet is Cat
//   t = Adopt(); t.Value is Cat         =>    Adopt() is Cat
//   pet != null && pet.Value is Cat     =>    pet is Cat, where the union is a class

import type { Binder } from '../../csharp/binder.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import { Operator } from '../../csharp/operators.ts';
import { type Union, unionOf } from '../../csharp/unions.ts';
import { type Body, Feature, type Local } from '../../ir/body.ts';
import { negate } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { dropLoad, read, retire } from '../../ir/counts.ts';
import { isLoad, isNull, isNullTest } from '../../ir/match.ts';
import { Flag, NO_KIDS, NO_TYPE, Node, Op } from '../../ir/node.ts';
import { PatternFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Binary, Instance, Is, Unary } from '../../ir/parts.ts';
import { constantPattern, isKind, PatternKind, pattern, shapeOf } from '../../ir/patterns.ts';
import { walk } from '../../ir/walk.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Pass, StatementRule } from '../pass.ts';
import { type Atom, type Subject, Test } from './decisions.ts';
import { isInputCopy, isTestedInPlace } from './inputs.ts';

const PLACES = [Op.Local, Op.Field, Op.Element, Op.Deref];
const TESTED_CONVERSIONS = [ConversionKind.Identity, ConversionKind.Reference, ConversionKind.Boxing, ConversionKind.Unboxing];

/** C# refuses a pattern that no case of the union can match. */
function mayHold({ factories }: Union, type: Type, binder: Binder): boolean {
  return factories.some(({ parameterTypes: [{ withoutRef }] }) =>
    TESTED_CONVERSIONS.includes(binder.explicitTypeConversion(withoutRef.withoutNullable, type).kind),
  );
}

/** False for a test of a union's own type, since a pattern there would test its value, and for a case that it cannot have. */
export function suitsUnions({ subject, test, type }: Atom, { binder, settings }: Context): boolean {
  if (!settings.raises('unions')) for (let part: Subject | null = subject; part; part = part.parent) if (part.union !== null) return false;
  if (test === Test.Null) return true;
  if (subject.union !== null) return mayHold(subject.union, type, binder);
  return test !== Test.Type || unionOf(subject.type) === null;
}

/** Whether each alternative of a pattern starts with a type that the union may hold. */
function namesCases(test: Node, union: Union, binder: Binder): boolean {
  if (isKind(test, PatternKind.Or)) return test.kids.every((kid) => namesCases(kid, union, binder));
  return isKind(test, PatternKind.Object) && test.type !== NO_TYPE && mayHold(union, test.type, binder);
}

/** A test of `Value` and nothing else. */
interface ValueTest {
  /** The union, or its address. */
  readonly receiver: Node;
  /** The pattern on the union. */
  readonly test: Node;
  readonly isNegated: boolean;
}

function valueTest(node: Node, binder: Binder): ValueTest | null {
  const isCompared = node.op === Op.Compare && isNull(node.kids[Binary.Right]);
  if (!isCompared && node.op !== Op.Is) return null;
  const [tested] = node.kids;
  const access = isCompared && tested.op === Op.As ? tested.kids[Unary.Operand] : tested;
  if (access.op !== Op.Property || access.kids.length !== 1 || access.operand.name !== 'get_Value') return null;
  const receiver = access.kids[Instance.Receiver];
  const union = unionOf(receiver.type.withoutRef);
  if (union?.value !== access.operand || union.shortcuts.length > 0) return null;
  const inner =
    node.op === Op.Is
      ? node.kids[Is.Pattern]
      : tested.op === Op.As
        ? pattern(PatternKind.Object, NO_KIDS, tested.operand)
        : constantPattern(null, access.type);
  const isOfCase = namesCases(inner, union, binder);
  // `null` also matches a class that is null itself.
  if (!isOfCase && !(isCompared && tested === access && receiver.type.isByRef)) return null;
  const member = pattern(PatternKind.Member, [inner]);
  shapeOf(member).member = access.operand;
  const isNegated = isCompared && (node.operand === Operator.Equal) === isOfCase;
  return {
    receiver,
    test: pattern(PatternKind.Object, [member]).with(PatternFlag.OfUnion | (receiver.type.isByRef ? PatternFlag.OfStruct : 0)),
    isNegated,
  };
}

function matching(value: Node, { test, isNegated }: ValueTest, source: Node): Node {
  const matches = new Node(Op.Is, source.type, null, [value, test]).at(source);
  return isNegated ? negate(matches) : matches;
}

function addressedLocal({ receiver }: ValueTest): Local | null {
  const place = receiver.op === Op.AddressOf ? receiver.kids[AddressOf.Place] : receiver;
  return place !== receiver && place.op === Op.Local ? place.operand : null;
}

export const unionCopy: StatementRule<Op.Assign> = {
  name: 'union copy',
  needs: Feature.Unions,
  construct: 'unions',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.Addressed,
  apply(cursor) {
    const { stored: local, current, body, context } = cursor;
    const value = current.kids[Assign.Value];
    // A value that is no variable is inlined as a receiver, and folded later.
    const use = local !== null && PLACES.includes(value.op) && unionOf(local.type) !== null ? cursor.use() : null;
    if (use === null || local === null || value.type !== local.type || !isInputCopy(local, value, context.compiler.isDebugBuild, body))
      return false;
    const level = use.up(3).op === Op.As ? 4 : 3;
    const found = valueTest(use.up(level), context.binder);
    if (found === null || addressedLocal(found) !== local) return false;
    use.replace(level, matching(value, found, use.up(level)));
    retire(local);
    cursor.replace(1);
    return true;
  },
};

/** `node` as a pattern on a union that needs no copy, or null. */
function onUnion(node: Node, body: Body, { binder, compiler }: Context): Node | null {
  const found = valueTest(node.op === Op.AndAlso ? node.kids[Binary.Right] : node, binder);
  if (found === null) return null;
  const { receiver } = found;
  if (receiver.op === Op.AddressOf && receiver.has(Flag.Temporary) && node.op !== Op.AndAlso)
    return matching(receiver.kids[AddressOf.Place], found, node);
  const local = node.op !== Op.AndAlso ? addressedLocal(found) : receiver.op === Op.Local ? receiver.operand : null;
  if (local === null || compiler.isDebugBuild || !isTestedInPlace(local, body)) return null;
  if (node.op !== Op.AndAlso) return matching(read(local), found, node);
  const guard = node.kids[Binary.Left];
  const isGuarded = isNullTest(guard) && guard.operand === Operator.NotEqual && isLoad(guard.kids[Binary.Left], local);
  if (!isGuarded || found.isNegated) return null;
  dropLoad(local);
  return matching(receiver, found, node);
}

export const unionTests: Pass = {
  name: 'union tests',
  needs: Feature.Unions,
  construct: 'unions',
  run(body, context) {
    walk(body.root, (node) => {
      const folded = onUnion(node, body, context);
      if (folded !== null) node.become(folded);
      return node.op !== Op.Lambda && node.op !== Op.LocalFunction;
    });
  },
};
