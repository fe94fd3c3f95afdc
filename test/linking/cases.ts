// A library in two versions, and an application that has a class for each way of using it, each on a line of its own.

import { copyFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compile } from '../support/compiler.ts';
import { requireSdk } from '../support/sdk.ts';

/** `«old|new»` is what differs. */
const LIBRARY = `using System; using System.Diagnostics.CodeAnalysis;
[assembly: System.Reflection.AssemblyVersion("«1|2».0.0.0")]
namespace Lib.«Old|New» { public class Moved { } }
namespace Lib {
«public class Gone { }|»
«public|internal» class Hidden { public static void M() { } }
public «class|struct» Shape { public static void Take(Shape s) { } public static Shape Make() => default; }
public class Base { «|public void Lifted() { } public int LiftedField;» }
public class Api : Base {
  «public void Lifted() { } public int LiftedField;|»
  «public void Removed() { }|»
  public «int|long» Wider() => 1;
  public void Longer(int a«|, int b = 0») { }
  public «int|string» Field;
  public «static|const» int Frozen = 1;
  public «|static» int Shared;
  public «|readonly» int Locked;
  public int Init { get; «set|init»; }
  «public|protected» void Guarded() { }
  «public|private» void Secret() { }
  public «|static» void Static() { }
  public void Ref(«ref|out» int x) => x = 1;
  «|[Obsolete("no", true)]» public void Banned() { }
  «|[Experimental("L1")]» public void Risky() { }
  public void Named(int «a|b») { }
  public (int «Min|Lo», int Max) Range() => (0, 1);
  public «dynamic|object» Late = "";
  public const string Key = "«first|second»";
  public void Same<T>(T[] items, ref int n) { }
  public static void Call(Callback c) => c(1«|, null»);
  public static void Choose(Mode m) { }
}
public class Unused { «public void Removed() { }|» }
public delegate void Callback(int a«|, string b»);
public enum Mode { Fast, «Slow,|» Safe = 5 }
public «|sealed» class Closing { }
public «|abstract» class Fading { public Fading() { } }
public abstract class Growing { «|public abstract void More();» }
public class Hooks { «public virtual void Hook() { }|» public «virtual|» void Fixed() { } public virtual void Last() { } }
public class Sealing : Hooks { public «|sealed» override void Last() { } }
public interface IGrows<T> { void A(T t); «|void B(T t);» }
public interface IDefault { void A(); «|void B() { }» }
public interface IShrinks { «void A();|» }
public class Options { «|public required int Size { get; set; }» }
public class TagAttribute : Attribute { «public int Level { get; set; }|» }
public interface IStep { int Step(); }
public class Engine { public static int Run() => Pick(Make().Step() > 0); static int Pick(bool b) { «if (b) return 7; return 9;|if (!b) return 9; return 7;» } static IStep Make() => new Used(); public static int Idle() => «1|2»; }
class Used : IStep { public int Step() => new Func<int>(() => Deep())(); static int Deep() => «1|2»; }
class NeverMade : IStep { public int Step() => «1|2»; }
public static class Tools { «|[System.Runtime.InteropServices.DllImport("libc")] static extern int getpid(); static void Go() => System.Diagnostics.Process.Start("x");» }
}`;

/** By name, the body of a method. */
export const USES: Record<string, string> = {
  GoneType: 'new Gone();',
  MovedType: 'new Lib.Old.Moved();',
  HiddenType: 'Hidden.M();',
  NowStruct: 'Shape.Take(Shape.Make());',
  Lifted: 'new Api().Lifted();',
  LiftedField: 'new Api().LiftedField = 1;',
  Removed: 'new Api().Removed();',
  InLambda: 'new Action(() => new Api().Removed())();',
  Wider: 'new Api().Wider();',
  Longer: 'new Api().Longer(1);',
  FieldType: 'new Api().Field = 1;',
  Frozen: 'Api.Frozen = 2;',
  Shared: 'new Api().Shared = 1;',
  WritesLocked: 'new Api().Locked = 1;',
  ReadsLocked: 'GC.KeepAlive(new Api().Locked);',
  Init: 'new Api().Init = 1;',
  Guarded: 'new Api().Guarded();',
  Secret: 'new Api().Secret();',
  Static: 'new Api().Static();',
  Ref: 'int x = 0; new Api().Ref(ref x);',
  Banned: 'new Api().Banned();',
  Risky: 'new Api().Risky();',
  Named: 'new Api().Named(a: 1);',
  Tuple: 'GC.KeepAlive(new Api().Range().Min);',
  Dynamic: 'GC.KeepAlive(new Api().Late.Length);',
  Constant: 'GC.KeepAlive(Api.Key);',
  Same: 'int n = 0; new Api().Same(new int[0], ref n);',
  Delegate: 'Api.Call(a => { });',
  LostMode: 'Api.Choose(Mode.Slow);',
  KeptMode: 'Api.Choose(Mode.Safe);',
  Abstract: 'new Fading();',
  Required: 'new Options();',
  Reaches: 'Engine.Run();',
};

/** By name, the rest of a class's declaration. */
export const HEIRS: Record<string, string> = {
  OfSealed: ': Closing { }',
  OfGrowing: ': Growing { }',
  OfGrowingFace: ': IGrows<int> { public void A(int t) { } }',
  WithBoth: ': IGrows<int> { public void A(int t) { } public virtual void B(int t) { } }',
  OfDefault: ': IDefault { public void A() { } }',
  Explicit: ': IShrinks { void IShrinks.A() { } }',
  Implicit: ': IShrinks { public void A() { } }',
  LostHook: ': Hooks { public override void Hook() { } }',
  FixedHook: ': Hooks { public override void Fixed() { } }',
  SealedHook: ': Sealing { public override void Last() { } }',
  GuardedHeir: ': Api { public GuardedHeir() => Guarded(); }',
  Tagged: '{ [Tag(Level = 1)] public int X; }',
};

export function appSource(heirs = HEIRS): string {
  const cases = [
    ...Object.entries(USES).map(([name, body]) => `class ${name} { public ${name}() { ${body} } }`),
    ...Object.entries(heirs).map(([name, rest]) => `class ${name} ${rest}`),
  ];
  const main = `class Program { static void Main() { foreach (var name in "${[...Object.keys(USES), ...Object.keys(heirs)]}".Split(','))
    try { var type = Type.GetType(name, true); Activator.CreateInstance(type); type.GetField("X")?.GetCustomAttributes(false); }
    catch (Exception) { Console.WriteLine(name); } } }`;
  return ['using System; using Lib;', ...cases, main].join('\n');
}

export function library(version: 1 | 2): Promise<string> {
  return compile(LIBRARY.replace(/«(.*?)\|(.*?)»/g, `$${version}`), { name: 'Lib' });
}

export async function app(source = appSource(), version: 1 | 2 = 1): Promise<string> {
  return compile(source, { name: 'App', flags: ['-t:exe', '-debug:embedded', `-r:${await library(version)}`] });
}

/** Makes a folder that `dotnet App.dll` runs. */
export async function deploy(folder: string, version: 1 | 2): Promise<string> {
  copyFileSync(await app(), join(folder, 'App.dll'));
  copyFileSync(await library(version), join(folder, 'Lib.dll'));
  const framework = { name: 'Microsoft.NETCore.App', version: basename(requireSdk().runtime) };
  const configProperties = { 'System.Globalization.Invariant': true };
  writeFileSync(join(folder, 'App.runtimeconfig.json'), JSON.stringify({ runtimeOptions: { framework, configProperties } }));
  return folder;
}

/** The classes that some findings are placed in. */
export function classesOf(findings: readonly { readonly places: readonly { readonly name: string }[] }[]): string[] {
  return [...new Set(findings.flatMap(({ places }) => places.map(({ name }) => name.split('.')[0])))].sort();
}
