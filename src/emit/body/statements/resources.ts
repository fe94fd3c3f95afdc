// `using` and `lock`.

import { Kind, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { Local } from '../../../ir/body.ts';
import { isImplicitConversion } from '../../../ir/dynamic.ts';
import { isNull } from '../../../ir/match.ts';
import { Flag, type NodeOf, Op } from '../../../ir/node.ts';
import { LockFlag } from '../../../ir/op-flags.ts';
import { Known } from '../../../symbols/known.ts';
import { castTo, exactly, unboxed } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { declaration } from '../variables.ts';

export function usingStatement(em: BodyEmitter, node: NodeOf<Op.Using>, out: Syntax[]): void {
  const [resource, content] = node.kids;
  const word = node.has(Flag.Async) ? 'await using' : 'using';
  const type = node.operand ?? resource.type;
  const value = (): Syntax =>
    isImplicitConversion(resource) ? em.value(resource, type) : exactly(em, em.typed(resource, type), type).syntax;
  const header = resource.op === Op.Assign ? declaration(em, resource) : value();
  const written = em.block(content);
  if (!node.has(Flag.UsingDeclaration) || wouldClash([header, ...written.kids], out))
    out.push(syntax(Kind.Headed, [header, written], word));
  else out.push(syntax(Kind.LocalDeclaration, header.kids, word), ...written.kids);
}

function addVariables(node: Syntax, found: Map<string, object>, isShallow: boolean): void {
  if (node.symbol instanceof Local) found.set(node.text, node.symbol);
  else if (!isShallow || node.kind !== Kind.Block) for (const kid of node.kids) addVariables(kid, found, isShallow);
}

function namesAnother(node: Syntax, variables: ReadonlyMap<string, object>): boolean {
  if (node.symbol instanceof Local) return (variables.get(node.text) ?? node.symbol) !== node.symbol;
  return node.kids.some((kid) => namesAnother(kid, variables));
}

/**
 * Whether these statements cannot be moved into the enclosing block, because an earlier statement there has another variable of the
 * same name.
 */
function wouldClash(statements: readonly Syntax[], earlier: readonly Syntax[]): boolean {
  const variables = new Map<string, object>();
  for (const node of statements) if (node.kind < Kind.Headed || node.kind > Kind.Foreach) addVariables(node, variables, true);
  return earlier.some((node) => namesAnother(node, variables));
}

export function lockStatement(em: BodyEmitter, node: NodeOf<Op.Lock>, out: Syntax[]): void {
  const [value, content] = node.kids;
  const type = node.has(LockFlag.OnLockType) ? em.known(Known.Lock) : (node.operand ?? value.type);
  // Older compilers keep any value in an `object`, and Roslyn that of a type parameter.
  const isPlain = type.known === Known.Object && (value.op === Op.Box ? value.operand : value.type).isReferenceType && !isNull(value);
  let locked = isPlain ? unboxed(em, value) : exactly(em, em.typed(value, type), type);
  if (locked.type?.known === Known.Lock && !node.has(LockFlag.OnLockType)) locked = castTo(em, locked, em.known(Known.Object));
  out.push(syntax(Kind.Headed, [locked.syntax, em.block(content)], 'lock'));
}
