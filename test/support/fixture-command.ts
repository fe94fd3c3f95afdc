// npm run fixture -- [--release | --debug] [--show] [NAME | FILE]...

import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { reasonOf } from '../../src/library/errors.ts';
import { checkFixture, describeProblems } from './check-fixture.ts';
import { type Fixture, fixtureIds, formsOf, readFixture } from './fixture.ts';

const flag = { type: 'boolean' } as const;
const { values, positionals } = parseArgs({ allowPositionals: true, options: { release: flag, debug: flag, show: flag } });

function fixturesNamed(name: string): Fixture[] {
  if (existsSync(name) && statSync(name).isFile()) return [readFixture(basename(name), name)];
  const ids = fixtureIds().filter((id) => `test/fixtures/${id}`.includes(name));
  if (ids.length === 0) throw new Error(`no fixture has '${name}' in its path`);
  return ids.map((id) => readFixture(id));
}

const checks = (positionals.length > 0 ? positionals : [''])
  .flatMap(fixturesNamed)
  .flatMap(formsOf)
  .flatMap((fixture) => fixture.modes.filter((mode) => values[mode] || values.release === values.debug).map((mode) => ({ fixture, mode })));
const pending = checks.values();
let passed = 0;

async function checkInTurn(): Promise<void> {
  for (const { fixture, mode } of pending) {
    const label = `${fixture.id} (${mode})`;
    try {
      const checked = await checkFixture(fixture, mode);
      if (values.show) console.log(readFileSync(checked.outputPath, 'utf8'));
      if (checked.problems.length === 0) passed++;
      else console.log(`FAIL ${label}: ${describeProblems(checked)}`);
    } catch (error) {
      console.log(`FAIL ${label}: ${reasonOf(error)}`);
    }
  }
}

await Promise.all([checkInTurn(), checkInTurn()]);
console.log(`${passed} of ${checks.length} builds hold`);
process.exitCode = passed === checks.length ? 0 : 1;
