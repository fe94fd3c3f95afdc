import { dirname } from 'node:path';
import type { Decompiler } from '../library/decompiler.ts';
import { frameworkOf } from '../library/linking.ts';
import { type LocateOptions, projectAmong } from './locate.ts';

/** What gives the two versions of `--used-by` their meaning. `input` is what the application was opened from. */
export function upgradeContext(input: string, application: readonly Decompiler[]): LocateOptions {
  const project = projectAmong([input]);
  return { ...(project ? { project } : { applicationFolder: dirname(application[0].path) }), preferredFramework: frameworkOf(application) };
}
