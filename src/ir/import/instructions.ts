import { Operator } from '../../csharp/operators.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { InstructionReader, offsetLabel } from '../../metadata/method-body.ts';
import { mnemonic, Opcode } from '../../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { SignatureHeader } from '../../metadata/signatures.ts';
import { isPrimitiveCode, Known } from '../../symbols/known.ts';
import { checkIntact, Field, type Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { substituteSignature, Type, TypeKind } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { type Body, Feature, type Local } from '../body.ts';
import { addressOf, assign, constant, dereference, load, negate, statement, store } from '../build.ts';
import { isComputedCondition, isInteger, isStackLoad } from '../match.ts';
import { Flag, NO_KIDS, Node, Op } from '../node.ts';
import { accessType, binaryType, eitherSign, unaryType } from '../typing.ts';
import { BINARY, BRANCH_COMPARISON, BRANCH_COMPARISONS, compare, convert, Family, TYPED, type TypedOpcode, truth } from './arithmetic.ts';
import type { BasicBlock } from './blocks.ts';
import { call, construct, featuresOfMember, featuresOfType } from './members.ts';
import type { EvaluationStack } from './stack.ts';

/** Turns the instructions of one block after another into statements. */
export class InstructionImporter {
  private readonly body: Body;
  private readonly module: Module;
  private readonly system: TypeSystem;
  private readonly reader: InstructionReader;
  private readonly stack: EvaluationStack;
  private readonly blocks: ReadonlyMap<number, BasicBlock>;
  private readonly slots: readonly Local[];
  private readonly args: readonly Local[];
  private prefixFlags = 0;
  private constrained: Type | null = null;

  constructor(body: Body, code: Uint8Array, blocks: ReadonlyMap<number, BasicBlock>, stack: EvaluationStack) {
    this.body = body;
    this.module = body.method.module;
    this.system = this.module.system;
    this.reader = new InstructionReader(code);
    this.stack = stack;
    this.blocks = blocks;
    this.slots = body.locals.slice();
    this.args = body.thisLocal ? [body.thisLocal, ...body.parameters] : body.parameters;
  }

  /** Returns the block's successors. `next` is the offset of the block that follows it. */
  importBlock(block: BasicBlock, next: number): readonly BasicBlock[] {
    const { reader } = this;
    for (reader.position = block.offset; reader.position < next || !this.blocks.has(reader.position); ) {
      if (!reader.next()) throw new BadImageError('control runs off the end of the method');
      const successors = this.instruction(block);
      if (successors !== null) return successors;
    }
    return [this.fallThrough(block)];
  }

  /** Returns the successors if the instruction ends the block. */
  private instruction(block: BasicBlock): readonly BasicBlock[] | null {
    const { reader, stack, system } = this;
    const { opcode, operand } = reader;
    switch (opcode) {
      case Opcode.Nop:
      case Opcode.Tail:
      case Opcode.Unaligned:
      case Opcode.No:
        break;
      case Opcode.Ldarg0:
      case Opcode.Ldarg1:
      case Opcode.Ldarg2:
      case Opcode.Ldarg3:
        this.push(load(this.variable(this.args, opcode - Opcode.Ldarg0)));
        break;
      case Opcode.Ldloc0:
      case Opcode.Ldloc1:
      case Opcode.Ldloc2:
      case Opcode.Ldloc3:
        this.push(load(this.variable(this.slots, opcode - Opcode.Ldloc0)));
        break;
      case Opcode.Stloc0:
      case Opcode.Stloc1:
      case Opcode.Stloc2:
      case Opcode.Stloc3:
        this.emit(store(this.variable(this.slots, opcode - Opcode.Stloc0), stack.pop()));
        break;
      case Opcode.LdargS:
      case Opcode.Ldarg:
        this.push(load(this.variable(this.args, operand)));
        break;
      case Opcode.LdargaS:
      case Opcode.Ldarga:
        this.push(addressOf(load(this.variable(this.args, operand))));
        break;
      case Opcode.StargS:
      case Opcode.Starg:
        this.emit(store(this.variable(this.args, operand), stack.pop()));
        break;
      case Opcode.LdlocS:
      case Opcode.Ldloc:
        this.push(load(this.variable(this.slots, operand)));
        break;
      case Opcode.LdlocaS:
      case Opcode.Ldloca:
        this.push(addressOf(load(this.variable(this.slots, operand))));
        break;
      case Opcode.StlocS:
      case Opcode.Stloc:
        this.emit(store(this.variable(this.slots, operand), stack.pop()));
        break;
      case Opcode.Ldnull:
        this.push(constant(null, system.nullType));
        break;
      case Opcode.LdcI4S:
      case Opcode.LdcI4:
        this.push(constant(operand, system.type(Known.Int32)));
        break;
      case Opcode.LdcI8:
      case Opcode.LdcR4:
      case Opcode.LdcR8:
        this.push(
          constant(reader.wide, system.type(opcode === Opcode.LdcI8 ? Known.Int64 : opcode === Opcode.LdcR4 ? Known.Single : Known.Double)),
        );
        break;
      case Opcode.Ldstr:
        this.push(constant(this.module.metadata.userString(operand), system.type(Known.String)));
        break;
      case Opcode.Dup:
        stack.duplicate();
        break;
      case Opcode.Pop: {
        const value = stack.pop();
        if (isStackLoad(value)) value.local.isPopped = true;
        else if (value.op !== Op.Const) this.emit(value);
        break;
      }
      case Opcode.Call:
      case Opcode.Callvirt: {
        const method = this.method();
        const args = stack.popMany(this.argumentCount(method) + (method.isStatic ? 0 : 1));
        if (method.isConstructor && method.owner.isValueType) args[0] = stack.sourceOf(args[0]);
        const node = call(method, args, opcode === Opcode.Callvirt ? Flag.Virtual : 0, this.constrained);
        this.constrained = null;
        this.result(node, method.returnType);
        break;
      }
      case Opcode.Newobj: {
        const method = this.method();
        this.push(construct(method, stack.popMany(this.argumentCount(method))));
        break;
      }
      case Opcode.Ldfld:
      case Opcode.Ldsfld:
        this.push(this.field(opcode === Opcode.Ldfld));
        break;
      case Opcode.Ldflda:
      case Opcode.Ldsflda:
        this.push(addressOf(this.field(opcode === Opcode.Ldflda)));
        break;
      case Opcode.Stfld:
      case Opcode.Stsfld: {
        const value = stack.pop();
        this.emit(assign(this.field(opcode === Opcode.Stfld), value));
        break;
      }
      case Opcode.Ret:
        return this.exit(Op.Return, this.body.resultType.known === Known.Void ? 0 : 1);
      case Opcode.Throw:
        return this.exit(Op.Throw, 1);
      case Opcode.Rethrow:
        return this.exit(Op.Throw, 0);
      case Opcode.Endfilter:
        return this.exit(Op.EndFilter, 1);
      case Opcode.Jmp: {
        const method = this.method();
        this.result(call(method, this.args.map(load), 0, null), method.returnType);
        return this.exit(Op.Return, method.returnType.known === Known.Void ? 0 : 1);
      }
      case Opcode.Endfinally:
        stack.clear();
        block.jump = this.here(statement(Op.Goto));
        return [];
      case Opcode.Leave:
      case Opcode.LeaveS:
        stack.clear();
        return this.jump(block, statement(Op.Goto).with(Flag.Leave));
      case Opcode.Switch: {
        const targets = reader.targets.map((target) => this.blockAt(target));
        block.jump = this.here(statement(Op.JumpTable, [stack.pop()], targets));
        this.body.features |= Feature.JumpTable;
        return [...new Set([...targets, this.fallThrough(block)])];
      }
      default:
        if (opcode >= Opcode.LdcI4M1 && opcode <= Opcode.LdcI48) this.push(constant(opcode - Opcode.LdcI40, system.type(Known.Int32)));
        else if (opcode >= Opcode.BrS && opcode <= Opcode.BltUn)
          return this.branch(block, opcode < Opcode.Br ? opcode + Opcode.Br - Opcode.BrS : opcode);
        else this.operation(opcode);
    }
    return null;
  }

  private operation(opcode: Opcode): void {
    const { stack, system } = this;
    const binary = BINARY[opcode];
    const typed = TYPED[opcode];
    if (binary) {
      const [operator, flags] = binary;
      const kids = stack.popMany(2);
      this.push(
        new Node(Op.Binary, binaryType(system, operator, flags, kids[0], kids[1]), operator, kids).with(
          flags | eitherSign(operator, flags, kids[0], kids[1]),
        ),
      );
    } else if (typed) this.typedOperation(typed, system.type(typed.type));
    else if (opcode >= Opcode.Ceq && opcode <= Opcode.CltUn) {
      const [left, right] = stack.popMany(2);
      const isNonZero = opcode === Opcode.CgtUn && isInteger(right, 0);
      const operator =
        opcode === Opcode.Ceq ? Operator.Equal : isNonZero ? Operator.NotEqual : opcode < Opcode.Clt ? Operator.Greater : Operator.Less;
      this.push(compare(system, operator, opcode === Opcode.CgtUn || opcode === Opcode.CltUn, left, right));
    } else this.rareOperation(opcode);
    if ((binary?.[1] ?? typed?.flags ?? 0) & Flag.Checked) this.body.features |= Feature.Checked;
  }

  private typedOperation({ family, flags }: Pick<TypedOpcode, 'family' | 'flags'>, type: Type): void {
    const { stack } = this;
    if (family === Family.Conv) this.push(convert(this.system, stack.pop(), type.known, flags));
    else if (family === Family.Ldind) this.push(this.indirect(type, false));
    else if (family === Family.Ldelem) this.push(this.element(type, false));
    else {
      const value = stack.pop();
      if (family === Family.Stind) stack.holdReference(type);
      // The opcodes for storing do not tell `short` from `ushort`.
      const stored = family === Family.Stind && value.op !== Op.Const ? accessType(value.type, type, true) : type;
      this.emit(assign(family === Family.Stind ? this.indirect(type, true, stored) : this.element(type, true), value));
    }
  }

  private rareOperation(opcode: Opcode): void {
    const { stack, system } = this;
    switch (opcode) {
      case Opcode.Box:
      case Opcode.Isinst: {
        const type = this.type();
        const result =
          type.isReferenceType && (opcode === Opcode.Isinst || type.kind !== TypeKind.Parameter) ? type : system.type(Known.Object);
        this.push(new Node(opcode === Opcode.Box ? Op.Box : Op.As, result, type, [stack.pop()]));
        break;
      }
      case Opcode.Castclass:
      case Opcode.UnboxAny:
        this.push(new Node(Op.Cast, this.type(), null, [stack.pop()]));
        break;
      case Opcode.Unbox:
        this.push(new Node(Op.Unbox, this.type().byRef(), null, [stack.pop()]));
        break;
      case Opcode.Newarr:
        this.push(new Node(Op.NewArray, this.type().arrayOf(), null, [stack.pop()]));
        break;
      case Opcode.Ldlen:
        this.push(new Node(Op.Length, system.type(Known.UIntPtr), null, [stack.pop()]));
        break;
      case Opcode.Ldelema:
        this.push(addressOf(this.element(this.type(), false)));
        break;
      case Opcode.Ldelem:
      case Opcode.Stelem:
        this.typedOperation({ family: opcode === Opcode.Ldelem ? Family.Ldelem : Family.Stelem, flags: 0 }, this.type());
        break;
      case Opcode.Cpobj:
      case Opcode.Ldobj:
      case Opcode.Stobj:
        if (opcode !== Opcode.Stobj) this.typedOperation({ family: Family.Ldind, flags: 0 }, this.type());
        if (opcode !== Opcode.Ldobj) this.typedOperation({ family: Family.Stind, flags: 0 }, this.type());
        break;
      case Opcode.Initobj: {
        const place = this.indirect(this.type(), true);
        this.emit(assign(place, new Node(Op.Default, place.type, null, NO_KIDS).with(Flag.InPlace)));
        break;
      }
      case Opcode.Neg:
      case Opcode.Not: {
        const value = stack.pop();
        const operator = opcode === Opcode.Neg ? Operator.Negate : Operator.Complement;
        this.push(new Node(Op.Unary, unaryType(system, operator, value.type), operator, [value]));
        break;
      }
      case Opcode.Ldftn:
      case Opcode.Ldvirtftn: {
        const isVirtual = opcode === Opcode.Ldvirtftn;
        const pointer = new Node(Op.MethodPointer, system.type(Known.IntPtr), this.method(), stack.popMany(isVirtual ? 1 : 0));
        pointer.extra = this.constrained;
        this.constrained = null;
        this.body.features |= Feature.MethodPointer;
        this.push(pointer.with(isVirtual ? Flag.Virtual : 0));
        break;
      }
      case Opcode.Ldtoken: {
        const table = tableOf(this.reader.operand);
        const target = table === Table.TypeDef || table === Table.TypeRef || table === Table.TypeSpec ? this.type() : this.member();
        const handle =
          target instanceof Type ? Known.RuntimeTypeHandle : target instanceof Field ? Known.RuntimeFieldHandle : Known.RuntimeMethodHandle;
        // `typeof(List<>)` and `typeof(List<T>)` within List are one interned type, told apart by the token.
        const isUnbound = target instanceof Type && table !== Table.TypeSpec && target.args.length > 0;
        this.push(new Node(Op.Token, system.type(handle), target, NO_KIDS).with(isUnbound ? Flag.Unbound : 0));
        break;
      }
      case Opcode.Calli:
        this.callIndirect();
        break;
      case Opcode.Sizeof:
        this.push(new Node(Op.SizeOf, system.type(Known.Int32), this.type(), NO_KIDS));
        break;
      case Opcode.Localloc:
        this.body.features |= Feature.LocalAlloc;
        this.push(new Node(Op.LocalAlloc, system.type(Known.Byte).pointerTo(), null, [stack.pop()]));
        break;
      case Opcode.Constrained:
        this.constrained = this.type();
        break;
      case Opcode.Volatile:
      case Opcode.Readonly:
        this.prefixFlags |= opcode === Opcode.Volatile ? Flag.Volatile : Flag.ReadOnly;
        break;
      default:
        this.intrinsic(opcode);
    }
  }

  private intrinsic(opcode: Opcode): void {
    const { system } = this;
    const count = opcode === Opcode.Cpblk || opcode === Opcode.Initblk ? 3 : opcode === Opcode.Break || opcode === Opcode.Arglist ? 0 : 1;
    const node = new Node(Op.Intrinsic, system.type(Known.Void), mnemonic(opcode), this.stack.popMany(count));
    if (opcode === Opcode.Mkrefany || opcode === Opcode.Refanyval) node.extra = this.type();
    if (opcode === Opcode.Ckfinite) node.type = node.kids[0].type;
    else if (opcode === Opcode.Arglist) node.type = system.type(Known.RuntimeArgumentHandle);
    else if (opcode === Opcode.Mkrefany) node.type = system.type(Known.TypedReference);
    else if (opcode === Opcode.Refanytype) node.type = system.type(Known.RuntimeTypeHandle);
    else if (node.extra) node.type = node.extra.byRef();
    this.result(node.with(this.takePrefixes()), node.type);
  }

  private callIndirect(): void {
    const { method } = this.body;
    const raw = this.module.signatureAt(Col.StandAloneSigSignature, rowOf(this.reader.operand));
    const signature = substituteSignature(raw, method.owner.args, method.typeArguments);
    if (signature.header & SignatureHeader.HasThis) throw new BadImageError('C# cannot call an instance method through a pointer');
    const type = Type.functionPointer(signature, this.system.functionPointers);
    this.result(
      new Node(Op.CallIndirect, signature.returnType, type, this.stack.popMany(signature.parameterTypes.length + 1)),
      signature.returnType,
    );
  }

  private branch(block: BasicBlock, opcode: Opcode): readonly BasicBlock[] {
    if (opcode === Opcode.Br) return this.jump(block, statement(Op.Goto));
    let condition: Node;
    if (opcode < Opcode.Beq) {
      const value = this.stack.pop();
      condition = truth(this.system, value).with(isComputedCondition(value) ? Flag.Materialized : 0);
      if (opcode === Opcode.Brfalse) condition = negate(condition);
    } else {
      const right = this.stack.pop();
      condition = compare(this.system, BRANCH_COMPARISONS[opcode - Opcode.Beq], opcode >= Opcode.BneUn, this.stack.pop(), right);
      if (condition.op === Op.Compare) condition.with(BRANCH_COMPARISON);
    }
    const [target] = this.jump(block, statement(Op.Branch, [this.here(condition)]));
    const next = this.fallThrough(block);
    return target === next ? [next] : [target, next];
  }

  private jump(block: BasicBlock, node: Node): readonly BasicBlock[] {
    const target = this.blockAt(this.reader.operand);
    node.operand = target;
    block.jump = this.here(node);
    return [target];
  }

  private exit(op: Op, operands: number): readonly BasicBlock[] {
    this.emit(statement(op, this.stack.popMany(operands)));
    this.stack.clear();
    return NO_BLOCKS;
  }

  private fallThrough(block: BasicBlock): BasicBlock {
    block.fallsInto = this.blockAt(this.reader.position);
    return block.fallsInto;
  }

  private blockAt(offset: number): BasicBlock {
    const block = this.blocks.get(offset);
    if (!block) throw new BadImageError(`no instruction starts at ${offsetLabel(offset)}`);
    this.body.features |= block.isLoopHead ? Feature.Branch | Feature.BackwardBranch : Feature.Branch;
    return block;
  }

  private here(node: Node): Node {
    node.offset = this.reader.offset;
    return node;
  }

  private push(node: Node): void {
    this.stack.push(this.here(node));
  }

  private emit(node: Node): void {
    this.stack.emit(this.here(node));
  }

  private result(node: Node, type: Type): void {
    if (type.known === Known.Void) this.emit(node);
    else this.push(node);
  }

  private takePrefixes(): number {
    const flags = this.prefixFlags;
    this.prefixFlags = 0;
    return flags;
  }

  private variable(list: readonly Local[], index: number): Local {
    if (index >= list.length) throw new BadImageError(`${offsetLabel(this.reader.offset)} names a variable that does not exist`);
    return list[index];
  }

  private indirect(accessed: Type, isStore: boolean, guess = accessed): Node {
    const address = this.stack.pop();
    const pointsTo = address.type.element;
    const declared = pointsTo === address.type ? accessed : accessType(pointsTo, accessed, isStore);
    return dereference(address, declared === pointsTo || !isPrimitiveCode(guess.known) ? declared : guess).with(this.takePrefixes());
  }

  private element(accessed: Type, isStore: boolean): Node {
    const kids = this.stack.popMany(2);
    const array = kids[0].type;
    return new Node(Op.Element, array.kind === TypeKind.Array ? accessType(array.element, accessed, isStore) : accessed, null, kids).with(
      this.takePrefixes(),
    );
  }

  private field(hasReceiver: boolean): Node {
    const { method } = this.body;
    const field = this.module.field(this.reader.operand, method.owner.args, method.typeArguments);
    checkIntact(field);
    this.body.features |= featuresOfMember(field);
    let kids = hasReceiver ? [this.stack.pop()] : NO_KIDS;
    if (hasReceiver && field.isStatic) {
      this.emit(kids[0]);
      kids = NO_KIDS;
    }
    return new Node(Op.Field, field.type, field, kids).with(this.takePrefixes());
  }

  private member(): Method | Field {
    const { method } = this.body;
    const member = this.module.member(this.reader.operand, method.owner.args, method.typeArguments);
    checkIntact(member);
    this.body.features |= featuresOfMember(member);
    return member;
  }

  private method(): Method {
    const member = this.member();
    if (member instanceof Field) throw new BadImageError(`${offsetLabel(this.reader.offset)} calls a field`);
    return member;
  }

  private argumentCount(method: Method): number {
    const token = this.reader.operand;
    if (!method.isVarArg || tableOf(token) !== Table.MemberRef) return method.parameterTypes.length;
    return this.module.signatureAt(Col.MemberRefSignature, rowOf(token)).parameterTypes.length;
  }

  private type(): Type {
    const { method } = this.body;
    const type = this.module.type(this.reader.operand, method.owner.args, method.typeArguments);
    this.body.features |= featuresOfType(type);
    return type;
  }
}

const NO_BLOCKS: readonly BasicBlock[] = [];
