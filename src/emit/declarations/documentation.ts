import { Kind, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Member } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

const DECLARATIONS = [Kind.TypeDeclaration, Kind.MethodDeclaration, Kind.PropertyDeclaration, Kind.FieldDeclaration];

/** The declaration with its XML documentation, if the assembly came with any, before its attributes. */
export function documented(symbol: TypeDef | Member, declaration: Syntax): Syntax {
  const { documentation } = symbol.module;
  if (documentation === null) return declaration;
  // A constructor may come with a helper after it.
  if (declaration.kind === Kind.File) return syntax(Kind.File, [documented(symbol, declaration.kids[0]), ...declaration.kids.slice(1)]);
  const lines = DECLARATIONS.includes(declaration.kind) ? documentation.linesOf(symbol) : null;
  if (lines === null || lines.length === 0) return declaration;
  const [preamble, ...rest] = declaration.kids;
  const comment = syntax(Kind.Comment, [], lines.join('\n'));
  comment.symbol = symbol;
  const result = syntax(declaration.kind, [syntax(Kind.Preamble, [comment, ...preamble.kids]), ...rest], declaration.text);
  result.symbol = declaration.symbol;
  return result;
}
