import { type Declared, shortTypeName } from '../../analysis/describe.ts';
import { type Span, SpanKind } from '../../csharp/print/index.ts';
import { type Part, PartKind } from '../../csharp/print/parts.ts';
import { comment, Kind, type Syntax } from '../../csharp/syntax.ts';
import { Layout } from '../../emit/units.ts';
import { Local } from '../../ir/body.ts';
import type { Engine } from '../../library/engine.ts';
import type { AssemblyInfo } from '../../library/info.ts';
import { adviceOnMissing } from '../../library/missing-references.ts';
import { flatteningNote, notesOn } from '../../library/notes.ts';
import { textWithOrigins } from '../../library/origins.ts';
import type { Work } from '../../library/tasks.ts';
import { Event, Field, type Member, Method, Property } from '../../symbols/members.ts';
import { TypeDef, TypeParameter } from '../../symbols/type-def.ts';
import type { Colour, Sheet } from '../model.ts';
import { linksOf } from './links.ts';
import type { SheetBuilder } from './sheet-builder.ts';

const PLAIN_COLOURS: Partial<Record<SpanKind, Colour>> = {
  [SpanKind.Keyword]: 'keyword',
  [SpanKind.Type]: 'type',
  [SpanKind.Number]: 'number',
  [SpanKind.String]: 'string',
  [SpanKind.Comment]: 'comment',
  [SpanKind.Directive]: 'label',
};

function memberOf(symbol: object | null): Member | null {
  if (symbol instanceof Method || symbol instanceof Field) return symbol.definition;
  return symbol instanceof Property || symbol instanceof Event ? symbol : null;
}

function colourOf({ kind, symbol, isDeclaration }: Span): Colour | undefined {
  if (kind !== SpanKind.Name) return PLAIN_COLOURS[kind];
  if (symbol instanceof Method) return symbol.name.startsWith('.') ? 'type' : /^[gs]et_/.test(symbol.name) ? 'member' : 'method';
  return memberOf(symbol) ? 'member' : symbol instanceof Local || isDeclaration ? 'variable' : undefined;
}

function addNames(sheet: SheetBuilder, text: string, spans: readonly Span[]): void {
  // A parameter has one symbol in its signature and another in the body, so those are matched by name.
  const latest = new Map<string, number>();
  for (const span of spans) {
    const { kind, start, end, symbol, isDeclaration } = span;
    const colour = colourOf(span);
    if (colour) sheet.colour(start, end, colour);
    if (kind > SpanKind.Name) continue;
    const declared = symbol instanceof TypeDef ? symbol : memberOf(symbol);
    if (declared) sheet.name(start, end, sheet.symbolTarget(declared), isDeclaration);
    else if (kind !== SpanKind.Keyword && (symbol !== null || isDeclaration)) {
      const word = text.slice(start, end);
      const earlier = isDeclaration || sheet.knows(symbol) ? undefined : latest.get(word);
      const target = earlier ?? sheet.localTarget(symbol ?? span, summaryOf(symbol, word));
      if (symbol instanceof Local) sheet.targets[target].summary ||= summaryOf(symbol, word);
      if (isDeclaration) latest.set(word, target);
      sheet.name(start, end, target, isDeclaration);
    }
  }
}

function summaryOf(symbol: object | null, word: string): string {
  if (symbol instanceof Local) return `(${symbol.isParameter ? 'parameter' : 'variable'}) ${shortTypeName(symbol.type)} ${word}`;
  return symbol instanceof TypeParameter ? `(type parameter) ${word}` : '';
}

/** The member in a title such as `IList.Add` or `explicit operator int`. */
function memberIn({ symbol, kids }: Syntax): Member | null {
  return kids.reduce((found, kid) => found ?? memberIn(kid), memberOf(symbol));
}

function declaredBy({ kind, kids }: Syntax): Declared | null {
  if (kind < Kind.TypeDeclaration || kind > Kind.FieldDeclaration) return null;
  const title = kids[kind === Kind.TypeDeclaration ? 1 : 2];
  return title.symbol instanceof TypeDef ? title.symbol : memberIn(title);
}

function addExtents(sheet: SheetBuilder, spans: readonly Span[], parts: readonly Part[]): void {
  const mentions = new Map<object, number[]>();
  for (const { symbol, start, end, isDeclaration } of spans) {
    // An enum's members are not parts.
    if (isDeclaration && symbol instanceof Field && symbol.declaring.isEnum)
      sheet.extents.push({ token: symbol.token, start, end, at: start });
    const declared = symbol instanceof TypeDef ? symbol : memberOf(symbol);
    if (declared && !mentions.get(declared)?.push(start)) mentions.set(declared, [start]);
  }
  for (const { kind, node, start, end } of parts) {
    const symbol = kind === PartKind.Member ? declaredBy(node) : null;
    if (symbol === null || symbol.isMissing) continue;
    const target = sheet.targets[sheet.symbolTarget(symbol)];
    if (target.declaredAt < start || target.declaredAt >= end) target.declaredAt = mentions.get(symbol)?.find((at) => at >= start) ?? start;
    sheet.extents.push({ token: symbol.token, start, end, at: target.declaredAt });
  }
}

function summaryComment(info: AssemblyInfo): Syntax {
  const { types, methods, resources } = info.counts;
  const lines = [
    `${info.name} ${info.informationalVersion ?? info.version}`,
    info.path,
    [info.kind, info.code, info.platform, info.configuration, info.targetFramework ?? `runtime ${info.runtimeVersion}`].join(', '),
    `Types: ${types}, methods: ${methods}, resources: ${resources}`,
    info.entryPoint && `Entry point: ${info.entryPoint}`,
    info.symbols && `Symbols: ${info.symbols}`,
  ];
  return comment(lines.filter(Boolean).join('\n'));
}

export function csharpSheet(sheet: SheetBuilder, language: 'csharp' | 'lowered', engine: Engine): Sheet {
  const { assembly } = sheet;
  const layout = Layout.Alone;
  const work: Work = sheet.isAssembly ? { kind: 'header', imports: [], layout } : { kind: 'types', tokens: [sheet.token], layout };
  const heading = sheet.isAssembly ? [summaryComment(assembly.decompiler.info())] : [];
  const { text, tokens, parts, spans, unit } = textWithOrigins(engine, work, { heading });
  addNames(sheet, text, tokens);
  addExtents(sheet, tokens, parts);
  sheet.links = linksOf(spans);
  sheet.notes.push(
    ...notesOn(engine.system.main),
    ...(engine.context.hasSeenDispatcher ? [flatteningNote('Simplify, in the C# menu,')] : []),
    ...adviceOnMissing(engine.system.missing, 'drop them here'),
    ...(unit?.failures ?? []).map(({ member, reason }) => `${member} could not be decompiled: ${reason}`),
  );
  return sheet.finish(language, text);
}
