// Which routines are small and plain enough to be written out where they are called.

import * as ts from 'typescript/ast';
import type { Facts, Routine } from './facts.ts';
import { everyNode, isEnumMember, isPlainElement } from './syntax.ts';

/** In calls, property reads and operators. Larger copies cost more to load and warm up than the call that they save. */
const MAX_SIZE = 12;

export function statementsOf(statement: ts.Statement | undefined): readonly ts.Statement[] {
  return statement === undefined ? [] : ts.isBlock(statement) ? statement.statements : [statement];
}

export function hasReturn(statement: ts.Statement): boolean {
  return everyNode(statement).some(ts.isReturnStatement);
}

function isSimpleName(name: ts.BindingName): boolean {
  const isSimple = (element: ts.BindingElement): boolean => isPlainElement(element) && element.name?.kind === ts.SyntaxKind.Identifier;
  return ts.isIdentifier(name) || (ts.isObjectBindingPattern(name) && name.elements.every(isSimple));
}

/** Whether commas and `?:` can spell these statements with nothing written twice. */
function canBeExpression(statements: readonly ts.Statement[]): boolean {
  return statements.every((statement) => {
    if (ts.isVariableStatement(statement)) return statement.declarationList.declarations.every(({ name }) => isSimpleName(name));
    if (!ts.isIfStatement(statement)) return ts.isReturnStatement(statement) || ts.isExpressionStatement(statement);
    const [whenTrue, whenFalse] = [statement.thenStatement, statement.elseStatement].map(statementsOf);
    const isGuard = whenFalse.length === 0 && whenTrue.some(ts.isReturnStatement);
    return (isGuard || !hasReturn(statement)) && canBeExpression(whenTrue) && canBeExpression(whenFalse);
  });
}

export class Inlinable {
  private readonly facts: Facts;
  private readonly sizes = new Map<Routine, number>();

  constructor(facts: Facts) {
    this.facts = facts;
  }

  has(routine: Routine): boolean {
    return this.sizeOf(routine) <= MAX_SIZE;
  }

  private sizeOf(routine: Routine): number {
    let size = this.sizes.get(routine);
    if (size === undefined) {
      // Stands while it is measured, so that a routine that reaches itself is seen as a call there.
      this.sizes.set(routine, Number.POSITIVE_INFINITY);
      size = this.measure(routine);
      this.sizes.set(routine, size);
    }
    return size;
  }

  private measure(routine: Routine): number {
    const nodes = everyNode(routine).slice(1);
    const hasPlainParameters = routine.parameters.every(({ name, dotDotDotToken }) => isSimpleName(name) && !dotDotDotToken);
    if (!hasPlainParameters || nodes.some(ts.isFunctionLike) || !canBeExpression(statementsOf(routine.body)))
      return Number.POSITIVE_INFINITY;
    return nodes.reduce((sum, node) => sum + this.weigh(node), 0);
  }

  private weigh(node: ts.Node): number {
    const target = this.facts.targetOf(node);
    if (target) return this.has(target) ? this.sizeOf(target) - 1 : 0;
    if (ts.isPropertyAccessExpression(node)) return isEnumMember(node) ? 0 : 1;
    if (ts.isBinaryExpression(node)) return 0.5;
    const isCounted =
      ts.isElementAccessExpression(node) || ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isBindingElement(node);
    return isCounted || ts.isTemplateSpan(node) || ts.isObjectLiteralElementLike(node) || ts.isArrayLiteralExpression(node) ? 1 : 0;
  }
}
