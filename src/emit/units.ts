// The pieces of output. Each is emitted without knowing what the others printed, so they can be made on any thread.

import { hasGeneratedName } from '../compiler/names/types.ts';
import { LanguageVersion } from '../csharp/language.ts';
import { comment, Kind, NONE, name, type Syntax, syntax } from '../csharp/syntax.ts';
import type { Context } from '../ir/context.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Member } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { assemblyAttributes } from './declarations/assembly-attributes.ts';
import { asyncFormAttribute } from './declarations/async-form.ts';
import { expectingBodies } from './declarations/bodies.ts';
import { defineDirectives, symbolsNeededBy, symbolsNeededByModule } from './declarations/conditional-symbols.ts';
import { type Failure, failuresOf } from './declarations/failures.ts';
import { hasClashingFileTypes, withDistinctFileTypes } from './declarations/file-local-names.ts';
import { hasTopLevelStatements, isPrintedType } from './declarations/generated.ts';
import { moduleInitializerAttribute } from './declarations/module-initializer.ts';
import {
  hasAnnotations,
  type NullableSetting,
  nullableSettingOf,
  TextSettings,
  usesNullableAnnotations,
} from './declarations/nullable-context.ts';
import { type ClassPart, isWholeClass, TypeWriter } from './declarations/types.ts';
import { compareNamespaces, FileScope } from './file-scope.ts';
import { designerContext, inDesignerStyle } from './project/designer.ts';
import type { UsingOptions } from './usings.ts';

export type { Failure };

export enum Layout {
  /** Part of a single text, after `emitAssemblyHeader`. */
  Text,
  /** A text of its own. */
  Alone,
  /** A file of a project. */
  File,
}

export interface Unit {
  /** A File. */
  readonly syntax: Syntax;
  readonly failures: Failure[];
  /** The tokens of generated top-level types, and of their members, that the text refers to. Pass them to `emitHelpers`. */
  readonly helpers: number[];
  /** In a single text, the usings that the header must hold for types in the global namespace. */
  readonly imports: string[];
}

interface Part {
  readonly scope: FileScope;
  readonly namespace: string;
  readonly items: readonly Syntax[];
}

/** Ends an entry of `imports` that is an `extern alias`. */
const ALIAS_MARK = '::';

/** Namespaces that attributes and statements may need although no row of the assembly names them. */
const IMPLICIT_NAMESPACES = ['System', 'System.Reflection', 'System.Runtime.CompilerServices', 'System.Runtime.InteropServices'];

/** In the order of a single text, where the global namespace comes first and top-level statements lead it. */
export function topLevelTypes(context: Context): TypeDef[] {
  const rank = (def: TypeDef): number => (def.namespace !== '' ? 2 : hasTopLevelStatements(context, def) ? 0 : 1);
  return context.system.main.topLevelTypes.filter(isPrintedType).sort((a, b) => rank(a) - rank(b));
}

export function emitTypes(context: Context, defs: readonly TypeDef[], layout: Layout, part: ClassPart = {}): Unit {
  const namespaces = [...new Set(defs.map((def) => def.namespace))].sort();
  const usingsInNamespace = layout === Layout.Text || namespaces.length > 1;
  const parts = namespaces.map((namespace) => {
    const preset = layout === Layout.Text && namespace === '' ? mentionedNamespaces(context.system.main) : undefined;
    const own = defs.filter((def) => def.namespace === namespace);
    return settle(context, namespace, { usingsInNamespace, preset }, new Set(), (scope, writer) => {
      if (part.elsewhere) writer.elsewhere = new Set(part.elsewhere);
      if (part.regenerated) writer.regenerated = new Set(part.regenerated);
      const before = layout === Layout.Text && usesNullableAnnotations(context) ? settingsOfText(context).before(own[0]) : 'enable';
      return expectingBodies(context, isWholeClass(part) ? own : [], () => typeItems(scope, writer, own, layout, before));
    });
  });
  const needsDirective = layout === Layout.Alone && usesNullableAnnotations(context) && defs.some(hasAnnotations);
  const unit = assemble(parts, layout, usingsInNamespace, needsDirective);
  const mayClash = layout === Layout.Text || hasClashingFileTypes(defs);
  return mayClash ? { ...unit, syntax: withDistinctFileTypes(context.system.main, unit.syntax) } : unit;
}

/** A form's `X.Designer.cs`, with the members that have these tokens. */
export function emitDesignerPart(context: Context, def: TypeDef, tokens: readonly number[]): Unit {
  const part = settle(designerContext(context), def.namespace, { canImport: false }, new Set(), (_, writer) => [
    inDesignerStyle(writer.secondPart(def, tokens)),
  ]);
  return assemble([part], Layout.File, false, false);
}

export function emitMember(context: Context, member: Member): Unit {
  const part = settle(context, member.declaring.namespace, {}, new Set(), (_, writer) => writer.lone(member));
  return { ...assemble([{ ...part, namespace: '' }], Layout.Alone, false, false), helpers: [] };
}

/** The generated top-level types that other units refer to, with all that those refer to in turn. */
export function emitHelpers(context: Context, tokens: readonly number[], layout: Layout): Unit | null {
  const { main } = context.system;
  const wanted = new Set<TypeDef | Member>();
  for (let added = tokens; added.length > 0; ) {
    for (const token of added) wanted.add(symbolAt(main, token));
    const defs = [...new Set([...wanted].map(outermostOf))].sort((a, b) => a.token - b.token);
    const parts = [...new Set(defs.map((def) => def.namespace))].sort().map((namespace) => {
      // After the first declaration of a single text, only a namespace block may hold usings.
      const options = { usingsInNamespace: true, canImport: layout === Layout.File || namespace !== '' };
      const own = defs.filter((def) => def.namespace === namespace);
      return settle(context, namespace, options, new Set(wanted), (scope, writer) => typeItems(scope, writer, own, layout, null));
    });
    const unit = assemble(parts, layout, true, false);
    added = unit.helpers.filter((token) => !wanted.has(symbolAt(main, token)));
    if (added.length === 0) return { ...unit, helpers: [] };
  }
  return null;
}

/** The assembly's attributes. They open a single text, where `imports` is the union of the units' own. */
export function emitAssemblyHeader(context: Context, layout: Layout, imports: readonly string[] = []): Unit {
  const preset = layout === Layout.Text ? mentionedNamespaces(context.system.main) : undefined;
  // In a single text no declaration may come before top-level statements, so there `typeItems` writes this one.
  const isDeclaredLater = layout === Layout.Text && context.system.main.topLevelTypes.some((def) => hasTopLevelStatements(context, def));
  const { scope, items } = settle(context, '', { preset }, new Set(), (own) => [
    ...assemblyAttributes(own),
    ...(isDeclaredLater ? [] : asyncFormAttribute(own)),
  ]);
  const usings = scope.importDirectives(
    [...new Set([...imports.filter((entry) => !entry.endsWith(ALIAS_MARK)), ...scope.imports])].sort(compareNamespaces),
  );
  const directives = defineDirectives(layout === Layout.Text ? symbolsNeededByModule(context.system.main) : symbolsNeededBy(scope));
  if (layout !== Layout.File && usesNullableAnnotations(context))
    directives.push(nullable(layout === Layout.Text ? settingsOfText(context).first : 'enable'));
  const aliases = aliasDirectives([
    ...scope.aliases,
    ...imports.flatMap((entry) => (entry.endsWith(ALIAS_MARK) ? entry.slice(0, -ALIAS_MARK.length) : [])),
  ]);
  return {
    syntax: syntax(Kind.File, [...directives, ...aliases, ...usings, ...items]),
    failures: failuresOf(scope),
    helpers: helpersOf(scope),
    imports: [],
  };
}

/** Emits again while a using changes what an earlier name means, or something left out turns out to be needed. */
function settle(
  context: Context,
  namespace: string,
  given: UsingOptions,
  wanted: Set<object>,
  emit: (scope: FileScope, writer: TypeWriter) => readonly Syntax[],
): Part {
  for (let options = given; ; ) {
    const scope = new FileScope(context, namespace, options);
    const writer = new TypeWriter(scope, wanted);
    const items = emit(scope, writer);
    const missed = writer.skipped.filter((symbol) => scope.referred.has(symbol) && !wanted.has(symbol));
    for (const symbol of missed) wanted.add(symbol);
    if (missed.length > 0) continue;
    if (options.preset !== undefined || scope.isStable()) {
      scope.dropUnusedImports(items);
      return { scope, namespace, items };
    }
    options = { ...options, preset: scope.imports };
  }
}

const textSettings = new WeakMap<Context, TextSettings>();

function settingsOfText(context: Context): TextSettings {
  const settings = textSettings.get(context) ?? new TextSettings(topLevelTypes(context));
  textSettings.set(context, settings);
  return settings;
}

function typeItems(
  scope: FileScope,
  writer: TypeWriter,
  defs: readonly TypeDef[],
  layout: Layout,
  before: NullableSetting | null,
): Syntax[] {
  const isEnabled = layout !== Layout.Alone && usesNullableAnnotations(scope.context);
  const items: Syntax[] = [];
  let setting = before;
  for (const def of defs) {
    const declaration = writer.type(def);
    if (layout === Layout.Text && hasTopLevelStatements(scope.context, def)) items.push(...asyncFormAttribute(scope));
    const needed = isEnabled ? nullableSettingOf(def) : null;
    if (needed !== null && needed !== setting) items.push(nullable(needed));
    setting = needed ?? setting;
    if (declaration !== NONE) items.push(declaration, ...moduleInitializerAttribute(scope, def));
  }
  return [...writer.topLevelStatements, ...items];
}

function assemble(parts: readonly Part[], layout: Layout, usingsInNamespace: boolean, enablesNullable: boolean): Unit {
  const items = layout === Layout.Text ? [] : defineDirectives(parts.flatMap(({ scope }) => symbolsNeededBy(scope)));
  if (enablesNullable) items.push(nullable('enable'));
  if (layout !== Layout.Text) items.push(...aliasDirectives(parts.flatMap(({ scope }) => [...scope.aliases])));
  let imports: string[] = [];
  for (const { scope, namespace, items: own } of parts) {
    const usings = scope.importDirectives();
    const remarks = (scope.context.system.main.file.renaming?.namespaceRemarks(namespace) ?? []).map(comment);
    if (namespace === '' && layout === Layout.Text) {
      imports = [...scope.imports, ...[...scope.aliases].map((alias) => alias + ALIAS_MARK)];
      items.push(...own);
    } else if (namespace === '') items.push(...usings, ...own);
    else if (usingsInNamespace) {
      const aliases = layout === Layout.Text ? aliasDirectives(scope.aliases) : [];
      items.push(...remarks, syntax(Kind.Namespace, [scope.namespaceName(namespace), ...aliases, ...usings, ...own]));
    } else {
      const isFileScoped = scope.context.settings.version >= LanguageVersion.CSharp10;
      items.push(...usings, ...remarks, syntax(Kind.Namespace, [scope.namespaceName(namespace), ...own], isFileScoped ? ';' : ''));
    }
  }
  const failures = parts.flatMap(({ scope }) => failuresOf(scope));
  return { syntax: syntax(Kind.File, items), failures, helpers: parts.flatMap(({ scope }) => helpersOf(scope)), imports };
}

function aliasDirectives(aliases: Iterable<string>): Syntax[] {
  return [...new Set(aliases)].sort().map((alias) => syntax(Kind.Import, [name(alias)], 'extern alias'));
}

function nullable(setting: NullableSetting): Syntax {
  return syntax(Kind.Directive, [], `#nullable ${setting}`);
}

function outermostOf(symbol: TypeDef | Member): TypeDef {
  return (symbol instanceof TypeDef ? symbol : symbol.declaring).outermost;
}

function helpersOf({ referred, context }: FileScope): number[] {
  const tokens: number[] = [];
  for (const symbol of referred) {
    if (symbol.module !== context.system.main || symbol.isMissing) continue;
    const outermost = outermostOf(symbol);
    if (hasGeneratedName(outermost) && !isPrintedType(outermost)) tokens.push(symbol.token);
  }
  return tokens;
}

function symbolAt(module: Module, token: number): TypeDef | Member {
  return tableOf(token) === Table.TypeDef ? module.typeDef(rowOf(token)) : module.member(token, NO_TYPES, NO_TYPES);
}

const mentioned = new WeakMap<Module, readonly string[]>();

/** Types in the global namespace share the usings of a single text, so each must read the same whichever of these the others take. */
function mentionedNamespaces(module: Module): readonly string[] {
  let names = mentioned.get(module);
  if (!names) {
    const all = new Set([...IMPLICIT_NAMESPACES, ...module.namespaces.keys()]);
    for (let row = module.metadata.rowCount(Table.TypeRef); row > 0; row--) all.add(module.metadata.string(Col.TypeRefNamespace, row));
    names = [...all];
    mentioned.set(module, names);
  }
  return names;
}
