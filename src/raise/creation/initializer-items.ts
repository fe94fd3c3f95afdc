// The statements that follow a creation, read as the items of its initializer:
//
//   s.A = a;  s.B.C = c;  s.D.Add(d);  t = k; s[t] = e;    =>    { A = a, B = { C = c }, D = { d }, [k] = e }
//
// An item is an Assign, a call of `Add`, or an Initializer of a member. Each has `Current` as its receiver.

import { isInitAccessor } from '../../compiler/init-accessors.ts';
import { REQUIRED, requiredAfter, requiredNames } from '../../compiler/required-members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Operand } from '../../csharp/operand.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import { unknownClassBefore } from '../../csharp/type-facts.ts';
import { Inlining, type Local } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { expectOp, methodOf } from '../../ir/expect.ts';
import { isLoad, sameTree, storedLocal } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Instance, Unary } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { Cursor } from '../cursor.ts';
import { isConstant } from './array-initializer.ts';
import { siteOf } from './countable.ts';

/** One pair of braces. */
class Level {
  readonly type: Type;
  /** The member or element that it initializes; for the outermost, `NOP`. */
  readonly place: Node;
  readonly items: (Node | Level)[] = [];
  readonly names = new Set<string>();
  isCollection = false;

  constructor(type: Type, place: Node) {
    this.type = type;
    this.place = place;
  }

  get lastNested(): Level | null {
    const last = this.items[this.items.length - 1];
    return last instanceof Level ? last : null;
  }
}

/** Reads items without changing anything, until `build` is called. */
export class InitializerItems {
  /** How many statements there are from the creation to the last item. */
  end = 1;
  /** How many of them are items, each of which names the object once. */
  count = 0;
  /** Whether C# allows one of the items only in an initializer. */
  isObligatory = false;
  /** Whether a class that no reference supplies may hide a member that an item names. Only a statement can have a cast against that. */
  mayBeHidden = false;
  private readonly cursor: Cursor;
  private readonly object: Local;
  private readonly isWith: boolean;
  private readonly root: Level;
  /** The temporaries that hold indexes, with their values. */
  private readonly indexes = new Map<Local, Node>();

  constructor(cursor: Cursor, object: Local, type: Type, isWith: boolean) {
    this.cursor = cursor;
    this.object = object;
    this.isWith = isWith;
    this.root = new Level(type, NOP);
    while (this.readItem());
  }

  build(): Node[] {
    const items = this.itemsOf(this.root);
    for (const local of this.indexes.keys()) retire(local);
    return items;
  }

  /** Whether C# would refuse the initializer for leaving a required member unset. */
  leavesRequired(creation: Node): boolean {
    const { def } = creation.type;
    const required = creation.op === Op.New ? requiredAfter(creation.operand) : def && requiredNames(def);
    return required?.some((name) => !this.root.names.has(name)) === true;
  }

  private itemsOf(level: Level): Node[] {
    return level.items.map((item) => {
      const access = item instanceof Level ? item.place : item.op === Op.Assign ? item.kids[Assign.Place] : item;
      access.kids = access.kids.map((kid, i) =>
        i === 0 ? new Node(Op.Current, level.type, null, NO_KIDS) : ((kid.op === Op.Local ? this.indexes.get(kid.operand) : null) ?? kid),
      );
      return item instanceof Level ? new Node(Op.Initializer, item.type, null, [access, ...this.itemsOf(item)]).at(access) : item;
    });
  }

  private readItem(): boolean {
    const { cursor, object } = this;
    let distance = this.end;
    const fresh: Local[] = [];
    for (; storedLocal(cursor.at(distance)) !== null; distance++) {
      const index = cursor.temporaryAt(distance);
      if (index?.inlining !== Inlining.ByRule || index.addresses > 0 || fresh.length === 4 || mentions(cursor.at(distance), object) > 0)
        return false;
      fresh.push(index);
    }
    const statement = cursor.at(distance);
    const isAdd = statement.op === Op.Call;
    if (isAdd ? statement.operand.name !== 'Add' : statement.op !== Op.Assign) return false;
    const path = pathFrom(object, isAdd ? statement : statement.kids[Assign.Place]);
    if (path === null || mentions(statement, object) !== 1 || (this.isWith && (isAdd || path.length > 1))) return false;
    let level = this.root;
    let depth = 0;
    for (
      let nested = level.lastNested;
      nested && depth < path.length - 1 && sameAccess(nested.place, path[depth]);
      nested = level.lastNested
    ) {
      level = nested;
      depth++;
    }
    const added = path.slice(depth);
    // Mono's compiler does not save an index in a temporary.
    const isDirect = path.length === 1 && path[0].kids.length > 1 && fresh.length === 0 && cursor.context.compiler.leavesIndexesInPlace;
    if (!this.canAdd(level, added, isAdd) || !(isDirect || this.takesIndexes(isAdd ? added.slice(0, -1) : added, fresh, distance)))
      return false;
    for (let i = 0; i < fresh.length; i++) this.indexes.set(fresh[i], cursor.at(this.end + i).kids[Assign.Value]);
    for (let i = 0; i < added.length; i++) {
      const access = added[i];
      const nested = access === path[path.length - 1] ? null : new Level(access.type, access);
      const member = access.op === Op.Element ? null : (access.operand as Field | Method);
      this.mayBeHidden ||= member !== null && !member.isStatic && unknownClassBefore(level.type, member.owner) !== null;
      level.items.push(nested ?? statement);
      level.isCollection = access.op === Op.Call;
      if (access.kids.length === 1 && access.op !== Op.Call) level.names.add(nameOf(access));
      level = nested ?? level;
    }
    this.isObligatory ||= !isAdd && needsInitializer(statement.kids[Assign.Place]);
    this.end = distance + 1;
    this.count++;
    return true;
  }

  private canAdd(level: Level, accesses: readonly Node[], isAdd: boolean): boolean {
    const [first] = accesses;
    if (level.items.length > 0 && level.isCollection !== (first.op === Op.Call)) return false;
    if (first.op !== Op.Call && first.kids.length === 1 && level.names.has(nameOf(first))) return false;
    let { type } = level;
    return accesses.every((access, i) => {
      const receiver = type;
      type = access.type;
      if (i === accesses.length - 1 && isAdd) return this.bindsAsAdd(receiver, expectOp(access, Op.Call));
      const isNested = i < accesses.length - 1;
      if (isNested && access.op === Op.Property && !type.isReferenceType) return false;
      if (access.op === Op.Field && access.operand.isReadOnly && (!isNested || type.isValueType)) return false;
      if (
        access.op === Op.Property &&
        !access.has(Flag.Virtual) &&
        access.operand.owner !== receiver &&
        access.operand.isVirtual &&
        !access.operand.isFinal
      )
        return false;
      if (access.kids.length > 1)
        return !this.isWith && this.cursor.context.settings.version >= LanguageVersion.CSharp6 && this.bindsAsIndex(receiver, access);
      const member = access.operand as Field | Method;
      return member.isMissing || this.cursor.context.binder.bindsToMember(siteOf(this.cursor.body), new Operand(receiver), member);
    });
  }

  private bindsAsIndex(receiver: Type, access: Node): boolean {
    if (access.op === Op.Element) return receiver.kind === TypeKind.Array;
    const method = methodOf(access);
    const types = method.parameterTypes.slice(0, access.kids.length - 1);
    return this.bindsWith(receiver, method, types);
  }

  private bindsAsAdd(receiver: Type, { operand: method }: NodeOf<Op.Call>): boolean {
    const isEnumerable = receiver.known === Known.IEnumerable || receiver.allInterfaces.some((face) => face.known === Known.IEnumerable);
    if (
      !isEnumerable ||
      (method.isStatic && !(isUsableExtension(method) && this.cursor.context.settings.version >= LanguageVersion.CSharp6))
    )
      return false;
    const types = method.isStatic ? method.parameterTypes.slice(1) : method.parameterTypes;
    return types.length > 0 && this.bindsWith(receiver, method, types);
  }

  private bindsWith(receiver: Type, method: Method, types: readonly Type[]): boolean {
    if (types.some((type) => type.isByRef)) return false;
    const args = types.map((type) => new Operand(type));
    return (
      method.isMissing ||
      this.cursor.context.binder.bindsTo(siteOf(this.cursor.body, [method.declaring.namespace]), new Operand(receiver), method, args)
    );
  }

  /**
   * Whether the indexes of these accesses are saved as the compiler saves them. Each that is no constant gets one temporary, which all
   * the items under it share.
   */
  private takesIndexes(accesses: readonly Node[], fresh: readonly Local[], distance: number): boolean {
    let next = 0;
    for (const access of accesses) {
      for (let i = 1; i < access.kids.length; i++) {
        if (isConstantIndex(access, i)) continue;
        if (next === fresh.length || !isLoad(access.kids[i], fresh[next])) return false;
        const isLast = access === accesses[accesses.length - 1] && this.cursor.at(distance).op === Op.Assign;
        if (fresh[next].loads !== (isLast ? 1 : this.sharers(fresh[next], access, distance))) return false;
        next++;
      }
    }
    return next === fresh.length;
  }

  /** How many statements from `distance` on go through this access, and name its index nowhere else. */
  private sharers(index: Local, access: Node, distance: number): number {
    for (let count = 0, at = distance; ; count++, at++) {
      // An item may save indexes of its own first.
      while (this.cursor.temporaryAt(at) !== null && mentions(this.cursor.at(at), index) === 0) at++;
      const statement = this.cursor.at(at);
      const path = pathFrom(this.object, statement.op === Op.Assign ? statement.kids[Assign.Place] : statement);
      if (!path?.some((other) => sameAccess(other, access)) || mentions(statement, index) !== 1) return count;
    }
  }

  /** Whether an index temporary is still needed by a statement that is no item. */
  get leavesIndex(): boolean {
    const items = this.cursor.slice(1, this.end);
    // One mention is its store.
    for (const index of this.indexes.keys())
      if (index.loads > 1 && items.reduce((sum, item) => sum + mentions(item, index), 0) <= index.loads) return true;
    return false;
  }
}

/**
 * The accesses that lead from the object to `last`, in order: `s.B` and `s.B.C` for `s.B.C`. Null if `last` is not reached from the
 * object.
 */
function pathFrom(object: Local, last: Node): Node[] | null {
  const path: Node[] = [];
  for (let node = last; !isLoad(node, object); ) {
    const isAccess = node.op === Op.Field || node.op === Op.Property || node.op === Op.Element || (node === last && node.op === Op.Call);
    if (!isAccess || node.kids.length === 0 || node.type.isByRef) return null;
    path.unshift(node);
    node = node.kids[Instance.Receiver];
    if (node.has(Flag.Temporary)) return null;
    if (node.op === Op.AddressOf || (node.op === Op.Box && node.operand.kind === TypeKind.Parameter)) node = node.kids[Unary.Operand];
  }
  return path.length > 0 ? path : null;
}

/** Whether the compiler sees a constant in this index. A string that is passed as an `object` does not count as one. */
function isConstantIndex({ op, kids, operand: method }: Node, index: number): boolean {
  const isConverted =
    op === Op.Property && kids[index].type.known === Known.String && method.parameterTypes[index - 1].known !== Known.String;
  return isConstant(kids[index]) && !isConverted;
}

function sameAccess(a: Node, b: Node): boolean {
  return a.op === b.op && a.operand === b.operand && a.kids.every((kid, i) => i === 0 || sameTree(kid, b.kids[i]));
}

function nameOf(access: Node): string {
  return access.op === Op.Field ? access.operand.name : (methodOf(access).property?.name ?? '');
}

export function needsInitializer(place: Node): boolean {
  if (place.op === Op.Element) return false;
  if (place.op === Op.Property && isInitAccessor(place.operand)) return true;
  const member = place.op === Op.Field ? place.operand.definition : methodOf(place).property;
  return member?.hasAttribute(REQUIRED) === true;
}
