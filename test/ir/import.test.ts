import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recount } from '../../src/ir/counts.ts';
import { Family, TYPED } from '../../src/ir/import/arithmetic.ts';
import { importBody } from '../../src/ir/import/index.ts';
import { Flag } from '../../src/ir/node.ts';
import { mnemonic, Opcode } from '../../src/metadata/opcodes.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { Known } from '../../src/symbols/known.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { ROOT } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

const SUFFIXES = {
  i1: Known.SByte,
  u1: Known.Byte,
  i2: Known.Int16,
  u2: Known.UInt16,
  i4: Known.Int32,
  u4: Known.UInt32,
  i8: Known.Int64,
  u8: Known.UInt64,
  i: Known.IntPtr,
  u: Known.UIntPtr,
  r4: Known.Single,
  r8: Known.Double,
  r: Known.Double,
  ref: Known.Object,
};

test('a typed opcode means what its mnemonic spells', () => {
  for (const opcode of Object.values(Opcode).filter((value) => typeof value === 'number')) {
    const [, family, checked, suffix, unsigned] = /^(conv|ldind|stind|ldelem|stelem)(\.ovf)?\.(\w+)(\.un)?$/.exec(mnemonic(opcode)) ?? [];
    const flags = (checked ? Flag.Checked : 0) | (unsigned ? Flag.Unsigned : 0);
    const meant = family && { family: Family[family[0].toUpperCase() + family.slice(1)], type: SUFFIXES[suffix], flags };
    expect(TYPED[opcode], mnemonic(opcode)).toEqual(meant);
  }
});

function countsIn({ thisLocal, parameters, locals, labels }) {
  const variables = [thisLocal ?? [], parameters, locals].flat();
  return `${variables.map(({ loads, stores, addresses }) => `${loads}/${stores}/${addresses}`)} ${labels.map(({ uses }) => uses)}`;
}

function expectTrueCounts(path) {
  const methods = openTypeSystem(path).main.allTypes.flatMap((def) => def.methods.filter((method) => method.hasBody));
  const miscounted = methods.filter((method) => {
    const body = importBody(method);
    const imported = countsIn(body);
    recount(body);
    return imported !== countsIn(body);
  });
  expect(methods.length).toBeGreaterThan(0);
  expect(miscounted.map(String)).toEqual([]);
}

describeWithSdk('importing counts the uses of variables and labels as a walk does', () => {
  test.each(['System.Text.Json.dll', 'System.Runtime.Numerics.dll'])('in %s', (name) => expectTrueCounts(join(requireSdk().runtime, name)));

  test('in what the F# compiler makes', () => expectTrueCounts(join(requireSdk().folder, 'FSharp', 'FSharp.Core.dll')));

  test.each(['ir/stacks.il', 'fixtures/core/fsharp.il', 'fixtures/statements/other-compilers.il'])('in %s', async (name) => {
    expectTrueCounts(await assemble(readFileSync(join(ROOT, 'test', name), 'utf8')));
  });
});
