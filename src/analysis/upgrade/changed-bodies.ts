// Which of the library's methods that the application reaches, in either version, have other code.

import { documentationId } from '../../symbols/doc-ids.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { ReachedChange } from '../answers.ts';
import { isWritten } from '../authors.ts';
import { changedAmong } from '../compare-il.ts';
import { describe } from '../describe.ts';
import { placesOf } from '../linking/places.ts';
import { Reach, type Route } from './reach.ts';
import type { Side } from './side.ts';

type Routes = ReadonlyMap<string, { readonly method: Method; readonly route: Route }>;

function idOf(method: Method): string {
  return `${method.module.name} ${documentationId(method)}`;
}

function routesIn({ users, library }: Side, ownCount: number): Routes {
  const { routes } = new Reach(users.slice(0, ownCount), [...users.slice(ownCount), ...library]);
  const own = [...routes].filter(([method]) => library.includes(method.module) && isWritten(method));
  return new Map(own.map(([method, route]) => [idOf(method), { method, route }]));
}

/** Whether it is an override that the other version of its type lacks, so that the base class's method runs there. */
function isOnlyOverriddenHere(method: Method, others: readonly Module[]): boolean {
  const { declaring, module, name } = method;
  if (!method.isOverride || declaring.declaring) return false;
  const twin = others.find((other) => other.name === module.name)?.findType(declaring.namespace, declaring.metadataName);
  return twin?.methodsNamed(name).length === 0;
}

/** The first `ownCount` users are the application's own assemblies. */
export function changedBodies(old: Side, fresh: Side, ownCount: number): ReachedChange[] {
  const [before, after] = [routesIn(old, ownCount), routesIn(fresh, ownCount)];
  const changes = new Map<string, ReachedChange['change']>();
  // Making an id reads a signature, which the name spares most methods.
  const nameOf = ({ declaring, name }: Method): string => `${declaring.fullName} ${name}`;
  const names = new Set([...before.values(), ...after.values()].map(({ method }) => nameOf(method)));
  const isReached = (method: Method): boolean => names.has(nameOf(method)) && (before.has(idOf(method)) || after.has(idOf(method)));
  for (const module of old.library) {
    const twin = fresh.library.find(({ name }) => name === module.name);
    for (const method of twin ? changedAmong([module, twin], isReached) : []) changes.set(idOf(method), 'changed');
  }
  for (const [id, { method }] of before) if (isOnlyOverriddenHere(method, fresh.library)) changes.set(id, 'removed');
  for (const [id, { method }] of after) if (isOnlyOverriddenHere(method, old.library)) changes.set(id, 'added');

  const found = [...changes].map(([id, change]): ReachedChange => {
    const [{ method, route }] = [after, before]
      .flatMap((routes) => routes.get(id) ?? [])
      .sort((a, b) => a.route.distance - b.route.distance);
    return { ...describe(method), change, distance: route.distance, places: placesOf(route.starts) };
  });
  return found.sort((a, b) => a.distance - b.distance || (a.name < b.name ? -1 : 1));
}
