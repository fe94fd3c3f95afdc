import { Access, MethodFlags } from '../metadata/flags.ts';
import { EMPTY } from '../metadata/lists.ts';
import { Known } from '../symbols/known.ts';
import { Event, Field, type Member, Method, Property, RefKind } from '../symbols/members.ts';
import { NO_TYPES, type Type, TypeKind } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Accessibility } from './accessibility.ts';
import { Form, Operand } from './operand.ts';
import type { Lookup, Receiver } from './results.ts';
import { effectiveClass, effectiveInterfaces, isMoreDerived } from './type-facts.ts';

type Named = Field | Property | Event | TypeDef;

interface Entry {
  readonly symbol: Method | Named;
  readonly owner: Type;
}

/** Everything of one name in a type and its bases. */
interface Declarations {
  readonly entries: readonly Entry[];
  /** What they mean, by the entries that are left out: a character for each. */
  readonly meanings: Map<string, Lookup>;
  /** Code tends to use a name many times in the same way. */
  last: Question | null;
}

interface Question {
  readonly within: TypeDef | null;
  readonly through: Type | null;
  readonly arity: number;
  readonly isInvoked: boolean;
  readonly answer: Lookup;
}

/** The names that have been looked up in one type. */
interface TypeNames {
  readonly searchOrder: readonly Type[];
  readonly byName: Map<string, Declarations>;
}

/** What a use of a field or an accessor names. */
interface NamedMember {
  readonly symbol: Field | Property | Event;
  /** The type that has the original declaration. */
  readonly owner: Type;
  /** Whether a lookup in `owner` finds it and nothing else. */
  readonly isAlone: boolean;
}

/** The name under which a type's indexers are found, each as one of its accessors. */
export const INDEXERS = 'this[]';

/** A damaged file may have methods that override each other. */
const MAX_OVERRIDE_DEPTH = 1000;
const NO_METHODS: readonly Method[] = EMPTY;
const NOT_FOUND: Lookup = { methods: NO_METHODS, member: null, owner: null, isFound: false, isAmbiguous: false, isInaccessible: false };
const INACCESSIBLE: Lookup = { ...NOT_FOUND, isInaccessible: true };
const NO_DECLARATIONS: Declarations = { entries: [], meanings: new Map(), last: null };

/** Finds what a name means in a type. */
export class MemberLookup {
  private readonly system: TypeSystem;
  private readonly access: Accessibility;
  private readonly names = new Map<Type, TypeNames>();
  private readonly namedMembers = new Map<Field | Method, NamedMember>();

  constructor(system: TypeSystem, access: Accessibility) {
    this.system = system;
    this.access = access;
  }

  lookup(within: TypeDef | null, receiver: Receiver, name: string, arity: number, isInvoked: boolean): Lookup {
    if (receiver instanceof Operand) {
      return receiver.type === null ? NOT_FOUND : this.inType(receiver.type, name, within, instanceOf(receiver), arity, isInvoked);
    }
    if (receiver !== null) return this.inType(receiver, name, within, null, arity, isInvoked);
    let result = NOT_FOUND;
    for (let def = within; def !== null && !result.isFound; def = def.declaring) {
      const found = this.inType(def.type, name, within, null, arity, isInvoked);
      if (found !== NOT_FOUND) result = found;
    }
    return result;
  }

  constructors(type: Type, within: TypeDef | null, through: Type | null): readonly Method[] {
    return this.inType(type, '.ctor', within, through, 0, true).methods;
  }

  means(within: TypeDef | null, receiver: Receiver, member: Field | Method): boolean {
    const named = this.namedMembers.get(member) ?? this.describe(member);
    if (named === null || (receiver !== null && isLateBound(receiver))) return false;
    const { symbol, owner, isAlone } = named;
    const { name } = symbol;
    if (isAlone && this.meetsFirst(within, receiver, owner, name, symbol)) return true;
    const found = this.lookup(within, receiver, name, 0, false);
    if (member.isMissing) return !found.isFound;
    if (found.owner !== owner || found.isAmbiguous) return false;
    // Within its type, a field-like event's name means its field.
    return found.member === symbol || (symbol instanceof Field && found.member instanceof Event);
  }

  /** Whether a lookup comes to `owner` before any other class with that name in it, and sees `symbol` there. False may mean "not sure". */
  meetsFirst(within: TypeDef | null, receiver: Receiver, owner: Type, name: string, symbol: Member): boolean {
    const start = receiver === null ? (within?.type ?? null) : receiver instanceof Operand ? receiver.type : receiver;
    for (let type = start; type !== owner; type = type.baseType) {
      if (!type?.def) return false;
      const others = declaredIn(type.def, name);
      for (let i = 0; i < others.length; i++) if (!this.isOverride(others[i])) return false;
    }
    return symbol.access === Access.Public || this.access.canSee(symbol, within, instanceOf(receiver));
  }

  /** The definitions of a type's own methods of one name, overrides included. */
  methodsIn(def: TypeDef, name: string): readonly Method[] {
    return name === INDEXERS ? indexersOf(def) : def.methodsNamed(name);
  }

  /** Those that a lookup finds in `owner` itself. */
  overloadsIn(within: TypeDef | null, receiver: Receiver, owner: Type, name: string): Method[] {
    const found: Method[] = [];
    const methods = owner.def ? this.methodsIn(owner.def, name) : NO_METHODS;
    const through = instanceOf(receiver);
    for (let i = 0; i < methods.length; i++) {
      const method = methods[i];
      const isSeen = this.access.canSee(name === INDEXERS ? (method.property ?? method) : method, within, through);
      if (isSeen && !(method.isVirtual && this.isOverride(method))) found.push(owner.member(method));
    }
    return found;
  }

  originalOf(method: Method): Method {
    let original = method;
    for (let depth = 0; original.isVirtual && depth < MAX_OVERRIDE_DEPTH; depth++) {
      const overridden = original.overridden ?? covariantlyOverridden(original);
      if (overridden === null) break;
      original = overridden;
    }
    return original;
  }

  /** The most derived override of an original declaration that a type has. */
  nearestOverride(type: Type, original: Method): Method {
    if (!original.isVirtual || original.owner.isInterface) return original;
    for (let owner = effectiveClass(type); owner?.def && owner !== original.owner; owner = owner.baseType) {
      for (const method of owner.def.methodsNamed(original.name)) {
        if (this.originalOf(method).definition === original.definition) return owner.member(method).instantiate(original.typeArguments);
      }
    }
    return original;
  }

  private describe(member: Field | Method): NamedMember | null {
    const target = member instanceof Method ? this.originalOf(member) : member;
    const symbol = target instanceof Method ? target.association : target;
    if (symbol === null) return null;
    const isAlone = !member.isMissing && symbol.declaring.membersNamed(symbol.name).length === 1 && this.isListed(symbol);
    const named = { symbol, owner: target.owner, isAlone };
    this.namedMembers.set(member, named);
    return named;
  }

  private isOverride(symbol: Member | TypeDef): boolean {
    const method = symbol instanceof Method ? symbol : symbol instanceof Property || symbol instanceof Event ? symbol.accessor : null;
    return method !== null && this.originalOf(method) !== method;
  }

  /** Whether a lookup by name can find it. */
  private isListed(symbol: Member | TypeDef): boolean {
    if (symbol instanceof Field) return symbol.access > Access.Internal || this.access.seesInternalsOf(symbol.module);
    return !(symbol instanceof Property && symbol.parameterTypes.length > 0) && !this.isOverride(symbol);
  }

  private inType(type: Type, name: string, within: TypeDef | null, through: Type | null, arity: number, isInvoked: boolean): Lookup {
    const found = this.declarationsOf(type, name);
    if (found === NO_DECLARATIONS) return NOT_FOUND;
    const { last } = found;
    if (last?.within === within && last.through === through && last.arity === arity && last.isInvoked === isInvoked) return last.answer;
    const answer = this.select(found, name, within, through, arity, isInvoked);
    found.last = { within, through, arity, isInvoked, answer };
    return answer;
  }

  private select(
    { entries, meanings }: Declarations,
    name: string,
    within: TypeDef | null,
    through: Type | null,
    arity: number,
    isInvoked: boolean,
  ): Lookup {
    let dropped = '';
    let sawInaccessible = false;
    for (let i = 0; i < entries.length; i++) {
      const entry = entries[i];
      const suits = hasArity(entry.symbol, arity) && (!isInvoked || isInvocable(entry));
      const symbol = name === INDEXERS && entry.symbol instanceof Method ? (entry.symbol.property ?? entry.symbol) : entry.symbol;
      if (suits && this.access.canSee(symbol, within, through)) continue;
      dropped += String.fromCharCode(i);
      sawInaccessible ||= suits;
    }
    if (dropped.length === entries.length) return sawInaccessible ? INACCESSIBLE : NOT_FOUND;
    let meaning = meanings.get(dropped);
    if (meaning === undefined) {
      meaning = this.summarize(dropped === '' ? entries : entries.filter((_, i) => !dropped.includes(String.fromCharCode(i))));
      meanings.set(dropped, meaning);
    }
    return meaning;
  }

  private declarationsOf(type: Type, name: string): Declarations {
    // Most questions about the instances of a generic type are for an extension method's name, which none of them has.
    if (type.def !== null && type !== type.def.type && this.declarationsOf(type.def.type, name) === NO_DECLARATIONS) return NO_DECLARATIONS;
    let names = this.names.get(type);
    if (names === undefined) {
      names = { searchOrder: this.searchOrder(type), byName: new Map() };
      this.names.set(type, names);
    }
    let found = names.byName.get(name);
    if (found === undefined) {
      const entries: Entry[] = [];
      const owners = name === '.ctor' ? [type] : names.searchOrder;
      for (let i = 0; i < owners.length; i++) this.addDeclared(entries, owners[i], name);
      found = entries.length === 0 ? NO_DECLARATIONS : { entries, meanings: new Map(), last: null };
      names.byName.set(name, found);
    }
    return found;
  }

  private searchOrder(type: Type): Type[] {
    const order: Type[] = [];
    const start = type.kind === TypeKind.Array ? this.system.type(Known.Array) : effectiveClass(type);
    for (let owner = start; owner?.def && owner.known !== Known.Object; owner = owner.baseType) order.push(owner);
    if (type.parameter !== null) order.push(...effectiveInterfaces(type));
    else if (type.isInterface) order.push(...type.allInterfaces);
    if (!type.isPointer) order.push(this.system.type(Known.Object));
    return order;
  }

  private addDeclared(entries: Entry[], owner: Type, name: string): void {
    if (owner.def === null) return;
    const symbols = declaredIn(owner.def, name);
    if (symbols.length === 0) return;
    // A type that C# can declare has no other member with the name of its methods, and no field with that of an event but the event's own.
    const hasMethods = symbols[symbols.length - 1] instanceof Method;
    for (const symbol of symbols) {
      if (symbol instanceof Method !== hasMethods || (symbol instanceof Field && symbols[0] instanceof Event) || !this.isListed(symbol))
        continue;
      entries.push({ symbol: symbol instanceof Method || symbol instanceof Field ? owner.member(symbol) : symbol, owner });
    }
  }

  /** Methods hide only what is not a method; overload resolution does the rest. */
  private withoutHidden(entries: readonly Entry[]): readonly Entry[] {
    if (entries[0].owner === entries[entries.length - 1].owner) return entries;
    const hidesByName = ({ symbol }: Entry): boolean =>
      !(symbol instanceof Method) || ((symbol.flags & MethodFlags.HideBySig) === 0 && symbol.module !== this.system.main);
    return entries.filter((entry) =>
      entries.every(
        (other) =>
          other.owner === entry.owner ||
          (entry.symbol instanceof Method && !hidesByName(other)) ||
          !isMoreDerived(other.owner, entry.owner),
      ),
    );
  }

  private summarize(entries: readonly Entry[]): Lookup {
    const visible = this.withoutHidden(entries);
    if (visible.length === 0) return NOT_FOUND;
    const methods: Method[] = [];
    for (const { symbol } of visible) if (symbol instanceof Method) methods.push(symbol);
    const { symbol, owner } = visible[0];
    if (methods.length > 0 || symbol instanceof Method)
      return { methods, member: null, owner: null, isFound: true, isAmbiguous: false, isInaccessible: false };
    return { methods: NO_METHODS, member: symbol, owner, isFound: true, isAmbiguous: visible.length > 1, isInaccessible: false };
  }
}

function declaredIn(def: TypeDef, name: string): readonly (Member | TypeDef)[] {
  return name === INDEXERS ? indexersOf(def) : def.membersNamed(name);
}

/** An accessor of each. C# can only index by a type's default member. */
export function indexersOf(def: TypeDef): readonly Method[] {
  const name = def.attribute('System.Reflection.DefaultMemberAttribute')?.args[0]?.value;
  if (typeof name !== 'string' || name.includes('.')) return NO_METHODS;
  const accessors: Method[] = [];
  for (const symbol of def.membersNamed(name))
    if (symbol instanceof Property && symbol.isIndexer && symbol.accessor) accessors.push(symbol.accessor);
  return accessors;
}

/** The type of the instance that a member is reached on, which matters if it is protected. */
function instanceOf(receiver: Receiver): Type | null {
  return receiver instanceof Operand && receiver.form !== Form.Base ? receiver.type : null;
}

/** Whether it puts off binding until run time. */
export function isLateBound(operand: Receiver): boolean {
  return operand instanceof Operand && operand.form === Form.Dynamic && operand.refKind === RefKind.None;
}

/** An override with a narrower return type has a slot of its own, and names what it overrides. */
function covariantlyOverridden(method: Method): Method | null {
  if (method.owner.isInterface || method.isStatic || !method.returnType.isReferenceType) return null;
  for (const other of method.explicitOverrides) {
    if (other.name === method.name && !other.owner.isInterface && !other.isMissing) return other.instantiate(method.typeArguments);
  }
  return null;
}

function hasArity(symbol: Method | Named, arity: number): boolean {
  if (symbol instanceof TypeDef) return symbol.arity === arity;
  return arity === 0 || (symbol instanceof Method && symbol.signature.genericArity === arity);
}

function isInvocable({ symbol, owner }: Entry): boolean {
  if (symbol instanceof Method || symbol instanceof Event) return true;
  if (symbol instanceof TypeDef) return false;
  const type = (symbol instanceof Field ? symbol.type : symbol.type.substitute(owner.args, NO_TYPES)).withoutRef;
  if (type.known === Known.Object) return symbol.hasAttribute('System.Runtime.CompilerServices.DynamicAttribute');
  return type.isDelegate || type.kind === TypeKind.FunctionPointer;
}
