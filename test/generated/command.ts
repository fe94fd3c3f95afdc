// usage: npm run generated -- [COUNT] [FIRST-SEED] [--same-il] [--release | --debug]

import { parseArgs } from 'node:util';
import { describeProblems } from '../support/check-fixture.ts';
import { checkRandomPrograms } from './round-trip.ts';

const BATCH = 100;

async function main() {
  const flag = { type: 'boolean' } as const;
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'same-il': flag, release: flag, debug: flag } });
  const [count = 2000, first = 1] = positionals.map(Number);
  const modes = (['release', 'debug'] as const).filter((mode) => values[mode] || !(values.release || values.debug));
  let held = 0;
  for (let done = 0; done < count; done += BATCH) {
    const size = Math.min(BATCH, count - done);
    let holds = true;
    for (const mode of modes) {
      const checked = await checkRandomPrograms(first + done, size, mode, values['same-il']);
      if (checked.problems.length === 0) continue;
      holds = false;
      console.log(`FAIL seeds from ${first + done} (${mode}): ${describeProblems(checked)}`);
    }
    if (holds) held += size;
  }
  console.log(`${held} of ${count} programs are in batches that print the same after the round trip`);
  process.exitCode = held === count ? 0 : 1;
}

main();
