// A collection expression of most types is an array, a list or a span that is then wrapped.
//
//   new <>z__ReadOnlyArray<T>(new[] { a, b })      AsImmutableArray(new[] { a, b })      Builder.Create([a, b])      =>    [a, b]

import { isCollectionWrapperName } from '../../compiler/names/types.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { isSpan } from '../../csharp/type-facts.ts';
import { Feature } from '../../ir/body.ts';
import { dereference } from '../../ir/build.ts';
import { isBuiltAlike } from '../../ir/collections.ts';
import { isCall } from '../../ir/match.ts';
import { Flag, NO_KIDS, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { CollectionFlag } from '../../ir/op-flags.ts';
import { AddressOf, Argument } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import type { ExpressionRule, Pass } from '../pass.ts';
import { collection, hasSpread, spread } from './collection.ts';

export const wrappedCollection: ExpressionRule<Op.Call | Op.New> = {
  name: 'wrapped collection',
  needs: Feature.Collections | Feature.Generated,
  construct: 'collections',
  on: [Op.Call, Op.New],
  apply(node, _, { system, settings }) {
    const { kids, operand: method, type } = node;
    if (kids.length === 0) return isCall(node, Known.Array, 'Empty') ? emptyArray(node) : null;
    if (kids.length === 1) {
      const elements = node.op === Op.New && isWrapper(type) ? wrappedElements(node) : builtElements(node);
      if (elements !== null) return collection(isWrapper(type) ? system.generic(Known.IReadOnlyList, type.args[0]) : type, elements);
    }
    const last = node.lastKid;
    if (last.op !== Op.Collection || settings.version < LanguageVersion.CSharp13 || !method.parameters.at(-1)?.isParams) return null;
    const wanted = method.parameterTypes[method.parameterTypes.length - 1];
    if (isBuiltAlike(last, wanted)) last.with(Flag.Params).type = wanted;
    return null;
  },
};

/** `[]` for `Array.Empty<T>()`. Its operand is that method, which is printed where `[]` would have no target type. */
function emptyArray({ type, operand: method }: Node): Node {
  const empty = collection(type, NO_KIDS).with(Flag.Params);
  empty.operand = method;
  return empty;
}

function isWrapper({ def, args }: Type): boolean {
  return args.length === 1 && def !== null && isCollectionWrapperName(def.name) && isAsCompiled(def);
}

function wrappedElements({ operand: method, kids: [content] }: NodeOf<Op.New>): Node[] {
  if (method.declaring.name.includes('SingleElement')) return [content];
  if (content.op === Op.ArrayLiteral || content.op === Op.Collection) return content.kids;
  const isCopy = content.op === Op.Call && content.kids.length === 1 && /^To(?:Array|List)$/.test(content.operand.name);
  const source = isCopy ? content.kids[Argument.First] : content;
  return [spread(source.op === Op.AddressOf ? source.kids[AddressOf.Place] : source.type.isByRef ? dereference(source) : source)];
}

function builtElements(node: NodeOf<Op.Call | Op.New>): Node[] | null {
  const [content] = node.kids;
  const { operand: method, type } = node;
  if (content.op === Op.Default) return content.type.known === Known.ReadOnlySpan && isBuilderOf(method, type) ? [] : null;
  if (content.op === Op.Call && method.is(Known.ImmutableCollectionsMarshal, 'AsImmutableArray')) {
    const source = isCall(content, Known.Enumerable, 'ToArray') ? content.kids[Argument.First] : null;
    return source !== null &&
      source.op !== Op.Box &&
      source.type.known !== Known.List &&
      (source.type.args[0] ?? source.type.element) === type.args[0]
      ? [spread(source)]
      : null;
  }
  if (content.op !== Op.Collection && content.op !== Op.ArrayLiteral) return null;
  if (content.kids.length === 0 || content.type !== (method.parameterTypes[0] ?? method.owner)) return null;
  if (node.op === Op.New) return isSpan(type) && hasSpread(content) ? content.kids : null;
  if (method.is(Known.ImmutableCollectionsMarshal, 'AsImmutableArray')) return content.kids;
  if (method.is(Known.List, 'ToArray')) return content.op === Op.Collection && content.has(CollectionFlag.Grows) ? content.kids : null;
  return content.type.known === Known.ReadOnlySpan && isBuilderOf(method, type) ? content.kids : null;
}

/** Whether the type's `CollectionBuilder` attribute names this method. The compiler ignores that attribute on `ImmutableArray`. */
function isBuilderOf(method: Method, { def, known, args }: Type): boolean {
  if (known === Known.ImmutableArray || method.signature.genericArity !== args.length) return false;
  const [builder, name] = def?.attribute('System.Runtime.CompilerServices.CollectionBuilderAttribute')?.args ?? [];
  return builder?.value instanceof Type && builder.value.def === method.declaring && name?.value === method.name;
}

/** A value that stayed on the stack has the type of its wrapper, which has no name in C#. */
export const wrapperTypes: Pass = {
  name: 'wrapper types',
  needs: Feature.Generated,
  construct: 'collections',
  run({ locals, root }, { system }) {
    if (!locals.some((local) => isWrapper(local.type))) return;
    const retype = (typed: { type: Type }): void => {
      if (isWrapper(typed.type)) typed.type = system.generic(Known.IReadOnlyList, typed.type.args[0]);
    };
    locals.forEach(retype);
    walk(root, retype);
  },
};
