import type { Namespace } from '../../csharp/namespace-index.ts';
import { Form } from '../../csharp/operand.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { admitsNull, isLiftable, isRefLike } from '../../csharp/type-facts.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { Written } from '../../trees/conversions.ts';
import { constantNode } from '../../trees/tree.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import type { LiteralValue } from '../syntax/literals.ts';
import { Bound, boundConstant, boundTree, typeless, typeName } from './bound.ts';
import { bindIndex, bindInvocation } from './calls.ts';
import { coerce, convert, defaultOf, nullLiteral, treeOf } from './convert.ts';
import { bindArrayCreation, bindCreation } from './creation.ts';
import { bindInterpolated } from './interpolation.ts';
import { bindLambda } from './lambdas.ts';
import { bindMember, bindName } from './members.ts';
import { bindBinary, bindConditional, bindPrefix, bindTypeTest } from './operators.ts';
import { bindQuery } from './queries.ts';
import type { Scope } from './scope.ts';
import { bindType } from './types.ts';
import { bindCollection, bindTuple } from './values.ts';

export type Meaning = Bound | Type | Namespace;

const DECIMAL_SIZE = 16;

export function bind(scope: Scope, node: Syntax): Bound {
  return asValue(bindMeaning(scope, node), node);
}

function asValue(meaning: Meaning, node: Syntax): Bound {
  if (meaning instanceof Bound) return meaning;
  if (meaning instanceof Type) fail(node, 119, `'${typeName(meaning)}' is a type, not a value`);
  return fail(node, 118, `'${meaning.fullName}' is a namespace, not a value`);
}

/** Of what may stand before a dot. */
export function bindMeaning(scope: Scope, node: Syntax): Meaning {
  scope.job.enter(node);
  const meaning = meaningOf(scope, node);
  scope.job.depth--;
  return meaning;
}

function meaningOf(scope: Scope, node: Syntax): Meaning {
  const { kids } = node;
  switch (node.kind) {
    case Kind.Literal: {
      const { known, value } = node.symbol as LiteralValue;
      const literal = boundConstant(node, scope.type(known), value);
      literal.isLiteral = true;
      return literal;
    }
    case Kind.Name:
      return bindName(scope, node);
    case Kind.Keyword:
      return keyword(scope, node);
    case Kind.Member:
      return bindMember(scope, node);
    case Kind.Invoke:
      return bindInvocation(scope, node);
    case Kind.Index:
      return bindIndex(scope, node);
    case Kind.Binary:
      return bindBinary(scope, node);
    case Kind.Prefix:
      return bindPrefix(scope, node);
    case Kind.Conditional:
      return bindConditional(scope, node);
    case Kind.Is:
    case Kind.As:
      return bindTypeTest(scope, node);
    case Kind.Tuple:
      return kids.length === 1 ? bind(scope, kids[0]) : bindTuple(scope, node);
    case Kind.Collection:
      return bindCollection(scope, node);
    case Kind.Cast:
      return cast(scope, node);
    case Kind.KeywordCall:
      return keywordCall(scope, node);
    case Kind.New:
      return bindCreation(scope, node);
    case Kind.NewArray:
      return bindArrayCreation(scope, node);
    case Kind.InterpolatedString:
      return bindInterpolated(scope, node);
    case Kind.Lambda:
      return bindLambda(scope, node);
    case Kind.Query:
      return bindQuery(scope, node);
    case Kind.ConditionalAccess:
      return conditionalAccess(scope, node);
    case Kind.Postfix:
      return node.text === '!' ? bind(scope, kids[0]) : refuseAssignment(scope, node);
    case Kind.Assign:
      return refuseAssignment(scope, node);
    default:
      return fail(node, 1525, 'An expression is expected');
  }
}

/** Stands for what a tree cannot hold, so that the rest of the text is still checked. */
export function refused(scope: Scope, at: Place, code: number, what: string, type: Type): Bound {
  if (!scope.job.isTree) notInTree(at, code, what);
  scope.job.refuse(at, code, what);
  return boundTree(at, constantNode(type, null));
}

export function refuseAssignment(scope: Scope, node: Syntax): Bound {
  const [{ tree }, value] = node.kids.map((kid) => bind(scope, kid));
  const isPlace =
    tree !== null && (tree.kind === 'Call' ? tree.method.property !== null : /^(Parameter|MemberAccess|ArrayIndex)$/.test(tree.kind));
  const accessor = tree?.kind === 'Call' ? tree.method : tree?.kind === 'MemberAccess' ? tree.member : null;
  if (tree?.kind === 'ArrayLength' || (accessor instanceof Method && accessor.property?.setter === null))
    fail(node, 200, 'This cannot be set');
  if (!isPlace) fail(node, node.kind === Kind.Assign ? 131 : 1059, 'Only a variable, property or indexer can be assigned');
  if (node.text === '=') coerce(scope, value, tree.type);
  return node.text === '??=' ? refused(scope, node, 8642, "'??='", tree.type) : refused(scope, node, 832, 'an assignment', tree.type);
}

/** With `?` as its text, the receiver that is tested; otherwise the whole chain. */
function conditionalAccess(scope: Scope, node: Syntax): Bound {
  const { type } = treeOf(bind(scope, node.kids[0]));
  if (node.text === '?' && !admitsNull(type)) fail(node, 23, `'?' cannot be applied to '${typeName(type)}'`);
  const lifted = isLiftable(type) ? scope.env.system.generic(Known.Nullable, type) : type;
  return refused(scope, node, 8072, "'?.' or '?['", node.text === '?' ? type.withoutNullable : lifted);
}

function keyword(scope: Scope, node: Syntax): Meaning {
  const { text } = node;
  if (text === 'null') return nullLiteral(node);
  if (text === 'default') return typeless(node, Form.Default, (type) => treeOf(defaultOf(scope, node, type)));
  return text === 'true' || text === 'false' ? boundConstant(node, scope.type(Known.Boolean), text === 'true') : bindType(scope, node);
}

function cast(scope: Scope, node: Syntax): Bound {
  const type = bindType(scope, node.kids[0]);
  const operand = bind(scope, node.kids[1]);
  if (type.def?.isStatic) fail(node, 716, `Cannot convert to the static class '${typeName(type)}'`);
  operand.offset = node.offset;
  return convert(scope, operand, type, Written.AsCast);
}

function keywordCall(scope: Scope, node: Syntax): Bound {
  const { text } = node;
  const [operand] = node.kids;
  if (text === 'checked' || text === 'unchecked') return bind(scope.within(text), operand);
  const type = bindType(scope, operand, text === 'typeof');
  if (text === 'typeof') return boundTree(node, constantNode(scope.type(Known.Type), type));
  if (text === 'default') return withoutRefStruct(defaultOf(scope, node, type));
  const size = type.known === Known.Decimal ? DECIMAL_SIZE : sizeOfCode(type.code);
  return size > 0 ? boundConstant(node, scope.type(Known.Int32), size) : fail(node, 233, `'${typeName(type)}' has no fixed size`);
}

export function withoutRefStruct(value: Bound): Bound {
  if (value.type !== null && isRefLike(value.type)) notInTree(value, 8640, `the ref struct '${typeName(value.type)}'`);
  return value;
}
