// What shows only against F#'s own library, which the SDK has.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openFile } from '../../src/node/index.ts';
import { compile, run } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';

const CELL = 'class [FSharp.Core]Microsoft.FSharp.Core.FSharpRef`1<int32>';
const SOURCE = `
.assembly extern System.Runtime { .ver 10:0:0:0 }
.assembly extern FSharp.Core { }
.assembly Test { }
.class public Cells extends [System.Runtime]System.Object
{
  .method public static int32 Main()
  {
    .entrypoint
    .locals init (${CELL} cell)
    ldc.i4.1  newobj instance void ${CELL}::.ctor(!0)  stloc.0
    ldstr "42"  ldloc.0  ldflda !0 ${CELL}::'contents@'
    call bool [System.Runtime]System.Int32::TryParse(string, int32&)  pop
    ldloc.0  call instance !0 ${CELL}::get_contents()
    ldtoken ${CELL}  call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    ldnull  call bool [FSharp.Core]Microsoft.FSharp.Reflection.FSharpReflectionExtensions::'FSharpType.IsRecord.Static'(
      class [System.Runtime]System.Type, class [FSharp.Core]Microsoft.FSharp.Core.FSharpOption\`1<bool>)
    add  ret
  }
}`;

describeWithSdk('code that uses FSharp.Core', () => {
  test("builds and runs although C# cannot spell a cell's field or an extension's name", async () => {
    const core = join(requireSdk().folder, 'FSharp', 'FSharp.Core.dll');
    const { text, failures } = openFile(await assemble(SOURCE), { references: [core] }).decompile();
    expect(text).toContain('Unsafe.As<StrongBox<int>>(');
    expect(failures).toHaveLength(1);
    expect(await run(await compile(text, { flags: ['-t:exe', `-r:${core}`] }), [core])).toContain('exit status 43');
  });
});
