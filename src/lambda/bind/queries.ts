// A query stands for calls with lambdas. Where several range variables are alive, one anonymous object carries them.
//
//   from x in xs let y = f(x) select x + y    =>    xs.Select(x => new { x, y = f(x) }).Select(t => t.x + t.y)

import { TRANSPARENT_PREFIX } from '../../compiler/names/members.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { Known } from '../../symbols/known.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import type { ParameterNode, Tree } from '../../trees/tree.ts';
import { Fault, fail, type Place } from '../errors.ts';
import { node } from '../syntax/type-parser.ts';
import { type Bound, boundTree, describe } from './bound.ts';
import { callMethod } from './calls.ts';
import { treeOf } from './convert.ts';
import { anonymousOf } from './creation.ts';
import { bind } from './expressions.ts';
import { lambdaOf } from './lambdas.ts';
import { memberOf } from './members.ts';
import type { Scope } from './scope.ts';
import { bindType } from './types.ts';

/** The parameter of a clause's lambda: a range variable, or an object that carries several. */
interface Range {
  readonly name: string;
  readonly parts: readonly Range[];
}

/** What the errors of a call become when a clause made it. */
const MISSING_PATTERN = [117, 411, 1061, 1501, 1503, 1929, 7036];
const CANNOT_INFER = 411;

export function bindQuery(scope: Scope, query: Syntax): Bound {
  return new Translation(scope).run(query.kids);
}

class Translation {
  private readonly scope: Scope;
  private range: Range = { name: '', parts: [] };
  private transparentCount = 0;

  constructor(scope: Scope) {
    this.scope = scope;
  }

  run(clauses: readonly Syntax[]): Bound {
    const { job } = this.scope;
    const { depth } = job;
    let source = this.source(clauses[0]);
    this.range = this.variable(clauses[0].kids[1], false);
    for (let i = 1; i < clauses.length; i++) {
      const clause = clauses[i];
      job.enter(clause);
      if (clause.text === 'into') this.range = this.variable(clause.kids[0], false);
      else if (clause.text === 'from' || clause.text === 'join') {
        const selected = clauses[i + 1].text === 'select' ? clauses[++i].kids[0] : null;
        source = this.combine(source, clause, selected);
      } else source = this.apply(source, clause, i === 1 || clauses[i - 1].text === 'into');
    }
    job.depth = depth;
    source.offset = clauses[0].offset;
    return source;
  }

  private variable({ text: name, offset }: Syntax, joinsOthers: boolean): Range {
    const holds = (range: Range): boolean => range.name === name || range.parts.some(holds);
    if (joinsOthers && holds(this.range)) fail({ offset }, 1930, `The range variable '${name}' is declared twice`);
    if (this.scope.find(name)) fail({ offset }, 1931, `The range variable '${name}' has the name of an outer variable`);
    return { name, parts: [] };
  }

  private source(clause: Syntax): Bound {
    const [type, , collection] = clause.kids;
    const source = bind(this.scope, collection);
    if (source.type === null) fail(source, source.constant === null ? 186 : 1936, `${describe(source)} cannot be queried`);
    return type === NONE ? source : this.call(source, clause, 'Cast', [], [bindType(this.scope, type)]);
  }

  private apply(source: Bound, clause: Syntax, isOnlyClause: boolean): Bound {
    const { range } = this;
    const { text, kids } = clause;
    const isVariable = kids[0].kind === Kind.Name && kids[0].text === range.name;
    if (text === 'let') {
      const variable = this.variable(kids[0], true);
      const pair = this.lambda(clause, [range], (scope, [carried]) => {
        const value = bind(scope, kids[1]);
        if (value.type === null || value.type.known === Known.Void) fail(kids[0], 1932, `${describe(value)} cannot be a range variable`);
        return anonymousOf(scope, clause, [range.name, variable.name], [carried, treeOf(value)]);
      });
      this.carry(variable);
      return this.call(source, clause, 'Select', [pair]);
    }
    if (text === 'group')
      return this.call(
        source,
        clause,
        'GroupBy',
        (isVariable ? [kids[1]] : [kids[1], kids[0]]).map((part) => this.selector(part, [range])),
      );
    if (text === 'select' && isVariable && !isOnlyClause) return source;
    return this.call(source, clause, text[0].toUpperCase() + text.slice(1), [this.selector(kids[0], [range])]);
  }

  /** A second `from` or a `join`, which takes in a `select` that follows it. */
  private combine(source: Bound, clause: Syntax, selected: Syntax | null): Bound {
    const { range } = this;
    const [type, name, collection, outerKey, innerKey, group = NONE] = clause.kids;
    const own = this.variable(name, true);
    const added = group === NONE ? own : this.variable(group, true);
    const each = (scope: Scope): Bound => (type === NONE ? bind(scope, collection) : new Translation(scope).source(clause));
    const args =
      clause.text === 'from'
        ? [this.lambda(collection, [range], each)]
        : [this.source(clause), this.selector(outerKey, [range]), this.selector(innerKey, [own])];
    const pair = (scope: Scope, parameters: readonly Tree[]): Bound => anonymousOf(scope, clause, [range.name, added.name], parameters);
    args.push(selected ? this.selector(selected, [range, added]) : this.lambda(clause, [range, added], pair));
    if (!selected) this.carry(added);
    return this.call(source, clause, clause.text === 'from' ? 'SelectMany' : group === NONE ? 'Join' : 'GroupJoin', args);
  }

  private carry(added: Range): void {
    this.range = { name: TRANSPARENT_PREFIX + this.transparentCount++, parts: [this.range, added] };
  }

  private selector(body: Syntax, ranges: readonly Range[]): Bound {
    return this.lambda(body, ranges, (scope) => bind(scope, body));
  }

  private lambda(at: Place, ranges: readonly Range[], body: (scope: Scope, parameters: readonly ParameterNode[]) => Bound): Bound {
    const declare = (outer: Scope, { name, parts }: Range, tree: Tree): Scope =>
      parts.reduce(
        (scope, part) =>
          declare(scope, part, treeOf(memberOf(scope, at, boundTree(at, tree), node(Kind.Name, at, [], part.name)) as Bound)),
        outer.declare(name, tree),
      );
    return lambdaOf(this.scope, at, {
      names: ranges.map(({ name }) => name),
      types: null,
      returnType: null,
      fitsVoid: false,
      body: (parameters) =>
        body(
          ranges.reduce((scope, range, i) => declare(scope, range, parameters[i]), this.scope),
          parameters,
        ),
    });
  }

  private call(source: Bound, clause: Syntax, name: string, args: readonly Bound[], typeArguments: readonly Type[] = NO_TYPES): Bound {
    try {
      return callMethod(this.scope, clause, source, node(Kind.Name, clause, [], name), args, typeArguments);
    } catch (error) {
      if (!(error instanceof Fault) || args.some((arg) => arg.bodyFault?.() === error)) throw error;
      const { type } = treeOf(source);
      const isSequence =
        type.element !== type || type.args.length > 0 || type.allInterfaces.some(({ known }) => known === Known.IEnumerableOfT);
      if (error.code === CANNOT_INFER && isSequence)
        fail(
          clause,
          clause.text === 'join' ? 1941 : clause.text === 'from' ? 1943 : 1942,
          `The types in this '${name}' cannot be inferred`,
        );
      const isUntyped = this.scope.binder.implicitConversion(source, this.scope.type(Known.IEnumerable)).exists;
      if (MISSING_PATTERN.includes(error.code))
        fail(source, isUntyped ? 1934 : 1936, `${describe(source)} has no '${name}' for a query to call`);
      throw error;
    }
  }
}
