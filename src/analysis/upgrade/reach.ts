// The methods that an application can come to run. A virtual call leads to the overrides of the types that reached code creates.

import { BadImageError } from '../../metadata/blob.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, Table, tableOf } from '../../metadata/schema.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { chainOf } from '../linking/inheritance.ts';
import type { Spot } from '../linking/uses.ts';
import { implementationOf } from '../member-usages.ts';
import { forEachRow, TOKEN_OPERANDS } from '../scanning.ts';

/** How something is reached. */
export interface Route {
  /** The application's own methods have 0. */
  readonly distance: number;
  /** In the application: all direct calls, or else the start of one shortest way. */
  readonly starts: readonly Spot[];
}

const TYPE_TABLES = [Table.TypeDef, Table.TypeRef, Table.TypeSpec];

function ancestorsOf({ type }: TypeDef): Type[] {
  return [...chainOf(type), ...type.allInterfaces];
}

function listIn<K, V>(map: Map<K, V[]>, key: K): V[] {
  const list = map.get(key) ?? [];
  map.set(key, list);
  return list;
}

export class Reach {
  readonly routes = new Map<Method, Route & { readonly starts: Spot[] }>();
  private readonly followed: ReadonlySet<Module>;
  private readonly pending: Method[] = [];
  private readonly touched = new Set<TypeDef>();
  private readonly created = new Set<TypeDef>();
  private readonly exposed = new Set<Type>();
  /** By base class or interface, the created types that are one, and the calls through its methods. */
  private readonly instances = new Map<TypeDef, TypeDef[]>();
  private readonly calls = new Map<TypeDef, [slot: Method, route: Route][]>();
  private readonly slots = new Set<Method>();

  /** All code of `roots` counts as run. Calls are followed through `others`, and no further. */
  constructor(roots: readonly Module[], others: readonly Module[]) {
    this.followed = new Set([...roots, ...others]);
    for (const def of roots.flatMap(({ allTypes }) => allTypes))
      for (const method of def.methods) this.reach(method, { distance: 0, starts: [] });
    for (const module of roots) {
      const md = module.metadata;
      const from = (holder: number): Route => ({ distance: 1, starts: [{ module, holder, offset: -1 }] });
      forEachRow(module, Table.TypeDef, (row, token) => this.create(module.typeDef(row), from(token)));
      forEachRow(module, Table.CustomAttribute, (row) =>
        this.follow(module, Opcode.Newobj, md.token(Col.CustomAttributeType, row), from(md.token(Col.CustomAttributeParent, row))),
      );
    }
    for (const module of others) this.touch(module.typeDef(1), { distance: 1, starts: [] });
    this.drain();
    this.assumeInstances(others);
    this.drain();
  }

  /** The application calls an object that no reached code creates, so it is given one by a caller or a container. It may be of any type. */
  private assumeInstances(modules: readonly Module[]): void {
    const unmet = new Map<TypeDef, Route>();
    for (const [home, calls] of this.calls) {
      const direct = calls.find(([, { distance }]) => distance === 1);
      if (direct && !this.instances.has(home)) unmet.set(home, direct[1]);
    }
    for (const def of unmet.size === 0 ? [] : modules.flatMap(({ allTypes }) => allTypes)) {
      const route = ancestorsOf(def).flatMap((parent) => (parent.def && unmet.get(parent.def)) ?? [])[0];
      if (route && !def.isAbstract) this.create(def, route);
    }
  }

  private drain(): void {
    for (const method of this.pending) {
      try {
        this.scan(method);
      } catch (error) {
        if (!(error instanceof BadImageError)) throw error;
      }
    }
    this.pending.length = 0;
  }

  private scan(method: Method): void {
    const { module, token: holder } = method;
    const { distance, starts } = this.routes.get(method) as Route;
    const onward: Route = { distance: distance + 1, starts: starts.slice(0, 1) };
    for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
      if (!((1 << il.kind) & TOKEN_OPERANDS)) continue;
      this.follow(
        module,
        il.opcode,
        il.operand,
        distance === 0 ? { distance: 1, starts: [{ module, holder, offset: il.offset }] } : onward,
      );
    }
  }

  private follow(module: Module, opcode: Opcode, token: number, route: Route): void {
    if (TYPE_TABLES.includes(tableOf(token))) {
      const type = module.rawType(token);
      if (opcode === Opcode.Ldtoken || type.isValueType) this.expose(type, route);
      return;
    }
    const member = module.member(token, NO_TYPES, NO_TYPES);
    const { definition, declaring } = member;
    for (const argument of member.owner.args) this.expose(argument, route);
    this.touch(declaring, route);
    if (!(member instanceof Method) || !(definition instanceof Method)) return;
    for (const argument of member.typeArguments) this.expose(argument, route);
    this.reach(definition, route);
    if (definition.isConstructor && opcode !== Opcode.Call) this.create(declaring, route);
    if (definition.isVirtual && (opcode !== Opcode.Call || definition.isStatic)) this.callThrough(definition, route);
  }

  private reach(method: Method, { distance, starts }: Route): void {
    if (!this.followed.has(method.module) || method.isMissing || !method.hasBody) return;
    const known = this.routes.get(method);
    if (known === undefined) this.pending.push(method);
    if (known === undefined || distance < known.distance) this.routes.set(method, { distance, starts: [...starts] });
    else if (distance === 1 && known.distance === 1) known.starts.push(...starts);
  }

  private touch(def: TypeDef, route: Route): void {
    if (this.touched.has(def) || !this.followed.has(def.module)) return;
    this.touched.add(def);
    for (const initializer of def.methodsNamed('.cctor')) this.reach(initializer, { ...route, distance: route.distance + 1 });
  }

  /** A type that is a type argument or is named by `typeof` may be created by `new T()` or by reflection. */
  private expose(type: Type, route: Route): void {
    if (this.exposed.has(type)) return;
    this.exposed.add(type);
    for (const part of [type.element, ...type.args]) this.expose(part, route);
    const { def } = type;
    if (def === null || def.isAbstract || !this.followed.has(def.module)) return;
    this.create(def, route);
    for (const ctor of def.methodsNamed('.ctor')) this.reach(ctor, { ...route, distance: route.distance + 1 });
  }

  private create(def: TypeDef, route: Route): void {
    if (this.created.has(def) || def.isInterface || !this.followed.has(def.module)) return;
    this.created.add(def);
    this.touch(def, route);
    for (const { def: parent } of ancestorsOf(def)) {
      if (parent === null) continue;
      listIn(this.instances, parent).push(def);
      for (const [slot, call] of this.calls.get(parent) ?? []) this.dispatch(def, slot, call);
      // Code that is not followed may call any method that it knows of.
      if (this.followed.has(parent.module)) continue;
      for (const slot of parent.methods) if (slot.isVirtual) this.dispatch(def, slot, { ...route, distance: route.distance + 1 });
    }
  }

  private callThrough(slot: Method, route: Route): void {
    if (!this.followed.has(slot.module) || (this.slots.has(slot) && route.distance > 1)) return;
    this.slots.add(slot);
    listIn(this.calls, slot.declaring).push([slot, route]);
    for (const def of this.instances.get(slot.declaring) ?? []) this.dispatch(def, slot, route);
  }

  private dispatch(def: TypeDef, slot: Method, route: Route): void {
    for (const parent of ancestorsOf(def)) {
      if (parent.def !== slot.declaring) continue;
      const wanted = parent.member(slot);
      const found = implementationOf(def.type, wanted);
      const defaults = found ? [] : def.type.allInterfaces.flatMap((face) => implementationOf(face, wanted) ?? []);
      for (const method of found ? [found] : defaults) this.reach(method, route);
    }
  }
}
