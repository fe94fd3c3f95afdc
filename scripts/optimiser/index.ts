// A run is over before V8 has optimised most of the engine, and until then it inlines nothing and iterates arrays the slow way.
// This build step does that much ahead of time, so that the source can keep its small functions and `for…of`.

import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import type * as ts from 'typescript/ast';
import { API } from 'typescript/sync';
import { Facts } from './facts.ts';
import { Inlinable } from './inlinable.ts';
import { Unit } from './links.ts';
import { Rewriter } from './rewriter.ts';

/** The new text, still TypeScript, of each file of a project whose path `isSubject` accepts. */
export function optimise(tsconfig: string, isSubject: (path: string) => boolean): Map<string, string> {
  const api = new API();
  try {
    const [{ program, checker }] = api.createSnapshot({ openProjects: [resolve(tsconfig)] }).getProjects();
    const files = program.getRootFileNames().map((name) => program.getSourceFile(name) as ts.SourceFile);
    const subjects = files.filter(({ fileName }) => isSubject(resolve(fileName)));
    const facts = new Facts(checker, subjects, files);
    const units = new Map(subjects.map((file, i) => [file, new Unit(file, i)]));
    const byPath = new Map(Array.from(units.values(), (unit) => [resolve(unit.file.fileName), unit]));
    for (const unit of units.values()) unit.findDependencies(byPath);
    const project = { facts, inlinable: new Inlinable(facts), units };
    const texts = Array.from(units.values(), (unit) => new Rewriter(project, unit).write(unit.file));
    return new Map(Array.from(byPath, ([path, unit], i) => [path, `${texts[i]}\n${unit.declarations}`]));
  } finally {
    api.close();
  }
}

/** Has esbuild read these texts in place of the files. */
export function withTexts(texts: ReadonlyMap<string, string>): Plugin {
  return {
    name: 'optimised',
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => (texts.has(path) ? { contents: texts.get(path), loader: 'ts' } : undefined));
    },
  };
}
