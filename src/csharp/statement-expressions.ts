// Which expressions C# allows as a statement.

import { Kind, type Syntax } from './syntax.ts';

export function isStatementExpression(node: Syntax): boolean {
  switch (node.kind) {
    case Kind.Invoke:
    case Kind.Assign:
    case Kind.Postfix:
      return true;
    case Kind.ConditionalAccess:
      return isStatementExpression(node.kids[0]);
    case Kind.New:
      return node.kids[0].kind !== Kind.None;
    case Kind.Prefix:
      return node.text === '++' || node.text === '--' || node.text === 'await';
    default:
      return false;
  }
}
