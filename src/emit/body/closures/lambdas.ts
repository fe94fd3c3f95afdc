// Writes a lambda as `x => e`, and keeps the longer `(T x) => (R)e` ready in case that does not bind.

import { hasGeneratedName } from '../../../compiler/names/types.ts';
import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { Annotation, annotationOf, declaresDynamic, Mark, mayHideMeaning } from '../../../csharp/annotations.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import { Form, type LambdaShape, Operand } from '../../../csharp/operand.ts';
import { isStatementExpression } from '../../../csharp/statement-expressions.ts';
import { Kind, NONE, prefix, type Syntax, syntax } from '../../../csharp/syntax.ts';
import type { Body } from '../../../ir/body.ts';
import { routineOf } from '../../../ir/closures.ts';
import { isInteger } from '../../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Return, While } from '../../../ir/parts.ts';
import { contains } from '../../../ir/walk.ts';
import { Known } from '../../../symbols/known.ts';
import { type Method, type Parameter, RefKind } from '../../../symbols/members.ts';
import type { Type } from '../../../symbols/type.ts';
import { Implied, impliedByBody, inlineAttributeLists } from '../../declarations/attributes.ts';
import { parameterList, returnType } from '../../declarations/signatures.ts';
import { castTo, exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

const NEVER: readonly Operand[] = [new Operand(null, Form.Throw)];

/** A lambda's body as written, and what the binder needs to know of it. */
interface Code {
  readonly syntax: Syntax;
  readonly results: readonly Operand[];
  readonly fitsVoid: boolean;
  /** The same body, with its result cast to exactly the delegate's return type. */
  readonly exact?: () => Code;
}

export function impliedAttributes(em: BodyEmitter, body: Body): number {
  return Implied.Generated | impliedByBody(body, em.context);
}

export function lambda(em: BodyEmitter, node: NodeOf<Op.Lambda>, wanted: Type | null): Expr {
  const { type } = node;
  if (node.operand.resultType.hasPointer || node.operand.parameters.some((local) => local.type.hasPointer)) em.scope.usedUnsafe = true;
  const writer = new LambdaWriter(em, node);
  const isSynthesized = type.def !== null && hasGeneratedName(type.def);
  // This delegate type cannot be named, so it must be the one that the compiler infers from the lambda itself.
  if (isSynthesized || (isUnspeakable(type) && (wanted !== type || node.operand.parameters.length === 0)))
    return new Expr(writer.explicit(isSynthesized).syntax, type);
  if (wanted?.known === Known.Delegate && em.binder.naturalType(writer.explicit()) === type) return writer.explicit();
  // Inside a tree a cast would add a node.
  if (em.isInTree && wanted !== type) return writer.explicit();
  const shortest = writer.shortest();
  shortest.explicit = () => writer.withExactResult() ?? writer.explicit();
  return wanted === type ? shortest : castTo(em, shortest, type).shortenedTo(shortest);
}

class LambdaWriter {
  private readonly em: BodyEmitter;
  private readonly body: Body;
  private readonly type: Type;
  /** Null for an expression tree, which has no method of its own, and for a lambda whose method lacks the parameters. */
  private readonly method: Method | null;
  private readonly code: Code;
  private readonly attributes: readonly Syntax[];

  constructor(em: BodyEmitter, node: NodeOf<Op.Lambda>) {
    const body = node.operand;
    this.em = em;
    this.type = node.type;
    this.body = body;
    this.method = routineOf(body)?.node && body.parameters.length === body.method.parameterTypes.length ? body.method : null;
    const hasAttributes = this.method !== null && em.version >= LanguageVersion.CSharp10;
    const { definition, returnParameter } = body.method;
    this.attributes = hasAttributes
      ? [
          ...inlineAttributeLists(em.scope, definition, impliedAttributes(em, body)),
          ...inlineAttributeLists(em.scope, returnParameter, Implied.Nothing, 'return'),
        ]
      : [];
    if (this.method && em.context.hasAnnotations(this.method.module)) {
      for (const local of body.parameters) {
        // Tuple names come from the delegate's type where the lambda stands, and may not be those that it was compiled with.
        const annotation = annotationOf(this.method.parameters[local.index], local.type, definition);
        if (annotation?.isDynamic || annotation?.isNative) em.annotate(local, annotation);
      }
    }
    const hasObject = body.parameters.some((local) => mayHideMeaning(local.type) && em.variable(local).form !== Form.Dynamic);
    const invoke = hasObject ? node.type.invokeMethod : null;
    if (invoke) em.mayHideDynamic ||= declaresDynamic(invoke);
    const wasInTree = em.isInTree;
    em.isInTree ||= node.type.known === Known.ExpressionOfT;
    this.code = em.within(body, () => this.writeCode());
    em.isInTree = wasInTree;
  }

  shortest(): Expr {
    const { method, em, code } = this;
    const parameters = method?.parameters ?? [];
    const ignoresAll = parameters.length > 0 && parameters.every(({ name, refKind }) => /^<p\d+>$/.test(name) && refKind !== RefKind.Out);
    if (ignoresAll && this.attributes.length === 0 && (code.syntax.kind === Kind.Block || em.version < LanguageVersion.CSharp3))
      return this.expr(syntax(Kind.AnonymousMethod, [NONE, code.syntax], this.modifiers), code, false, -1);
    return this.written(code, this.needsTypes, NONE);
  }

  explicit(isOwnType = false): Expr {
    const { body, em, code, method } = this;
    const canBeTyped = !body.parameters.some(({ type }) => isUnspeakable(type));
    const statesResult = isOwnType && method !== null && !isUnspeakable(method.returnType) && !this.isExact(code);
    if (statesResult) return this.written(code, canBeTyped, returnType(em.scope, method));
    return this.written(code.exact?.() ?? code, canBeTyped, NONE);
  }

  /** The lambda with its result cast to the delegate's return type. Null if it has that type already. */
  withExactResult(): Expr | null {
    const { code } = this;
    return code.exact && !this.isExact(code) ? this.written(code.exact(), this.needsTypes, NONE) : null;
  }

  /** Whether the compiler would infer just the delegate's result type. */
  private isExact({ results }: Code): boolean {
    const { resultType } = this.body;
    return results.length === 0 ? resultType.known === Known.Void : this.em.binder.bestCommonType(results) === resultType;
  }

  private get needsTypes(): boolean {
    const { em, method } = this;
    const isMarked = (parameter: Parameter): boolean =>
      parameter.refKind !== RefKind.None ||
      parameter.isOptional ||
      parameter.isParams ||
      inlineAttributeLists(em.scope, parameter).length > 0;
    // A `dynamic` parameter needs its type written, since the delegate's type may have `object` there.
    const hasDynamic = this.body.parameters.some((local) => em.variable(local).form === Form.Dynamic);
    return em.version < LanguageVersion.CSharp3 || hasDynamic || method?.parameters.some(isMarked) === true;
  }

  private get modifiers(): string {
    return this.body.isAsync ? 'async' : '';
  }

  private written(code: Code, isTyped: boolean, result: Syntax): Expr {
    const { em, body, method } = this;
    const stated = isTyped && method !== null ? parameterList(em.scope, method).kids : null;
    const parameters = body.parameters.map((local, i) => {
      const declared = em.variableName(local);
      if (!isTyped) return syntax(Kind.Parameter, [NONE, declared, NONE]);
      if (stated === null) return syntax(Kind.Parameter, [em.scope.type(local.type), declared, NONE]);
      const [type, , ...rest] = stated[i].kids;
      return syntax(Kind.Parameter, [type, declared, ...rest]);
    });
    const list = syntax(Kind.Arguments, parameters);
    const kind = em.version < LanguageVersion.CSharp3 ? Kind.AnonymousMethod : Kind.Lambda;
    return this.expr(syntax(kind, [list, code.syntax, result, ...this.attributes], this.modifiers), code, isTyped, parameters.length);
  }

  private expr(written: Syntax, code: Code, isTyped: boolean, parameterCount: number): Expr {
    const { body, method } = this;
    const shape: LambdaShape = {
      parameterCount,
      explicitTypes: isTyped ? body.parameters.map(({ type }) => type) : null,
      refKinds: method?.parameters.map(({ refKind }) => refKind) ?? [],
      isAsync: body.isAsync,
      isExpression: code.syntax.kind !== Kind.Block,
      fitsVoid: code.fitsVoid,
      results: () => code.results,
    };
    const expr = new Expr(written, null, Form.Lambda);
    expr.lambda = shape;
    return expr.annotated(this.dynamicArguments(code, isTyped));
  }

  /** Which of the delegate's type arguments the lambda makes `dynamic`. Inference carries that to the result of a call. */
  private dynamicArguments({ results }: Code, isTyped: boolean): Annotation | null {
    const { em, type } = this;
    const dynamics = isTyped ? this.body.parameters.map((local) => em.variable(local).form === Form.Dynamic) : [];
    const givesDynamic = results.some(({ form }) => form === Form.Dynamic);
    if (!givesDynamic && !dynamics.includes(true)) return null;
    const signature = type.invokeMethod?.signature;
    if (!signature) return null;
    const marked = [...signature.parameterTypes.filter((_, i) => dynamics[i]), ...(givesDynamic ? [signature.returnType] : [])];
    const isMarked = (index: number): boolean => marked.some(({ parameter }) => parameter?.index === index);
    const kids = type.args.map(({ known }, i) => (known === Known.Object && isMarked(i) ? Annotation.DYNAMIC : null));
    return Annotation.of(Mark.None, null, kids);
  }

  private writeCode(): Code {
    const { em, body } = this;
    const { root, resultType } = body;
    const [only] = root.kids;
    if (root.kids.length === 1 && em.version >= LanguageVersion.CSharp3) {
      if (only.op === Op.Return && only.kids.length > 0) return this.returning(em.returned(only.kids[Return.Value], resultType));
      const expression = em.asExpressionBody();
      if (expression && only.op === Op.Throw) return { syntax: expression, results: NEVER, fitsVoid: true };
      if (expression) {
        const inBraces = syntax(Kind.Block, [syntax(Kind.ExpressionStatement, [expression])]);
        const results = only.type.known === Known.Void ? [] : [new Operand(only.type.withoutRef)];
        const exact = em.isInTree || results.length === 0 ? undefined : (): Code => ({ syntax: inBraces, results: [], fitsVoid: true });
        return { syntax: expression, results, fitsVoid: true, exact };
      }
    }
    const results: Expr[] = [];
    em.results = results;
    const written = em.block();
    const neverEnds = resultType.known === Known.Void ? endsNowhere(root.kids.at(-1)) && !contains(root, isReturn) : results.length === 0;
    return { syntax: written, results: neverEnds ? NEVER : results, fitsVoid: results.length === 0 };
  }

  private returning(typed: Expr): Code {
    const { resultType } = this.body;
    if (resultType.isByRef) return { syntax: prefix('ref', typed.syntax), results: [typed], fitsVoid: false };
    const exact = this.em.isInTree ? exactly(this.em, typed, resultType) : null;
    return expressionCode(typed.shortest, () => expressionCode(exact ?? exactly(this.em, typed, resultType)));
  }
}

function expressionCode(value: Expr, exact?: () => Code): Code {
  return { syntax: value.syntax, results: [value], fitsVoid: isStatementExpression(value.syntax), exact };
}

function isReturn({ op }: Node): boolean {
  return op === Op.Return;
}

function endsNowhere(last: Node | undefined): boolean {
  if (last?.op === Op.While) return isInteger(last.kids[While.Condition], 1) && !contains(last, ({ op }) => op === Op.Break);
  return last?.op === Op.Throw;
}
