import { isBitwise, isShift, OPERATORS, Operator, Precedence } from '../operators.ts';
import { Kind, type Syntax } from '../syntax.ts';
import { RESERVED_WORDS } from './words.ts';

export function precedenceOf(node: Syntax): Precedence {
  switch (node.kind) {
    case Kind.Literal:
      return node.text.startsWith('-') ? Precedence.Unary : Precedence.Primary;
    case Kind.Binary:
      return OPERATORS[node.operator ?? Operator.Add].precedence;
    case Kind.Prefix:
    case Kind.Cast:
      return Precedence.Unary;
    case Kind.Is:
    case Kind.As:
      return Precedence.Relational;
    case Kind.Range:
      return Precedence.Range;
    case Kind.SwitchExpression:
    case Kind.With:
      return Precedence.Switch;
    case Kind.Conditional:
      return Precedence.Conditional;
    case Kind.Assign:
    case Kind.Lambda:
    case Kind.Query:
      return Precedence.Assignment;
    default:
      return Precedence.Primary;
  }
}

/**
 * By precedence, and where the order is too little known to be left to it: where `&&` meets `||`, either meets `??`,
 * and among comparisons, shifts and bitwise operators.
 */
export function wrapsOperand(operator: Operator, operand: Syntax, isLeft: boolean): boolean {
  const inner = precedenceOf(operand);
  if (inner >= Precedence.Unary) return false;
  const outer = OPERATORS[operator].precedence;
  if (inner < outer || (inner > outer && inner <= Precedence.AndAlso)) return true;
  if (inner === Precedence.Relational || inner === Precedence.Equality) {
    if (outer === Precedence.Relational || outer === Precedence.Equality) return true;
    return isBitwise(operator) && operand.kind !== Kind.Binary;
  }
  if (inner === outer) return isShift(operator) || isLeft === (operator === Operator.Coalesce);
  return isShift(operator) || isBitwise(operator);
}

/** Whether the target of a member access, call, index or postfix operator needs parentheses. */
export function wrapsTarget(target: Syntax, access: Syntax): boolean {
  switch (target.kind) {
    case Kind.ConditionalAccess:
      return true;
    case Kind.NewArray:
      return target.text === 'stackalloc' || (access.kind === Kind.Index && target.kids[2]?.kind !== Kind.Initializer);
    default:
      return precedenceOf(target) < Precedence.Primary;
  }
}

function leadingSign(operand: Syntax): string {
  return operand.kind === Kind.Prefix || operand.kind === Kind.Literal ? operand.text.charAt(0) : '';
}

/** `-(-x)` must not run together as `--x`. */
export function wrapsPrefixed(token: string, operand: Syntax): boolean {
  if (precedenceOf(operand) < Precedence.Unary) return true;
  return (token === '-' || token === '+' || token === '&') && leadingSign(operand) === token;
}

/** `(T)-x` is a subtraction and `(T)[x]` an index, unless `T` can only be a type. */
export function wrapsCastOperand(type: Syntax, operand: Syntax): boolean {
  if (precedenceOf(operand) < Precedence.Unary) return true;
  if (type.kind === Kind.SuffixedType || (type.kind === Kind.Keyword && RESERVED_WORDS.has(type.text))) return false;
  if (operand.kind === Kind.Collection) return type.kind !== Kind.Name || type.kids.length === 0;
  const sign = leadingSign(operand);
  return sign === '-' || sign === '+' || sign === '&' || sign === '*' || sign === '^';
}

function lastOperand(node: Syntax): Syntax | null {
  const { kind } = node;
  if (kind === Kind.Binary || kind === Kind.Assign || kind === Kind.Lambda) return node.kids[1];
  return kind === Kind.Conditional ? node.kids[2] : null;
}

function isTypeLike(node: Syntax): boolean {
  return node.kind === Kind.Name || node.kind === Kind.Member || node.kind === Kind.Tuple;
}

/** In `F(a < b, c > (d))` and `(a < b, c > d)`, the compiler sees the generic name `a<b, c>`. */
export function opensTypeArguments(items: readonly Syntax[], index: number): boolean {
  let last: Syntax | null = items[index];
  while (last !== null && last.operator !== Operator.Less) last = lastOperand(last);
  if (last === null || !isTypeLike(last.kids[1])) return false;
  for (let i = index + 1; i < items.length; i++) {
    for (let first = items[i]; first.kind === Kind.Binary || first.kind === Kind.Conditional; first = first.kids[0]) {
      if (first.operator === Operator.Greater || first.operator === Operator.ShiftRight) return true;
    }
    if (!isTypeLike(items[i]) && items[i].operator !== Operator.Less) return false;
  }
  return false;
}

/** In `x is T ? [a] : b` and `x is T ? *p : b`, the question mark could belong to the type. */
export function wrapsCondition(condition: Syntax, whenTrue: Syntax): boolean {
  if (precedenceOf(condition) <= Precedence.Coalesce) return true;
  let last = condition;
  while (last.kind === Kind.Binary) last = last.kids[1];
  return (last.kind === Kind.Is || last.kind === Kind.As) && (whenTrue.kind === Kind.Collection || leadingSign(whenTrue) === '*');
}

/** In `x is K or -1` and `x is (…) or -1`, the compiler takes `or` for a variable that the pattern declares. */
export function wrapsAfterPattern(previous: Syntax, term: Syntax): boolean {
  let first = term;
  while (first.kind === Kind.Binary || first.kind === Kind.BinaryPattern) first = first.kids[0];
  if (leadingSign(first) !== '-') return false;
  const last = previous.kind === Kind.PrefixPattern && previous.text === 'not' ? previous.kids[0] : previous;
  const isOfKeyword = last.kind === Kind.Member && last.kids[0].kind === Kind.Keyword;
  return !(isOfKeyword || last.kind === Kind.Literal || last.kind === Kind.Prefix || last.kind === Kind.PrefixPattern);
}

/** In a collection expression, a range with no start would be read as a spread. */
export function looksLikeSpread(element: Syntax): boolean {
  let first = element;
  while (first.kind === Kind.Binary || first.kind === Kind.Conditional || first.kind === Kind.Is || first.kind === Kind.SwitchExpression)
    first = first.kids[0];
  return first.kind === Kind.Range && first.kids[0].kind === Kind.None;
}

/** A colon outside brackets would start the format. */
export function wrapsInterpolated(value: Syntax): boolean {
  if (precedenceOf(value) <= Precedence.Conditional) return true;
  const pending = [value];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node.kind === Kind.Member && node.text === '::') return true;
    if (node.kind === Kind.Invoke || node.kind === Kind.Index) pending.push(node.kids[0]);
    else if (node.kind !== Kind.Arguments && node.kind !== Kind.InterpolatedString) for (const kid of node.kids) pending.push(kid);
  }
  return false;
}
