import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonText } from '../../src/library/json.ts';
import { publicKeyToken } from '../../src/library/public-key-token.ts';
import { Table } from '../../src/metadata/schema.ts';
import { columnNames, TABLES } from '../../src/metadata/tables.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { dataPath, folderWith, nothingInstalled } from './support.ts';

const SMALL = dataPath('Small.dll');

test('a public key token is the end of the SHA-1 of its key, reversed', () => {
  const property = fc.property(fc.uint8Array({ minLength: 9, maxLength: 300, size: 'max' }), (publicKey) => {
    expect(publicKeyToken({ publicKey })).toBe(createHash('sha1').update(publicKey).digest().subarray(-8).reverse().toString('hex'));
  });
  fc.assert(property, { seed: 1 });
});

test('JSON holds no character that a terminal would obey', () => {
  const value = 'a\u001b\u009b\u202e\u2028\u{e0041}é';
  expect(jsonText(value)).toMatch(/^[ -~]+é"\n$/);
  expect(JSON.parse(jsonText(value))).toBe(value);
});

test('a table is named in any case or by its number, and may be one of the PDB', () => {
  const text = unlower([SMALL, '--dump-table', 'typedef']).stdout;
  expect(text).toMatch(/^Row +Token +Flags +Name +Namespace +Extends +FieldList +MethodList\n1 +0x02000001 +0x00000000 +<Module> +- /);
  expect(unlower([SMALL, '--dump-table', '0x02']).stdout).toBe(text);
  const { rows } = JSON.parse(unlower([SMALL, '--dump-table', 'LocalVariable', '--json']).stdout);
  expect(rows).toContainEqual(expect.objectContaining({ Name: 'joined' }));
  expect(JSON.parse(unlower([SMALL, '--dump-table', 'TypeDef', '--json']).stdout).rows.slice(0, 2)).toMatchObject([
    { RID: 1, Token: '0x02000001', Attributes: 'NotPublic', Name: '<Module>', Namespace: '', BaseType: 'nil', MethodList: '1' },
    { Attributes: 'Public, Abstract, Sealed, BeforeFieldInit', Name: 'Small' },
  ]);
  expect(unlower([SMALL, '--dump-table', 'Nope'])).toMatchObject({ status: 64, stderr: expect.stringContaining('TypeRef') });
  for (const table of TABLES) expect(new Set(columnNames(table)).size, Table[table]).toBe(columnNames(table).length);
});

const WRITER = `
var stream = new System.IO.MemoryStream();
var writer = new System.Resources.ResourceWriter(stream);
writer.AddResource("greeting", "héllo");
writer.AddResource("views/main.bin", new System.IO.MemoryStream([0, 1, 255]));
writer.AddResource("count", 7);
writer.Generate();
System.Console.Write(System.Convert.ToBase64String(stream.ToArray()));`;

describeWithSdk('metadata', () => {
  test('info tells the identity, entry point, references and imports', async () => {
    const source = `
      [assembly: System.Reflection.AssemblyVersion("1.2.3.4"), System.Runtime.Versioning.TargetFramework(".NETCoreApp,Version=v10.0")]
      class P {
        [System.Runtime.InteropServices.DllImport("libc", EntryPoint = "getpid")] static extern int Id();
        static void Main() => Small.Above(Id());
      }`;
    const path = await compile(source, { flags: ['-t:exe', '-platform:x64', `-r:${SMALL}`] });
    const [info] = JSON.parse(unlower(['info', path, '--json'], nothingInstalled()).stdout);
    expect(info).toMatchObject({
      name: 'Test',
      version: '1.2.3.4',
      kind: 'executable',
      platform: 'x64',
      targetFramework: '.NETCoreApp,Version=v10.0',
      entryPoint: 'P.Main',
      references: [
        { name: 'System.Runtime', publicKeyToken: 'b03f5f7f11d50a3a', resolved: 'built-in' },
        { name: 'Small', resolved: null },
      ],
      nativeImports: [{ library: 'libc', function: 'getpid', method: 'P.Id' }],
    });
    const { stdout } = unlower(['info', path, '-r', dirname(SMALL)]);
    expect(stdout).toContain(`0.0.0.0   ${SMALL}\n`);
    expect(stdout).toContain('P/Invoke imports\n  libc  getpid  P.Id\n');
  });

  test('resources are listed and extracted, with the values inside them', async () => {
    const table = Buffer.from(await run(await compile(WRITER, { flags: ['-t:exe'] })), 'base64');
    const folder = folderWith({ table, note: 'plain\r\n' });
    const path = await compile('', { flags: [`-res:${join(folder, 'table')},A.resources`, `-res:${join(folder, 'note')},../Note.txt`] });
    const names = ['A.resources', 'A.resources/count', 'A.resources/greeting', 'A.resources/views/main.bin', '../Note.txt'];
    expect(unlower([path, '--list-resources']).stdout).toBe(`${names.slice(1).join('\n')}\n`);
    const listed = JSON.parse(unlower([path, '--list-resources', '--json']).stdout);
    expect(listed.map(({ type, size }) => `${type} ${size}`).slice(1)).toEqual(['Int32 4', 'String 6', 'Stream 3', 'Embedded 7']);
    expect(unlower([path, '--resource', '../note.txt']).stdout).toBe('plain\r\n');
    expect(JSON.parse(unlower([path, '--resource', names[2], '--json']).stdout).text).toBe('héllo');
    const output = scratchFolder();
    unlower([path, '--resource', names[3], '-o', output]);
    expect([...readFileSync(join(output, 'main.bin'))]).toEqual([0, 1, 255]);
    const all = scratchFolder();
    unlower([path, '--resource', '*', '-o', all]);
    const written = Object.entries(filesUnder(all)).map(([name, text]) => [name.slice(name.indexOf('/') + 1), text]);
    expect(written.map(([name]) => name).sort()).toEqual(['--/Note.txt', ...names.slice(1, 4)]);
    expect(written).toContainEqual([names[2], 'héllo']);
    expect(unlower([path, '--resource', '*.txt']).stderr).toContain('needs -o DIR');
    expect(unlower([path, '--resource', '*.png', '-o', all]).status).toBe(65);
    expect(unlower([path, '--resource', 'absent']).status).toBe(65);
  });
});
