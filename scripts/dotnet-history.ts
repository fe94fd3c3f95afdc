// Compares .NET's newest reference pack with those of earlier targets, to find what each of their types has gained since.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AssemblyFile } from '../src/metadata/assembly-file.ts';
import { Access } from '../src/metadata/flags.ts';
import { EARLIER_TARGETS, type EarlierTarget } from '../src/metadata/framework.ts';
import { Col, makeToken, Table } from '../src/metadata/schema.ts';
import type { Entity } from '../src/symbols/entity.ts';
import type { Method } from '../src/symbols/members.ts';
import type { Module } from '../src/symbols/module.ts';
import type { TypeDef } from '../src/symbols/type-def.ts';
import { TypeSystem } from '../src/symbols/type-system.ts';
import { cachedFolder } from '../test/support/compiler.ts';
import { restorePackages } from '../test/support/packages.ts';

export interface Pack {
  readonly core: AssemblyFile;
  readonly modules: readonly Module[];
  /** By their full names. */
  readonly types: ReadonlyMap<string, TypeDef>;
}

const OTHER_PACKS: Partial<Record<EarlierTarget, readonly [id: string, version: string, folder: string]>> = {
  net48: ['Microsoft.NETFramework.ReferenceAssemblies.net48', '1.0.3', 'build/.NETFramework/v4.8'],
  'netstandard2.0': ['NETStandard.Library', '2.0.3', 'build/netstandard2.0/ref'],
  'netstandard2.1': ['NETStandard.Library.Ref', '2.1.0', 'ref/netstandard2.1'],
};
const BINDING_ATTRIBUTE = /\.(ParamArray|ParamCollection|OverloadResolutionPriority|CollectionBuilder|CallerArgumentExpression)Attribute$/;
/** .NET Framework's pack also has these two, which are no assemblies. */
const NOT_AN_ASSEMBLY = /^System\.EnterpriseServices\.(Thunk|Wrapper)\.dll$/;

function typeKey({ namespace, metadataName, declaring }: TypeDef): string {
  return `${declaring ? typeKey(declaring) : namespace}/${metadataName}`;
}

function methodKey({ name, signature: { genericArity, returnType, parameterTypes } }: Method): string {
  return `${returnType} ${name}\`${genericArity}(${parameterTypes.join(', ')})`;
}

export async function openPack(id: string, version: string, path: string): Promise<Pack> {
  const root = await cachedFolder([id, version], (work) => restorePackages({ [id]: version }, work));
  const folder = join(root, 'packages', id.toLowerCase(), version, path);
  const names = readdirSync(folder).filter((name) => name.endsWith('.dll') && !NOT_AN_ASSEMBLY.test(name));
  const files = names.sort().map((name) => AssemblyFile.fromPe(readFileSync(join(folder, name)), name));
  const byName = new Map(files.map((file) => [file.identity.name, file]));
  const core = files.find((file) => file.references().length === 0 && /^(System\.Runtime|mscorlib|netstandard)$/.test(file.identity.name));
  if (core === undefined) throw new Error(`${id} ${version} has no core library`);
  const system = new TypeSystem(core, { resolve: ({ name }) => byName.get(name) ?? null });
  const modules = files.map((file) => system.moduleOf(file));
  return { core, modules, types: new Map(modules.flatMap(({ allTypes }) => allTypes.map((def) => [typeKey(def), def]))) };
}

/** The attributes that affect binding and are only on `now`. */
function laterAttributes(now: Entity, then: Entity): number[] {
  const { metadata } = now.module;
  return metadata.rowsWhere(Col.CustomAttributeParent, now.token).flatMap((row) => {
    const name = now.module.typeNameAt(metadata.token(Col.CustomAttributeType, row));
    return BINDING_ATTRIBUTE.test(name) && !then.hasAttribute(name) ? makeToken(Table.CustomAttribute, row) : [];
  });
}

/** A parameter that has become optional loses its whole row, and so its name. */
function laterOfMethod(now: Method, then: Method): number[] {
  const ofParameters = now.parameters.flatMap((parameter, i) =>
    parameter.isOptional && !then.parameters[i].isOptional ? parameter.token : laterAttributes(parameter, then.parameters[i]),
  );
  return [...laterAttributes(now, then), ...ofParameters];
}

/** `moved` has the methods that some type has lost, which its callers may now find in a base class. */
function laterOfType(now: TypeDef, then: TypeDef, moved: ReadonlySet<string>): number[] {
  const earlier = new Map(then.methods.map((method) => [methodKey(method), method]));
  const isLater = (method: Method | null): boolean =>
    method === null || !(earlier.has(methodKey(method)) || moved.has(`${typeKey(now)} ${methodKey(method)}`));
  const faces = new Set(then.type.allInterfaces.map(({ def }) => def && typeKey(def)));
  const faceRows = now.module.metadata.rowsWhere(Col.InterfaceImplClass, now.token);
  return [
    ...laterAttributes(now, then),
    ...now.interfaces.flatMap(({ def }, i) => (faces.has(def && typeKey(def)) ? [] : makeToken(Table.InterfaceImpl, faceRows[i]))),
    ...now.fields.flatMap(({ name, token, isStatic }) => (isStatic && then.fieldNamed(name) === null ? token : [])),
    ...now.properties.flatMap(({ getter, setter, token }) => (isLater(getter) && isLater(setter) ? token : [])),
    ...now.events.flatMap(({ adder, token }) => (isLater(adder) ? token : [])),
    ...now.methods.flatMap((method) => {
      const twin = earlier.get(methodKey(method));
      return twin ? laterOfMethod(method, twin) : isLater(method) ? method.token : [];
    }),
  ];
}

/** For each base class of a type that has lost a method, that class and method. */
function movedMethods(earlier: Pack, newest: Pack): Set<string> {
  const moved = new Set<string>();
  for (const [key, then] of earlier.types) {
    const now = newest.types.get(key);
    const kept = new Set(now?.methods.map(methodKey));
    const lost = then.methods.map(methodKey).filter((method) => !kept.has(method));
    for (let base = now?.baseType?.def; base; base = base.baseType?.def) for (const method of lost) moved.add(`${typeKey(base)} ${method}`);
  }
  return moved;
}

export class History {
  /** In the order of `EARLIER_TARGETS`. */
  private readonly earlier: readonly (readonly [pack: Pack, moved: ReadonlySet<string>])[];

  private constructor(packs: readonly Pack[], newest: Pack) {
    this.earlier = packs.map((pack) => [pack, movedMethods(pack, newest)]);
  }

  static async upTo(newest: Pack): Promise<History> {
    const packs: Pack[] = [];
    for (const target of EARLIER_TARGETS) {
      const [id, version, folder] = OTHER_PACKS[target] ?? [
        'Microsoft.NETCore.App.Ref',
        `${target.replace(/^\D+/, '')}.0`,
        `ref/${target}`,
      ];
      packs.push(await openPack(id, version, folder));
    }
    return new History(packs, newest);
  }

  /** By token, the bits of the targets that had a row's type, but not the row. A type that they lack may come from a package. */
  laterRows({ allTypes }: Module): Map<number, number> {
    const later = new Map<number, number>();
    this.earlier.forEach(([{ types }, moved], i) => {
      for (const now of allTypes) {
        const then = types.get(typeKey(now));
        if (then === undefined || then.access === Access.Internal) continue;
        for (const token of laterOfType(now, then, moved)) later.set(token, (later.get(token) ?? 0) | (1 << i));
      }
    });
    return later;
  }
}
