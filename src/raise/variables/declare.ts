// Declares each variable in the narrowest scope that holds its uses, with its first value where C# allows, and names it.
// The same walk finds the loops whose test then goes to the top.

import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { load, statement } from '../../ir/build.ts';
import { isAllocated, isFromOutside, routineNamedBy } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { write } from '../../ir/counts.ts';
import { headerVariables, isOutArgument } from '../../ir/declaring.ts';
import { isAssignedBeforeUse } from '../../ir/definite-assignment.ts';
import { expectOp, variableOf } from '../../ir/expect.ts';
import { Flag, NO_KIDS, Node, type NodeOf, Op, tableByOp } from '../../ir/node.ts';
import { DefaultFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, For, Is, Lambda } from '../../ir/parts.ts';
import { designationOf, isKind, PatternKind } from '../../ir/patterns.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import { isEnteredByJump, mentions } from '../../ir/walk.ts';
import { checkInstances, WrongInstances } from '../closures/instances.ts';
import { moveTestToTop } from '../flow/top-tested-loops.ts';
import type { Pass } from '../pass.ts';
import { restoreElse } from './else-scopes.ts';
import { Extent, type Marker } from './extent.ts';
import { nameVariables } from './names.ts';
import type { Scope } from './scopes.ts';

/**
 * With these features, a body needs this pass even if no variable is counted: it may have uncounted ones, or markers and loops to
 * settle.
 */
const DECLARES_ANYWAY = Feature.Closures | Feature.ExpressionTree | Feature.Catch | Feature.StateMachine | Feature.BackwardBranch;

export const declareVariables: Pass = {
  name: 'declare variables',
  needs: Feature.Locals | DECLARES_ANYWAY,
  run(body, context) {
    if (body.has(DECLARES_ANYWAY) || hasVariables(body)) new Declarer(body, context).run(body.method.module.symbols.pdb !== null);
  },
};

function hasVariables({ locals }: Body): boolean {
  for (let i = 0; i < locals.length; i++)
    if (locals[i].stores + locals[i].uses > 0 && locals[i].kind !== LocalKind.Placeholder) return true;
  return false;
}

/** How a node may affect the declaration of the variables under it. */
enum Bearing {
  None,
  Function,
  Scope,
  Pattern,
  Address,
  Conversion,
  Step,
  Assignment,
  Call,
}

const BEARINGS = tableByOp(Bearing.None, [
  [Bearing.Function, Op.Lambda, Op.LocalFunction],
  [Bearing.Scope, Op.Block, Op.While, Op.DoWhile, Op.For, Op.Foreach, Op.Using, Op.Fixed, Op.Catch, Op.Arm, Op.Section],
  [Bearing.Pattern, Op.Pattern],
  [Bearing.Address, Op.AddressOf],
  [Bearing.Conversion, Op.Box, Op.Convert],
  [Bearing.Step, Op.CompoundAssign],
  [Bearing.Assignment, Op.Assign],
  [Bearing.Call, Op.Call],
]);

const NO_LOCALS: readonly Local[] = [];

/** A declaration that goes before the statement at `index`. */
interface Insertion {
  readonly index: number;
  readonly declaration: Node;
}

class Declarer {
  private readonly body: Body;
  private readonly context: Context;
  private readonly extents = new Map<Local, Extent>();
  private readonly inOrder: Extent[] = [];
  private readonly functions: Scope[] = [];
  private readonly loops: Node[] = [];
  private readonly markers: Marker[] = [];
  /** The declarations to insert in each block, in the order in which they were added. */
  private insertions: Map<Node, Insertion[]> | null = null;
  /** Mentions that could declare their variable, with the node that gives them their value. */
  private readonly declaring = new Map<Node, Node>();
  private readonly hasInlineDeclarations: boolean;
  private readonly hasClosures: boolean;
  private hasLabels = false;

  constructor(body: Body, context: Context) {
    this.body = body;
    this.context = context;
    this.hasInlineDeclarations = context.settings.version >= LanguageVersion.CSharp7;
    this.hasClosures = body.has(Feature.Closures);
  }

  run(mayRestoreElse: boolean): void {
    const { body, inOrder } = this;
    this.visitScope(body.root, null, body);
    if (mayRestoreElse && inOrder.length > 1 && restoreElse(inOrder)) {
      new Declarer(body, this.context).run(false);
      return;
    }
    for (const marker of this.markers) {
      for (const local of marker.locals) {
        const extent = this.extents.get(local);
        if (extent !== undefined) extent.marker = marker;
      }
    }
    for (const extent of inOrder) this.widen(extent);
    for (const extent of inOrder) this.place(extent);
    if (this.hasClosures) for (const scope of this.functions) checkInstances(scope.body, (local) => this.scopeStartOf(local));
    if (inOrder.length > 0 || this.functions.length > 1) nameVariables(this.functions, inOrder, this.context);
    this.insertions?.forEach(insertAll);
    for (const loop of this.loops) moveTestToTop(loop, this.context);
  }

  private scopeStartOf(local: Local): Node | undefined {
    const extent = this.extents.get(local);
    return extent?.scope.node.op === Op.Block ? extent.scope.node : extent?.mention;
  }

  private visitScope(node: Node, parent: Scope | null, body: Body): void {
    const { op, kids } = node;
    const scope: Scope = {
      node,
      parent,
      body,
      depth: parent === null ? 0 : parent.depth + 1,
      index: parent === null ? 0 : parent.current,
      current: 0,
      names: null,
    };
    if (op === Op.While || op === Op.For) this.loops.push(node);
    if (op === Op.Block) {
      if (node === body.root) this.functions.push(scope);
      this.visitBlock(scope);
    } else if (op === Op.For) {
      const initializers = kids[For.Initializers].kids;
      for (let i = 0; i < initializers.length; i++) this.visitStatement(initializers, i, scope, initializers.length === 1);
      this.visit(kids, 1, kids.length, node, scope);
    } else this.visitHeader(node, scope);
  }

  private visitBlock(scope: Scope): void {
    const { kids } = scope.node;
    const canDeclare = !isLoopStep(scope);
    for (let index = 0, count = kids.length; index < count; index++) {
      scope.current = index;
      const { op, operand } = kids[index];
      if (op === Op.Label) this.hasLabels = true;
      if (op !== Op.Scope) this.visitStatement(kids, index, scope, canDeclare);
      else {
        this.markers.push({ scope, index, locals: operand as Local[] });
        this.insertionsOf(scope);
      }
    }
    scope.current = kids.length;
  }

  private visitStatement(statements: readonly Node[], index: number, scope: Scope, canDeclare: boolean): void {
    const node = statements[index];
    const { op } = node;
    if (canDeclare && (op === Op.Assign || op === Op.Deconstruct)) this.noteTargets(node.kids[Assign.Place], node);
    this.visit(statements, index, index + 1, node, scope);
  }

  private noteTargets(place: Node, assignment: Node): void {
    if (place.op === Op.Tuple) for (const part of place.kids) this.noteTargets(part, assignment);
    else if (place.op === Op.Local && !this.extents.has(place.operand) && mentions(assignment.kids[Assign.Value], place.operand) === 0)
      this.declaring.set(place, assignment);
  }

  private visitHeader(node: Node, scope: Scope): void {
    for (const variable of headerVariables(node)) {
      // Declared here, it would hide the variable that the function around it reads. A pattern can still assign it.
      if (node.op !== Op.Pattern && isFromOutside(variable.operand, scope.body)) throw new WrongInstances();
      this.declaring.set(variable, node);
    }
    this.visit(node.kids, 0, node.kids.length, node, scope);
  }

  /** Visits the nodes in `[start, end)`. A statement counts as its own parent. */
  private visit(nodes: readonly Node[], start: number, end: number, parent: Node, scope: Scope): void {
    for (let i = start; i < end; i++) {
      const node = nodes[i];
      const { op, kids } = node;
      if (op === Op.Local) {
        if (node.operand.kind > LocalKind.Parameter) this.mention(node, parent, scope)?.noteUse(node, parent, scope);
        continue;
      }
      if (op === Op.Const) continue;
      switch (BEARINGS[op]) {
        case Bearing.None:
          if (kids.length > 0) this.visit(kids, 0, kids.length, node, scope);
          break;
        case Bearing.Function:
          this.visitScope(kids[Lambda.Body], scope, node.op === Op.Lambda ? node.operand : expectOp(node, Op.LocalFunction).operand);
          break;
        case Bearing.Scope:
          this.visitScope(node, scope, scope.body);
          break;
        case Bearing.Pattern:
          this.visitHeader(node, scope);
          this.noteSubject(node, parent);
          break;
        case Bearing.Address:
          if (kids[AddressOf.Place].op === Op.Local && this.hasInlineDeclarations && parent !== node && isOnlyOutArgument(parent, i))
            this.declaring.set(kids[AddressOf.Place], parent);
          this.visitWrapped(node, parent, scope);
          break;
        case Bearing.Conversion:
          this.visitWrapped(node, parent, scope);
          break;
        case Bearing.Step:
          this.visit(kids, 0, kids.length, node, scope);
          // In `a[i++]` the variable is an index.
          if (parent !== node && kids[Assign.Place].op === Op.Local)
            this.extents.get(kids[Assign.Place].operand)?.noteUse(node, parent, scope);
          break;
        case Bearing.Assignment:
          this.visit(kids, 0, 2, node, scope);
          if (kids[Assign.Place].op === Op.Local && kids[Assign.Place].type.isByRef)
            kids[Assign.Place].operand.isReadOnlyRef ||=
              !kids[Assign.Place].operand.isParameter && isReadOnlyReference(kids[Assign.Value], scope.body);
          break;
        case Bearing.Call:
          this.visit(kids, 0, kids.length, node, scope);
          if (this.hasClosures) this.mentionCaptured(node, scope);
      }
    }
  }

  private noteSubject(pattern: Node, parent: Node): void {
    const local = designationOf(pattern);
    const extent = local && this.extents.get(local);
    if (extent?.user !== pattern) return;
    if (parent.op === Op.Is) extent.subject = parent.kids[Is.Value];
    else if (isKind(parent, PatternKind.Member) || isKind(parent, PatternKind.Positional)) extent.subject = parent;
  }

  /** An address or a conversion of a variable is used by its parent just as the variable itself would be. */
  private visitWrapped(wrapper: Node, parent: Node, scope: Scope): void {
    const inner = wrapper.kids[0];
    if (inner.op !== Op.Local) this.visit(wrapper.kids, 0, 1, wrapper, scope);
    else if (!inner.operand.isParameter) this.mention(inner, wrapper, scope)?.noteUse(wrapper, parent, scope);
  }

  /** A local function may be the first to assign a variable, which reads better declared before the call. */
  private mentionCaptured(call: Node, scope: Scope): void {
    for (const local of routineNamedBy(call)?.captured ?? NO_LOCALS)
      if (!local.isParameter && !this.extents.has(local)) this.mention(load(local), call, scope);
  }

  private mention(node: NodeOf<Op.Local>, parent: Node, scope: Scope): Extent | undefined {
    const local = node.operand;
    let extent = this.extents.get(local);
    if (extent !== undefined) extent.widenTo(scope, scope.current);
    else if (local.kind !== LocalKind.Placeholder) {
      const user = this.declaring.get(node);
      extent = new Extent(node, user ?? parent, scope, user !== undefined);
      this.extents.set(local, extent);
      this.inOrder.push(extent);
    }
    return extent;
  }

  private widen(extent: Extent): void {
    const { local, marker } = extent;
    if (marker && !this.isOwnClosure(extent)) extent.widenTo(marker.scope, marker.index);
    if (this.isEnteredFromOtherSection(extent)) for (let level = 0; level < 2; level++) extent.widen();
    while (local.isReferredTo && !local.isCaptured && extent.scope.node !== extent.scope.body.root) extent.widen();
  }

  private place(extent: Extent): void {
    const { local, user, site } = extent;
    // A loop whose condition declares a variable is compiled with its test at the top; see `top-tested-loops.ts`.
    const isInLoopTest = (site?.node.op === Op.While || site?.node.op === Op.For) && user.op !== Op.Assign && user.op !== Op.Pattern;
    const isInline = site === extent.scope && !isInLoopTest && !this.wouldMix(user);
    // A pattern sets its variable only where it matches, which a later statement may know in a way that C# does not follow.
    const isSurelySet = user.op === Op.Assign || user.op > Op.Pattern || (user.op === Op.Pattern && extent.last === extent.first);
    if (isInline && isSurelySet && !this.isJumpedOver(extent)) {
      extent.mention.with(Flag.Declares);
      return;
    }
    const { node } = extent.scope;
    const range = node.op === Op.Block ? node.kids.slice(extent.first, extent.last + 1) : [node];
    const isAssigned = isAssignedBeforeUse(local, this.isJumpedOver(extent) ? node.kids : range, this.hasLabels);
    if (isAssigned && isInline) {
      extent.mention.with(Flag.Declares);
      return;
    }
    // A value may be carried from one iteration of a loop to the next, so the variable is declared outside it and zeroed once, as in
    // the IL. A `scoped` span cannot be moved beyond its own block.
    while (
      extent.scope.node.op !== Op.Block ||
      isLoopStep(extent.scope) ||
      (((!isAssigned && !isAllocated(local)) || local.isScoped) && extent.scope.node !== extent.scope.body.root)
    )
      extent.widen();
    // Before C# 11 only a first value can confine a variable.
    if (local.isScoped && this.context.settings.version < LanguageVersion.CSharp11) extent.scope.body.breaksRefSafety = true;
    if (isAssigned && !local.type.isByRef) this.insert(extent.scope, extent.first, statement(Op.Declare, NO_KIDS, local));
    else {
      const zero = write(local, new Node(Op.Default, local.type, null, NO_KIDS).with(isAssigned ? DefaultFlag.Unused : 0));
      zero.kids[Assign.Place] = load(local).with(Flag.Declares);
      this.insert(extent.scope, extent.scope.node.kids.some((kid) => kid.op === Op.Label) ? 0 : extent.first, zero);
    }
  }

  /**
   * Whether another section of the switch jumps into this one, from where a label among the variable's mentions may be reached. Only the
   * whole switch then shows whether it is assigned.
   */
  private isEnteredFromOtherSection(extent: Extent): boolean {
    const { scope } = extent;
    if (!this.hasLabels || scope.parent?.node.op !== Op.Section || scope.node.op !== Op.Block) return false;
    return this.isJumpedOver(extent) && isEnteredByJump(scope.node, scope.node.kids);
  }

  /** Before C# 10 a deconstruction declares all its targets or none. */
  private wouldMix(user: Node): boolean {
    if ((user.op !== Op.Deconstruct && user.op !== Op.Assign) || this.context.settings.version >= LanguageVersion.CSharp10) return false;
    const isDeclared = (place: Node): boolean => {
      if (place.op !== Op.Local) return place.op === Op.Tuple ? place.kids.every(isDeclared) : place.op === Op.Discard;
      const extent = this.extents.get(place.operand);
      return extent?.mention === place && extent.site === extent.scope && !this.isJumpedOver(extent);
    };
    const place = user.kids[Assign.Place];
    return place.op === Op.Tuple && !place.kids.every(isDeclared);
  }

  /** Whether a label between its mentions lets control skip the first. */
  private isJumpedOver({ scope, first, last }: Extent): boolean {
    if (scope.node.op !== Op.Block || scope.body.labels.length === 0) return false;
    for (let i = first + 1; i <= last; i++) if (scope.node.kids[i].op === Op.Label) return true;
    return false;
  }

  /** Whether its closure holds only variables of the one statement header that declares it, and so is that header's own. */
  private isOwnClosure({ marker, scope, site }: Extent): boolean {
    if (marker === null || site !== scope || scope.node.op === Op.Block) return false;
    return (
      (scope.parent === marker.scope || marker.scope.parent === scope) &&
      marker.locals.every((local) => (this.extents.get(local)?.scope ?? scope) === scope)
    );
  }

  private insert(scope: Scope, index: number, declaration: Node): void {
    this.insertionsOf(scope).push({ index, declaration });
  }

  private insertionsOf({ node }: Scope): Insertion[] {
    this.insertions ??= new Map();
    const insertions = this.insertions.get(node) ?? [];
    this.insertions.set(node, insertions);
    return insertions;
  }
}

/** A variable cannot be named again in the argument list that declares it. */
function isOnlyOutArgument(call: Node, index: number): boolean {
  return isOutArgument(call, index) && mentions(call, variableOf(call.kids[index].kids[AddressOf.Place])) === 1;
}

function isLoopStep({ parent, node }: Scope): boolean {
  return parent?.node.op === Op.For && parent.node.kids[For.Steps] === node;
}

/** Inserts the declarations, and removes the block's Scope markers. */
function insertAll(insertions: Insertion[], block: Node): void {
  if (insertions.length > 1) insertions.sort((a, b) => a.index - b.index);
  const out: Node[] = [];
  let next = 0;
  for (const [index, node] of block.kids.entries()) {
    while (insertions[next]?.index === index) out.push(insertions[next++].declaration);
    if (node.op !== Op.Scope) out.push(node);
  }
  block.kids = out;
}
