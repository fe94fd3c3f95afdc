import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { Form } from '../../../csharp/operand.ts';
import { Kind, NONE, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { isUntyped } from '../../../ir/typing.ts';
import type { Type } from '../../../symbols/type.ts';
import { exactly, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

const MAX_SHARED_CONSTANTS = 0x10000;

export function allowsCollections(em: BodyEmitter): boolean {
  return !em.isInTree && em.context.settings.raises('collections');
}

/** `[…]`, which has no type of its own. */
export function bracketed(elements: readonly Expr[]): Expr {
  const written = elements.map((element) => element.syntax);
  const expr = new Expr(syntax(Kind.Collection, written), null, Form.Collection);
  expr.parts = elements;
  return expr;
}

export function arrayLiteral(em: BodyEmitter, node: Node): Expr {
  const { element } = node.type;
  if (element.hasPointer) em.scope.usedUnsafe = true;
  const sizes = node.operand as number[] | null;
  const values = elementValues(em, node.kids, element);
  const isInferred = isUnspeakable(element) || (em.context.settings.raises('initializers') && infers(em, values, element));
  const written = values.map((value) => value.syntax);
  const dimensions = syntax(Kind.Arguments, sizes?.map(() => NONE) ?? [NONE]);
  const creation = syntax(Kind.NewArray, [isInferred ? NONE : em.scope.type(element), dimensions, rows(written, sizes ?? [], 0)], 'new');
  const canBracket = sizes === null && node.kids.length > 0 && allowsCollections(em) && !node.kids.some(({ op }) => op === Op.Throw);
  return new Expr(creation, node.type).shortenedTo(canBracket ? bracketed(values) : null);
}

/** Equal constants share a spelling, since a table of data may have millions. */
function elementValues(em: BodyEmitter, nodes: readonly Node[], element: Type): Expr[] {
  const isNameless = isUnspeakable(element);
  const integers = new Map<unknown, Expr>();
  return nodes.map((node) => {
    const isInteger = node.op === Op.Const && isUntyped(node);
    const known = isInteger ? integers.get(node.operand) : undefined;
    if (known) return known;
    const typed = statically(em, em.typed(node, element));
    const value = isNameless ? exactly(em, typed, element) : typed.shortest;
    if (isInteger && integers.size < MAX_SHARED_CONSTANTS) integers.set(node.operand, value);
    return value;
  });
}

/** Whether `new[] { … }` would infer this element type from the values. */
function infers(em: BodyEmitter, values: readonly Expr[], element: Type): boolean {
  let isNamed = false;
  for (const { type, form } of values) {
    if (type === element) isNamed = true;
    else if (form !== Form.Null && form !== Form.Default) return false;
  }
  return isNamed && !(em.binder.isIntPtrNumeric === false && values.some((value) => value.annotation !== null));
}

function rows(elements: Syntax[], sizes: readonly number[], dimension: number): Syntax {
  if (dimension >= sizes.length - 1) return syntax(Kind.Initializer, elements);
  const length = elements.length / sizes[dimension];
  const inner = Array.from({ length: sizes[dimension] }, (_, i) =>
    rows(elements.slice(i * length, (i + 1) * length), sizes, dimension + 1),
  );
  return syntax(Kind.Initializer, inner);
}
