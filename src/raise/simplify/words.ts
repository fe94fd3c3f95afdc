// Generated members are recognised by their IL, as `compiler/shapes/words.ts` spells it. An obfuscator rewrites them like any others,
// so this spells their simplified code as a compiler would have emitted it. What it has no word for is `?`, which no shape has.

import { joinWords, memberWord, typedWord, variableWord } from '../../compiler/shapes/words.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, type Label, type Local, LocalKind } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { isInteger, isNull } from '../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Binary, Branch, Try, Unary } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { orderBlocks } from '../flow/order/index.ts';
import { importSimplified } from './index.ts';

const OPERATIONS: Readonly<Partial<Record<Operator, string>>> = {
  [Operator.Add]: 'add',
  [Operator.Subtract]: 'sub',
  [Operator.Multiply]: 'mul',
  [Operator.Xor]: 'xor',
};
/** From `Operator.Equal` on. */
const BRANCHES = ['beq', 'bne.un', 'blt', 'ble', 'bgt', 'bge'];

export function simplifiedWords(method: Method, context: Context): string {
  const body = importSimplified(method, context);
  if (body.has(Feature.Branch)) orderBlocks(body, context, true);
  return body.mismatches === null ? new Writer(method).textOf(body.root) : '?';
}

class Writer {
  private readonly method: Method;
  private readonly words: string[] = [];
  private readonly slots: number[] = [];
  private readonly positions = new Map<Label, number>();
  private readonly jumps: [at: number, target: Label][] = [];

  constructor(method: Method) {
    this.method = method;
  }

  textOf(root: Node): string {
    const { words, positions } = this;
    if (this.method.readBody().clauses.length > 0) words.push('try');
    this.write(root);
    for (const [at, label] of this.jumps) words[at] += `:${(positions.get(label) ?? Number.NaN) - at}`;
    return joinWords(words);
  }

  private write(node: Node): void {
    const { kids } = node;
    switch (node.op) {
      case Op.Block:
        for (const kid of kids) {
          this.write(kid);
          if (kid.op === Op.Call && kid.type.known !== Known.Void) this.add([], 'pop');
        }
        break;
      case Op.Label:
        this.positions.set(node.operand, this.words.length);
        break;
      case Op.Goto:
        this.jump([], node.has(Flag.Leave) ? 'leave' : 'br', node.operand);
        break;
      case Op.Branch:
        this.branch(node.kids[Branch.Condition], node.operand);
        break;
      case Op.Try:
        this.write(kids[Try.Body]);
        this.add(
          kids[Try.FirstHandler].op === Op.Finally ? kids[Try.FirstHandler].kids : [],
          kids[Try.FirstHandler].op === Op.Finally ? 'endfinally' : '?',
        );
        break;
      case Op.Assign:
        this.assign(kids[0], kids[1]);
        break;
      case Op.AddressOf:
        this.access(kids[AddressOf.Place], 'ldloca', 'ldflda');
        break;
      case Op.Local:
      case Op.Field:
        this.access(node, 'ldloc', 'ldfld');
        break;
      default:
        this.add(kids, this.wordOf(node));
    }
  }

  private wordOf(node: Node): string {
    const { method } = this;
    switch (node.op) {
      case Op.Const:
        return node.type.known === Known.Int32 ? `${node.operand}` : isNull(node) ? 'ldnull' : '?';
      case Op.Call:
      case Op.Property:
        return node.constrained === null ? memberWord('call', node.operand, method) : '?';
      case Op.New:
        return memberWord('newobj', node.operand, method);
      case Op.Box:
        return typedWord('box', node.operand, method);
      case Op.Binary:
        return node.has(Flag.Checked) ? '?' : (OPERATIONS[node.operand] ?? '?');
      case Op.JumpTable:
        return 'switch';
      default:
        return node.op === Op.Return ? 'ret' : node.op === Op.Throw ? 'throw' : '?';
    }
  }

  private add(operands: readonly Node[], word: string): void {
    for (const operand of operands) this.write(operand);
    this.words.push(word);
  }

  private jump(operands: readonly Node[], stem: string, label: Label): void {
    this.add(operands, stem);
    this.jumps.push([this.words.length - 1, label]);
  }

  private branch(condition: Node, label: Label): void {
    if (condition.op === Op.Not) this.jump([condition.kids[Unary.Operand]], 'brfalse', label);
    else if (condition.op !== Op.Compare) this.jump([condition], 'brtrue', label);
    else this.compare(condition, label);
  }

  private compare(condition: NodeOf<Op.Compare>, label: Label): void {
    const { kids, operand } = condition;
    const isZero = isNull(kids[Binary.Right]) || isInteger(kids[Binary.Right], 0);
    if (isZero && operand <= Operator.NotEqual) this.jump([kids[Binary.Left]], operand === Operator.Equal ? 'brfalse' : 'brtrue', label);
    else if (stackKind(kids[Binary.Left].type) !== StackKind.Int32) this.add([], '?');
    else
      this.jump(
        kids,
        BRANCHES[operand - Operator.Equal] + (condition.has(Flag.Unsigned) && operand > Operator.NotEqual ? '.un' : ''),
        label,
      );
  }

  private assign(place: Node, value: Node): void {
    if (value.op !== Op.Default) this.access(place, 'stloc', 'stfld', value);
    else {
      this.access(place, 'ldloca', 'ldflda');
      this.add([], typedWord('initobj', value.type, this.method));
    }
  }

  /** The stems are those for a variable and for a field of an object. */
  private access(place: Node, ofLocal: string, ofField: string, ...values: Node[]): void {
    if (place.op === Op.Local) this.add(values, this.variable(ofLocal, place.operand));
    else if (place.op !== Op.Field || place.flags !== 0) this.add([], '?');
    else
      this.add(
        [...place.kids, ...values],
        memberWord(place.operand.isStatic ? ofField.replace('fld', 'sfld') : ofField, place.operand, this.method),
      );
  }

  private variable(stem: string, { kind, index, isParameter }: Local): string {
    const { method, slots } = this;
    if (!isParameter) return kind === LocalKind.Slot ? variableWord(stem, index, method, slots) : '?';
    return variableWord(stem.replace('loc', 'arg'), method.isStatic ? index : index + 1, method, slots);
  }
}
