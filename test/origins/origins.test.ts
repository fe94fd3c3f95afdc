import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type OriginSpan, spanAt } from '../../src/analysis/origins/index.ts';
import { Decompiler } from '../../src/library/decompiler.ts';
import { usages } from '../../src/library/explore.ts';
import type { TextWithOrigins } from '../../src/library/origins.ts';
import { InstructionReader } from '../../src/metadata/method-body.ts';
import { OperandKind } from '../../src/metadata/opcodes.ts';
import { rowOf, Table, tableOf } from '../../src/metadata/schema.ts';
import { documentationId } from '../../src/symbols/doc-ids.ts';
import type { TypeDef } from '../../src/symbols/type-def.ts';
import { build, engineFor } from '../support/check-fixture.ts';
import { compile } from '../support/compiler.ts';
import { fixtureIds, readFixture } from '../support/fixture.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { checkOrigins, headOf, originsOfType } from './check.ts';

/** For each instruction that names a member, such as `Marks.Again`, the text that it belongs to. */
function textsByMember(origins: TextWithOrigins): Record<string, string[]> {
  const texts: Record<string, string[]> = {};
  for (const method of origins.methods.keys()) {
    for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
      const isMemberToken = il.kind === OperandKind.Token && [Table.MethodDef, Table.Field].includes(tableOf(il.operand));
      if (il.kind !== OperandKind.Method && il.kind !== OperandKind.Field && !isMemberToken) continue;
      const { declaring, name } = method.module.member(il.operand, method.owner.args, method.typeArguments);
      texts[`${declaring.name}.${name}`] ??= [];
      texts[`${declaring.name}.${name}`].push(headOf(origins, spanAt(origins, method, il.offset) as OriginSpan));
    }
  }
  return texts;
}

describeWithSdk('origins', () => {
  test.for([true, false])('each instruction leads to its own part of the text (optimised: %s)', async (optimize) => {
    const engine = engineFor(await compile(readFileSync(join(import.meta.dirname, 'Places.cs'), 'utf8'), { optimize }));
    const texts = textsByMember(originsOfType(engine, engine.system.main.findType('', 'Places') as TypeDef));
    const own = ['Chained', 'Arrow', 'Again', 'From', 'To', 'By', 'Filter', 'Guard', 'Yielded', 'InLambda', 'InLocal', 'InTree'];
    expect(texts).toMatchObject({
      ...Object.fromEntries(own.map((name) => [`Marks.${name}`, [`Marks.${name}()`]])),
      'Marks.Initializer': ['Marks.Initializer()', 'Marks.Initializer()'],
      'Marks.Finally': ['Marks.Finally();'],
      'Places..ctor': ['this(Marks.Chained())'],
      'Places.<Size>k__BackingField': ['get;', 'set;'],
      'Delegate.Combine': ['public event Action Changed;'],
      'Enumerator.MoveNext': ['foreach (int item in items)'],
      'TaskAwaiter.GetResult': ['await Task.Delay(item);'],
      'Places.get_Size': ['p.Size'],
      'Expression.Property': ['p.Size'],
      'Expression.Add': ['p.Size + 1'],
      'Expression.Constant': ['1', 'limit'],
      'Expression.Field': ['limit'],
      'Expression.GreaterThan': ['p.Size + 1 > limit'],
      'Expression.AndAlso': ['p.Size + 1 > limit && Marks.InTree()'],
      'Expression.Parameter': ['p => p.Size + 1 > limit && Marks.InTree()'],
      'Expression.Lambda': ['p => p.Size + 1 > limit && Marks.InTree()'],
    });
    expect(texts['String.get_Length']).toEqual([expect.stringContaining('Length')]);
  });

  describe('every statement has IL, and every call has C#', () => {
    const fixtures = fixtureIds().flatMap((id) => (id.startsWith('giants/') ? [] : readFixture(id)));
    test.for(fixtures.map((fixture) => [fixture.id, fixture] as const))('%s', async ([, fixture]) => {
      expect(checkOrigins(engineFor(await build(fixture, fixture.modes[0]), fixture.style))).toEqual([]);
    });
  });

  test('every usage of fifty members of Newtonsoft.Json leads to a line that holds the name', () => {
    const engine = engineFor(join(requireSdk().folder, 'Newtonsoft.Json.dll'));
    const { main } = engine.system;
    const members = ['JsonReader', 'JsonWriter', 'JsonSerializer'].flatMap((name) => {
      const def = main.findType('Newtonsoft.Json', name) as TypeDef;
      const methods = def.methods.filter((method) => !method.isSpecialName);
      return [...methods.slice(0, 7), ...def.properties.slice(0, 5), ...def.fields.filter((field) => field.name[0] === '_').slice(0, 5)];
    });
    const sheets = new Map<object, TextWithOrigins>();
    const lines = members.flatMap((member) =>
      usages([new Decompiler(engine)], documentationId(member)).usages.flatMap(({ sites }) =>
        sites.map(({ method: token, offset }) => {
          const method = main.methodDef(rowOf(token));
          const def = method.declaring.outermost;
          const origins = sheets.get(def) ?? originsOfType(engine, def);
          sheets.set(def, origins);
          const { text } = origins;
          const at = spanAt(origins, method, offset)?.headStart ?? 0;
          return { name: member.name, line: text.slice(text.lastIndexOf('\n', at) + 1, text.indexOf('\n', at)) };
        }),
      ),
    );
    expect(members.length).toBeGreaterThanOrEqual(50);
    expect(lines.length).toBeGreaterThan(300);
    expect(lines.filter(({ name, line }) => !line.includes(name))).toEqual([]);
  });
});
