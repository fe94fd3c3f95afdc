import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { Annotation } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { assign, Kind, keyword, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Local } from '../../ir/body.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { Reach, RefSafety } from '../../ir/ref-safety.ts';
import { Known } from '../../symbols/known.ts';
import { TypeKind } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Emitters, Expr } from './expr.ts';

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
  const annotation = local.isDynamic ? Annotation.DYNAMIC : given;
  em.annotate(local, annotation);
  const { type } = local;
  const written =
    isInferred && !local.isDynamic
      ? keyword('var')
      : em.scope.type(type.kind === TypeKind.Null ? em.known(Known.Object) : type, annotation);
  if (type.hasPointer) em.scope.usedUnsafe = true;
  return type.isByRef ? syntax(Kind.ModifiedType, [written], local.isReadOnlyRef ? 'ref readonly' : 'ref') : written;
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
  return (type.args.length > 0 && type.known !== Known.Nullable && value.inner === null) || isUnspeakable(type);
}

/** `T x = value` for an Assign whose variable is declared there. */
export function declaration(em: BodyEmitter, node: Node, modifiers = ''): Syntax {
  const local = assignedVariable(node);
  const value = em.typed(node.kids[Assign.Value], local.type);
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
