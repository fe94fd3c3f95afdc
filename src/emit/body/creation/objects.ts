import { isAnonymousType } from '../../../compiler/unspeakable.ts';
import { Annotation, Mark, withDynamic } from '../../../csharp/annotations.ts';
import { assign, Kind, keyword, NONE, name, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { isBuiltAlike } from '../../../ir/collections.ts';
import { methodOf } from '../../../ir/expect.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { InitializerFlag } from '../../../ir/op-flags.ts';
import { Assign } from '../../../ir/parts.ts';
import type { Type } from '../../../symbols/type.ts';
import type { TypeDef } from '../../../symbols/type-def.ts';
import { memberName } from '../../declarations/roles.ts';
import { ArgumentList } from '../arguments.ts';
import { construction } from '../calls.ts';
import { castTo, exactly, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { indexValue } from '../pointers.ts';
import { allowsCollections, bracketed } from './arrays.ts';
import { unrequiredCreation } from './without-initializer.ts';

/** The collections for which `[]` compiles to the constructor without arguments, and is understood as "empty". */
const PLAIN_COLLECTIONS = ['List`1', 'HashSet`1', 'Dictionary`2'];

export function objectCreation(em: BodyEmitter, node: NodeOf<Op.New>, wanted: Type | null): Expr {
  const { def } = node.type;
  if (def !== null && isAnonymousType(def) && em.context.settings.raises('anonymous-types')) return anonymousObject(em, node);
  const created = unrequiredCreation(em, node, null) ?? construction(em, node, null);
  const isEmpty = node.kids.length === 0 && def !== null && isPlainCollection(def) && allowsCollections(em);
  if (!isEmpty) return created;
  const isInterface = wanted !== null && wanted !== node.type && isBuiltAlike(node, wanted);
  return (isInterface ? castTo(em, created, wanted) : created).shortenedTo(bracketed([]));
}

function isPlainCollection({ metadataName, namespace, declaring }: TypeDef): boolean {
  return namespace === 'System.Collections.Generic' && declaring === null && PLAIN_COLLECTIONS.includes(metadataName);
}

function anonymousObject(em: BodyEmitter, { operand: method, kids, type }: NodeOf<Op.New>): Expr {
  const values = kids.map((kid, i) => exactly(em, em.typed(kid, method.parameterTypes[i]), method.parameterTypes[i]));
  const members = values.map(({ syntax: value }, i) => {
    const written = em.scope.identifier(method.parameters[i].name);
    return projectedName(value) === written ? value : assign(name(written), value);
  });
  const annotation = Annotation.of(
    Mark.None,
    null,
    values.map((value) => withDynamic(value.annotation)),
  );
  return new Expr(syntax(Kind.New, [NONE, NONE, syntax(Kind.Initializer, members)]), type).annotated(annotation);
}

/** The name that an anonymous type's member takes from its value. */
function projectedName(value: Syntax): string | null {
  if (value.kind === Kind.ConditionalAccess) return projectedName(value.kids[0]);
  const last = value.kind === Kind.Member ? value.kids[1] : value;
  return last.kind === Kind.Name && last.kids.length === 0 ? last.text : null;
}

export function initializer(em: BodyEmitter, node: NodeOf<Op.Initializer>): Expr {
  const [first] = node.kids;
  if (node.has(InitializerFlag.With)) {
    const original = exactly(em, em.typed(first, node.type), node.type);
    return new Expr(syntax(Kind.With, [original.syntax, items(em, node)]), node.type);
  }
  const created = creationBefore(em, first, node.type);
  const write = (): Syntax => (node.kids.length > 1 || em.isInTree ? items(em, node) : NONE);
  const elements = setElements(em, node);
  const written = syntax(Kind.New, [created.kids[0], created.kids[1], elements ? em.reusing(elements, write) : write()]);
  return new Expr(written, node.type).shortenedTo(
    elements && bracketed([...elements.values()].map((value) => statically(em, value).shortest)),
  );
}

/** The `new T(…)` before an initializer, which sets any required members. */
function creationBefore(em: BodyEmitter, node: Node, type: Type): Syntax {
  if (node.op === Op.Default) return syntax(Kind.New, [em.scope.namedType(type), syntax(Kind.Arguments, [])]);
  const [inner, order] = node.op === Op.Reordered ? [node.kids[0], node.operand] : [node, null];
  return inner.op === Op.New ? em.noteOrigin(construction(em, inner, order).syntax, node) : em.expression(node).syntax;
}

/** `new HashSet<T> { a, b }` is also `[a, b]`. */
function setElements(em: BodyEmitter, { kids: [first, ...additions], type }: Node): Map<Node, Expr> | null {
  const isSet = first.op === Op.New && first.kids.length === 0 && type.def?.fullName === 'System.Collections.Generic.HashSet`1';
  if (!isSet || !allowsCollections(em) || !additions.every((item) => item.op === Op.Call && item.operand.owner === type)) return null;
  return new Map(additions.map(({ kids: [, value] }) => [value, em.typed(value, type.args[0])]));
}

function items(em: BodyEmitter, { kids, type }: Node): Syntax {
  const receiver = new Expr(keyword('this'), type);
  const written = kids.slice(1).map((item) => {
    if (item.op === Op.Call) return em.noteOrigin(addition(em, item, receiver), item);
    const [place] = item.kids;
    const member = target(em, place, receiver);
    const value = item.op === Op.Initializer ? items(em, item) : em.value(item.kids[Assign.Value], placeType(place));
    return em.noteOrigin(assign(member, value), item);
  });
  return syntax(Kind.Initializer, written);
}

function placeType(place: Node): Type {
  return place.op === Op.Field ? place.operand.type : place.type;
}

function target(em: BodyEmitter, place: Node, receiver: Expr): Syntax {
  const indexes = place.kids.slice(1);
  if (indexes.length === 0)
    return memberName(em.scope, place.op === Op.Field ? place.operand : (methodOf(place).property ?? methodOf(place)));
  if (place.op === Op.Element) return syntax(Kind.Index, [NONE, ...indexes.map((index) => indexValue(em, index).syntax)], '[');
  const list = new ArgumentList(em, methodOf(place), indexes, receiver);
  return syntax(Kind.Index, [NONE, ...(list.bind(receiver) ?? list.mostExplicit(receiver)).written], '[');
}

function addition(em: BodyEmitter, { operand: method, kids }: NodeOf<Op.Call>, receiver: Expr): Syntax {
  const outer = em.current;
  em.current = receiver;
  if (method.isStatic) em.scope.importNamespace(method.declaring.namespace);
  const list = new ArgumentList(em, method, method.isStatic ? kids : kids.slice(1), receiver);
  const skip = method.isStatic ? 1 : 0;
  const bound = list.bind(receiver, skip);
  const isUsable = bound !== null && !bound.withTypeArguments && bound.written.length > 0;
  const written = isUsable ? bound.written : list.mostExplicit(receiver).written.slice(skip);
  em.current = outer;
  // An assignment or a leading bracket would be read as a member or an index.
  const isBare = written.length === 1 && written[0].kind !== Kind.Assign && written[0].kind !== Kind.Collection;
  return isBare ? written[0] : syntax(Kind.Initializer, written);
}
