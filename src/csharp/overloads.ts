import { EMPTY } from '../metadata/lists.ts';
import { Known } from '../symbols/known.ts';
import { type Method, RefKind } from '../symbols/members.ts';
import { NO_TYPES, type Type, TypeKind } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { compareCandidates, findBest, withTopPriority } from './betterness.ts';
import type { Binder } from './binder.ts';
import { collectionElementType } from './collections.ts';
import { isWellFormed, satisfiesConstraints } from './constraints.ts';
import { AMBIGUOUS_CONVERSION, type Conversion, ConversionKind, IDENTITY, NO_CONVERSION } from './conversion.ts';
import { isApplicable } from './conversions.ts';
import { refKindAt, withoutRefs } from './function-conversions.ts';
import { inferTypeArguments } from './inference.ts';
import { LanguageVersion } from './language.ts';
import { Form, type Operand } from './operand.ts';
import { type Candidate, Failure, type Resolution } from './results.ts';
import { invokeOf, isArrayInterface, isMoreDerived, isSpan, isVector } from './type-facts.ts';

export enum Wanted {
  Either,
  Instance,
  Static,
}

const NO_METHODS: readonly Method[] = EMPTY;

export function failed(failure: Failure, culprits = NO_METHODS, argument = -1): Resolution {
  return { best: null, failure, culprits, argument };
}

/** Whether a parameter takes an argument with another modifier than its own. */
function passesAs(binder: Binder, argument: RefKind, parameter: RefKind): boolean {
  if (parameter !== RefKind.In && parameter !== RefKind.RefReadOnly) return false;
  return argument !== RefKind.Out && (argument !== RefKind.Ref || binder.version >= LanguageVersion.CSharp12);
}

/** How an argument reaches a parameter; null where their modifiers do not match. */
export function argumentConversion(binder: Binder, arg: Operand, type: Type, refKind: RefKind): Conversion | null {
  if (arg.refKind === RefKind.None && refKind === RefKind.Ref && arg.form === Form.Interpolated) {
    const conversion = binder.conversions.implicit(arg, type);
    return conversion.kind === ConversionKind.InterpolatedHandler ? conversion : null;
  }
  if (arg.refKind !== refKind && !passesAs(binder, arg.refKind, refKind)) return null;
  if (arg.refKind === RefKind.None) return binder.conversions.implicit(arg, type);
  return arg.type === type || (arg.type === null && arg.form === Form.OutVariable) ? IDENTITY : NO_CONVERSION;
}

/** False only if no instance of an extension method's first parameter type can take the receiver. */
function mayReceive(formal: Type, receiver: Type | null): boolean {
  const { def } = formal;
  if (def === null || receiver === null || !formal.isOpen || isSpan(formal)) return true;
  if (receiver.kind === TypeKind.Array) return isArrayInterface(formal);
  if (receiver.def === null || receiver.def === def || receiver.known === Known.Nullable) return true;
  if (!def.isInterface) return receiver.baseInstance(def) !== null;
  for (const face of receiver.allInterfaces) if (face.def === def) return true;
  return false;
}

/** One run of overload resolution: set what differs from a plain call, and `resolve`. */
export class Overloads {
  typeArguments = NO_TYPES;
  wanted = Wanted.Either;
  within: TypeDef | null | undefined = undefined;
  /** The type that the methods were looked up in, whose overrides supply names and default values. */
  through: Type | null = null;
  /** Whether argument 0 is the receiver. */
  isExtension = false;
  isIndexer = false;
  isVarArg = false;
  /** For a delegate, where there are no default values and no expanded form. */
  isConversion = false;
  returnType: Type | null = null;
  /** False where it is enough to know of a failure whether it is an ambiguity. */
  explains = true;
  private readonly binder: Binder;
  private readonly args: readonly Operand[];
  private readonly hasNames: boolean;
  private failure = Failure.NotFound;
  private culprit: Method | null = null;
  private faultyArgument = -1;

  constructor(binder: Binder, args: readonly Operand[]) {
    this.binder = binder;
    this.args = args;
    let hasNames = false;
    for (let i = 0; i < args.length; i++) if (args[i].argumentName !== null) hasNames = true;
    this.hasNames = hasNames;
  }

  resolve(methods: readonly Method[]): Resolution {
    const { binder, args } = this;
    let candidates: Candidate[] = [];
    for (let i = 0; i < methods.length; i++) {
      const method = methods[i];
      const candidate = this.consider(method);
      if (candidate !== null) candidates.push(candidate);
    }
    if (candidates.length > 1) candidates = this.contenders(candidates);
    const best = candidates.length > 1 ? findBest(candidates, (a, b) => compareCandidates(binder, args, a, b)) : (candidates[0] ?? null);
    if (best === null && candidates.length > 0) return failed(Failure.Ambiguous, this.explains ? this.unbeaten(candidates) : NO_METHODS);
    if (best === null || !this.isValid(best)) return failed(this.failure, this.culprit ? [this.culprit] : NO_METHODS, this.faultyArgument);
    const ambiguous = best.conversions.indexOf(AMBIGUOUS_CONVERSION);
    return ambiguous < 0
      ? { best, failure: Failure.None, culprits: NO_METHODS, argument: -1 }
      : failed(Failure.Ambiguous, [best.method], ambiguous);
  }

  /** Those among several applicable methods that go on to be compared. */
  private contenders(applicable: readonly Candidate[]): Candidate[] {
    const sound = applicable.filter((candidate) => this.hasSoundParameters(candidate));
    const hasBases = !this.isExtension && sound.some(({ method }) => method.owner !== sound[0].method.owner);
    const nearest = hasBases
      ? sound.filter(({ method }) => !sound.some((other) => isMoreDerived(other.method.owner, method.owner)))
      : sound;
    // Before C# 7.3, only the winner was validated.
    const valid = this.binder.version >= LanguageVersion.CSharp7_3 ? nearest.filter((candidate) => this.isValid(candidate)) : nearest;
    return withTopPriority(this.binder, valid);
  }

  private unbeaten(candidates: readonly Candidate[]): Method[] {
    const isBeaten = (a: Candidate): boolean => candidates.some((b) => a !== b && compareCandidates(this.binder, this.args, b, a) > 0);
    return candidates.filter((candidate) => !isBeaten(candidate)).map(({ method }) => method);
  }

  private reject(failure: Failure, method: Method, argument = -1): null {
    if (failure > this.failure) {
      this.failure = failure;
      this.culprit = method;
      this.faultyArgument = argument;
    }
    return null;
  }

  /** A method whose parameter types break their own constraints is not applicable at all, and so hides nothing. */
  private hasSoundParameters({ method }: Candidate): boolean {
    const isSound =
      method.signature.genericArity === 0 ||
      satisfiesConstraints(this.binder, method) ||
      method.parameterTypes.every((type) => isWellFormed(this.binder, type));
    if (!isSound) this.reject(Failure.Constraint, method);
    return isSound;
  }

  private isValid({ method }: Candidate): boolean {
    const failure = this.validate(method);
    if (failure !== Failure.None) this.reject(failure, method);
    return failure === Failure.None;
  }

  private validate(method: Method): Failure {
    const { wanted, returnType, binder } = this;
    if (wanted === Wanted.Static && !method.isStatic) return Failure.NeedsInstance;
    if (wanted === Wanted.Instance && method.isStatic) return Failure.NeedsTypeName;
    if (method.signature.genericArity > 0 && !satisfiesConstraints(binder, method)) return Failure.Constraint;
    if (returnType === null) return Failure.None;
    const returned = (this.through ? binder.members.nearestOverride(this.through, method) : method).returnType;
    return binder.conversions.standard.isIdentityOrReference(returned, returnType) ? Failure.None : Failure.ReturnType;
  }

  private consider(method: Method): Candidate | null {
    const { signature } = method;
    if (signature.genericArity > 0 && !this.explains && this.isHopeless(method)) return null;
    if (method.isVarArg !== this.isVarArg) return this.reject(Failure.MissingArgument, method);
    if (this.typeArguments.length > 0 && this.typeArguments.length !== signature.genericArity)
      return this.reject(Failure.TypeArgumentCount, method);
    const count = signature.parameterTypes.length - (this.isIndexer && signature.returnType.known === Known.Void ? 1 : 0);
    const normal = this.inForm(method, count, false);
    return normal === null && !this.isConversion && this.isParams(method, count) ? this.inForm(method, count, true) : normal;
  }

  /** Whether the receiver or a lambda rules out a generic method whatever its type arguments are, which spares inferring them. */
  private isHopeless({ signature: { parameterTypes: formals } }: Method): boolean {
    const { args } = this;
    if (this.hasNames || formals.length === 0) return false;
    if (this.isExtension && !mayReceive(formals[0], args[0].type)) return true;
    for (let i = 0; i < args.length && i < formals.length; i++) {
      const count = args[i].lambda?.parameterCount ?? -1;
      if (count >= 0 && (invokeOf(formals[i])?.parameterCount ?? count) !== count) return true;
    }
    return false;
  }

  private isParams(method: Method, count: number): boolean {
    if (count === 0) return false;
    const type = method.signature.parameterTypes[count - 1];
    // Most types can be told from a collection without reading any attribute.
    const mayBeCollection = type.parameter !== null || (type.def !== null && (type.known === Known.None || type.args.length > 0));
    return (
      (isVector(type) || (mayBeCollection && this.binder.version >= LanguageVersion.CSharp13)) && method.parameters[count - 1].isParams
    );
  }

  private inForm(generic: Method, count: number, isExpanded: boolean): Candidate | null {
    const { binder, args } = this;
    if (args.length > count && !isExpanded) return this.reject(Failure.TooManyArguments, generic);
    const named = this.through === null || !generic.isVirtual ? generic : binder.members.nearestOverride(this.through, generic);
    const indexes = this.hasNames ? this.matchNames(named, count, isExpanded) : null;
    if (this.hasNames && indexes === null) return null;
    let usesDefaults = false;
    for (let index = indexes ? 0 : args.length; index < (isExpanded ? count - 1 : count); index++) {
      if (indexes?.includes(index)) continue;
      if (this.isConversion || !named.parameters[index].isOptional) return this.reject(Failure.MissingArgument, generic);
      usesDefaults = true;
    }

    let method = generic;
    let usesFunctionType = false;
    const { signature } = generic;
    if (signature.genericArity > 0) {
      const formals = this.typeArguments.length > 0 ? null : this.spread(signature.parameterTypes, count, indexes, isExpanded);
      const inferred = formals && inferTypeArguments(binder, generic, args, formals);
      const typeArguments = inferred?.fixed ?? this.typeArguments;
      usesFunctionType = inferred?.usesFunctionType === true;
      if (typeArguments.length === 0) return this.reject(Failure.Inference, generic);
      method = generic.instantiate(typeArguments);
    }

    const targetTypes = this.spread(method.parameterTypes, count, indexes, isExpanded);
    if (targetTypes === null) return this.reject(Failure.ArgumentType, method);
    const conversions = new Array<Conversion>(args.length);
    for (let i = 0; i < args.length; i++) {
      const index = indexes ? indexes[i] : Math.min(i, count - 1);
      const refKind = signature.parameterTypes[index].isByRef ? refKindAt(method, index) : RefKind.None;
      const conversion =
        i === 0 && this.isExtension
          ? this.receiverConversion(targetTypes[0], refKind)
          : argumentConversion(binder, args[i], targetTypes[i], method.isMissing && refKind ? args[i].refKind : refKind);
      if (conversion === null) return this.reject(Failure.RefKind, method, i);
      if (!isApplicable(conversion)) return this.reject(Failure.ArgumentType, method, i);
      conversions[i] = conversion;
      usesFunctionType ||= conversion.kind === ConversionKind.FunctionType;
    }
    if (this.within !== undefined && method !== generic) {
      for (const type of method.typeArguments)
        if (!binder.access.canSeeType(type, this.within)) return this.reject(Failure.Inaccessible, method);
    }
    const nearest = named === generic ? method : named.instantiate(method.typeArguments);
    return {
      method,
      nearest,
      isExpanded,
      isExtension: this.isExtension,
      parameterCount: count,
      parameterIndexes: indexes,
      targetTypes,
      conversions,
      usesDefaults,
      usesFunctionType,
    };
  }

  private receiverConversion(type: Type, refKind: RefKind): Conversion {
    const conversion = this.binder.conversions.ofReceiver(this.args[0], type);
    const isBarred = (refKind === RefKind.Ref && conversion !== IDENTITY) || (this.isConversion && conversion.kind === ConversionKind.Span);
    return isBarred ? NO_CONVERSION : conversion;
  }

  /** The type that each argument goes to. */
  private spread(types: readonly Type[], count: number, indexes: readonly number[] | null, isExpanded: boolean): readonly Type[] | null {
    if (indexes === null && !isExpanded && this.args.length === types.length) return withoutRefs(types);
    const last = types[count - 1];
    const element = isExpanded ? collectionElementType(this.binder, last) : last;
    if (element === null) return null;
    const spread: Type[] = [];
    for (let i = 0; i < this.args.length; i++) {
      const index = indexes ? indexes[i] : i;
      spread.push((index >= count - 1 ? element : types[index]).withoutRef);
    }
    return spread;
  }

  private matchNames(method: Method, count: number, isExpanded: boolean): number[] | null {
    const indexes: number[] = [];
    const allowsEarlyNames = this.binder.version >= LanguageVersion.CSharp7_2;
    let isOutOfOrder = false;
    for (let i = 0; i < this.args.length; i++) {
      const name = this.args[i].argumentName;
      const index = name === null ? Math.min(i, count - 1) : method.parameters.findIndex((parameter) => parameter.name === name);
      const earlier = indexes.indexOf(index);
      const isElement = isExpanded && name === null && earlier >= 0 && this.args[earlier].argumentName === null;
      if (index < 0 || index >= count || (earlier >= 0 && !isElement) || (name === null && isOutOfOrder))
        return this.reject(Failure.ArgumentName, method, i);
      if (name !== null && (index !== i || !allowsEarlyNames)) isOutOfOrder = true;
      indexes.push(index);
    }
    return indexes;
  }
}
