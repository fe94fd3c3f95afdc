// The lambda playground. It has a worker of its own, the only one that may compile functions.

import { LambdaError, LambdaParser, type TreeJson } from '../../lambda/index.ts';
import { reasonOf } from '../../library/errors.ts';
import type { Experiment, Mistake } from '../model.ts';
import { downloadDotnetApi } from './download.ts';
import { drawn, type Sketch, toneOfKind } from './layout.ts';

const USINGS = ['System.Text', 'System.Linq.Expressions'];

function withoutNamespaces(name: string): string {
  return name.replace(/\b([A-Z]\w*\.)+(?=\w+\b(?![(.]))|`\d+/g, '');
}

function treeSketch(root: TreeJson): Sketch {
  const sketch: Sketch = { nodes: [], edges: [], regions: [] };
  const add = (node: TreeJson): number => {
    const { kind = 'ElementInit', name, value, method, typeOperand, type } = node;
    const call = typeof method === 'string' && /([^ .]+)\(/.exec(method.replace(/\[[^(]*\](?=\()/, ''))?.[1];
    const types = [typeOperand, type].map((text) => typeof text === 'string' && withoutNamespaces(text));
    const lines = [name, value, call, ...types].filter((line) => typeof line === 'string');
    const index = sketch.nodes.push({ title: `${kind}`, lines, tone: toneOfKind(`${kind}`) }) - 1;
    for (const [field, content] of Object.entries(node)) {
      const isList = Array.isArray(content);
      for (const child of isList ? content : [content])
        if (typeof child === 'object') sketch.edges.push({ from: index, to: add(child), label: isList ? '' : field, tone: 'plain' });
    }
    return index;
  };
  add(root);
  return sketch;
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
      return { diagram: drawn(treeSketch(lambda.toJSON())), forms, outcome: this.outcomeOf(lambda, args) };
    } catch (error) {
      if (!(error instanceof LambdaError)) throw error;
      return { code: error.code, message: error.message, excerpt: error.excerpt };
    }
  }

  private outcomeOf(lambda: ReturnType<LambdaParser['parse']>, args: string): Experiment['outcome'] {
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
