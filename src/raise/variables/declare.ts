// Declares each variable in the narrowest scope that holds its uses, with its first value where C# allows, and names it.

import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { load, statement, store } from '../../ir/build.ts';
import { Flag, NO_KIDS, Node, Op } from '../../ir/node.ts';
import { mentions } from '../../ir/walk.ts';
import { routineNamedBy } from '../closures/model.ts';
import type { Context } from '../context.ts';
import type { Pass } from '../pass.ts';
import { isReadOnlyReference } from '../temporaries/read-only.ts';
import { headerVariables, isOutArgument, variablesIn } from './declaring.ts';
import { isAssignedBeforeUse } from './definite-assignment.ts';
import { nameVariables, type Scope, type Variable } from './names.ts';
import { nameFromPurpose } from './suggestions.ts';

export const declareVariables: Pass = {
  name: 'declare variables',
  needs: Feature.Locals | Feature.MethodPointer | Feature.Generated | Feature.ExpressionTree | Feature.Catch,
  run: (body, context) => new Declarer(body, context).run(),
};

const NO_LOCALS: readonly Local[] = [];

class Extent implements Variable {
  readonly local: Local;
  /** The innermost scope that holds every mention, and the first and last of its statements that do. */
  scope: Scope;
  first: number;
  last: number;
  /** The first mention, the node that it is in, and that one's scope if it could declare the variable. */
  readonly mention: Node;
  readonly user: Node;
  readonly site: Scope | null;
  /** The name of the first parameter or member that it is given to, where that says something. */
  purpose = '';
  /** Where its closure was allocated, which is where it must be declared for each to have the same lifetime. */
  marker: { readonly scope: Scope; readonly index: number; readonly locals: readonly Local[] } | null = null;

  constructor(mention: Node, user: Node, scope: Scope, canDeclare: boolean) {
    this.local = mention.local;
    this.scope = scope;
    this.first = this.last = scope.current;
    this.mention = mention;
    this.user = user;
    this.site = canDeclare ? scope : null;
  }

  widenTo(other: Scope, index: number): void {
    let scope = other;
    let at = index;
    while (scope !== this.scope) {
      if (this.scope.depth >= scope.depth) this.widen();
      else {
        at = scope.index;
        scope = scope.parent ?? this.scope;
      }
    }
    this.last = Math.max(this.last, at);
  }

  widen(): void {
    this.first = this.last = this.scope.index;
    this.scope = this.scope.parent ?? this.scope;
  }
}

class Declarer {
  private readonly body: Body;
  private readonly context: Context;
  private readonly extents = new Map<Local, Extent>();
  private readonly markers = new Map<Local, Extent['marker']>();
  private readonly functions: Scope[] = [];
  private readonly insertions = new Map<Node, Map<number, Node[]>>();
  /** Mentions that could declare their variable, with the node that gives them their value. */
  private readonly declaring = new Map<Node, Node>();
  private readonly hasInlineDeclarations: boolean;

  constructor(body: Body, context: Context) {
    this.body = body;
    this.context = context;
    this.hasInlineDeclarations = context.settings.version >= LanguageVersion.CSharp7;
  }

  run(): void {
    this.visitScope(this.body.root, null, this.body);
    for (const extent of this.extents.values()) extent.marker = this.markers.get(extent.local) ?? null;
    for (const extent of this.extents.values()) this.place(extent);
    nameVariables(this.functions, [...this.extents.values()], this.context);
    for (const [block, added] of this.insertions) {
      block.kids = block.kids.flatMap((node, i) => [...(added.get(i) ?? []), ...(node.op === Op.Scope ? [] : [node])]);
    }
  }

  private visitScope(node: Node, parent: Scope | null, body: Body): void {
    const scope: Scope = {
      node,
      parent,
      body,
      depth: parent ? parent.depth + 1 : 0,
      index: parent?.current ?? 0,
      current: 0,
      names: null,
      inner: null,
    };
    if (node === body.root) this.functions.push(scope);
    if (node.op !== Op.Block) {
      if (node.op !== Op.For) this.visitKids(node, scope);
      else for (let i = 0; i < 4; i++) i === 0 ? this.visitInitializers(node.kids[0].kids, scope) : this.visit(node.kids[i], node, scope);
      return;
    }
    const { kids } = node;
    for (; scope.current < kids.length; scope.current++) {
      const kid = kids[scope.current];
      if (kid.op === Op.Scope) {
        const locals = kid.operand as Local[];
        for (const local of locals) this.markers.set(local, { scope, index: scope.current, locals });
        this.insert(scope, scope.current, null);
      } else this.visitStatement(kid, scope, parent?.node.op !== Op.For || parent.node.kids[3] !== node);
    }
  }

  private visitInitializers(initializers: readonly Node[], scope: Scope): void {
    for (const initializer of initializers) this.visitStatement(initializer, scope, initializers.length === 1);
  }

  private visitStatement(node: Node, scope: Scope, canDeclare: boolean): void {
    if (canDeclare && (node.op === Op.Assign || node.op === Op.Deconstruct)) {
      for (const variable of variablesIn(node.kids[0])) {
        if (!this.extents.has(variable.local) && mentions(node.kids[1], variable.local) === 0) this.declaring.set(variable, node);
      }
    }
    this.visit(node, node, scope);
  }

  private visit(node: Node, parent: Node, scope: Scope): void {
    switch (node.op) {
      case Op.Local: {
        const { local } = node;
        if (local.isParameter || local.kind === LocalKind.Placeholder) return;
        const extent = this.extents.get(local);
        const user = this.declaring.get(node);
        if (extent) {
          extent.widenTo(scope, scope.current);
          if (local.name === '') extent.purpose ||= nameFromPurpose(node, parent);
        } else this.extents.set(local, new Extent(node, user ?? parent, scope, user !== undefined));
        return;
      }
      case Op.Lambda:
      case Op.LocalFunction:
        this.visitScope(node.kids[0], scope, node.body);
        return;
      case Op.Block:
      case Op.While:
      case Op.DoWhile:
      case Op.For:
      case Op.Foreach:
      case Op.Using:
      case Op.Fixed:
      case Op.Catch:
      case Op.Arm:
      case Op.Section:
        this.visitScope(node, scope, scope.body);
        return;
      case Op.Call:
        this.visitKids(node, scope);
        // A local function may be the first to assign a variable, which reads better declared before the call.
        for (const local of routineNamedBy(node)?.captured ?? NO_LOCALS) if (!this.extents.has(local)) this.visit(load(local), node, scope);
        return;
      default:
        if (node.kids.length > 0) this.visitKids(node, scope);
    }
  }

  private visitKids(node: Node, scope: Scope): void {
    const { kids, op } = node;
    if (op >= Op.Pattern) for (const variable of headerVariables(node)) this.declaring.set(variable, node);
    const mayDeclare = this.hasInlineDeclarations && (op === Op.Call || op === Op.New);
    for (let i = 0; i < kids.length; i++) {
      if (mayDeclare && kids[i].op === Op.AddressOf && isOutArgument(node, i) && kids[i].kids[0].op === Op.Local)
        this.declaring.set(kids[i].kids[0], node);
      this.visit(kids[i], node, scope);
    }
    if (op !== Op.Assign || kids[0].op !== Op.Local || !kids[0].type.isByRef) return;
    kids[0].local.isReadOnlyRef ||= !kids[0].local.isParameter && isReadOnlyReference(kids[1], scope.body);
  }

  private place(extent: Extent): void {
    const { local, marker } = extent;
    if (marker && !this.isOwnClosure(extent)) extent.widenTo(marker.scope, marker.index);
    const { user, site } = extent;
    // A loop whose condition declares a variable is compiled with its test at the top; see `top-tested-loops.ts`.
    const isInLoopTest = (site?.node.op === Op.While || site?.node.op === Op.For) && user.op !== Op.Assign && user.op !== Op.Pattern;
    const isInline = site === extent.scope && !isInLoopTest;
    if (isInline && (user.op === Op.Assign || user.op >= Op.Pattern) && !this.isJumpedOver(extent)) {
      extent.mention.with(Flag.Declares);
      return;
    }
    const { node } = extent.scope;
    const range = node.op === Op.Block ? node.kids.slice(extent.first, extent.last + 1) : [node];
    const isAssigned = isAssignedBeforeUse(local, this.isJumpedOver(extent) ? node.kids : range);
    if (isAssigned && isInline) {
      extent.mention.with(Flag.Declares);
      return;
    }
    // A value may be carried from one turn of a loop to the next, so it starts as IL starts it: zero, once.
    // A `scoped` span may go no further than its own block.
    while (
      extent.scope.node.op !== Op.Block ||
      this.isLoopStep(extent.scope) ||
      (((!isAssigned && !local.isCaptured) || local.isScoped) && extent.scope.node !== extent.scope.body.root)
    )
      extent.widen();
    if (isAssigned && !local.type.isByRef) this.insert(extent.scope, extent.first, statement(Op.Declare, NO_KIDS, local));
    else {
      const zero = store(local, new Node(Op.Default, local.type, null, NO_KIDS));
      zero.kids[0] = load(local).with(Flag.Declares);
      this.insert(extent.scope, extent.scope.node.kids.some((kid) => kid.op === Op.Label) ? 0 : extent.first, zero);
    }
  }

  private isLoopStep({ parent, node }: Scope): boolean {
    return parent?.node.op === Op.For && parent.node.kids[3] === node;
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

  private insert({ node }: Scope, index: number, declaration: Node | null): void {
    const added = this.insertions.get(node) ?? new Map<number, Node[]>();
    this.insertions.set(node, added);
    if (declaration) added.set(index, [...(added.get(index) ?? []), declaration]);
  }
}
