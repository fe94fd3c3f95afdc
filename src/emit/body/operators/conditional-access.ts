import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { Annotation, Mark } from '../../../csharp/annotations.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import { isStatementExpression } from '../../../csharp/statement-expressions.ts';
import { cast, Kind, keyword, NONE, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { isNullable } from '../../../csharp/type-facts.ts';
import { type NodeOf, Op } from '../../../ir/node.ts';
import { Argument, ConditionalAccess } from '../../../ir/parts.ts';
import { contains } from '../../../ir/walk.ts';
import { Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { castTo, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { freshName } from './fresh-names.ts';

interface Written {
  readonly receiver: Syntax;
  readonly access: Expr;
  /** Stands for the receiver inside `access`. It is an unused name, so that it can be declared by a pattern if `?.` cannot be written. */
  readonly root: Syntax;
  /** The receiver's type where it is not null. */
  readonly type: Type;
}

function write(em: BodyEmitter, node: NodeOf<Op.ConditionalAccess>): Written {
  const value = em.expression(node.kids[ConditionalAccess.Receiver]);
  const isLateBound = contains(
    node.kids[ConditionalAccess.Access],
    ({ op, kids }) => op === Op.Dynamic && kids[Argument.First].operand === node.operand,
  );
  const receiver = isLateBound ? value : statically(em, value);
  const local = node.operand;
  const typed = receiver.type === null ? castTo(em, receiver, local.type.withoutRef) : receiver;
  const type = typed.type ?? local.type;
  const root = freshName(em, 'present');
  em.placeholders.set(
    local,
    new Expr(root, type.withoutNullable).annotated(isNullable(type) ? (typed.annotation?.kids[0] ?? null) : typed.annotation),
  );
  const access = em.expression(node.kids[ConditionalAccess.Access]);
  em.placeholders.delete(local);
  return { receiver: typed.syntax, access, root, type: type.withoutNullable };
}

/** The chain with `receiver?` in place of its root, or null if something other than an access is done to the root. */
function attach(chain: Syntax, written: Written): Syntax | null {
  const { receiver, root } = written;
  const [target, ...rest] = chain.kids;
  const { kind } = chain;
  if (kind === Kind.Member || kind === Kind.Index) {
    const start = target === root ? receiver : target.kind === Kind.Cast && target.kids[1] === root ? cast(target.kids[0], receiver) : null;
    if (start) return syntax(kind, [start, ...rest], chain.text.startsWith('?') ? chain.text : `?${chain.text}`);
  } else if (kind !== Kind.Invoke && kind !== Kind.ConditionalAccess) return null;
  const inner = chain.text === '->' ? null : attach(target, written);
  return inner && (kind === Kind.ConditionalAccess ? inner : syntax(kind, [inner, ...rest], chain.text));
}

function asChain(written: Written): Syntax | null {
  const whole = written.access.syntax;
  const isAssignment = whole.kind === Kind.Assign;
  const chain = attach(isAssignment ? whole.kids[0] : whole, written);
  if (chain === null) return null;
  if (isAssignment) return syntax(Kind.Assign, [chain, whole.kids[1]], whole.text);
  return syntax(Kind.ConditionalAccess, [chain]);
}

/** `receiver is { } present`, or before C# 8 `receiver is T present`. */
function presenceTest(em: BodyEmitter, { receiver, root, type }: Written): Syntax {
  if (em.version < LanguageVersion.CSharp8 && !isUnspeakable(type))
    return syntax(Kind.Is, [receiver, syntax(Kind.Declaration, [em.scope.testedType(type), root])]);
  return syntax(Kind.Is, [receiver, syntax(Kind.RecursivePattern, [NONE, NONE, syntax(Kind.Initializer, []), root])]);
}

export function conditionalAccess(em: BodyEmitter, node: NodeOf<Op.ConditionalAccess>): Expr {
  const written = write(em, node);
  const { access } = written;
  const isWrapped = access.type?.isValueType === true && !isNullable(access.type) && access.type.known !== Known.Void;
  const type = access.type !== null && isWrapped ? em.system.generic(Known.Nullable, access.type) : (access.type ?? node.type);
  const chain =
    asChain(written) ??
    syntax(Kind.Conditional, [presenceTest(em, written), isWrapped ? castTo(em, access, type).syntax : access.syntax, keyword('null')]);
  return new Expr(chain, type).annotated(isWrapped ? Annotation.of(Mark.None, null, [access.annotation]) : access.annotation);
}

export function conditionalStatement(em: BodyEmitter, node: NodeOf<Op.ConditionalAccess>, out: Syntax[]): void {
  const written = write(em, node);
  const chain = asChain(written);
  const isStatement = chain !== null && isStatementExpression(chain.kind === Kind.ConditionalAccess ? chain.kids[0] : chain);
  const asStatement = (effect: Syntax, isOne: boolean): Syntax => syntax(Kind.ExpressionStatement, [isOne ? effect : em.discarded(effect)]);
  if (chain !== null) out.push(asStatement(chain, isStatement));
  else
    out.push(
      syntax(Kind.If, [
        presenceTest(em, written),
        syntax(Kind.Block, [asStatement(written.access.syntax, isStatementExpression(written.access.syntax))]),
        NONE,
      ]),
    );
}
