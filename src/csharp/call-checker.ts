// Says whether a call binds to a method that is known beforehand. That takes less than finding out what it binds to:
// methods further from the receiver cannot win, and most methods beat their own overloads at sight.

import { type Member, type Method, RefKind } from '../symbols/members.ts';
import { NO_TYPES, sameTypes, type Type } from '../symbols/type.ts';
import { priorityOf } from './betterness.ts';
import type { Binder } from './binder.ts';
import { overloadsAt, resolveCall, wantedBy } from './calls.ts';
import { IDENTITY } from './conversion.ts';
import { refKindAt } from './function-conversions.ts';
import { INDEXERS, isLateBound } from './member-lookup.ts';
import { Form, Operand } from './operand.ts';
import { argumentConversion, Overloads, Wanted } from './overloads.ts';
import type { Receiver, Resolution, Site } from './results.ts';
import { isMoreDerived, isUncertain } from './type-facts.ts';

/** What arguments it takes for a method to beat the others of its name in its own type. */
enum Wins {
  WhenApplicable,
  WhenExact,
  Unknown,
}

/** What holds for all calls of a method. */
interface Callee {
  /** What overload resolution would give: the original declaration, and of an indexer the accessor that stands for it. */
  readonly method: Method;
  /** What it is looked up by. */
  readonly name: string;
  /** The member whose accessibility counts. */
  readonly symbol: Member;
  readonly wins: Wins;
}

export class CallChecker {
  private readonly binder: Binder;
  private readonly callees = new Map<Method, Callee>();

  constructor(binder: Binder) {
    this.binder = binder;
  }

  /** See `Binder.bindsTo`. */
  bindsTo(
    site: Site,
    receiver: Receiver,
    called: Method,
    args: readonly Operand[],
    withTypeArguments: boolean,
    isExpanded: boolean,
  ): boolean {
    const isOnValue = receiver !== null && receiver instanceof Operand;
    if (isOnValue && receiver.form === Form.Dynamic && isLateBound(receiver)) return false;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      if (arg.form === Form.Dynamic && isLateBound(arg)) return false;
    }
    const { binder } = this;
    const typeArguments = withTypeArguments ? called.typeArguments : NO_TYPES;
    if (called.isMissing) return !isExpanded && this.bindsToUnknown(receiver, called, args, typeArguments);
    if (called.isStatic && isOnValue) {
      // A type that no reference supplies may have an instance method of that name.
      if (receiver.type?.isPartlyUnknown) return false;
      const resolution = resolveCall(binder, site, receiver, called.name, args, typeArguments, false);
      return (
        chose(resolution, called, isExpanded) && isCertain(resolution, [receiver, ...args], called.declaring.methodsNamed(called.name))
      );
    }

    const { method, name, symbol, wins } = this.callees.get(called) ?? this.describe(called);
    const wanted = method.isConstructor ? Wanted.Either : wantedBy(site, receiver);
    if (wanted === Wanted.Static && !method.isStatic) return false;
    const { members } = binder;
    const within = site.currentType;
    // A `new` reaches a protected constructor through the type that it makes.
    const start = method.isConstructor ? (receiver === null ? new Operand(method.owner) : method.owner) : receiver;
    const isFirst = members.meetsFirst(within, start, method.owner, name, symbol);
    const found = isFirst ? null : members.lookup(within, start, name, typeArguments.length, true).methods;
    if (!isExpanded && wins !== Wins.Unknown && (found === null || leads(found, method)) && this.fits(method, args, wins)) return true;

    const overloads = overloadsAt(binder, site, receiver, args, typeArguments);
    overloads.wanted = wanted;
    overloads.isIndexer = name === INDEXERS;
    overloads.isVarArg = method.isVarArg;
    overloads.explains = false;
    const group = found ?? members.overloadsIn(within, start, method.owner, name);
    const resolution = overloads.resolve(group);
    return chose(resolution, method, isExpanded) && isCertain(resolution, args, group);
  }

  private describe(called: Method): Callee {
    const original = this.binder.members.originalOf(called);
    const property = original.isSpecialName && !original.isStatic && !original.isConstructor ? original.property : null;
    const indexer = property?.isIndexer ? property.accessor : null;
    const method = indexer ? original.owner.member(indexer) : original;
    const name = indexer ? INDEXERS : method.name;
    const symbol = indexer ? (method.property ?? method) : method;
    const callee = { method, name, symbol, wins: whenWins(method, this.binder.members.methodsIn(method.declaring, name)) };
    this.callees.set(called, callee);
    return callee;
  }

  /** False means only that full resolution is needed. */
  private fits(method: Method, args: readonly Operand[], wins: Wins): boolean {
    const types = method.parameterTypes;
    if (args.length > types.length) return false;
    // An override may have other defaults, and a call that uses one may lose to an overload.
    for (let i = args.length; i < types.length; i++)
      if (wins === Wins.WhenExact || method.isVirtual || !method.parameters[i].isOptional) return false;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      const type = types[i];
      if (arg.argumentName !== null) return false;
      const refKind = type.isByRef ? refKindAt(method, i) : RefKind.None;
      if (arg.type === type.withoutRef && arg.refKind === refKind && arg.form === Form.Value) continue;
      if (wins === Wins.WhenExact || !argumentConversion(this.binder, arg, type.withoutRef, refKind)?.exists) return false;
    }
    return true;
  }

  /** Nothing is known of a missing method's overloads, so only exact arguments and written type arguments are safe. */
  private bindsToUnknown(receiver: Receiver, method: Method, args: readonly Operand[], typeArguments: readonly Type[]): boolean {
    if ((method.isStatic && receiver instanceof Operand) || typeArguments.length < method.typeArguments.length) return false;
    const overloads = new Overloads(this.binder, args);
    overloads.typeArguments = typeArguments;
    overloads.isIndexer = args.length < method.parameterTypes.length && method.property !== null;
    overloads.isVarArg = method.isVarArg;
    const { best } = overloads.resolve([method.owner.member(method.definition)]);
    return best?.method === method && best.conversions.every((conversion) => conversion === IDENTITY);
  }
}

function chose({ best }: Resolution, method: Method, isExpanded: boolean): boolean {
  return best !== null && best.method === method && best.isExpanded === isExpanded;
}

/** A type that no reference supplies has conversions that are not known, and by one of them another overload might win. */
function isCertain({ best }: Resolution, args: readonly Operand[], group: readonly Method[]): boolean {
  if (best === null || group.length === 1) return true;
  for (let i = 0; i < args.length; i++) {
    const { type, form } = args[i];
    if (best.conversions[i] === IDENTITY || form === Form.Lambda) continue;
    if (type?.element.isPartlyUnknown) return false;
    for (let j = 0; j < group.length; j++) {
      const { definition, parameterTypes } = group[j];
      const rival = definition === best.method.definition ? undefined : parameterTypes[best.parameterIndexes?.[i] ?? i];
      if (rival !== undefined && rival !== best.targetTypes[i] && isUncertain(rival)) return false;
    }
  }
  return true;
}

/** Whether a method is in a group, and hides all of it that other types declare. */
function leads(group: readonly Method[], method: Method): boolean {
  for (const { owner } of group) if (owner !== method.owner && !isMoreDerived(method.owner, owner)) return false;
  return group.includes(method);
}

function whenWins(method: Method, overloads: readonly Method[]): Wins {
  const { definition, owner, parameterTypes } = method;
  if (method.signature.genericArity > 0 || !overloads.includes(definition)) return Wins.Unknown;
  if (overloads.length === 1) return Wins.WhenApplicable;
  const priority = priorityOf(method);
  // Only type arguments give two overloads of a reference the same parameters, and comparing them loads all that they name.
  const mayCoincide = owner.args.length > 0 || method.module === method.module.system.main;
  for (const other of overloads) {
    if (other === definition) continue;
    if (priorityOf(other) > priority) return Wins.Unknown;
    if (mayCoincide && other.parameterCount === parameterTypes.length && sameTypes(owner.member(other).parameterTypes, parameterTypes))
      return Wins.Unknown;
  }
  return Wins.WhenExact;
}
