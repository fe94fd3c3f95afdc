export enum Precedence {
  /** Also lambdas, queries, `throw` and `ref`. */
  Assignment,
  Conditional,
  Coalesce,
  OrElse,
  AndAlso,
  Or,
  Xor,
  And,
  Equality,
  /** Also `is` and `as`. */
  Relational,
  Shift,
  Additive,
  Multiplicative,
  /** `switch` and `with`. */
  Switch,
  Range,
  /** Also casts and `await`. */
  Unary,
  Primary,
}

export enum Operator {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  UnsignedShiftRight,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  AndAlso,
  OrElse,
  Coalesce,
  Plus,
  Negate,
  Not,
  Complement,
  Increment,
  Decrement,
  True,
  False,
  Implicit,
  Explicit,
}

export interface OperatorInfo {
  readonly operator: Operator;
  readonly token: string;
  readonly precedence: Precedence;
  readonly arity: 1 | 2;
  /** The reserved method name after `op_`, or empty where it cannot be overloaded. */
  readonly stem: string;
  /** Whether `op_Checked` + stem exists. */
  readonly canBeChecked: boolean;
}

function row(operator: Operator, token: string, precedence: Precedence, stem: string, canBeChecked = false): OperatorInfo {
  return { operator, token, precedence, arity: precedence === Precedence.Unary ? 1 : 2, stem, canBeChecked };
}

/** Indexed by `Operator`. */
export const OPERATORS: readonly OperatorInfo[] = [
  row(Operator.Add, '+', Precedence.Additive, 'Addition', true),
  row(Operator.Subtract, '-', Precedence.Additive, 'Subtraction', true),
  row(Operator.Multiply, '*', Precedence.Multiplicative, 'Multiply', true),
  row(Operator.Divide, '/', Precedence.Multiplicative, 'Division', true),
  row(Operator.Remainder, '%', Precedence.Multiplicative, 'Modulus'),
  row(Operator.And, '&', Precedence.And, 'BitwiseAnd'),
  row(Operator.Or, '|', Precedence.Or, 'BitwiseOr'),
  row(Operator.Xor, '^', Precedence.Xor, 'ExclusiveOr'),
  row(Operator.ShiftLeft, '<<', Precedence.Shift, 'LeftShift'),
  row(Operator.ShiftRight, '>>', Precedence.Shift, 'RightShift'),
  row(Operator.UnsignedShiftRight, '>>>', Precedence.Shift, 'UnsignedRightShift'),
  row(Operator.Equal, '==', Precedence.Equality, 'Equality'),
  row(Operator.NotEqual, '!=', Precedence.Equality, 'Inequality'),
  row(Operator.Less, '<', Precedence.Relational, 'LessThan'),
  row(Operator.LessOrEqual, '<=', Precedence.Relational, 'LessThanOrEqual'),
  row(Operator.Greater, '>', Precedence.Relational, 'GreaterThan'),
  row(Operator.GreaterOrEqual, '>=', Precedence.Relational, 'GreaterThanOrEqual'),
  row(Operator.AndAlso, '&&', Precedence.AndAlso, ''),
  row(Operator.OrElse, '||', Precedence.OrElse, ''),
  row(Operator.Coalesce, '??', Precedence.Coalesce, ''),
  row(Operator.Plus, '+', Precedence.Unary, 'UnaryPlus'),
  row(Operator.Negate, '-', Precedence.Unary, 'UnaryNegation', true),
  row(Operator.Not, '!', Precedence.Unary, 'LogicalNot'),
  row(Operator.Complement, '~', Precedence.Unary, 'OnesComplement'),
  row(Operator.Increment, '++', Precedence.Unary, 'Increment', true),
  row(Operator.Decrement, '--', Precedence.Unary, 'Decrement', true),
  row(Operator.True, 'true', Precedence.Unary, 'True'),
  row(Operator.False, 'false', Precedence.Unary, 'False'),
  row(Operator.Implicit, 'implicit', Precedence.Unary, 'Implicit'),
  row(Operator.Explicit, 'explicit', Precedence.Unary, 'Explicit', true),
];

/** What a reserved method name stands for. */
export interface OperatorName {
  readonly operator: Operator;
  readonly isChecked: boolean;
  /** One of C# 14's in-place operators, such as `op_AdditionAssignment`. */
  readonly isInstance: boolean;
}

export function operatorMethodName(operator: Operator, isChecked = false, isInstance = false): string {
  const stem = isInstance && operator === Operator.Multiply ? 'Multiplication' : OPERATORS[operator].stem;
  return `op_${isChecked ? 'Checked' : ''}${stem}${isInstance ? 'Assignment' : ''}`;
}

let byMethodName: ReadonlyMap<string, OperatorName> | null = null;

function listMethodNames(): Map<string, OperatorName> {
  const names = new Map<string, OperatorName>();
  for (const { operator, stem, canBeChecked } of OPERATORS) {
    const hasInstanceForm = operator <= Operator.UnsignedShiftRight || operator === Operator.Increment || operator === Operator.Decrement;
    for (const isChecked of stem === '' ? [] : canBeChecked ? [false, true] : [false]) {
      for (const isInstance of hasInstanceForm ? [false, true] : [false]) {
        names.set(operatorMethodName(operator, isChecked, isInstance), { operator, isChecked, isInstance });
      }
    }
  }
  byMethodName = names;
  return names;
}

export function operatorByMethodName(name: string): OperatorName | null {
  return name.startsWith('op_') ? ((byMethodName ?? listMethodNames()).get(name) ?? null) : null;
}

export function isComparison(operator: Operator): boolean {
  return operator >= Operator.Equal && operator <= Operator.GreaterOrEqual;
}

export function isEquality(operator: Operator): boolean {
  return operator === Operator.Equal || operator === Operator.NotEqual;
}

export function isShift(operator: Operator): boolean {
  return operator >= Operator.ShiftLeft && operator <= Operator.UnsignedShiftRight;
}

export function isBitwise(operator: Operator): boolean {
  return operator >= Operator.And && operator <= Operator.Xor;
}

const OPPOSITES = [Operator.NotEqual, Operator.Equal, Operator.GreaterOrEqual, Operator.Greater, Operator.LessOrEqual, Operator.Less];

/** The comparison that holds exactly when this one does not, NaN and null aside. */
export function oppositeComparison(operator: Operator): Operator {
  return OPPOSITES[operator - Operator.Equal];
}
