import type { Binder } from '../csharp/binder.ts';
import { ConversionKind } from '../csharp/conversion.ts';
import { Operand } from '../csharp/operand.ts';
import type { Operator } from '../csharp/operators.ts';
import type { BoundOperator } from '../csharp/results.ts';
import { isUncertain } from '../csharp/type-facts.ts';
import type { ConstantValue } from '../metadata/signatures.ts';
import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import { kindOfFactory, type TreeKind } from '../trees/kinds.ts';
import { type Calling, isCall } from './match.ts';
import { type Matched, Node, Op } from './node.ts';

/** The settings of overflow checking under which a spelling gives the same nodes. */
export enum Checking {
  Never = 0,
  Off = 1,
  On = 2,
  Either = 3,
}

export function checkingWhere(test: (isChecked: boolean) => boolean): Checking {
  return (test(false) ? Checking.Off : Checking.Never) | (test(true) ? Checking.On : Checking.Never);
}

/**
 * The operand of `Op.InTree`. IL's operators lose types that a tree keeps, so these stand for C#'s own.
 * Each node has exactly its C# type, and every conversion that the tree shows is a `cast`.
 */
export type Operation =
  /** No kids. A `value` of undefined is `default(T)`. */
  | { readonly form: 'constant'; readonly value: ConstantValue | undefined }
  /** [value] */
  | { readonly form: 'cast'; readonly asCast: Checking; readonly implicitly: Checking }
  /** [operand...]; `bound` is null where an assembly is missing. */
  | { readonly form: 'operator'; readonly operator: Operator; readonly bound: BoundOperator | null; readonly checking: Checking }
  /** [value] */
  | { readonly form: 'is' | 'as'; readonly tested: Type }
  /**
   * `null`: the literal, as compared with a nullable value. `new`: `new T()`. `function`: [Lambda | Delegate].
   * `invoke`: [Call], of a delegate with `.Invoke` written out. The others have their operands as kids.
   */
  | { readonly form: 'null' | 'new' | 'function' | 'invoke' | 'conditional' | 'coalesce' };

export function inTree(operation: Operation, type: Type, kids: Node[] = []): Node {
  return new Node(Op.InTree, type, operation, kids);
}

export function operationOf(node: Node): Operation | null {
  return node.op === Op.InTree ? (node.operand as Operation) : null;
}

export function constantOf(node: Node): ConstantValue | undefined {
  const operation = operationOf(node);
  return operation?.form === 'constant' ? operation.value : node.op === Op.Const ? node.operand : undefined;
}

/** What the binder sees of a node in its longest spelling. */
export function operandOf(node: Node): Operand {
  const operand = new Operand(node.type.withoutRef);
  operand.constant = constantOf(node);
  return operand;
}

/** No lambda lowers to these calls. */
export class NotALambda {}

export function refuse(): never {
  throw new NotALambda();
}

/** The kind of tree node that a call of a factory makes. */
export function factoryKind(node: Node): TreeKind | null {
  return node.op === Op.Call && node.operand.owner.known === Known.Expression && node.operand.isStatic
    ? kindOfFactory(node.operand.name)
    : null;
}

export function isLambdaFactory(node: Node): node is Matched<Calling> {
  return (
    isCall(node, Known.Expression, 'Lambda') &&
    node.kids.length === 2 &&
    node.operand.parameterTypes[1].element.known === Known.ParameterExpression
  );
}

export function typeIn(node: Node): Type {
  return node.op === Op.TypeOf ? node.operand : refuse();
}

/** Whether a value of one type stands for another with no node between. */
export function passesAs(binder: Binder, type: Type, wanted: Type): boolean {
  if (type === wanted) return true;
  if (type.isValueType || wanted.isValueType) return false;
  const { kind } = binder.implicitTypeConversion(type, wanted);
  return kind === ConversionKind.Reference || isUncertain(type) || isUncertain(wanted);
}
