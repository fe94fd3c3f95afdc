import { Operator } from '../../csharp/operators.ts';
import { BadImageError, int8At, int32At } from '../../metadata/blob.ts';
import { type InstructionReader, offsetLabel } from '../../metadata/method-body.ts';
import { INSTRUCTION_SIZES, Opcode } from '../../metadata/opcodes.ts';
import { isPrimitiveCode, Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { type Body, Feature, Label, type Local } from '../body.ts';
import { addressOf, constant, dereference, jumpTo, load, negate, statement } from '../build.ts';
import { addAddress, dropLoad, read, release, write } from '../counts.ts';
import { variableOf } from '../expect.ts';
import { isComputedCondition, isStackLoad, isTypeChecked, sameTree } from '../match.ts';
import { Flag, NO_KIDS, Node, type NodeOf, Op } from '../node.ts';
import { CompareFlag } from '../op-flags.ts';
import { Assign } from '../parts.ts';
import { StackKind, stackKind } from '../typing.ts';
import { contains } from '../walk.ts';
import { BRANCH_COMPARISONS, compare, convert, truth, zeroExtended } from './arithmetic.ts';
import type { BasicBlock, Blocks } from './blocks.ts';
import { CallForm, call, construct, typeVariableArguments } from './members.ts';
import { countCancelledAddress, type Fold, OperationImporter } from './operations.ts';
import type { EvaluationStack } from './stack.ts';

/** What a jump names until the blocks are nested. */
const UNAIMED = new Label();

function addressOfVariable(local: Local): Node {
  addAddress(local);
  return addressOf(load(local));
}

/** `constrained.` reads a reference through its address after the arguments have run, and C# before. */
function readsReceiverLate(constrained: Type, [receiver, ...args]: readonly Node[]): boolean {
  if (isTypeChecked(receiver)) return true;
  if (constrained.isValueType || args.every(({ op }) => op === Op.Const || op === Op.Local)) return false;
  if (constrained.parameter === null) return !constrained.def?.isMissing;
  return receiver.op === Op.AddressOf && args.some((arg) => contains(arg, (node) => sameTree(node, receiver)));
}

/** Turns the instructions of one block after another into statements. */
export class InstructionImporter extends OperationImporter {
  private readonly blocks: Blocks;
  private readonly slots: readonly Local[];
  private readonly args: readonly Local[];

  constructor(body: Body, reader: InstructionReader, stack: EvaluationStack, blocks: Blocks, fold: Fold | null) {
    super(body, reader, stack, fold);
    this.blocks = blocks;
    this.slots = body.locals.slice();
    this.args = body.thisLocal === null ? body.parameters : [body.thisLocal, ...body.parameters];
  }

  /**
   * No block starts between this one and `next`. Nine instructions in ten are read here, in place, which is safe since finding
   * the blocks checked their bounds. The cases are dense enough to be a jump table.
   */
  importBlock(block: BasicBlock, next: number): void {
    const { stack, args, slots } = this;
    const code = this.reader.bytes;
    let at = block.offset;
    while (at < next || this.blocks.startingAt(at) === null) {
      const offset = at;
      const opcode: Opcode = code[offset];
      this.offset = offset;
      at += INSTRUCTION_SIZES[opcode];
      let value: Node;
      switch (opcode) {
        case Opcode.Nop:
          continue;
        case Opcode.Ldarg0:
        case Opcode.Ldarg1:
        case Opcode.Ldarg2:
        case Opcode.Ldarg3:
          value = read(this.variable(args, opcode - Opcode.Ldarg0));
          break;
        case Opcode.Ldloc0:
        case Opcode.Ldloc1:
        case Opcode.Ldloc2:
        case Opcode.Ldloc3:
          value = read(this.variable(slots, opcode - Opcode.Ldloc0));
          break;
        case Opcode.Stloc0:
        case Opcode.Stloc1:
        case Opcode.Stloc2:
        case Opcode.Stloc3:
          this.store(slots, opcode - Opcode.Stloc0);
          continue;
        case Opcode.LdargS:
        case Opcode.LdlocS:
          value = read(this.variable(opcode === Opcode.LdargS ? args : slots, code[offset + 1]));
          break;
        case Opcode.LdargaS:
        case Opcode.LdlocaS:
          value = addressOfVariable(this.variable(opcode === Opcode.LdargaS ? args : slots, code[offset + 1]));
          break;
        case Opcode.StargS:
        case Opcode.StlocS:
          this.store(opcode === Opcode.StargS ? args : slots, code[offset + 1]);
          continue;
        case Opcode.Ldnull:
          value = constant(null, this.system.nullType);
          break;
        case Opcode.LdcI4M1:
        case Opcode.LdcI40:
        case Opcode.LdcI41:
        case Opcode.LdcI42:
        case Opcode.LdcI43:
        case Opcode.LdcI44:
        case Opcode.LdcI45:
        case Opcode.LdcI46:
        case Opcode.LdcI47:
        case Opcode.LdcI48:
          value = this.integer(opcode - Opcode.LdcI40);
          break;
        case Opcode.LdcI4S:
          value = this.integer(int8At(code, offset + 1));
          break;
        case Opcode.LdcI4:
          value = this.integer(int32At(code, offset + 1));
          break;
        case Opcode.Ldstr:
          value = constant(this.module.metadata.userString(int32At(code, offset + 1)), this.system.type(Known.String));
          break;
        case Opcode.Dup:
          stack.duplicate();
          continue;
        case Opcode.Pop:
          if (code[at] === Opcode.Pop && this.blocks.startingAt(at) === null && this.dropCompared()) at++;
          else this.drop();
          continue;
        case Opcode.Call:
        case Opcode.Callvirt:
          this.call(int32At(code, offset + 1), opcode === Opcode.Callvirt ? Flag.Virtual : 0);
          continue;
        case Opcode.Newobj:
          value = this.construct(int32At(code, offset + 1));
          break;
        case Opcode.Ldfld:
        case Opcode.Ldsfld:
          value = this.field(int32At(code, offset + 1), opcode === Opcode.Ldfld);
          if (value.flags !== 0) value = this.loadFrom(value);
          break;
        case Opcode.Ldflda:
        case Opcode.Ldsflda:
          value = addressOf(this.field(int32At(code, offset + 1), opcode === Opcode.Ldflda));
          break;
        case Opcode.Stfld:
        case Opcode.Stsfld:
          value = stack.pop();
          this.storeTo(this.field(int32At(code, offset + 1), opcode === Opcode.Stfld), value);
          continue;
        case Opcode.Ret:
          this.exit(Op.Return, this.body.resultType.known === Known.Void ? 0 : 1);
          return;
        case Opcode.Throw:
          this.exit(Op.Throw, 1);
          return;
        case Opcode.BrS:
        case Opcode.BrfalseS:
        case Opcode.BrtrueS:
        case Opcode.BeqS:
        case Opcode.BgeS:
        case Opcode.BgtS:
        case Opcode.BleS:
        case Opcode.BltS:
        case Opcode.BneUnS:
        case Opcode.BgeUnS:
        case Opcode.BgtUnS:
        case Opcode.BleUnS:
        case Opcode.BltUnS:
          this.branch(block, opcode + (Opcode.Br - Opcode.BrS), at + int8At(code, offset + 1), at);
          return;
        case Opcode.Br:
        case Opcode.Brfalse:
        case Opcode.Brtrue:
        case Opcode.Beq:
        case Opcode.Bge:
        case Opcode.Bgt:
        case Opcode.Ble:
        case Opcode.Blt:
        case Opcode.BneUn:
        case Opcode.BgeUn:
        case Opcode.BgtUn:
        case Opcode.BleUn:
        case Opcode.BltUn:
          this.branch(block, opcode, at + int32At(code, offset + 1), at);
          return;
        default:
          if (this.other(block)) return;
          at = this.reader.position;
          continue;
      }
      value.offset = offset;
      stack.push(value);
    }
    block.fallsInto = this.successor(at);
  }

  /** Returns whether the instruction ends the block. */
  private other(block: BasicBlock): boolean {
    const { reader, stack, system } = this;
    reader.position = this.offset;
    reader.next();
    const { opcode, operand } = reader;
    switch (opcode) {
      case Opcode.Leave:
      case Opcode.LeaveS:
        stack.clear();
        this.end(block, jumpTo(UNAIMED).with(Flag.Leave), [this.successor(operand)]);
        return true;
      case Opcode.Endfinally:
        stack.clear();
        // It is the only jump of a method whose `try` always throws.
        this.body.features |= Feature.Branch;
        this.end(block, jumpTo(UNAIMED), []);
        return true;
      case Opcode.Switch: {
        const kids = [this.switchIndex(stack.pop(), reader.targets.length)];
        this.end(block, statement(Op.JumpTable, kids, []), this.successors(reader.targets));
        block.fallsInto = this.successor(reader.position);
        this.body.features |= Feature.JumpTable;
        return true;
      }
      case Opcode.Rethrow:
        this.exit(Op.Throw, 0);
        return true;
      case Opcode.Endfilter:
        this.exit(Op.EndFilter, 1);
        return true;
      case Opcode.Jmp: {
        const { member, type } = this.methodUse(operand);
        this.result(call(member as Method, this.args.map(read), Flag.Tail, null), type);
        this.exit(Op.Return, type.known === Known.Void ? 0 : 1);
        return true;
      }
      case Opcode.LdcI8:
      case Opcode.LdcR4:
      case Opcode.LdcR8: {
        const known = opcode === Opcode.LdcI8 ? Known.Int64 : opcode === Opcode.LdcR4 ? Known.Single : Known.Double;
        this.push(constant(reader.wide, system.type(known)));
        break;
      }
      case Opcode.Ldarg:
      case Opcode.Ldloc:
        this.push(read(this.variable(opcode === Opcode.Ldarg ? this.args : this.slots, operand)));
        break;
      case Opcode.Ldarga:
      case Opcode.Ldloca:
        this.push(addressOfVariable(this.variable(opcode === Opcode.Ldarga ? this.args : this.slots, operand)));
        break;
      case Opcode.Starg:
      case Opcode.Stloc:
        this.store(opcode === Opcode.Starg ? this.args : this.slots, operand);
        break;
      case Opcode.No:
        break;
      default:
        this.operation(opcode);
    }
    return false;
  }

  /** All the bits of a native integer count, so one that is out of range must stay so as an `int`. */
  private switchIndex(index: Node, count: number): Node {
    if (stackKind(index.type) !== StackKind.Native) return index;
    const { system } = this;
    const [value] = this.stack.evaluated([index]);
    const fits = compare(system, Operator.Less, true, value, this.integer(count));
    const narrowed = convert(system, read(variableOf(value)), Known.Int32, 0);
    return new Node(Op.Conditional, narrowed.type, null, [fits, narrowed, this.integer(-1)]);
  }

  private variable(list: readonly Local[], index: number): Local {
    return list[index] ?? this.refuse('names a variable that does not exist');
  }

  private integer(value: number): Node {
    return constant(value, this.system.type(Known.Int32));
  }

  private store(list: readonly Local[], index: number): void {
    this.emit(write(this.variable(list, index), this.stack.pop()));
  }

  private drop(): void {
    const value = this.stack.pop();
    if (isStackLoad(value)) {
      value.operand.isPopped = true;
      dropLoad(value.operand);
    } else if (value.op !== Op.Const) this.emit(value);
  }

  /**
   * The compiler turns a `beq` or the like that leads to the next instruction into `pop; pop`. This makes that a comparison again, if
   * the two values can be compared. A state machine's tests of its state are left as they are.
   */
  private dropCompared(): boolean {
    const [left, right] = this.stack.popMany(2);
    const kind = stackKind(left.type);
    const isNumeric =
      kind === stackKind(right.type) && kind <= StackKind.Float && isPrimitiveCode(left.type.code) && isPrimitiveCode(right.type.code);
    const isComparable = isNumeric || (left.type.isReferenceType && left.type === right.type);
    if (isComparable && left.op !== Op.Const && !isStackLoad(left) && !isStackLoad(right) && this.body.method.name !== 'MoveNext') {
      this.emit(compare(this.system, Operator.NotEqual, false, left, right));
      return true;
    }
    this.stack.push(left);
    this.stack.push(right);
    return false;
  }

  private call(token: number, flags: number): void {
    const { stack } = this;
    const { member, argumentCount, variableTypes, isStatic, form, type } = this.methodUse(token);
    const isInPlace = form === CallForm.Constructor && member.owner.isValueType;
    if (isInPlace) stack.holdFaulting(argumentCount);
    let args = stack.popMany(isStatic ? argumentCount : argumentCount + 1);
    if (variableTypes.length > 0) typeVariableArguments(args, variableTypes);
    if (this.constrained !== null && !isStatic && readsReceiverLate(this.constrained, args)) {
      args = stack.evaluated(args);
      args[0] = addressOf(dereference(args[0], this.constrained));
    }
    if (isInPlace) args[0] = stack.sourceOf(args[0]);
    const node = call(member as Method, args, this.prefixFlags === 0 ? flags : flags | this.takePrefixes(), this.constrained, form, type);
    if (isInPlace && node.op === Op.Assign) countCancelledAddress(node.kids[Assign.Place], true);
    this.constrained = null;
    node.offset = this.offset;
    if (type.known === Known.Void) stack.emit(node);
    else stack.push(node);
  }

  private construct(token: number): Node {
    const { member, argumentCount, variableTypes } = this.methodUse(token);
    const args = this.stack.popMany(argumentCount);
    if (variableTypes.length > 0) typeVariableArguments(args, variableTypes);
    const node = construct(member as Method, args);
    if (node.op === Op.Delegate) release(args[1]);
    return node;
  }

  private field(token: number, hasReceiver: boolean): Node {
    const { member, isMethod, isStatic, type } = this.use(token);
    if (isMethod) throw new BadImageError(`token 0x${token.toString(16)} is not a field`);
    if (hasReceiver && isStatic) this.emit(this.stack.pop());
    const node = new Node(Op.Field, type, member as Field, hasReceiver && !isStatic ? [this.stack.pop()] : NO_KIDS);
    node.flags = this.takePrefixes();
    return node;
  }

  /** `opcode` is the long form. */
  private end(block: BasicBlock, jump: NodeOf<Op.Goto | Op.Branch | Op.JumpTable>, targets: readonly BasicBlock[]): void {
    this.here(jump);
    block.jump = jump;
    block.targets = targets;
  }

  private branch(block: BasicBlock, opcode: Opcode, target: number, next: number): void {
    if (opcode === Opcode.Br) {
      this.end(block, jumpTo(UNAIMED), [this.successor(target)]);
      return;
    }
    const { stack } = this;
    const top = stack.pop();
    let condition: Node;
    if (opcode < Opcode.Beq) {
      condition = truth(this.system, top);
      if (isComputedCondition(top)) condition.flags |= Flag.Materialized;
      if (opcode === Opcode.Brfalse) condition = negate(condition);
    } else {
      const { system } = this;
      const operator = BRANCH_COMPARISONS[opcode - Opcode.Beq];
      const left = stack.pop();
      // The runtime sign-extends a constant even here.
      condition =
        opcode >= Opcode.BneUn && left.op !== Op.Const && top.op !== Op.Const
          ? compare(system, operator, true, zeroExtended(system, left, top), zeroExtended(system, top, left))
          : compare(system, operator, opcode >= Opcode.BneUn, left, top);
      if (condition.op === Op.Compare) condition.flags |= CompareFlag.ByBranch;
    }
    this.end(block, statement(Op.Branch, [this.here(condition)], UNAIMED), [this.successor(target)]);
    block.fallsInto = this.successor(next);
  }

  private exit(op: Op.Return | Op.Throw | Op.EndFilter, operands: number): void {
    this.emit(statement(op, this.stack.popMany(operands)));
    this.stack.clear();
  }

  private successors(offsets: readonly number[]): BasicBlock[] {
    return offsets.map((offset) => this.successor(offset));
  }

  /** The block that control passes to, with the stack as it is now. */
  private successor(offset: number): BasicBlock {
    const block = this.blocks.startingAt(offset);
    if (block === null) throw new BadImageError(`no instruction starts at ${offsetLabel(offset)}`);
    this.body.features |= block.isLoopHead ? Feature.Branch | Feature.BackwardBranch : Feature.Branch;
    this.stack.arriveAt(block);
    return block;
  }
}
