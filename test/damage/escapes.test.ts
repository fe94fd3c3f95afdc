// One assembly has a hostile name wherever a name can be.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '@rgrove/parse-xml';
import { expect, test } from 'vitest';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';

const HOSTILE = '../../x*/"\\n#error out\\r\\033[2J\u202e\u2028\u0085<Exec/>$(Up)';
const QUOTED = `'${HOSTILE}'`;
const TEXT = `"${HOSTILE.replace('"', '\\"')}"`;
const SOURCE = `
  .assembly extern System.Runtime {}
  .assembly extern '${HOSTILE}.Missing' {}
  .assembly ${QUOTED} {}
  .module extern ${QUOTED}
  .class public '${HOSTILE}.${HOSTILE}'<${QUOTED}> extends [System.Runtime]System.Object {
    .custom instance void [System.Runtime]System.ObsoleteAttribute::.ctor(string) = { string(${QUOTED}) }
    .field public static literal string 'c${HOSTILE}' = ${TEXT}
    .method public static string ${QUOTED}(int32 ${QUOTED}) { ldstr ${TEXT} ret }
    .method public static void 'bad${HOSTILE}'() { ldstr ${TEXT} call void ['${HOSTILE}.Missing']${QUOTED}::${QUOTED}(string) pop ret }
  }
  // A name like a compiler's is not replaced by a readable one.
  .class public '<${HOSTILE.replaceAll('.', '')}>' extends [System.Runtime]System.Object {}
  .class public Native extends [System.Runtime]System.Object {
    .method public static pinvokeimpl(${TEXT} as ${TEXT}) void M() preservesig {}
  }`;
const OBEYED_BY_TERMINALS = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u;

describeWithSdk('a name from the input', () => {
  test.for([
    [[]],
    [['--lowered']],
    [['-il']],
    [['-l', 'cisde']],
    [['-t', 'x']],
    [['--dump-table', 'TypeDef']],
    [['info']],
    [['info', '--json']],
  ])('sends nothing to a terminal: %j', async ([args]) => {
    const { stdout, stderr } = unlower([...args, await assemble(SOURCE)]);
    expect(stdout + stderr).toMatch(/error.{1,5}out/);
    expect(stdout + stderr).not.toMatch(OBEYED_BY_TERMINALS);
    expect(stdout + stderr).not.toMatch(/^\s*#error/m);
  });

  test('closes no comment or string', async () => {
    const { stdout, status } = unlower([await assemble(SOURCE)]);
    expect(status).toBe(70);
    await expect(compile(stdout)).resolves.toMatch(/\.dll$/);
  });

  test.for([[['-p']], [['-p', '--nested-directories']], [[]]])('stays in the output folder, and out of the build: %j', async ([args]) => {
    const root = scratchFolder();
    unlower([await assemble(SOURCE), '-o', join(root, 'a', 'b', 'c'), ...args]);
    const files = Object.entries(filesUnder(root));
    expect(files.filter(([path]) => !/^a\/b\/c\/[\w./-]+$/.test(path))).toEqual([]);
    expect([readdirSync(root), readdirSync(join(root, 'a'))]).toEqual([['a'], ['b']]);
    const projects = files.filter(([path]) => path.endsWith('.csproj')).map(([, text]) => text);
    expect(projects).toHaveLength(args.length > 0 ? 1 : 0);
    for (const text of projects) {
      expect(parseXml(text).root?.name).toBe('Project');
      expect(text).not.toMatch(/<Exec|\$\(Up\)/);
      expect(text).not.toMatch(OBEYED_BY_TERMINALS);
    }
  });
});
