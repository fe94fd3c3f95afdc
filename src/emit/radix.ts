// Each constant is first written in the radix that suits it alone. Those that one method relates to one value then get the same.
//
//   (b & 0xF0) == 224                         =>    (b & 0xF0) == 0xE0
//   c < 128 … c < 2048 … c < 0x10000          =>    c < 0x80 … c < 0x800 … c < 0x10000
//   n < 1000 … n > 0xFFFF                     =>    n < 1000 … n > 65535

import { isBitwise, isComparison, isShift } from '../csharp/operators.ts';
import { Kind, type Syntax } from '../csharp/syntax.ts';
import type { FileScope } from './file-scope.ts';

const INTEGER = /^(0x[\dA-F]+|-?\d+)(u|L|UL|)$/;

/** A literal of two digits or more. One digit reads the same in both. */
interface Constant {
  readonly node: Syntax;
  readonly value: bigint;
  readonly suffix: string;
}

/** What constants are compared with or assigned to: a variable or member by its symbol, or else the expression or list that has them. */
type Subject = object;

function withoutCasts(node: Syntax): Syntax {
  let inner = node;
  while (inner.kind === Kind.Cast) inner = inner.kids[1];
  return inner;
}

function isHex({ node }: Constant): boolean {
  return node.text.startsWith('0x');
}

function isRoundInDecimal({ value }: Constant): boolean {
  return value < 0n || (value % 100n === 0n && value % 256n !== 0n) || value % 1000n === 999n;
}

function isRoundInHex({ value }: Constant): boolean {
  return value % 16n === 0n || value % 16n === 15n;
}

/** Whether the expression has a hexadecimal mask as an operand, as in `x & 0xF0` and `(x & 0xF0) >> 4`. */
function isMasked(expression: Syntax): boolean {
  let node = withoutCasts(expression);
  while (node.operator !== null && isShift(node.operator)) node = withoutCasts(node.kids[0]);
  if (node.operator === null || !isBitwise(node.operator)) return false;
  return node.kids.some(({ kind, text, kids }) => (kind === Kind.Prefix ? kids[0].text : text).startsWith('0x'));
}

class Relations {
  private readonly groups = new Map<Subject, Constant[]>();
  /** The expressions that are masked, and the variables that are set to one. */
  private readonly masked = new Set<Subject>();
  /** The variables that a mask is applied to. */
  private readonly probed = new Set<Subject>();

  note(node: Syntax): void {
    const { kind, kids, operator } = node;
    if (operator !== null && isComparison(operator)) {
      this.relate(kids[0], kids[1]);
      this.relate(kids[1], kids[0]);
    } else if (operator !== null && isMasked(node)) this.probed.add(this.subjectOf(kids[0]));
    else if (kind === Kind.Is || (kind === Kind.Assign && node.text === '=')) this.relate(kids[0], kids[1]);
    else if (kind === Kind.SwitchExpression) for (const arm of kids.slice(1)) this.relate(kids[0], arm.kids[0]);
    else if (kind === Kind.Switch) for (const label of kids.slice(1).flatMap((section) => section.kids)) this.relateCase(kids[0], label);
    else if (kind === Kind.Initializer || kind === Kind.Collection) for (const item of kids) this.add(node, item);
    if (kind === Kind.Assign && isMasked(kids[1])) this.masked.add(this.subjectOf(kids[0]));
  }

  respell(): void {
    for (const [subject, constants] of this.groups) {
      const isDecimal = constants.some(isRoundInDecimal);
      const hasHex = constants.some(isHex) || this.masked.has(subject) || (this.probed.has(subject) && constants.every(isRoundInHex));
      if (!hasHex) continue;
      for (const { node, value, suffix } of constants)
        node.text = (isDecimal ? String(value) : `0x${value.toString(16).toUpperCase()}`) + suffix;
    }
  }

  private subjectOf(expression: Syntax): Subject {
    const node = withoutCasts(expression);
    return (node.kind === Kind.Member ? node.kids[1] : node).symbol ?? node;
  }

  private relateCase(expression: Syntax, label: Syntax): void {
    if (label.kind === Kind.Case && label.kids.length > 0) this.relate(expression, label.kids[0]);
  }

  private relate(expression: Syntax, other: Syntax): void {
    const subject = this.subjectOf(expression);
    if (isMasked(expression)) this.masked.add(subject);
    const pending = [other];
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      if (node.kind === Kind.BinaryPattern || node.kind === Kind.PrefixPattern) pending.push(...node.kids);
      else if (node.kind === Kind.Conditional) pending.push(node.kids[1], node.kids[2]);
      else this.add(subject, node);
    }
  }

  private add(subject: Subject, expression: Syntax): void {
    const node = withoutCasts(expression);
    const match = node.kind === Kind.Literal && node.text.length > 1 ? INTEGER.exec(node.text) : null;
    if (match === null || match[1].replace('-', '').length < 2) return;
    const constant = { node, value: BigInt(match[1]), suffix: match[2] };
    if (!this.groups.get(subject)?.push(constant)) this.groups.set(subject, [constant]);
  }
}

/** Writes code, and then settles the radix of its constants. Only code with a hexadecimal literal is visited. */
export function withOneRadix(scope: FileScope, write: () => Syntax): Syntax {
  scope.usedHex = false;
  const code = write();
  if (!scope.usedHex) return code;
  const relations = new Relations();
  const pending = [code];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    relations.note(node);
    for (const kid of node.kids) if (kid.kids.length > 0) pending.push(kid);
  }
  relations.respell();
  return code;
}
