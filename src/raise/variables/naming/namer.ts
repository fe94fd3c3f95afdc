// Keeps the names in a method apart, by C#'s rules of scope.

import { parameterFieldName } from '../../../compiler/names/members.ts';
import { RESERVED_WORDS } from '../../../csharp/print/words.ts';
import type { Body } from '../../../ir/body.ts';
import { expectOp } from '../../../ir/expect.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { BlockFlag } from '../../../ir/op-flags.ts';
import { Access } from '../../../metadata/flags.ts';
import type { Member, Method } from '../../../symbols/members.ts';
import { TypeDef } from '../../../symbols/type-def.ts';
import type { Scope } from '../scopes.ts';
import { wordSet } from './words.ts';

/** They are keywords in some place where a variable may stand. */
const CONTEXTUAL_WORDS = wordSet('and async await dynamic from nameof nint not nuint or scoped var when with yield');
const KEYWORDS = new Set([...RESERVED_WORDS, ...CONTEXTUAL_WORDS]);
const QUERY_WORDS = wordSet('ascending by descending equals group into join let on orderby select where');

/** With `within`, the names that are declared outside that function do not count. */
export function isFree(name: string, scope: Scope, within: Body | null = null): boolean {
  if (scope.names?.has(name)) return false;
  for (let outer = scope.parent; outer !== null && (within === null || outer.body === within); outer = outer.parent)
    if (outer.names?.get(name)) return false;
  return true;
}

function isSectionBody({ node, parent }: Scope): boolean {
  return parent !== null && parent.node.op === Op.Section && node.op === Op.Block;
}

/** Without braces, the statements of all sections of a switch share one scope. This gives them the one that encloses the switch. */
export function sharedScope(scope: Scope): Scope {
  return isSectionBody(scope) ? (scope.parent?.parent ?? scope) : scope;
}

function switchOf({ parent, index, node }: Scope): Node {
  return parent?.node.kids[index] ?? node;
}

const membersInSight = new WeakMap<TypeDef, Map<string, boolean>>();

/** Whether the name means a member in the type's code, which a variable would hide. */
function isMemberName(type: TypeDef, name: string): boolean {
  let known = membersInSight.get(type);
  if (known === undefined) {
    known = new Map();
    membersInSight.set(type, known);
  }
  let isMember = known.get(name);
  if (isMember === undefined) {
    isMember = type.fieldNamed(parameterFieldName(name)) !== null || findsMember(type, name);
    known.set(name, isMember);
  }
  return isMember;
}

function isInherited({ access }: Member | TypeDef): boolean {
  return access > Access.Private;
}

function findsMember(type: TypeDef, name: string): boolean {
  if (type.membersNamed(name).length > 0) return true;
  for (let base = type.type.baseType; base !== null; base = base.baseType) if (base.def?.membersNamed(name).some(isInherited)) return true;
  for (let outer = type.declaring; outer !== null; outer = outer.declaring)
    if (outer.membersNamed(name).some((member) => member instanceof TypeDef || member.isStatic)) return true;
  return false;
}

export class Namer {
  private readonly method: Method;
  private readonly mayHaveQueries: boolean;
  /** The last number that was put after each name. */
  private counters: Map<string, number> | null = null;
  /** For each switch, how many of its sections declare each name, at any depth. */
  private switches: Map<Node, Map<string, number>> | null = null;
  /** What is declared directly among the statements of a section. */
  private readonly inSections: (readonly [name: string, body: Scope])[] = [];
  private labelled: Map<Node, boolean> | null = null;

  constructor(method: Method, mayHaveQueries: boolean) {
    this.method = method;
    this.mayHaveQueries = mayHaveQueries;
  }

  /** The scope in which a variable's name must be its own. A section with a label cannot have braces, as others may jump there. */
  scopeFor(scope: Scope): Scope {
    if (!isSectionBody(scope) || scope.body.labels.length === 0) return scope;
    this.labelled ??= new Map();
    const hasLabel = this.labelled.get(scope.node) ?? scope.node.kids.some(({ op }) => op === Op.Label);
    this.labelled.set(scope.node, hasLabel);
    return hasLabel ? sharedScope(scope) : scope;
  }

  claim(name: string, scope: Scope): string {
    if (isSectionBody(scope)) this.inSections.push([name, scope]);
    this.note(name, scope, true);
    for (let outer = scope.parent; outer !== null && !outer.names?.has(name); outer = outer.parent) this.note(name, outer, false);
    return name;
  }

  private note(name: string, scope: Scope, isOwn: boolean): void {
    scope.names ??= new Map();
    scope.names.set(name, isOwn);
    if (scope.node.op !== Op.Section) return;
    this.switches ??= new Map();
    const counts = this.switches.get(switchOf(scope)) ?? new Map<string, number>();
    this.switches.set(switchOf(scope), counts.set(name, (counts.get(name) ?? 0) + 1));
  }

  /** Claims a name that the author gave, with a number if it is taken. */
  take(name: string, scope: Scope): string {
    return this.claim(isFree(name, scope) ? name : this.numbered(name, scope), scope);
  }

  /** Whether a guess may be used: it must be free, be no keyword, and hide no member. */
  allows(name: string, scope: Scope): boolean {
    if (name === '' || !isFree(name, scope) || KEYWORDS.has(name)) return false;
    const { method } = this;
    if ((this.mayHaveQueries && QUERY_WORDS.has(name)) || (name === 'field' && method.property !== null)) return false;
    return !isMemberName(method.declaring, name);
  }

  numbered(name: string, scope: Scope): string {
    this.counters ??= new Map();
    // Start near the last number used. Starting at 2 each time would be quadratic for thousands of similar variables.
    let number = Math.max((this.counters.get(name) ?? 0) - 8, 2);
    while (!this.allows(name + number, scope)) number++;
    this.counters.set(name, number);
    return name + number;
  }

  /** Puts braces around the statements of each section that declares a name which another section has too. */
  separateSections(): void {
    if (this.switches === null) return;
    for (const [name, { node, parent }] of this.inSections)
      if (parent !== null && (this.switches.get(switchOf(parent))?.get(name) ?? 0) > 1) expectOp(node, Op.Block).with(BlockFlag.Braced);
  }
}
