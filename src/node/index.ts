// The library for Node: `unlower/node`.

export type { CompileError, DeclarationChange, MethodVerdict, Verdict } from '../analysis/verdicts.ts';
export * from '../index.ts';
export { SdkError } from '../library/errors.ts';
export { readDotnetApi } from './files.ts';
export type { Located, LocatedAssembly, LocateOptions } from './locate.ts';
export type { ExportOptions, ExportReport, FileOptions, RunOptions, SessionOptions, StreamOptions, WriteOptions } from './session.ts';
export { openFile, Session } from './session.ts';
export { OutputError, type OutputFolder } from './staging.ts';
export type { Verification, VerifyOptions } from './verify.ts';
