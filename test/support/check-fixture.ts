import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { compareIl, type Difference } from '../../src/analysis/compare-il.ts';
import { diffLines, judge } from '../../src/analysis/verdicts.ts';
import { languageVersionText, parseLanguageVersion } from '../../src/csharp/language.ts';
import type { Arrangement } from '../../src/ir/context.ts';
import { Decompiler } from '../../src/library/decompiler.ts';
import { Engine } from '../../src/library/engine.ts';
import { styleOf } from '../../src/library/style.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { readInput } from '../../src/node/files.ts';
import { ReferenceFolders } from '../../src/node/references.ts';
import { describeBreach, verifyPasses } from '../../src/raise/verifying.ts';
import { CompileError, compile, run, toolchainThatBuilt } from './compiler.ts';
import type { Fixture, Mode } from './fixture.ts';
import { assemble } from './ilasm.ts';
import { net11 } from './net11.ts';
import { undeclaredOrder } from './order.ts';
import { CACHE, ROOT } from './paths.ts';
import { requireSdk } from './sdk.ts';

const MAX_DIFFS = 6;
const MAX_LINES = 40;

export interface Checked {
  readonly assembly: string;
  /** Where the decompiled text was saved. */
  readonly outputPath: string;
  readonly problems: readonly string[];
}

const referencesByPack = new Map<string, ReferenceFolders>();

function readAssembly(path: string): AssemblyFile {
  return AssemblyFile.fromPe(readInput(path), path);
}

function firstLines(lines: readonly string[]): string {
  return [...lines.slice(0, MAX_LINES), ...(lines.length > MAX_LINES ? ['...'] : [])].map((line) => `\n    ${line}`).join('');
}

function diffOf(before: string, after: string): string {
  return firstLines(diffLines(before, after));
}

/** Opens an assembly with the reference pack that it was compiled against. */
export function engineFor(assembly: string, style: Fixture['style'] = {}): Engine {
  const { referencePack } = toolchainThatBuilt(assembly);
  const references = referencesByPack.get(referencePack) ?? new ReferenceFolders([referencePack]);
  referencesByPack.set(referencePack, references);
  const file = readAssembly(assembly);
  return new Engine(file, references.resolverFor(file), styleOf(style));
}

type Decompiled = ReturnType<Decompiler['decompile']> & { readonly breaches: readonly string[] };

/** The verifier is on, unless the steps are rearranged. */
export function decompileArranged(assembly: string, style: Fixture['style'], arrangement: Arrangement | null): Decompiled {
  const engine = engineFor(assembly, style);
  engine.context.arrangeSteps = arrangement;
  const breaches = arrangement === null ? verifyPasses(engine.context) : [];
  return { ...new Decompiler(engine).decompile(), breaches: breaches.map(describeBreach) };
}

/** Decompiles, and saves the text at `path`. */
export function decompile(assembly: string, style: Fixture['style'], path: string): Decompiled {
  const result = decompileArranged(assembly, style, null);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, result.text);
  return result;
}

type Expected = Pick<Fixture, 'style' | 'marks' | 'failing'>;

/** Decompiles, saves the text and checks its marks. */
function checkText(assembly: string, { style, marks, failing }: Expected, path: string, problems: string[]): string {
  const { text, failures, breaches } = decompile(assembly, style, path);
  problems.push(...breaches);
  const isNamed = (member: string, name: string): boolean => member === name || member.endsWith(`.${name}`);
  for (const { member, reason } of failures)
    if (!failing.some((name) => isNamed(member, name))) problems.push(`could not decompile ${member}: ${reason}`);
  for (const name of failing) if (!failures.some(({ member }) => isNamed(member, name))) problems.push(`${name} is not among the failures`);
  const squeezed = text.replace(/\s/g, '');
  for (const { isWanted, text: fragment, line, scope } of marks) {
    if (squeezed.includes(fragment.replace(/\s/g, '')) === isWanted) continue;
    problems.push(`line ${line}: ${scope === 'lowered' ? 'the lowered view ' : ''}${isWanted ? 'lacks' : 'shows'}  ${fragment}`);
  }
  return text;
}

function checkSameIl({ mayDiffer }: Fixture, original: string, rebuilt: string): string[] {
  const { methods, declarations } = compareIl(readAssembly(original), readAssembly(rebuilt));
  const names = ({ name }: Difference): string[] =>
    name
      .split(/[(]|: /)[0]
      .split(/::|\/|(?<!:)\./)
      .map((part) => part.replace(/`\d+$/, ''));
  const all = [
    ...methods.map((difference) => ({ what: 'other IL for', ...difference })),
    ...declarations.map((difference) => ({ what: 'altered declaration of', ...difference })),
  ];
  const found = all.filter((difference) => !names(difference).some((name) => mayDiffer.includes(name)));
  const needless = mayDiffer.filter((excused) => !all.some((difference) => names(difference).includes(excused)));
  const problems = found.map(({ what, name, before, after }, index) => {
    if (before === null || after === null) return `${before === null ? 'added' : 'lost'} ${name}`;
    return `${what} ${name}${index < MAX_DIFFS ? ` (- original, + rebuilt)${diffOf(before, after)}` : ''}`;
  });
  return [...problems, ...needless.map((name) => `${name} does not differ, so take it out of "// differs:"`)];
}

function checkProofs({ proven }: Fixture, original: string, rebuilt: string): string[] {
  const [module, other] = [original, rebuilt].map((assembly) => engineFor(assembly).context.system.main);
  const { methods } = judge(module, { module: other, errors: new Map(), failures: [], omittedResources: new Set() }, null);
  return proven.flatMap((name) => {
    const named = methods.filter(({ id }) => id.split('(')[0].endsWith(`.${name}`));
    if (named.length === 0) return `there is no method ${name} to prove`;
    return named.flatMap(({ id, note }) => (note ? `${id} is not proven: ${note}` : []));
  });
}

export async function build(
  { source, isIl, isBasic, needsNet11, assemblyName: name, compilerFlags: flags }: Fixture,
  mode: Mode,
): Promise<string> {
  const toolchain = needsNet11 ? await net11() : requireSdk();
  return isIl ? assemble(source, { name }) : compile(source, { name, optimize: mode === 'release', flags, isBasic, toolchain });
}

/** Builds a fixture, decompiles it, checks its marks, rebuilds it, compares the IL and runs both builds. */
export async function checkFixture(fixture: Fixture, mode: Mode): Promise<Checked> {
  const { id, marks, style, assemblyName: name } = fixture;
  const savedAs = (view: string): string => join(CACHE, 'fixtures', id.replace(/\.\w+$/, `.${view}.cs`));
  const outputPath = relative(ROOT, savedAs(mode));
  const problems: string[] = [];
  const original = await build(fixture, mode);
  const ownMarks = marks.filter(({ scope }) => scope === null || scope === mode);
  const text = checkText(original, { ...fixture, marks: ownMarks }, savedAs(mode), problems);
  const undeclared = undeclaredOrder((arrangement) => decompileArranged(original, style, arrangement).text, text, `${id} ${mode}`);
  if (undeclared !== null) problems.push(undeclared);
  if (fixture.mayDiffer.length > 0 && (fixture.isIl || style.lowered || style.simplify || !fixture.modes.includes('release')))
    problems.push('its IL is never compared, so it needs no "// differs:"');
  const loweredMarks = marks.filter(({ scope }) => scope === 'lowered' && mode === fixture.modes[0]);
  if (loweredMarks.length > 0)
    checkText(original, { ...fixture, style: { lowered: true }, marks: loweredMarks }, savedAs('lowered'), problems);
  // The lowered view keeps names that do not compile.
  if (style.lowered) return { assembly: original, outputPath, problems };

  const version = parseLanguageVersion(style.languageVersion ?? '');
  const ownFlags = fixture.compilerFlags.filter((flag) => !flag.startsWith('-vb'));
  const flags = [...ownFlags, ...(version ? [`-langversion:${languageVersionText(version)}`] : [])];
  try {
    const rebuilt = await compile(text, { name, optimize: mode === 'release', flags, toolchain: toolchainThatBuilt(original) });
    if (mode === 'release' && !fixture.isIl && !fixture.isBasic && !style.simplify)
      problems.push(...checkSameIl(fixture, original, rebuilt));
    if (mode === 'release' && fixture.proven.length > 0) problems.push(...checkProofs(fixture, original, rebuilt));
    if (readAssembly(original).cli.entryPoint !== 0) {
      const [expected, actual] = await Promise.all([run(original), run(rebuilt)]);
      if (expected !== actual) problems.push(`prints something else when rebuilt (- original, + rebuilt)${diffOf(expected, actual)}`);
    }
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const lines = text.split('\n');
    const withSource = (message: string): string[] => {
      const [, line, rest] = /^[^(]*\((\d+),\d+\): error (.*)/.exec(message) ?? [];
      return line ? [`${line}: ${rest}`, `    ${lines[Number(line) - 1]?.trim()}`] : [message];
    };
    problems.push(`does not compile${firstLines(error.message.split('\n').flatMap(withSource))}`);
  }
  return { assembly: original, outputPath, problems };
}

export function describeProblems({ outputPath, problems }: Checked): string {
  return `see ${outputPath}${problems.map((problem) => `\n  ${problem}`).join('')}`;
}
