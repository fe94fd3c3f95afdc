// npm run soundness -- [COUNT] [SEED]

import { checkSoundness, type Tally } from './soundness.ts';

const [count = 10_000, seed = 1] = process.argv.slice(2).map(Number);
const summary = ({ changed, unchanged, proven, unsound }: Tally) =>
  `${changed} mutants changed the output, and ${unsound.length} of them passed; ${unchanged} did not, and ${proven} of those passed`;

let told = 0;
const tally = await checkSoundness(count, seed, (sofar) => {
  for (const title of sofar.unsound.slice(told)) console.log(title);
  told = sofar.unsound.length;
  console.error(summary(sofar));
});
console.log(summary(tally));
process.exitCode = tally.unsound.length > 0 || tally.changed < count ? 1 : 0;
