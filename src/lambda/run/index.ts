// Runs expression trees in JavaScript, with C#'s semantics.

import { isNumericCode } from '../../csharp/numeric.ts';
import { isRefLike } from '../../csharp/type-facts.ts';
import type { ConstantValue } from '../../metadata/signatures.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import {
  type ConstantNode,
  constantNode,
  Evaluated,
  type LambdaNode,
  type ParameterNode,
  type Tree,
  variableOf,
} from '../../trees/tree.ts';
import { mapChildren, walk } from '../../trees/visitor.ts';
import { type Budget, budgeted, completeBudget, DEFAULT_BUDGET } from './budget.ts';
import { DotNetException, UnsupportedError } from './errors.ts';
import { textOf } from './format.ts';
import { CodeGenerator, exactValues } from './generate.ts';
import { writerOf } from './host.ts';
import { fullNameOf } from './types.ts';
import { TypeValue } from './values.ts';

export { type Budget, DEFAULT_BUDGET, DotNetException, UnsupportedError };

export type Outcome = { readonly result: string } | { readonly throws: string; readonly message: string };

/** The function takes and gives JavaScript values. Throws `UnsupportedError` if the lambda uses a member that has no implementation. */
export function compile(lambda: LambdaNode, budget?: Budget): (...args: unknown[]) => unknown {
  return new CodeGenerator().forHost(lambda, completeBudget(budget));
}

/** The value of a tree that has no free parameters: a C# constant where one can hold it, and otherwise an `Evaluated`. */
export function evaluate(tree: Tree): ConstantNode {
  return budgeted(DEFAULT_BUDGET, constantOf)(tree);
}

function constantOf(tree: Tree): ConstantNode {
  const { type } = tree;
  const { code } = type.withoutNullable;
  const value = new CodeGenerator().run(tree);
  if (value instanceof TypeValue) return constantNode(type, value.denoted);
  if (code === Known.Decimal) return constantNode(type, writerOf(type)(value) as string | null);
  if (value === null || typeof value === 'string' || code === Known.Boolean || isNumericCode(code))
    return constantNode(type, value as ConstantValue);
  const evaluated = new Evaluated(
    writerOf(type)(value),
    unlessFailing(() => textOf(value, type), fullNameOf(type)),
  );
  exactValues.set(evaluated, { value, type });
  return constantNode(type, evaluated);
}

function unlessFailing<T>(attempt: () => T, otherwise: T): T {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof DotNetException || error instanceof UnsupportedError) return otherwise;
    throw error;
  }
}

/** Whether it reads an outside variable, and no parameter but those of its own lambdas. */
function dependsOnlyOnClosure(tree: Tree): boolean {
  const declared = new Set<ParameterNode>();
  let readsClosure = false;
  let isOpen = false;
  walk(tree, (node) => {
    if (node.kind === 'Lambda') for (const parameter of node.parameters) declared.add(parameter);
    else if (node.kind === 'Parameter') isOpen ||= !declared.has(node);
    else readsClosure ||= variableOf(node) !== null;
  });
  return readsClosure && !isOpen;
}

/**
 * Replaces each largest subtree that depends only on outside variables by its value now. One that throws, as a branch behind
 * a null test may, or that cannot be run, keeps its shape, and only its parts are replaced.
 */
export function evaluateClosures<T extends Tree>(tree: T): T extends LambdaNode ? LambdaNode : Tree {
  const inside = (parent: Tree): Tree =>
    mapChildren(parent, (node) => {
      const isValue = node.kind !== 'Lambda' && node.kind !== 'Quote' && node.type.known !== Known.Void && !isRefLike(node.type);
      return isValue && !('creation' in parent && parent.creation === node) ? replace(node) : inside(node);
    });
  const replace = (node: Tree): Tree => (dependsOnlyOnClosure(node) ? unlessFailing(() => evaluate(node), null) : null) ?? inside(node);
  return (tree.kind === 'Lambda' ? inside(tree) : replace(tree)) as T extends LambdaNode ? LambdaNode : Tree;
}

/** Runs a tree that has no free parameters, and gives what .NET would print for its value, or what it would throw. */
export function outcomeOf(tree: Tree, budget?: Budget, show: (value: unknown, type: Type) => string = textOf): Outcome {
  const run = budgeted(completeBudget(budget), () => {
    const value = new CodeGenerator().run(tree);
    return tree.type.known === Known.Void ? '' : show(value, tree.type);
  });
  try {
    return { result: run() };
  } catch (error) {
    if (error instanceof DotNetException) return { throws: error.name, message: error.message };
    if (error instanceof RangeError && /call stack/.test(error.message))
      return { throws: 'System.StackOverflowException', message: error.message };
    throw error;
  }
}
