// The library. It does no I/O and runs wherever JavaScript does; `unlower/node` adds files and threads.

export * from './analysis/answers.ts';
export type { Findings, NotableString, Reach } from './analysis/findings.ts';
export type * from './analysis/trace/answers.ts';
export { CONSTRUCTS } from './csharp/settings.ts';
export type { Failure } from './emit/units.ts';
export type { Decompiler, ProjectResult, TextResult, TypeInfo, TypeKindName, XamlResult } from './library/decompiler.ts';
export { LookupError, NotesError, OptionError } from './library/errors.ts';
export { diff, findings, search, usages } from './library/explore.ts';
export type { Palette } from './library/highlight.ts';
export type { AssemblyInfo } from './library/info.ts';
export type { Selection } from './library/jobs.ts';
export { check, usedBy } from './library/linking.ts';
export { type NotedAssemblies, type NotesOptions, withNotes } from './library/notebook/notebook.ts';
export { type DecompilerOptions, open, openAll } from './library/open.ts';
export type { ProjectOptions } from './library/project-job.ts';
export type { Progress, SearchListener } from './library/questions.ts';
export type { Resource } from './library/resources.ts';
export type { StyleOptions } from './library/style.ts';
export type { OutputPart, Report } from './library/tasks.ts';
export { trace } from './library/trace.ts';
export { BadImageError } from './metadata/blob.ts';
export type { NoteStatus } from './notes/settle.ts';
