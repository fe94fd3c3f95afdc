// Generated code is hidden only while it is the compiler's: a call that is woven into any of it shows in the text.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Opcode } from '../../src/metadata/opcodes.ts';
import { Col, makeToken, rowOf, Table } from '../../src/metadata/schema.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import type { Method } from '../../src/symbols/members.ts';
import { cachedFolder, compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { ROOT } from '../support/paths.ts';
import { decompiled, Patched } from './patching.ts';

const ROOM = 'ROOM'.repeat(4000);
const CALL_SIZE = 5;
const EXE = { flags: ['-t:exe'] };

/** A fat body with a call before its code. */
function withCall(method: Method, callee: number): Buffer {
  const { code, maxStack, localsToken, clauses } = method.readBody();
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const size = code.length + CALL_SIZE;
  const header = words(0x3013 | (clauses.length > 0 ? 8 : 0) | (maxStack << 16), size, localsToken);
  const regions = clauses.map(({ kind, tryStart, tryEnd, handlerStart, handlerEnd, tokenOrFilter }) =>
    words(kind, tryStart + CALL_SIZE, tryEnd - tryStart, handlerStart + CALL_SIZE, handlerEnd - handlerStart, tokenOrFilter),
  );
  const section = clauses.length > 0 ? [words(0x41 | ((4 + 24 * clauses.length) << 8)), ...regions] : [];
  return Buffer.concat([header, Buffer.of(Opcode.Call), words(callee), code, Buffer.alloc(-size & 3), ...section]);
}

/** The new bodies take the place of the bytes of `Hook.Room`. */
function weave(sound: Uint8Array, methods: readonly Method[]): Buffer {
  const copy = new Patched(sound);
  const { image } = copy.file;
  const callee = makeToken(Table.MethodDef, copy.rowNamed(Col.MethodDefName, 'Woven'));
  const [text] = image.headers.sections;
  let at = (copy.bytes.indexOf('ROOMROOM') + 3) & ~3;
  for (const method of methods) {
    copy.setCell(Table.MethodDef, rowOf(method.token), 0, at - text.fileOffset + text.virtualAddress);
    at += withCall(method, callee).copy(copy.bytes, at);
  }
  return copy.bytes;
}

/** `Hook` is left as it was written, since its bytes are not. */
const withoutRoom = (text: string) => text.replace(/(Room =>).*?(u8|\]|\});\n/s, '$1 default;\n');

describeWithSdk('woven code', () => {
  let sound: Uint8Array;
  let methods: Method[];
  const textOf = (bytes: Uint8Array) => decompiled(bytes).text;

  beforeAll(async () => {
    const path = await compile(readFileSync(join(ROOT, 'test/damage/Generated.cs'), 'utf8').replace('ROOM', ROOM), EXE);
    sound = readFileSync(path);
    const all = openTypeSystem(path).main.allTypes.flatMap((def) => def.methods);
    methods = all.filter((method) => method.hasBody && method.declaring.name !== 'Hook');
  });

  test('nothing generated shows while nothing is woven', () => {
    expect(textOf(sound)).not.toMatch(/_003C|PrintMembers|Woven\(\);/);
  });

  test('a call in any one method shows', () => {
    expect(methods.length).toBeGreaterThan(130);
    expect(methods.filter((method) => !textOf(weave(sound, [method])).includes('Hook.Woven()')).map(String)).toEqual([]);
  });

  test('with a call in every method, the text makes as many calls', async () => {
    const woven = weave(sound, methods);
    const folder = await cachedFolder([woven], async (into) => writeFileSync(join(into, 'Test.dll'), woven));
    expect(await run(await compile(withoutRoom(textOf(woven)), EXE))).toBe(await run(join(folder, 'Test.dll')));
  });
});
