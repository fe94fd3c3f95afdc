// Variables and their addresses. A variable is a term for as long as only its own method can reach it. One whose address may be
// kept elsewhere is exposed: it is memory, where each access is an effect.

import { TypeFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { inlineArrayName, isNumbered } from '../stable-names.ts';
import type { Body } from './body.ts';
import type { Context } from './facts.ts';
import type { State } from './state.ts';
import { type Kind, kindOf, kindOfSort, LOCATION, Op, Sort, type Term, Unproven } from './terms.ts';

/** A variable, or a field within it. */
export interface Location {
  readonly variable: number;
  readonly path: readonly Field[];
  readonly type: Type;
}

/** The same in both assemblies. Generated types are told apart by the instructions that name them. */
export function typeLabel(type: Type): string {
  const { def, parameter, element } = type;
  if (parameter) return `${parameter.ofMethod ? '!!' : '!'}${parameter.index}`;
  if (def)
    return `${inlineArrayName(def) ?? (isNumbered(def) || def.name.startsWith('<>') ? '(generated)' : def.fullName)}<${type.args.map(typeLabel)}>`;
  return element === type ? `${type}` : `${typeLabel(element)} ${type.kind} ${type.rank}`;
}

/** What a load or store moves: a kind of value, or a struct of some type. */
export function accessLabel(access: Type | Kind): string {
  const { sort, bounds } = 'sort' in access ? access : kindOf(access);
  return sort === Sort.Other ? typeLabel(access as Type) : `${Sort[sort]}${sort === Sort.Int32 ? ` ${bounds.join('..')}` : ''}`;
}

/** A store of a small integer does not care about its sign. */
export function storeLabel(access: Type | Kind): string {
  const { sort, bounds } = 'sort' in access ? access : kindOf(access);
  return sort === Sort.Int32 ? `Int32 of ${bounds[1] - bounds[0] + 1n} values` : accessLabel(access);
}

/** Whether a field of a struct is a value of its own, which its name tells from the others. */
export function isSeparate({ declaring, name, isMissing, isStatic, owner }: Field): boolean {
  if (
    isMissing ||
    isStatic ||
    owner.known === Known.Nullable ||
    kindOf(owner).sort !== Sort.Other ||
    declaring.membersNamed(name).length !== 1
  )
    return false;
  return (declaring.flags & TypeFlags.LayoutMask) <= TypeFlags.SequentialLayout;
}

export class Storage {
  /** How often a variable has been exposed. A proof during which this grew is void, and is started again. */
  exposures = 0;
  private readonly context: Context;
  private readonly body: Body;
  private readonly side: number;
  private readonly locations = new Map<Term, Location>();
  /** The address of each exposed variable. Those of one type are paired with the other body's in the order of their exposure. */
  private readonly exposed = new Map<number, Term>();

  constructor(context: Context, body: Body, side: number) {
    this.context = context;
    this.body = body;
    this.side = side;
    for (const variable of body.sharedWithFilters ?? []) this.expose(variable);
  }

  /** A field that is exposed is reached as any field is. */
  isExposed(variable: number): boolean {
    if (this.body.variables[variable].isPinned) this.expose(variable);
    return this.exposed.has(variable);
  }

  typeOf(variable: number): Type {
    return this.body.variables[variable].type ?? this.body.method.module.system.type(Known.Object);
  }

  addressOf(variable: number): Term {
    return this.isExposed(variable) ? this.expose(variable) : this.address({ variable, path: [], type: this.typeOf(variable) });
  }

  locationAt(address: Term): Location | undefined {
    return this.locations.get(address);
  }

  /** Null where the field cannot be followed by itself. */
  addressWithin({ variable, path, type }: Location, field: Field): Term | null {
    return field.owner === type && isSeparate(field) ? this.address({ variable, path: [...path, field], type: field.type }) : null;
  }

  /** A value that is about to go where it cannot be followed. */
  escape(value: Term): Term {
    const location = this.locations.get(value);
    return location ? this.expose(location.variable) : value;
  }

  read(state: State, { variable, path }: Pick<Location, 'variable' | 'path'>): Term {
    const { terms } = this.context;
    this.checkAccess(state, variable);
    if (state.variables[variable] === terms.dead) throw new Unproven('it reads a variable whose value is not known');
    return path.reduce((struct, field) => terms.field(struct, field.name, kindOf(field.type)), state.variables[variable]);
  }

  write(state: State, { variable, path, type }: Location, value: Term): void {
    const { terms, arithmetic } = this.context;
    this.checkAccess(state, variable);
    const staysHere = type.isByRef && path.length === 0 && this.body.sharedWithFilters === null;
    let whole = arithmetic.stored(staysHere ? value : this.escape(value), kindOf(type));
    for (let i = path.length - 1; i >= 0; i--)
      whole = terms.withField(this.read(state, { variable, path: path.slice(0, i) }), path[i].name, kindOf(path[i].type), whole);
    state.variables[variable] = whole;
  }

  /** What a local holds before it is set. */
  blank(type: Type): Term {
    const { terms } = this.context;
    return this.body.zeroesLocals ? terms.zero(kindOf(type)) : terms.pure('not zeroed', kindOfSort(kindOf(type).sort));
  }

  private checkAccess(state: State, variable: number): void {
    if (state.isSuspended && this.body.variables[variable].field) throw new Unproven('it uses a hoisted variable after it is suspended');
  }

  private address(location: Location): Term {
    const label = `${this.side} ${location.variable} ${JSON.stringify(location.path.map(({ name }) => name))}`;
    const term = this.context.terms.make({ op: Op.Variable, label, ...LOCATION });
    this.locations.set(term, location);
    return term;
  }

  private expose(variable: number): Term {
    let address = this.exposed.get(variable);
    if (address) return address;
    const { body } = this;
    const { isPinned, field } = body.variables[variable];
    if (field && field === body.machine?.state) throw new Unproven('a filter uses the state of its state machine');
    const kind = `${field ? 'field' : isPinned ? 'pinned' : body.zeroesLocals ? 'local' : 'unzeroed'} ${typeLabel(this.typeOf(variable))}`;
    const earlier = [...this.exposed.values()].filter(({ label }) => label.startsWith(`${kind} #`));
    address = this.context.terms.pure(variable < body.firstLocal ? `argument ${variable}` : `${kind} #${earlier.length}`, LOCATION);
    this.exposed.set(variable, address);
    this.exposures++;
    return address;
  }
}
