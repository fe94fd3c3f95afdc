// Prints the IR of the methods whose `Type::Name` matches a pattern, after the named passes (default: the last; `all`: each that changes it).
// usage: dump-ir ASSEMBLY PATTERN [PASS...] [--simplify]

import { versionOfInput } from '../src/csharp/input-version.ts';
import { Settings } from '../src/csharp/settings.ts';
import { Context } from '../src/ir/context.ts';
import { dump } from '../src/ir/dump.ts';
import { openTypeSystem } from '../src/node/references.ts';
import { raiseMethod } from '../src/raise/pipeline.ts';

const simplify = process.argv.includes('--simplify');
const [path, pattern, ...passes] = process.argv.slice(2).filter((arg) => arg !== '--simplify');
const system = openTypeSystem(path);
const context = new Context(system, new Settings({ languageVersion: versionOfInput(system.main), simplify }));
let previous = '';
context.afterPass = (pass, body) => {
  if (!passes.includes(pass) && !passes.includes('all')) return;
  const text = dump(body.root);
  if (text !== previous) console.log(`-- ${body.method} after ${pass}\n${text}`);
  previous = text;
};
context.afterGivingUp = context.afterPass;
for (const method of context.system.main.allTypes.flatMap((type) => type.methods)) {
  const name = `${method.declaring.fullName}::${method.name}`;
  if (!method.hasBody || !new RegExp(pattern).test(name)) continue;
  try {
    const body = raiseMethod(method, context);
    if (passes.length === 0) console.log(`== ${name}\n${dump(body.root)}`);
  } catch (error) {
    console.log(`== ${name} FAILED`, error);
  }
}
