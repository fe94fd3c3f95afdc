import { describe, expect, test } from 'vitest';
import { OPERATORS } from '../../src/csharp/operators.ts';
import { print, printWithSpans, SpanKind } from '../../src/csharp/print/index.ts';
import {
  assign,
  binary,
  cast,
  comment,
  invoke,
  jump,
  Kind,
  keyword,
  literal,
  member,
  NONE,
  name,
  prefix,
  syntax,
} from '../../src/csharp/syntax.ts';

const [a, b, c, d, T] = ['a', 'b', 'c', 'd', 'T'].map((text) => name(text));
const int = keyword('int');
const one = literal('1');
const node = (kind, ...kids) => (typeof kids[0] === 'string' ? syntax(kind, kids.slice(1), kids[0]) : syntax(kind, kids));
const op = (left, token, right) =>
  binary(
    OPERATORS.findIndex((row) => row.token === token),
    left,
    right,
  );
const block = (...statements) => node(Kind.Block, ...statements);
const run = (value) => node(Kind.ExpressionStatement, value);
const call = (target, method, ...args) => invoke(member(target, name(method)), args);
const lambda = (body) => node(Kind.Lambda, node(Kind.Arguments, node(Kind.Parameter, NONE, a, NONE)), body);
const newArray = (element) => node(Kind.NewArray, 'new', element, node(Kind.Arguments, one), NONE);
const hole = (value, format = '') => node(Kind.InterpolatedString, node(Kind.Interpolation, format, value, NONE));
const maybe = node(Kind.ConditionalAccess, member(a, b, '?.'));
const either = node(Kind.BinaryPattern, 'or', b, c);
const long = (text) => name(text.repeat(30));
const repeat = (count, first, next) => Array.from({ length: count }).reduce(next, first);

describe('parentheses', () => {
  test.each([
    ['a - b - c', op(op(a, '-', b), '-', c)],
    ['a - (b - c)', op(a, '-', op(b, '-', c))],
    ['(a + b) * c', op(op(a, '+', b), '*', c)],
    ['(a && b) || c', op(op(a, '&&', b), '||', c)],
    ['a == b | c', op(op(a, '==', b), '|', c)],
    ['(a << 1) | (b & c)', op(op(a, '<<', one), '|', op(b, '&', c))],
    ['a << (b + 1)', op(a, '<<', op(b, '+', one))],
    ['(a < b) > c', op(op(a, '<', b), '>', c)],
    ['a ?? b ?? c', op(a, '??', op(b, '??', c))],
    ['(a ?? b) ?? c', op(op(a, '??', b), '??', c)],
    ['a ?? throw b', op(a, '??', prefix('throw', b))],
    ['b ?? (a => a)', op(b, '??', lambda(a))],
    ['(int)-a', cast(int, prefix('-', a))],
    ['(T)(-a)', cast(T, prefix('-', a))],
    ['(nint)(-1)', cast(keyword('nint'), literal('-1'))],
    ['(T)~a', cast(T, prefix('~', a))],
    ['(T)([a])', cast(T, node(Kind.Collection, a))],
    ['((T)a).b', member(cast(T, a), b)],
    ['-(-a)', prefix('-', prefix('-', a))],
    ['-(--a)', prefix('-', prefix('--', a))],
    ['(*a)++', node(Kind.Postfix, '++', prefix('*', a))],
    ['(-1).a', member(literal('-1'), a)],
    ['T((a < b), c > (a ?? d))', invoke(T, [op(a, '<', b), op(c, '>', op(a, '??', d))])],
    ['T(a < b, c)', invoke(T, [op(a, '<', b), c])],
    ['(a?.b).c', member(maybe, c)],
    ['(a?.b)?.c', member(maybe, c, '?.')],
    ['a?.b?.c', node(Kind.ConditionalAccess, member(member(a, b, '?.'), c, '?.'))],
    ['a is T ? b : c', node(Kind.Conditional, node(Kind.Is, a, T), b, c)],
    ['(a is T) ? [b] : c', node(Kind.Conditional, node(Kind.Is, a, T), node(Kind.Collection, b), c)],
    ['(a as T) < b', op(node(Kind.As, a, T), '<', b)],
    ['a ? ref b : ref c', node(Kind.Conditional, a, prefix('ref', b), prefix('ref', c))],
    ['(new int[1])[1]', node(Kind.Index, '[', newArray(int), one)],
    ['new int[1][][,]', newArray(node(Kind.SuffixedType, '[,]', node(Kind.SuffixedType, '[]', int)))],
    ['$"{(a ? b : c):x}"', hole(node(Kind.Conditional, a, b, c), 'x')],
    ['$"{(global::T.a)}"', hole(member(member(keyword('global'), T, '::'), a))],
    ['$"{a switch { b => c }}"', hole(node(Kind.SwitchExpression, a, node(Kind.Arm, b, NONE, c)))],
    ['a is not (b or c)', node(Kind.Is, a, node(Kind.PrefixPattern, 'not', either))],
    ['a is (b or c) and > 1', node(Kind.Is, a, node(Kind.BinaryPattern, 'and', either, node(Kind.PrefixPattern, '>', one)))],
    ['a is (b | c)', node(Kind.Is, a, op(b, '|', c))],
    ['a is T { b: 1 } c', node(Kind.Is, a, node(Kind.RecursivePattern, T, NONE, node(Kind.Initializer, node(Kind.Argument, 'b', one)), c))],
    ['(a + 1)..^1', node(Kind.Range, op(a, '+', one), prefix('^', one))],
    ['new T { a = 1 }', node(Kind.New, T, node(Kind.Arguments), node(Kind.Initializer, assign(a, one)))],
    ['T<,>', name('T', null, [NONE, NONE])],
  ])('%s', (expected, tree) => expect(print(tree)).toBe(expected));
});

describe('layout', () => {
  test.for([98, 100, 104, 108])('a call after %i columns moves down whole', (width) => {
    const task = invoke(name('Run'), [name('x'.repeat(width))]);
    const lines = print(invoke(member(task, name('ConfigureAwait')), [keyword('false')])).split('\n');
    expect(lines.slice(1)).toEqual(['    .ConfigureAwait(false)']);
  });

  const [x, y, z] = ['xx', 'yy', 'zz'].map(long);
  const accessor = (word) => node(Kind.MethodDeclaration, NONE, NONE, keyword(word), NONE, NONE, NONE, NONE);
  test.each([
    ['a label before a brace', block(node(Kind.Label, 'done'), comment('end')), '{\ndone:;\n    // end\n}\n'],
    ['a comment with line breaks', comment('a\nb\u2028c\rd\x1b[0m'), '// a\n// b\\u2028c\\rd\\u001b[0m\n'],
    ['a block lambda', run(invoke(b, [lambda(block(jump('return')))])), 'b(a =>\n{\n    return;\n});\n'],
    ['an endless loop', node(Kind.For, NONE, NONE, NONE, block()), 'for (;;)\n{\n}\n'],
    [
      'an auto-property',
      node(Kind.PropertyDeclaration, 'public', NONE, int, a, NONE, node(Kind.Members, accessor('get'), accessor('set')), one),
      'public int a { get; set; } = 1;\n',
    ],
    ['a long loop header', node(Kind.For, x, y, z, block()), `for (${x.text};\n    ${y.text};\n    ${z.text})\n{\n}\n`],
    ['long arguments', invoke(a, [x, y, z]), `a(\n    ${x.text},\n    ${y.text},\n    ${z.text})`],
    ['a long condition', op(op(x, '&&', y), '&&', z), `${x.text}\n    && ${y.text}\n    && ${z.text}`],
    ['a long conditional', node(Kind.Conditional, x, y, z), `${x.text}\n    ? ${y.text}\n    : ${z.text}`],
    ['a long call chain', call(call(call(a, 'F', x), 'G', y), 'H', z), `a.F(${x.text})\n    .G(${y.text})\n    .H(${z.text})`],
    ['a long initializer', node(Kind.New, T, NONE, node(Kind.Initializer, x, y)), `new T\n{\n    ${x.text},\n    ${y.text}\n}`],
  ])('%s', (_, tree, expected) => expect(print(tree)).toBe(expected));

  test.each([
    ['sums', repeat(30_000, a, (left) => op(left, '+', b))],
    ['coalescing', repeat(30_000, a, (right) => op(b, '??', right))],
    ['calls', repeat(30_000, a, (target) => call(target, 'b'))],
    ['conditionals', repeat(30_000, a, (rest) => node(Kind.Conditional, b, c, rest))],
    ['alternatives', repeat(30_000, a, (left) => node(Kind.BinaryPattern, 'or', left, b))],
    ['else if', repeat(30_000, NONE, (rest) => node(Kind.If, b, block(), rest))],
  ])('a chain of 30,000 %s is whole and within the width', (_, tree) => {
    const text = print(tree);
    expect(text.match(/b/g)).toHaveLength(30_000);
    expect(text.split('\n').filter((line) => line.length > 125)).toEqual([]);
  });
});

test('spans cover the tokens of the same text, and parts what is marked', () => {
  const symbol = {};
  const tree = jump('return', op(name('count', symbol), '+', one));
  const { text, spans, parts } = printWithSpans(tree, new Set([tree, one]));
  expect(text).toBe(print(tree));
  expect(spans.map((span) => [SpanKind[span.kind], text.slice(span.start, span.end), span.symbol])).toEqual([
    ['Keyword', 'return', null],
    ['Name', 'count', symbol],
    ['Number', '1', null],
  ]);
  expect(parts.map(({ start, end }) => text.slice(start, end))).toEqual(['1', 'return count + 1;']);
});
