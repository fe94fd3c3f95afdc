import { Access, MethodFlags } from '../metadata/flags.ts';
import { Known } from '../symbols/known.ts';
import { Event, Field, Method, Property, RefKind } from '../symbols/members.ts';
import { NO_TYPES, type Type, TypeKind } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Accessibility } from './accessibility.ts';
import { Form, Operand } from './operand.ts';
import type { Lookup, Receiver } from './results.ts';
import { effectiveClass, isMoreDerived } from './type-facts.ts';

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

/** The name under which a type's indexers are found, each as one of its accessors. */
export const INDEXERS = 'this[]';

const NO_METHODS: readonly Method[] = [];
const NOT_FOUND: Lookup = { methods: NO_METHODS, member: null, owner: null, isFound: false, isAmbiguous: false, isInaccessible: false };
const INACCESSIBLE: Lookup = { ...NOT_FOUND, isInaccessible: true };
const NO_DECLARATIONS: Declarations = { entries: [], meanings: new Map(), last: null };

/** Finds what a name means in a type. */
export class MemberLookup {
  private readonly system: TypeSystem;
  private readonly access: Accessibility;
  private readonly names = new Map<Type, TypeNames>();
  private readonly namedMembers = new Map<TypeDef, Map<string, Named[]>>();
  private readonly originals = new Map<Method, Method>();

  constructor(system: TypeSystem, access: Accessibility) {
    this.system = system;
    this.access = access;
  }

  lookup(within: TypeDef | null, receiver: Receiver, name: string, arity: number, isInvoked: boolean): Lookup {
    if (receiver instanceof Operand) {
      const { type } = receiver;
      return type === null ? NOT_FOUND : this.inType(type, name, within, receiver.form === Form.Base ? null : type, arity, isInvoked);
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
    const target = member instanceof Method ? this.originalOf(member) : member;
    const symbol = target instanceof Method ? target.association : target;
    if (symbol === null || isLateBound(receiver)) return false;
    const found = this.lookup(within, receiver, symbol.name, 0, false);
    if (member.isMissing) return !found.isFound;
    if (found.owner !== target.owner || found.isAmbiguous) return false;
    // Within its type, a field-like event's name means its field.
    return found.member === symbol || (symbol instanceof Field && found.member instanceof Event);
  }

  originalOf(method: Method): Method {
    if (!method.isVirtual) return method;
    let original = this.originals.get(method);
    if (original === undefined) {
      this.originals.set(method, method);
      const overridden = method.overridden ?? covariantlyOverridden(method);
      original = overridden ? this.originalOf(overridden) : method;
      this.originals.set(method, original);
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
    if (type.parameter !== null || type.isInterface) order.push(...type.allInterfaces);
    if (!type.isPointer) order.push(this.system.type(Known.Object));
    return order;
  }

  private addDeclared(entries: Entry[], owner: Type, name: string): void {
    const { def } = owner;
    if (def === null) return;
    const methods =
      name === INDEXERS
        ? def.properties.flatMap((property) => (property.isIndexer && !property.name.includes('.') && property.accessor) || [])
        : def.methodsNamed(name);
    if (methods.length > 0) {
      for (const method of methods) if (this.originalOf(method) === method) entries.push({ symbol: owner.member(method), owner });
      // A type that C# can declare has no other member with the name of its methods.
      return;
    }
    const named = this.namedIn(def).get(name);
    if (named === undefined) return;
    for (const symbol of named) {
      if (symbol instanceof Property && symbol.parameterTypes.length > 0) continue;
      const accessor = symbol instanceof Property || symbol instanceof Event ? symbol.accessor : null;
      if (accessor === null || this.originalOf(accessor) === accessor)
        entries.push({ symbol: symbol instanceof Field ? owner.member(symbol) : symbol, owner });
    }
  }

  private namedIn(def: TypeDef): Map<string, Named[]> {
    let byName = this.namedMembers.get(def);
    if (byName === undefined) {
      byName = new Map();
      for (const symbol of [...def.events, ...def.properties, ...def.fields, ...def.nestedTypes]) {
        if (symbol instanceof Field && symbol.access <= Access.Internal && !this.access.seesInternalsOf(def.module)) continue;
        const known = byName.get(symbol.name);
        if (known === undefined) byName.set(symbol.name, [symbol]);
        else if (!(symbol instanceof Field && known[0] instanceof Event)) known.push(symbol);
      }
      this.namedMembers.set(def, byName);
    }
    return byName;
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
    const methods = visible.map((entry) => entry.symbol).filter((symbol) => symbol instanceof Method);
    if (visible.length === 0) return NOT_FOUND;
    const { symbol, owner } = visible[0];
    if (methods.length > 0 || symbol instanceof Method)
      return { methods, member: null, owner: null, isFound: true, isAmbiguous: false, isInaccessible: false };
    return { methods: NO_METHODS, member: symbol, owner, isFound: true, isAmbiguous: visible.length > 1, isInaccessible: false };
  }
}

/** Whether it puts off binding until run time. */
export function isLateBound(operand: Receiver): boolean {
  return operand instanceof Operand && operand.form === Form.Dynamic && operand.refKind === RefKind.None;
}

/** An override with a narrower return type has a slot of its own, and names what it overrides. */
function covariantlyOverridden(method: Method): Method | null {
  if (method.owner.isInterface || method.isStatic || !method.returnType.isReferenceType) return null;
  const declared = method.explicitOverrides.find((other) => other.name === method.name && !other.owner.isInterface && !other.isMissing);
  return declared?.instantiate(method.typeArguments) ?? null;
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
