import { Known } from '../symbols/known.ts';
import { type Method, RefKind } from '../symbols/members.ts';
import { NO_TYPES, sameTypes, type Type } from '../symbols/type.ts';
import { bestCommonType, typeOf } from './best-type.ts';
import type { Binder } from './binder.ts';
import { resolveGroup } from './calls.ts';
import { satisfiesConstraints } from './constraints.ts';
import { Conversion, ConversionKind, IMPLICIT, NO_CONVERSION } from './conversion.ts';
import { LanguageVersion } from './language.ts';
import { type LambdaShape, type MethodGroup, Operand } from './operand.ts';
import { invokeOf, isRefLike, isTaskLike, taskResult } from './type-facts.ts';

const MAX_FUNC_PARAMETERS = 16;

export function withoutRefs(types: readonly Type[]): readonly Type[] {
  for (let i = 0; i < types.length; i++) {
    const { isByRef } = types[i];
    if (isByRef) return types.map((type) => type.withoutRef);
  }
  return types;
}

export function refKindAt(method: Method, index: number): RefKind {
  return method.signature.parameterTypes[index].isByRef ? method.parameters[index].refKind : RefKind.None;
}

/** The arguments that a delegate with these parameter types passes on. */
export function argumentsOf(invoke: Method | null, types: readonly Type[]): Operand[] {
  return types.map((type, i) => {
    const operand = new Operand(type.withoutRef);
    if (type.isByRef) operand.refKind = invoke?.parameters[i].refKind ?? RefKind.Ref;
    return operand;
  });
}

/** A lambda with a block body converts to an expression tree as far as binding goes; the compiler refuses it afterwards. */
export function functionConversion(binder: Binder, operand: Operand, to: Type): Conversion {
  const { lambda, group } = operand;
  const invoke = lambda ? invokeOf(to) : to.invokeMethod;
  if (lambda && invoke) {
    if (!lambdaFits(binder, lambda, invoke)) return NO_CONVERSION;
    return IMPLICIT[to.known === Known.ExpressionOfT ? ConversionKind.ExpressionTree : ConversionKind.Lambda];
  }
  const signature = invoke ?? to.signature;
  if (group && signature) {
    const best = resolveGroup(binder, group, argumentsOf(invoke, signature.parameterTypes), signature.returnType).best;
    return best ? new Conversion(ConversionKind.MethodGroup, true, [], best.method) : NO_CONVERSION;
  }
  const takesTree = lambda !== null && (to.known === Known.Expression || to.known === Known.LambdaExpression);
  const takesAny = takesTree || binder.conversions.standard.isIdentityOrReference(binder.system.type(Known.MulticastDelegate), to);
  return takesAny && hasFunctionType(binder, operand) ? IMPLICIT[ConversionKind.FunctionType] : NO_CONVERSION;
}

/** What a lambda's returned expressions must convert to; null where it must return nothing. */
export function resultTarget(lambda: LambdaShape, returnType: Type): Type | null {
  return lambda.isAsync ? taskResult(returnType) : returnType.known === Known.Void ? null : returnType.withoutRef;
}

function lambdaFits(binder: Binder, lambda: LambdaShape, invoke: Method): boolean {
  const types = withoutRefs(invoke.parameterTypes);
  if (lambda.parameterCount >= 0) {
    if (lambda.parameterCount !== types.length || (lambda.explicitTypes && !sameTypes(withoutRefs(lambda.explicitTypes), types)))
      return false;
    for (let i = 0; i < types.length; i++) if (refKindAt(invoke, i) !== (lambda.refKinds[i] ?? RefKind.None)) return false;
  }
  const { returnType } = invoke;
  if (lambda.isAsync && returnType.known !== Known.Void && !isTaskLike(returnType)) return false;
  const target = resultTarget(lambda, returnType);
  if (target === null && !lambda.fitsVoid) return false;
  const results = lambda.results(types);
  if (results === null || target === null) return results !== null;
  if (returnType.isByRef) return results.length > 0 && results.every((result) => result.type === null || result.type === target);
  return results.length > 0 && results.every((result) => binder.conversions.implicit(result, target).exists);
}

/**
 * What a lambda returns, before any `Task` is put round it; `void` if nothing. The natural type of a lambda that it returns counts in
 * `var f = () => () => 1`, but not where a type argument is inferred.
 */
export function inferredResult(binder: Binder, lambda: LambdaShape, parameterTypes: readonly Type[], takesNatural = true): Type | null {
  const results = lambda.results(parameterTypes);
  if (results === null || (!takesNatural && results.length > 0 && results.every((result) => typeOf(result) === null))) return null;
  return results.length === 0 ? binder.system.type(Known.Void) : bestCommonType(binder, results);
}

export function taskOf({ system }: Binder, result: Type): Type {
  return result.known === Known.Void ? system.type(Known.Task) : system.generic(Known.TaskOfT, result);
}

interface FunctionSignature {
  readonly parameterTypes: readonly Type[];
  readonly returnType: Type;
}

function naturalSignature(binder: Binder, { lambda, group }: Operand): FunctionSignature | null {
  if (binder.version < LanguageVersion.CSharp10) return null;
  if (group) return groupSignature(binder, group);
  const types = lambda?.explicitTypes ?? (lambda?.parameterCount === 0 ? NO_TYPES : null);
  const result = lambda && types && inferredResult(binder, lambda, withoutRefs(types));
  if (!result) return null;

  const parameterTypes = types.map((type, i) => (lambda.refKinds[i] ? type.withoutRef.byRef() : type));
  return { parameterTypes, returnType: lambda.isAsync ? taskOf(binder, result) : result };
}

function groupSignature(binder: Binder, group: MethodGroup): FunctionSignature | null {
  const { receiver, typeArguments, site } = group;
  const usable = (methods: readonly Method[]): Method[] =>
    methods
      .filter((method) => method.signature.genericArity === typeArguments.length)
      .map((method) => method.instantiate(typeArguments))
      .filter((method) => satisfiesConstraints(binder, method));
  let signatures: FunctionSignature[] = usable(
    group.methods.filter((method) => (receiver ? !method.isStatic : method.isStatic || !group.isThroughType)),
  );
  for (const scope of signatures.length === 0 && receiver && site ? site.extensionScopes() : []) {
    signatures = usable(binder.extensions.inScope(scope, group.name, site?.currentType ?? null))
      .filter((method) => receiver !== null && binder.conversions.ofReceiver(receiver, method.parameterTypes[0]).exists)
      .map((method) => ({ parameterTypes: method.parameterTypes.slice(1), returnType: method.returnType }));
    if (signatures.length > 0) break;
  }
  const [first] = signatures;
  return first &&
    signatures.every((other) => other.returnType === first.returnType && sameTypes(other.parameterTypes, first.parameterTypes))
    ? first
    : null;
}

function hasFunctionType(binder: Binder, operand: Operand): boolean {
  return naturalSignature(binder, operand) !== null;
}

/** Null too where the compiler would make up a delegate type. */
export function naturalFunctionType(binder: Binder, operand: Operand): Type | null {
  const signature = naturalSignature(binder, operand);
  if (signature === null || signature.parameterTypes.length > MAX_FUNC_PARAMETERS) return null;
  const isAction = signature.returnType.known === Known.Void;
  const args = isAction ? signature.parameterTypes : [...signature.parameterTypes, signature.returnType];
  const def = binder.system.findType('System', `${isAction ? 'Action' : 'Func'}${args.length > 0 ? `\`${args.length}` : ''}`);
  const fits = (type: Type, i: number): boolean =>
    !type.isByRef && !type.isPointer && (!isRefLike(type) || (def !== null && isRefLike(def.type.args[i])));
  return def && args.every(fits) ? def.instantiate(args) : null;
}
