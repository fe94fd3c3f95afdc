import { join } from 'node:path';

/** Tests and scripts are run from the project's root. */
export const ROOT = process.cwd();
export const CACHE = join(ROOT, '.cache');
export const SAMPLE = join(ROOT, 'samples', 'Sample.dll');
export const COMMAND = join(ROOT, 'dist', 'unlower.cjs');
