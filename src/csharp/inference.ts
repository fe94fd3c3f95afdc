import { GenericParamFlags } from '../metadata/flags.ts';
import { Known } from '../symbols/known.ts';
import { type Method, RefKind } from '../symbols/members.ts';
import { substituteAll, type Type, TypeKind } from '../symbols/type.ts';
import { typeOf, widestType } from './best-type.ts';
import type { Binder } from './binder.ts';
import { resolveGroup } from './calls.ts';
import { collectionElementType } from './collections.ts';
import { argumentsOf, inferredResult, naturalFunctionType, taskOf, withoutRefs } from './function-conversions.ts';
import { LanguageVersion } from './language.ts';
import { Form, type Operand } from './operand.ts';
import {
  effectiveClass,
  invokeOf,
  isArrayInterface,
  isSpan,
  isVector,
  MAX_TYPE_RECURSION,
  taskResult,
  tupleElements,
  varianceAt,
} from './type-facts.ts';

enum Bound {
  Exact,
  Lower,
  Upper,
  /** The natural type of a lambda or method group, which counts only where there is no other bound. */
  Function,
}

interface Fact {
  readonly variable: number;
  readonly bound: Bound;
  readonly type: Type;
}

/** A lambda or method group that waits for its parameter types. Sets of variables are bit masks. */
interface Pending {
  readonly operand: Operand;
  readonly invoke: Method;
  readonly inputs: number;
  readonly outputs: number;
  isDone: boolean;
}

export interface Inferred {
  readonly fixed: readonly Type[];
  /** Whether a type argument is the natural type of a lambda or method group. */
  readonly usesFunctionType: boolean;
}

const MAX_VARIABLES = 31;

function variablesIn(type: Type): number {
  if (!type.isOpen) return 0;
  if (type.parameter !== null) return type.parameter.ofMethod ? 1 << type.parameter.index : 0;
  if (type.element !== type) return variablesIn(type.element);
  return type.signature
    ? variablesIn(type.signature.returnType) | variablesInAll(type.signature.parameterTypes)
    : variablesInAll(type.args);
}

function variablesInAll(types: readonly Type[]): number {
  let mask = 0;
  for (let i = 0; i < types.length; i++) mask |= variablesIn(types[i]);
  return mask;
}

/**
 * Infers a generic method's type arguments. `formals` has a type for each argument, straight from the method's signature:
 * there `!!0` is always a variable, even where the method calls itself.
 */
export function inferTypeArguments(binder: Binder, method: Method, args: readonly Operand[], formals: readonly Type[]): Inferred | null {
  if (method.signature.genericArity > MAX_VARIABLES) return null;
  const inference = new Inference(binder, method);
  for (let i = 0; i < args.length; i++) inference.addArgument(args[i], formals[i]);
  return inference.solve() ? inference : null;
}

class Inference implements Inferred {
  readonly fixed: Type[];
  usesFunctionType = false;
  private readonly binder: Binder;
  private readonly ownerArgs: readonly Type[];

  private readonly facts: Fact[] = [];
  private readonly pending: Pending[] = [];
  private unfixed: number;
  private bounded = 0;

  constructor(binder: Binder, method: Method) {
    this.binder = binder;
    this.ownerArgs = method.owner.args;
    this.fixed = method.definition.typeArguments.slice();
    this.unfixed = 2 ** this.fixed.length - 1;
  }

  addArgument(operand: Operand, formal: Type): void {
    if (!formal.isOpen) return;
    const { form, parts } = operand;
    if (form === Form.Lambda || form === Form.MethodGroup) {
      this.addFunction(operand, formal);
      return;
    }
    if (form === Form.Collection && parts) {
      const element = formal.parameter ? null : collectionElementType(this.binder, formal.withoutNullable);
      if (element) for (const part of parts) this.addArgument(part, element);
      return;
    }
    const elements = form === Form.Tuple ? tupleElements(formal.withoutNullable) : null;
    const type = typeOf(operand);
    if (parts && elements?.length === parts.length) for (let i = 0; i < parts.length; i++) this.addArgument(parts[i], elements[i]);
    else if (type !== null && type.known !== Known.Void)
      this.infer(type, formal, operand.refKind === RefKind.None ? Bound.Lower : Bound.Exact, 0);
  }

  solve(): boolean {
    while (this.unfixed !== 0) {
      let dependent = 0;
      let awaited = 0;
      for (const item of this.pending) {
        if (item.isDone || (item.outputs & this.unfixed) === 0) continue;
        if ((item.inputs & this.unfixed) === 0) {
          item.isDone = true;
          this.inferOutput(item);
        } else {
          dependent |= item.outputs;
          awaited |= item.inputs;
        }
      }
      const ready = this.unfixed & this.bounded;
      const batch = ready & ~dependent || ready & awaited;
      if (batch === 0) return false;
      for (let variable = 0; variable < this.fixed.length; variable++) if (batch & (1 << variable) && !this.fix(variable)) return false;
      this.unfixed &= ~batch;
    }
    return true;
  }

  private addFunction(operand: Operand, formal: Type): void {
    const invoke = invokeOf(formal);
    if (invoke === null) {
      const natural = formal.parameter && naturalFunctionType(this.binder, operand);
      if (natural) this.infer(natural, formal, Bound.Function, 0);
      return;
    }
    const { lambda } = operand;
    const formals = invoke.parameterTypes;
    if (lambda && lambda.parameterCount >= 0 && lambda.parameterCount !== formals.length) return;
    lambda?.explicitTypes?.forEach((type, i) => {
      this.infer(type.withoutRef, formals[i].withoutRef, Bound.Exact, 0);
    });
    const needsInputs = lambda === null || (lambda.explicitTypes === null && lambda.parameterCount >= 0);
    this.pending.push({
      operand,
      invoke,
      inputs: needsInputs ? variablesInAll(formals) : 0,
      outputs: variablesIn(invoke.returnType),
      isDone: false,
    });
  }

  private inferOutput({ operand, invoke }: Pending): void {
    const { lambda, group } = operand;
    const types = lambda?.explicitTypes ?? substituteAll(invoke.parameterTypes, this.ownerArgs, this.fixed);
    const formal = invoke.returnType.withoutRef;
    const result = lambda
      ? inferredResult(this.binder, lambda, withoutRefs(types), false)
      : group && resolveGroup(this.binder, group, argumentsOf(invoke, types), null).best?.nearest.returnType.withoutRef;
    if (!result) return;
    const awaited = lambda?.isAsync ? taskResult(formal) : formal;
    if (awaited === null) this.infer(taskOf(this.binder, result), formal, Bound.Lower, 0);
    else if (result.known !== Known.Void) this.infer(result, awaited, Bound.Lower, 0);
  }

  private fix(variable: number): boolean {
    let first: Fact | null = null;
    let isUnanimous = true;
    for (const fact of this.facts) {
      if (fact.variable !== variable) continue;
      first ??= fact;
      isUnanimous &&= fact.type === first.type && fact.bound !== Bound.Function;
    }
    const best = first !== null && isUnanimous ? first.type : this.reconcile(this.facts.filter((fact) => fact.variable === variable));
    if (best !== null) this.fixed[variable] = best;
    return best !== null;
  }

  private reconcile(all: readonly Fact[]): Type | null {
    const { conversions } = this.binder;
    const facts = all.some((fact) => fact.bound !== Bound.Function) ? all.filter((fact) => fact.bound !== Bound.Function) : all;
    this.usesFunctionType ||= facts[0].bound === Bound.Function;
    const meets = (type: Type, { bound, type: other }: Fact): boolean =>
      bound === Bound.Exact
        ? type === other
        : (bound === Bound.Upper ? conversions.implicitBetween(type, other) : conversions.implicitBetween(other, type)).exists;
    return widestType(
      this.binder,
      facts.map((fact) => fact.type).filter((type) => facts.every((fact) => meets(type, fact))),
    );
  }

  /** Notes what follows if `actual` must be `formal`, convert to it (a lower bound) or be converted to from it. */
  private infer(actual: Type, formal: Type, bound: Bound, depth: number): void {
    if (!formal.isOpen || depth > MAX_TYPE_RECURSION) return;
    if (formal.parameter !== null) {
      if ((variablesIn(formal) & this.unfixed) === 0) return;
      this.facts.push({ variable: formal.parameter.index, bound, type: actual });
      this.bounded |= 1 << formal.parameter.index;
    } else if (formal.signature !== null) {
      this.inferFunctionPointer(actual, formal, bound, depth + 1);
    } else if (formal.element !== formal && formal.kind === actual.kind && formal.rank === actual.rank) {
      this.inferElement(actual.element, formal.element, formal.kind === TypeKind.Array ? bound : Bound.Exact, depth);
    } else if (isSpan(formal) && bound !== Bound.Upper && this.binder.version >= LanguageVersion.CSharp14) {
      const isReadOnly = formal.known === Known.ReadOnlySpan;
      const element = isVector(actual) ? actual.element : actual.known === Known.Span || actual.def === formal.def ? actual.args[0] : null;
      if (element) this.inferElement(element, formal.args[0], isReadOnly ? bound : Bound.Exact, depth);
    } else if (bound === Bound.Lower && isArrayInterface(formal) && isVector(actual)) {
      this.inferElement(actual.element, formal.args[0], bound, depth);
    } else if (bound === Bound.Upper && isArrayInterface(actual) && isVector(formal)) {
      this.inferElement(actual.args[0], formal.element, bound, depth);
    } else if (actual.def === formal.def) {
      this.inferArguments(actual, formal, bound, depth + 1);
    } else if (bound !== Bound.Exact) {
      const base = bound === Bound.Lower ? uniqueBase(actual, formal) : uniqueBase(formal, actual);
      if (base) this.inferArguments(bound === Bound.Lower ? base : actual, bound === Bound.Lower ? formal : base, bound, depth + 1);
    }
  }

  private inferElement(actual: Type, formal: Type, bound: Bound, depth: number): void {
    this.infer(actual, formal, actual.isReferenceType ? bound : Bound.Exact, depth + 1);
  }

  private inferArguments(actual: Type, formal: Type, bound: Bound, depth: number): void {
    const convertsByParts = formal.known === Known.Nullable || tupleElements(formal) !== null;
    for (let i = 0; i < formal.args.length && i < actual.args.length; i++) {
      const variance = varianceAt(formal, i);
      if (convertsByParts) this.infer(actual.args[i], formal.args[i], bound, depth);
      else
        this.inferElement(
          actual.args[i],
          formal.args[i],
          variance === 0 ? Bound.Exact : variance === GenericParamFlags.Covariant ? bound : reverse(bound),
          depth,
        );
    }
  }

  private inferFunctionPointer({ signature: actual }: Type, { signature: formal }: Type, bound: Bound, depth: number): void {
    if (!actual || !formal || actual.parameterTypes.length !== formal.parameterTypes.length) return;
    this.inferElement(actual.returnType, formal.returnType, bound, depth);
    for (let i = 0; i < formal.parameterTypes.length; i++)
      this.inferElement(actual.parameterTypes[i], formal.parameterTypes[i], reverse(bound), depth);
  }
}

function reverse(bound: Bound): Bound {
  return bound === Bound.Lower ? Bound.Upper : bound === Bound.Upper ? Bound.Lower : bound;
}

/** The only instance of the generic type of `wanted` that `type` derives from or implements. */
function uniqueBase(type: Type, { def }: Type): Type | null {
  if (def === null) return null;
  if (!def.isInterface) return effectiveClass(type)?.baseInstance(def) ?? null;
  let found: Type | null = null;
  for (const face of type.allInterfaces) {
    if (face.def !== def) continue;
    if (found !== null) return null;
    found = face;
  }
  return found;
}
