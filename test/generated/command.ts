// usage: npm run generated -- [COUNT] [FIRST-SEED] [--variant NAME]... [--same-il | --simplify] [--release | --debug]

import { parseArgs } from 'node:util';
import { checkRandomPrograms, countJumps, outputPathOf, VARIANTS } from './round-trip.ts';

const BATCH = 100;

async function main() {
  const flag = { type: 'boolean' } as const;
  const options = { variant: { type: 'string', multiple: true }, 'same-il': flag, simplify: flag, release: flag, debug: flag } as const;
  const { values, positionals } = parseArgs({ allowPositionals: true, options });
  const [count = 2000, first = 1] = positionals.map(Number);
  const modes = (['release', 'debug'] as const).filter((mode) => values[mode] || !(values.release || values.debug));
  const variants = VARIANTS.filter((variant) => values.variant?.includes(variant) ?? true);
  if (variants.length < (values.variant?.length ?? 0)) throw new Error(`--variant takes ${VARIANTS.join(', ')}`);
  const totals = { differs: 0, refused: 0, 'does not compile': 0, 'has other IL': 0, 'breaks the IR': 0 };
  const jumps = { added: 0, left: 0 };
  // Batches take the variants in turn.
  for (let index = 0; index * BATCH < count; index++) {
    for (const mode of modes) {
      const size = Math.min(BATCH, count - index * BATCH);
      const variant = variants[index % variants.length];
      const batch = {
        firstSeed: first + index * BATCH,
        count: size,
        mode,
        variant,
        needsSameIl: values['same-il'],
        simplify: values.simplify,
      };
      for (const { seed, kind, detail } of await checkRandomPrograms(batch)) {
        totals[kind]++;
        console.log(`${outputPathOf(batch)}: Seed${seed} ${kind}: ${detail}`);
      }
      if (!values.simplify) continue;
      const { added, left } = await countJumps(batch);
      jumps.added += added;
      jumps.left += left;
    }
  }
  const { differs, refused, 'does not compile': broken } = totals;
  console.log(`Of ${count * modes.length} builds, ${refused} are refused, ${broken} do not compile, and ${differs} silently differ`);
  if (values.simplify) console.log(`Of ${jumps.added} jumps and cases that rewriting added, ${jumps.left} are left`);
  process.exitCode = differs + totals['has other IL'] + totals['breaks the IR'] === 0 ? 0 : 1;
}

main();
