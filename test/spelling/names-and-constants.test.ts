// Each row is compiled, read back and spelled again, and must come out as it went in.

import { beforeAll, expect, test } from 'vitest';
import { annotationOf, inferAnnotations, memberAnnotation } from '../../src/csharp/annotations.ts';
import { print } from '../../src/csharp/print/index.ts';
import { Settings } from '../../src/csharp/settings.ts';
import { constant, Hint } from '../../src/emit/constants.ts';
import { FileScope } from '../../src/emit/file-scope.ts';
import { Context } from '../../src/ir/context.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { Known } from '../../src/symbols/known.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const TYPES = [
  'int?',
  'nint',
  'string?',
  'int[][,]',
  'string?[]?[,]',
  'string[][,]?',
  'void*[]',
  'List<dynamic?>',
  'Dictionary<string, object?>.Enumerator',
  'KeyValuePair<int?, string?>?',
  '(int a, (string? b, dynamic c) d)',
  '(int a, int, int, int, int, int, int, (int x, int y) h, string? i)',
  'ValueTuple<int>',
  'delegate*<in int, out string?, ref readonly long>',
  'delegate* unmanaged[Cdecl]<void>',
  'delegate* unmanaged[Stdcall, SuppressGCTransition]<int>',
  'Inherited',
  'Base<long>.Inherited',
  'Own',
  'Outer.Own',
  'Timer',
  'System.Timers.Timer',
  'System.Timers.ElapsedEventArgs',
  'Version',
  'System.Version',
  'global::Own',
  '@record',
];

const CONSTANTS = [
  ['int', '-5', '1000000', '0x10000', 'int.MinValue'],
  ['uint', '3u', '0x80000000u', 'uint.MaxValue'],
  ['long', '-1L', 'long.MaxValue'],
  ['ulong', '10000000000000000000UL'],
  ['byte', '200'],
  ['double', '1.0', '-0.0', '0.1', '1e100', 'double.NaN', 'double.NegativeInfinity', 'double.Epsilon', 'Math.PI', '-Math.PI / 2'],
  ['float', '0.1f', '-0f', '16777216f', '1e-10f', 'float.MaxValue', 'MathF.PI'],
  ['char', "'a'", "'\\''", "'\"'", "'\\0'", "'\\ud800'"],
  ['string', 'null', '"é\\n\\"\\u202e\\udc00😀"', '@"C:\\a\\b"', '"\\\\"'],
  ['Bits', 'Bits.None', 'Bits.A | Bits.C', 'Bits.Both | Bits.C', '~Bits.A', 'Bits.A | (Bits)0x40', '(Bits)0x40'],
  ['Plain', 'Plain.One', '(Plain)0', '(Plain)3', '(Plain)(-1)'],
].flatMap(([type, ...values]) => values.map((value) => [type, value]));

const SOURCE = `
using System; using System.Collections.Generic; using System.Threading;
class Own { }
namespace Outer { class Own { } class Version { } class @record { } class MarkAttribute : Attribute { } }
namespace Outer.Inner {
  [Flags] enum Bits { None, A, B, Both, C }
  enum Plain { One = 1, Two }
  class Base<T> { public class Inherited { } }
  class Pairs : List<(int left, int right)> { public static T First<T>(IEnumerable<T> items) => default!; }
  class Shadows { class System { } class Action { } int Math; Plain Plain; }
  unsafe class Holder : Base<int> {
    class Own { }
    ${TYPES.map((type, i) => `${type} t${i};`).join('\n')}
    ${CONSTANTS.map(([type, value], i) => `const ${type} c${i} = ${value};`).join('\n')}
  }
}`;

describeWithSdk('spelling', () => {
  let context: Context;
  beforeAll(async () => {
    context = new Context(openTypeSystem(await compile(SOURCE, { flags: ['-nullable:enable'] })), new Settings());
  }, 60_000);
  const find = (name) => context.system.findType('Outer.Inner', name);
  const inside = (name, options = {}) => {
    const scope = new FileScope(context, 'Outer.Inner', options);
    scope.enter(find(name));
    return scope;
  };

  test('types, with the usings that they need', () => {
    const scope = inside('Holder');
    const fields = TYPES.map((_, i) => find('Holder').fieldNamed(`t${i}`));
    expect(fields.map((field) => print(scope.type(field.type, annotationOf(field, field.type, field.declaring))))).toEqual(TYPES);
    expect(scope.imports).toEqual(['System', 'System.Collections.Generic', 'System.Threading']);
    expect(scope.isStable()).toBe(true);
    scope.importNamespace('System.Timers');
    expect(scope.isStable()).toBe(false);
  });

  test('a using inside the namespace comes before the enclosing namespaces', () => {
    const scope = inside('Holder', { usingsInNamespace: true });
    scope.importNamespace('System');
    expect(print(scope.type(context.system.findType('Outer', 'Version').type))).toBe('Outer.Version');
  });

  test('members hide a type in an expression, unless they are of that type', () => {
    const scope = inside('Shadows');
    const math = context.system.type(Known.Math);
    expect(print(scope.type(math))).toBe('Math');
    expect(print(scope.typeAsReceiver(math))).toBe('global::System.Math');
    expect(print(scope.typeAsReceiver(find('Plain').type))).toBe('Plain');
    expect(print(scope.typeAsPattern(find('Plain').type))).toBe('Inner.Plain');
    expect(print(scope.attributeType(context.system.findType('Outer', 'MarkAttribute').type))).toBe('Mark');
  });

  test.each(CONSTANTS.map((row, i) => [...row, i]))('%s %s', (_, expected, i) => {
    const field = find('Holder').fieldNamed(`c${i}`);
    expect(print(constant(inside('Holder'), field.constant, field.type))).toBe(expected);
  });

  test.each([
    [255, Known.Int32, '0xFF'],
    [-8, Known.Int32, '~7'],
    [-1, Known.UInt32, '0xFFFFFFFFu'],
  ])('the mask %d', (value, known, expected) => {
    expect(print(constant(inside('Holder'), value, context.system.type(known), Hint.Bitwise))).toBe(expected);
  });

  test('tuple names follow base classes and type inference', () => {
    const { type } = find('Pairs');
    const getter = type.baseType.member(type.baseType.def.methodsNamed('get_Item')[0]);
    expect(memberAnnotation(getter, type, null).names).toEqual(['left', 'right']);
    const holder = find('Holder');
    const list = holder.fieldNamed(`t${TYPES.indexOf('List<dynamic?>')}`);
    const [first] = find('Pairs').methodsNamed('First');
    expect(inferAnnotations(first, [list.type], [annotationOf(list, list.type, holder)])[0].isDynamic).toBe(true);
    expect(inferAnnotations(first, [type], [null])[0].names).toEqual(['left', 'right']);
  });
});
