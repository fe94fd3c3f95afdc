// All that is left of an iterator or async method is code that fills in its state machine.
//
//   m = new Machine(-2); m.x = x; return m;
//   m.builder = Builder.Create(); m.x = x; m.state = -1; m.builder.Start(ref m); return m.builder.Task;

import { hasState, isOuterLink, Role, roleOf } from '../../compiler/names/machines.ts';
import { isBracketed } from '../../compiler/names/members.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import type { Body, Local } from '../../ir/body.ts';
import { importBody } from '../../ir/import/index.ts';
import { int32Of, isThis, localOf, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Deref, Instance, Return } from '../../ir/parts.ts';
import { contains, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

export interface Kickoff {
  /** The machine, with the method's own type parameters as arguments. */
  readonly type: Type;
  readonly def: TypeDef;
  readonly isAsync: boolean;
  readonly isIterator: boolean;
  readonly initialState: number;
  /** The fields that are copied from a parameter or from `this`, each with its source. */
  readonly parameters: Map<Field, Local>;
  /** In an async lambda from Mono's compiler, the assignments that give the machine links to the enclosing closures. */
  readonly links: readonly Node[];
}

const NOT_ENUMERATED = -2;
const ASYNC_ITERATOR_START = -3;
const ENUMERABLES = [Known.IEnumerable, Known.IEnumerableOfT, Known.IAsyncEnumerable];

export function readKickoff(body: Body): Kickoff | null {
  const [first] = body.root.kids;
  const type =
    first?.op === Op.Assign
      ? first.kids[Assign.Place].op === Op.Field
        ? first.kids[Assign.Place].operand.owner
        : first.kids[Assign.Place].type
      : null;
  const created = type ?? (first?.op === Op.Return && first.kids[Return.Value]?.op === Op.New ? first.kids[Return.Value].type : null);
  const def = created?.def;
  if (!created || !def || !isMachine(def, body.method)) return null;

  const isAsyncEnumerator = body.method.returnType.known === Known.IAsyncEnumerator;
  const parameters = new Map<Field, Local>();
  const links: Node[] = [];
  let storedState = 0;
  let isStarted = false;
  const holders = new Set<Local | null>();
  const isFirstState = (node: Node): boolean =>
    int32Of(node) === (ENUMERABLES.includes(body.method.returnType.known) ? NOT_ENUMERATED : isAsyncEnumerator ? ASYNC_ITERATOR_START : 0);
  const isMachineValue = (node: Node): boolean =>
    node.op === Op.New || node.op === Op.Default
      ? node.type === created && node.kids.every(isFirstState)
      : localOf(node)?.type === created || holders.has(localOf(node));
  const builders = new Set<Local | null>();
  const isBuilder = (node: Node): boolean => {
    const place = node.op === Op.AddressOf ? node.kids[AddressOf.Place] : node;
    if (place.op === Op.Local) return builders.has(place.operand);
    return place.op === Op.Field && place.operand.owner === created && roleOf(place.operand) === Role.Builder;
  };
  for (const statement of body.root.kids) {
    const [target, value] = statement.kids;
    if (statement.op === Op.Return) {
      const isTask =
        target !== undefined &&
        isStarted &&
        (target.op === Op.Property || target.op === Op.Call) &&
        target.operand.name === 'get_Task' &&
        isBuilder(target.kids[Instance.Receiver]);
      if (isStarted ? target !== undefined && !isTask : target === undefined || !isMachineValue(target)) return null;
    } else if (statement.op === Op.Call && statement.operand.name === 'Start' && statement.kids.length === 2 && isBuilder(target)) {
      if (isStarted || !isMachineValue(value.op === Op.AddressOf ? value.kids[AddressOf.Place] : value)) return null;
      isStarted = true;
    } else if (statement.op !== Op.Assign) return null;
    else if (target.op === Op.Local) {
      if (isBuilder(value)) builders.add(storedLocal(statement));
      else if (isMachineValue(value)) holders.add(target.operand);
      else return null;
    } else if (target.op !== Op.Field || target.operand.owner !== created) return null;
    else if (isStarted || contains(target, ({ op }) => op === Op.Call || op === Op.Property)) return null;
    else if (roleOf(target.operand) === Role.State) {
      const state = int32Of(value);
      if (state === null) return null;
      storedState = state;
    } else if (isOuterLink(target.operand) && value.op === Op.Field && isThis(value.kids[Instance.Receiver] ?? NOP)) links.push(statement);
    else if (roleOf(target.operand) !== Role.Builder) {
      const source = value.op === Op.Deref && isThis(value.kids[Deref.Address]) ? value.kids[Deref.Address] : value;
      if (source.op !== Op.Local || !source.operand.isParameter) return null;
      parameters.set(target.operand.definition, source.operand);
    } else if (value.op !== Op.Call || value.kids.length > 0 || value.operand.name !== 'Create' || value.operand.owner !== target.type)
      return null;
  }

  const { known } = body.method.returnType;
  const isAsyncIterator = !isStarted && (known === Known.IAsyncEnumerable || known === Known.IAsyncEnumerator);
  if (!isStarted && !isAsyncIterator && (known < Known.IEnumerable || known > Known.IEnumeratorOfT)) return null;
  if (!isStarted && parameters.size > 0) addWorkingCopies(created, def, parameters);
  const initialState = isStarted ? storedState : isAsyncIterator ? ASYNC_ITERATOR_START : 0;
  return { type: created, def, isAsync: isStarted || isAsyncIterator, isIterator: !isStarted, initialState, parameters, links };
}

function isMachine(def: TypeDef, method: Method): boolean {
  if (def.declaring === null || def.module !== method.module) return false;
  return (isBracketed(def.name) || def.isCompilerGenerated) && hasState(def) && isAsCompiled(def);
}

/**
 * An enumerable keeps each argument in one field, and `GetEnumerator` copies it to a second field, which the code uses. This maps the
 * second to the parameter too.
 */
function addWorkingCopies(type: Type, def: TypeDef, parameters: Map<Field, Local>): void {
  for (const method of def.methods) {
    if (!method.hasBody || !/Get(Async)?Enumerator$/.test(method.name) || method.returnType.known === Known.IEnumerator) continue;
    walk(importBody(type.member(method)).root, (node) => {
      if (node.op !== Op.Assign || node.kids[Assign.Place].op !== Op.Field || node.kids[Assign.Value].op !== Op.Field) return;
      const parameter = parameters.get(node.kids[Assign.Value].operand.definition);
      if (parameter) parameters.set(node.kids[Assign.Place].operand.definition, parameter);
    });
  }
}
