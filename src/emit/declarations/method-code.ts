// The code of one method as a declaration needs it. A method that cannot be decompiled spoils only itself.

import { LanguageVersion } from '../../csharp/language.ts';
import { jump, Kind, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import { methodBodyListing } from '../../il/listing.ts';
import type { Body } from '../../ir/body.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { BodyEmitter } from '../body/emitter.ts';
import type { FileScope } from '../file-scope.ts';
import { withOneRadix } from '../radix.ts';
import { Implied, impliedByBody } from './attributes.ts';
import { finishedBodyOf } from './bodies.ts';
import { reportFailure } from './failures.ts';
import { outParameterPrologue } from './out-parameters.ts';
import { planOf } from './plan.ts';
import { stringLiteral } from './pseudo-attributes.ts';
import { withUnsafeConfined } from './unsafe-blocks.ts';

export interface MethodCode {
  /** A Block, an expression, or `NONE`. */
  readonly body: Syntax;
  /** A constructor's `base(…)` or `this(…)`. */
  readonly initializer: Syntax;
  readonly isAsync: boolean;
  readonly implied: number;
}

export const NO_CODE: MethodCode = { body: NONE, initializer: NONE, isAsync: false, implied: Implied.Nothing };

/** Runs `emit` with a method's type parameters in scope, and as the code that may name its type's folded fields. */
export function within<T>(scope: FileScope, method: Method, emit: () => T): T {
  const plan = planOf(scope.context, method.declaring);
  const outer = plan.currentMethod;
  plan.currentMethod = method;
  scope.enter(method);
  try {
    return emit();
  } finally {
    scope.leave();
    plan.currentMethod = outer;
  }
}

/** `arrowsFrom` is the first C# in which this kind of member may have an expression body. Call it `within` the method. */
export function methodCode(scope: FileScope, method: Method, arrowsFrom: LanguageVersion, adjust?: (body: Body) => void): MethodCode {
  if (!method.hasBody) return NO_CODE;
  try {
    const body = finishedBodyOf(method, scope.context);
    adjust?.(body);
    const emitter = new BodyEmitter(body, scope);
    const prologue = outParameterPrologue(emitter);
    const write = (): Syntax => {
      if (prologue.length > 0) return syntax(Kind.Block, [...prologue, ...emitter.block().kids]);
      return (scope.context.settings.version >= arrowsFrom ? emitter.asExpressionBody() : null) ?? emitter.block();
    };
    const code = withOneRadix(scope, () => withUnsafeConfined(scope, write));
    return { body: asBody(scope, code), initializer: NONE, isAsync: body.isAsync, implied: impliedByBody(body, scope.context) };
  } catch (error) {
    return failedCode(scope, method, error);
  }
}

/** `throw` became an expression after `=>` became a body. */
function asBody(scope: FileScope, code: Syntax): Syntax {
  const isEarlyThrow = code.kind === Kind.Prefix && code.text === 'throw' && scope.context.settings.version < LanguageVersion.CSharp7;
  return isEarlyThrow ? syntax(Kind.Block, [jump('throw', code.kids[0])]) : code;
}

export function failedCode(scope: FileScope, method: Method, error: unknown): MethodCode {
  const note = reportFailure(scope, method, error, 'this method', methodBodyListing(method));
  const message = syntax(Kind.Arguments, [stringLiteral(scope, 'This method could not be decompiled.')]);
  const exception = syntax(Kind.New, [scope.type(scope.context.system.type(Known.NotSupportedException)), message, NONE]);
  return { ...NO_CODE, body: syntax(Kind.Block, [note, jump('throw', exception)]) };
}
