// What a build wrote beside an assembly about its dependencies: `NAME.deps.json` and `NAME.runtimeconfig.json`.

import { dirname, join, parse } from 'node:path';
import type { Dependencies, Package } from '../emit/project/references.ts';
import { type Fields, fieldsOf, parseJson } from '../library/json.ts';
import { entriesOf, readInput, realPathOf } from './files.ts';

/** As NuGet allows them, which also makes them safe as folder names. */
const PACKAGE_KEY = /^(\w+(?:[.-]\w+)*)\/(\d[\w.+-]*)$/;
const RUNTIME_PACK = /^runtimepack\.(.+?\.App)\.Runtime\./;
const ASSET_KINDS = ['runtime', 'native', 'runtimeTargets', 'dependencies'];

/** These files are hints, so one that is absent or damaged says nothing. For a link, they may be beside its target. */
function readBeside(input: string, suffix: string): Fields {
  const [path] = [...new Set([input, realPathOf(input)])].flatMap((file) => {
    const wanted = (parse(file).name + suffix).toLowerCase();
    return entriesOf(dirname(file)).flatMap((name) => (name.toLowerCase() === wanted ? join(dirname(file), name) : []));
  });
  try {
    return path === undefined ? {} : parseJson(readInput(path));
  } catch {
    return {};
  }
}

function configuredFrameworks(input: string): string[] {
  const { framework, frameworks, includedFrameworks } = fieldsOf(readBeside(input, '.runtimeconfig.json').runtimeOptions);
  const names = [framework, frameworks, includedFrameworks].flat().map((entry) => fieldsOf(entry).name);
  return names.filter((name) => typeof name === 'string');
}

/** A package's files are under `ID/VERSION/`, in lower case, in NuGet's folder of packages. */
export function dependenciesOf(input: string): Dependencies {
  const { runtimeTarget, targets, libraries } = readBeside(input, '.deps.json');
  const target = fieldsOf(fieldsOf(targets)[String(fieldsOf(runtimeTarget).name)]);
  const keysOf = (key: string, part: string): string[] => Object.keys(fieldsOf(fieldsOf(target[key])[part]));
  const keys = Object.keys(target).sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
  const typeOf = (key: string): unknown => fieldsOf(fieldsOf(libraries)[key]).type;
  // The assembly's own entry is the project that nothing depends on.
  const used = new Set(keys.flatMap((key) => keysOf(key, 'dependencies')));
  const own = keys.filter((key) => typeOf(key) !== 'package' && !used.has(key.split('/')[0]));
  const direct = new Set(own.flatMap((key) => keysOf(key, 'dependencies')));
  const packages = keys.flatMap((key): Package[] => {
    const [, id, version] = PACKAGE_KEY.exec(key) ?? [];
    if (id === undefined || typeOf(key) !== 'package') return [];
    const isUsed = ASSET_KINDS.some((kind) => keysOf(key, kind).length > 0);
    const files = keysOf(key, 'runtime').filter((path) => !/(^|[\\/])\.\.([\\/]|$)/.test(path));
    return [{ id, version, files, dependencies: keysOf(key, 'dependencies'), isDirect: isUsed && direct.has(id) }];
  });
  return { packages, frameworks: [...configuredFrameworks(input), ...keys.flatMap((key) => RUNTIME_PACK.exec(key)?.[1] ?? [])] };
}
