import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BadImageError, open } from '../../src/index.ts';
import { Col, Table } from '../../src/metadata/schema.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { decompiled, Patched, type Stream } from './patching.ts';

const sound = readFileSync(SAMPLE);
const sample = () => new Patched(sound);
const whole = decompiled(sound).text;

describe('what the runtime would load is read', () => {
  test('uncompressed tables', () => {
    const patched = sample();
    const streams = patched.streams.map(([name, bytes]): Stream => [name === '#~' ? '#-' : name, bytes]);
    expect(decompiled(patched.withStreams(streams)).text).toBe(whole);
  });

  test('a pointer table, which here swaps two methods', () => {
    const patched = sample();
    const first = patched.rowNamed(Col.MethodDefName, 'Urgent');
    const rows = Array.from({ length: patched.file.metadata.rowCount(Table.MethodDef) }, (_, i) => i + 1);
    rows.splice(first - 1, 2, first + 1, first);
    const { text } = decompiled(patched.withStreams([['#-', patched.tablesWithMethodPointers(rows)], ...patched.streams.slice(1)]));
    expect(text.indexOf('LoadAsync(')).toBeLessThan(text.indexOf('Urgent('));
    expect(text.split('\n').sort()).toEqual(whole.split('\n').sort());
  });

  test('decoy streams before the real ones', () => {
    const patched = sample();
    const decoys = ['#Strings', '#Blob', '#Junk'].map((name): Stream => [name, new Uint8Array(8)]);
    expect(decompiled(patched.withStreams([...decoys, ...patched.streams])).text).toBe(whole);
  });
});

describe('damage spoils only what holds it', () => {
  const spoilt = ({ bytes }: Patched) => {
    const { text, failures } = decompiled(bytes);
    return { text, members: failures.map(({ member }) => member) };
  };

  test('a body', () => {
    const patched = sample();
    patched.bytes[patched.bodyOf('Urgent')] = 0;
    const { text, members } = spoilt(patched);
    expect(members).toEqual(['Shop.Storage.Orders.Urgent']);
    expect(text).toContain('await File.ReadAllTextAsync(path)');
  });

  test.for([
    ['Urgent', 'await File.ReadAllTextAsync(path)'],
    ['Above', 'Changed?.Invoke('],
    ['op_Implicit', 'operator +('],
  ])('the signature of %s', ([method, neighbour]) => {
    const patched = sample();
    const { text, members } = spoilt(patched.setCell(Table.MethodDef, patched.rowNamed(Col.MethodDefName, method), 10, 0xfff0));
    expect(members).toContainEqual(expect.stringContaining(`.${method}`));
    expect(text).toContain(neighbour);
  });

  test('the type of a field', () => {
    const patched = sample();
    const { text, members } = spoilt(patched.setCell(Table.Field, patched.rowNamed(Col.FieldName, 'lines'), 4, 0xfff0));
    expect(members).toContain('Shop.Order.lines');
    expect(text).toContain('public Shipping Shipping { get; set; }');
  });

  test.for([
    ['value', 4],
    ['constructor', 2],
  ] as const)("each attribute's %s in turn", ([, offset]) => {
    for (let row = 1; row <= sample().file.metadata.rowCount(Table.CustomAttribute); row++) {
      const { text } = spoilt(sample().setCell(Table.CustomAttribute, row, offset, 0xfff3));
      for (const kept of ['enum Shipping', 'struct Money', 'class Order', 'class Line', 'class Orders'])
        expect(text, `row ${row}`).toContain(kept);
    }
  });

  test('the base of a type', () => {
    const patched = sample();
    const { text, members } = spoilt(patched.setCell(Table.TypeDef, patched.rowNamed(Col.TypeDefName, 'Orders'), 8, 0xfff0));
    expect(members).toEqual(['Shop.Storage.Orders']);
    expect(text).toContain('Changed?.Invoke(');
  });
});

describe('counts and sizes are checked before they are believed', () => {
  test('of rows', () => {
    const { bytes, file } = sample();
    bytes.writeUInt32LE(0x7fffffff, (file.metadata.stream('#~')?.position ?? 0) + 28);
    expect(() => open(bytes)).toThrow(BadImageError);
  });

  test('of code', () => {
    const patched = sample();
    patched.bytes.writeUInt32LE(0xfffffff0, patched.bodyOf('Urgent') + 4);
    expect(decompiled(patched.bytes).failures).toMatchObject([{ member: 'Shop.Storage.Orders.Urgent' }]);
  });

  test('of what is unpacked', () => {
    const packed = Buffer.concat([Buffer.from('XALZ'), Buffer.from(Uint32Array.of(0, 2 ** 31, 0).buffer)]);
    expect(() => open(packed)).toThrow('limit of 1 GiB');
  });
});

const HEAD = '.assembly extern System.Runtime {} .assembly Test {}';
const assembled = async (il: string) => readFileSync(await assemble(`${HEAD}\n${il}`));

describeWithSdk('cycles end cleanly', () => {
  test('of base types and interfaces', async () => {
    const { text } = decompiled(
      await assembled(`
        .class public A extends B implements I {
          .method public virtual int32 M(class A a) { ldarg.1 callvirt instance int32 B::N() ret }
          .method public static class I Cast(class A a) { ldarg.0 ret }
        }
        .class public B extends A { .method public virtual int32 N() { ldc.i4.7 ret } }
        .class interface public abstract I implements J {}
        .class interface public abstract J implements I {}
        .class public G\`1<(!U) T, (!T) U> extends class G\`1<class G\`1<!T, !U>, !U> {
          .method public static object M(!T t) { ldarg.0 box !T ret }
        }`),
    );
    expect(text).toMatch(/class A\b[\s\S]*\.N\(\)[\s\S]*class B\b[\s\S]*=> 7;[\s\S]*interface J[\s\S]*class G</);
  });

  test('of nesting', async () => {
    const patched = new Patched(readFileSync(await compile('class Outer { class Inner { int M() => 7; } }')));
    const { text } = decompiled(patched.setCell(Table.NestedClass, 1, 2, patched.rowNamed(Col.TypeDefName, 'Inner')).bytes);
    expect(text).toMatch(/class Outer[\s\S]*class Inner[\s\S]*=> 7;/);
  });

  test('of forwarders', async () => {
    const forwarding = (from: string, to: string) =>
      assemble(`.assembly extern ${to} {} .assembly ${from} {} .class extern forwarder Lost { .assembly extern ${to} }`, { name: from });
    const references = (await Promise.all([forwarding('P', 'Q'), forwarding('Q', 'P')])).map((path) => readFileSync(path));
    const user = await assembled('.assembly extern P {} .class public A { .field public class [P]Lost lost }');
    expect(open(user, { references }).decompile().text).toContain('public Lost lost;');
  });

  test('of signatures', async () => {
    const patched = new Patched(readFileSync(await compile('class A { object M() => typeof(int[]); int N() => 7; }')));
    const [classElement, firstTypeSpec] = [0x12, 6];
    const { text, failures } = decompiled(patched.setBlob(Col.TypeSpecSignature, 1, [classElement, firstTypeSpec]).bytes);
    expect(failures).toMatchObject([{ member: 'A.M', reason: expect.not.stringContaining('call stack') }]);
    expect(text).toContain('=> 7;');
  });
});

describeWithSdk('odd code and names', () => {
  test('junk that cannot be reached is passed over', async () => {
    const junk = 'pop pop .emitbyte 0xEE .emitbyte 0x28 .emitbyte 0xFF';
    const il = `.class public A { .method public static int32 M() { br.s Real ${junk} Real: ldc.i4.7 ret ${junk} } }`;
    expect(decompiled(await assembled(il))).toMatchObject({ failures: [], text: expect.stringContaining('M() => 7;') });
  });

  test('a loop of jumps is a loop', async () => {
    const il = '.class public A { .method public static void M() { One: br.s Two Three: br.s One Two: br.s Three } }';
    expect(decompiled(await assembled(il))).toMatchObject({ failures: [], text: expect.stringContaining('while (true)') });
  });

  test('unprintable and clashing names give code that compiles', async () => {
    const { text, failures } = decompiled(
      await assembled(`
        .class public '\\001' extends [System.Runtime]System.Object {
          .field public static int32 a
          .field public static string a
          .field public static int32 '\\001'
          .method public static int32 a() { ldsfld int32 '\\001'::a ret }
          .method public static string a() { ldsfld string '\\001'::a ret }
          .method public static int32 ' '(int32 x, int32 x, int32 'class') { ldarg.0 ldarg.1 sub ldarg.2 add ret }
        }`),
    );
    expect(failures).toEqual([]);
    await expect(compile(text)).resolves.toMatch(/\.dll$/);
  });
});
