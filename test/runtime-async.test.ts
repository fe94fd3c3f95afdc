import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRuntimeAsync } from '../src/compiler/runtime-async.ts';
import { Decompiler } from '../src/library/decompiler.ts';
import { engineFor } from './support/check-fixture.ts';
import { cachedFolder, compile } from './support/compiler.ts';
import { describeWithSdk } from './support/needs.ts';
import { net11, RUNTIME_ASYNC } from './support/net11.ts';

const SOURCE = `
using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
await Jobs.Plain(Jobs.Chosen(Task.CompletedTask));
static class Jobs
{
    public static async Task Plain(Task task) => await task;
    [RuntimeAsyncMethodGeneration(CHOICE)] public static async Task Chosen(Task task) => await task;
    public static Func<Task, Task> Lambda() => [RuntimeAsyncMethodGeneration(CHOICE)] async (task) => await task;
}
namespace System.Runtime.CompilerServices
{
    class RuntimeAsyncMethodGenerationAttribute : Attribute { public RuntimeAsyncMethodGenerationAttribute(bool runtimeAsync) { } }
}`;

async function build(source, isOn) {
  return compile(source, { toolchain: await net11(), flags: ['-t:exe', ...(isOn ? [RUNTIME_ASYNC] : [])] });
}

const runtimeAsyncMethods = (path) =>
  engineFor(path).system.main.allTypes.flatMap(({ methods }) => methods.filter(isRuntimeAsync).map(({ name }) => name));
const exported = (path) => [...new Decompiler(engineFor(path)).project().files];

describeWithSdk('an assembly with both forms of async', () => {
  test.for([true, false])('is exported with the feature as it was (%s)', async (isOn) => {
    const project = exported(await build(SOURCE.replaceAll('CHOICE', `${!isOn}`), isOn)).find(({ path }) => path.endsWith('.csproj'));
    expect(project.content.includes('runtime-async=on')).toBe(isOn);
  });

  test('keeps state machines that no attribute asks for', async () => {
    const bytes = readFileSync(await build(SOURCE.replaceAll('CHOICE', 'false'), true));
    bytes.write('X', bytes.indexOf('GenerationAttribute'));
    const merged = join(await cachedFolder([bytes], async (folder) => writeFileSync(join(folder, 'Test.dll'), bytes)), 'Test.dll');
    const { text, failures } = new Decompiler(engineFor(merged)).decompile();
    expect(failures).toEqual([]);
    expect(runtimeAsyncMethods(await build(text, true))).toEqual(['<Main>$', 'Plain']);
  });
});
