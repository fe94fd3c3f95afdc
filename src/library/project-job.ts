import type { Asset } from '../emit/project/assets.ts';
import { withDesignerFiles } from '../emit/project/designer.ts';
import { ASSEMBLY_INFO_PATH, HELPERS_PATH, PathClaims, projectFiles, safeFileName } from '../emit/project/files.ts';
import { Generators } from '../emit/project/generators.ts';
import { type ProjectPlan, projectFile } from '../emit/project/project-file.ts';
import type { Dependencies, Package } from '../emit/project/references.ts';
import { WpfProject } from '../emit/project/wpf.ts';
import { isFrameworkFile } from '../emit/referenced.ts';
import { Layout } from '../emit/units.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { targetOf } from '../symbols/target.ts';
import { assemblyNamed } from '../xaml/vocabulary.ts';
import type { Engine } from './engine.ts';
import { Job, typesTask } from './jobs.ts';
import { PublishedFolder } from './published/folder.ts';
import { packageDependencies } from './published/nuspec.ts';
import { PublishedFiles, type Surroundings } from './published/publication.ts';
import type { OutputPart, Piece, Report, Task, Work } from './tasks.ts';

/** No namespace's folder can have this name. */
const REFERENCE_FOLDER = 'Referenced assemblies';

export interface ProjectOptions {
  /** A folder for each part of a namespace, in place of one for the whole name. */
  readonly nestedDirectories?: boolean;
  /** Leaves out what the SDK's regex, logging, `LibraryImport` and JSON generators wrote, for them to write again. */
  readonly regenerate?: boolean;
  /** How the project file reaches a reference. The default is the path that the reference was opened by. */
  readonly hintPath?: (path: string) => string;
  /** The other projects that it refers to: their paths from its own folder, by assembly name. */
  readonly projects?: ReadonlyMap<string, string>;
  /** The packages and shared frameworks that the original was built with. */
  readonly dependencies?: Dependencies;
  /** `false` leaves WPF's BAML binary, and its generated code among the sources. */
  readonly xaml?: boolean;
  /** @internal The bytes of a reference that must be copied into the project, or null for one that can stay where it is. */
  readonly copyOf?: (file: AssemblyFile) => Uint8Array | null;
  /** @internal */
  readonly surroundings?: Surroundings;
  /** @internal For the compiler alone: each type is in one file, and nothing beside the assembly is read. */
  readonly isBare?: boolean;
}

function planOf(
  { context, system: { main } }: Engine,
  { nestedDirectories = false, regenerate = false, xaml, isBare = false }: ProjectOptions,
): ProjectPlan {
  const generators = new Generators(main, regenerate);
  const plain = projectFiles(context, nestedDirectories, (def) => !generators.isOutput(def));
  const wpf = xaml === false || isBare ? null : WpfProject.of(main, plain);
  const whole = (wpf?.sources ?? plain).map((file) => generators.trimmed(file));
  const claims = new PathClaims([ASSEMBLY_INFO_PATH, HELPERS_PATH, ...[...whole, ...(wpf?.assets ?? [])].map(({ path }) => path)]);
  const sources = isBare || context.settings.isLoweredView ? whole : withDesignerFiles(main, whole, claims);
  return { sources, claims, generators, wpf, isBare };
}

export class ProjectJob extends Job {
  /** Known once the job is finished. */
  projectPath = '';
  private readonly options: ProjectOptions;
  private readonly plan: ProjectPlan;
  private readonly copies: Asset[] = [];
  private readonly notes: string[] = [];
  private published: PublishedFiles | null = null;
  private project: ReturnType<typeof projectFile> | undefined;

  constructor(engine: Engine, options: ProjectOptions) {
    const plan = planOf(engine, options);
    const header: Task = { work: { kind: 'header', imports: [], layout: Layout.File }, path: ASSEMBLY_INFO_PATH, weight: 1 };
    super(engine, [header, ...plan.sources.map(({ path, types, ...part }) => typesTask(types, Layout.File, path, part))], null);
    this.options = options;
    this.plan = plan;
  }

  override get report(): Report {
    const report = super.report;
    const { failures = [], notes = [] } = this.plan.wpf ?? {};
    return { ...report, failures: [...report.failures, ...failures], notes: [...report.notes, ...notes, ...this.notes] };
  }

  /** The work behind each C# file, once the job is finished. One that came to nothing has no file. */
  get sources(): ReadonlyMap<string, Work> {
    return new Map(this.tasks.map(({ path, work }) => [path, work])).set(HELPERS_PATH, this.helpersWork(Layout.File));
  }

  override anticipate(): ReturnType<typeof projectFile> {
    if (this.project) return this.project;
    const { system, context } = this.engine;
    const { projects, surroundings = {}, isBare } = this.options;
    const { entry } = system.main.file;
    const replaced = this.options.dependencies?.packages.flatMap(({ id, isReplaced }) => (isReplaced ? id : []));
    const published = entry && !isBare ? new PublishedFiles(system, entry, { ...surroundings, replaced }) : null;
    this.published = published;
    let dependencies = this.options.dependencies ?? published?.record.dependencies();
    if (entry && dependencies?.packages.length === 0) {
      // A package that was opened too may be in no feed, so its assembly is referred to as a file.
      const isOpen = ({ id }: Package): boolean => {
        const file = system.resolver.resolve(assemblyNamed(id), system.main.file);
        return file !== null && !isFrameworkFile(system, file);
      };
      dependencies = { ...dependencies, packages: packageDependencies(entry, targetOf(system.main)).filter((used) => !isOpen(used)) };
    }
    const hintPath = (file: AssemblyFile): string => this.hintPath(file);
    this.project = projectFile(context, this.plan, { hintPath, projects, dependencies }, published);
    this.notes.push(...(published?.notes ?? []), ...this.project.notes);
    return this.project;
  }

  accept({ path }: Task, piece: Piece): OutputPart[] {
    return this.note(piece) === '' ? [] : [{ path, content: piece.text }];
  }

  finish(): OutputPart[] {
    const helpers = this.helpersText(Layout.File);
    const project = this.anticipate();
    this.projectPath = project.path;
    const assets = [...project.assets, ...this.copies].map(({ path, content }) =>
      this.published?.privateContents.has(content) ? { path, content, isPrivate: true } : { path, content },
    );
    return [
      ...(helpers === '' ? [] : [{ path: HELPERS_PATH, content: helpers }]),
      ...assets,
      { path: project.path, content: project.text(this.report.failures) },
    ];
  }

  /** A copy takes its satellites along, which the build looks for beside it. */
  private hintPath(file: AssemblyFile): string {
    const content = this.options.copyOf?.(file);
    if (!content) return this.options.hintPath?.(file.path) ?? file.path;
    const { name } = file.identity;
    const path = this.plan.claims.takeNear(`${REFERENCE_FOLDER}/${safeFileName(name)}.dll`);
    this.copies.push({ path, content });
    const folder = file.entry && new PublishedFolder(file.entry);
    for (const satellite of folder?.satellitePaths(name) ?? []) {
      const target = `${REFERENCE_FOLDER}/${satellite.split('/').map(safeFileName).join('/')}`;
      try {
        if (folder && this.plan.claims.take(target)) this.copies.push({ path: target, content: folder.read(satellite) });
      } catch (error) {
        if (!(error instanceof BadImageError)) throw error;
        this.notes.push(`left out (${error.message}): ${satellite}`);
      }
    }
    return path;
  }
}
