// Puts the statements that build one tree back together as nested calls.
//
//   x = Parameter(…); s = Negate(x); a = new ParameterExpression[1]; a[0] = x; Use(Lambda(s, a));    =>    Lambda(Negate(x), [x])

import { Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { capturedInTree } from '../../ir/closures.ts';
import { variableOf } from '../../ir/expect.ts';
import { int32Of, isCall, isSingleStore, storedLocal } from '../../ir/match.ts';
import { NO_KIDS, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Allocation, Argument, Assign, Element } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { isLambdaFactory, refuse } from '../../ir/trees.ts';
import { Known } from '../../symbols/known.ts';

/** Where a block stores each variable, and the elements of each array. */
export class Stores {
  readonly statements: readonly Node[];
  readonly ofLocal = new Map<Local, number>();
  readonly ofElements = new Map<Local, number[]>();

  constructor(statements: readonly Node[]) {
    this.statements = statements;
    statements.forEach((statement, index) => {
      const local = storedLocal(statement);
      if (local !== null) this.ofLocal.set(local, index);
      else if (statement.op === Op.Assign && statement.kids[Assign.Place].op === Op.Element) {
        const array = this.original(statement.kids[Assign.Place].kids[Element.Array]);
        if (array !== null && !this.ofElements.get(array)?.push(index)) this.ofElements.set(array, [index]);
      }
    });
  }

  /** The variable that a node names, seen through a copy on the stack. */
  original(node: Node): Local | null {
    if (node.op !== Op.Local) return null;
    const value = node.operand.inlining === Inlining.Free ? this.valueOf(node.operand) : null;
    return value?.op === Op.Local ? value.operand : node.operand;
  }

  valueOf(local: Local): Node | null {
    const index = this.ofLocal.get(local);
    return index === undefined || !isSingleStore(local) || !isUnnamed(local) || local.addresses > 0
      ? null
      : this.statements[index].kids[Assign.Value];
  }
}

export class Gatherer {
  /** The first statement that belongs to the tree. */
  start: number;
  /** The stores of parameters that come before other code, as Mono's compiler has them at the start of the statement. */
  readonly hoisted: number[] = [];
  private readonly hoists: boolean;
  private readonly stores: Stores;
  private readonly end: number;
  private next = -1;
  private readonly loads = new Map<Local, number>();
  private readonly parameters = new Set<Local>();

  /** `end` is the statement that holds the outermost call. */
  constructor(stores: Stores, end: number, hoists: boolean) {
    this.hoists = hoists;
    this.stores = stores;
    this.start = this.end = end;
  }

  /**
   * A copy of the call with its temporaries inlined, and each list as an ArrayLiteral. A parameter stays a variable, except in its
   * lambda's list of parameters, which gets the whole assignment.
   */
  gather(lambda: Node): Node {
    const gathered = this.visit(lambda);
    if (this.next >= 0 && this.next !== this.end) refuse();
    for (const [local, loads] of this.loads) if (local.loads !== loads) refuse();
    return gathered;
  }

  /**
   * Takes a statement into the tree. The compiler's statements are consecutive and in the order in which their values are used, so any
   * other is refused.
   */
  private take(index: number): void {
    if (this.next < 0) this.start = index;
    else if (index !== this.next) refuse();
    this.next = index + 1;
  }

  private takeStore(local: Local): void {
    this.take(this.stores.ofLocal.get(local) ?? refuse());
  }

  private count(local: Local): void {
    this.loads.set(local, (this.loads.get(local) ?? 0) + 1);
  }

  private visit(node: Node): Node {
    if (node.op === Op.Local) return this.variable(node);
    if (node.op === Op.NewArray) return int32Of(node.kids[Allocation.Size]) === 0 ? list(node, []) : refuse();
    if (isCall(node, Known.Array, 'Empty')) return list(node, []);
    if (node.op === Op.Lambda) refuse();
    if (node.kids.length === 0 || capturedInTree(node) !== null) return node;
    if (isLambdaFactory(node)) return this.lambda(node);
    return withKids(
      node,
      node.kids.map((kid) => this.visit(kid)),
    );
  }

  private variable(node: NodeOf<Op.Local>): Node {
    const local = node.operand;
    if (local.kind === LocalKind.This) return node;
    this.count(local);
    if (this.parameters.has(local)) return node;
    const value = this.stores.valueOf(local) ?? refuse();
    if (value.op === Op.NewArray) return this.array(local, value);
    if (local.loads !== 1 || (local.inlining !== Inlining.Free && value.op !== Op.Default)) refuse();
    const gathered = this.visit(value);
    this.takeStore(local);
    return gathered;
  }

  private array(local: Local, creation: Node): Node {
    const stores = this.stores.ofElements.get(local) ?? [];
    if (int32Of(creation.kids[Allocation.Size]) !== stores.length) refuse();
    this.takeStore(local);
    const elements = stores.map((at, position) => {
      const [place, value] = this.stores.statements[at].kids;
      const [array, index] = place.kids;
      this.count(local);
      if (variableOf(array) !== local) this.takeStore(variableOf(array));
      if (int32Of(this.visit(index)) !== position) refuse();
      const element = this.visit(value);
      this.take(at);
      return element;
    });
    return list(creation, elements);
  }

  private lambda(node: Node): Node {
    const { stores } = this;
    const array = stores.original(node.kids[Argument.Second]);
    const locals = ((array && stores.ofElements.get(array)) ?? []).map(
      (at) => stores.original(stores.statements[at].kids[Assign.Value]) ?? refuse(),
    );
    const declarations = locals.map((local) => {
      if (!isCall(stores.valueOf(local) ?? refuse(), Known.Expression, 'Parameter')) refuse();
      const index = stores.ofLocal.get(local) ?? refuse();
      if (this.hoists && index !== this.next) this.hoisted.push(index);
      else this.take(index);
      this.parameters.add(local);
      return stores.statements[index];
    });
    const body = this.visit(node.kids[Argument.First]);
    const listed = this.visit(node.kids[Argument.Second]);
    if (listed.op !== Op.ArrayLiteral || listed.kids.length !== locals.length) refuse();
    for (const local of locals) this.parameters.delete(local);
    return withKids(node, [body, list(listed, declarations)]);
  }
}

function list(source: Node, elements: Node[]): Node {
  return new Node(Op.ArrayLiteral, source.type, null, elements.length > 0 ? elements : NO_KIDS);
}

function withKids(node: Node, kids: Node[]): Node {
  return new Node(node.op, node.type, node.operand, kids).with(node.flags).at(node);
}
