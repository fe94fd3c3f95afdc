// Runs the SDK's C# compiler on an export. It is called directly, so no analyzer, generator or build logic can run.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { CompileError } from '../analysis/verdicts.ts';
import { featuresOf } from '../compiler/features.ts';
import { languageVersionText } from '../csharp/language.ts';
import { usesNullableAnnotations } from '../emit/declarations/nullable-context.ts';
import { KEY_FILE } from '../emit/project/assets.ts';
import { EmbeddedResources } from '../emit/project/embedded.ts';
import { experimentalIds } from '../emit/project/experimental.ts';
import { PathClaims } from '../emit/project/files.ts';
import { buildableName, entryPointOf, startupObjectOf } from '../emit/project/project-file.ts';
import { externAliases, isFrameworkFile, reachedModules } from '../emit/referenced.ts';
import type { Context } from '../ir/context.ts';
import { isFrameworkAssembly } from '../metadata/framework.ts';
import type { Module } from '../symbols/module.ts';
import { targetOf } from '../symbols/target.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { entriesOf, entryAt } from './files.ts';
import type { Sdk } from './sdk.ts';

/** No folder of an export has a space in its name but that of the resources. */
const WORK_FOLDER = 'compiler files';
const RESPONSE_FILE = `${WORK_FOLDER}/arguments.rsp`;
const ERROR_LINE = /^(?:(.+?)\((\d+),(\d+)\): )?error ([^\s:]+): (.*)$/gm;
const UNQUOTABLE = /["\p{Cc}\p{Zl}\p{Zp}]|\\$/u;
const LIBRARY = ['-target:library'];
const NO_ENTRY_POINT = /^CS(?:5001|0017|155[568])$/;
const MAX_OUTPUT_BYTES = 1 << 28;

export class Compiler {
  /** Those that the export holds as `.resx`, which only MSBuild can compile. */
  readonly omittedResources = new Set<string>();
  private readonly sdk: Sdk;
  private readonly folder: string;
  private readonly output: string;
  private target: readonly string[];

  /** `sources` are within `folder`, which holds the export. */
  constructor(sdk: Sdk, context: Context, folder: string, sources: readonly string[], keepsVariables: boolean) {
    const { main } = context.system;
    this.sdk = sdk;
    this.folder = folder;
    this.output = `${WORK_FOLDER}/${buildableName(main)}.dll`;
    mkdirSync(join(folder, WORK_FOLDER));
    const entry = entryPointOf(main);
    const startupObject = startupObjectOf(entry);
    this.target = entry ? ['-target:exe', ...(startupObject ? [`-main:${startupObject}`] : [])] : LIBRARY;
    const args = [
      ...'-nologo -nostdlib -unsafe -warn:0 -utf8output -codepage:65001 -preferreduilang:en-US'.split(' '),
      `-out:"${this.output}"`,
      `-optimize${context.compiler.isDebugBuild ? '-' : '+'}`,
      ...(keepsVariables ? ['-debug+', '-debug:embedded'] : []),
      `-langversion:${languageVersionText(context.settings.version)}`,
      ...featuresOf(main).map((feature) => `-features:${feature}`),
      ...(usesNullableAnnotations(context) ? ['-nullable:annotations'] : []),
      ...experimentalIds(context.system).map((id) => `-nowarn:${id}`),
      ...(main.file.identity.publicKey.length > 0 ? ['-publicsign', `-keyfile:${KEY_FILE}`] : []),
      ...this.references(context),
      ...this.resources(main),
      ...sources.map((path) => `"./${path}"`),
    ];
    writeFileSync(join(folder, RESPONSE_FILE), args.join('\n'));
  }

  /** The assembly's bytes, or else the errors. */
  async run(signal: AbortSignal): Promise<Uint8Array | CompileError[]> {
    const { execFile } = process.getBuiltinModule('node:child_process');
    const env = { ...process.env, DOTNET_TieredPGO: '0', DOTNET_gcConcurrent: '0', DOTNET_EnableDiagnostics: '0' };
    const options = { cwd: this.folder, env, signal, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
    const [failure, output] = await new Promise<[Error | null, string]>((done) => {
      const args = [resolve(this.sdk.compiler), '-noconfig', ...this.target, `@${RESPONSE_FILE}`];
      execFile(resolve(this.sdk.dotnet), args, options, (error, out, err) => done([error, out + err]));
    });
    if (failure === null) return new Uint8Array(readFileSync(join(this.folder, this.output)));
    signal.throwIfAborted();
    const errors = Array.from(output.matchAll(ERROR_LINE), ([, file = '', line = 0, column = 0, code, message]) => ({
      file: file.replaceAll('\\', '/').replace(/^\.\//, ''),
      line: Number(line),
      column: Number(column),
      code,
      message,
    }));
    if (errors.length === 0) throw new Error(`the compiler did not finish: ${(output.trim() || failure.message).split('\n')[0]}`);
    if (this.target === LIBRARY || !errors.some(({ code }) => NO_ENTRY_POINT.test(code))) return errors;
    // The comparison then shows that the entry point is gone.
    this.target = LIBRARY;
    return this.run(signal);
  }

  /** By assembly name. The compiler chooses its lowerings by the helpers that it can see, so it gets all of .NET, as a project does. */
  private referencePaths(system: TypeSystem): Map<string, string> {
    const { core, main } = system;
    const reached = reachedModules(system, () => true);
    const pathsOf = (modules: readonly Module[]): Map<string, string> => new Map(modules.map(({ name, file }) => [name, file.path]));
    if (core === main || (core && !core.name.startsWith('System.') && existsSync(core.file.path))) return pathsOf(reached);
    // A framework inside an application is no use to the compiler, and neither is our own description of one.
    const isInstalled = core !== null && existsSync(core.file.path);
    const paths = pathsOf(reached.filter(({ file }) => file.entry !== null && (isInstalled || !isFrameworkFile(system, file))));
    // Where .NET stands in for another framework, its own copy of a package such as System.Memory is the one that fits it.
    const standsIn = targetOf(main).family !== 'core';
    const folder = isInstalled ? dirname(core.file.path) : this.sdk.referencePack;
    for (const entry of entriesOf(folder)) {
      const name = basename(entry, '.dll');
      if (isFrameworkAssembly(name) && name !== main.name && (standsIn || !paths.has(name))) paths.set(name, join(folder, entry));
    }
    return paths;
  }

  private resources(main: Module): string[] {
    const resources = new EmbeddedResources(main, { sources: [], claims: new PathClaims([]), isBare: true });
    resources.add(main.file);
    return resources.files.flatMap(({ path, logicalName, isPrivate }) => {
      if (!path.endsWith('.resx') && !UNQUOTABLE.test(logicalName))
        return `-resource:"${path}","${logicalName}",${isPrivate ? 'private' : 'public'}`;
      this.omittedResources.add(logicalName);
      return [];
    });
  }

  private references({ system }: Context): string[] {
    const aliases = new Map([...externAliases(system)].map(([{ name }, alias]) => [name, alias]));
    return [...this.referencePaths(system)].flatMap(([name, given], i) => {
      let path = resolve(given);
      // A response file has no way to write these, or a path into a container.
      if (!existsSync(path) || UNQUOTABLE.test(path)) {
        path = `${WORK_FOLDER}/reference ${i}`;
        writeFileSync(join(this.folder, path), entryAt(given).read());
      }
      return aliases.has(name) ? [`-r:"${path}"`, `-r:${aliases.get(name)}="${path}"`] : `-r:"${path}"`;
    });
  }
}
