import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { Form } from '../../../csharp/operand.ts';
import { escapeString } from '../../../csharp/print/literals.ts';
import { Kind, NONE, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { isUntyped } from '../../../ir/typing.ts';
import { asText, isText } from '../../../metadata/text-in-data.ts';
import { Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { exactly, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

const MAX_REMARK_LENGTH = 1000;
const MAX_SHARED_CONSTANTS = 0x10000;

export function allowsCollections(em: BodyEmitter): boolean {
  return !em.isInTree && em.context.settings.raises('collections');
}

/** `[…]`, which has no type of its own. */
export function bracketed(elements: readonly Expr[], remark = ''): Expr {
  const written = elements.map((element) => element.syntax);
  const expr = new Expr(syntax(Kind.Collection, written, remark), null, Form.Collection);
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
  const remark = sizes === null ? textRemark(node.kids, element) : '';
  const initializer = sizes === null ? syntax(Kind.Initializer, written, remark) : rows(written, sizes, 0);
  const creation = syntax(Kind.NewArray, [isInferred ? NONE : em.scope.type(element), dimensions, initializer], 'new');
  const canBracket = sizes === null && node.kids.length > 0 && allowsCollections(em) && !node.kids.some(({ op }) => op === Op.Throw);
  return new Expr(creation, node.type).shortenedTo(canBracket ? bracketed(values, remark) : null);
}

/** The text that an array of bytes or chars holds, in quotes. Empty if it holds something else. */
export function textRemark(nodes: readonly Node[], { known }: Type): string {
  if ((known !== Known.Byte && known !== Known.Char) || nodes.some(({ op }) => op !== Op.Const)) return '';
  const codes = nodes.map(({ operand }) => Number(operand));
  const text = known === Known.Byte ? asText(Uint8Array.from(codes)) : codes.map((code) => String.fromCharCode(code)).join('');
  if (text === null || !isText(text)) return '';
  return `"${escapeString(text.slice(0, MAX_REMARK_LENGTH))}"${text.length > MAX_REMARK_LENGTH ? '...' : ''}`;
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
  for (const { type, form, annotation } of values) {
    if (annotation?.holdsDynamic) return false;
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
