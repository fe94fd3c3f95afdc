// Tuples, collection expressions and index initializers. No tree can hold them, but a call's arguments and a variable's value are not
// trees, and there they become the nodes that do the same.

import { collectionElementType } from '../../csharp/collections.ts';
import { Form } from '../../csharp/operand.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { isVector, tupleElements } from '../../csharp/type-facts.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { constantNode, type ElementInit, type Tree } from '../../trees/tree.ts';
import { fail } from '../errors.ts';
import { node as syntaxAt } from '../syntax/type-parser.ts';
import { type Bound, boundTree, typeless, typeName } from './bound.ts';
import { argumentTrees, bindArguments } from './calls.ts';
import { coerce } from './convert.ts';
import { creation } from './creation.ts';
import { bind } from './expressions.ts';
import { failResolution } from './overload-errors.ts';
import type { Scope } from './scope.ts';
import { TUPLE_WIDTH, tupleOf } from './types.ts';

export function bindTuple(scope: Scope, node: Syntax): Bound {
  const parts = bindArguments(scope, node.kids);
  scope.job.refuse(node, 8143, 'a tuple literal');
  const build = (type: Type, items: readonly Bound[]): Tree => {
    const args = type.args.map((part, i) => (i < TUPLE_WIDTH ? coerce(scope, items[i], part) : build(part, items.slice(i))));
    return { kind: 'New', type, method: scope.binder.members.constructors(type, null, type)[0], args, members: null, offset: node.offset };
  };
  const bound = typeless(node, Form.Tuple, (target) => {
    const type = target.withoutNullable;
    if (tupleElements(type)?.length !== parts.length) fail(node, 8135, `The tuple cannot be converted to '${typeName(target)}'`);
    return coerce(scope, boundTree(node, build(type, parts)), target);
  });
  bound.parts = parts;
  const types = parts.flatMap(({ type }) => type ?? []);
  if (types.length === parts.length) {
    bound.type = tupleOf(scope, types);
    bound.tree = build(bound.type, parts);
    scope.job.tupleNames.add(
      bound.type,
      parts.map(({ argumentName }) => argumentName),
    );
  }
  return bound;
}

export function bindCollection(scope: Scope, node: Syntax): Bound {
  const parts = node.kids.map((item) => bind(scope, item));
  scope.job.refuse(node, 9175, 'a collection expression');
  const bound = typeless(node, Form.Collection, (type) => {
    const element = collectionElementType(scope.binder, type) ?? fail(node, 9174, `'${typeName(type)}' is not a collection`);
    if (isVector(type)) return { kind: 'NewArrayInit', type, items: parts.map((part) => coerce(scope, part, element)) };
    const made = type.isInterface ? scope.env.system.generic(Known.List, element) : type;
    return coerce(
      scope,
      creation(scope, syntaxAt(Kind.New, node, [NONE, NONE, syntaxAt(Kind.Initializer, node, node.kids)]), made, []),
      type,
    );
  });
  bound.parts = parts;
  return bound;
}

/** `[key] = value`, as a call of the indexer's setter. */
export function indexElement(scope: Scope, type: Type, item: Syntax): ElementInit {
  const [{ kids }, value] = item.kids;
  const args = bindArguments(scope, kids);
  const resolution = scope.binder.resolveIndexer(scope.env, boundTree(item, constantNode(type, null)), args);
  const best = resolution.best ?? (resolution.culprits.length > 0 ? failResolution(scope, item, 'this[]', resolution, args, null) : null);
  const setter = best?.method.property?.setter;
  if (!best || !setter) fail(item, best ? 200 : 21, `'${typeName(type)}' has no indexer that can be set`);
  const method = best.method.owner.member(setter);
  const trees = [...argumentTrees(scope, item, best, args), coerce(scope, bind(scope, value), method.parameterTypes[best.parameterCount])];
  scope.job.refuse(item, 8074, 'an index initializer');
  return { method, args: trees };
}
