import type { Dependencies } from '../emit/project/references.ts';
import { BuildRecord } from '../library/published/deps-json.ts';
import { entryAt } from './files.ts';

/** What the `.deps.json` and `.runtimeconfig.json` beside an assembly say. */
export function dependenciesOf(input: string): Dependencies {
  return new BuildRecord(entryAt(input)).dependencies();
}
