// ILSpy's decompiler settings, from -ds, --ilspy-settingsfile, --no-dead-code and --no-dead-stores.

import type { Construct } from '../csharp/settings.ts';
import { OptionError } from '../library/errors.ts';
import { decodeText } from '../library/text.ts';
import { elementsNamed, xmlRoot } from '../library/xml.ts';
import { readInput } from '../node/files.ts';
import type { DecompileOptions } from './arguments.ts';
import { opening } from './inputs.ts';
import { tell } from './terminal.ts';

/** The construct that each setting switches off when it is false. */
export const COUNTERPARTS: Readonly<Record<string, Construct>> = {
  AnonymousMethods: 'closures',
  AnonymousTypes: 'anonymous-types',
  AsyncAwait: 'async',
  AutomaticEvents: 'events',
  AutomaticProperties: 'auto-properties',
  Dynamic: 'dynamic',
  ExpandParamsArguments: 'params',
  ExpressionTrees: 'trees',
  ExtensionMembers: 'extension-blocks',
  ExtensionMethods: 'extensions',
  ForEachStatement: 'foreach',
  LiftNullables: 'lifted',
  LocalFunctions: 'local-functions',
  LockStatement: 'lock',
  NamedArguments: 'arguments',
  NullPropagation: 'conditional-access',
  ObjectOrCollectionInitializers: 'initializers',
  OptionalArguments: 'arguments',
  PatternMatching: 'patterns',
  QueryExpressions: 'queries',
  Ranges: 'ranges',
  RecordClasses: 'records',
  RecordStructs: 'records',
  StringConcat: 'concat',
  StringInterpolation: 'interpolation',
  SwitchStatementOnString: 'string-switch',
  TupleTypes: 'tuples',
  UsePrimaryConstructorSyntax: 'primary-constructors',
  UsingStatement: 'using',
  YieldReturn: 'iterators',
};
const NESTED_DIRECTORIES = 'UseNestedDirectoriesForNamespaces';

type Setting = [name: string, value: string];

function settingsInFile(path: string): Setting[] {
  const root = xmlRoot(decodeText(readInput(path)));
  if (root?.name !== 'ILSpy') throw new Error('it is not a settings file of ILSpy');
  return elementsNamed(root, 'DecompilerSettings').flatMap(({ attributes }) => Object.entries(attributes));
}

function parseSetting(text: string): Setting {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new OptionError(`-ds takes Name=value, as in AsyncAwait=false, and not ${text}`);
  return [name.trim(), value];
}

function isOn([name, value]: Setting): boolean {
  const word = value.trim().toLowerCase();
  if (word !== 'true' && word !== 'false') throw new OptionError(`the setting ${name} is true or false, and not ${value}`);
  return word === 'true';
}

/** `-ds` overrides the file. The settings that have no counterpart are named. */
export function withIlspySettings(options: DecompileOptions): DecompileOptions {
  const { decompilerSetting = [], ilspySettingsfile: file, deadCode, deadStores } = options;
  const given = [...(file === undefined ? [] : opening(file, settingsInFile)), ...decompilerSetting.map(parseSetting)];
  const latest = new Map(given.map((setting) => [setting[0].toLowerCase(), setting]));
  const take = (name: string): boolean | undefined => {
    const setting = latest.get(name.toLowerCase());
    latest.delete(name.toLowerCase());
    return setting && isOn(setting);
  };
  const avoided = Object.entries(COUNTERPARTS).flatMap(([name, construct]) => (take(name) === false ? construct : []));
  const nestedDirectories = take(NESTED_DIRECTORIES) || options.nestedDirectories;
  const removes = [take('RemoveDeadCode'), take('RemoveDeadStores'), !deadCode, !deadStores];
  const ignored = [...latest.values()].map(([name]) => name);
  if (ignored.length > 0) tell(`note: ignored, for want of a counterpart: ${ignored.join(', ')}`);
  return { ...options, avoided, nestedDirectories, simplify: options.simplify || removes.includes(true) };
}
