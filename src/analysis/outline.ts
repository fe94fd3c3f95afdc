// Declarations with parts left out: bodies, comments, or what other assemblies cannot see.

import { Kind, keyword, NONE, type Syntax, syntax } from '../csharp/syntax.ts';
import { Access } from '../metadata/flags.ts';
import { Event, Field, type Member, Method, Property } from '../symbols/members.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { implementedBy, isWritten } from './authors.ts';
import type { Declared } from './describe.ts';

export interface OutlineOptions {
  readonly bodies: boolean;
  readonly documentation: boolean;
  /** Leaves out what `isVisible` denies. */
  readonly api: boolean;
}

const HIDDEN_MODIFIER = /^(?:private|internal)\b/;

/** Whether code in another assembly can name it. */
export function isVisible(symbol: Declared): boolean {
  const { access, declaring } = symbol;
  const isReachable = access === Access.Public || (access >= Access.Protected && declaring?.isSealed === false);
  return isReachable && isWritten(symbol) && (declaring === null || isVisible(declaring));
}

export function isDeclared(symbol: unknown): symbol is Declared {
  return (
    symbol instanceof TypeDef ||
    symbol instanceof Method ||
    symbol instanceof Field ||
    symbol instanceof Property ||
    symbol instanceof Event
  );
}

/** In `IList<T>.Add` or `operator int` the member comes after, or around, a type. */
export function memberIn({ symbol, kids }: Syntax): Member | null {
  if (isDeclared(symbol) && !(symbol instanceof TypeDef)) return symbol;
  return kids.reduce<Member | null>((found, kid) => found ?? memberIn(kid), null);
}

export function declaredBy({ kind, kids }: Syntax): Declared | null {
  if (kind < Kind.TypeDeclaration || kind > Kind.FieldDeclaration || kind === Kind.Members) return null;
  const title = kids[kind === Kind.TypeDeclaration ? 1 : 2] ?? NONE;
  const symbol = isDeclared(title.symbol) ? title.symbol : memberIn(title);
  return symbol && implementedBy(symbol);
}

function isHiddenBase({ kind, kids, symbol }: Syntax): boolean {
  if (kind === Kind.Member) return isHiddenBase(kids[1]);
  return symbol instanceof TypeDef && symbol.isInterface && !isVisible(symbol);
}

function listOf(kind: Kind, items: readonly Syntax[]): Syntax {
  return items.length === 0 ? NONE : syntax(kind, items);
}

export function outline(node: Syntax, options: OutlineOptions): Syntax {
  const { kind, text } = node;
  const kids = [...node.kids];
  const isShown = (item: Syntax): boolean => {
    if (!options.bodies && item.kind >= Kind.Block && item.kind <= Kind.Try) return false;
    const symbol = declaredBy(item);
    return !options.api || (!HIDDEN_MODIFIER.test(item.text) && (symbol === null || isVisible(symbol)));
  };
  if (kind === Kind.File || kind === Kind.Namespace || kind === Kind.Members)
    return syntax(
      kind,
      kids.filter(isShown).map((item) => outline(item, options)),
      text,
    );
  if (kind < Kind.TypeDeclaration || kind > Kind.FieldDeclaration) return node;

  if (!options.documentation)
    kids[0] = listOf(
      Kind.Preamble,
      kids[0].kids.filter((line) => line.kind !== Kind.Comment || line.symbol === null),
    );
  if (kind === Kind.TypeDeclaration) {
    if (options.api)
      kids[3] = listOf(
        Kind.List,
        (kids[3]?.kids ?? []).filter((base) => !isHiddenBase(base)),
      );
    kids[5] = outline(kids[5] ?? NONE, options);
  }
  if (options.bodies) return syntax(kind, kids, text);
  if (kind === Kind.MethodDeclaration) [kids[4], kids[6]] = [NONE, NONE];
  else if (kind === Kind.PropertyDeclaration) {
    const getter = syntax(Kind.MethodDeclaration, [NONE, NONE, keyword('get'), NONE, NONE, NONE, NONE]);
    [kids[4], kids[5]] = [kids[4].kind === Kind.Members ? outline(kids[4], options) : syntax(Kind.Members, [getter]), NONE];
  } else if (kind === Kind.FieldDeclaration && kids[1] !== NONE && !/\bconst\b/.test(text)) kids[3] = NONE;
  return syntax(kind, kids, text.replace(/\basync\b ?/, '').trim());
}
