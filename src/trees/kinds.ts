// The nodes that C# puts in an expression tree, and the `Expression` factories that make them.

import { Operator } from '../csharp/operators.ts';

/** A node's `ExpressionType`, and for the bindings of an initializer, their factory's name. */
export type TreeKind = OperatorTreeKind | keyof typeof FACTORY_KINDS;

const UNCHECKED = {
  Add: Operator.Add,
  Subtract: Operator.Subtract,
  Multiply: Operator.Multiply,
  Divide: Operator.Divide,
  Modulo: Operator.Remainder,
  And: Operator.And,
  Or: Operator.Or,
  ExclusiveOr: Operator.Xor,
  LeftShift: Operator.ShiftLeft,
  RightShift: Operator.ShiftRight,
  Equal: Operator.Equal,
  NotEqual: Operator.NotEqual,
  LessThan: Operator.Less,
  LessThanOrEqual: Operator.LessOrEqual,
  GreaterThan: Operator.Greater,
  GreaterThanOrEqual: Operator.GreaterOrEqual,
  AndAlso: Operator.AndAlso,
  OrElse: Operator.OrElse,
  UnaryPlus: Operator.Plus,
  Negate: Operator.Negate,
  Not: Operator.Not,
} as const;

const CHECKED = {
  AddChecked: Operator.Add,
  SubtractChecked: Operator.Subtract,
  MultiplyChecked: Operator.Multiply,
  NegateChecked: Operator.Negate,
} as const;

/** Made by the factory of the same name, from its operands, then `liftToNull` for a comparison by a method, then any method. */
export type OperatorTreeKind = keyof typeof UNCHECKED | keyof typeof CHECKED;

/**
 * The other kinds, each with the factories that make it. The compiler picks these overloads:
 * `Constant(value, type)`, `Parameter(type, name)`, `Lambda<D>(body, parameters[])`, `Convert(operand, type[, method])`,
 * `Field(target, field)`, `Property(target, getter)`, `Call(target, method, arguments[])`, `New(type)` with no arguments unless
 * a struct declares that constructor, otherwise `New(constructor, arguments[, getters[]])`, and arrays wherever there is a list.
 */
const FACTORY_KINDS = {
  Constant: ['Constant'],
  Parameter: ['Parameter'],
  Lambda: ['Lambda'],
  Quote: ['Quote'],
  Convert: ['Convert'],
  ConvertChecked: ['ConvertChecked'],
  Conditional: ['Condition'],
  Coalesce: ['Coalesce'],
  TypeIs: ['TypeIs'],
  TypeAs: ['TypeAs'],
  MemberAccess: ['Field', 'Property'],
  /** Also an indexer, by its getter. */
  Call: ['Call'],
  Invoke: ['Invoke'],
  /** With several indexes, the factory gives a `Call` of the array's `Get`. */
  ArrayIndex: ['ArrayIndex'],
  ArrayLength: ['ArrayLength'],
  New: ['New'],
  NewArrayInit: ['NewArrayInit'],
  NewArrayBounds: ['NewArrayBounds'],
  MemberInit: ['MemberInit'],
  ListInit: ['ListInit'],
  Bind: ['Bind'],
  MemberBind: ['MemberBind'],
  ListBind: ['ListBind'],
  ElementInit: ['ElementInit'],
} as const;

const OPERATOR_OF = new Map<string, Operator>([...Object.entries(UNCHECKED), ...Object.entries(CHECKED)]);

const KIND_OF = new Map<string, TreeKind>([
  ...[...OPERATOR_OF.keys()].map((kind) => [kind, kind as TreeKind] as const),
  ...Object.entries(FACTORY_KINDS).flatMap(([kind, names]) => names.map((name) => [name, kind as TreeKind] as const)),
]);

const [CHECKED_KINDS, UNCHECKED_KINDS] = [CHECKED, UNCHECKED].map(
  (table) => new Map(Object.entries(table).map(([kind, operator]) => [operator as Operator, kind as OperatorTreeKind])),
);

/** Null for a factory that the compiler never calls. */
export function kindOfFactory(name: string): TreeKind | null {
  return KIND_OF.get(name) ?? null;
}

/** `Not` gives `Operator.Not`, though it also stands for `~`. */
export function operatorOfKind(kind: TreeKind): Operator | null {
  return OPERATOR_OF.get(kind) ?? null;
}

/** Null for an operator that a tree cannot hold, such as `>>>` or `++`. */
export function kindOfOperator(operator: Operator, isChecked: boolean): OperatorTreeKind | null {
  const wanted = operator === Operator.Complement ? Operator.Not : operator;
  return (isChecked ? CHECKED_KINDS.get(wanted) : undefined) ?? UNCHECKED_KINDS.get(wanted) ?? null;
}
