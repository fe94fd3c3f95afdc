// The lambda playground. It has a worker of its own, the only one that may compile functions.

import { shortTypeName } from '../../analysis/describe.ts';
import { type Lambda, LambdaError, LambdaParser, type TreeJson } from '../../lambda/index.ts';
import { reasonOf } from '../../library/errors.ts';
import { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import type { Experiment, Mistake } from '../model.ts';
import { downloadDotnetApi } from './download.ts';
import { drawn, type Sketch, toneOfKind } from './layout.ts';

const USINGS = ['System.Text', 'System.Linq.Expressions'];

/** `json` is the same tree, and has its constants as .NET prints them. */
function addNode(sketch: Sketch, node: object, json: TreeJson): number {
  const { method, typeOperand, type } = node as Record<string, unknown>;
  const title = `${json.kind ?? 'ElementInit'}`;
  const types = [typeOperand, type].map((own) => own instanceof Type && shortTypeName(own));
  const call = method instanceof Method && `${shortTypeName(method.owner)}.${method.name}`;
  const lines = [json.name, json.value, call, ...types].filter((line) => typeof line === 'string');
  const from = sketch.nodes.push({ title, lines, tone: toneOfKind(title) }) - 1;
  for (const [field, content] of Object.entries(json)) {
    const children: object[] = [Reflect.get(node, field)].flat();
    for (const [i, child] of [content].flat().entries()) {
      if (typeof child !== 'object') continue;
      sketch.edges.push({ from, to: addNode(sketch, children[i], child), label: Array.isArray(content) ? '' : field, tone: 'plain' });
    }
  }
  return from;
}

export class Playground {
  private readonly parser = new LambdaParser({ api: downloadDotnetApi, usings: USINGS });

  /** Answers once the worker has loaded .NET's API, which does not count against a call's time. */
  prepare(): void {
    this.parser.parse('() => 0');
  }

  run(type: string, text: string, args: string): Experiment | Mistake {
    try {
      const lambda = this.parser.parse(type.trim() || undefined, text);
      const forms = { factory: lambda.show('factory'), outline: lambda.show('outline'), text: lambda.show('text') };
      const sketch: Sketch = { nodes: [], edges: [], regions: [] };
      addNode(sketch, lambda.tree, lambda.toJSON());
      return { diagram: drawn(sketch), forms, outcome: this.outcomeOf(lambda, args) };
    } catch (error) {
      if (!(error instanceof LambdaError)) throw error;
      return { code: error.code, message: error.message, excerpt: error.excerpt };
    }
  }

  private outcomeOf(lambda: Lambda, args: string): Experiment['outcome'] {
    try {
      const outcome = this.parser.call(lambda, args);
      return 'result' in outcome
        ? { text: outcome.result, isError: false }
        : { text: `${outcome.throws}: ${outcome.message}`, isError: true };
    } catch (error) {
      return { text: error instanceof LambdaError ? `In the arguments, ${error.code}: ${error.message}` : reasonOf(error), isError: true };
    }
  }
}
