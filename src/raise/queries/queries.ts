// A chain of calls whose lambdas take a transparent identifier can only have been a query expression.
//
//   ws.Select(w => new { w, n = w.Length }).Where(t => t.n > 2).Select(t => t.w)    =>    from w in ws let n = w.Length where n > 2 select w

import { isTransparentIdentifier } from '../../compiler/names/members.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import { type Body, Local, LocalKind } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { release, retain } from '../../ir/counts.ts';
import { expectOp, methodOf } from '../../ir/expect.ts';
import { isLoad, parameterIndex } from '../../ir/match.ts';
import { Flag, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Instance, Return } from '../../ir/parts.ts';
import type { Clause, Query } from '../../ir/queries.ts';
import { mayWrite } from '../../ir/struct-writes.ts';
import { operationOf } from '../../ir/trees.ts';
import { contains, walk } from '../../ir/walk.ts';
import type { Type } from '../../symbols/type.ts';
import { liesIn, modifies } from '../statements/own-variables.ts';

/** For each method, the word of its clause, and how many parameters each argument after the source has (0 if it is no lambda). */
const SHAPES = new Map<string, readonly [Clause['word'], ...number[]]>([
  ['Where', ['where', 1]],
  ['OrderBy', ['orderby', 1]],
  ['OrderByDescending', ['orderby', 1]],
  ['ThenBy', ['orderby', 1]],
  ['ThenByDescending', ['orderby', 1]],
  ['Select', ['select', 1]],
  ['SelectMany', ['from', 1, 2]],
  ['Join', ['join', 0, 1, 1, 2]],
  ['GroupJoin', ['join', 0, 1, 1, 2]],
  ['GroupBy', ['group', 1, 1]],
]);

/** One call of the chain. */
interface Link {
  readonly call: NodeOf<Op.Call>;
  readonly word: Clause['word'];
  readonly args: readonly Node[];
  /** The parameter that stands for an element of its source. */
  readonly element: Local;
}

function resultOf({ kids: [root] }: Node): Node {
  const first = root.kids.find(({ op }) => op !== Op.Scope);
  return first?.op === Op.Return && first === root.lastKid ? (first.kids[Return.Value] ?? NOP) : NOP;
}

/** Whether a lambda needs a parameter to be a variable. A range variable is only a value, and each call on it gets a new copy. */
function needsVariable(lambda: NodeOf<Op.Lambda>): boolean {
  const refersTo = (user: Node, parameter: Local): boolean =>
    (user.op === Op.Call || user.op === Op.Property || user.op === Op.New) &&
    user.kids.some(
      (kid, i) =>
        kid.op === Op.AddressOf &&
        !kid.has(Flag.Temporary) &&
        liesIn(kid.kids[AddressOf.Place], parameter) &&
        (parameterIndex(user, i) >= 0 || mayWrite(kid.kids[AddressOf.Place].type, user.operand)),
    );
  return lambda.operand.parameters.some(
    (parameter) => modifies(lambda, parameter) || contains(lambda, (node) => refersTo(node, parameter)),
  );
}

function linkAt(call: Node): Link | null {
  if (call.op !== Op.Call) return null;
  const shape = SHAPES.get(call.operand.name);
  if (shape?.length !== call.kids.length || (call.operand.isStatic && !isUsableExtension(call.operand))) return null;
  const args = call.kids.slice(1).map((kid) => (operationOf(kid)?.form === 'function' ? kid.kids[0] : kid));
  const fits = (arg: Node, i: number): boolean =>
    shape[i + 1] === 0 ||
    (arg.op === Op.Lambda &&
      arg.operand.parameters.length === shape[i + 1] &&
      !arg.operand.isAsync &&
      resultOf(arg) !== NOP &&
      !needsVariable(arg));
  return args.every(fits)
    ? { call, word: shape[0], args, element: expectOp(args[shape[0] === 'join' ? 1 : 0], Op.Lambda).operand.parameters[0] }
    : null;
}

function keepsElements({ word }: Link): boolean {
  return word === 'where' || word === 'orderby';
}

/** Whether its last lambda only pairs its first parameter with a new variable. */
function makesPair({ word, args }: Link): boolean {
  const selector = args[args.length - 1];
  const pair = resultOf(selector);
  return (
    word !== 'group' &&
    pair.op === Op.New &&
    pair.kids.length === 2 &&
    isLoad(pair.kids[Argument.First], expectOp(selector, Op.Lambda).operand.parameters[0])
  );
}

/** Whether a clause that follows `link` would call the method of `next`. After `Queryable.Where`, it would not call one of `Enumerable`. */
function leadsTo({ call: { operand: method } }: Link, { call: { operand: next } }: Link): boolean {
  if (method.declaring === next.declaring || !next.isStatic) return true;
  const [source] = next.parameterTypes;
  return method.returnType === source && (!method.isStatic || method.parameterTypes[0] !== source);
}

/** The calls of the query that ends in this one, first to last. */
function linksEndingAt(call: Node): Link[] | null {
  const last = linkAt(call);
  if (last === null || keepsElements(last)) return null;
  const links = [last];
  for (let next = last; ; ) {
    const link = linkAt(next.call.kids[Argument.First]);
    if (isTransparentIdentifier(next.element.name)) {
      if (link === null || !(keepsElements(link) || makesPair(link))) return null;
    } else if (
      link === null ||
      !keepsElements(link) ||
      link.element.name !== next.element.name ||
      link.element.type !== next.element.type ||
      !leadsTo(link, next)
    )
      break;
    links.push(link);
    next = link;
  }
  links.reverse();
  const isOrdered = ({ call: { operand: method } }: Link, i: number): boolean =>
    !method.name.startsWith('Then') || links[i - 1]?.word === 'orderby';
  if (!links.every(isOrdered)) return null;
  // If the last call still makes a pair, it is the start of a longer query whose later clauses could not be folded.
  if (isTransparentIdentifier(last.element.name)) return makesPair(last) ? null : links;
  // A plain `Select` on the result of a `group` reads best as `into … select`. That is not so if it selects the element itself, which
  // the compiler would drop.
  const isPlain = last.word === 'select' && !isLoad(resultOf(last.args[0]), last.element) && last.element.name !== '';
  const before = isPlain ? linksEndingAt(links[0].call.kids[Argument.First])?.at(-1) : undefined;
  return before?.word === 'group' && leadsTo(before, links[0]) ? links : null;
}

class QueryBuilder {
  private readonly variables = new Map<string, Local>();
  private readonly clauses: Clause[] = [];
  private readonly kids: Node[] = [];
  private readonly lambdas: Node[] = [];

  build(links: readonly Link[]): Node {
    const first = this.variable(links[0].element);
    this.kids.push(links[0].call.kids[Argument.First]);
    for (const link of links) this.addClauses(link, link === links.at(-1));
    for (const lambda of this.lambdas) this.nameVariablesIn(lambda);
    for (const lambda of this.lambdas) expectOp(lambda, Op.Lambda).operand.parameters = [...this.variables.values()];
    const { call } = links[links.length - 1];
    return new Node(Op.Query, call.type, { first, clauses: this.clauses } satisfies Query, this.kids);
  }

  private variable({ name, type }: { readonly name: string; readonly type: Type }): Local {
    const local = this.variables.get(name) ?? new Local(LocalKind.Parameter, type, this.variables.size);
    local.name = name;
    this.variables.set(name, local);
    return local;
  }

  private addClauses({ call: { operand: method }, word, args }: Link, isLast: boolean): void {
    const add = (clauseWord: Clause['word'], declared: Local[], parts: readonly Node[]): void => {
      this.clauses.push({ word: clauseWord, method, declared, size: parts.length });
      this.kids.push(...parts);
      this.lambdas.push(...parts.slice(clauseWord === 'join' ? 1 : 0));
    };
    const selector = args[args.length - 1];
    if (word === 'select' && !isLast) {
      const pair = resultOf(selector);
      expectOp(selector, Op.Lambda).operand.resultType = methodOf(pair).parameterTypes[1];
      add(
        'let',
        [this.variable({ name: methodOf(pair).parameters[1].name, type: expectOp(selector, Op.Lambda).operand.resultType })],
        args,
      );
      pair.become(pair.kids[Argument.Second]);
    } else if (word === 'from' || word === 'join') {
      const own = method.name === 'GroupJoin' ? [expectOp(args[2], Op.Lambda).operand.parameters[0]] : [];
      add(
        word,
        [...own, expectOp(selector, Op.Lambda).operand.parameters[1]].map((parameter) => this.variable(parameter)),
        args.slice(0, -1),
      );
      if (isLast) add('select', [], [selector]);
    } else add(word, [], args);
  }

  private nameVariablesIn(lambda: Node): void {
    const { parameters } = expectOp(lambda, Op.Lambda).operand;
    const isHolder = (node: Node): boolean =>
      node.op === Op.Local
        ? parameters.includes(node.operand) && isTransparentIdentifier(node.operand.name)
        : node.op === Op.Property && isTransparentIdentifier(node.operand.property?.name ?? '') && isHolder(node.kids[Instance.Receiver]);
    walk(lambda, (node) => {
      if (node.op === Op.Local && parameters.includes(node.operand)) node.operand = this.variable(node.operand);
      else if (node.op === Op.Property && node.kids.length === 1 && isHolder(node.kids[Instance.Receiver]))
        node.become(load(this.variable({ name: node.operand.property?.name ?? '', type: node.type })));
    });
  }
}

/** Runs once, on the whole method, since the lambdas inside a query's lambda may read its range variables. */
export function foldQueries(body: Body): void {
  const takesTransparent = (node: Node): boolean =>
    node.op === Op.Lambda && isTransparentIdentifier(node.operand.parameters[0]?.name ?? '');
  if (body.parent !== null || !contains(body.root, takesTransparent)) return;
  walk(body.root, (node) => {
    const links = linksEndingAt(node);
    if (links === null) return;
    // `recount` would start afresh at each of the lambdas, which share the range variables.
    release(node);
    node.become(new QueryBuilder().build(links));
    retain(node);
  });
}
