import type { LambdaNode } from '../trees/tree.ts';
import type { Environment } from './bind/environment.ts';
import { type Budget, compile, evaluateClosures } from './run/index.ts';
import { toCSharp } from './show/csharp.ts';
import { type TreeJson, toJson, toOutline } from './show/data.ts';
import { toFactory } from './show/factory.ts';
import { toText } from './show/text.ts';

export const FORMS = ['text', 'csharp', 'factory', 'outline', 'json'] as const;
export type Form = (typeof FORMS)[number];

/** A bound lambda. */
export class Lambda {
  readonly tree: LambdaNode;
  private readonly env: Environment;

  /** Made by `LambdaParser`. */
  constructor(env: Environment, tree: LambdaNode) {
    this.env = env;
    this.tree = tree;
  }

  /** Throws `UnsupportedError` if the lambda uses a member that has no JavaScript implementation. Each call has the budget. */
  compile(budget?: Budget): (...args: unknown[]) => unknown {
    return compile(this.tree, budget);
  }

  /** The same lambda, with each part that depends only on outside variables replaced by its value now. */
  evaluateClosures(): Lambda {
    return this.withTree(evaluateClosures(this.tree));
  }

  /** For showing or compiling a tree that `rewrite` made from this one. */
  withTree(tree: LambdaNode): Lambda {
    return new Lambda(this.env, tree);
  }

  show(form: Form): string {
    switch (form) {
      case 'text':
        return toText(this.tree);
      case 'csharp':
        return toCSharp(this.env, this.tree);
      case 'factory':
        return toFactory(this.env, this.tree);
      case 'outline':
        return toOutline(this.tree);
      case 'json':
        return JSON.stringify(this, null, 2);
      default:
        throw new RangeError(`'${form}' is not a form; give one of ${FORMS.join(', ')}`);
    }
  }

  /** What `Expression.ToString()` gives in .NET. */
  toString(): string {
    return toText(this.tree);
  }

  toJSON(): TreeJson {
    return toJson(this.tree);
  }
}
