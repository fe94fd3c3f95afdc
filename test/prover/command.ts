// npm run soundness -- [COUNT] [SEED]

import { checkSoundness, type Tally } from './soundness.ts';

const [count = 10_000, seed = 1] = process.argv.slice(2).map(Number);
const summary = ({ changed, unchanged, proven, unsound }: Tally) =>
  `${changed} mutants changed the output, and ${unsound.length} of them passed; ${unchanged} did not, and ${proven} of those passed`;

const tally = await checkSoundness(count, seed, (sofar) => console.error(summary(sofar)));
for (const title of tally.unsound) console.log(title);
console.log(summary(tally));
process.exitCode = tally.unsound.length > 0 || tally.changed < count ? 1 : 0;
