import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMMAND_ENV, scratchFolder, unlower } from '../support/command.ts';
import { COMMAND, SAMPLE } from '../support/paths.ts';

const ONE_LINE = /^unlower: [^\n]+\n$/;

describe('printing', () => {
  test('the whole assembly', () => {
    const { status, stdout } = unlower([SAMPLE, '--disable-updatecheck']);
    expect(stdout).toContain('public class Order : IPriced');
    expect(stdout).toContain('namespace Shop.Storage');
    expect(stdout).not.toContain('\x1b');
    expect(status).toBe(0);
  });

  test.for([['-t', 'order.line'], ['--type=Shop.Order+Line'], ['-t:Line']])('one type: %s', (args) => {
    const { status, stdout } = unlower([SAMPLE, ...args]);
    expect(stdout).toContain('class Line');
    expect(stdout).not.toContain('Changed');
    expect(status).toBe(0);
  });

  test('one member', () => {
    const { stdout } = unlower([SAMPLE, '-m', 'M:Shop.Order.Add(System.String)']);
    expect(stdout).toContain('void Add(string product)');
    expect(stdout).not.toContain('Money price');
  });

  test('IL obeys -t and -m', () => {
    expect(unlower([SAMPLE, '-il']).stdout).toMatch(/\.assembly extern[\s\S]*\.class[\s\S]*LoadAsync/);
    expect(unlower([SAMPLE, '-il', '-t', 'Money']).stdout).toMatch(/^\.class [^{]*Money/);
    expect(unlower([SAMPLE, '-il', '-t', 'Order', '-m', 'Above']).stdout).toMatch(/^\.method [^{]*Above/);
  });

  test('a list of types', () => {
    expect(unlower([SAMPLE, '-l', 'ied']).stdout).toBe('Enum Shop.Shipping\nDelegate Shop.Discount\nInterface Shop.IPriced\n');
    expect(unlower([SAMPLE, '-l', 'enum,interface']).stdout).toBe('Enum Shop.Shipping\nInterface Shop.IPriced\n');
    expect(unlower([SAMPLE, '-l', 'c']).stdout).toContain('\nClass Shop.Order+Line\n');
  });

  test('--lowered takes no file name for its list', () => {
    expect(unlower(['--lowered', SAMPLE]).stdout).toContain('k__BackingField');
    const { stdout } = unlower(['--lowered=trees,events', SAMPLE]);
    expect(stdout).toContain('CompareExchange');
    expect(stdout).not.toContain('k__BackingField');
  });

  test('-lv takes both spellings', () => {
    const { stdout } = unlower([SAMPLE, '-lv', '7.3', '-t', 'Order']);
    expect(stdout).toContain('public string Product;');
    expect(unlower([SAMPLE, '-lv', 'CSharp7_3', '-t', 'Order']).stdout).toBe(stdout);
  });

  test('help and version', () => {
    expect(unlower(['--help'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/-il, --ilcode[\s\S]*Examples:/) });
    expect(unlower(['--version']).stdout).toBe(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
  });

  test('a closed pipe ends quietly', async () => {
    const child = spawn(process.execPath, [COMMAND, '-il', SAMPLE], { env: COMMAND_ENV });
    child.stdout.destroy();
    const [[status], errors] = await Promise.all([once(child, 'close'), child.stderr.toArray()]);
    expect({ status, errors }).toEqual({ status: 0, errors: [] });
  });

  test('a missing reference is named once and stops nothing', () => {
    const folder = scratchFolder();
    const path = join(folder, 'a.dll');
    writeFileSync(path, readFileSync(SAMPLE, 'latin1').replace('\0System.Collections\0', '\0System.Collectionz\0'), 'latin1');
    const { status, stdout, stderr } = unlower([path, path]);
    expect(stderr.match(/not found.*System\.Collectionz/g)).toHaveLength(1);
    expect(stdout).toContain('List<Line>');
    expect(status).toBe(0);
  });
});

describe('errors are one line', () => {
  test.for([
    [[], 64, 'give an assembly'],
    [['--tpye', 'X', SAMPLE], 64, '--type'],
    [['-p', SAMPLE], 64, '-o'],
    [['-p', '-o', 'x', '-m', 'X', SAMPLE], 64, 'cannot be used with'],
    [['-l', 'x', SAMPLE], 64, 'c(lass)'],
    [['-lv', '7.9', SAMPLE], 64, 'not a C# version'],
    [['--lowered=tree', SAMPLE], 64, 'trees'],
    [['--jobs', 'many', SAMPLE], 64, 'whole number'],
    [['-r', 'nowhere', SAMPLE], 64, 'nowhere'],
    [['nowhere.dll'], 65, 'nowhere.dll: no such file'],
    [['package.json'], 65, 'not a .NET assembly'],
    [['-t', 'Mony', SAMPLE], 65, 'did you mean Shop.Money'],
    [['-t', 'a\x1b[2J\u202e', SAMPLE], 65, 'a\\u001b[2J\\u202e'],
    [['-m', 'Order.Abov', SAMPLE], 65, 'M:Shop.Order.Above(System.Int64)'],
    [['-m', '0x06009999', SAMPLE], 65, 'token'],
    [['-o', 'package.json', SAMPLE], 73, 'cannot write package.json'],
  ] as const)('%j', ([args, expectedStatus, fragment]) => {
    const { status, stdout, stderr } = unlower(args);
    expect(stderr).toMatch(ONE_LINE);
    expect(stderr).toContain(fragment);
    expect({ status, stdout }).toEqual({ status: expectedStatus, stdout: '' });
  });

  test('a bad input does not stop the others', () => {
    const empty = join(scratchFolder(), 'empty.dll');
    writeFileSync(empty, '');
    expect(unlower([empty, SAMPLE, '-l', 'e'])).toEqual({
      status: 65,
      stdout: 'Enum Shop.Shipping\n',
      stderr: expect.stringContaining('is empty'),
    });
  });
});

test.for([['-il'], ['-t', 'Order'], ['--jobs', '2']])('the code cache that %s saves is accepted by the next run', (args) => {
  const folder = scratchFolder();
  const savedAt = () => {
    expect(unlower([SAMPLE, ...args], { XDG_CACHE_HOME: folder, LOCALAPPDATA: folder }).status).toBe(0);
    return statSync(join(folder, 'unlower', readdirSync(join(folder, 'unlower'))[0])).mtimeMs;
  };
  expect(savedAt()).toBe(savedAt());
});

test('the code cache is made on first use, and a spoilt one is replaced', () => {
  const folder = scratchFolder();
  const list = () => unlower([SAMPLE, '-l', 'e'], { XDG_CACHE_HOME: folder, LOCALAPPDATA: folder }).stdout;
  const expected = list();
  const cache = join(folder, 'unlower', readdirSync(join(folder, 'unlower'))[0]);
  copyFileSync(cache, join(folder, 'first'));
  expect(list()).toBe(expected);
  expect(readFileSync(cache).equals(readFileSync(join(folder, 'first')))).toBe(true);
  writeFileSync(cache, readFileSync(cache).subarray(0, 5000));
  expect(list()).toBe(expected);
  expect(readFileSync(cache).length).toBeGreaterThan(5000);
});
