// The compiler allocates a closure on entering the scope of its variables. This finds that scope again in structured code
// and marks it, adding a block where the structure no longer has one.
//
//   A(); <allocation> x = 1; Use(() => x); B();    =>    A(); { x = 1; Use(() => x); } B();

import { LanguageVersion } from '../../csharp/language.ts';
import type { Body, Local } from '../../ir/body.ts';
import { block, statement } from '../../ir/build.ts';
import { type Closure, closureOfVariable, type Routine, routineNamedBy, routineOf } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { headerVariables } from '../../ir/declaring.ts';
import { isLoop, isThis } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, For, Guarded, If, Instance, Reordered } from '../../ir/parts.ts';
import { blocksIn, contains, isEnteredByJump, mentions, walk } from '../../ir/walk.ts';
import { WrongInstances } from './instances.ts';

const FEW_CLOSURES = 4;

export function markScopes(body: Body, context: Context): void {
  const routine = routineOf(body);
  if (routine === null || routine.owned.length === 0) return;
  const placer = new ScopePlacer(routine, context);
  for (const closure of [...routine.owned].sort((a, b) => b.ordinal - a.ordinal || b.offset - a.offset)) placer.place(closure, false);
}

/** The nodes from `root` down to the innermost one that holds everything that passes `test`. Lambdas count as leaves. */
function commonPath(root: Node, test: (node: Node) => boolean, mayHold = (_: Node): boolean => true): Node[] {
  let common: Node[] | null = null;
  const path: Node[] = [];
  const visit = (node: Node): void => {
    path.push(node);
    if (test(node)) {
      common ??= [...path];
      while (common[common.length - 1] !== path[common.length - 1]) common.pop();
    }
    if (node.op !== Op.Lambda || routineOf(node.operand) === null)
      for (let i = 0, kids = node.kids; i < kids.length; i++) {
        const kid = kids[i];
        if (mayHold(kid)) visit(kid);
      }
    path.pop();
  };
  visit(root);
  return common ?? [];
}

/** Whether the variables that it declares, in a header or a pattern, are in a scope of their own. */
function hasOwnScope(node: Node): boolean {
  const { op } = node;
  if (op === Op.Using) return !node.has(Flag.UsingDeclaration);
  return isLoop(node) || op === Op.Fixed || op === Op.Catch || op === Op.Section || op === Op.Arm || op === Op.SwitchExpression;
}

/** Whether any of its code comes before `offset` in the IL. */
function startsBefore(node: Node, offset: number): boolean {
  if (node.op === Op.Label) return node.operand.offset <= offset;
  if (node.offset >= 0 && node.offset <= offset) return true;
  return node.op !== Op.Lambda && node.kids.some((kid) => startsBefore(kid, offset));
}

/**
 * Whether a statement comes after `offset` in the IL. A simple statement may have had an earlier value inlined into it, so its last
 * instruction decides.
 */
function comesAfter(node: Node, offset: number): boolean {
  return (node.op < Op.Block && node.offset > offset) || !startsBefore(node, offset);
}

function isConstructorInitializer(node: Node): boolean {
  const call = node.op === Op.Reordered ? node.kids[Reordered.Call] : node;
  return call.op === Op.Call && call.operand.isConstructor && isThis(call.kids[Instance.Receiver]);
}

function endsInJump({ kids }: Node): boolean {
  const op = kids.at(-1)?.op;
  return op === Op.Return || op === Op.Throw || op === Op.Continue || op === Op.Break || op === Op.Goto || op === Op.YieldBreak;
}

/**
 * The statements after `using …;` are a block in the tree, but no scope in C#. Variables that only they use are declared among them,
 * and the rest are returned.
 */
function withoutUsingBodies(locals: readonly Local[], list: readonly Node[]): readonly Local[] {
  const last = list.at(-1) ?? NOP;
  if (last.op !== Op.Using || !last.has(Flag.UsingDeclaration)) return locals;
  const content = last.kids[Guarded.Body].kids;
  const isInner = (local: Local): boolean =>
    mentions(last.kids[Guarded.Resource], local) === 0 &&
    list.every((node) => node === last || !contains(node, (inner) => names(inner, local)));
  const inner = withoutUsingBodies(locals.filter(isInner), content);
  if (inner.length > 0) content.unshift(statement(Op.Scope, NO_KIDS, [...inner]));
  return locals.filter((local) => !isInner(local));
}

function names(node: Node, local: Local): boolean {
  return node.operand === local || routineNamedBy(node)?.captured.has(local) === true;
}

class ScopePlacer {
  private readonly root: Node;
  private readonly routine: Routine;
  private readonly mergesClosures: boolean;
  private readonly hasUsingDeclarations: boolean;
  private readonly taken = new Map<Node, Closure>();
  /** Variables that a header or pattern declares, whatever a marker says. */
  private readonly declaredInPassing = new Set<Local>();

  /** The closures that each statement mentions, so that a method with hundreds is not searched whole for each. */
  private readonly mentioned = new Map<Node, ReadonlySet<Closure>>();

  constructor(routine: Routine, context: Context) {
    this.root = routine.body.root;
    this.routine = routine;
    this.hasUsingDeclarations = context.settings.version >= LanguageVersion.CSharp8;
    this.mergesClosures = !context.compiler.isDebugBuild;
    walk(this.root, (node) => {
      if (node.op >= Op.Pattern) for (const variable of headerVariables(node)) this.declaredInPassing.add(variable.operand);
      return node.op !== Op.Lambda;
    });
    if (routine.owned.length > FEW_CLOSURES) for (const { kids } of blocksIn(this.root)) this.noteMentions(kids);
  }

  private noteMentions(statements: readonly Node[]): void {
    for (const statement of statements) {
      const closures = new Set<Closure>();
      walk(statement, (node) => {
        const known = this.mentioned.get(node);
        const own = node.op === Op.Local ? closureOfVariable.get(node.operand) : undefined;
        if (own) closures.add(own);
        for (const closure of known ?? routineNamedBy(node)?.needed ?? []) closures.add(closure);
        return known === undefined;
      });
      this.mentioned.set(statement, closures);
    }
  }

  place(closure: Closure, needsOwnBlock: boolean): void {
    const isMention = (node: Node): boolean =>
      node.op === Op.Local ? closureOfVariable.get(node.operand) === closure : routineNamedBy(node)?.needed.has(closure) === true;
    const mayHold = (node: Node): boolean => closure.marker !== null || this.mentioned.get(node)?.has(closure) !== false;
    const path = closure.isOutermost ? [this.root] : commonPath(this.root, (node) => node === closure.marker || isMention(node), mayHold);
    if (path.length === 0) return;
    const locals = [...closure.variables.values()].filter((local) => !local.isParameter && !this.declaredInPassing.has(local));
    let depth = path.length - 1;
    for (; depth > 0 && !(path[depth].op === Op.Block && this.isAllocatedIn(closure, path, depth)); depth--) {
      if (closure.marker === null && path[depth].op === Op.Switch && this.placeInSections(closure, path[depth], locals)) return;
      if (closure.marker === null && hasOwnScope(path[depth]) && this.placeInHeader(closure, path[depth], locals)) return;
    }
    const home = path[depth];
    const rival = this.taken.get(home);
    if (rival?.marker && !needsOwnBlock) {
      this.taken.delete(home);
      this.place(rival, true);
    }

    const list = home.kids;
    this.shareScopeWithUsings(closure, list);
    const isUsed = (node: Node): boolean => node === closure.marker || (mayHold(node) && contains(node, isMention));
    let start = closure.isOutermost ? 0 : list.findIndex(isUsed);
    let end = list.findLastIndex(isUsed) + 1;
    const isStruct = closure.offset < 0;
    while (!isStruct && start > 0 && comesAfter(list[start - 1], closure.offset)) start--;
    while (end < list.length && closure.lastLinkedUse >= 0 && startsBefore(list[end], closure.lastLinkedUse)) end++;
    const marked = closure.marker === null ? -1 : list.indexOf(closure.marker);
    if (marked >= 0) {
      list.splice(marked, 1);
      end--;
    }
    const marker = this.mark(closure, this.withoutMerged(closure, withoutUsingBodies(locals, list), home));
    const followsInitializer = start > 0 && isConstructorInitializer(list[start - 1]);
    const isSection = depth > 0 && path[depth - 1].op === Op.Section;
    if (!needsOwnBlock && !isSection && (start === 0 || isStruct || followsInitializer)) {
      list.splice(followsInitializer ? start : 0, 0, marker);
      if (!followsInitializer) this.taken.set(home, closure);
    } else if (home === this.root && list.slice(start).some(isConstructorInitializer)) list.splice(start, 0, marker);
    else this.enclose(list, start, isSection && start === 0 ? list.length : end, marker);
  }

  /** If a `using`'s variables are in the closure of the enclosing block, it had no braces of its own, and so was written `using …;`. */
  private shareScopeWithUsings(closure: Closure, list: readonly Node[]): void {
    const last = list.at(-1) ?? NOP;
    if (!this.hasUsingDeclarations || last.op !== Op.Using || last.kids[Guarded.Resource].op !== Op.Assign) return;
    const inner = [...closure.variables.values()].filter((local) => !local.isParameter && mentions(last, local) > 0);
    if (!inner.some((local) => list.every((node) => node === last || mentions(node, local) === 0))) return;
    if (list.some(({ op }) => op === Op.Label) || last.kids[Guarded.Body].kids.some(({ op }) => op === Op.Label || op === Op.Scope)) return;
    last.with(Flag.UsingDeclaration);
    this.shareScopeWithUsings(closure, last.kids[Guarded.Body].kids);
  }

  private isAllocatedIn({ offset }: Closure, path: readonly Node[], depth: number): boolean {
    const parent = path[depth - 1];
    if (parent.op === Op.For && parent.kids[For.Body] !== path[depth]) return false;
    if (offset < 0 || isLoop(parent)) return true;
    return startsBefore(parent.op === Op.Finally || parent.op === Op.Catch || parent.op === Op.Section ? path[depth - 2] : parent, offset);
  }

  /** Returns whether the closure is that of the variables which `header` declares. */
  private placeInHeader(closure: Closure, header: Node, locals: readonly Local[]): boolean {
    const body = header.kids.find((kid, i) => kid.op === Op.Block && (header.op !== Op.For || i === 2)) ?? null;
    const isInHeader = (local: Local): boolean =>
      header.kids.some((kid) => kid !== body && contains(kid, (node) => node.operand === local));
    const inBody = locals.filter((local) => !isInHeader(local));
    if (header.op === Op.For) {
      const [first] = header.kids[For.Initializers].kids;
      if (locals.length > 1 || (locals.length === 1 && (first?.op !== Op.Assign || first.kids[Assign.Place].operand !== locals[0])))
        return false;
    } else if (![...closure.variables.values()].some(isInHeader)) return false;
    const isAllocatedInside = closure.offset < 0 || header.op === Op.Catch || startsBefore(header, closure.offset);
    if (header.op !== Op.For && !isAllocatedInside && (inBody.length < locals.length || isLoop(header))) return false;
    if (body === null) return inBody.length === 0 && closure.hosted.length === 0;
    if (inBody.length + closure.hosted.length > 0) body.kids.unshift(this.mark(closure, inBody));
    return true;
  }

  /** The sections of a switch are one scope. Returns whether each variable can be declared in the section that uses it. */
  private placeInSections(closure: Closure, { kids: [value, ...sections] }: Node, locals: readonly Local[]): boolean {
    const uses = (node: Node, local: Local): boolean => mentions(node, local) > 0;
    const isConfined = (local: Local): boolean => !uses(value, local) && sections.filter((section) => uses(section, local)).length === 1;
    if (closure.hosted.length > 0 || !locals.every(isConfined)) return false;
    for (const { lastKid: statements } of sections) {
      const own = locals.filter((local) => uses(statements, local));
      if (own.length > 0) statements.kids.unshift(this.mark(closure, own));
    }
    return true;
  }

  private mark(closure: Closure, locals: readonly Local[]): Node {
    closure.marker = statement(Op.Scope, NO_KIDS, [...locals]);
    return closure.marker;
  }

  private enclose(list: Node[], start: number, end: number, marker: Node): void {
    let previous = start > 0 ? list[start - 1] : NOP;
    while (previous.op === Op.If && endsInJump(previous.kids[If.Then]) && previous.kids[If.Else].kids.length === 1)
      previous = previous.kids[2].kids[0];
    const isElse = previous.op === Op.If && previous.kids[If.Else].op === Op.Nop && endsInJump(previous.kids[If.Then]);
    const mayBecomeFor = end === start + 2 && isLoop(list[start + 1]);
    if (isElse && !mayBecomeFor && !list.slice(start).some((node) => node.op === Op.Label)) {
      walk(list[start - 1], (node) => {
        this.mentioned.delete(node);
      });
      previous.kids[If.Else] = block([marker, ...list.splice(start)]);
    } else {
      const enclosed = block([marker, ...list.splice(start, Math.max(end - start, 0))]);
      if (isEnteredByJump(enclosed, enclosed.kids)) throw new WrongInstances();
      list.splice(start, 0, enclosed);
    }
  }

  /**
   * Leaves out the variables that can be declared where they are used. An optimised build merges an inner scope's closure into the
   * outer one if the same functions capture both and no loop lies between, and would do so for these again.
   */
  private withoutMerged(closure: Closure, locals: readonly Local[], home: Node): readonly Local[] {
    const { owned, body, callees } = this.routine;
    if (!this.mergesClosures || closure.offset < 0 || closure.hosted.length > 0 || locals.length === 0) return locals;
    if (owned.some((other) => other.offset < 0 || other.offset > closure.offset)) return locals;
    const users = [...callees].filter(({ needed }) => needed.has(closure));
    if (users.some((user) => user.symbol !== null || user.callees.size > 0)) return locals;
    if (body.labels.length > 0 && contains(home, (node) => node.op === Op.Label)) return locals;
    const pathOf = (local: Local): Node[] => commonPath(home, (node) => names(node, local));
    const isCapturedByAll = (local: Local): boolean => users.every(({ captured }) => captured.has(local));
    const isInner = (local: Local): boolean => !local.isParameter && pathOf(local).some((node) => node.op === Op.Block && node !== home);
    if (![...closure.variables.values()].some((local) => isCapturedByAll(local) && !isInner(local))) return locals;
    return locals.filter((local) => !isCapturedByAll(local) || !isInner(local) || pathOf(local).some(isLoop));
  }
}
