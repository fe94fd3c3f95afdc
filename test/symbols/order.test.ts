// Threads meet types in different orders, and must still write the same text.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { open } from '../../src/index.ts';
import { Semantics } from '../../src/metadata/flags.ts';
import { Col, Table } from '../../src/metadata/schema.ts';
import { readDotnetApi } from '../../src/node/files.ts';
import { Patched } from '../damage/patching.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';

const opened = (bytes, references = []) => open(bytes, { dotnetApi: readDotnetApi, references });
const moduleOf = (bytes) => opened(bytes).engine.system.main;
const assembled = async (il) => readFileSync(await assemble(`.assembly extern System.Runtime {} .assembly Test {}\n${il}`));

async function userOf(library, source) {
  const path = await compile(library, { name: 'Library' });
  return { library: readFileSync(path), user: readFileSync(await compile(source, { flags: [`-r:${path}`] })) };
}

describeWithSdk('what is said of a type does not depend on what was asked before', () => {
  test('where a reference is missing', async () => {
    const { user } = await userOf(
      `public struct S {} public enum E { A, B } public delegate int D(int x); public class Outer { public delegate T G<T>(); }
       public class MarkAttribute(E e) : System.Attribute { public E Named; }`,
      `class Reader { int Call(D d, Outer.G<int> g) => d(g()); object Box() => E.B; object Cast(object o) => (S)o; }
       class Maker { S s; E e; D Make() => x => x; Outer.G<int> Generic() => () => 1; int Twice() => (int)e * 2; }
       [Mark(E.B, Named = E.A)] class Marked {}`,
    );
    const types = ['Reader', 'Maker', 'Marked'];
    const alone = types.map((type) => opened(user).decompile({ type }).text);
    expect(alone[0]).toContain('=> d(g());');
    expect(alone[2]).toContain('[Mark((E)1, Named = (E)0)]');
    for (const order of [types, types.toReversed()]) {
      const shared = opened(user);
      for (const type of [...order, ...order]) expect(shared.decompile({ type }).text).toBe(alone[types.indexOf(type)]);
    }
  });

  test('where two assemblies number the modifiers of a function pointer differently', async () => {
    const { library, user } = await userOf(
      `public unsafe class L { public System.Uri U; public System.Version V; public static void M(delegate*<in int, out int, void> f, params int[] rest) {} }`,
      'unsafe class User { void Pass(delegate*<in int, out int, void> f) => L.M(f, 1, 2); }',
    );
    expect(opened(user, [library]).decompile().text).toContain('Pass(delegate*<in int, out int, void> f) => L.M(f, 1, 2);');
  });

  test('in a long chain of base classes', async () => {
    const chain = Array.from({ length: 300 }, (_, i) => `class C${i + 1} : C${i} {}`).join('\n');
    const module = moduleOf(readFileSync(await compile(`interface I {} class C0 : I {} ${chain}`)));
    for (const name of ['C300', 'C250']) expect(module.findType('', name).type.allInterfaces.map(String)).toEqual(['I']);
  });

  test('where interfaces multiply without end', async () => {
    const module = moduleOf(await assembled('.class interface abstract I`1<T> implements class I`1<!T[]>, class I`1<class I`1<!T>> {}'));
    expect(module.findType('', 'I`1').type.allInterfaces.length).toBeLessThan(20_000);
  });

  test('where constraints make a cycle', async () => {
    const bytes = await assembled('.class G`2<(!U, [System.Runtime]System.Exception) T, (!T) U> {}');
    expect(
      moduleOf(bytes)
        .findType('', 'G`2')
        .type.args.map((arg) => arg.isReferenceType),
    ).toEqual([true, true]);
  });

  test('where an ancestor is damaged', async () => {
    const patched = new Patched(readFileSync(await compile('class A {} class B : A {} class C : B {}')));
    const { bytes } = patched.setCell(Table.TypeDef, patched.rowNamed(Col.TypeDefName, 'A'), 8, 0xfff0);
    const def = moduleOf(bytes).findType('', 'C');
    expect(String(def.baseType)).toBe('B');
    for (let i = 0; i < 2; i++) expect(() => def.type.allInterfaces).toThrow('has no row');
  });

  test('where a property lists two getters', async () => {
    const patched = new Patched(readFileSync(await compile('class A { int P { get => 7; set {} } }')));
    const module = moduleOf(patched.setCell(Table.MethodSemantics, 2, 0, Semantics.Getter).bytes);
    expect(module.findType('', 'A').methodsNamed('get_P')[0].semantics).toBe(Semantics.None);
  });
});
