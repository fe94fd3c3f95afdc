// Whether a deployed application links.

import type { CheckResult, LinkProblem } from '../../analysis/answers.ts';
import { type Fault, withPlaces } from '../../analysis/linking/faults.ts';
import { Linker } from '../../analysis/linking/linker.ts';
import { damageNotes } from '../../analysis/scanning.ts';
import { AssemblyFile, type AssemblyName } from '../../metadata/assembly-file.ts';
import { Entry, MemoryArchive } from '../../metadata/containers/archive.ts';
import type { Module } from '../../symbols/module.ts';
import { targetOf } from '../../symbols/target.ts';
import { TypeSystem } from '../../symbols/type-system.ts';
import { assemblyNamed } from '../../xaml/vocabulary.ts';
import { AssemblyFolder } from '../inputs.ts';
import { CoreDeployment } from './core.ts';
import { assemblyUnder, type Deployment, type Machine, type Site } from './deployment.ts';
import { NetFrameworkDeployment } from './net-framework.ts';

const CORE_LIBRARIES = ['System.Private.CoreLib', 'mscorlib'];
/** What an application keeps for other systems or for compilers is loaded only through its own folder. */
const SUBFOLDER = /(^|[\\/])(runtimes[\\/].+|refs?|refint)[\\/][^\\/]+$/;
const SHARED_FRAMEWORK = /^Microsoft\.\w+\.App$/;
const ORDER: readonly LinkProblem['problem'][] = ['missing', 'unimplemented', 'incompatible', 'inaccessible'];

function hasBeside({ file: { entry } }: Module, suffix: string): boolean {
  return entry?.sibling(entry.stem + suffix) != null;
}

/** The programs in a folder, each of which has a configuration of its own. Without any, one assembly stands for all. */
function mainsAmong(modules: readonly Module[]): Module[] {
  const isOldProgram = (module: Module): boolean => module.file.cli.entryPoint !== 0 && targetOf(module).family === 'framework';
  const programs = [modules.filter((module) => hasBeside(module, '.runtimeconfig.json')), modules.filter(isOldProgram)].find(
    ({ length }) => length > 0,
  );
  const library = modules.find((module) => hasBeside(module, '.deps.json') || hasBeside(module, '.dll.config'));
  const built = ['core', 'framework'].map((family) => modules.find((module) => targetOf(module).family === family));
  return programs ?? [library ?? built.find(Boolean) ?? modules[0]];
}

/** A `.runtimeconfig.json` stands for a program of its name, which cannot start without its assembly. */
function lostPrograms(modules: readonly Module[]): LinkProblem[] {
  const { entry } = modules[0].file;
  if (entry === null) return [];
  return entry.archive.childrenOf(entry.folder).flatMap((fileName): LinkProblem | [] => {
    const name = /^(.+)\.runtimeconfig\.json$/i.exec(fileName)?.[1];
    if (name === undefined || SHARED_FRAMEWORK.test(name)) return [];
    const isThere = entry.sibling(`${name}.dll`) !== null;
    if (isThere ? assemblyUnder({ entry }, `${name}.dll`) : entry.sibling(`${name}.exe`)) return [];
    const reason = `${fileName} is there, and ${name}.dll is ${isThere ? 'damaged' : 'not'}`;
    return { problem: 'missing', kind: 'assembly', name, assembly: name, reason, places: [] };
  });
}

class Check {
  /** The names of the assemblies, by path. */
  readonly checked = new Map<string, string>();
  readonly frameworks = new Set<string>();
  readonly notes = new Set<string>();
  readonly faults: Fault[] = [];
  readonly unconfirmed = new Set<string>();
  private readonly machine: Machine;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** What no program in the folder is known to load is checked as a plug-in of the first. */
  folder(modules: readonly Module[]): void {
    const runs = mainsAmong(modules).map((main) => ({ main, check: this.checker(main, modules) }));
    const seen = new Set(runs.flatMap(({ main, check }) => check([main.name])));
    runs[0].check(modules.map(({ name }) => name).filter((name) => !seen.has(name)));
  }

  private siteOf(main: Module, modules: readonly Module[]): Site {
    const { file, system } = main;
    const entry = file.entry ?? new Entry(new MemoryArchive([]), file.path);
    const given = new Map(modules.map((module) => [module.file.entry?.name, module.file]));
    const folder = new AssemblyFolder(entry.archive, entry.folder, (each) => given.get(each.name) ?? AssemblyFile.at(each));
    return {
      main: file,
      entry,
      folder,
      target: targetOf(main),
      machine: this.machine,
      lookAnywhere: (name) => system.resolver.resolve(name, file),
    };
  }

  /** Gives a function that checks assemblies by name, with all of the application's own that they lead to, and tells their names. */
  private checker(main: Module, modules: readonly Module[]): (names: readonly string[]) => string[] {
    const site = this.siteOf(main, modules);
    const deployment: Deployment = site.target.family === 'framework' ? new NetFrameworkDeployment(site) : new CoreDeployment(site);
    for (const label of deployment.frameworks) this.frameworks.add(label);
    for (const note of deployment.notes) this.notes.add(note);
    const files = new Map<string, AssemblyFile | null>();
    const resolve = (reference: AssemblyName): AssemblyFile | null => {
      const key = reference.name.toLowerCase();
      if (!files.has(key)) files.set(key, deployment.resolve(reference) ?? (key === main.name.toLowerCase() ? main.file : null));
      return files.get(key) ?? null;
    };
    // Every other assembly's `object` and `int` must be those of one library.
    const core = CORE_LIBRARIES.slice(site.target.family === 'framework' ? 1 : 0).map((name) => deployment.resolve(assemblyNamed(name)));
    const root = core.find((file) => file?.references().length === 0) ?? resolve(main.file.identity) ?? main.file;
    files.set(root.identity.name.toLowerCase(), root);
    const system = new TypeSystem(root, { resolve });
    const done = new Set<AssemblyFile>();

    return (names) => {
      const pending = new Set([...names, ...deployment.declared].map((name) => resolve(assemblyNamed(name))));
      for (const file of pending) {
        if (file === null || done.has(file) || !(deployment.isOwn(file) || file === main.file)) continue;
        done.add(file);
        this.link(system.moduleOf(file), deployment);
        for (const reference of file.references()) pending.add(resolve(reference));
      }
      return [...done].map(({ identity }) => identity.name);
    };
  }

  private link(module: Module, deployment: Deployment): void {
    const linker = new Linker(module, deployment);
    this.checked.set(module.file.path, module.name);
    for (const fault of linker.faults()) this.faults.push(fault);
    for (const name of linker.unconfirmed) this.unconfirmed.add(name);
    for (const note of damageNotes(module)) this.notes.add(note);
  }
}

/** Each folder that the modules are in is one deployment. */
export function checkModules(modules: readonly Module[], machine: Machine): CheckResult {
  const folders = new Map<string, Module[]>();
  const upper = modules.filter(({ file }) => !SUBFOLDER.test(file.entry?.name ?? ''));
  for (const module of upper.length > 0 ? upper : modules) {
    const key = module.file.path.replace(/[^\\/]*$/, '');
    if (!folders.get(key)?.push(module)) folders.set(key, [module]);
  }
  const check = new Check(machine);
  const hasProgram = (inFolder: readonly Module[]): boolean => inFolder.some(({ file }) => file.cli.entryPoint !== 0);
  for (const inFolder of [...folders.values()].filter(hasProgram)) check.folder(inFolder);
  // A solution's class library is checked with the programs that use it.
  const used = new Set(check.checked.values());
  for (const inFolder of folders.values())
    if (!hasProgram(inFolder) && !inFolder.every(({ name }) => used.has(name))) check.folder(inFolder);

  const rank = ({ problem, kind }: LinkProblem): number => (kind === 'assembly' ? -1 : ORDER.indexOf(problem));
  // Where a program is given, it alone is asked about.
  const lost = [...folders.values()].flatMap((inFolder) => (inFolder.length === 1 && hasProgram(inFolder) ? [] : lostPrograms(inFolder)));
  const problems = [...lost, ...withPlaces(check.faults)].sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
  const unconfirmed = [...check.unconfirmed].sort().join(', ');
  const notes = [...check.notes, ...(unconfirmed ? [`some uses of these could not be confirmed: ${unconfirmed}`] : [])];
  return { checked: [...check.checked.keys()], frameworks: [...check.frameworks], problems, notes };
}
