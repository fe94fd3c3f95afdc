// npm run lambdas -- [COUNT] [FIRST-SEED]   Compares generated lambdas with the real compiler and runtime.

import { compare } from './compare.ts';
import { generateCases } from './generator.ts';

const [count = 2000, first = 1] = process.argv.slice(2).map(Number);
const { differences, counts } = await compare(generateCases(first, count));
console.log([...differences, `${count} lambdas, ${differences.length} differences; on .NET: ${JSON.stringify(counts)}`].join('\n\n'));
process.exitCode = Number(differences.length > 0);
