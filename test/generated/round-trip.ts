import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Checked, checkFixture } from '../support/check-fixture.ts';
import { type Mode, readFixture } from '../support/fixture.ts';
import { CACHE } from '../support/paths.ts';
import { randomPrograms } from './programs.ts';

/** Compiles, decompiles, recompiles and runs a batch of programs. They must print the same; their IL may differ unless `sameIl` is set. */
export function checkRandomPrograms(firstSeed: number, count: number, mode: Mode, sameIl = false): Promise<Checked> {
  const id = `generated/seeds${firstSeed}.cs`;
  const path = join(CACHE, id);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${sameIl ? '' : '// differs: *\n'}${randomPrograms(firstSeed, count)}`);
  return checkFixture(readFixture(id, path), mode);
}
