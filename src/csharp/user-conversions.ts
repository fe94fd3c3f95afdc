import { Access } from '../metadata/flags.ts';
import { EMPTY } from '../metadata/lists.ts';
import { isPrimitiveCode, Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { sameTypes, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { Binder } from './binder.ts';
import { AMBIGUOUS_CONVERSION, Conversion, ConversionKind, NO_CONVERSION } from './conversion.ts';
import { LanguageVersion } from './language.ts';
import { isNativeCode } from './numeric.ts';
import { Form, Operand } from './operand.ts';
import { OPERATORS, Operator, operatorMethodName } from './operators.ts';
import type { StandardConversions } from './standard-conversions.ts';
import { admitsNull, effectiveClass, isLiftable, isSpan, isVector } from './type-facts.ts';
import { unionOf } from './unions.ts';

/** An operator that could serve, with the types that it competes under. */
interface Offer {
  readonly method: Method;
  readonly from: Type;
  readonly to: Type;
  readonly isLifted: boolean;
}

/** The conversions that may come before an operator. */
const ENCOMPASSING = new Set([
  ConversionKind.Identity,
  ConversionKind.Numeric,
  ConversionKind.Constant,
  ConversionKind.Nullable,
  ConversionKind.Null,
  ConversionKind.Reference,
  ConversionKind.Boxing,
  ConversionKind.Pointer,
  ConversionKind.Tuple,
  ConversionKind.Span,
]);

const NO_METHODS: readonly Method[] = EMPTY;
const REGULAR_NAMES = OPERATORS.map(({ operator }) => operatorMethodName(operator));

/** The static operators that one type declares. In a checked context, a checked operator stands in for its regular twin. */
export function declaredOperators(type: Type, operator: Operator, isChecked: boolean): readonly Method[] {
  const { def } = type;
  const declared = def?.methodsNamed(REGULAR_NAMES[operator]) ?? NO_METHODS;
  if (def === null || declared.length === 0) return NO_METHODS;
  const { arity, canBeChecked } = OPERATORS[operator];
  const isOperator = (method: Method): boolean =>
    method.isStatic &&
    method.isSpecialName &&
    method.access === Access.Public &&
    method.signature.genericArity === 0 &&
    method.parameterTypes.length === arity;
  const regular = declared.filter(isOperator);
  const checked = isChecked && canBeChecked ? def.methodsNamed(operatorMethodName(operator, true)).filter(isOperator) : NO_METHODS;
  const twinOf = (method: Method): Method =>
    checked.find((twin) => twin.returnType === method.returnType && sameTypes(twin.parameterTypes, method.parameterTypes)) ?? method;
  return regular.map((method) => type.member(twinOf(method)));
}

/** Whatever operators these declare, the language does not see. */
function hasOnlyBuiltIns({ known, isEnum }: Type): boolean {
  if (known === Known.None) return isEnum;
  return known === Known.Object || known === Known.ValueType || known === Known.Decimal || (isPrimitiveCode(known) && !isNativeCode(known));
}

/** Finds the most specific `implicit` or `explicit operator`, with the compiler's departures from the standard over nullables. */
export class UserConversions {
  private readonly binder: Binder;
  private readonly standard: StandardConversions;
  private readonly implicitOperators = new Map<Type, readonly Method[]>();
  private readonly explicitOperators = new Map<Type, readonly Method[]>();
  private readonly declarers = new Map<TypeDef, boolean>();

  constructor(binder: Binder, standard: StandardConversions) {
    this.binder = binder;
    this.standard = standard;
  }

  implicit(operand: Operand, target: Type): Conversion {
    const byOperator = this.byImplicitOperator(operand, target);
    if (byOperator.exists || this.binder.version < LanguageVersion.CSharp15) return byOperator;
    const toUnion = this.toUnion(operand, target);
    return toUnion === NO_CONVERSION ? byOperator : toUnion;
  }

  private toUnion(operand: Operand, target: Type): Conversion {
    const caseOf = ({ parameterTypes }: Method): Type => parameterTypes[0].withoutRef;
    const factories = unionOf(target)?.factories.filter((method) => this.takes(operand, caseOf(method))) ?? NO_METHODS;
    if (factories.length === 0) return NO_CONVERSION;
    const cases = factories.map(caseOf);
    const from = operand.type !== null && cases.includes(operand.type) ? operand.type : this.extreme(cases, false);
    const [best, rival] = factories.filter((method) => caseOf(method) === from);
    return best === undefined || rival !== undefined ? AMBIGUOUS_CONVERSION : new Conversion(ConversionKind.Union, true, [], best);
  }

  private byImplicitOperator(operand: Operand, target: Type): Conversion {
    const methods = this.operatorsBetween(operand, target, false, false);
    if (methods.length === 0) return NO_CONVERSION;
    const offers: Offer[] = [];
    for (const method of methods) {
      const from = method.parameterTypes[0].withoutRef;
      const to = method.returnType;
      if (this.encompasses(target, to) && this.takes(operand, from)) {
        offers.push({ method, from, to: target.known === Known.Nullable ? this.lift(to) : to, isLifted: false });
      } else if (this.mayLift(operand, from, target) && this.takes(operand, this.lift(from)) && this.encompasses(target, this.lift(to))) {
        offers.push({ method, from: this.lift(from), to: this.lift(to), isLifted: true });
      }
    }
    if (offers.length === 0) return NO_CONVERSION;
    const sources = offers.map((offer) => offer.from);
    const targets = offers.map((offer) => offer.to);
    const from = operand.type !== null && sources.includes(operand.type) ? operand.type : this.extreme(sources, false);
    return this.choose(operand, target, offers, from, targets.includes(target) ? target : this.extreme(targets, true), true);
  }

  explicit(operand: Operand, target: Type, isChecked: boolean): Conversion {
    const source = operand.type;
    const offers: Offer[] = [];
    for (const method of this.operatorsBetween(operand, target, true, isChecked)) {
      const from = method.parameterTypes[0].withoutRef;
      const to = method.returnType;
      const takesSource =
        this.takes(operand, from) || (source !== null && (this.related(source, from) || this.related(source.withoutNullable, from)));
      if (!takesSource || !(this.related(to, target) || this.related(to, target.withoutNullable))) continue;
      const isLifted = this.mayLift(operand, from, target);
      offers.push({
        method,
        from: source?.known === Known.Nullable ? this.lift(from) : from,
        to: isLifted || target.known === Known.Nullable ? this.lift(to) : to,
        isLifted,
      });
    }
    if (offers.length === 0) return NO_CONVERSION;
    const sources = offers.map((offer) => offer.from);
    const targets = offers.map((offer) => offer.to);
    const wider = sources.filter((type) => this.takes(operand, type));
    const narrower = targets.filter((type) => this.encompasses(target, type));
    const from =
      source !== null && sources.includes(source) ? source : wider.length > 0 ? this.extreme(wider, false) : this.extreme(sources, true);
    const to = targets.includes(target) ? target : narrower.length > 0 ? this.extreme(narrower, true) : this.extreme(targets, false);
    return this.choose(operand, target, offers, from, to, false);
  }

  private choose(operand: Operand, target: Type, offers: Offer[], from: Type | null, to: Type | null, isImplicit: boolean): Conversion {
    const liftings = (offer: Offer): number =>
      Number(offer.from !== offer.method.parameterTypes[0].withoutRef) + Number(offer.to !== offer.method.returnType);
    const fitting = offers.filter((offer) => offer.from === from && offer.to === to).sort((a, b) => liftings(a) - liftings(b));
    if (fitting.length === 0 || (fitting.length > 1 && liftings(fitting[0]) === liftings(fitting[1]))) return AMBIGUOUS_CONVERSION;
    const [best] = fitting;
    const { method, isLifted } = best;
    const parameter = isLifted ? best.from : method.parameterTypes[0].withoutRef;
    const result = isLifted ? best.to : method.returnType;
    const steps = {
      before: this.step(operand, parameter),
      from: parameter,
      to: result,
      after: this.step(new Operand(result), target),
      isLifted,
    };
    return new Conversion(ConversionKind.UserDefined, isImplicit, [], method, steps);
  }

  private step(operand: Operand, to: Type): Conversion {
    const implicit = this.binder.conversions.builtIn(operand, to);
    return implicit.exists || operand.type === null ? implicit : this.standard.explicit(operand.type, to, false);
  }

  private operatorsBetween(operand: Operand, target: Type, isCast: boolean, isChecked: boolean): readonly Method[] {
    const source = operand.type;
    if (source === null && operand.form !== Form.Null && operand.form !== Form.Tuple) return NO_METHODS;
    if (
      target.isInterface ||
      (source !== null && (source.isInterface || this.areSpanKin(source, target) || this.areSpanKin(target, source)))
    )
      return NO_METHODS;
    if (!(source !== null && this.mayDeclare(source.withoutNullable)) && !this.mayDeclare(target.withoutNullable)) return NO_METHODS;
    const owners: Type[] = [];
    if (source !== null) this.addOwners(owners, source.withoutNullable, true);
    this.addOwners(owners, target.withoutNullable, isCast);
    const methods: Method[] = [];
    for (const owner of owners) {
      if (isCast) this.addOperators(methods, owner, Operator.Explicit, isChecked && this.binder.version >= LanguageVersion.CSharp11);
      this.addOperators(methods, owner, Operator.Implicit, false);
    }
    // An operator between just these two types is more specific than any other.
    const exact = methods.filter(({ parameterTypes, returnType }) => returnType === target && parameterTypes[0].withoutRef === source);
    return exact.length > 0 ? exact : methods;
  }

  private addOperators(methods: Method[], owner: Type, operator: Operator, isChecked: boolean): void {
    const cache = isChecked ? null : operator === Operator.Implicit ? this.implicitOperators : this.explicitOperators;
    let declared = cache?.get(owner);
    if (declared === undefined) {
      declared = declaredOperators(owner, operator, isChecked);
      cache?.set(owner, declared);
    }
    for (const method of declared) if (!owner.isInterface || method.isVirtual) methods.push(method);
  }

  /** False for the many types that have no conversion operator, of their own or of a base class. */
  private mayDeclare({ def, parameter }: Type): boolean {
    if (def === null || hasOnlyBuiltIns(def.type)) return parameter !== null;
    let declares = this.declarers.get(def);
    if (declares === undefined) {
      const names = [REGULAR_NAMES[Operator.Implicit], REGULAR_NAMES[Operator.Explicit]];
      declares = names.some((name) => def.methodsNamed(name).length > 0) || (def.baseType !== null && this.mayDeclare(def.baseType));
      this.declarers.set(def, declares);
    }
    return declares;
  }

  /** From C# 14 the operators between spans, arrays and strings give way to the language's own conversions. */
  private areSpanKin(span: Type, other: Type): boolean {
    if (!isSpan(span) || this.binder.version < LanguageVersion.CSharp14) return false;
    return isSpan(other) || isVector(other) || other.known === Known.String;
  }

  private addOwners(owners: Type[], type: Type, withBases: boolean): void {
    for (let owner = effectiveClass(type); owner?.def && !hasOnlyBuiltIns(owner); owner = withBases ? owner.baseType : null) {
      if (!owners.includes(owner)) owners.push(owner);
    }
    if (type.parameter !== null) owners.push(...type.allInterfaces.filter((face) => !owners.includes(face)));
  }

  private mayLift(operand: Operand, from: Type, target: Type): boolean {
    return operand.type?.known === Known.Nullable && isLiftable(from) && admitsNull(target);
  }

  private lift(type: Type): Type {
    return isLiftable(type) ? this.binder.system.generic(Known.Nullable, type) : type;
  }

  private takes(operand: Operand, type: Type): boolean {
    return ENCOMPASSING.has(this.binder.conversions.builtIn(operand, type).kind);
  }

  private encompasses(outer: Type, inner: Type): boolean {
    return this.standard.implicit(inner, outer).exists;
  }

  /** A standard implicit conversion or its reverse, though a span conversion has none. */
  private related(from: Type, to: Type): boolean {
    return this.encompasses(to, from) || (!isSpan(from) && this.encompasses(from, to));
  }

  /** The type that encompasses all the others, or that all the others encompass. */
  private extreme(types: readonly Type[], isWidest: boolean): Type | null {
    return types.find((type) => types.every((other) => (isWidest ? this.encompasses(type, other) : this.encompasses(other, type)))) ?? null;
  }
}
