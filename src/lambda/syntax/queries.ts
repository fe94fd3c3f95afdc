// A query is a list of `Clause` nodes. Each has its first word as `text`, and these `kids`:
//
//   from      type?, name, source
//   join      type?, name, source, outerKey, innerKey, groupName?
//   let       name, value
//   where, select, and each ordering (`OrderBy`, `ThenByDescending`…)      value
//   group     value, key
//   into      name

import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { fail, LIMITS, tooComplex } from '../errors.ts';
import type { ExpressionParser } from './expression-parser.ts';
import { node } from './type-parser.ts';

export const QUERY_WORDS: ReadonlySet<string> = new Set(
  'from where select group into orderby join let on equals by ascending descending'.split(' '),
);

export function parseQuery(parser: ExpressionParser): Syntax {
  const start = parser.token;
  const clauses: Syntax[] = [];
  parser.queryDepth++;
  for (let hasEnded = false; !hasEnded || parser.at('into'); ) {
    const token = parser.next();
    const { word } = token;
    if (word === 'orderby') clauses.push(...orderings(parser));
    else {
      const parts = word === 'into' && !hasEnded ? null : partsOf(parser, word);
      clauses.push(node(Kind.Clause, token, parts ?? fail(token, 742, "A query must end with 'select' or 'group'"), word));
    }
    if (clauses.length > LIMITS.nesting) tooComplex(token, `a query has more than ${LIMITS.nesting} clauses`);
    hasEnded = word === 'select' || word === 'group';
  }
  parser.queryDepth--;
  return node(Kind.Query, start, clauses);
}

function partsOf(parser: ExpressionParser, word: string): Syntax[] | null {
  const after = (expected: string): Syntax => {
    parser.expect(expected);
    return parser.expression();
  };
  const source = (): Syntax[] => [...(parser.tryDeclaration()?.kids ?? [NONE, parser.identifier()]), after('in')];
  switch (word) {
    case 'from':
      return source();
    case 'join':
      return [...source(), after('on'), after('equals'), parser.accept('into') ? parser.identifier() : NONE];
    case 'let':
      return [parser.identifier(), after('=')];
    case 'where':
    case 'select':
      return [parser.expression()];
    case 'group':
      return [parser.expression(), after('by')];
    case 'into':
      return [parser.identifier()];
    default:
      return null;
  }
}

function orderings(parser: ExpressionParser): Syntax[] {
  const clauses: Syntax[] = [];
  do {
    const key = parser.expression();
    const suffix = !parser.accept('ascending') && parser.accept('descending') ? 'Descending' : '';
    clauses.push(node(Kind.Clause, key, [key], (clauses.length === 0 ? 'OrderBy' : 'ThenBy') + suffix));
  } while (parser.accept(','));
  return clauses;
}
