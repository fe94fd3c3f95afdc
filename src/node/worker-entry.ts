import { loadProgram } from './code-cache.ts';

loadProgram<{ serve(): Promise<void> }>(import.meta.dirname, require).exports.serve();
