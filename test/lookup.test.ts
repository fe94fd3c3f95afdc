import { beforeAll, expect, test } from 'vitest';
import { findMembers, findType } from '../src/library/lookup.ts';
import { openTypeSystem } from '../src/node/references.ts';
import { documentationId } from '../src/symbols/doc-ids.ts';
import type { Module } from '../src/symbols/module.ts';
import { compile } from './support/compiler.ts';
import { describeWithSdk } from './support/needs.ts';

const SOURCE = `
[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(System.Uri))]
namespace A {
  class Twin { public int X; }
  class Job {} class Job<T> {} class JOB {}
  class Map<K, V> : System.IDisposable {
    class Entry {}
    Map(int size) {}
    void Put(K key) {} void Put(string key, ref int count) {} void Cast<T>() {}
    void System.IDisposable.Dispose() {}
    int Count { get; } event System.Action Changed;
  }
}
namespace B { class Twin { public int X; } file class Hidden {} }`;

describeWithSdk('names that people type', () => {
  let module: Module;
  beforeAll(async () => {
    module = openTypeSystem(await compile(SOURCE)).main;
  });

  test.for([
    ['Job', 'A.Job'],
    ['JOB', 'A.JOB'],
    ['Job<T>', 'A.Job`1'],
    ['job`1', 'A.Job`1'],
    ['map', 'A.Map`2'],
    ['Map<,>', 'A.Map`2'],
    ['T:A.Map`2.Entry', 'A.Map`2+Entry'],
    ['Map<int, List<int>>+entry', 'A.Map`2+Entry'],
    ['a.map/entry', 'A.Map`2+Entry'],
    ['b.twin', 'B.Twin'],
  ])('the type %s', ([name, expected]) => {
    expect(findType(module, name).fullName).toBe(expected);
  });

  test('a file type goes by its own name', () => {
    expect(findType(module, 'B.Hidden').name).toMatch(/__Hidden$/);
  });

  test.for([
    ['Twin', 'is ambiguous: A.Twin, B.Twin'],
    ['C.Twin', 'did you mean B.Twin, A.Twin?'],
    ['Entri', 'did you mean A.Map`2+Entry?'],
    ['Uri', 'forwards'],
  ])('%s names no one type', ([name, message]) => {
    expect(() => findType(module, name)).toThrow(message);
  });

  test.for([
    ['Map.Put', ['M:A.Map`2.Put(`0)', 'M:A.Map`2.Put(System.String,System.Int32@)']],
    ['M:A.Map`2.Put(`0)', ['M:A.Map`2.Put(`0)']],
    ['map::put(string, ref int)', ['M:A.Map`2.Put(System.String,System.Int32@)']],
    ['Map.Cast<T>', ['M:A.Map`2.Cast``1']],
    ['M:A.Map`2.Cast``1', ['M:A.Map`2.Cast``1']],
    ['Map..ctor', ['M:A.Map`2.#ctor(System.Int32)']],
    ['Map.Map', ['M:A.Map`2.#ctor(System.Int32)']],
    ['Map.Dispose', ['M:A.Map`2.System#IDisposable#Dispose']],
    ['Map.Changed', ['E:A.Map`2.Changed']],
    ['0x17000001', ['P:A.Map`2.Count']],
    ['0x14000001', ['E:A.Map`2.Changed']],
    ['T:A.Job`1', ['T:A.Job`1']],
  ] as const)('the member %s', ([id, expected]) => {
    expect(findMembers(module, id).map(documentationId)).toEqual(expected);
  });

  test.for([
    ['Twin.X', 'is ambiguous: F:A.Twin.X, F:B.Twin.X'],
    ['Map.Put(long)', 'did you mean M:A.Map`2.Put(`0)'],
    ['Count', 'did you mean P:A.Map`2.Count'],
  ])('%s names no one member', ([id, message]) => {
    expect(() => findMembers(module, id)).toThrow(message);
  });
});
