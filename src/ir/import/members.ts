import { Semantics } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import { Type, TypeKind } from '../../symbols/type.ts';
import { Feature } from '../body.ts';
import { addressOf, assign, constant, dereference } from '../build.ts';
import { isStackLoad, isThis } from '../match.ts';
import { Flag, NO_KIDS, Node, Op } from '../node.ts';

export function featuresOfType(type: Type): number {
  const { def, known } = type;
  if (def === null) return Feature.None;
  if (known === Known.None)
    return def.metadataName.includes('<') || (def.declaring !== null && def.isCompilerGenerated) ? Feature.Generated : Feature.None;
  if (known === Known.Nullable) return Feature.Nullable;
  if (known >= Known.ValueTuple1 && known <= Known.ValueTuple8) return Feature.Tuple;
  return known === Known.Expression ? Feature.ExpressionTree : known === Known.CallSiteOfT ? Feature.Dynamic : Feature.None;
}

export function featuresOfMember(member: Method | Field): number {
  return (
    featuresOfType(member.owner) |
    (member.name.includes('<') ? Feature.Generated : member.name.startsWith('op_Checked') ? Feature.Checked : 0)
  );
}

/** A call, or the property access, array access or construction that it stands for. */
export function call(method: Method, args: Node[], flags: number, constrained: Type | null): Node {
  const { owner } = method;
  if (owner.kind === TypeKind.Array) return arrayAccess(method, args);
  if (method.isConstructor && owner.isValueType && !isThis(args[0])) {
    return assign(dereference(args[0], owner), construct(method, args.slice(1)).with(Flag.InPlace));
  }
  if (method.is(Known.Type, 'GetTypeFromHandle') && args[0].op === Op.Token && args[0].operand instanceof Type) {
    return new Node(Op.TypeOf, method.returnType, args[0].operand, NO_KIDS).with(args[0].flags);
  }
  const node = new Node(Op.Call, method.returnType, method, args).with(flags);
  node.extra = constrained;
  const property = method.isSpecialName || method.name.includes('et_') ? method.property : null;
  if (property === null || (property.parameterTypes.length > 0 && !property.isIndexer)) return node;
  if (method.semantics === Semantics.Getter) {
    node.op = Op.Property;
    return node;
  }
  if (method.returnType.known !== Known.Void || method.parameterTypes.length === 0) return node;
  node.op = Op.Property;
  node.type = method.parameterTypes[method.parameterTypes.length - 1];
  node.kids = args.slice(0, -1);
  return assign(node, args[args.length - 1]);
}

function arrayAccess(method: Method, args: Node[]): Node {
  const type = method.owner.element;
  if (method.name === 'Set') return assign(new Node(Op.Element, type, null, args.slice(0, -1)), args[args.length - 1]);
  if (method.name === 'Get') return new Node(Op.Element, type, null, args);
  return method.name === 'Address' ? addressOf(new Node(Op.Element, type, null, args)) : new Node(Op.Call, method.returnType, method, args);
}

export function construct(method: Method, args: Node[]): Node {
  const type = method.owner;
  if (type.kind === TypeKind.Array) return new Node(Op.NewArray, type, null, args);
  if (args.length === 2 && args[1].op === Op.MethodPointer && type.isDelegate) {
    const [target, pointer] = args;
    const isVirtual = pointer.kids.length > 0;
    if (!isVirtual || (isStackLoad(target) && pointer.kids[0].operand === target.operand)) {
      const delegate = new Node(Op.Delegate, type, pointer.operand, [target]).with(pointer.flags);
      delegate.extra = pointer.extra;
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
