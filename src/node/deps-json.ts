// What a build wrote beside an assembly about its dependencies: `NAME.deps.json` and `NAME.runtimeconfig.json`.

import { readFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import type { Dependencies, Package } from '../emit/project/references.ts';
import { entriesOf } from './files.ts';

/** As NuGet allows them, which also makes them safe as folder names. */
const PACKAGE_KEY = /^(\w+(?:[.-]\w+)*)\/(\d[\w.+-]*)$/;
const RUNTIME_PACK = /^runtimepack\.(.+?\.App)\.Runtime\./;
const ASSET_KINDS = ['runtime', 'native', 'runtimeTargets', 'dependencies'];

type Fields = Readonly<Record<string, unknown>>;

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

/** These files are hints, so one that is absent or damaged says nothing. */
function readBeside(input: string, suffix: string): Fields {
  const wanted = (parse(input).name + suffix).toLowerCase();
  const entry = entriesOf(dirname(input)).find((name) => name.toLowerCase() === wanted);
  try {
    return entry === undefined ? {} : fieldsOf(JSON.parse(new TextDecoder().decode(readFileSync(join(dirname(input), entry)))));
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
  const keys = Object.keys(target);
  // The assembly's own entry comes first.
  const direct = new Set(keysOf(keys[0], 'dependencies'));
  const packages = keys.flatMap((key): Package[] => {
    const [, id, version] = PACKAGE_KEY.exec(key) ?? [];
    if (id === undefined || fieldsOf(fieldsOf(libraries)[key]).type !== 'package') return [];
    const isUsed = ASSET_KINDS.some((kind) => keysOf(key, kind).length > 0);
    const files = keysOf(key, 'runtime').filter((path) => !/(^|[\\/])\.\.([\\/]|$)/.test(path));
    return [{ id, version, files, dependencies: keysOf(key, 'dependencies'), isDirect: isUsed && direct.has(id) }];
  });
  return { packages, frameworks: [...configuredFrameworks(input), ...keys.flatMap((key) => RUNTIME_PACK.exec(key)?.[1] ?? [])] };
}
