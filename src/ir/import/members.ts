import { Semantics } from '../../metadata/flags.ts';
import { Col, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { TokenMap } from '../../metadata/token-map.ts';
import { Known } from '../../symbols/known.ts';
import { checkIntact, type Field, Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, substituteAll, Type, TypeKind } from '../../symbols/type.ts';
import { addressOf, assign, constant, dereference } from '../build.ts';
import { intrinsic, isIntrinsic } from '../intrinsics.ts';
import { isStackLoad, isThis } from '../match.ts';
import { Flag, NO_KIDS, Node, Op } from '../node.ts';
import { Instance } from '../parts.ts';
import { featuresOfMember } from './features.ts';

/** What a call of a method stands for. */
export enum CallForm {
  Plain,
  Getter,
  Setter,
  Constructor,
  ArrayAccess,
  TypeFromHandle,
}

/** All that importing needs of the member behind a token. It is worked out once, since a token is used many times. */
export interface MemberUse {
  readonly member: Method | Field;
  readonly isMethod: boolean;
  readonly isStatic: boolean;
  /** Of a field, or of a method's result. */
  readonly type: Type;
  /** Without `this`. */
  readonly argumentCount: number;
  /** The types that a call gives to what it passes in an `__arglist`. */
  readonly variableTypes: readonly Type[];
  readonly form: CallForm;
  readonly features: number;
  /** The method whose type arguments it was resolved with. Null where that makes no difference. */
  context: Method | null;
}

const usesByModule = new WeakMap<Module, TokenMap<MemberUse>>();

export function memberUsesOf(module: Module): TokenMap<MemberUse> {
  let uses = usesByModule.get(module);
  if (uses === undefined) {
    uses = new TokenMap(module.metadata);
    usesByModule.set(module, uses);
  }
  return uses;
}

/** `earlier` is the token's use in another method, which may mean the same. */
export function resolveUse(token: number, within: Method, earlier: MemberUse | undefined): MemberUse {
  const { module } = within;
  const member = module.member(token, within.owner.args, within.typeArguments);
  if (earlier?.member === member) {
    earlier.context = within;
    return earlier;
  }
  checkIntact(member);
  const isMethod = member instanceof Method;
  const variableTypes = isMethod ? variableTypesOf(member, token, within) : NO_TYPES;
  return {
    member,
    isMethod,
    isStatic: member.isStatic,
    type: isMethod ? member.returnType : member.type,
    argumentCount: isMethod ? member.signature.parameterTypes.length + variableTypes.length : 0,
    variableTypes,
    form: isMethod ? formOf(member) : CallForm.Plain,
    features: featuresOfMember(member),
    context: module.memberTokens.isOpen(token) ? within : null,
  };
}

function variableTypesOf(method: Method, token: number, within: Method): readonly Type[] {
  if (tableOf(token) !== Table.MemberRef || !method.isVarArg) return NO_TYPES;
  const { parameterTypes } = within.module.signatureAt(Col.MemberRefSignature, rowOf(token));
  return substituteAll(parameterTypes.slice(method.signature.parameterTypes.length), within.owner.args, within.typeArguments);
}

/** Gives the last arguments the types that the call states for them, which the stack does not keep. */
export function typeVariableArguments(args: Node[], types: readonly Type[]): void {
  const start = args.length - types.length;
  types.forEach((type, i) => {
    if (!type.isByRef) args[start + i] = new Node(Op.Convert, type, null, [args[start + i]]).with(Flag.Implied);
  });
}

function formOf(method: Method): CallForm {
  if (method.owner.kind === TypeKind.Array) return CallForm.ArrayAccess;
  if (method.isConstructor) return CallForm.Constructor;
  if (method.is(Known.Type, 'GetTypeFromHandle')) return CallForm.TypeFromHandle;
  const property = method.isSpecialName || method.name.includes('et_') ? method.property : null;
  if (property === null || (property.parameterTypes.length > 0 && !property.isIndexer)) return CallForm.Plain;
  if (method.semantics === Semantics.Getter) return CallForm.Getter;
  return method.returnType.known === Known.Void && method.parameterTypes.length > 0 ? CallForm.Setter : CallForm.Plain;
}

/** A call, or the property access, array access or construction that it stands for. */
export function call(
  method: Method,
  args: Node[],
  flags: number,
  constrained: Type | null,
  form = formOf(method),
  type = method.returnType,
): Node {
  if (form === CallForm.Setter) {
    const last = args.length - 1;
    const place = new Node(Op.Property, method.parameterTypes[method.parameterTypes.length - 1], method, args.slice(0, last));
    place.flags = flags;
    place.constrained = constrained;
    return assign(place, args[last]);
  }
  const node = form > CallForm.Setter ? specialCall(method, args, form) : null;
  if (node !== null) return node;
  const plain = new Node(form === CallForm.Getter ? Op.Property : Op.Call, type, method, args);
  plain.flags = flags;
  plain.constrained = constrained;
  return plain;
}

function specialCall(method: Method, args: Node[], form: CallForm): Node | null {
  if (form === CallForm.ArrayAccess) return arrayAccess(method, args);
  const [first] = args;
  if (form === CallForm.Constructor) {
    const { owner } = method;
    return owner.isValueType && !isThis(first)
      ? assign(dereference(first, owner), construct(method, args.slice(1)).with(Flag.InPlace))
      : null;
  }
  if (isIntrinsic(first, 'refanytype')) return new Node(Op.Intrinsic, method.returnType, first.operand, first.kids);
  if (first.op !== Op.Token || !(first.operand instanceof Type)) return null;
  return new Node(Op.TypeOf, method.returnType, first.operand, NO_KIDS).with(first.flags);
}

function arrayAccess(method: Method, args: Node[]): Node {
  const type = method.owner.element;
  if (method.name === 'Set') return assign(new Node(Op.Element, type, null, args.slice(0, -1)), args[args.length - 1]);
  if (method.name === 'Get') return new Node(Op.Element, type, null, args);
  return method.name === 'Address' ? addressOf(new Node(Op.Element, type, null, args)) : new Node(Op.Call, method.returnType, method, args);
}

export function construct(method: Method, args: Node[]): Node {
  const type = method.owner;
  if (type.kind === TypeKind.Array)
    return args.length > Math.max(type.rank, 1) ? intrinsic('shaped array', type, args) : new Node(Op.NewArray, type, null, args);
  if (args.length === 2 && args[1].op === Op.MethodPointer && type.isDelegate) {
    const [target, pointer] = args;
    const isVirtual = pointer.kids.length > 0;
    if (!isVirtual || (isStackLoad(target) && pointer.kids[Instance.Receiver].operand === target.operand)) {
      const delegate = new Node(Op.Delegate, type, pointer.operand, [target]).with(pointer.flags);
      delegate.constrained = pointer.constrained;
      return delegate;
    }
  }
  const digits = type.known === Known.Decimal && method.module.system.main !== type.def?.module ? decimalDigits(method, args) : null;
  return digits === null ? new Node(Op.New, type, method, args) : constant(digits, type);
}

/** The `decimal` literal that the compiler builds with just this constructor call. */
function decimalDigits(method: Method, args: readonly Node[]): string | null {
  if (args.length === 0 || !args.every((arg) => arg.op === Op.Const && (arg.type.known === Known.Int32 || arg.type.known === Known.Int64)))
    return null;
  const values = args.map((arg) => BigInt(arg.operand as number | bigint));
  if (args.length === 1) {
    const { known } = method.parameterTypes[0];
    const value =
      known === Known.UInt32 ? BigInt.asUintN(32, values[0]) : known === Known.UInt64 ? BigInt.asUintN(64, values[0]) : values[0];
    return decimalConstructorFor(value) === known ? String(value) : null;
  }
  if (args.length !== 5 || values[4] < 0n || values[4] > 28n) return null;
  const magnitude = values.slice(0, 3).reduceRight((high, part) => (high << 32n) | BigInt.asUintN(32, part), 0n);
  const scale = Number(values[4]);
  if (scale === 0 && magnitude < 1n << 63n) return null;
  const text = String(magnitude).padStart(scale + 1, '0');
  return `${values[3] ? '-' : ''}${scale === 0 ? text : `${text.slice(0, -scale)}.${text.slice(-scale)}`}`;
}

function decimalConstructorFor(value: bigint): Known {
  if (value >= -1n && value <= 1n) return Known.None;
  if (value === BigInt.asIntN(32, value)) return Known.Int32;
  if (value === BigInt.asUintN(32, value)) return Known.UInt32;
  return value === BigInt.asIntN(64, value) ? Known.Int64 : Known.UInt64;
}
