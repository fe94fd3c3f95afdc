// npm run bench:passes -- ASSEMBLY   Where the time goes when one thread decompiles an assembly, by pass.

import { print } from '../src/csharp/print/index.ts';
import { Settings } from '../src/csharp/settings.ts';
import { emitTypes, Layout, topLevelTypes } from '../src/emit/units.ts';
import { Context } from '../src/ir/context.ts';
import { openTypeSystem } from '../src/node/references.ts';

const context = new Context(openTypeSystem(process.argv[2]), new Settings());
const totals = new Map<string, number>();
let last = performance.now();

function charge(name: string): void {
  const now = performance.now();
  totals.set(name, (totals.get(name) ?? 0) + now - last);
  last = now;
}

const EMITTING = 'emit (declarations, bodies, binder)';
context.beforeImport = () => charge(EMITTING);
context.afterPass = charge;
for (const type of topLevelTypes(context)) {
  const { syntax } = emitTypes(context, [type], Layout.File);
  charge(EMITTING);
  print(syntax);
  charge('print');
}

const total = [...totals.values()].reduce((sum, time) => sum + time);
for (const [name, time] of [...totals, ['all', total] as const].sort((a, b) => b[1] - a[1])) {
  console.log(`${name.padEnd(40)}${time.toFixed(0).padStart(7)} ms${((100 * time) / total).toFixed(1).padStart(7)}%`);
}
