import { expect, test } from 'vitest';
import { diff, openFile, usages, usedBy } from '../../src/node/index.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { app, appSource, classesOf, HEIRS, library, USES } from './cases.ts';

async function upgrade(source = appSource()) {
  return usedBy([openFile(await library(1))], [openFile(await library(2))], [openFile(await app(source))]);
}

/** The classes that the compiler refuses with the new version. It looks at no body while a declaration is wrong. */
async function refused(source: string) {
  const errors = await app(source, 2).then(String, ({ message }) => String(message));
  return [...errors.matchAll(/App\.cs\((\d+),\d+\): error/g)].map(([, line]) => source.split('\n')[Number(line) - 1].split(' ')[1]);
}

describeWithSdk('diff --used-by', () => {
  test('it has all that the compiler refuses, and leaves out what is not affected', async () => {
    const { breaks } = await upgrade();
    const errors = [...(await refused(appSource())), ...(await refused(appSource({})))];
    expect(new Set(errors).size).toBeGreaterThan(25);
    expect(classesOf(breaks)).toEqual(expect.arrayContaining(errors));
    const spared = [...Object.keys(USES), ...Object.keys(HEIRS)].filter((name) => !classesOf(breaks).includes(name));
    expect(spared).toEqual(['Lifted', 'ReadsLocked', 'Same', 'KeptMode', 'Reaches', 'WithBoth', 'OfDefault', 'Implicit', 'GuardedHeir']);
    const having = (wanted: string) => classesOf(breaks.filter(({ when }) => when === wanted));
    expect(having('build')).toEqual(['Banned', 'Ref', 'Required', 'Risky', 'Shared', 'WritesLocked']);
    expect(having('maybe')).toEqual(['Constant', 'Dynamic', 'LostMode', 'Named', 'Tuple']);
  });

  test('a using of a namespace that went is a break', async () => {
    const { breaks } = await upgrade('using Lib.Old; class P { static void Main() => new Lib.Api(); }');
    expect(breaks).toMatchObject([
      { when: 'build', kind: 'namespace', name: 'Lib.Old', places: [{ name: 'P', source: expect.stringMatching(/App.cs$/) }] },
    ]);
  });

  test('changed code is found through interfaces and lambdas, and only where it is reached', async () => {
    const { breaks, changed, newlyReaches } = await upgrade('class P { static void Main() {\nLib.Engine.Run(); } }');
    expect(breaks).toEqual([]);
    expect(changed).toMatchObject([{ name: 'Lib.Used.Deep()', distance: 4, places: [{ name: 'P.Main()', lines: [2] }] }]);
    expect(newlyReaches).toEqual([
      { kind: 'P/Invoke', through: ['libc!getpid'] },
      { kind: 'processes', through: ['Process.Start'] },
    ]);
  });
});

describeWithSdk('diff --api', () => {
  const source = `using System; using System.Diagnostics; using System.Diagnostics.CodeAnalysis;
    public class C {
      public (int «Min|Lo», int Max) Renamed() => default; public (int «|A», int) Named() => default;
      public «dynamic|object» Less; public «object|dynamic» More;
      «|[Experimental("X1")]» public void Trial() { } «[Experimental("X1")]|» public void Settled() { }
      «|[Conditional("LOG")]» public static void Log() { }
    }
    [AttributeUsage(AttributeTargets.Class «^ AttributeTargets.Method, AllowMultiple = true|»)] public class Narrower : Attribute { }
    [AttributeUsage(AttributeTargets.«Class|All»)] public class Wider : Attribute { }
    public struct Managed { int x; «|string y;» } public struct Holder { public Managed M; } public struct Bigger { int x; «|long y;» }
    static class Start { «|[System.Runtime.CompilerServices.ModuleInitializer]» internal static void Go() {
      new System.IO.StreamReader(«System.IO.Stream.Null|"path"»);
      «|new System.Net.Sockets.TcpClient(); System.Reflection.Assembly.Load(new byte[0]);» } }`;

  test('it marks what only the compiler sees, and tells what is newly reached', async () => {
    const versions = await Promise.all(['$1', '$2'].map((side) => compile(source.replace(/«(.*?)\|(.*?)»/g, side))));
    const { changes, newlyReaches } = diff([openFile(versions[0])], [openFile(versions[1])], { api: true });
    expect(Object.fromEntries(changes.flatMap(({ name, breaking }) => (breaking.length > 0 ? [[name, breaking.join('; ')]] : [])))).toEqual(
      {
        'C.Renamed()': 'tuple element Min was renamed to Lo',
        'C.Less': 'it is no longer dynamic',
        'C.Trial()': 'it became experimental, so using it is error X1',
        'C.Log()': 'calls of it are now left out unless LOG is defined',
        Narrower: 'it is no longer valid on Method; it can no longer be given more than once',
        Managed: 'it is no longer unmanaged',
        Holder: 'it is no longer unmanaged',
      },
    );
    expect(newlyReaches).toEqual([
      { kind: 'sockets', through: ['new TcpClient'] },
      { kind: 'files', through: ['new StreamReader'] },
      { kind: 'loading of code', through: ['Assembly.Load'] },
      { kind: 'module initializers', through: ['Start.Go()'] },
    ]);
  });
});

describeWithSdk('usages', () => {
  test('what a reference declares and the input does not use has none, and a slip is still an error', async () => {
    const input = [openFile(await app(), { referencePaths: [`${await library(1)}/..`] })];
    for (const name of ['Unused.Removed', 'Lib.Unused', 'Engine.Idle', 'Regex.IsMatch'])
      expect(usages(input, name)).toMatchObject({ targets: expect.arrayContaining([expect.anything()]), usages: [] });
    expect(() => usages(input, 'Unused.Removd')).toThrow(/did you mean M:Lib.Unused.Removed/);
  });

  test('a forwarded type is followed', () => {
    const result = usages([openFile(`${requireSdk().runtime}/System.Runtime.dll`)], 'String.Trim');
    expect(result.targets[0].assembly).toBe('System.Private.CoreLib');
    expect(result.usages.length).toBeGreaterThan(0);
  });
});
