// What no C# does must be marked wherever it stands, and not only in a method's body.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TypeFlags } from '../../src/metadata/flags.ts';
import { Col, Table } from '../../src/metadata/schema.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { decompiled, Patched } from './patching.ts';

const CORE = '.assembly extern System.Runtime { .ver 10:0:0:0 } .assembly Test {}';
const OBJECT = 'extends [System.Runtime]System.Object';
const ADDRESSES = 'ldsfld object Fields::A ldsfld object Fields::B cgt.un';
const NET48 = Buffer.from('\x01\x00\x1a.NETFramework,Version=v4.8\x00\x00').toString('hex').replace(/../g, '$& ');

function marked(bytes: Uint8Array) {
  const { text, failures } = decompiled(bytes);
  expect(text).toContain('// This C# behaves differently');
  return failures.map(({ member }) => member).sort();
}

describeWithSdk('a mark', () => {
  test('is kept when the code becomes a field initializer', async () => {
    const path = await assemble(`${CORE}
      .class public beforefieldinit Fields ${OBJECT} {
        .field static object A .field static object B .field static bool Shared .field bool Own
        .method static specialname rtspecialname void .cctor() { ${ADDRESSES} stsfld bool Fields::Shared ret }
        .method public specialname rtspecialname instance void .ctor() {
          ldarg.0 ${ADDRESSES} stfld bool Fields::Own ldarg.0 call instance void [System.Runtime]System.Object::.ctor() ret
        }
      }
      .class public beforefieldinit Natives ${OBJECT} {
        .field static native int[] All
        .method static specialname rtspecialname void .cctor() {
          ldc.i4.1 newarr native int dup ldc.i4.0 call int32 [System.Runtime]System.Environment::get_TickCount() stelem.i
          stsfld native int[] Natives::All ret
        }
      }`);
    expect(marked(readFileSync(path))).toEqual(['Fields..cctor', 'Fields..ctor', 'Natives..cctor']);
  });

  test('stands on a type with extended layout', async () => {
    const path = await assemble(`${CORE} .class public sequential sealed Laid extends [System.Runtime]System.ValueType { .field int32 X }`);
    const copy = new Patched(readFileSync(path));
    const row = copy.rowNamed(Col.TypeDefName, 'Laid');
    copy.setCell(Table.TypeDef, row, 0, (copy.file.metadata.get(Col.TypeDefFlags, row) | TypeFlags.LayoutMask) & 0xffff);
    expect(marked(copy.bytes)).toEqual(['Laid']);
  });

  test('stands where the nearest C# needs an Unsafe that the target lacks', async () => {
    const path = await assemble(`.assembly extern mscorlib { .ver 4:0:0:0 }
      .assembly Test { .custom instance void [mscorlib]System.Runtime.Versioning.TargetFrameworkAttribute::.ctor(string) = (${NET48}) }
      .class public Old extends [mscorlib]System.Object {
        .method static int32 Unaligned(int32* p) { ldarg.0 unaligned. 1 ldind.i4 ret }
        .method static bool Same(int32& a, int32& b) { ldarg.0 ldarg.1 ceq ret }
      }`);
    expect(marked(readFileSync(path))).toEqual(['Old.Same', 'Old.Unaligned']);
  });
});
