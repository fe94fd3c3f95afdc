// What each op holds in `operand`.

import type { Operator } from '../csharp/operators.ts';
import type { ConstantValue } from '../metadata/signatures.ts';
import type { Field, Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { Body, Label, Local } from './body.ts';
import type { CallSite } from './dynamic.ts';
import type { Intrinsic } from './intrinsics.ts';
import type { NodeOf, Op } from './node.ts';
import type { Shape } from './patterns.ts';
import type { Query } from './queries.ts';
import type { Operation } from './trees.ts';

/** An element of a collection that is a spread, once its type is settled: its position, and the type of its items. */
export type PendingSpread = readonly [index: number, item: Type];

interface OwnOperands {
  /** A type where it stands as the receiver of a dynamic call. */
  [Op.Nop]: Type | null;
  [Op.Local]: Local;
  [Op.Field]: Field;
  /** Either accessor. */
  [Op.Property]: Method;
  [Op.Const]: ConstantValue;
  [Op.Call]: Method;
  /** The type of the function pointer. */
  [Op.CallIndirect]: Type;
  [Op.New]: Method;
  [Op.Binary]: Operator;
  [Op.Unary]: Operator;
  [Op.Compare]: Operator;
  /** What is boxed. */
  [Op.Box]: Type;
  [Op.As]: Type;
  [Op.SizeOf]: Type;
  [Op.Token]: Type | Method | Field;
  [Op.TypeOf]: Type;
  [Op.MethodPointer]: Method;
  [Op.Delegate]: Method;
  [Op.Intrinsic]: Intrinsic;
  /** Stands for the receiver inside the access. */
  [Op.ConditionalAccess]: Local;
  /** `op_BitwiseAnd` or `op_BitwiseOr`. */
  [Op.UserLogical]: Method;
  [Op.Pattern]: Shape;
  [Op.Lambda]: Body;
  /** `GetAwaiter`, or null where the value is `dynamic`. */
  [Op.Await]: Method | null;
  /** The length of each dimension, where there are several. */
  [Op.ArrayLiteral]: number[] | null;
  /** The method that makes it, where that is known, or the spreads that are still to be marked. */
  [Op.Collection]: Method | PendingSpread[] | null;
  [Op.Utf8]: string;
  /** `handler` is the type that it is appended to, or null under `string.Format`. */
  [Op.Hole]: { readonly format: string | null; readonly handler: Type | null };
  /** Among the places of a deconstruction, the `Deconstruct` method that fills them. */
  [Op.Tuple]: Method | null;
  [Op.TupleCompare]: Operator;
  /** The parameter of each argument as written. */
  [Op.Reordered]: number[];
  [Op.Dynamic]: CallSite;
  [Op.Query]: Query;
  [Op.InTree]: Operation;
  [Op.Label]: Label;
  [Op.Goto]: Label;
  [Op.Branch]: Label;
  [Op.JumpTable]: Label[];
  /** Where it jumps, for as long as it is under a Dispatch. */
  [Op.Case]: Label | null;
  /** The type of the exception. */
  [Op.Catch]: Type;
  /** The variables that the closure held. */
  [Op.Scope]: Local[];
  /** The types of the elements and of what is enumerated, and the `GetEnumerator` that is an extension method, if it is one. */
  [Op.Foreach]: { readonly element: Type; readonly collection: Type; readonly extension: Method | null };
  /** Where the resource has no variable, the type of the compiler's own. */
  [Op.Using]: Type | null;
  /** The type of the variable that holds the locked value, where there is one. */
  [Op.Lock]: Type | null;
  /** With no pattern it is `goto default`. */
  [Op.GotoCase]: NodeOf<Op.Case>;
  [Op.LocalFunction]: Body;
  [Op.Declare]: Local;
}

/** An op that is not listed above holds null. */
export type Operands = { [O in Op]: O extends keyof OwnOperands ? OwnOperands[O] : null };

/** The ops whose operand is always a `T`. */
export type OpWith<T> = { [O in Op]: Operands[O] extends T ? O : never }[Op];
