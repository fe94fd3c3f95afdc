// Questions about how an application and its libraries fit together. They read IL and tables, and decompile nothing.

import type { CheckResult, DiffOptions, UpgradeBreak, UpgradeResult } from '../analysis/answers.ts';
import { assessUpgrade } from '../analysis/upgrade/upgrade.ts';
import { moniker } from '../emit/project/frameworks.ts';
import { projectTarget } from '../symbols/target.ts';
import type { Decompiler } from './decompiler.ts';
import { checkModules } from './deployment/check.ts';
import { NO_MACHINE } from './deployment/deployment.ts';
import { modulesOf, originalsOf, ownAmong } from './explore.ts';
import { frameworksOf, serves } from './package-frameworks.ts';

/** The target framework of an application's first assembly, as in `net8.0`. */
export function frameworkOf(application: readonly Decompiler[]): string {
  const [main] = modulesOf(application);
  const platform = main.assembly.attribute('System.Runtime.Versioning.TargetPlatformAttribute')?.firstString?.toLowerCase();
  return moniker(projectTarget(main), platform ?? '');
}

/** What going from one version of a library to another does to an application. With `api`, only what breaks. */
export function usedBy(
  before: readonly Decompiler[],
  after: readonly Decompiler[],
  application: readonly Decompiler[],
  { api = false }: DiffOptions = {},
): UpgradeResult {
  const result = assessUpgrade({
    before: originalsOf(ownAmong(before)),
    after: originalsOf(ownAmong(after)),
    application: originalsOf(ownAmong(application)),
    dependencies: application.flatMap((assembly) => (assembly.isDependency ? originalsOf([assembly]) : [])),
    api,
  });
  const [framework, builds, { name }] = [frameworkOf(application), frameworksOf(after), after[0]];
  if (builds.length === 0 || serves(builds, framework) || !serves(frameworksOf(before), framework)) return result;
  const reason = `it has no build for ${framework}, only for ${builds.join(', ')}`;
  const dropped: UpgradeBreak = { when: 'run', kind: 'assembly', name, assembly: name, reason, places: [] };
  return { ...result, breaks: [dropped, ...result.breaks] };
}

/** Whether the assemblies of a deployed application link. It knows of no installed .NET, so it confirms no use of that. */
export function check(assemblies: readonly Decompiler[]): CheckResult {
  return checkModules(originalsOf(ownAmong(assemblies)), NO_MACHINE);
}
