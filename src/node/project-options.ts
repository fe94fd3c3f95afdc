// What the export of a project needs to know about the disk.

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Dependencies } from '../emit/project/references.ts';
import type { ProjectOptions } from '../library/project-job.ts';
import type { Surroundings } from '../library/published/publication.ts';
import type { Module } from '../symbols/module.ts';
import { targetOf } from '../symbols/target.ts';
import { readAssemblies, realPathOf, statOf } from './files.ts';
import { dependenciesFor, isInNugetCache } from './nuget-cache.ts';
import type { OutputFolder } from './staging.ts';

export interface LayoutOptions extends Pick<ProjectOptions, 'nestedDirectories' | 'regenerate' | 'projects'> {
  /** Where in the output folder the project goes. */
  readonly subfolder?: string;
  /** @internal What is known from the other inputs. */
  readonly planned?: Surroundings & { readonly dependencies?: Dependencies };
}

/** `main` was opened from `input`. */
export function projectOptions(input: string, main: Module, output: OutputFolder, options: LayoutOptions): ProjectOptions {
  const { subfolder = '', nestedDirectories, regenerate, projects, planned } = options;
  const outputs = [output.destination, output.staged].map(realPathOf);
  return {
    nestedDirectories,
    regenerate,
    projects,
    hintPath: (reference) => relative(join(output.destination, subfolder), reference),
    // A build cannot look into a container, and another machine has another cache.
    copyOf: ({ path }) => (existsSync(path) && !isInNugetCache(path) ? null : readAssemblies(path)[0].image.bytes),
    dependencies: planned?.dependencies ?? dependenciesFor(main.file, targetOf(main)),
    surroundings: {
      share: statOf(input)?.isDirectory() ? 'all' : 'known',
      ...planned,
      isOutput: (folder) => outputs.includes(realPathOf(folder)),
    },
  };
}
