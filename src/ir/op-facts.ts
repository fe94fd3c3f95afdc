// What the walks, the use counts, evaluation order and reachability know of each op. A new op does not compile without its row.

import { Op } from './node.ts';

/** How a node names variables and labels, other than by reading its kids. */
export enum Naming {
  None,
  Load,
  Address,
  Store,
  /** Reads its first kid and stores it. */
  Update,
  Iteration,
  /** A variable directly under a pattern is its designation. */
  Designation,
  Jump,
  Table,
  Function,
}

/** Whether a node, apart from its kids, has no effect and cannot throw. */
export enum Purity {
  Impure,
  Pure,
  UnlessChecked,
}

/** When control runs off the end of a statement. */
export enum Ending {
  /** It always may. */
  Continues,
  /** It never does. */
  Jumps,
  /** It never does, and only structured code has it. */
  Leaves,
  /** It may if its last kid may. */
  AsItsBody,
  /** It may if its last statement may. */
  Block,
  /** It may if either arm may. */
  Choice,
  /** In flat code it only leaves by jumps. In structured code it may if its body or a `catch` may. */
  Guarded,
  /** It may unless its condition is `true` and it has no `break`. */
  Loop,
  /** It may unless it has a `default` and no `break`. */
  Switch,
}

export interface OpFacts {
  /** How many of its kids are evaluated exactly once, before anything else that it does. Null stands for all of them. */
  readonly eagerKids: number | null;
  readonly purity: Purity;
  readonly naming: Naming;
  /** Whether its kids are, or hold, blocks of statements of the same body. */
  readonly holdsBlocks: boolean;
  readonly ending: Ending;
}

/** Evaluates all its kids in order, and may then do anything. */
const PLAIN: OpFacts = { eagerKids: null, purity: Purity.Impure, naming: Naming.None, holdsBlocks: false, ending: Ending.Continues };

const FACTS: Readonly<Record<Op, OpFacts>> = {
  [Op.Nop]: { ...PLAIN, purity: Purity.Pure },
  [Op.Local]: { ...PLAIN, purity: Purity.Pure, naming: Naming.Load },
  [Op.Field]: PLAIN,
  [Op.Element]: PLAIN,
  [Op.Deref]: PLAIN,
  [Op.Property]: PLAIN,
  [Op.Discard]: PLAIN,
  [Op.Const]: { ...PLAIN, purity: Purity.Pure },
  [Op.Default]: { ...PLAIN, purity: Purity.Pure },
  [Op.AddressOf]: { ...PLAIN, purity: Purity.Pure, naming: Naming.Address },
  [Op.Assign]: { ...PLAIN, naming: Naming.Store },
  [Op.Call]: PLAIN,
  [Op.CallIndirect]: PLAIN,
  [Op.New]: PLAIN,
  [Op.NewArray]: PLAIN,
  [Op.Length]: PLAIN,
  [Op.Binary]: PLAIN,
  [Op.Unary]: { ...PLAIN, purity: Purity.Pure },
  [Op.Compare]: { ...PLAIN, purity: Purity.Pure },
  [Op.Not]: { ...PLAIN, purity: Purity.Pure },
  [Op.Convert]: { ...PLAIN, purity: Purity.UnlessChecked },
  [Op.Cast]: PLAIN,
  [Op.Box]: { ...PLAIN, purity: Purity.Pure },
  [Op.Unbox]: PLAIN,
  [Op.As]: { ...PLAIN, purity: Purity.Pure },
  [Op.SizeOf]: { ...PLAIN, purity: Purity.Pure },
  [Op.Token]: { ...PLAIN, purity: Purity.Pure },
  [Op.TypeOf]: { ...PLAIN, purity: Purity.Pure },
  [Op.MethodPointer]: PLAIN,
  [Op.Delegate]: PLAIN,
  [Op.LocalAlloc]: PLAIN,
  [Op.Intrinsic]: PLAIN,
  [Op.Caught]: PLAIN,
  [Op.AndAlso]: { ...PLAIN, eagerKids: 1 },
  [Op.OrElse]: { ...PLAIN, eagerKids: 1 },
  [Op.Conditional]: { ...PLAIN, eagerKids: 1 },
  [Op.Coalesce]: { ...PLAIN, eagerKids: 1 },
  [Op.CoalesceAssign]: { ...PLAIN, eagerKids: 1, naming: Naming.Update },
  [Op.ConditionalAccess]: { ...PLAIN, eagerKids: 1 },
  [Op.CompoundAssign]: { ...PLAIN, eagerKids: 1, naming: Naming.Update },
  [Op.Current]: PLAIN,
  [Op.UserLogical]: { ...PLAIN, eagerKids: 1 },
  [Op.Lifted]: PLAIN,
  [Op.Unwrap]: PLAIN,
  [Op.Is]: { ...PLAIN, eagerKids: 1 },
  [Op.SwitchExpression]: { ...PLAIN, eagerKids: 1 },
  [Op.Arm]: PLAIN,
  [Op.Pattern]: { ...PLAIN, naming: Naming.Designation },
  [Op.Lambda]: { ...PLAIN, eagerKids: 0, naming: Naming.Function },
  [Op.Await]: PLAIN,
  [Op.Initializer]: { ...PLAIN, eagerKids: 1 },
  [Op.ArrayLiteral]: PLAIN,
  [Op.StackAlloc]: PLAIN,
  [Op.Collection]: PLAIN,
  [Op.CollectionArguments]: PLAIN,
  [Op.Spread]: PLAIN,
  [Op.Utf8]: PLAIN,
  [Op.Concat]: PLAIN,
  [Op.Interpolated]: PLAIN,
  [Op.Hole]: PLAIN,
  [Op.Tuple]: PLAIN,
  [Op.Deconstruct]: { ...PLAIN, naming: Naming.Store },
  [Op.TupleCompare]: PLAIN,
  [Op.FromEnd]: PLAIN,
  [Op.Range]: PLAIN,
  [Op.ImplicitIndex]: PLAIN,
  [Op.Reordered]: PLAIN,
  [Op.Dynamic]: PLAIN,
  [Op.Query]: { ...PLAIN, eagerKids: 1 },
  [Op.InTree]: PLAIN,
  [Op.Block]: { ...PLAIN, eagerKids: 0, holdsBlocks: true, ending: Ending.Block },
  [Op.Label]: PLAIN,
  [Op.Goto]: { ...PLAIN, naming: Naming.Jump, ending: Ending.Jumps },
  [Op.Branch]: { ...PLAIN, naming: Naming.Jump },
  [Op.JumpTable]: { ...PLAIN, naming: Naming.Table },
  [Op.Dispatch]: { ...PLAIN, eagerKids: 1, ending: Ending.Jumps },
  [Op.Case]: { ...PLAIN, naming: Naming.Jump },
  [Op.Return]: { ...PLAIN, ending: Ending.Jumps },
  [Op.Throw]: { ...PLAIN, ending: Ending.Jumps },
  [Op.Try]: { ...PLAIN, eagerKids: 0, holdsBlocks: true, ending: Ending.Guarded },
  [Op.Catch]: { ...PLAIN, naming: Naming.Store, holdsBlocks: true },
  [Op.Finally]: { ...PLAIN, holdsBlocks: true },
  [Op.Fault]: { ...PLAIN, holdsBlocks: true },
  [Op.EndFilter]: { ...PLAIN, ending: Ending.Jumps },
  [Op.YieldReturn]: PLAIN,
  [Op.YieldBreak]: { ...PLAIN, ending: Ending.Jumps },
  [Op.Scope]: PLAIN,
  [Op.If]: { ...PLAIN, eagerKids: 1, holdsBlocks: true, ending: Ending.Choice },
  [Op.While]: { ...PLAIN, eagerKids: 0, holdsBlocks: true, ending: Ending.Loop },
  [Op.DoWhile]: { ...PLAIN, eagerKids: 0, holdsBlocks: true },
  [Op.For]: { ...PLAIN, eagerKids: 0, holdsBlocks: true },
  [Op.Foreach]: { ...PLAIN, eagerKids: 1, naming: Naming.Iteration, holdsBlocks: true },
  [Op.Switch]: { ...PLAIN, eagerKids: 1, holdsBlocks: true, ending: Ending.Switch },
  [Op.Section]: { ...PLAIN, holdsBlocks: true },
  [Op.GotoCase]: { ...PLAIN, ending: Ending.Leaves },
  [Op.Break]: { ...PLAIN, ending: Ending.Leaves },
  [Op.Continue]: { ...PLAIN, ending: Ending.Leaves },
  [Op.Using]: { ...PLAIN, eagerKids: 1, holdsBlocks: true, ending: Ending.AsItsBody },
  [Op.Lock]: { ...PLAIN, eagerKids: 1, holdsBlocks: true, ending: Ending.AsItsBody },
  [Op.Fixed]: { ...PLAIN, eagerKids: 1, holdsBlocks: true, ending: Ending.AsItsBody },
  [Op.LocalFunction]: { ...PLAIN, eagerKids: 0, naming: Naming.Function },
  [Op.Declare]: PLAIN,
};

/** One fact of every op, as an array indexed by op, for hot paths. */
export function factByOp<T>(read: (facts: OpFacts) => T): readonly T[] {
  return Object.values(FACTS).map(read);
}
