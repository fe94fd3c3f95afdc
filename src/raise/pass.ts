import type { Construct } from '../csharp/settings.ts';
import { type Body, Feature } from '../ir/body.ts';
import type { Context, Ordered } from '../ir/context.ts';
import type { Node, NodeOf, Op } from '../ir/node.ts';
import type { Cursor } from './cursor.ts';

export interface Step extends Ordered {
  /** It is skipped unless the body has one of these `Feature` bits. A pass, but no rule, may need `Feature.None`, and then always runs. */
  readonly needs: number;
  /** It is skipped where this construct is to stay lowered. */
  readonly construct?: Construct;
  /** It is skipped for an assembly for which this returns false. */
  readonly isFor?: (context: Context) => boolean;
}

export function isEnabled({ construct, isFor }: Step, context: Context): boolean {
  return (construct === undefined || context.settings.raises(construct)) && (isFor === undefined || isFor(context));
}

export function canMatch({ needs }: Step, features: number): boolean {
  return needs === Feature.None || (needs & features) !== 0;
}

/** Works on a whole body. No use count is lower than the truth when it starts, and none may be when it ends; see `ir/verify/`. */
export interface Pass extends Step {
  run(body: Body, context: Context): void;
}

/**
 * Tried at each statement with one of the ops `on`, from the end of a block backwards, so all that follows is already folded.
 * It checks everything first, then rewrites and returns true; all rules are then tried again at the same place.
 */
export interface StatementRule<O extends Op = Op> extends Step {
  readonly on: readonly O[];
  /** It is only tried where all these `Clue` bits hold, and may rely on them. */
  readonly given?: number;
  apply(cursor: Cursor, current: NodeOf<O>): boolean;
}

/** Tried at each node with one of the ops `on`, kids first. It returns the replacement, on which all rules are tried again, or null. */
export interface ExpressionRule<O extends Op = Op> extends Step {
  readonly on: readonly O[];
  apply(node: NodeOf<O>, body: Body, context: Context): Node | null;
}

/** What a family of constructs adds to each stage of the pipeline. */
export interface Family {
  /** On flat code as imported, before variables are split. */
  readonly onImported?: readonly Pass[];
  /** On flat code with split variables, before any folding. */
  readonly beforeFolding?: readonly Pass[];
  /** On flat code, and again on structured code. */
  readonly statementRules?: readonly StatementRule[];
  /** On flat code with its expressions folded. */
  readonly beforeStructuring?: readonly Pass[];
  readonly expressionRules?: readonly ExpressionRule[];
  /** On structured code, after all rules. */
  readonly afterRules?: readonly Pass[];
  /** After every family's `afterRules`, while variables are still split. */
  readonly beforeTidying?: readonly Pass[];
  /** Once the statements have their final shape. */
  readonly afterTidying?: readonly Pass[];
}
