import { EMPTY } from '../metadata/lists.ts';
import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { NO_TYPES, sameTypes, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { typeOf } from './best-type.ts';
import { compareConversions, compareSpecificity, findBest, Tally, withTopPriority } from './betterness.ts';
import type { Binder } from './binder.ts';
import { resolveAmong } from './calls.ts';
import { RANGE_COUNT, rangeOf } from './conversions.ts';
import { withoutRefs } from './function-conversions.ts';
import { LanguageVersion } from './language.ts';
import { isNativeCode, isNumericCode } from './numeric.ts';
import { Form, Operand } from './operand.ts';
import { isEquality, isShift, OPERATORS, Operator, operatorMethodName } from './operators.ts';
import { isNativeOperator, operatorsOfType, signature, simpleOperators, withLifted } from './predefined-operators.ts';
import { type BoundOperator, OperatorKind } from './results.ts';
import { effectiveClass, isMoreDerived, tupleElements } from './type-facts.ts';
import { declaredOperators } from './user-conversions.ts';

const NO_OPERATORS: readonly BoundOperator[] = EMPTY;

function isNull(operand: Operand): boolean {
  return operand.form === Form.Null || (operand.type !== null && typeOf(operand) === null);
}

/** Chooses among user-defined and predefined operators. */
export class OperatorResolution {
  private readonly binder: Binder;
  private readonly simple: (readonly BoundOperator[] | undefined)[] = new Array(OPERATORS.length);
  /** For operands of which only the types and ranges matter, by the left type, and then by all the rest. */
  private readonly cache = new Map<Type, Map<number, BoundOperator | null>>();

  constructor(binder: Binder) {
    this.binder = binder;
  }

  binary(operator: Operator, left: Operand, right: Operand, isChecked: boolean): BoundOperator | null {
    const a = left.type;
    const b = right.type;
    if (left.form === Form.Dynamic || right.form === Form.Dynamic) return null;
    if (a !== null && b !== null && (left.parts !== null || right.parts !== null)) {
      // Between two numbers that are not constants the compiler goes by the types alone, and not by the arms of a choice.
      const goesByTypes = [left, right].every(
        ({ type, constant }) => constant === undefined && type !== null && isNumericCode(type.withoutNullable.known),
      );
      return goesByTypes
        ? this.binary(operator, new Operand(a), new Operand(b), isChecked)
        : this.resolveBinary(operator, left, right, isChecked);
    }
    const isWithNull = right.form === Form.Null;
    if (a === null || left.form !== Form.Value || (!isWithNull && (b === null || right.form !== Form.Value)))
      return this.resolveBinary(operator, left, right, isChecked);
    let row = this.cache.get(a);
    if (row === undefined) {
      row = new Map();
      this.cache.set(a, row);
    }
    const ranges = rangeOf(left) * RANGE_COUNT + rangeOf(right);
    const key = (((b === null ? 0 : b.id + 1) * OPERATORS.length + operator) * RANGE_COUNT * RANGE_COUNT + ranges) * 2 + Number(isChecked);
    let bound = row.get(key);
    if (bound === undefined) {
      bound = this.resolveBinary(operator, left, right, isChecked);
      row.set(key, bound);
    }
    return bound;
  }

  unary(operator: Operator, operand: Operand, isChecked: boolean): BoundOperator | null {
    const type = typeOf(operand);
    if (type === null || operand.form === Form.Dynamic) return null;
    const operands = [operand];
    const own = this.userDefined(operator, operands, isChecked);
    // Negating a `ulong` is an error rather than a float operation.
    if (
      own.length === 0 &&
      operator === Operator.Negate &&
      (type.withoutNullable.known === Known.UInt64 || type.withoutNullable.known === Known.UIntPtr)
    )
      return null;
    return this.best(operator, own.length > 0 ? own : this.predefined(operator, operands), operands);
  }

  instance(within: TypeDef | null, operator: Operator, target: Operand, value: Operand | null, isChecked: boolean): Method | null {
    const { binder } = this;
    const { type } = target;
    if (binder.version < LanguageVersion.CSharp14 || type === null || this.hasNoOperators(type)) return null;
    const named = (checked: boolean): Method[] =>
      binder.members
        .lookup(within, target, operatorMethodName(operator, checked, true), 0, true)
        .methods.filter((method) => method.isSpecialName && !method.isStatic);
    const checked = isChecked && OPERATORS[operator].canBeChecked ? named(true) : [];
    const regular = named(false).filter(
      (method) => !checked.some((twin) => twin.owner === method.owner && sameTypes(twin.parameterTypes, method.parameterTypes)),
    );
    if (checked.length + regular.length === 0) return null;
    return resolveAmong(binder, [...checked, ...regular], value ? [value] : [], NO_TYPES).best?.method ?? null;
  }

  private resolveBinary(operator: Operator, left: Operand, right: Operand, isChecked: boolean): BoundOperator | null {
    const operands = [left, right];
    const defaults = Number(left.form === Form.Default) + Number(right.form === Form.Default);
    if (defaults > (isEquality(operator) ? 1 : 0)) return null;
    const { system } = this.binder;
    const bool = system.type(Known.Boolean);
    const object = system.type(Known.Object);
    if (isEquality(operator)) {
      if (isNull(left) && isNull(right)) return signature(OperatorKind.ReferenceEquality, [object, object], bool);
      if (!isNull(left) && !isNull(right) && this.areEquatableTuples(operator, left, right))
        return signature(OperatorKind.Tuple, [left.type ?? right.type ?? object, right.type ?? left.type ?? object], bool);
    }
    const declaredAs = operator === Operator.AndAlso ? Operator.And : operator === Operator.OrElse ? Operator.Or : operator;
    const own = this.userDefined(declaredAs, operands, isChecked);
    if (own.length > 0) return this.best(operator, own, operands);
    if (isEquality(operator) && this.comparesOnlyReferences(left, right))
      return signature(OperatorKind.ReferenceEquality, [object, object], bool);
    const bound = this.best(operator, this.predefined(operator, operands), operands);
    if (bound !== null && (bound.kind !== OperatorKind.ReferenceEquality || this.canCompareReferences(left, right))) return bound;
    const tested = isNull(left) ? right.type : isNull(right) ? left.type : null;
    return isEquality(operator) && tested?.known === Known.Nullable ? signature(OperatorKind.NullTest, [tested, tested], bool) : null;
  }

  private areEquatableTuples(operator: Operator, left: Operand, right: Operand): boolean {
    const elements = ({ form, parts, type }: Operand): readonly Operand[] | null | undefined =>
      form === Form.Tuple ? parts : type && tupleElements(type.withoutNullable)?.map((element) => new Operand(element));
    const a = elements(left.form === Form.Default ? new Operand(right.type) : left);
    const b = a && elements(right.form === Form.Default ? new Operand(left.type) : right);
    if (!a || !b || a.length < 2 || a.length !== b.length || this.binder.version < LanguageVersion.CSharp7_3) return false;
    return a.every((element, i) => this.binary(operator, element, b[i], false) !== null);
  }

  private comparesOnlyReferences(left: Operand, right: Operand): boolean {
    const hasOwnEquality = ({ type }: Operand): boolean =>
      type !== null && (type.isDelegate || type.known === Known.String || type.known === Known.Delegate);
    return !hasOwnEquality(left) && !hasOwnEquality(right) && this.canCompareReferences(left, right);
  }

  private canCompareReferences(left: Operand, right: Operand): boolean {
    const a = typeOf(left);
    const b = typeOf(right);
    if (a !== null && b !== null) {
      const { standard } = this.binder.conversions;
      const first = effectiveClass(a) ?? this.binder.system.type(Known.Object);
      const second = effectiveClass(b) ?? this.binder.system.type(Known.Object);
      return a.isReferenceType && b.isReferenceType && (standard.mayBeSame(first, second) || standard.mayBeSame(second, first));
    }
    const type = a ?? b;
    const other = a === null ? left : right;
    if (type === null) return false;
    return isNull(other)
      ? type.isReferenceType || (type.parameter !== null && !type.isValueType)
      : other.form === Form.Default && type.isReferenceType;
  }

  /** The language's own types declare operators for other languages' sake. */
  private hasNoOperators(type: Type): boolean {
    if (type.def === null) return type.parameter === null;
    if (isNativeCode(type.known)) return this.binder.isIntPtrNumeric;
    return (type.known !== Known.None && type.known <= Known.MulticastDelegate) || type.isEnum || type.isDelegate;
  }

  private userDefined(operator: Operator, operands: readonly Operand[], isChecked: boolean): BoundOperator[] {
    const { system, version } = this.binder;
    const types: Type[] = [];
    for (const { type } of isShift(operator) ? operands.slice(0, 1) : operands) {
      if (type !== null && !this.hasNoOperators(type.withoutNullable) && !types.includes(type.withoutNullable))
        types.push(type.withoutNullable);
    }
    const declaredBy = (owner: Type): readonly BoundOperator[] => {
      const methods = declaredOperators(owner, operator, isChecked && version >= LanguageVersion.CSharp11);
      if (methods.length === 0) return NO_OPERATORS;
      return methods
        .flatMap((method) =>
          withLifted(system, operator, signature(OperatorKind.UserDefined, withoutRefs(method.parameterTypes), method.returnType, method)),
        )
        .filter((bound) => this.applies(bound, operands));
    };
    const found: BoundOperator[] = [];
    const add = (bounds: readonly BoundOperator[]): void => {
      found.push(...bounds.filter((bound) => !found.some((other) => other.method === bound.method && other.isLifted === bound.isLifted)));
    };
    for (const type of types) {
      // Through a type parameter, even the operators of `Delegate` and `string` count as user-defined.
      for (
        let owner = type.isInterface ? null : effectiveClass(type);
        owner !== null && (type.parameter !== null || !this.hasNoOperators(owner));
        owner = owner.baseType
      ) {
        const applicable = declaredBy(owner);
        if (applicable.length === 0) continue;
        add(applicable);
        break;
      }
    }
    if (found.length > 0) return found;
    for (const type of types) {
      if (!type.isInterface && type.parameter === null) continue;
      // An abstract operator can be reached only through a type parameter.
      const all = (type.isInterface ? [type, ...type.allInterfaces] : type.allInterfaces)
        .flatMap(declaredBy)
        .filter(({ method }) => type.parameter !== null || !method?.isVirtual);
      add(all.filter(({ method }) => !all.some((other) => method && other.method && isMoreDerived(other.method.owner, method.owner))));
    }
    return found;
  }

  private predefined(operator: Operator, operands: readonly Operand[]): BoundOperator[] {
    const { system, isIntPtrNumeric } = this.binder;
    const simple = this.simple[operator] ?? simpleOperators(system, operator);
    this.simple[operator] = simple;
    const takesNative = isIntPtrNumeric && operands.some(({ type }) => type !== null && isNativeCode(type.withoutNullable.known));
    const found = simple.filter((bound) => (takesNative || !isNativeOperator(bound)) && this.applies(bound, operands));
    for (const { type } of operands) {
      for (const bound of type === null ? [] : operatorsOfType(system, operator, type.withoutNullable)) {
        if (this.applies(bound, operands) && !found.some((other) => sameTypes(other.operandTypes, bound.operandTypes))) found.push(bound);
      }
    }
    return found;
  }

  private applies({ operandTypes }: BoundOperator, operands: readonly Operand[]): boolean {
    for (let i = 0; i < operands.length; i++) if (!this.binder.conversions.implicit(operands[i], operandTypes[i]).exists) return false;
    return true;
  }

  private best(operator: Operator, candidates: BoundOperator[], operands: readonly Operand[]): BoundOperator | null {
    return findBest(withTopPriority(this.binder, candidates), (a, b) => this.compare(operator, a, b, operands));
  }

  private compare(operator: Operator, a: BoundOperator, b: BoundOperator, operands: readonly Operand[]): number {
    const { binder } = this;
    if (operator === Operator.Subtract && a.kind === OperatorKind.Enum && b.kind === OperatorKind.Enum)
      return subtractionRank(b, operands[1]) - subtractionRank(a, operands[1]);
    const tally = new Tally();
    for (let i = 0; i < operands.length; i++) {
      const first = a.operandTypes[i];
      const second = b.operandTypes[i];
      tally.add(
        compareConversions(
          binder,
          operands[i],
          first,
          binder.conversions.implicit(operands[i], first),
          second,
          binder.conversions.implicit(operands[i], second),
        ),
      );
    }
    if (tally.result !== 0) return tally.result;
    const first = a.method?.signature.parameterTypes ?? NO_TYPES;
    const second = b.method?.signature.parameterTypes ?? NO_TYPES;
    const byRefCount = (types: readonly Type[]): number => types.filter((type) => type.isByRef).length;
    const byForm = sameTypes(a.operandTypes, b.operandTypes)
      ? compareSpecificity(withoutRefs(first), withoutRefs(second)) || Number(b.isLifted) - Number(a.isLifted)
      : 0;
    return byForm || byRefCount(second) - byRefCount(first);
  }
}

/** A zero fits every enum subtraction, so the compiler has an order of its own. Lower is better. */
function subtractionRank({ operandTypes: [left, right], isLifted }: BoundOperator, subtrahend: Operand): number {
  const isExact = subtrahend.type?.withoutNullable === right.withoutNullable;
  return (isLifted ? 10 : 0) + (left === right ? 2 : right.withoutNullable.isEnum ? 4 : isExact ? 1 : 3);
}
