//   FormattableStringFactory.Create("a{0,2:x}", new object[] { n })    =>    $"a{n,2:x}"
//   string.Format("a{0}", n)    =>    $"a{n}", where the compiler has no handler to use instead

import { type Body, Feature } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { isCall } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { Hole } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { TypeKind } from '../../symbols/type.ts';
import type { ExpressionRule } from '../pass.ts';
import { isWritableFormat } from './string-handler.ts';

const MAX_SEPARATE_ARGUMENTS = 3;
/** A run of text, or a hole spelled as the compiler spells it. */
const PART = /((?:[^{}]|\{\{|\}\})+)|\{(0|[1-9]\d*)(?:,(0|-?[1-9]\d{0,5}))?(?::([^{}]+))?\}/y;

export const formatString: ExpressionRule<Op.Call> = {
  name: 'format string',
  needs: Feature.Text,
  construct: 'interpolation',
  on: [Op.Call],
  apply(node, body, context) {
    const { operand: method, kids } = node;
    const isString = method.is(Known.String, 'Format');
    if ((!isString && !method.is(Known.FormattableStringFactory, 'Create')) || kids.length < 2) return null;
    const [format, second] = kids;
    if (format.op !== Op.Const || typeof format.operand !== 'string') return null;
    const isArray = method.parameterTypes[1].kind === TypeKind.Array;
    if (isArray ? second.type !== method.parameterTypes[1] || !isListed(second) : method.parameterTypes[1].known !== Known.Object)
      return null;
    const values = isArray ? second.kids : kids.slice(1);
    if (isString && isArray && values.length <= MAX_SEPARATE_ARGUMENTS) return null;
    if (isString && hasHandler(context, body) && !contains(node, ({ op }) => op === Op.Await)) return null;
    const parts = parseFormat(format.operand, values, context);
    // If every hole were a string, `$"…"` would compile to `Concat` and not to `Format`.
    if (parts === null || (isString && parts.every(isPlainString))) return null;
    return new Node(Op.Interpolated, node.type, null, parts);
  },
};

function isListed(array: Node): boolean {
  return array.op === Op.ArrayLiteral || (array.op === Op.Collection && array.kids.length === 0) || isCall(array, Known.Array, 'Empty');
}

function hasHandler({ system, binder }: Context, { method }: Body): boolean {
  const def = system.def(Known.DefaultInterpolatedStringHandler);
  return !def.isMissing && binder.isAccessible(def, method.declaring);
}

function isPlainString(part: Node): boolean {
  if (part.op !== Op.Hole) return true;
  return part.operand.format === null && part.kids[Hole.Alignment].op === Op.Nop && part.kids[Hole.Value].type.known === Known.String;
}

/** Null unless the format has one hole for each value, in order. */
function parseFormat(format: string, values: readonly Node[], { system }: Context): Node[] | null {
  const parts: Node[] = [];
  let holes = 0;
  for (PART.lastIndex = 0; PART.lastIndex < format.length; ) {
    const match = PART.exec(format);
    if (match === null) return null;
    const [, text, index, width, specifier] = match;
    if (text !== undefined) {
      parts.push(constant(text.replace(/([{}])\1/g, '$1'), system.type(Known.String)));
      continue;
    }
    if (Number(index) !== holes || holes === values.length || (specifier !== undefined && !isWritableFormat(specifier))) return null;
    const alignment = width === undefined ? NOP : constant(Number(width), system.type(Known.Int32));
    parts.push(new Node(Op.Hole, system.type(Known.Object), { format: specifier ?? null, handler: null }, [values[holes++], alignment]));
  }
  return holes === values.length ? parts : null;
}
