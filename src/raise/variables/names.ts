import { LanguageVersion } from '../../csharp/language.ts';
import { RESERVED_WORDS } from '../../csharp/print/words.ts';
import type { Body, Local } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import type { Context } from '../context.ts';
import { isTransparentIdentifier } from '../trees/model.ts';
import { suggestNames } from './suggestions.ts';

/** A block, or a construct whose header may declare variables. */
export interface Scope {
  readonly node: Node;
  readonly parent: Scope | null;
  readonly body: Body;
  readonly depth: number;
  /** Which of the parent's statements it is in. */
  readonly index: number;
  /** The statement being visited. */
  current: number;
  /** The names that it declares, and those declared anywhere within it. */
  names: Set<string> | null;
  inner: Set<string> | null;
}

export interface Variable {
  readonly local: Local;
  readonly scope: Scope;
  readonly mention: Node;
  /** The node around its first mention. */
  readonly user: Node;
  readonly purpose: string;
}

function isFree(name: string, scope: Scope): boolean {
  if (scope.inner?.has(name)) return false;
  for (let outer = scope.parent; outer !== null; outer = outer.parent) if (outer.names?.has(name)) return false;
  return true;
}

function claim(name: string, scope: Scope): void {
  scope.names ??= new Set();
  scope.names.add(name);
  for (let outer: Scope | null = scope; outer !== null && !outer.inner?.has(name); outer = outer.parent) {
    outer.inner ??= new Set();
    outer.inner.add(name);
  }
}

/** The sections of a switch share one scope in C#; giving them the enclosing one keeps their names apart. */
function namingScope(scope: Scope): Scope {
  return scope.node.op === Op.Block && scope.parent?.node.op === Op.Section ? (scope.parent.parent ?? scope) : scope;
}

/** Gives each variable a name that is its own in its scope. The names that the author gave have first choice. */
export function nameVariables(functions: readonly Scope[], variables: readonly Variable[], context: Context): void {
  const { method } = functions[0].body;
  const counters = new Map<string, number>();
  const take = (wanted: readonly string[], scope: Scope, isGuess: boolean): string => {
    const isUsable = (name: string): boolean =>
      isFree(name, scope) &&
      !(
        isGuess &&
        (method.declaring.fieldNamed(name) !== null ||
          RESERVED_WORDS.has(name) ||
          name === 'field' ||
          method.declaring.fieldNamed(`<${name}>P`) !== null)
      );
    let name = wanted.find(isUsable);
    if (name === undefined && RESERVED_WORDS.has(wanted[0]) && isUsable(`${wanted[0]}Value`)) name = `${wanted[0]}Value`;
    // Counting on from the last keeps thousands of like variables linear.
    for (let n = Math.max((counters.get(wanted[0]) ?? 0) - 8, 2); name === undefined; n++) {
      if (isUsable(wanted[0] + n)) name = wanted[0] + n;
      counters.set(wanted[0], n);
    }
    claim(name, scope);
    return name;
  };

  const [outermost, ...nested] = functions;
  for (const parameter of outermost.body.parameters) claim(parameter.name || method.parameters[parameter.index].name || 'value', outermost);
  for (const { parameter } of method.typeArguments) if (parameter) claim(parameter.name, outermost);
  if (method.property?.setter === method || method.event) claim('value', outermost);
  for (const { body, parent } of nested) {
    if (body.name === '' || parent === null) continue;
    body.name = take([body.name], parent, false);
    parent.body.localFunctionNames.push(body.name);
  }
  for (const { local, scope } of variables) if (local.name) local.name = take([local.name], namingScope(scope), false);
  for (const scope of nested) {
    for (const parameter of scope.body.parameters) {
      // It is left over from a query that stayed as calls.
      if (isTransparentIdentifier(parameter.name) && !context.settings.isLoweredView) parameter.name = '';
      if (context.settings.version >= LanguageVersion.CSharp8 && parameter.name && !hidesSomething(parameter, scope))
        claim(parameter.name, scope);
      else parameter.name = take(parameter.name ? [parameter.name] : suggestNames(parameter, null, null), scope, false);
    }
  }
  for (const { local, scope, mention, user, purpose } of variables)
    local.name ||= take(suggestNames(local, mention, user, purpose), namingScope(scope), true);
}

/** Whether a lambda uses another variable of its parameter's name. */
function hidesSomething(parameter: Local, scope: Scope): boolean {
  if (isFree(parameter.name, scope)) return false;
  let hides = false;
  walk(scope.node, (node) => {
    if (node.op !== Op.Local || node.local === parameter) return;
    const { local } = node;
    hides ||= local.name === parameter.name || (local.name === '' && local.isParameter && local.index >= 0);
  });
  return hides;
}
