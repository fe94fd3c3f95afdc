import type { Method } from '../symbols/members.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import type { Binder } from './binder.ts';
import { INDEXERS } from './member-lookup.ts';
import { Form, type MethodGroup, Operand } from './operand.ts';
import { failed, Overloads, Wanted } from './overloads.ts';
import { Failure, type Receiver, type Resolution, type Site } from './results.ts';

export function wantedBy(site: Site | undefined, receiver: Receiver): Wanted {
  if (receiver instanceof Operand) return Wanted.Instance;
  return receiver !== null || site?.isStaticContext ? Wanted.Static : Wanted.Either;
}

export function overloadsAt(
  binder: Binder,
  site: Site | undefined,
  receiver: Receiver,
  args: readonly Operand[],
  typeArguments: readonly Type[],
): Overloads {
  const overloads = new Overloads(binder, args);
  overloads.typeArguments = typeArguments;
  overloads.within = site?.currentType;
  overloads.wanted = wantedBy(site, receiver);
  overloads.through = receiver instanceof Operand ? receiver.type : (receiver ?? site?.currentType?.type ?? null);
  return overloads;
}

/** Tries the extension methods of each scope in turn, unless the type's own methods have decided the matter. */
function orExtension(
  binder: Binder,
  own: Resolution,
  site: Site,
  receiver: Operand,
  name: string,
  explains: boolean,
  prepare: () => Overloads,
): Resolution {
  if (own.best !== null || own.failure === Failure.Ambiguous || receiver.form === Form.Base || receiver.form === Form.Dynamic) return own;
  let nearest = own;
  for (const scope of site.extensionScopes()) {
    const methods = binder.extensions.inScope(scope, name, site.currentType, explains ? null : receiver.type);
    if (methods.length === 0) continue;
    const overloads = prepare();
    overloads.isExtension = true;
    overloads.wanted = Wanted.Either;
    overloads.through = null;
    const resolution = overloads.resolve(methods);
    if (resolution.best !== null || resolution.failure === Failure.Ambiguous) return resolution;
    if (nearest.failure === Failure.NotFound) nearest = resolution;
  }
  return nearest;
}

export function resolveCall(
  binder: Binder,
  site: Site,
  receiver: Receiver,
  name: string,
  args: readonly Operand[],
  typeArguments: readonly Type[],
  explains = true,
): Resolution {
  const found = binder.members.lookup(site.currentType, receiver, name, typeArguments.length, true);
  if (found.member !== null) return failed(Failure.NotAMethod);
  const prepare = (operands: readonly Operand[]): Overloads => {
    const overloads = overloadsAt(binder, site, receiver, operands, typeArguments);
    overloads.explains = explains;
    return overloads;
  };
  const own = found.isFound ? prepare(args).resolve(found.methods) : failed(found.isInaccessible ? Failure.Inaccessible : Failure.NotFound);
  if (own.best !== null || !(receiver instanceof Operand)) return own;
  return orExtension(binder, own, site, receiver, name, explains, () => prepare([receiver].concat(args)));
}

export function resolveConstructor(binder: Binder, site: Site, type: Type, args: readonly Operand[], isInitializer: boolean): Resolution {
  const methods = binder.members.constructors(type, site.currentType, isInitializer ? null : type);
  if (methods.length === 0) return failed(type.def?.methodsNamed('.ctor').length ? Failure.Inaccessible : Failure.NotFound);
  return new Overloads(binder, args).resolve(methods);
}

export function resolveIndexer(binder: Binder, site: Site, receiver: Operand, args: readonly Operand[]): Resolution {
  const found = binder.members.lookup(site.currentType, receiver, INDEXERS, 0, false);
  if (found.isInaccessible) return failed(Failure.Inaccessible);
  const overloads = overloadsAt(binder, site, receiver, args, NO_TYPES);
  overloads.isIndexer = true;
  return overloads.resolve(found.methods);
}

export function resolveAmong(
  binder: Binder,
  methods: readonly Method[],
  args: readonly Operand[],
  typeArguments: readonly Type[],
): Resolution {
  const overloads = new Overloads(binder, args);
  overloads.typeArguments = typeArguments;
  return overloads.resolve(methods);
}

export function methodGroup(binder: Binder, site: Site, receiver: Receiver, name: string, typeArguments: readonly Type[]): MethodGroup {
  const { methods } = binder.members.lookup(site.currentType, receiver, name, typeArguments.length, false);
  const isThroughType = wantedBy(site, receiver) === Wanted.Static;
  return { methods, typeArguments, receiver: receiver instanceof Operand ? receiver : null, name, site, isThroughType };
}

/** The member of a group that a delegate taking `args` would call. Type inference has no `returnType` yet. */
export function resolveGroup(binder: Binder, group: MethodGroup, args: readonly Operand[], returnType: Type | null): Resolution {
  const { site, receiver } = group;
  const prepare = (operands: readonly Operand[]): Overloads => {
    const overloads = overloadsAt(binder, site, receiver, operands, group.typeArguments);
    if (group.isThroughType) overloads.wanted = Wanted.Static;
    overloads.isConversion = true;
    overloads.returnType = returnType;
    return overloads;
  };
  const own = prepare(args).resolve(group.methods);
  return site && receiver ? orExtension(binder, own, site, receiver, group.name, true, () => prepare([receiver, ...args])) : own;
}
