// What one call of a lambda may use. Without a limit, a short text could hang its host, or fill the heap, which aborts the process.

import { DotNetException, raise } from './errors.ts';

export interface Budget {
  /** Elements enumerated and inner lambdas called. */
  readonly steps?: number;
  /** Elements made, whether or not they are kept. Each stands for about eight bytes. */
  readonly elements?: number;
}

export const DEFAULT_BUDGET: Required<Budget> = { steps: 50_000_000, elements: 32_000_000 };

/** How many elements an object, or an entry of a table, counts as. */
export const OBJECT_SIZE = 8;
const CHARS_PER_ELEMENT = 4;
const CHARS_PER_STEP = 4;
/** The most elements or characters in one value, under any budget. Far past it, JavaScript engines abort rather than throw. */
const MAX_ITEMS = 1 << 23;

/** It ends the call: nothing turns it into another exception. */
export class BudgetException extends DotNetException {}

const UNLIMITED: Required<Budget> = { steps: Number.POSITIVE_INFINITY, elements: Number.POSITIVE_INFINITY };
const running = { budget: UNLIMITED, ...UNLIMITED };

export function completeBudget({ steps = DEFAULT_BUDGET.steps, elements = DEFAULT_BUDGET.elements }: Budget = {}): Required<Budget> {
  if (!(steps > 0 && elements > 0)) throw new RangeError("a budget's steps and elements must be numbers above 0");
  return { steps, elements };
}

/** Each call of the result has the whole budget, unless it is made within a call that has the same one. */
export function budgeted<A extends unknown[], R>(budget: Required<Budget>, work: (...args: A) => R): (...args: A) => R {
  return (...args) => {
    const { budget: outer, steps, elements } = running;
    if (outer === budget) return work(...args);
    running.budget = budget;
    running.steps = budget.steps;
    running.elements = budget.elements;
    try {
      return work(...args);
    } finally {
      running.budget = outer;
      running.steps = steps;
      running.elements = elements;
    }
  };
}

/** For a function that leaves the running call, and so may be called after it. */
export function keepingBudget<A extends unknown[], R>(work: (...args: A) => R): (...args: A) => R {
  return budgeted(running.budget, work);
}

export function spendSteps(count: number): void {
  running.steps -= count;
  if (running.steps < 0)
    throw new BudgetException('System.TimeoutException', `The call took more than its budget of ${running.budget.steps} steps.`);
}

export function spendElements(count: number): void {
  running.elements -= count;
  if (running.elements < 0)
    throw new BudgetException('System.OutOfMemoryException', `The call made more than its budget of ${running.budget.elements} elements.`);
}

/** Pays for reading a text through. */
export function scanned(text: string): string {
  spendSteps(Math.floor(text.length / CHARS_PER_STEP));
  return text;
}

/** Pays for a new text. */
export function madeText(text: string): string {
  spendElements(Math.ceil(text.length / CHARS_PER_ELEMENT));
  return text;
}

/** Checks the length of one value. */
export function limited(count: number): number {
  return count <= MAX_ITEMS ? count : raise('OutOfMemory', `A lambda may not make a value of more than ${MAX_ITEMS} elements.`);
}

/** Pays for a new collection of this many elements. */
export function allocate(count: number): number {
  spendElements(limited(count));
  return count;
}

/** Pays for one more element of a collection, which now has `size`. */
export function grown(size: number, cost = 1): number {
  spendElements(cost);
  return limited(size);
}
