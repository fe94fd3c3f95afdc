import { type Method, RefKind } from '../symbols/members.ts';
import { NO_TYPES, sameTypes, type Type } from '../symbols/type.ts';
import { priorityOf } from './betterness.ts';
import type { Binder } from './binder.ts';
import { IDENTITY } from './conversion.ts';
import { refKindAt } from './function-conversions.ts';
import { INDEXERS, isLateBound } from './member-lookup.ts';
import { Form, type MethodGroup, Operand } from './operand.ts';
import { argumentConversion, failed, Overloads, Wanted } from './overloads.ts';
import { Failure, type Receiver, type Resolution, type Site } from './results.ts';
import { isMoreDerived } from './type-facts.ts';

function wantedBy(site: Site | undefined, receiver: Receiver): Wanted {
  if (receiver instanceof Operand) return Wanted.Instance;
  return receiver !== null || site?.isStaticContext ? Wanted.Static : Wanted.Either;
}

function overloadsAt(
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
function orExtension(binder: Binder, own: Resolution, site: Site, receiver: Operand, name: string, prepare: () => Overloads): Resolution {
  if (own.best !== null || own.failure === Failure.Ambiguous || receiver.form === Form.Base || receiver.form === Form.Dynamic) return own;
  let nearest = own;
  for (const scope of site.extensionScopes()) {
    const methods = binder.extensions.inScope(scope, name, site.currentType);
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
): Resolution {
  const found = binder.members.lookup(site.currentType, receiver, name, typeArguments.length, true);
  if (found.member !== null) return failed(Failure.NotAMethod);
  const own = found.isFound
    ? overloadsAt(binder, site, receiver, args, typeArguments).resolve(found.methods)
    : failed(found.isInaccessible ? Failure.Inaccessible : Failure.NotFound);
  if (own.best !== null || !(receiver instanceof Operand)) return own;
  return orExtension(binder, own, site, receiver, name, () => overloadsAt(binder, site, receiver, [receiver, ...args], typeArguments));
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
  return site && receiver ? orExtension(binder, own, site, receiver, group.name, () => prepare([receiver, ...args])) : own;
}

export function bindsTo(
  binder: Binder,
  site: Site,
  receiver: Receiver,
  method: Method,
  args: readonly Operand[],
  withTypeArguments: boolean,
  isExpanded: boolean,
): boolean {
  if (isLateBound(receiver) || args.some(isLateBound)) return false;
  const typeArguments = withTypeArguments ? method.typeArguments : NO_TYPES;
  const isExtension = method.isStatic && receiver instanceof Operand;
  if (method.isMissing && isExtension) {
    // Whatever is known by that name would be taken first, or be a rival.
    const { failure } = resolveCall(binder, site, receiver, method.name, args, typeArguments);
    return failure === Failure.NotFound && !isExpanded && matchesUnknown(binder, method, [receiver, ...args], typeArguments);
  }
  if (method.isMissing) return !isExpanded && matchesUnknown(binder, method, args, typeArguments);
  const target = binder.members.originalOf(method);
  const spelling = Number(withTypeArguments) + 2 * Number(isExpanded);
  if (isExtension) {
    return binder.answers.answer(site, receiver, method, args, spelling, () =>
      chose(resolveCall(binder, site, receiver, method.name, args, typeArguments), target, isExpanded),
    );
  }

  const within = site.currentType;
  const property = target.isSpecialName && !target.isStatic && !target.isConstructor ? target.property : null;
  const isIndexer = property?.isIndexer === true;
  const wanted = isIndexer && property.accessor ? target.owner.member(property.accessor) : target;
  const methods = target.isConstructor
    ? binder.members.constructors(target.owner, within, receiver === null ? target.owner : null)
    : binder.members.lookup(within, receiver, isIndexer ? INDEXERS : target.name, typeArguments.length, true).methods;
  const staticness = target.isConstructor ? Wanted.Either : wantedBy(site, receiver);
  if (staticness === Wanted.Static && !target.isStatic) return false;
  if (!isExpanded && winsAtOnce(binder, methods, wanted, args)) return true;

  return binder.answers.answer(site, receiver, method, args, spelling, () => {
    const overloads = overloadsAt(binder, site, receiver, args, typeArguments);
    overloads.wanted = staticness;
    overloads.isIndexer = isIndexer;
    overloads.isVarArg = target.isVarArg;
    return chose(overloads.resolve(methods), wanted, isExpanded);
  });
}

function chose({ best }: Resolution, method: Method, isExpanded: boolean): boolean {
  return best !== null && best.method === method && best.isExpanded === isExpanded;
}

/** Nothing is known of a missing method's overloads, so only exact arguments are safe. */
function matchesUnknown(binder: Binder, method: Method, args: readonly Operand[], typeArguments: readonly Type[]): boolean {
  const overloads = new Overloads(binder, args);
  overloads.typeArguments = typeArguments;
  overloads.isIndexer = args.length < method.parameterTypes.length && method.property !== null;
  overloads.isVarArg = method.isVarArg;
  const { best } = overloads.resolve([method.owner.member(method.definition)]);
  return best?.method === method && best.conversions.every((conversion) => conversion === IDENTITY);
}

/** Decides the common cases. False means only that full resolution is needed. */
function winsAtOnce(binder: Binder, methods: readonly Method[], method: Method, args: readonly Operand[]): boolean {
  const types = method.parameterTypes;
  if (args.length !== types.length || method.signature.genericArity > 0) return false;
  let isExact = true;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    if (arg.argumentName !== null) return false;
    const refKind = types[i].isByRef ? refKindAt(method, i) : RefKind.None;
    if (arg.type === types[i].withoutRef && arg.refKind === refKind && arg.form === Form.Value) continue;
    if (!argumentConversion(binder, arg, types[i].withoutRef, refKind)?.exists) return false;
    isExact = false;
  }
  let standing = standings.get(method);
  if (standing?.methods !== methods) {
    standing = { methods, wins: whenWins(methods, method) };
    standings.set(method, standing);
  }
  return standing.wins === Wins.WhenApplicable || (isExact && standing.wins === Wins.WhenExact);
}

/** What arguments it takes for a method to beat the rest of its group. */
enum Wins {
  WhenApplicable,
  WhenExact,
  Unknown,
}

/** For the group in which each method was last met. */
const standings = new WeakMap<Method, { readonly methods: readonly Method[]; readonly wins: Wins }>();

function whenWins(methods: readonly Method[], method: Method): Wins {
  if (!methods.includes(method)) return Wins.Unknown;
  let wins = Wins.WhenApplicable;
  for (const other of methods) {
    if (other === method) continue;
    if (other.owner !== method.owner) {
      if (!isMoreDerived(method.owner, other.owner)) return Wins.Unknown;
    } else if (sameTypes(other.parameterTypes, method.parameterTypes) || priorityOf(other) > priorityOf(method)) return Wins.Unknown;
    else wins = Wins.WhenExact;
  }
  return wins;
}
