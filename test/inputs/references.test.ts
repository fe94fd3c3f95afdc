import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { adviceOnMissing } from '../../src/library/missing-references.ts';
import { FrameworkApi, frameworkHomeOf, frameworkNamespaces, frameworkTypeNames } from '../../src/metadata/framework.ts';
import { open, readDotnetApi } from '../../src/node/index.ts';
import { TypeSystem } from '../../src/symbols/type-system.ts';
import { unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { data, folderWith, nothingInstalled } from './support.ts';

test('the description of .NET is small, and holds every type that its index names', () => {
  expect(statSync('data/dotnet-api.zip').size + statSync('data/dotnet-index.json').size).toBeLessThan(3_000_000);
  const api = new FrameworkApi(readDotnetApi);
  const system = new TypeSystem(api.find('System.Runtime'), { resolve: ({ name }) => api.find(name) });
  const names = frameworkNamespaces().flatMap((namespace) => frameworkTypeNames(namespace).map((name) => [namespace, name]));
  expect(names.length).toBeGreaterThan(3000);
  expect(names.filter(([namespace, name]) => system.frameworkType(namespace, name) === null)).toEqual([]);
  expect([frameworkHomeOf('constructor', 'name'), frameworkHomeOf('System', 'Strin')]).toEqual([null, null]);
});

test('the description is loaded only when it is needed', () => {
  const dotnetApi = vi.fn(readDotnetApi);
  const assembly = open(data('Small.dll'), { dotnetApi });
  assembly.decompile({ il: true });
  expect(dotnetApi).not.toHaveBeenCalled();
  expect(assembly.decompile().missingReferences).toEqual([]);
  expect(dotnetApi).toHaveBeenCalledOnce();
});

test('a missing framework is named, with how to supply it', () => {
  const missingReferences = ['Microsoft.AspNetCore.Http', 'Microsoft.Extensions.Logging', 'PresentationCore', 'Serilog'];
  const advice = adviceOnMissing({ missingReferences, missingTypes: [] });
  expect(advice).toEqual([
    expect.stringMatching(/ASP\.NET Core.*Microsoft\.AspNetCore\.App\.Ref.*: Microsoft\.AspNetCore\.Http, Microsoft\.Extensions\.Logging$/),
    expect.stringMatching(/Windows Desktop.*: PresentationCore$/),
    expect.stringMatching(/^references not found.*: Serilog$/),
  ]);
});

const LIBRARY = `
using System; using System.Threading.Tasks;
[assembly: System.Reflection.AssemblyVersion("2.1.0.0")]
namespace Lib;
public enum Shade { Light, Dark }
public delegate int Step(int value);
public class Store { public Task<int> CountAsync() => null; public bool TryGet(out int value) => throw null; public void Run(Step step) { } }
public static class StoreExtensions { public static Store With(this Store store, Shade shade) => store; }`;
const USER = `
using System.Threading.Tasks; using Lib;
class User
{
    async Task<int> Count(Store store) => await store.With(Shade.Dark).With(Shade.Dark).CountAsync() + 1;
    int Get(Store store, int n) { store.Run(value => value + n); return store.TryGet(out int found) ? found : 0; }
}`;

describeWithSdk('references', () => {
  const built = async () => {
    const library = await compile(LIBRARY, { name: 'Lib' });
    return { library: readFileSync(library), user: readFileSync(await compile(USER, { name: 'User', flags: [`-r:${library}`] })) };
  };

  test('with no .NET the text is the same as with the SDK', () => {
    expect(unlower([SAMPLE], nothingInstalled())).toEqual(unlower([SAMPLE, '-r', requireSdk().referencePack]));
  });

  test.for(['mscorlib', 'netstandard', 'System.Private.CoreLib'])('the description stands in for %s', async (core) => {
    const path = await assemble(
      `.assembly extern ${core} {} .assembly Old {}
      .class public A extends [${core}]System.Object {
        .method public static void M(class [${core}]System.IO.FileSystemWatcher w) {
          ldarg.0 ldc.i4.3 callvirt instance void [${core}]System.IO.FileSystemWatcher::set_NotifyFilter(valuetype [${core}]System.IO.NotifyFilters) ret
        }
      }`,
      { name: 'Old' },
    );
    const { text, missingReferences } = open(readFileSync(path), { dotnetApi: readDotnetApi }).decompile();
    expect(text).toContain('w.NotifyFilter = NotifyFilters.FileName | NotifyFilters.DirectoryName');
    expect(missingReferences).toEqual([]);
  });

  test('the types that a reference of another version lacks are named', async () => {
    const path = await assemble(
      `.assembly extern System.Runtime {} .assembly extern Lib {} .assembly User {}
      .class public A extends [System.Runtime]System.Object {
        .field public class [Lib]Kept kept
        .field public class [Lib]Kept/Inner inner
        .field public class [Lib]Ns.Dropped/Inner dropped
        .field public class [Lib]Moved moved
        .field public class [Lib]System.Uri nowInFramework
      }`,
      { name: 'User' },
    );
    const library = await assemble(
      `.assembly extern System.Runtime {} .assembly extern Gone {} .assembly Lib {}
      .class extern forwarder Moved { .assembly extern Gone }
      .class public Kept extends [System.Runtime]System.Object {}`,
      { name: 'Lib' },
    );
    const { status, stderr } = unlower([path, '-r', folderWith({ 'Lib.dll': readFileSync(library) })]);
    expect([status, ...stderr.trim().split('\n')]).toEqual([
      0,
      expect.stringMatching(/warning: references not found.*: Gone$/),
      expect.stringMatching(/warning: references lack types.*: \[Lib\]Kept\+Inner, \[Lib\]Ns\.Dropped$/),
    ]);
  });

  test('an extension method of the framework is found although the facade of its present home lacks it', async () => {
    const path = await assemble(
      `.assembly extern netstandard { .ver 2:0:0:0 } .assembly Old {}
      .class public A extends [netstandard]System.Object {
        .method public static object M(class [netstandard]System.Type t) {
          ldarg.0 call class [netstandard]System.Reflection.TypeInfo [netstandard]System.Reflection.IntrospectionExtensions::GetTypeInfo(class [netstandard]System.Type) ret
        }
      }`,
      { name: 'Old' },
    );
    const core = await assemble(
      `.assembly netstandard { .ver 2:0:0:0 }
      .class public System.Object {}
      .class public System.Type extends System.Object {}
      .class public System.Reflection.TypeInfo extends System.Object {}
      .class public System.Runtime.CompilerServices.ExtensionAttribute extends System.Object {
        .method public specialname rtspecialname instance void .ctor() { ret }
      }
      .class public abstract sealed System.Reflection.IntrospectionExtensions extends System.Object {
        .method public static class System.Reflection.TypeInfo GetTypeInfo(class System.Type t) {
          .custom instance void System.Runtime.CompilerServices.ExtensionAttribute::.ctor() = (01 00 00 00)
          ldnull ret
        }
      }`,
      { name: 'netstandard' },
    );
    const facade = await assemble('.assembly System.Runtime { .ver 4:1:2:0 }', { name: 'System.Runtime' });
    const folder = folderWith({ 'netstandard.dll': readFileSync(core), 'System.Runtime.dll': readFileSync(facade) });
    expect(unlower([path, '-r', folder]).stdout).toContain('t.GetTypeInfo()');
  });

  test('before .NET 7, only a variable that is declared as nint is stepped', async () => {
    const path = await assemble(
      `.assembly extern System.Runtime { .ver 6:0:0:0 } .assembly Old {}
      .class public A extends [System.Runtime]System.Object {
        .method public static native int M(native int start) {
          .locals init (native int count)
          ldarg.0 stloc.0
          Again: ldloc.0 ldc.i4.1 add stloc.0 ldarg.0 ldc.i4.1 sub starg.s start ldarg.0 brtrue.s Again
          ldloc.0 ret
        }
      }`,
      { name: 'Old' },
    );
    const { text } = open(readFileSync(path), { dotnetApi: readDotnetApi }).decompile();
    expect(text).toMatch(/nint (\w+) = start;.*\1\+\+;/s);
    expect(text).not.toContain('start--');
  });

  test.for([
    ['netstandard', '2:0:0:0', '(HttpStatusCode)429'],
    ['netstandard', '2:1:0:0', 'HttpStatusCode.TooManyRequests'],
  ])('an enum member is named only if %s %s has it', async ([core, version, written]) => {
    const path = await assemble(
      `.assembly extern ${core} { .ver ${version} } .assembly Old {}
      .class public A extends [${core}]System.Object {
        .method public static valuetype [${core}]System.Net.HttpStatusCode Later() { ldc.i4 429 ret }
        .method public static valuetype [${core}]System.Net.HttpStatusCode Always() { ldc.i4 404 ret }
      }`,
      { name: 'Old' },
    );
    const { text } = open(readFileSync(path), { dotnetApi: readDotnetApi }).decompile();
    expect(text).toContain(`Later() => ${written};`);
    expect(text).toContain('Always() => HttpStatusCode.NotFound;');
  });

  test('a type of a package that only a reference needs makes no name ambiguous', async () => {
    const type = (name: string) => `.class public ${name} extends [mscorlib]System.Object {}`;
    const build = async (name: string, text: string) =>
      readFileSync(await assemble(`.assembly extern mscorlib {} ${text} .assembly ${name} {}`, { name }));
    const folder = folderWith({
      'System.Extra.dll': await build('System.Extra', type('System.IO.Context')),
      'Lib.dll': await build('Lib', `.assembly extern System.Extra {} .class public Lib.Base extends [System.Extra]System.IO.Context {}`),
      'User.dll': await build(
        'User',
        `.assembly extern Lib {} ${type('Own.Context')}
        .class public App.A extends [Lib]Lib.Base { .field public class [mscorlib]System.IO.Stream s .field public class Own.Context c }`,
      ),
    });
    expect(unlower([join(folder, 'User.dll'), '-t', 'App.A']).stdout).toContain('public Own.Context c;');
  });

  test('code that uses a missing library stays readable', async () => {
    const { status, stdout, stderr } = unlower([join(folderWith({ 'User.dll': (await built()).user }), 'User.dll')], nothingInstalled());
    expect([status, stderr]).toEqual([0, expect.stringMatching(/references not found.*: Lib\n$/)]);
    for (const text of [
      'await StoreExtensions.With(StoreExtensions.With(store, (Shade)1), (Shade)1).CountAsync() + 1',
      '(Step)(value => value + n)',
      'store.TryGet(out ',
    ])
      expect(stdout).toContain(text);
  });

  test("a library is found in NuGet's cache by its name, or by the .deps.json", async () => {
    const { library, user } = await built();
    const deps = {
      runtimeTarget: { name: 't' },
      targets: { t: { 'User/1.0.0': {}, 'Acme.Kit/7.0.0': { runtime: { 'lib/net8.0/Lib.dll': {} } } } },
      libraries: { 'Acme.Kit/7.0.0': { type: 'package' } },
    };
    const copies = [
      'lib/2.0.0/lib/net8.0',
      'lib/2.1.3/lib/net48',
      'lib/2.1.3/lib/netstandard2.0',
      'lib/3.0.0/lib/net8.0',
      'acme.kit/7.0.0/lib/net8.0',
    ];
    const root = folderWith({
      ...Object.fromEntries(copies.map((folder) => [`${folder}/Lib.dll`, library])),
      'plain/User.dll': user,
      'listed/User.dll': user,
      'listed/User.deps.json': JSON.stringify(deps),
    });
    const foundFrom = (folder) =>
      JSON.parse(unlower(['info', join(root, folder), '--json'], { NUGET_PACKAGES: root }).stdout)[0].references.find(
        ({ name }) => name === 'Lib',
      ).resolved;
    expect(foundFrom('plain')).toBe(join(root, 'lib/2.1.3/lib/netstandard2.0/Lib.dll'));
    expect(foundFrom('listed')).toBe(join(root, 'acme.kit/7.0.0/lib/net8.0/Lib.dll'));
  });
});
