// The C# that holds a method's code, with the line of each instruction.

import { authorOf } from '../analysis/authors.ts';
import type { Declared } from '../analysis/describe.ts';
import { type OriginSpan, Role, runAt } from '../analysis/origins/index.ts';
import { Lines } from '../analysis/origins/lines.ts';
import { Layout } from '../emit/units.ts';
import type { Method } from '../symbols/members.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { Engine } from './engine.ts';
import { type TextWithOrigins, textWithOrigins } from './origins.ts';
import type { Work } from './tasks.ts';

function workOf(symbol: Declared): Work {
  const { token } = symbol;
  return symbol instanceof TypeDef ? { kind: 'types', tokens: [token], layout: Layout.Alone } : { kind: 'member', token };
}

export class MemberCode {
  readonly work: Work;
  readonly origins: TextWithOrigins;
  private readonly lines: Lines;

  constructor(engine: Engine, symbol: Declared) {
    this.work = workOf(symbol);
    this.origins = textWithOrigins(engine, this.work);
    this.lines = new Lines(this.origins.text);
  }

  /** That of the member which the method was written in. A lambda that stayed lowered is a member of its own. */
  static around(engine: Engine, method: Method): MemberCode {
    const written = new MemberCode(engine, authorOf(method) ?? method);
    return written.origins.methods.has(method) ? written : new MemberCode(engine, method);
  }

  /** That of the first declaration, after any usings and documentation. */
  get firstLine(): number {
    const [first] = this.origins.spans;
    return first ? this.lineOf(first) : 1;
  }

  /** Null for an offset outside the method, and for the compiler's own code between statements. */
  stepAt(method: Method, offset: number): OriginSpan | null {
    const step = this.spanAt(method, offset)?.step;
    return step && step.role >= Role.Statement ? step : null;
  }

  /** Counts from 1, and is 0 for an offset outside the method. */
  lineAt(method: Method, offset: number): number {
    const span = this.spanAt(method, offset);
    return span ? this.lineOf(span) : 0;
  }

  lineOf({ headStart }: OriginSpan): number {
    return this.lines.lineAt(headStart);
  }

  /** The first and last lines of the declaration, lambda or local function that the method became. */
  extentOf(method: Method): [first: number, last: number] {
    const found = this.origins.methods.get(method);
    const home = found?.claims?.home ?? found?.runs[0].span;
    return home ? [this.lineOf(home), this.lines.lineAt(home.end - 1)] : [1, 0];
  }

  private spanAt(method: Method, offset: number): OriginSpan | undefined {
    return runAt(this.origins.methods.get(method)?.runs ?? [], offset)?.span;
  }
}
