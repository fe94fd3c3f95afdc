import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '@rgrove/parse-xml';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { BadImageError } from '../../src/metadata/blob.ts';
import { Table } from '../../src/metadata/schema.ts';
import { documentationId } from '../../src/symbols/doc-ids.ts';
import { Known } from '../../src/symbols/known.ts';
import { parseTypeName } from '../../src/symbols/serialized-names.ts';
import { Type, TypeKind } from '../../src/symbols/type.ts';
import { TypeSystem } from '../../src/symbols/type-system.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { ROOT } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { walkModule } from './walk.ts';

const open = (path) => (existsSync(path) ? AssemblyFile.fromPe(readFileSync(path), path) : null);
const load = (path) => new TypeSystem(open(path), { resolve: ({ name }) => open(join(requireSdk().referencePack, `${name}.dll`)) });

function reflectionName(type) {
  if (type.kind === TypeKind.Array)
    return `${reflectionName(type.element)}[${type.rank === 1 ? '*' : ','.repeat(Math.max(type.rank - 1, 0))}]`;
  if (type.kind === TypeKind.Pointer) return `${reflectionName(type.element)}*`;
  const args = type.args.map((arg, i) => (i % 2 ? reflectionName(arg) : `[${reflectionName(arg)}, System.Runtime, Version=10.0.0.0]`));
  return type.def.fullName + (args.length > 0 ? `[${args.join(',')}]` : '');
}

describeWithSdk('symbols', () => {
  test.each([
    ['runtime', 'System.Private.CoreLib.dll'],
    ['runtime', 'System.Linq.dll'],
    ['folder', 'Newtonsoft.Json.dll'],
  ])('all resolve in the %s’s %s', (place, name) => {
    const system = load(join(requireSdk()[place], name));
    const { problems, instructions } = walkModule(system.main);
    expect(problems).toEqual([]);
    expect(system.missingReferences).toEqual([]);
    expect(instructions).toBeGreaterThan(10_000);
  });

  test('have the documentation ids that the compiler gives them', async () => {
    const source = readFileSync(join(ROOT, 'test', 'fixtures', 'il', 'features.cs'), 'utf8');
    const path = await compile(source, { flags: ['-doc:Test.xml'] });
    const members = parseXml(readFileSync(path.replace(/dll$/, 'xml'), 'utf8')).root.children.find(({ name }) => name === 'members');
    const expected = members.children.flatMap((member) => member.attributes?.name ?? []);
    const symbols = load(path).main.allTypes.flatMap((def) => [def, ...def.fields, ...def.methods, ...def.properties, ...def.events]);
    const ids = symbols.map(documentationId);
    expect(expected.length).toBeGreaterThan(10);
    expect(expected.filter((id) => !ids.includes(id))).toEqual([]);
  });

  test('are partly unknown only where they, or something that they inherit, is missing', async () => {
    const unknownAmong = (types) => types.filter((type) => type.isPartlyUnknown).map(({ def }) => def.name);
    const core = load(join(requireSdk().runtime, 'System.Private.CoreLib.dll'));
    expect(core.main.metadata.rowCount(Table.TypeRef)).toBe(0);
    const standIn = core.missingType('', 'Gone', null);
    expect(unknownAmong([core.def(Known.Int32), core.def(Known.List), standIn].map(({ type }) => type))).toEqual(['Gone']);
    const user = await assemble(`.assembly extern System.Runtime {} .assembly extern Gone {} .assembly User {}
      .class public Whole extends [System.Runtime]System.Object implements [System.Runtime]System.IDisposable {}
      .class public Child extends [Gone]Base {}
      .class public Grandchild extends Child {}
      .class public Implementer extends [System.Runtime]System.Object implements [Gone]IGone {}`);
    expect(unknownAmong(load(user).main.allTypes.map(({ type }) => type))).toEqual(['Child', 'Grandchild', 'Implementer']);
  });

  test('are found again by their reflection names', () => {
    const system = load(join(requireSdk().runtime, 'System.Linq.dll'));
    const enumerator = system.def(Known.List).nestedTypes[0];
    const { type } = fc.letrec((tie) => ({
      type: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(Known.Int32, Known.String, Known.Decimal).map((known) => system.type(known)),
        fc.tuple(tie('type'), fc.nat(3)).map(([element, rank]) => element.arrayOf(rank)),
        tie('type').map((element) => element.pointerTo()),
        tie('type').map((element) => enumerator.instantiate([element])),
        fc.tuple(tie('type'), tie('type')).map((args) => system.generic(Known.KeyValuePair, ...args)),
      ),
    }));
    const property = fc.property(type.map(reflectionName), (name) => reflectionName(parseTypeName(system.main, name)) === name);
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('give a type or a clear error for any name', () => {
    const { main } = load(join(requireSdk().runtime, 'System.Linq.dll'));
    const property = fc.property(fc.string({ unit: fc.constantFrom(...'[],+*&\\`1. a'), maxLength: 30 }), (name) => {
      try {
        return parseTypeName(main, name) instanceof Type;
      } catch (error) {
        return error instanceof BadImageError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
