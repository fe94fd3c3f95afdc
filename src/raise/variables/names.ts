import { isTransparentIdentifier, parameterFieldName } from '../../compiler/names/members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { RESERVED_WORDS } from '../../csharp/print/words.ts';
import type { Body, Local } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { type Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { giveNotedNames } from './noted-names.ts';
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
  /** The names that are declared anywhere within it. The value is true for those that it declares itself. */
  names: Map<string, boolean> | null;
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
  if (scope.names?.has(name)) return false;
  for (let outer = scope.parent; outer !== null; outer = outer.parent) if (outer.names?.get(name)) return false;
  return true;
}

function claim(name: string, scope: Scope): void {
  scope.names ??= new Map();
  scope.names.set(name, true);
  for (let outer = scope.parent; outer !== null && !outer.names?.has(name); outer = outer.parent) {
    outer.names ??= new Map();
    outer.names.set(name, false);
  }
}

class Namer {
  private readonly type: TypeDef;
  /** The last number that was put after each name. */
  private counters: Map<string, number> | null = null;

  constructor(type: TypeDef) {
    this.type = type;
  }

  /** Claims the first free name in `wanted`, or else the best one with a suffix. A guessed name must not hide a field or be a keyword. */
  take(wanted: readonly string[], scope: Scope, isGuess: boolean): string {
    const name = this.choose(wanted, scope, isGuess);
    claim(name, scope);
    return name;
  }

  private choose(wanted: readonly string[], scope: Scope, isGuess: boolean): string {
    for (const name of wanted) if (this.isUsable(name, scope, isGuess)) return name;
    const [best] = wanted;
    if (RESERVED_WORDS.has(best) && this.isUsable(`${best}Value`, scope, isGuess)) return `${best}Value`;
    this.counters ??= new Map();
    // Start near the last number used. Starting at 2 each time would be quadratic for thousands of similar variables.
    let number = Math.max((this.counters.get(best) ?? 0) - 8, 2);
    while (!this.isUsable(best + number, scope, isGuess)) number++;
    this.counters.set(best, number);
    return best + number;
  }

  private isUsable(name: string, scope: Scope, isGuess: boolean): boolean {
    if (!isFree(name, scope)) return false;
    const { type } = this;
    return (
      !isGuess ||
      !(
        type.fieldNamed(name) !== null ||
        RESERVED_WORDS.has(name) ||
        name === 'field' ||
        type.fieldNamed(parameterFieldName(name)) !== null
      )
    );
  }
}

/** The sections of a switch share one scope in C#; giving them the enclosing one keeps their names apart. */
function namingScope(scope: Scope): Scope {
  return scope.node.op === Op.Block && scope.parent?.node.op === Op.Section ? (scope.parent.parent ?? scope) : scope;
}

/** Gives each variable a name that is its own in its scope. The names that the author gave have first choice. */
export function nameVariables(functions: readonly Scope[], variables: readonly Variable[], context: Context): void {
  const { method } = functions[0].body;
  const namer = new Namer(method.declaring);
  const [outermost] = functions;
  const nested = functions.slice(1);
  for (const parameter of outermost.body.parameters) claim(parameter.name || method.parameters[parameter.index].name || 'value', outermost);
  for (const { parameter } of method.typeArguments) if (parameter) claim(parameter.name, outermost);
  if (method.property?.setter === method || method.event) claim('value', outermost);
  for (const { body, parent } of nested) {
    if (body.name === '' || parent === null) continue;
    body.name = namer.take([body.name], parent, false);
    parent.body.localFunctionNames.push(body.name);
  }
  for (const { local, scope } of variables) if (local.name) local.name = namer.take([local.name], namingScope(scope), false);
  for (const scope of nested) {
    for (const parameter of scope.body.parameters) {
      // Such a name is left over from a query that stayed as calls, and is not valid C#.
      if (isTransparentIdentifier(parameter.name) && !context.settings.isLoweredView) parameter.name = '';
      if (context.settings.version >= LanguageVersion.CSharp8 && parameter.name && !hidesSomething(parameter, scope))
        claim(parameter.name, scope);
      else parameter.name = namer.take(parameter.name ? [parameter.name] : suggestNames(parameter, null, null), scope, false);
    }
  }
  for (const { local, scope, mention, user, purpose } of variables)
    local.name ||= namer.take(suggestNames(local, mention, user, purpose), namingScope(scope), true);
  giveNotedNames(functions, variables, namingScope);
}

/** Whether a lambda uses another variable of its parameter's name. */
function hidesSomething(parameter: Local, scope: Scope): boolean {
  if (isFree(parameter.name, scope)) return false;
  let hides = false;
  walk(scope.node, (node) => {
    if (node.op !== Op.Local || node.operand === parameter) return;
    const local = node.operand;
    hides ||= local.name === parameter.name || (local.name === '' && local.isParameter && local.index >= 0);
  });
  return hides;
}
