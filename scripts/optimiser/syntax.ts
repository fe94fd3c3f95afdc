import * as ts from 'typescript/ast';

/** A node and all below it, but for types. */
export function everyNode(root: ts.Node): ts.Node[] {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node): void => {
    if (isType(node)) return;
    nodes.push(node);
    node.forEachChild(visit);
  };
  visit(root);
  return nodes;
}

export function isType(node: ts.Node): boolean {
  return ts.isTypeNode(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
}

/** Whether an expression is assigned to, alone or in a pattern. */
export function isWritten(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return parent.left === node && ts.isAssignmentOperator(parent.operatorToken.kind);
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent))
    return parent.operator === ts.SyntaxKind.PlusPlusToken || parent.operator === ts.SyntaxKind.MinusMinusToken;
  if (ts.isForOfStatement(parent)) return parent.initializer === node;
  const isPart =
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isObjectLiteralElementLike(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isParenthesizedExpression(parent);
  return isPart && isWritten(parent);
}

/** Written out, a property read in this place would give the call another `this`. */
export function isCallee(node: ts.Node): boolean {
  const { parent } = node;
  return (ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression === node;
}

/** Only an enum's members are spelled `Name.Name` in this project. */
export function isEnumMember(node: ts.Node): boolean {
  return ts.isPropertyAccessExpression(node) && /^[A-Z]\w*\.[A-Z]\w*$/.test(node.getText());
}

export function isConstant(node: ts.Node): boolean {
  const isLiteral = ts.isNumericOrStringLikeLiteral(node) || ts.isBooleanLiteral(node) || ts.isNullLiteral(node);
  return isLiteral || isEnumMember(node) || node.kind === ts.SyntaxKind.ThisKeyword;
}

/** What an element of an object pattern reads. */
export function keyOf(element: ts.BindingElement): ts.Node {
  return (element.propertyName ?? element.name) as ts.Node;
}

/** With no default, no `...` and no computed key. */
export function isPlainElement({ initializer, dotDotDotToken, propertyName }: ts.BindingElement): boolean {
  return !initializer && !dotDotDotToken && (!propertyName || ts.isIdentifier(propertyName));
}

/** Whether an identifier stands for a variable, and not for a property or a label. */
export function isVariable(name: ts.Identifier): boolean {
  const { parent } = name;
  if (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) return parent.name !== name;
  return !ts.isBindingElement(parent) || parent.propertyName !== name;
}

/** The names that one file uses, as far as moving code into or out of it depends on them. */
export class Names {
  /** Imported, or declared at the top. */
  readonly topLevel = new Set<string>();
  /** Those too, and all that are declared further in. */
  readonly declared = new Set<string>();
  readonly assigned = new Set<string>();

  constructor(file: ts.SourceFile) {
    for (const name of everyNode(file).filter(ts.isIdentifier)) {
      const { parent } = name;
      if (isVariable(name) && isWritten(name)) this.assigned.add(name.text);
      if (!DECLARATIONS.has(parent.kind) || ts.getNameOfDeclaration(parent as ts.Declaration) !== name) continue;
      this.declared.add(name.text);
      if (!ts.findAncestor(parent.parent, (node) => ts.isFunctionLike(node) || ts.isBlock(node) || ts.isForOfStatement(node)))
        this.topLevel.add(name.text);
    }
  }
}

const DECLARATIONS = new Set([
  ts.SyntaxKind.VariableDeclaration,
  ts.SyntaxKind.BindingElement,
  ts.SyntaxKind.Parameter,
  ts.SyntaxKind.FunctionDeclaration,
  ts.SyntaxKind.ClassDeclaration,
  ts.SyntaxKind.EnumDeclaration,
  ts.SyntaxKind.ImportSpecifier,
  ts.SyntaxKind.ImportClause,
  ts.SyntaxKind.NamespaceImport,
]);
