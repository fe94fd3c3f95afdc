// `int x = 1;` is lowered to `this.x = 1;` at the start of every constructor that does not chain to another,
// and a static field's initializer to a store at the start of the static constructor.

import { capturedParameterName } from '../../compiler/names/members.ts';
import { Kind, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Body, type Local, LocalKind } from '../../ir/body.ts';
import { block } from '../../ir/build.ts';
import { localFunctionOf } from '../../ir/closures.ts';
import { isThis } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { contains, walk } from '../../ir/walk.ts';
import { FieldFlags } from '../../metadata/flags.ts';
import { finishBody } from '../../raise/pipeline.ts';
import { type Field, Method } from '../../symbols/members.ts';
import { BodyEmitter } from '../body/emitter.ts';
import { asInitializerOf } from '../body/target-typed.ts';
import type { FileScope } from '../file-scope.ts';
import { withOneRadix } from '../radix.ts';
import { takeUnsafeWord } from './modifiers.ts';

export interface Initializer {
  readonly field: Field;
  readonly value: Syntax;
  readonly isUnsafe: boolean;
}

export function initializerValue(scope: FileScope, initializer: Initializer | undefined): Syntax {
  if (initializer?.isUnsafe) scope.usedUnsafe = true;
  return initializer?.value ?? NONE;
}

/** The field of the constructed object, or for a static constructor of its type, that a statement stores to. */
export function storedField({ method }: Body, statement: Node): Field | null {
  if (statement.op !== Op.Assign || statement.kids[Assign.Place].op !== Op.Field) return null;
  const { operand: field, kids } = statement.kids[Assign.Place];
  const isOwn =
    field.owner === method.owner && field.isStatic === method.isStatic && !(field.flags & (FieldFlags.Literal | FieldFlags.HasRva));
  return isOwn && (field.isStatic || (kids.length > 0 && isThis(kids[Instance.Receiver]))) ? field.definition : null;
}

export function usesParameter(body: Body, node: Node): boolean {
  return contains(
    node,
    (inner) => inner.op === Op.Local && inner.operand.kind === LocalKind.Parameter && body.parameters.includes(inner.operand),
  );
}

/** Whether it needs `this` for more than a primary constructor's captured parameter. */
function usesThis(node: Node): boolean {
  if (node.op === Op.Field && capturedParameterName(node.operand.name) !== null) return false;
  return isThis(node) || node.kids.some(usesThis);
}

/** How many of the leading statements could be initializers: stores to distinct fields of values that stand alone. */
export function countInitializers(body: Body, statements: readonly Node[], mayUseParameters: boolean): number {
  const stored = new Set<Field>();
  let shared: Set<unknown> | undefined;
  const isShared = (node: Node): boolean => {
    const variable = variableOf(node);
    if (!variable) return false;
    shared ??= sharedVariables(body);
    return shared.has(variable);
  };
  for (const statement of statements) {
    const field = storedField(body, statement);
    if (!field || stored.has(field)) break;
    const value = statement.kids[Assign.Value];
    if (usesThis(value) || (!mayUseParameters && usesParameter(body, value)) || contains(value, isShared)) break;
    stored.add(field);
  }
  return stored.size;
}

/** The local or local function that a node names or declares. */
export function variableOf(node: Node): Local | Body | null {
  if (node.op === Op.Local) return node.operand.isParameter ? null : node.operand;
  if (node.op === Op.LocalFunction) return node.operand;
  return node.operand instanceof Method ? (localFunctionOf(node.operand)?.body ?? null) : null;
}

/** The locals and local functions that more than one top-level statement names. */
function sharedVariables({ root }: Body): Set<unknown> {
  const users = new Map<unknown, Node>();
  const shared = new Set<unknown>();
  for (const statement of root.kids) {
    walk(statement, (node) => {
      const variable = variableOf(node);
      if (!variable) return;
      if ((users.get(variable) ?? statement) !== statement) shared.add(variable);
      users.set(variable, statement);
    });
  }
  return shared;
}

/** Emits statements that were taken out of a constructor, in a scope without its parameters. */
export function emitDetached(scope: FileScope, from: Body, stores: Node[]): Initializer[] {
  const locals = new Set<Local>();
  const body = new Body(from.method);
  body.root = block(stores);
  walk(body.root, (node) => {
    if (node.op === Op.Local) locals.add(node.operand);
    else if (node.op === Op.Lambda && node.operand.parent === from) node.operand.parent = body;
  });
  body.thisLocal = from.thisLocal;
  body.locals = from.locals.filter((local) => locals.has(local));
  body.features = from.features;
  if (stores.length > 0) body.mismatches = from.mismatches;
  finishBody(body, scope.context);
  return emitInitializers(scope, new BodyEmitter(body, scope), body, body.root.kids);
}

/** Stops at the first statement that is no store, such as the declaration of a variable that the next one needs. */
export function emitInitializers(scope: FileScope, emitter: BodyEmitter, body: Body, statements: readonly Node[]): Initializer[] {
  const initializers: Initializer[] = [];
  for (const statement of statements) {
    if (statement.op === Op.Scope) continue;
    const field = storedField(body, statement);
    if (!field) break;
    const given = statement.kids[Assign.Value];
    const written = withOneRadix(scope, () => asInitializerOf(emitter, emitter.value(given, field.type), given, field));
    const value = emitter.noteOrigin(ownCopy(written), statement);
    initializers.push({ field, value, isUnsafe: takeUnsafeWord(scope) !== '' });
  }
  return initializers;
}

/** The uses of a name share their syntax, and an initializer needs one that stands for it alone. */
function ownCopy(value: Syntax): Syntax {
  return value.kind > Kind.Member ? value : Object.assign(syntax(value.kind, value.kids, value.text), { symbol: value.symbol });
}

/** Says that one initializer is printed for the same code in another constructor too. */
export function noteSameCode(scope: FileScope, printed: Syntax, other: Syntax): void {
  const { observer } = scope.context;
  if (observer === null || printed === other) return;
  observer.replaced?.(other, printed);
  for (const [i, kid] of printed.kids.entries()) noteSameCode(scope, kid, other.kids[i]);
}

export function sameSyntax(a: Syntax, b: Syntax): boolean {
  const isAlike = a.kind === b.kind && a.text === b.text && a.operator === b.operator && a.kids.length === b.kids.length;
  return isAlike && a.kids.every((kid, i) => sameSyntax(kid, b.kids[i]));
}
