// An expression tree as plain data. A node's `kind` is .NET's `ExpressionType`, and its `type` is what it evaluates to.

import type { ConstantValue } from '../metadata/signatures.ts';
import type { Field, Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { OperatorTreeKind } from './kinds.ts';

/** A variable from outside the lambda. */
export interface Variable {
  readonly name: string;
  readonly type: Type;
  /** Its value now, as the host program holds it. */
  read(): unknown;
  /** Where it was declared in C#, what it starts as. */
  readonly initializer?: Tree;
}

/** The object whose fields are the outside variables. */
export class Closure {
  readonly variables: ReadonlyMap<string, Variable>;

  constructor(variables: ReadonlyMap<string, Variable>) {
    this.variables = variables;
  }
}

/** What evaluating a subtree gave, where no C# constant can hold it. */
export class Evaluated {
  readonly value: unknown;
  /** What its `ToString()` gives. */
  readonly text: string;

  constructor(value: unknown, text: string) {
    this.value = value;
    this.text = text;
  }
}

/**
 * `long` and `ulong` are bigints, a `decimal` is its digits, a `char` its code, and an enum its number.
 * Null in a struct type is that type's default. A `Type` is a `typeof`, and a `Method` is the `MethodInfo` of a method group.
 */
export interface ConstantNode {
  readonly kind: 'Constant';
  readonly type: Type;
  readonly value: ConstantValue | Type | Method | Closure | Evaluated;
}

/** Every use of a parameter is the very node that its lambda lists. Names may repeat. */
export interface ParameterNode {
  readonly kind: 'Parameter';
  readonly type: Type;
  readonly name: string;
  readonly isByRef: boolean;
}

/** Its type is the delegate's. */
export interface LambdaNode {
  readonly kind: 'Lambda';
  readonly type: Type;
  readonly parameters: readonly ParameterNode[];
  readonly body: Tree;
}

export type UnaryKind =
  'UnaryPlus' | 'Negate' | 'NegateChecked' | 'Not' | 'Convert' | 'ConvertChecked' | 'TypeAs' | 'ArrayLength' | 'Quote';

/** `Not` is also `~`. An operator is lifted where its operand is nullable and its `method`, if any, takes the plain value. */
export interface UnaryNode {
  readonly kind: UnaryKind;
  readonly type: Type;
  readonly operand: Tree;
  readonly method: Method | null;
}

export type BinaryKind = Exclude<OperatorTreeKind, UnaryKind>;

/** `method` is set for user-defined operators, and for those of `decimal`, `string` and delegates. */
export interface BinaryNode {
  readonly kind: BinaryKind;
  readonly type: Type;
  readonly left: Tree;
  readonly right: Tree;
  readonly method: Method | null;
}

export interface CoalesceNode {
  readonly kind: 'Coalesce';
  readonly type: Type;
  readonly left: Tree;
  readonly right: Tree;
  /** A user-defined conversion of the left value. A built-in one to `type` is implied. */
  readonly conversion: LambdaNode | null;
}

export interface ConditionalNode {
  readonly kind: 'Conditional';
  readonly type: Type;
  readonly test: Tree;
  readonly ifTrue: Tree;
  readonly ifFalse: Tree;
}

export interface TypeIsNode {
  readonly kind: 'TypeIs';
  readonly type: Type;
  readonly operand: Tree;
  readonly typeOperand: Type;
}

export interface MemberNode {
  readonly kind: 'MemberAccess';
  readonly type: Type;
  /** Null for a static member. */
  readonly target: Tree | null;
  readonly name: string;
  /** A field, or a property's getter. */
  readonly member: Field | Method;
}

/** An indexer is a call of its getter. An extension method has no target, and its receiver is the first argument. */
export interface CallNode {
  readonly kind: 'Call';
  readonly type: Type;
  readonly target: Tree | null;
  readonly method: Method;
  /** One for each parameter, with default values and `params` arrays filled in. */
  readonly args: readonly Tree[];
}

export interface InvokeNode {
  readonly kind: 'Invoke';
  readonly type: Type;
  readonly target: Tree;
  readonly args: readonly Tree[];
}

/** With several indexes, .NET has a call of the array's `Get` in its place. */
export interface ArrayIndexNode {
  readonly kind: 'ArrayIndex';
  readonly type: Type;
  readonly array: Tree;
  readonly indexes: readonly Tree[];
}

export interface NewNode {
  readonly kind: 'New';
  readonly type: Type;
  /** Null for a struct's default value. */
  readonly method: Method | null;
  readonly args: readonly Tree[];
  /** For an anonymous type, the property that each argument sets. */
  readonly members: readonly string[] | null;
  /** Where it stands in the text. The compiler numbers anonymous types in this order. */
  readonly offset: number;
}

export interface NewArrayNode {
  readonly kind: 'NewArrayInit' | 'NewArrayBounds';
  readonly type: Type;
  /** The elements, or the length of each dimension. */
  readonly items: readonly Tree[];
}

/** One call of a collection's `Add`. */
export interface ElementInit {
  readonly method: Method;
  readonly args: readonly Tree[];
}

/** `Name = value`, `Name = { Inner = … }` or `Name = { item, … }`. `member` is a field, or else the setter for `Bind` and the getter for the others. */
export type Binding = { readonly name: string; readonly member: Field | Method } & (
  | { readonly kind: 'Bind'; readonly value: Tree }
  | { readonly kind: 'MemberBind'; readonly bindings: readonly Binding[] }
  | { readonly kind: 'ListBind'; readonly initializers: readonly ElementInit[] }
);

export interface MemberInitNode {
  readonly kind: 'MemberInit';
  readonly type: Type;
  readonly creation: NewNode;
  readonly bindings: readonly Binding[];
}

export interface ListInitNode {
  readonly kind: 'ListInit';
  readonly type: Type;
  readonly creation: NewNode;
  readonly initializers: readonly ElementInit[];
}

export type Tree =
  | ConstantNode
  | ParameterNode
  | LambdaNode
  | UnaryNode
  | BinaryNode
  | CoalesceNode
  | ConditionalNode
  | TypeIsNode
  | MemberNode
  | CallNode
  | InvokeNode
  | ArrayIndexNode
  | NewNode
  | NewArrayNode
  | MemberInitNode
  | ListInitNode;

export function constantNode(type: Type, value: ConstantNode['value']): ConstantNode {
  return { kind: 'Constant', type, value };
}

export function unaryNode(kind: UnaryKind, type: Type, operand: Tree, method: Method | null = null): UnaryNode {
  return { kind, type, operand, method };
}

export function callNode(target: Tree | null, method: Method, args: readonly Tree[]): CallNode {
  return { kind: 'Call', type: method.returnType, target, method, args };
}

export function isUnary(node: Tree): node is UnaryNode {
  return 'operand' in node && node.kind !== 'TypeIs';
}

export function isBinary(node: Tree): node is BinaryNode {
  return 'left' in node && node.kind !== 'Coalesce';
}

/** The outside variable that a node reads, if it is a field of the closure. */
export function variableOf(node: Tree): Variable | null {
  if (node.kind !== 'MemberAccess' || node.target?.kind !== 'Constant') return null;
  const { value } = node.target;
  return value instanceof Closure ? (value.variables.get(node.name) ?? null) : null;
}
