// The library for Node: `unlower/node`.

export * from '../index.ts';
export { readDotnetApi } from './files.ts';
export type { ExportOptions, FileOptions, RunOptions, SessionOptions, StreamOptions } from './session.ts';
export { openFile, Session } from './session.ts';
export { OutputError, type OutputFolder } from './staging.ts';
