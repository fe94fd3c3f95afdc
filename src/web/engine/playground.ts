// The lambda playground. It has a worker of its own, the only one that may compile functions.

import { shortTypeName } from '../../analysis/describe.ts';
import { type Lambda, LambdaError, LambdaParser, type TreeJson } from '../../lambda/index.ts';
import { reasonOf } from '../../library/errors.ts';
import { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import type { Experiment, Mistake, PlaygroundField, Result } from '../model.ts';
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

export type Inputs = Readonly<Record<PlaygroundField, string>>;

/** An error in one of the fields. */
class Misspelt extends Error {
  readonly mistake: Mistake;

  constructor({ code, message, line, column }: LambdaError, field: PlaygroundField, linesBefore: number) {
    super(message);
    this.mistake = { code, message, field, line: line + linesBefore, column };
  }
}

function within<T>(field: PlaygroundField, work: () => T, linesBefore = 0): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof LambdaError ? new Misspelt(error, field, linesBefore) : error;
  }
}

function parserWith(variables: string): LambdaParser {
  const parser = new LambdaParser({ api: downloadDotnetApi, usings: USINGS });
  for (const [index, line] of variables.split('\n').entries())
    if (line.trim() !== '') within('variables', () => parser.declare(line), index);
  return parser;
}

export class Playground {
  private readonly plain = parserWith('');

  /** Answers once the worker has loaded .NET's API, which does not count against a call's time. */
  prepare(): void {
    this.plain.parse('() => 0');
  }

  describe(inputs: Inputs): Experiment | Mistake {
    try {
      const [, lambda] = this.parse(inputs);
      const forms = { factory: lambda.show('factory'), outline: lambda.show('outline'), text: lambda.show('text') };
      const sketch: Sketch = { nodes: [], edges: [], regions: [] };
      addNode(sketch, lambda.tree, lambda.toJSON());
      return { diagram: drawn(sketch), forms };
    } catch (error) {
      if (error instanceof Misspelt) return error.mistake;
      throw error;
    }
  }

  call(inputs: Inputs): Result | Mistake {
    try {
      const [parser, lambda] = this.parse(inputs);
      const outcome = within('args', () => parser.inspect(lambda, inputs.args));
      return 'result' in outcome
        ? { text: outcome.result, isError: false }
        : { text: `${outcome.throws}: ${outcome.message}`, isError: true };
    } catch (error) {
      return error instanceof Misspelt ? error.mistake : { text: reasonOf(error), isError: true };
    }
  }

  /** A call may change what a variable holds, so each starts from the declarations. */
  private parse({ type, variables, lambda }: Inputs): [LambdaParser, Lambda] {
    const parser = variables.trim() === '' ? this.plain : parserWith(variables);
    try {
      return [parser, parser.parse(type.trim() === '' ? undefined : type, lambda)];
    } catch (error) {
      throw error instanceof LambdaError ? new Misspelt(error, error.text === lambda ? 'lambda' : 'type', 0) : error;
    }
  }
}
