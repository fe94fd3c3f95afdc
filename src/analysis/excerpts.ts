// The decompiling that a search of code and a diff need. It runs on any thread, and gives back only the text that they keep.

import { print, printWithParts } from '../csharp/print/index.ts';
import { PartKind } from '../csharp/print/parts.ts';
import { comment, Kind, NONE, name, type Syntax, syntax } from '../csharp/syntax.ts';
import { attributeLists, Implied, preamble } from '../emit/declarations/attributes.ts';
import { recordShapeOf } from '../emit/declarations/records.ts';
import { constraintClauses, typeParameterList } from '../emit/declarations/signatures.ts';
import { baseList, ownTypeParameters, typeKeyword, typeModifiers, typeName } from '../emit/declarations/type-header.ts';
import { FileScope } from '../emit/file-scope.ts';
import { emitAssemblyHeader, emitMember, emitTypes, type Failure, Layout } from '../emit/units.ts';
import type { Context } from '../ir/context.ts';
import { TypeFlags } from '../metadata/flags.ts';
import { rowOf } from '../metadata/schema.ts';
import { Method } from '../symbols/members.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { SearchOptions } from './answers.ts';
import { authorOf } from './authors.ts';
import { type Declared, symbolAt, typeOf } from './describe.ts';
import { declaredBy, isDeclared, outline } from './outline.ts';
import { Query } from './query.ts';

export type ExcerptWork =
  /** The lines of a top-level type that match. */
  | { readonly kind: 'lines'; readonly token: number; readonly query: string; readonly options: SearchOptions }
  /** A declaration as a diff shows it. Unless it `isWhole`, a type is its header alone. */
  | { readonly kind: 'declaration'; readonly token: number; readonly isWhole: boolean; readonly api: boolean };

export interface Excerpt {
  /** Of the type or member that the text belongs to. */
  readonly token: number;
  readonly text: string;
  readonly line: number;
}

export interface Excerpts {
  readonly excerpts: readonly Excerpt[];
  readonly failures: readonly Failure[];
}

/** The counters in a generated name that the text could not do without. */
const GENERATED_COUNTER = /(?<=\b_003C\w*?(?:[a-zA-Z]__|DisplayClass|_007C))\d+(?:_\d+)?(?![\dA-F])/g;

function matchingLines(context: Context, def: TypeDef, query: Query): Excerpts {
  const { syntax: file, failures } = emitTypes(context, [def], Layout.Alone);
  const { text, parts } = printWithParts(file);
  const members = parts.filter(({ kind }) => kind === PartKind.Member);
  const holderOf = (start: number, end: number): Declared => {
    const around = members.filter((part) => part.start < end && start < part.end).sort((a, b) => b.start - a.start);
    // A local function is declared by a stand-in that has its source name, so each is looked up by its token.
    const symbols = around.flatMap(({ node }) => symbolAt(def.module, declaredBy(node)?.token ?? 0) ?? []);
    return symbols.flatMap((symbol) => authorOf(symbol) ?? [])[0] ?? def;
  };
  const excerpts: Excerpt[] = [];
  let start = 0;
  for (const [i, line] of text.split('\n').entries()) {
    const trimmed = line.trimStart();
    const holder =
      trimmed !== '' && query.pattern.test(trimmed) ? holderOf(start + line.length - trimmed.length, start + line.length) : null;
    if (holder && query.covers(typeOf(holder))) excerpts.push({ token: holder.token, text: trimmed, line: i + 1 });
    start += line.length + 1;
  }
  return { excerpts, failures };
}

function typeHeader(context: Context, def: TypeDef): Syntax {
  const scope = new FileScope(context, def.namespace, {});
  const [generics, word] = [ownTypeParameters(def), typeKeyword(def, recordShapeOf(context, def) !== null)];
  scope.enter(def);
  scope.inHeader = true;
  const title = name(typeName(scope, def), def, typeParameterList(scope, generics));
  const attributes = preamble(attributeLists(scope, def, Implied.DefaultMember));
  const kids = [attributes, title, NONE, baseList(scope, def, word, NONE), constraintClauses(scope, generics), NONE];
  return syntax(Kind.TypeDeclaration, kids, typeModifiers(scope, def) + word);
}

/** Without the usings, directives and namespace around them. */
function itemsOf({ kind, kids }: Syntax): Syntax[] {
  return kids.slice(kind === Kind.Namespace ? 1 : 0).flatMap((item) => {
    if (item.kind === Kind.Namespace || item.kind === Kind.File) return itemsOf(item);
    return item.kind === Kind.Import || item.kind === Kind.Directive || item === NONE ? [] : [item];
  });
}

/** Initializers are shown one by one, which would hide that one now runs before another that it reads. */
function earlyReads(initialized: readonly Syntax[]): Syntax[] {
  const positions = new Map(initialized.map((item, i) => [declaredBy(item), i]));
  const notes = new Set<string>();
  for (const [i, item] of initialized.entries()) {
    for (const pending = [item]; pending.length > 0; ) {
      const { symbol, kids } = pending.pop() ?? NONE;
      if (isDeclared(symbol) && (positions.get(symbol) ?? -1) > i)
        notes.add(`${declaredBy(item)?.name} reads ${symbol.name} before it is initialized`);
      for (const kid of kids) pending.push(kid);
    }
  }
  return [...notes].sort().map(comment);
}

/** A static constructor that the compiler made to hold initializers. */
function isImplied(method: Method, [item, ...rest]: readonly Syntax[]): boolean {
  const isEmpty = rest.length === 0 && item?.kids[6]?.kind === Kind.Block && item.kids[6].kids.length === 0;
  return isEmpty && method.isStaticConstructor && (method.declaring.flags & TypeFlags.BeforeFieldInit) !== 0;
}

function isGivenToRecord(context: Context, symbol: Declared): boolean {
  if (symbol instanceof TypeDef) return false;
  const shape = recordShapeOf(context, symbol.declaring);
  return shape !== null && (shape.synthesized.has(symbol) || shape.deconstruct === symbol);
}

/** A constructor's IL holds initializers, which come back as excerpts of the members that they belong to. */
function declarationTexts(context: Context, { token, isWhole, api }: Extract<ExcerptWork, { kind: 'declaration' }>): Excerpts {
  const symbol = symbolAt(context.system.main, token);
  const excerpt = (of: number, items: readonly Syntax[]): Excerpt => {
    const text = print(outline(syntax(Kind.File, items), { bodies: !api, documentation: false, api }));
    return { token: of, text: text.includes('_003C') ? text.replace(GENERATED_COUNTER, '') : text, line: 0 };
  };
  if (symbol !== null && !api && isGivenToRecord(context, symbol)) return { excerpts: [{ token, text: '', line: 0 }], failures: [] };
  if (symbol instanceof TypeDef && !isWhole && !symbol.isDelegate) {
    const header = excerpt(token, [typeHeader(context, symbol)]);
    return { excerpts: [{ ...header, text: header.text.replace(/;\n$/, '\n') }], failures: [] };
  }
  const { syntax: file, failures } =
    symbol === null
      ? emitAssemblyHeader(context, Layout.File)
      : symbol instanceof TypeDef
        ? emitTypes(context, [symbol], Layout.Alone)
        : emitMember(context, symbol);
  const items = itemsOf(file);
  if (symbol === null && api)
    return {
      excerpts: [
        excerpt(
          token,
          items.filter((item) => print(item).includes('TypeForwardedTo(')),
        ),
      ],
      failures,
    };
  if (!(symbol instanceof Method) || !(symbol.isConstructor || symbol.isStaticConstructor))
    return { excerpts: [excerpt(token, items)], failures };

  const isStorage = ({ kind }: Syntax): boolean => kind === Kind.FieldDeclaration || kind === Kind.PropertyDeclaration;
  // A primary constructor is its type's header, with the initialized members inside.
  const flat = items.flatMap((item) =>
    item.kind === Kind.TypeDeclaration
      ? [...item.kids[5].kids, syntax(item.kind, [NONE, ...item.kids.slice(1, 5), NONE], item.text)]
      : [item],
  );
  const [initialized, own] = [api ? [] : flat.filter(isStorage), flat.filter((item) => !isStorage(item))];
  const excerpts = [
    excerpt(token, [...earlyReads(initialized), ...(isImplied(symbol, own) ? [] : own)]),
    ...initialized.map((item) => excerpt(declaredBy(item)?.token ?? 0, [item])),
  ];
  return { excerpts, failures };
}

export function excerptsOf(context: Context, work: ExcerptWork): Excerpts {
  if (work.kind === 'lines')
    return matchingLines(context, context.system.main.typeDef(rowOf(work.token)), new Query(work.query, work.options));
  // The name of a constant would hide from a diff that its value has changed.
  context.namesConstants = false;
  try {
    return declarationTexts(context, work);
  } finally {
    context.namesConstants = true;
  }
}
