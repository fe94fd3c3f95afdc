// BAML has only a number where the XAML had an event handler or a field. What the number stands for is in a generated `Connect`:
//   case 1: this.Input = (TextBox)target; this.Input.KeyDown += new KeyEventHandler(this.OnKey); return;

import { Field, Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import { effectsOf, integer, isCall, NotGenerated, type Term, term } from './effects.ts';
import { Alias, type MemberName } from './tree.ts';
import { typeNameOf } from './vocabulary.ts';

export const LOADED_FLAG = '_contentLoaded';
export const THIS = term('this');
const DELEGATE = 'new(this,method)';
const ADD_HANDLER = /^System\.Windows\.(UIElement|ContentElement)\.AddHandler$/;

export interface Hookup {
  readonly event: MemberName;
  readonly handler: Method;
}

/** The `Connect` methods of a class, each with the offsets of its instructions that have run so far. */
export type Connectors = ReadonlyMap<Method, Set<number>>;

export interface Connection {
  field: Field | null;
  /** What the element is cast to. */
  readonly types: Type[];
  readonly events: Hookup[];
  readonly eventSetters: Hookup[];
}

export function isIdentifier(name: string): boolean {
  return /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(name);
}

function hookup(source: Method | Field, name: string, delegate: Term): Hookup {
  const handler = delegate.args[1].symbol as Method;
  if (handler.isStatic || !isIdentifier(handler.name)) throw new NotGenerated('a handler is not one that XAML can name');
  return { event: { owner: typeNameOf(source.declaring), name, alias: Alias.None, isEvent: true }, handler };
}

function routedHookup({ symbol }: Term, delegate: Term): Hookup {
  if (!(symbol instanceof Field) || !symbol.name.endsWith('Event')) throw new NotGenerated('an event is not one that XAML can name');
  return hookup(symbol, symbol.name.slice(0, -'Event'.length), delegate);
}

/** `receiver.Event += handler` or `receiver.AddHandler(Owner.XEvent, handler)`, for a receiver of the given shape. */
export function eventHookup({ shape, symbol, args }: Term, receiver: string): Hookup | null {
  if (!(symbol instanceof Method) || symbol.isStatic) return null;
  if (shape === `call(${receiver},${DELEGATE})` && symbol.name.startsWith('add_')) return hookup(symbol, symbol.name.slice(4), args[1]);
  const isRouted = shape === `call(${receiver},load,${DELEGATE})` && ADD_HANDLER.test(`${symbol.declaring.fullName}.${symbol.name}`);
  return isRouted ? routedHookup(args[1], args[2]) : null;
}

/** `s = new EventSetter(); s.Event = Owner.XEvent; s.Handler = handler; ((Style)target).Setters.Add(s);` */
function eventSetter([event, handler, add]: readonly (Term | undefined)[]): Hookup | null {
  if (!event || !handler || !add || !isCall(event, 'call(new,load)', 'System.Windows.EventSetter.set_Event')) return null;
  const [setter] = event.args;
  const isWhole =
    isCall(setter, 'new', 'System.Windows.EventSetter..ctor') &&
    isCall(handler, `call(new,${DELEGATE})`, 'System.Windows.EventSetter.set_Handler') &&
    isCall(add, 'call(call(cast(target)),new)', 'System.Collections.ObjectModel.Collection`1.Add') &&
    isCall(add.args[0], 'call(cast(target))', 'System.Windows.Style.get_Setters');
  return isWhole && handler.args[0] === setter && add.args[1] === setter ? routedHookup(event.args[1], handler.args[1]) : null;
}

export function setsLoadedFlag(effect: Term | undefined): boolean {
  return effect?.shape === 'store(this,int)' && (effect.symbol as Field).name === LOADED_FLAG && effect.args[1].symbol === 1;
}

/** What the `Connect` methods of a class do for one id. Null if none has a case for it. */
export function connectionOf(connectors: Connectors, id: number): Connection | null {
  const cases = [...connectors]
    .map(([connect, reached]) => effectsOf(connect, [THIS, integer(id), term('target')], 0, reached))
    .filter((effects) => effects.length > (setsLoadedFlag(effects[0]) ? 1 : 0));
  if (cases.length === 0) return null;
  if (cases.length > 1) throw new NotGenerated(`connection ${id} has two cases`);
  const [effects] = cases;
  const connection: Connection = { field: null, types: [], events: [], eventSetters: [] };
  if (effects[0].shape === 'store(this,cast(target))') {
    const { symbol, args } = effects.shift() as Term;
    connection.field = symbol as Field;
    connection.types.push(connection.field.type, args[1].symbol as Type);
  }
  for (let i = 0; i < effects.length; i++) {
    const [receiver] = effects[i].args;
    const event = eventHookup(effects[i], connection.field ? 'load(this)' : 'cast(target)');
    const setter = event ? null : eventSetter(effects.slice(i, i + 3));
    if (setter) {
      connection.eventSetters.push(setter);
      i += 2;
    } else if (event && (!connection.field || receiver.symbol === connection.field)) {
      connection.events.push(event);
      if (!connection.field) connection.types.push(receiver.symbol as Type);
    } else throw new NotGenerated('Connect has other code');
  }
  return connection;
}
