import { comment, Kind, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Member } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

const DECLARATIONS = [Kind.TypeDeclaration, Kind.MethodDeclaration, Kind.PropertyDeclaration, Kind.FieldDeclaration];

/** The declaration with what notes say of it, and any XML documentation that the assembly came with, before its attributes. */
export function documented(symbol: TypeDef | Member, declaration: Syntax): Syntax {
  const { documentation, file } = symbol.module;
  if (documentation === null && file.renaming === null) return declaration;
  // A constructor may come with a helper after it.
  if (declaration.kind === Kind.File) return syntax(Kind.File, [documented(symbol, declaration.kids[0]), ...declaration.kids.slice(1)]);
  if (!DECLARATIONS.includes(declaration.kind)) return declaration;
  const comments = (file.renaming?.remarks(symbol.token) ?? []).map(comment);
  const lines = documentation?.linesOf(symbol) ?? [];
  if (lines.length > 0) {
    const xml = comment(lines.join('\n'));
    xml.symbol = symbol;
    comments.push(xml);
  }
  if (comments.length === 0) return declaration;
  const [preamble, ...rest] = declaration.kids;
  const result = syntax(declaration.kind, [syntax(Kind.Preamble, [...comments, ...preamble.kids]), ...rest], declaration.text);
  result.symbol = declaration.symbol;
  return result;
}
