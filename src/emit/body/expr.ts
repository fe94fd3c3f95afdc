import type { Annotation } from '../../csharp/annotations.ts';
import { Form, Operand } from '../../csharp/operand.ts';
import { Kind, Syntax } from '../../csharp/syntax.ts';
import type { NodeOf, Op } from '../../ir/node.ts';
import { isPrimitiveCode } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';

/**
 * An expression's syntax, with its type and whatever else the binder needs. For a reference, it is the variable that is referred to.
 * All uses of a variable share one `Expr`, so change only one that you made.
 */
export class Expr extends Operand {
  syntax: Syntax;
  annotation: Annotation | null = null;
  /** A shorter spelling, usually without a cast, that means the same wherever it is implicitly converted to `type`: `1` for `(byte)1`. */
  inner: Expr | null = null;
  /** A longer spelling to try when this one binds wrongly, such as a lambda with parameter types. */
  explicit: (() => Expr) | null = null;

  constructor(syntax: Syntax, type: Type | null, form = Form.Value) {
    super(type, form);
    this.syntax = syntax;
  }

  /** The spelling for a place that converts it to `type` implicitly, such as the right side of an assignment. */
  get shortest(): Expr {
    return this.inner ?? this;
  }

  /**
   * The spelling for an operand of a predefined operator. Nothing converts that to `type` first, so only a cast from another
   * predefined type may be dropped. A class or struct would bring its own operators, and `default` or `dynamic` would change the
   * operation.
   */
  get asOperand(): Expr {
    const { inner } = this;
    if (inner === null) return this;
    return inner.form === Form.Lambda || inner.form === Form.MethodGroup || isPredefined(inner) ? inner : this;
  }

  get isThis(): boolean {
    return this.syntax.kind === Kind.Keyword && this.syntax.text === 'this';
  }

  annotated(annotation: Annotation | null): this {
    this.annotation = annotation;
    if (annotation?.isDynamic) this.form = Form.Dynamic;
    return this;
  }

  shortenedTo(inner: Expr | null): this {
    this.inner = inner;
    return this;
  }

  /** The same value in other syntax. */
  spelled(syntax: Syntax): Expr {
    const copy = new Expr(syntax, this.type, this.form);
    copy.constant = this.constant;
    copy.refKind = this.refKind;
    copy.argumentName = this.argumentName;
    copy.parts = this.parts;
    copy.isSwitch = this.isSwitch;
    copy.lambda = this.lambda;
    copy.group = this.group;
    copy.annotation = this.annotation;
    return copy;
  }

  /** With syntax that stands for this use alone, and so can be the key of a map. */
  unshared(): Expr {
    const { kind, text, kids, symbol } = this.syntax;
    if (kind === Kind.Name ? symbol === null : text !== 'this') return this.shortenedTo(this.inner?.unshared() ?? null);
    const copy = new Syntax(kind, text, kids);
    copy.symbol = symbol;
    return this.spelled(copy);
  }
}

function isPredefined({ form, type, parts }: Operand): boolean {
  if (form === Form.Choice) return parts?.every(isPredefined) === true;
  return form === Form.Value && type !== null && isPrimitiveCode(type.code);
}

/** `wanted` is the type that the value is about to be given to, if known. It is a hint: the result may have any type. */
export type ExpressionEmitter<O extends Op = Op> = (em: BodyEmitter, node: NodeOf<O>, wanted: Type | null) => Expr;

/** Adds to `out`, the statements of the enclosing block. */
export type StatementEmitter<O extends Op = Op> = (em: BodyEmitter, node: NodeOf<O>, out: Syntax[]) => void;

export interface Emitters {
  readonly expressions?: { readonly [O in Op]?: ExpressionEmitter<O> };
  /** An op with no entry here is printed as an expression statement. */
  readonly statements?: { readonly [O in Op]?: StatementEmitter<O> };
}
