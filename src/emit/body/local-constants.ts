// The `const` variables that a PDB lists. The IL has only their values, so they are declared at the top of their function, and a
// literal takes the name of one where it is unlikely to be anything else.

import { isWord } from '../../csharp/identifiers.ts';
import { assign, Kind, keyword, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { type DebugConstant, unlessDamaged } from '../../metadata/debug-symbols.ts';
import { EMPTY } from '../../metadata/lists.ts';
import { ElementType } from '../../metadata/signatures.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { constant } from '../constants.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { integerLiteral } from './literals.ts';

/** Integers below this are too common to be told by their value. */
const SMALLEST_TELLING = 100;
/** A variable of such a name would change what other code means. */
const CONTEXTUAL = /^(_|args|field|value|var|dynamic|nameof|await)$/;

export function constantsOf(body: Body): readonly DebugConstant[] {
  const { pdb } = body.method.module.symbols;
  // A lambda of an expression tree has the method that holds it.
  if (pdb === null || body.parent?.method === body.method) return EMPTY;
  return pdb.constants((body.sources?.[0].method ?? body.method).token);
}

function typeOf(em: BodyEmitter, { code, typeToken }: DebugConstant): Type | null {
  const { module, owner, typeArguments } = em.body.method;
  if (typeToken !== 0) return unlessDamaged(() => module.type(typeToken, owner.args, typeArguments), null);
  const isPlain = (code >= ElementType.Boolean && code <= ElementType.String) || code === ElementType.Object;
  return isPlain ? em.known(code as number as Known) : null;
}

/** Null where C# has no such constant. */
function literalOf(em: BodyEmitter, { value }: DebugConstant, type: Type): Expr | null {
  if (value === null) return type.isReferenceType && type.parameter === null ? new Expr(keyword('null'), type) : null;
  const { known } = type;
  const isReal = known === Known.Single || known === Known.Double;
  if (typeof value === 'string' ? known === Known.String || known === Known.Decimal : isReal && typeof value === 'number') {
    const expr = new Expr(constant(em.scope, value, type), type);
    expr.constant = value;
    return expr;
  }
  const isWhole = typeof value !== 'string' && Number.isInteger(Number(value));
  const isIntegral = type.isEnum || (known >= Known.Boolean && known <= Known.UInt64);
  return isWhole && isIntegral ? integerLiteral(em, typeof value === 'boolean' ? Number(value) : value, type) : null;
}

/** The names that are declared anywhere in a function, and its literals by value. */
function survey(body: Body): { names: Set<string>; literals: Map<string, Node[]> } {
  const names = new Set<string>();
  const literals = new Map<string, Node[]>();
  const enter = ({ parameters, locals, localFunctionNames, method }: Body): void => {
    for (const local of [...parameters, ...locals]) names.add(local.name);
    for (const text of localFunctionNames) names.add(text);
    for (const { parameter } of method.typeArguments) if (parameter) names.add(parameter.name);
  };
  enter(body);
  walk(body.root, (node) => {
    if (node.op === Op.Local) names.add(node.operand.name);
    else if (node.op === Op.Lambda || node.op === Op.LocalFunction) enter(node.operand);
    else if (node.op === Op.Const) {
      const alike = literals.get(`${node.operand}`) ?? [];
      literals.set(`${node.operand}`, alike);
      alike.push(node);
    }
  });
  return { names, literals };
}

function isTelling({ constant: value, type }: Expr, uses: number): boolean {
  if (value === null || value === undefined || typeof value === 'boolean' || type?.isEnum) return false;
  if (type?.known === Known.String) return value !== '';
  const size = Math.abs(Number(value));
  return size !== 0 && size !== 1 && (uses === 1 || size >= SMALLEST_TELLING || !Number.isInteger(size));
}

/** The statements that `build` gives for the whole of the current function, after the declarations of its constants. */
export function withConstants(em: BodyEmitter, build: () => Syntax[]): Syntax[] {
  const listed = constantsOf(em.body);
  if (listed.length === 0) return build();
  const { names, literals } = survey(em.body);
  for (let outer = em.body.parent; outer !== null; outer = outer.parent)
    for (const text of [...outer.parameters, ...outer.locals, ...constantsOf(outer)].map((other) => other.name)) names.add(text);
  const sharers = new Map<string, number>();
  for (const { value } of listed) sharers.set(`${value}`, (sharers.get(`${value}`) ?? 0) + 1);
  const outer = em.namedLiterals;
  const named = new Map(outer);
  const declarations: Syntax[] = [];
  const usable = listed.filter(({ name: text }) => isWord(text) && !CONTEXTUAL.test(text) && !names.has(text) && names.add(text));
  for (const { name: text } of usable) em.noteName(text, em.scope.identifier(text));
  for (const entry of usable) {
    const type = typeOf(em, entry);
    const literal = type && literalOf(em, entry, type);
    if (!type || !literal) continue;
    const written = name(em.scope.identifier(entry.name));
    declarations.push(syntax(Kind.LocalDeclaration, [em.scope.type(type), assign(written, literal.shortest.syntax)], 'const'));
    const uses = literals.get(`${entry.value}`) ?? [];
    if (sharers.get(`${entry.value}`) === 1 && isTelling(literal, uses.length))
      for (const use of uses) named.set(use, literal.spelled(written));
  }
  em.namedLiterals = named;
  const statements = build();
  em.namedLiterals = outer;
  return [...declarations, ...statements];
}
