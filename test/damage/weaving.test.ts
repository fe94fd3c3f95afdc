// Generated code is hidden only while it is the compiler's: a call that is woven into any of it shows in the text.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Opcode } from '../../src/metadata/opcodes.ts';
import { Col, makeToken, rowOf, Table } from '../../src/metadata/schema.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import type { Method } from '../../src/symbols/members.ts';
import { cachedFolder, compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { ROOT } from '../support/paths.ts';
import { decompiled, Patched } from './patching.ts';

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

/** The program, with `room` bytes for new bodies, and the methods to weave. */
async function specimen(room: number): Promise<{ sound: Uint8Array; methods: Method[] }> {
  const source = readFileSync(join(ROOT, 'test/damage/Generated.cs'), 'utf8');
  const path = await compile(source.replace('ROOM', 'ROOM'.repeat(room / 4)), EXE);
  const all = openTypeSystem(path).main.allTypes.flatMap((def) => def.methods);
  return { sound: readFileSync(path), methods: all.filter((method) => method.hasBody && method.declaring.name !== 'Hook') };
}

const textOf = (bytes: Uint8Array) => decompiled(bytes).text;

describeWithSdk('woven code', () => {
  test('a call in any one method shows, and without one nothing generated does', async () => {
    const { sound, methods } = await specimen(1000);
    expect(textOf(sound)).not.toMatch(/_003C|PrintMembers|Woven\(\);/);
    expect(methods.length).toBeGreaterThan(130);
    expect(methods.filter((method) => !textOf(weave(sound, [method])).includes('Hook.Woven()')).map(String)).toEqual([]);
  });

  test('with a call in every method, the text makes as many calls', async () => {
    const { sound, methods } = await specimen(16000);
    const woven = weave(sound, methods);
    const folder = await cachedFolder([woven], async (into) => writeFileSync(join(into, 'Test.dll'), woven));
    expect(await run(await compile(withoutRoom(textOf(woven)), EXE))).toBe(await run(join(folder, 'Test.dll')));
  });
});
