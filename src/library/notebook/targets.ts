// From what a user points at, by its present name, to the subjects of notes.

import { ownerOfStorage } from '../../analysis/authors.ts';
import { type Declared, displayName, symbolAt } from '../../analysis/describe.ts';
import { accessorsOf } from '../../analysis/member-usages.ts';
import { explicitlyImplemented } from '../../notes/families.ts';
import { originalOf, overlayOf } from '../../notes/overlay.ts';
import { ownTypeParameters, type Subject, SubjectIndex } from '../../notes/subjects.ts';
import { raiseMethod } from '../../raise/pipeline.ts';
import { type KeyedVariable, keyedVariables } from '../../raise/variables/noted-names.ts';
import { documentationId } from '../../symbols/doc-ids.ts';
import { Field, Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { Decompiler } from '../decompiler.ts';
import { LookupError } from '../errors.ts';
import { modulesOf } from '../explore.ts';
import { ambiguous } from '../lookup.ts';
import { findAmong } from '../lookup-among.ts';

/** `part` is the name of one of the declaration's parameters, type parameters or variables, as the C# shows it. */
export type Target = { readonly namespace: string } | { readonly assembly: Decompiler; readonly token: number; readonly part?: string };

/** The original names of the namespaces that now have this one, or else of the one that first had it. */
function namespacesCalled(module: Module, name: string): string[] {
  const original = originalOf(module);
  const names = overlayOf(module.system)?.namesIn(original);
  const all = [...SubjectIndex.of(original).namespaces];
  const present = all.filter((namespace) => (names?.namespace(namespace) ?? namespace) === name);
  return present.length > 0 ? present : all.filter((namespace) => namespace === name);
}

/** `name` is as for `-t` and `-m`, or a namespace, which may be written `N:Shop`. Throws a `LookupError` unless it means one thing. */
export function findTarget(assemblies: readonly Decompiler[], name: string, part?: string): Target {
  const modules = modulesOf(assemblies);
  const namespace = name.replace(/^N:/, '');
  const isNamespace = part === undefined && modules.some((module) => namespacesCalled(module, namespace).length > 0);
  if (isNamespace && name !== namespace) return { namespace };
  let symbols: Declared[];
  try {
    symbols = findAmong(modules, name);
  } catch (error) {
    if (isNamespace && error instanceof LookupError && !error.isAmbiguous) return { namespace };
    throw error;
  }
  const [symbol] = symbols;
  if (isNamespace) throw ambiguous(name, [`N:${namespace}`, ...symbols.map(documentationId)]);
  const idOf = (each: Declared): string =>
    `${documentationId(each)} (0x${each.token.toString(16).padStart(8, '0')} in ${each.module.name})`;
  if (symbols.length > 1) throw ambiguous(name, symbols.map(idOf));
  return { assembly: assemblies[modules.indexOf(symbol.module)], token: symbol.token, part };
}

/** None for a method that cannot be decompiled. */
export function variablesOf(assembly: Decompiler, token: number): readonly KeyedVariable[] {
  const { engine } = assembly.engine.style.naming ? assembly : assembly.withNaming({ notes: new Map() });
  try {
    return keyedVariables(raiseMethod(symbolAt(engine.system.main, token) as Method, engine.context));
  } catch {
    return [];
  }
}

/** What gives a symbol its name: a constructor's type, an accessor's property, an explicit implementation's interface member. */
export function namegiverOf(symbol: Declared): Declared {
  if (symbol instanceof Method && (symbol.isConstructor || symbol.isStaticConstructor)) return symbol.declaring;
  if (symbol instanceof Field) return ownerOfStorage(symbol) ?? symbol;
  const method = explicitlyImplemented(symbol)?.definition ?? (symbol instanceof Method ? symbol : null);
  return method?.association ?? method ?? symbol;
}

/** A record's parameter and its property are one declaration. */
function positionalProperty({ isConstructor, declaring }: Method, name: string): Declared | undefined {
  const isPositional = ({ isCompilerGenerated, parameters }: Method): boolean =>
    isCompilerGenerated && parameters.some((each) => each.name === name);
  return isConstructor && declaring.methodsNamed('Deconstruct').some(isPositional) ? declaring.membersNamed(name)[0] : undefined;
}

/** Every variable of that name, where the scopes of several are apart. */
function partsOf(assembly: Decompiler, shown: Declared, part: string, inGroup: (symbol: Declared) => Declared): Subject[] {
  const name = part.replace(/^@/, '');
  const generic = shown instanceof Method || shown instanceof TypeDef ? ownTypeParameters(shown) : [];
  const index = generic.findIndex((parameter) => parameter.name === name);
  if (index >= 0) return [{ kind: 'type parameter', symbol: inGroup(shown) as Method | TypeDef, index }];
  const constructors = shown instanceof TypeDef ? shown.methods.filter((method) => method.isConstructor || method.isStaticConstructor) : [];
  const methods = !(shown instanceof TypeDef) ? accessorsOf(shown) : shown.isDelegate ? shown.methodsNamed('Invoke') : constructors;
  for (const method of methods) {
    const parameter = method.parameters.find((each) => (each.name || `arg${each.index}`) === name);
    const property = parameter && positionalProperty(method, name);
    if (property) return [{ kind: 'declaration', symbol: inGroup(property) }];
    if (parameter) return [{ kind: 'parameter', symbol: inGroup(method) as Method, index: parameter.index }];
  }
  // The variables of a field's initializer are in each constructor, and must be the same in all.
  const homes = shown instanceof Method && shown.isConstructor ? shown.declaring.methodsNamed('.ctor') : methods;
  const variables = homes.flatMap((method) =>
    method.hasBody ? variablesOf(assembly, method.token).map((each) => ({ method, ...each })) : [],
  );
  const found = variables.filter(({ local }) => local.name === name);
  if (found.length > 0) return found.map(({ method, key }) => ({ kind: 'variable', symbol: inGroup(method) as Method, key }));
  const parts = [...generic, ...methods.flatMap(({ parameters }) => parameters), ...variables.map(({ local }) => local)];
  const known = [...new Set(parts.map((each) => each.name))];
  throw new LookupError(
    `${displayName(shown)} has no parameter or variable '${part}'${known.length > 0 ? `; it has ${known.join(', ')}` : ''}`,
    false,
    known,
  );
}

/** `moduleFor` gives an assembly as the group has it. */
export function subjectsOf(
  target: Target,
  assemblies: readonly Decompiler[],
  moduleFor: (assembly: Decompiler) => Module | undefined,
): Subject[] {
  if ('namespace' in target) {
    return assemblies.flatMap((assembly) => {
      const module = moduleFor(assembly);
      return module
        ? namespacesCalled(assembly.engine.system.main, target.namespace).map((name): Subject => ({ kind: 'namespace', module, name }))
        : [];
    });
  }
  const { assembly, token, part } = target;
  const [shown, module] = [symbolAt(assembly.engine.system.main, token), moduleFor(assembly)];
  if (shown === null || module === undefined) return [];
  const inGroup = (symbol: Declared): Declared => symbolAt(module, symbol.token) as Declared;
  return part === undefined ? [{ kind: 'declaration', symbol: inGroup(shown) }] : partsOf(assembly, shown, part, inGroup);
}
