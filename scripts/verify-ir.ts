// npm run verify-ir -- [--reference FOLDER]... [--shuffles COUNT] [--simplify] FILE | FOLDER...
// Decompiles assemblies with the verifier on after every pass, and prints what it finds.
// Each shuffle decompiles them again with the rules in another order, which must give the same text.

import { parseArgs } from 'node:util';
import type { Arrangement } from '../src/ir/context.ts';
import { Decompiler } from '../src/library/decompiler.ts';
import { Engine } from '../src/library/engine.ts';
import { reasonOf } from '../src/library/errors.ts';
import { styleOf } from '../src/library/style.ts';
import type { AssemblyFile } from '../src/metadata/assembly-file.ts';
import { readAssemblies } from '../src/node/files.ts';
import { ReferenceFolders } from '../src/node/references.ts';
import { describeBreach, verifyPasses } from '../src/raise/verifying.ts';
import { undeclaredOrder } from '../test/support/order.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { reference: { type: 'string', multiple: true }, shuffles: { type: 'string', default: '0' }, simplify: { type: 'boolean' } },
});
if (positionals.length === 0 || !/^\d+$/.test(values.shuffles)) {
  console.error('usage: npm run verify-ir -- [--reference FOLDER]... [--shuffles COUNT] [--simplify] FILE | FOLDER...');
  process.exit(2);
}

const references = new ReferenceFolders(values.reference ?? []);
const totals = { assemblies: 0, breaches: 0, failures: 0, unread: 0 };

function engineFor(file: AssemblyFile, arrangement: Arrangement | null): Engine {
  const engine = new Engine(file, references.resolverFor(file), styleOf({ simplify: values.simplify }));
  engine.context.arrangeSteps = arrangement;
  return engine;
}

function verify(file: AssemblyFile): void {
  const engine = engineFor(file, null);
  const breaches = verifyPasses(engine.context);
  const { text, failures } = new Decompiler(engine).decompile();
  const faults = breaches.map(describeBreach);
  for (let seed = 0; seed < Number(values.shuffles); seed++) {
    const fault = undeclaredOrder((arrangement) => new Decompiler(engineFor(file, arrangement)).decompile().text, text, seed);
    if (fault !== null) faults.push(fault);
  }
  for (const fault of faults) console.log(`${file.path}: ${fault}`);
  for (const { member, reason } of failures) console.log(`${file.path}: ${member} was not decompiled: ${reason}`);
  totals.assemblies++;
  totals.breaches += faults.length;
  totals.failures += failures.length;
}

for (const path of positionals) {
  try {
    for (const file of readAssemblies(path)) verify(file);
  } catch (error) {
    console.error(`${path}: ${reasonOf(error)}`);
    totals.unread++;
  }
}
console.log(`${totals.assemblies} assemblies, ${totals.breaches} breaches, ${totals.failures} members not decompiled`);
process.exitCode = totals.breaches + totals.unread > 0 || totals.assemblies === 0 ? 1 : 0;
