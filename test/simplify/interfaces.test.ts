import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openFile } from '../../src/node/index.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { flattened, IN_ORDER } from './flattened.ts';

const HINT = /^unlower: note: [^\n]*flattened[^\n]*--simplify[^\n]*\n$/;

describeWithSdk('a flattened input', () => {
  test('gets one note for all inputs, also from other threads, and none once it is simplified', async () => {
    const input = await flattened();
    expect(unlower([input, await flattened('Other'), '-j', '2']).stderr).toMatch(HINT);
    expect(unlower([input, '--simplify'])).toMatchObject({ status: 0, stderr: '', stdout: expect.stringMatching(IN_ORDER) });
    expect(unlower([SAMPLE]).stderr).toBe('');
  });

  test("is simplified in a project, and under ilspycmd's flags", async () => {
    const [input, folder] = [await flattened(), join(scratchFolder(), 'out')];
    unlower([input, '--simplify', '-p', '-o', folder]);
    expect(filesUnder(folder)['Tangle.cs']).toMatch(IN_ORDER);
    for (const flags of [['--no-dead-code'], ['-ds', 'RemoveDeadStores=true']]) expect(unlower([input, ...flags]).stdout).toMatch(IN_ORDER);
  });

  test('is simplified by the library', async () => {
    const input = await flattened();
    expect(openFile(input).decompile().notes).toEqual([expect.stringContaining('flattened')]);
    expect(openFile(input, { simplify: true }).decompile()).toMatchObject({ text: expect.stringMatching(IN_ORDER), notes: [] });
  });
});
