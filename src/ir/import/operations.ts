import { Operator } from '../../csharp/operators.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { type InstructionReader, offsetLabel } from '../../metadata/method-body.ts';
import { mnemonic, Opcode } from '../../metadata/opcodes.ts';
import { Col, isTypeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { SignatureHeader } from '../../metadata/signatures.ts';
import type { TokenMap } from '../../metadata/token-map.ts';
import { isPrimitiveCode, isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { Field, type Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { substituteSignature, Type, TypeKind } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { type Body, Feature } from '../body.ts';
import { addressOf, assign, dereference } from '../build.ts';
import { addAddress, addLoad, addStore, dropAddress, dropLoad, dropStore } from '../counts.ts';
import { type IntrinsicName, intrinsic } from '../intrinsics.ts';
import { isInteger, isThis } from '../match.ts';
import { Flag, NO_KIDS, Node, Op } from '../node.ts';
import { Binary, Instance } from '../parts.ts';
import { accessType, binaryType, eitherSign, StackKind, stackKind, unaryType } from '../typing.ts';
import { BINARY, compare, convert, Family, TYPED, type TypedOpcode, zeroExtended } from './arithmetic.ts';
import { featuresOfType } from './features.ts';
import { type MemberUse, memberUsesOf, resolveUse } from './members.ts';
import { prefixOf } from './prefixes.ts';
import type { EvaluationStack } from './stack.ts';

/** Gives the constant that an operation comes to, or else the operation. */
export type Fold = (operation: Node) => Node;

/** Imports the instructions that compute: arithmetic, conversions, and access to arrays and memory. */
export class OperationImporter {
  protected readonly body: Body;
  protected readonly module: Module;
  protected readonly system: TypeSystem;
  /** Stands at the instruction for as long as `operation` runs. */
  protected readonly reader: InstructionReader;
  protected readonly stack: EvaluationStack;
  /** Of the instruction being imported. */
  protected offset = 0;
  protected constrained: Type | null = null;
  protected prefixFlags = 0;
  private readonly fold: Fold | null;
  private readonly uses: TokenMap<MemberUse>;

  constructor(body: Body, reader: InstructionReader, stack: EvaluationStack, fold: Fold | null) {
    this.fold = fold;
    const { module } = body.method;
    this.body = body;
    this.module = module;
    this.system = module.system;
    this.reader = reader;
    this.stack = stack;
    this.uses = memberUsesOf(module);
  }

  protected operation(opcode: Opcode): void {
    const { stack, system } = this;
    const binary = BINARY[opcode];
    const typed = TYPED[opcode];
    if (binary) {
      const [operator, flags] = binary;
      const kids = stack.popMany(2);
      if (flags === (Flag.Checked | Flag.Unsigned))
        kids.splice(0, 2, zeroExtended(system, kids[0], kids[1]), zeroExtended(system, kids[1], kids[0]));
      this.push(
        new Node(Op.Binary, binaryType(system, operator, flags, kids[0], kids[1]), operator, kids).with(
          flags | eitherSign(operator, flags, kids[Binary.Left], kids[Binary.Right]),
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
    if (this.fold !== null) stack.replaceTop(this.fold);
    if ((binary?.[1] ?? typed?.flags ?? 0) & Flag.Checked) this.body.features |= Feature.Checked;
  }

  private typedOperation({ family, flags }: Pick<TypedOpcode, 'family' | 'flags'>, type: Type): void {
    const { stack } = this;
    if (family === Family.Conv) {
      if (type.known === Known.UIntPtr || type.known === Known.Int64) this.body.features |= Feature.WideConversion;
      this.push(convert(this.system, stack.pop(), type.known, flags));
    } else if (family === Family.Ldind) this.push(this.loadFrom(this.indirect(type, false)));
    else if (family === Family.Ldelem) this.push(this.element(type, false));
    else {
      const value = stack.pop();
      if (family === Family.Stind) stack.holdReference(type);
      // The standard extends the sign, and .NET 10 on x64 does not.
      else if (stackKind(type) === StackKind.Native && mayBeNegativeInt32(value))
        this.body.addMismatch('the IL stores an int32 in an array of native integers, which runtimes extend in different ways');
      // The opcodes for storing do not tell `short` from `ushort`.
      const stored = family === Family.Stind && value.op !== Op.Const ? accessType(value.type, type, true) : type;
      this.storeTo(family === Family.Stind ? this.indirect(type, true, stored, isPlainByte(value)) : this.element(type, true), value);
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
      case Opcode.UnboxAny: {
        const type = this.type();
        const staysBoxed = opcode === Opcode.Castclass && (type.isValueType || (type.kind === TypeKind.Parameter && !type.isReferenceType));
        if (staysBoxed) this.push(intrinsic('castclass', system.type(Known.Object), [stack.pop()], type));
        else this.push(new Node(Op.Cast, type, null, [stack.pop()]));
        break;
      }
      case Opcode.Unbox: {
        // No box holds a nullable, so that is made anew.
        const type = this.type();
        if (type.known !== Known.Nullable) this.push(new Node(Op.Unbox, type.byRef(), null, [stack.pop()]));
        else this.push(addressOf(new Node(Op.Cast, type, null, [stack.pop()])).with(Flag.Temporary));
        break;
      }
      case Opcode.Newarr:
        this.push(new Node(Op.NewArray, this.type().arrayOf(), null, [stack.pop()]));
        break;
      case Opcode.Ldlen:
        this.push(new Node(Op.Length, system.type(Known.UIntPtr), null, [stack.pop()]));
        break;
      case Opcode.Ldelema: {
        const type = this.type();
        const element = this.element(type, false);
        if (type.known === Known.Object && !element.has(Flag.ReadOnly)) element.type = type;
        this.push(addressOf(element));
        break;
      }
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
        const pointer = new Node(
          Op.MethodPointer,
          system.type(Known.IntPtr),
          this.methodUse(this.reader.operand).member as Method,
          stack.popMany(isVirtual ? 1 : 0),
        );
        pointer.constrained = this.constrained;
        this.constrained = null;
        this.body.features |= Feature.MethodPointer;
        this.push(pointer.with(isVirtual ? Flag.Virtual : 0));
        break;
      }
      case Opcode.Ldtoken: {
        const token = this.reader.operand;
        const target = isTypeToken(token) ? this.type() : this.use(token).member;
        const handle =
          target instanceof Type ? Known.RuntimeTypeHandle : target instanceof Field ? Known.RuntimeFieldHandle : Known.RuntimeMethodHandle;
        // `typeof(List<>)` and `typeof(List<T>)` within List are one interned type, told apart by the token.
        const isUnbound = target instanceof Type && tableOf(token) !== Table.TypeSpec && target.args.length > 0;
        this.push(new Node(Op.Token, system.type(handle), target, NO_KIDS).with(isUnbound ? Flag.Unbound : 0));
        break;
      }
      case Opcode.Calli:
        this.body.features |= Feature.IndirectCall;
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
      case Opcode.Tail:
      case Opcode.Unaligned:
        this.prefixFlags |= opcode === Opcode.Tail ? Flag.Tail : Flag.Unaligned;
        if (opcode === Opcode.Tail) this.body.features |= Feature.TailCall;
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
    const named = opcode === Opcode.Mkrefany || opcode === Opcode.Refanyval ? this.type() : null;
    const node = intrinsic(mnemonic(opcode) as IntrinsicName, system.type(Known.Void), this.stack.popMany(count), named);
    if (opcode === Opcode.Ckfinite) node.type = node.kids[0].type;
    else if (opcode === Opcode.Arglist) node.type = system.type(Known.RuntimeArgumentHandle);
    else if (opcode === Opcode.Mkrefany) node.type = system.type(Known.TypedReference);
    else if (opcode === Opcode.Refanytype) node.type = system.type(Known.RuntimeTypeHandle);
    else if (named) node.type = named.byRef();
    this.result(node.with(this.takePrefixes()), node.type);
  }

  private callIndirect(): void {
    const { method } = this.body;
    const raw = this.module.signatureAt(Col.StandAloneSigSignature, rowOf(this.reader.operand));
    const signature = substituteSignature(raw, method.owner.args, method.typeArguments);
    if (signature.header & SignatureHeader.HasThis) throw new BadImageError('C# cannot call an instance method through a pointer');
    const type = Type.functionPointer(signature, this.system.functionPointers);
    this.result(
      new Node(Op.CallIndirect, signature.returnType, type, this.stack.popMany(signature.parameterTypes.length + 1)).with(
        this.takePrefixes(),
      ),
      signature.returnType,
    );
  }

  protected loadFrom(place: Node): Node {
    const prefix = place.flags === 0 ? null : prefixOf(place);
    return prefix === null ? place : intrinsic(prefix, place.type, [restoredAddress(place, false)], place.type);
  }

  protected storeTo(place: Node, value: Node): void {
    const prefix = place.flags === 0 ? null : prefixOf(place);
    if (prefix === null) {
      this.emit(assign(place, value));
      return;
    }
    // Taking a field's address faults on null before the value is computed, and a store after.
    const mustWait =
      place.op === Op.Field &&
      place.kids.length > 0 &&
      !isThis(place.kids[Instance.Receiver]) &&
      value.op !== Op.Const &&
      value.op !== Op.Local;
    const [receiver, stored] = mustWait ? this.stack.evaluated([place.kids[0], value]) : [null, value];
    if (receiver) place.kids[0] = receiver;
    this.emit(intrinsic(prefix, this.system.type(Known.Void), [restoredAddress(place, true), stored], place.type));
  }

  protected here(node: Node): Node {
    node.offset = this.offset;
    return node;
  }

  protected push(node: Node): void {
    this.stack.push(this.here(node));
  }

  protected emit(node: Node): void {
    this.stack.emit(this.here(node));
  }

  protected result(node: Node, type: Type): void {
    if (type.known === Known.Void) this.emit(node);
    else this.push(node);
  }

  protected takePrefixes(): number {
    const flags = this.prefixFlags;
    this.prefixFlags = 0;
    return flags;
  }

  protected use(token: number): MemberUse {
    const { body } = this;
    let use = this.uses.get(token);
    if (use === undefined || (use.context !== null && use.context !== body.method))
      use = this.uses.set(token, resolveUse(token, body.method, use));
    body.features |= use.features;
    return use;
  }

  protected methodUse(token: number): MemberUse {
    const use = this.use(token);
    return use.isMethod ? use : this.refuse('calls a field');
  }

  protected refuse(fault: string): never {
    throw new BadImageError(`${offsetLabel(this.offset)} ${fault}`);
  }

  private indirect(accessed: Type, isStore: boolean, guess = accessed, isNoBool = false): Node {
    this.stack.holdCheckedElement();
    const address = this.stack.pop();
    const pointsTo = address.type.element;
    const isOtherType = pointsTo === address.type || (isNoBool && pointsTo.known === Known.Boolean && address.type.isPointer);
    const declared = isOtherType ? accessed : accessType(pointsTo, accessed, isStore);
    const place = dereference(address, declared === pointsTo || !isPrimitiveCode(guess.known) ? declared : guess);
    countCancelledAddress(place, isStore);
    place.with(this.takePrefixes());
    // C# 1 has no `unbox.any`, and reads the value through the address in its box.
    const isUnboxed = address.op === Op.Unbox && !isStore && place.flags === 0 && place.type === pointsTo;
    return isUnboxed ? new Node(Op.Cast, pointsTo, null, address.kids) : place;
  }

  private element(accessed: Type, isStore: boolean): Node {
    const kids = this.stack.popMany(2);
    const array = kids[0].type;
    return new Node(Op.Element, array.kind === TypeKind.Array ? accessType(array.element, accessed, isStore) : accessed, null, kids).with(
      this.takePrefixes(),
    );
  }

  private type(): Type {
    const { method } = this.body;
    const type = this.module.type(this.reader.operand, method.owner.args, method.typeArguments);
    this.body.features |= featuresOfType(type);
    return type;
  }
}

/** Whether it is a number that a `bool` might not hold as 0 or 1. */
function isPlainByte(value: Node): boolean {
  return value.op === Op.Const
    ? value.operand !== 0 && value.operand !== 1
    : value.type.code === Known.Byte || value.type.code === Known.SByte;
}

/** The address of a place that was counted as a load or a store. */
function restoredAddress(place: Node, isStore: boolean): Node {
  place.flags &= ~(Flag.Volatile | Flag.Unaligned);
  if (place.op === Op.Local) {
    addAddress(place.operand);
    if (isStore) dropStore(place.operand);
    else dropLoad(place.operand);
  }
  return addressOf(place);
}

/** `*&x` is `x`, so what was counted as an address is a load or a store. */
export function countCancelledAddress(place: Node, isStore: boolean): void {
  if (place.op !== Op.Local) return;
  dropAddress(place.operand);
  if (isStore) addStore(place.operand);
  else addLoad(place.operand);
}

function mayBeNegativeInt32({ op, type }: Node): boolean {
  const isNarrowUnsigned = sizeOfCode(type.code) < 4 && (isUnsignedCode(type.code) || type.code === Known.Boolean);
  return stackKind(type) === StackKind.Int32 && op !== Op.Const && !isNarrowUnsigned;
}
