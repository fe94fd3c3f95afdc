//   $"{n,4:x} {s}"    =>    string.Format("{0,4:x} {1}", Convert(n, object), s)

import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { isVector } from '../../csharp/type-facts.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { Written } from '../../trees/conversions.ts';
import { callNode, constantNode, type Tree } from '../../trees/tree.ts';
import { fail } from '../errors.ts';
import { type Bound, boundConstant, boundTree } from './bound.ts';
import { coerce, convert } from './convert.ts';
import { bind } from './expressions.ts';
import type { Scope } from './scope.ts';

/** `string.Format` has overloads for this many values without an array. */
const MAX_PLAIN_VALUES = 3;

export function bindInterpolated(scope: Scope, node: Syntax): Bound {
  const object = scope.type(Known.Object);
  const string = scope.type(Known.String);
  const items: Tree[] = [];
  let format = '';
  let constant: string | null = '';
  for (const { kind, text, kids } of node.kids) {
    if (kind === Kind.Literal) {
      format += text.replace(/[{}]/g, '$&$&');
      if (constant !== null) constant += text;
      continue;
    }
    const value = bind(scope, kids[0]);
    const suffix = (kids[1] === NONE ? '' : `,${alignment(scope, kids[1])}`) + (text && `:${text}`);
    format += `{${items.length}${suffix}}`;
    items.push(coerce(scope, value, object));
    const isConstant = value.type === string && typeof value.constant === 'string' && scope.binder.version >= LanguageVersion.CSharp10;
    constant = constant !== null && isConstant && suffix === '' ? constant + value.constant : null;
  }
  const call = (owner: Known, name: string, asArray: boolean): Tree => {
    const args: Tree[] = [
      constantNode(string, format),
      ...(asArray ? [{ kind: 'NewArrayInit', type: object.arrayOf(), items } as const] : items),
    ];
    const fits = ({ parameterTypes: types }: Method): boolean =>
      types.length === args.length && types[0] === string && (asArray ? isVector(types[1]) : types[1] === object);
    return callNode(null, scope.env.system.def(owner).methodsNamed(name).find(fits) as Method, args);
  };
  const bound =
    constant === null
      ? boundTree(node, call(Known.String, 'Format', items.length > MAX_PLAIN_VALUES))
      : boundConstant(node, string, constant);
  bound.form = Form.Interpolated;
  bound.complete = () => call(Known.FormattableStringFactory, 'Create', true);
  return bound;
}

function alignment(scope: Scope, node: Syntax): string {
  const { constant } = convert(scope, bind(scope, node), scope.type(Known.Int32), Written.Implicitly);
  return constant === undefined ? fail(node, 150, 'An alignment must be a constant') : String(constant);
}
