// One argument as it is written: its value, with any `ref`, `out` or `in`.

import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { mayHideMeaning, memberAnnotation } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import type { Receiver } from '../../csharp/results.ts';
import { Kind, keyword, keywordCall, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { AddressFlag } from '../../ir/op-flags.ts';
import { AddressOf } from '../../ir/parts.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { statically } from './casts.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { reference } from './references.ts';
import { unsafeCall } from './unsafe-calls.ts';

function withModifier(expr: Expr, word: string, refKind: RefKind): Expr {
  const modified = expr.spelled(prefix(word, expr.syntax));
  modified.refKind = refKind;
  if (modified.form === Form.Dynamic) modified.form = Form.Value;
  return modified;
}

function outArgument(em: BodyEmitter, node: Node, type: Type, method: Method, index: number, receiver: Receiver): Expr {
  const place = node.op === Op.AddressOf ? node.kids[AddressOf.Place] : node;
  if (place.op !== Op.Discard && !place.has(Flag.Declares)) return withModifier(reference(em, node, type), 'out', RefKind.Out);
  const through = receiver instanceof Expr ? receiver : null;
  const mayBeAnnotated = place.op === Op.Local && mayHideMeaning(type) && (through?.annotation || em.context.hasAnnotations(method.module));
  const annotation = mayBeAnnotated
    ? (memberAnnotation(method, through?.type ?? null, through?.annotation ?? null, [], index)?.withoutNullability() ?? null)
    : null;
  if (place.op === Op.Local) em.annotate(place.operand, annotation);
  const variable = place.op === Op.Local ? em.variableName(place.operand) : keyword('_');
  const isBare = place.op === Op.Discard && em.canDiscard;
  const saysScoped = node.op === Op.AddressOf && node.has(AddressFlag.Scoped) && em.version >= LanguageVersion.CSharp11;
  const declared = (written: Syntax): Syntax =>
    syntax(Kind.Declaration, [saysScoped ? syntax(Kind.ModifiedType, [written], 'scoped') : written, variable]);
  const inferred = withModifier(new Expr(isBare ? variable : declared(keyword('var')), null, Form.OutVariable), 'out', RefKind.Out);
  if (!isUnspeakable(type))
    inferred.explicit = () => withModifier(new Expr(declared(em.scope.type(type, annotation)), type), 'out', RefKind.Out);
  return inferred;
}

/** An argument with its `ref`, `out` or `in`. */
export function argumentValue(em: BodyEmitter, node: Node, method: Method, index: number, receiver: Receiver = null): Expr {
  const type = method.parameterTypes[index];
  if (!type.isByRef) {
    const value = statically(em, em.typed(node, type));
    return node.op === Op.Const && value.type?.known === Known.String ? withNameOf(em, value, method, index) : value;
  }
  // F# leaves such a call, which the runtime refuses too, in the unused body of an `inline` function.
  if (method.definition.parameterTypes[index]?.parameter) throw new Error('a reference cannot be a type argument');
  // A handler is passed without its `ref`.
  if (node.op === Op.Interpolated) return em.expression(node);
  const { refKind } = method.parameters[index];
  if (refKind === RefKind.Out || (node.op === Op.AddressOf && node.has(AddressFlag.Out)))
    return outArgument(em, node, type.element, method, index, receiver);
  if (node.has(Flag.Temporary) && node.op === Op.AddressOf && refKind !== RefKind.Ref)
    return em.typed(node.kids[AddressOf.Place], type.element);
  const variable = reference(em, node, type.element);
  // The `this` of a class is a value and no variable, so it is passed without `in`. It cannot be passed where `ref` is required.
  if (variable.isThis && !type.element.isValueType && refKind !== RefKind.Ref) return variable;
  if (refKind === RefKind.In || (refKind === RefKind.RefReadOnly && isReadOnlyReference(node, em.body)))
    return withModifier(variable, 'in', RefKind.In);
  const isReadOnly = isReadOnlyReference(node, em.body) && variable.syntax.kind !== Kind.Invoke;
  return withModifier(
    isReadOnly ? variable.spelled(unsafeCall(em, 'AsRef', [], [prefix('in', variable.syntax)])) : variable,
    'ref',
    RefKind.Ref,
  );
}

/** Writes `nameof(x)` for the string `"x"`, if `x` is a variable in scope and the parameter is called `paramName`. */
function withNameOf(em: BodyEmitter, value: Expr, method: Method, index: number): Expr {
  if (
    !em.scope.hasVariable(value.constant as string) ||
    method.parameters[index].name !== 'paramName' ||
    em.version < LanguageVersion.CSharp6
  )
    return value;
  for (let body: typeof em.body | null = em.body; body !== null; body = body.parent) {
    const local = body.parameters.find(({ name }) => name === value.constant);
    if (local && em.scope.identifier(local.name).endsWith(local.name)) return value.spelled(keywordCall('nameof', em.variableName(local)));
  }
  return value;
}
