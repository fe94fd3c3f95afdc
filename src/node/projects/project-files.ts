// From a project, a solution or a folder that has one, to the project files that it means.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ASSEMBLY_FILE } from '../../library/inputs.ts';
import { elementsNamed, xmlRoot } from '../../library/xml.ts';
import { entriesOf, statOf } from '../files.ts';

const PROJECT_FILE = /\.(cs|fs|vb)proj$/i;
const SOLUTION_FILE = /\.slnx?$/i;
const SOLUTION_ENTRY = /^\s*Project\("[^"]*"\)\s*=\s*"[^"]*"\s*,\s*"([^"]*)"/gm;

export function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** MSBuild's files may have either slash on any platform. */
export function pathFrom(folder: string, written: string): string {
  return resolve(folder, written.replaceAll('\\', '/'));
}

function projectsOfSolution(path: string): string[] {
  const text = readText(path);
  const listed = /x$/i.test(path)
    ? elementsNamed(xmlRoot(text), 'Project').map(({ attributes }) => attributes.Path ?? '')
    : Array.from(text.matchAll(SOLUTION_ENTRY), (match) => match[1]);
  return listed.filter((entry) => PROJECT_FILE.test(entry)).map((entry) => pathFrom(dirname(path), entry));
}

/** A folder's solutions, or else its projects. One that has assemblies of its own is a folder of assemblies. */
function filesIn(folder: string): string[] {
  const names = entriesOf(folder).sort();
  const filesLike = (pattern: RegExp): string[] =>
    names.flatMap((name) => (pattern.test(name) && statOf(join(folder, name))?.isFile() ? join(folder, name) : []));
  const solutions = filesLike(SOLUTION_FILE);
  const found = solutions.length > 0 ? solutions : filesLike(PROJECT_FILE);
  return found.length > 0 && filesLike(ASSEMBLY_FILE).length === 0 ? found : [];
}

/** The project and solution files that a path stands for. None for any other input. */
export function buildFilesAt(path: string): string[] {
  if (statOf(path)?.isDirectory()) return filesIn(path);
  return (PROJECT_FILE.test(path) || SOLUTION_FILE.test(path)) && existsSync(path) ? [path] : [];
}

export function projectFilesOf(buildFiles: readonly string[]): string[] {
  return [...new Set(buildFiles.flatMap((file) => (SOLUTION_FILE.test(file) ? projectsOfSolution(file) : resolve(file))))];
}

/** A folder and those that hold it, nearest first. */
export function foldersAround(folder: string): string[] {
  const whole = resolve(folder);
  return dirname(whole) === whole ? [whole] : [whole, ...foldersAround(dirname(whole))];
}

/** Of the nearest project or solution that a folder lies in. */
export function buildFilesAround(folder: string): string[] {
  for (const around of foldersAround(folder)) {
    const files = filesIn(around);
    if (files.length > 0) return files;
  }
  return [];
}
