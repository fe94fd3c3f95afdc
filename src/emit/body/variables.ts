import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { Annotation } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { TYPE_KEYWORDS } from '../../csharp/print/words.ts';
import { assign, Kind, keyword, NONE, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Local } from '../../ir/body.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { DefaultFlag } from '../../ir/op-flags.ts';
import { Assign } from '../../ir/parts.ts';
import { Reach, RefSafety } from '../../ir/ref-safety.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { declaredAnnotation, meansTheSame, needsNativeType } from './declared-types.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { unusedReference } from './literals.ts';
import { tupleInPlace, withElementNames } from './operators/tuples.ts';

export const variableEmitters: Emitters = {
  statements: {
    [Op.Assign]: (em, node, out) => {
      out.push(node.kids[Assign.Place].has(Flag.Declares) ? declaration(em, node) : syntax(Kind.ExpressionStatement, [em.effect(node)]));
    },
    [Op.Declare]: (em, { operand: local }, out) => {
      out.push(syntax(Kind.LocalDeclaration, [withScope(em, local, variableType(em, local)), em.variableName(local)]));
    },
  },
};

export function canUseVar(em: BodyEmitter): boolean {
  return em.version >= LanguageVersion.CSharp3 && em.scope.isFreeWord('var');
}

/** The type in a variable's declaration, with `ref` if it is one. It notes the annotation for the variable's uses. */
export function variableType(em: BodyEmitter, local: Local, given: Annotation | null = null, isInferred = false): Syntax {
  const isNative = !given?.isNative && needsNativeType(em, local);
  const declared = isNative ? Annotation.NATIVE : declaredAnnotation(em, local);
  const isAsGiven = !local.isDynamic && !isNative && (declared === null || meansTheSame(declared, given));
  const annotation = local.isDynamic ? Annotation.DYNAMIC : isAsGiven ? given : declared;
  em.annotate(local, annotation);
  const { type } = local;
  const written =
    isInferred && isAsGiven ? keyword('var') : em.scope.type(type.kind === TypeKind.Null ? em.known(Known.Object) : type, annotation);
  if (type.hasPointer) em.scope.usedUnsafe = true;
  return type.isByRef ? syntax(Kind.ModifiedType, [written], local.isReadOnlyRef ? 'ref readonly' : 'ref') : written;
}

/** A generic type, or an array of a type that has no keyword. */
function isLong({ kind, element, args, known }: Type): boolean {
  return kind === TypeKind.Array ? !TYPE_KEYWORDS.has(element.known) : args.length > 0 && known !== Known.Nullable;
}

/** As in `Stopwatch.StartNew`. */
function isFactoryOf({ kind, kids }: Syntax, { def }: Type): boolean {
  return kind === Kind.Member && kids[0].kind === Kind.Name && def !== null && kids[0].symbol === def;
}

/** `var` where the type stands on the right anyway, is long, or has no name. */
function prefersVar(local: Local, value: Expr): boolean {
  const type = local.type.withoutRef;
  if (value.type !== type || value.form !== Form.Value) return false;
  const { kind } = value.syntax;
  if (
    kind === Kind.New ||
    kind === Kind.NewArray ||
    kind === Kind.As ||
    (kind === Kind.Cast && value.inner === null && type.known === Known.None)
  )
    return true;
  if (kind === Kind.Invoke && isFactoryOf(value.syntax.kids[0], type)) return true;
  return (isLong(type) && value.inner === null) || isUnspeakable(type);
}

/**
 * A `new` or a tuple literal with the element names of its variable, so that `var` can stand for the type. The compiler also builds a
 * tuple directly in a variable only if their names agree.
 */
function namedAsDeclared(em: BodyEmitter, local: Local, node: Node, value: Expr): Expr {
  const declared = declaredAnnotation(em, local);
  if (declared === null) return value;
  const { kind, kids, text, symbol } = value.syntax;
  const hasDynamic = Boolean(local.whole.declared?.dynamicFlags);
  if (kind === Kind.New && kids[0] !== NONE && value.type === local.type && !hasDynamic) {
    const created = syntax(kind, [em.scope.type(local.type, declared), ...kids.slice(1)], text);
    created.symbol = symbol;
    return value.spelled(em.noteOrigin(created, node)).annotated(declared);
  }
  if (node.op !== Op.Tuple || !node.has(Flag.InPlace) || kind !== Kind.Tuple) return value;
  const variable = new Expr(value.syntax, value.type).annotated(declared);
  const named = hasDynamic || declared.names === null ? null : withElementNames(em, value, declared.names);
  return named ?? new Expr(tupleInPlace(em, node, variable), value.type, Form.Tuple);
}

/** `T x = value` for an Assign whose variable is declared there. */
export function declaration(em: BodyEmitter, node: Node, modifiers = ''): Syntax {
  const local = assignedVariable(node);
  const given = node.kids[Assign.Value];
  const standIn = given.op === Op.Default && given.has(DefaultFlag.Unused) ? unusedReference(em, local.type.element) : null;
  const value = standIn ?? namedAsDeclared(em, local, given, em.typed(given, local.type));
  const isInferred = prefersVar(local, value) && canUseVar(em);
  const annotation = value.type === local.type.withoutRef ? value.annotation : null;
  const written = local.type.isByRef ? prefix('ref', value.syntax) : (isInferred ? value : value.shortest).syntax;
  const type = variableType(em, local, annotation, isInferred);
  const saysScoped = local.isScoped && new RefSafety(em.body).of(node.kids[Assign.Value]) !== Reach.Method;
  return syntax(
    Kind.LocalDeclaration,
    [saysScoped ? withScope(em, local, type) : type, assign(em.variableName(local), written)],
    modifiers,
  );
}

function withScope(em: BodyEmitter, local: Local, type: Syntax): Syntax {
  return local.isScoped && em.version >= LanguageVersion.CSharp11 ? syntax(Kind.ModifiedType, [type], 'scoped') : type;
}
