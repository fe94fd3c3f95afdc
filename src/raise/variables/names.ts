// Gives each variable a name that is its own in its scope. The names that the author gave have first choice, then the surest guesses.

import { isTransparentIdentifier } from '../../compiler/names/members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { RESERVED_WORDS } from '../../csharp/print/words.ts';
import type { Body, Local } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { type Candidates, Hint } from './naming/candidates.ts';
import { isFree, Namer, sharedScope } from './naming/namer.ts';
import { qualifiedNames } from './naming/qualifiers.ts';
import { suggestByType, suggestNames } from './naming/suggestions.ts';
import { isPlain } from './naming/types.ts';
import { joined } from './naming/words.ts';
import { giveNotedNames } from './noted-names.ts';
import type { Scope, Variable } from './scopes.ts';

/** Other words for the same thing, for when a name is taken. */
const SYNONYMS = new Map([
  ['i', ['j', 'k', 'm', 'n']],
  ['ex', ['exception', 'e']],
  ['c', ['ch']],
  ['text', ['str']],
  ['num', ['value', 'n']],
  ['obj', ['value']],
  ['value', ['val']],
  ['length', ['len']],
  ['index', ['idx', 'pos']],
  ['position', ['pos']],
  ['pair', ['entry']],
  ['temp', ['tmp']],
  ['event', ['evt']],
  ['params', ['parameters']],
  ['namespace', ['ns']],
  ['operator', ['op']],
]);
/** What a second choice must weigh to be better than the first with a qualifier. */
const SECOND_CHOICE = 12;
const NO_NAMES: readonly string[] = [];

interface Guess {
  readonly variable: Variable;
  readonly candidates: Candidates;
  /** That of the best candidate. */
  readonly weight: number;
}

export function nameVariables(functions: readonly Scope[], variables: readonly Variable[], context: Context): void {
  const outermost = functions[0];
  const { method, parameters } = outermost.body;
  const namer = new Namer(method, functions.length > 1);
  for (let i = 0; i < parameters.length; i++) {
    const parameter = parameters[i];
    parameter.likelyName = namer.claim(parameter.name || method.parameters[parameter.index].name || 'value', outermost);
  }
  for (const { parameter } of method.typeArguments) if (parameter) namer.claim(parameter.name, outermost);
  if (method.property?.setter === method || method.event) namer.claim('value', outermost);
  for (let i = 1; i < functions.length; i++) {
    const { body, parent } = functions[i];
    if (body.name === '' || parent === null) continue;
    body.name = namer.take(body.name, namer.scopeFor(parent));
    parent.body.localFunctionNames.push(body.name);
  }
  const named = functions.length > 1 ? outerFirst(variables) : variables;
  for (let i = 0; i < named.length; i++) if (named[i].local.name !== '') keepName(named[i], namer, context);
  for (let i = 1; i < functions.length; i++) nameParameters(functions[i], namer, context);
  guessNames(variables, namer);
  namer.separateSections();
  giveNotedNames(functions, variables, sharedScope);
}

function outerFirst(variables: readonly Variable[]): Variable[] {
  const nesting = ({ parent }: Body): number => (parent === null ? 0 : nesting(parent) + 1);
  return variables.filter(({ local }) => local.name !== '').sort((a, b) => nesting(a.scope.body) - nesting(b.scope.body));
}

/** Since C# 8, a variable that a statement of a lambda declares may have the name of one outside. */
function keepName({ local, scope, user }: Variable, namer: Namer, { settings }: Context): void {
  const own = namer.scopeFor(scope);
  const mayShadow =
    scope.body.parent !== null && settings.version >= LanguageVersion.CSharp8 && (user.op === Op.Assign || user.op > Op.Block);
  if (mayShadow && isFree(local.name, own, scope.body) && !hidesSomething(local, own)) namer.claim(local.name, own);
  else local.name = namer.take(local.name, own);
}

function nameParameters(scope: Scope, namer: Namer, { settings }: Context): void {
  for (const parameter of scope.body.parameters) {
    // Such a name is left over from a query that stayed as calls, and is not valid C#.
    if (isTransparentIdentifier(parameter.name) && !settings.isLoweredView) parameter.name = '';
    if (parameter.name === '') {
      const { names } = suggestByType(parameter);
      parameter.name = namer.claim(firstAllowed(names, scope, namer) || namer.numbered(names[0], scope), scope);
    } else if (settings.version >= LanguageVersion.CSharp8 && !hidesSomething(parameter, scope)) namer.claim(parameter.name, scope);
    else parameter.name = namer.take(parameter.name, scope);
  }
}

function guessNames(variables: readonly Variable[], namer: Namer): void {
  const guesses: Guess[] = [];
  for (let i = 0; i < variables.length; i++) {
    const variable = variables[i];
    if (variable.local.name !== '') continue;
    const candidates = suggestNames(variable);
    const weight = candidates.weightAt(0);
    if (weight > Hint.Vague.weight) variable.local.likelyName = candidates.names[0];
    guesses.push({ variable, candidates, weight });
  }
  if (guesses.length > 1) guesses.sort((a, b) => b.weight - a.weight);
  for (let i = 0; i < guesses.length; i++) {
    const guess = guesses[i];
    const scope = namer.scopeFor(guess.variable.scope);
    const best = guess.candidates.names[0];
    guess.variable.local.name = namer.claim(namer.allows(best, scope) ? best : otherName(guess, scope, namer), scope);
  }
}

function firstAllowed(names: readonly string[], scope: Scope, namer: Namer): string {
  for (let i = 0; i < names.length; i++) if (namer.allows(names[i], scope)) return names[i];
  return '';
}

/** For when the best name is taken: another that is well founded, else the best with a qualifier, else any. A number is the last resort. */
function otherName({ variable, candidates, weight }: Guess, scope: Scope, namer: Namer): string {
  const { names } = candidates;
  // A sure name rules out the rest. So does that of a position, which is no length or count even if it is passed as one.
  if (weight >= Hint.Certain.weight || names[0] === 'i' || names[0] === 'index') names.length = 1;
  const [best] = names;
  const isTelling = weight >= SECOND_CHOICE && best.length > 2 && !isPlain(variable.local.type);
  for (let i = 1; i < names.length && candidates.weightAt(i) >= SECOND_CHOICE; i++) if (namer.allows(names[i], scope)) return names[i];
  return (
    (weight > Hint.Vague.weight ? '' : firstAllowed(names, scope, namer)) ||
    firstAllowed(qualifiedNames(variable, best), scope, namer) ||
    firstAllowed(SYNONYMS.get(best) ?? NO_NAMES, scope, namer) ||
    (RESERVED_WORDS.has(best) || best === 'from' ? firstAllowed([`${best}Value`], scope, namer) : '') ||
    (isTelling ? firstAllowed([joined('other', best)], scope, namer) : '') ||
    firstAllowed(names, scope, namer) ||
    firstAllowed(
      names.flatMap((name) => SYNONYMS.get(name) ?? NO_NAMES),
      scope,
      namer,
    ) ||
    namer.numbered(best, scope)
  );
}

/** Whether the scope of a lambda's parameter or variable uses something else of that name, from outside the lambda. */
function hidesSomething(own: Local, scope: Scope): boolean {
  if (isFree(own.name, scope)) return false;
  let hides = false;
  walk(scope.node, (node) => {
    if (node.op !== Op.Local || node.operand === own) return;
    const { name, likelyName, isParameter, index } = node.operand;
    hides ||= (name || likelyName) === own.name || (isParameter && index >= 0 && name + likelyName === '');
  });
  return hides;
}
