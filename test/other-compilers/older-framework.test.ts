// What shows only against an older framework's own types. Fixtures are read with the reference pack of today's.

import { beforeAll, expect, test } from 'vitest';
import { openFile } from '../../src/node/index.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';

const SOURCE = `
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly Test
{
  .custom instance void [mscorlib]System.Runtime.Versioning.TargetFrameworkAttribute::.ctor(string) = { string('.NETFramework,Version=v4.8') }
}
.class public Older extends [mscorlib]System.Object
{
  .method public static int64 Widened(object boxed)
  {
    .locals init (native int n)
    ldarg.0  unbox.any [mscorlib]System.IntPtr  stloc.0
    ldloca.s n  call instance int64 [mscorlib]System.IntPtr::ToInt64()
    ldloca.s n  call instance int32 [mscorlib]System.IntPtr::ToInt32()  conv.i8  add  ret
  }
  .method public static int32 Kinds(object a, object b)
  {
    ldarg.0  brfalse Absent
    ldarg.0  isinst [mscorlib]System.String  brfalse NoText
    ldarg.1  brfalse Alone
    ldarg.1  isinst [mscorlib]System.String  brtrue Texts
    br Comparable
  NoText:
    ldarg.0  isinst [mscorlib]System.IntPtr  brfalse Other
    ldarg.1  brfalse Alone
    ldarg.1  isinst [mscorlib]System.IntPtr  brtrue Pointers
    br None
  Other:
    ldarg.1  brfalse Alone
    ldarg.0  isinst [mscorlib]System.IComparable  brtrue Comparable
    br None
  Absent:      ldc.i4.1  ret
  Alone:       ldc.i4.2  ret
  Texts:       ldc.i4.3  ret
  Comparable:  ldc.i4.4  ret
  Pointers:    ldc.i4.5  ret
  None:        ldc.i4.0  ret
  }
}`;

describeWithSdk('code of another compiler for .NET Framework', () => {
  let text = '';
  beforeAll(async () => {
    ({ text } = openFile(await assemble(SOURCE)).decompile());
  });

  test('a member that `nint` hides is called on an `IntPtr`', () => {
    expect(text).toMatch(/\(\(IntPtr\)\w+\)\.ToInt64\(\)/);
  });

  test('`IntPtr` is tested before `IComparable`, which it implements on later frameworks', () => {
    const kinds = text.slice(text.indexOf('Kinds('));
    expect(kinds.indexOf('IntPtr')).toBeGreaterThan(0);
    expect(kinds.indexOf('IntPtr')).toBeLessThan(kinds.indexOf('IComparable'));
  });
});
