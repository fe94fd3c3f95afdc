// A variable is only named in its own function and, if it is captured, in the functions inside that one.
// In finished code it is also declared once, and only named within the scope of that declaration.
// How often a captured variable is instantiated is checked on every run, by `raise/closures/instances.ts`.

import { type Body, type Local, LocalKind } from '../body.ts';
import { variableName } from '../dump.ts';
import { isLoop } from '../match.ts';
import { Flag, type Node, Op } from '../node.ts';

export function variablesOf({ thisLocal, parameters, locals }: Body): Local[] {
  return [...(thisLocal ? [thisLocal] : []), ...parameters, ...locals];
}

/** An expression tree's lambda has no method of its own. */
function isTree({ method, parent }: Body): boolean {
  return method === parent?.method;
}

export function checkOwners(body: Body, outer: ReadonlySet<Local>, report: (fault: string) => void): void {
  const functions: ReadonlySet<Local>[] = [outer];
  /** No closure holds the parameters of an expression tree, or the range variables of a query. */
  const unheld = new Set<Local>();
  const visit = (node: Node, parent: Node): void => {
    if (node.op === Op.Lambda || node.op === Op.LocalFunction) {
      if (node.lastKid !== node.operand.root) report(`the kid of ${Op[node.op]} is not the root of its body`);
      if (parent.op === Op.Query || isTree(node.operand)) for (const parameter of node.operand.parameters) unheld.add(parameter);
      enter(node.operand, node.lastKid);
    } else if (node.op === Op.Local) {
      const local = node.operand;
      const depth = functions.findLastIndex((variables) => variables.has(local));
      if (depth < 0) report(`${variableName(local)} belongs to no function around it`);
      else if (depth < functions.length - 1 && !local.isCaptured && local.kind !== LocalKind.This && !unheld.has(local))
        report(`${variableName(local)} is named in an inner function, and is not marked as captured`);
    } else for (const kid of node.kids) visit(kid, node);
  };
  const enter = (inner: Body, root: Node): void => {
    functions.push(new Set(variablesOf(inner)));
    visit(root, root);
    functions.pop();
  };
  enter(body, body.root);
}

/** Whether a variable that is declared directly under the node ends with it. */
function isScope(node: Node): boolean {
  const { op } = node;
  return op === Op.Block || op === Op.Using || op === Op.Fixed || op === Op.Catch || op === Op.Arm || op === Op.Section || isLoop(node);
}

export function checkDeclarations(root: Node, report: (fault: string) => void): void {
  const scopes = new Map<Local, Node>();
  const declare = (node: Node, scope: Node): void => {
    if (node.op === Op.Declare || (node.op === Op.Local && node.has(Flag.Declares))) {
      if (scopes.has(node.operand)) report(`${variableName(node.operand)} is declared twice`);
      scopes.set(node.operand, scope);
    }
    // What a `for` declares among its initializers lasts for the whole loop.
    const isInitializers = scope.op === Op.For && scope.kids[0] === node;
    for (const kid of node.kids) declare(kid, isScope(node) && !isInitializers ? node : scope);
  };
  declare(root, root);

  const open = new Set<Node | undefined>();
  const visit = (node: Node): void => {
    if (node.op === Op.Local && !node.operand.isParameter && node.operand.kind !== LocalKind.Placeholder) {
      const scope = scopes.get(node.operand);
      if (!open.has(scope)) report(`${variableName(node.operand)} is ${scope ? 'named outside its scope' : 'never declared'}`);
    }
    if (isScope(node)) open.add(node);
    for (const kid of node.kids) visit(kid);
    open.delete(node);
  };
  visit(root);
}
