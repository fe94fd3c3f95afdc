// Nothing may `await` or `yield return` in an unsafe context, so a method that does gets blocks in place of the modifier:
//   int* p = &x; int y = *p; await F(y);   becomes   int y; unsafe { int* p = &x; y = *p; } await F(y);

import { Kind, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Local } from '../../ir/body.ts';
import type { FileScope } from '../file-scope.ts';

function some(root: Syntax, test: (node: Syntax) => boolean): boolean {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (test(node)) return true;
    for (const kid of node.kids) pending.push(kid);
  }
  return false;
}

const SUSPENDING = new Set(['await', 'await using', 'await foreach', 'yield return', 'yield break']);

function suspends(root: Syntax): boolean {
  return some(root, ({ kind, text }) => kind > Kind.Member && SUSPENDING.has(text));
}

/** The variables that a statement may declare for those after it. */
function declaredBy(statement: Syntax): object[] {
  const found: object[] = [];
  some(statement, ({ kind, kids }) => {
    const names =
      kind === Kind.LocalDeclaration || kind === Kind.Declaration ? kids.slice(1) : kind === Kind.RecursivePattern ? kids.slice(3) : [];
    for (const written of names) {
      const { symbol } = written.kind === Kind.Assign ? written.kids[0] : written;
      if (symbol) found.push(symbol);
    }
    return false;
  });
  return found;
}

class Confiner {
  private readonly scope: FileScope;

  constructor(scope: FileScope) {
    this.scope = scope;
  }

  private like(node: Syntax, kids: readonly Syntax[], text = node.text): Syntax {
    const copy = Object.assign(syntax(node.kind, kids, text), { operator: node.operator, symbol: node.symbol });
    this.scope.context.observer?.replaced?.(node, copy);
    return copy;
  }

  rewrite(node: Syntax): Syntax {
    if (!this.needsUnsafe(node)) return node;
    if (node.kind === Kind.Block || node.kind === Kind.Section) return this.like(node, this.statements(node.kids));
    if (node.kind === Kind.MethodDeclaration && !suspends(node)) return this.like(node, node.kids, `${node.text} unsafe`.trim());
    return this.like(
      node,
      node.kids.map((kid) => {
        const statement = node.kind === Kind.Lambda && kid.kind < Kind.Block && !suspends(kid) ? this.scope.unsafeCode.get(kid) : undefined;
        return statement ? syntax(Kind.Block, [statement], 'unsafe') : this.rewrite(kid);
      }),
    );
  }

  private needsUnsafe(root: Syntax): boolean {
    return some(root, (node) => this.scope.unsafeCode.has(node));
  }

  private statements(list: readonly Syntax[]): Syntax[] {
    const lastUse = new Map<object | null, number>();
    list.forEach((statement, i) => {
      some(statement, ({ symbol }) => symbol !== null && !lastUse.set(symbol, i));
    });
    const out: Syntax[] = [];
    for (let start = 0; start < list.length; ) {
      if (!this.needsUnsafe(list[start]) || !mayMove(list[start])) {
        out.push(this.rewrite(list[start++]));
        continue;
      }
      let limit = start;
      while (limit < list.length && mayMove(list[limit])) limit++;
      const inside: Syntax[] = [];
      for (let last = start; start < limit && (start <= last || this.needsUnsafe(list[start])); start++) {
        const used = Math.max(start, ...declaredBy(list[start]).map((local) => lastUse.get(local) ?? start));
        const split = used >= limit ? this.split(list[start]) : null;
        if (split) out.push(split.declaration);
        else last = Math.max(last, used);
        inside.push(...(split?.stores ?? [list[start]]));
      }
      out.push(syntax(Kind.Block, inside, 'unsafe'));
    }
    return out;
  }

  /** A variable that outlives the block is declared before it. */
  private split({ kind, kids: [type, declarator], text }: Syntax): { declaration: Syntax; stores: Syntax[] } | null {
    if (kind !== Kind.LocalDeclaration || text !== '') return null;
    const isAssigned = declarator.kind === Kind.Assign;
    const variable = isAssigned ? declarator.kids[0] : declarator;
    const written = type.text === 'var' && variable.symbol instanceof Local ? this.scope.type(variable.symbol.type) : type;
    const stores = isAssigned ? [syntax(Kind.ExpressionStatement, [declarator])] : [];
    return { declaration: syntax(kind, [written, variable]), stores };
  }
}

/** A block would hide a label or a local function, and would end a `using` declaration early. */
function mayMove(statement: Syntax): boolean {
  const { kind, text } = statement;
  if (kind === Kind.Label || kind === Kind.Case || kind === Kind.MethodDeclaration) return false;
  return !(kind === Kind.LocalDeclaration && text === 'using') && !suspends(statement);
}

/** Emits a method's code. Afterwards `scope.usedUnsafe` says whether the method needs the modifier. */
export function withUnsafeConfined(scope: FileScope, emit: () => Syntax): Syntax {
  const before = scope.usedUnsafe;
  const code = emit();
  if (scope.unsafeCode.size === 0) return code;
  const isConfined = suspends(code);
  const result = isConfined ? new Confiner(scope).rewrite(code) : code;
  if (isConfined) scope.usedUnsafe = before;
  scope.unsafeCode.clear();
  return result;
}
