import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { annotationOf } from '../../../csharp/annotations.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import type { Operand } from '../../../csharp/operand.ts';
import { Kind, NONE, name, type Syntax, syntax } from '../../../csharp/syntax.ts';
import type { Body } from '../../../ir/body.ts';
import { localFunctionOf, routineOf } from '../../../ir/closures.ts';
import type { Method } from '../../../symbols/members.ts';
import { NO_TYPES, sameTypes, type Type } from '../../../symbols/type.ts';
import { attributeLists, Implied, preamble } from '../../declarations/attributes.ts';
import { constraintClauses, parameterSyntax, returnType, typeParameterList } from '../../declarations/signatures.ts';
import type { BodyEmitter } from '../emitter.ts';
import { impliedAttributes } from './lambdas.ts';

export function localFunctionDeclaration(em: BodyEmitter, body: Body): Syntax {
  const { scope, version } = em;
  const { method } = body;
  const symbol = routineOf(body)?.symbol;
  if (!symbol) throw new Error(`${method} is not a local function`);
  const { definition } = method;
  scope.enter(method);
  try {
    let mayHaveDefault = true;
    // The method's closures come after the function's own parameters.
    const last = body.parameters.at(-1)?.index;
    const parameters = body.parameters.toReversed().map((local) => {
      const parameter = method.parameters[local.index];
      em.annotate(local, annotationOf(parameter, local.type, definition)?.withoutNullability() ?? null);
      const [type, , ...rest] = parameterSyntax(scope, method, local.index, '', mayHaveDefault, last).kids;
      mayHaveDefault &&= rest[0] !== NONE || parameter.isParams;
      return syntax(Kind.Parameter, [type, em.variableName(local), ...rest]);
    });
    const attributes =
      version >= LanguageVersion.CSharp9
        ? [
            ...attributeLists(scope, definition, impliedAttributes(em, body)),
            ...attributeLists(scope, method.returnParameter, Implied.Nothing, 'return'),
          ]
        : [];
    const isStatic = symbol.isDeclaredStatic && version >= LanguageVersion.CSharp8;
    const modifiers = [isStatic ? 'static' : '', method.hasBody ? '' : 'extern', body.isAsync ? 'async' : ''];
    const kids = [
      preamble(attributes),
      returnType(scope, method),
      name(scope.identifier(body.name), symbol, typeParameterList(scope, symbol.ownTypeParameters)),
      syntax(Kind.Arguments, parameters.reverse()),
      NONE,
      constraintClauses(scope, symbol.ownTypeParameters),
      method.hasBody ? em.within(body, () => em.asExpressionBody() ?? em.block()) : NONE,
    ];
    return syntax(Kind.MethodDeclaration, kids, modifiers.filter(Boolean).join(' '));
  } finally {
    scope.leave();
  }
}

export function localFunctionName(em: BodyEmitter, method: Method, withTypeArguments: boolean): Syntax {
  const symbol = localFunctionOf(method);
  const own = method.typeArguments.slice(symbol?.inherited);
  const written = withTypeArguments && !own.some(isUnspeakable) ? own.map((type) => em.scope.type(type)) : [];
  return name(em.scope.identifier(symbol?.body.name ?? method.name), symbol, written);
}

/** A local function has no overloads, so only its type arguments and `params` are in question. */
export function bindsToLocalFunction(
  em: BodyEmitter,
  method: Method,
  args: readonly Operand[],
  withTypeArguments: boolean,
  isExpanded: boolean,
): boolean {
  const { typeArguments } = method;
  const inherited = localFunctionOf(method)?.inherited ?? 0;
  const isInferred = !withTypeArguments && typeArguments.length > inherited;
  if (isInferred && inherited > 0) return !isExpanded && isPlainlyInferred(method, args, inherited);
  const { best } = em.binder.resolveAmong([method.owner.member(method.definition)], args, isInferred ? NO_TYPES : typeArguments);
  return best !== null && best.isExpanded === isExpanded && sameTypes(best.method.typeArguments, typeArguments);
}

/**
 * Whether the type arguments of a local function can be left out. The binder cannot infer when some are fixed by an enclosing
 * function, so this accepts only the plain case: no argument is converted, and each type parameter occurs in some parameter's type.
 */
function isPlainlyInferred({ parameterTypes, typeArguments, signature }: Method, args: readonly Operand[], inherited: number): boolean {
  const names = (type: Type, index: number): boolean =>
    type.parameter
      ? type.parameter.ofMethod && type.parameter.index === index
      : (type.element === type ? type.args : [type.element]).some((part) => names(part, index));
  return (
    args.length === parameterTypes.length &&
    args.every(({ type, argumentName }, i) => type === parameterTypes[i].withoutRef && argumentName === null) &&
    typeArguments.every((_, index) => index < inherited || signature.parameterTypes.some((type) => names(type, index)))
  );
}
