// An assembly as texts that are equal for two builds of the same source. What the compiler generated is a part of each text that
// uses it, and has a text of its own only where nothing does. So no code and no data is left out.

import { Opcode } from '../metadata/opcodes.ts';
import { rowOf } from '../metadata/schema.ts';
import { Field, type Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { DeclarationLines } from './declaration-lines.ts';
import { type FieldUse, fieldUses } from './field-uses.ts';
import { codeText, readCode } from './instructions.ts';
import {
  type Definition,
  generatedName,
  hasPlaceholder,
  inlineArrayName,
  isAuthored,
  isEmbeddedAttribute,
  isGenerated,
  isNumbered,
  placeholderOf,
  plainName,
  replacePlaceholders,
  StableNames,
} from './stable-names.ts';

export interface Fingerprint {
  /** Null for the assembly itself. */
  readonly symbol: TypeDef | Member | null;
  readonly text: string;
  /** Two `file` types may share a name. The text then holds both. */
  readonly isShared: boolean;
}

/** By the stable name of what they describe. */
export type Fingerprints = Map<string, Fingerprint>;

export const ASSEMBLY_NAME = '<assembly>';

/** All that the constructor of an embedded attribute does is to keep its argument. */
const KEEPS_ARGUMENT = /^(?:ldarg|ldc\.i4|dup|newarr|stelem|stfld|ret|call System\.Attribute::\.ctor)/;

/** An extension block's members are declared once more for their signatures, with one of these bodies. */
const ONLY_THROWS = /^(?:ldnull|newobj System\.NotSupportedException::\.ctor\(\): System\.Void)\nthrow\n$/;

function textOf(lines: readonly string[]): string {
  let text = '';
  for (let i = 0; i < lines.length; i++) text += `${lines[i].trimEnd()}\n`;
  return text;
}

function add(prints: Fingerprints, name: string, symbol: Fingerprint['symbol'], text: string): void {
  const other = prints.get(name);
  prints.set(
    name,
    other ? { symbol: other.symbol, text: [other.text, text].sort().join(''), isShared: true } : { symbol, text, isShared: false },
  );
}

export class Fingerprinter {
  readonly module: Module;
  readonly names: StableNames;
  readonly declarations: Fingerprints = new Map();
  /** The IL of each method, followed by the lambdas, local functions, state machines and data that it reaches. */
  readonly methods: Fingerprints = new Map();
  private readonly lines: DeclarationLines;
  private readonly reached = new Set<number>();
  private readonly generatedTexts = new Map<number, string>();
  private cachedUses: ReadonlyMap<Field, readonly FieldUse[]> | null = null;

  /** With `only`, it has the texts of just those methods, and no declarations. */
  constructor(module: Module, hasBodies = true, only?: readonly Method[]) {
    this.module = module;
    this.names = new StableNames(module);
    this.lines = new DeclarationLines(module, this.names);
    for (const method of only ?? []) this.addBody(method);
    if (only) return;
    add(this.declarations, ASSEMBLY_NAME, null, this.withGenerated(textOf(this.lines.assembly())));
    const types = module.allTypes;
    for (const def of types) if (!isGenerated(def)) this.addType(def, hasBodies);
    if (!hasBodies) return;
    const unused = types.flatMap((def) => this.unusedIn(def));
    for (const symbol of unused) this.addUnused(symbol);
  }

  usesOf(field: Field): readonly FieldUse[] {
    this.cachedUses ??= fieldUses(this.module, this.names);
    return this.cachedUses.get(field) ?? [];
  }

  /** A generated symbol's declaration. That of a type names the members that can run or be read without being named in code. */
  headerOf(symbol: Definition): string {
    const name = this.names.of(symbol.token);
    if (symbol instanceof Method) return textOf([`method ${name}`, ...this.lines.method(symbol)]);
    if (symbol instanceof Field) return textOf([`field ${name}`, ...this.lines.field(symbol), ...this.otherSources(symbol)]);
    const members = this.impliedMembers(symbol).map(({ token }) => this.names.of(token));
    const bare = (text: string): string => replacePlaceholders(text, () => '');
    members.sort((a, b) => (bare(a) < bare(b) ? -1 : 1));
    const properties = isNumbered(symbol) ? [] : symbol.properties.flatMap((property) => this.lines.association(property));
    return textOf([`type ${name}`, ...this.lines.type(symbol), ...members.map((member) => `has ${member}`), ...properties]);
  }

  private impliedMembers(def: TypeDef): (Method | Field)[] {
    if (!isNumbered(def)) return [...def.fields, ...def.methods];
    return def.methods.filter((method) => method.isVirtual || method.isStaticConstructor || method.explicitOverrides.length > 0);
  }

  /** A cache is shared only by code that would put the same thing in it. */
  private otherSources(field: Field): string[] {
    if (!field.isStatic || field.isReadOnly) return [];
    const writes = this.usesOf(field).filter(({ opcode }) => opcode !== Opcode.Ldsfld);
    const sources = new Set(writes.map(({ source }) => source));
    return sources.size > 1 ? [...sources].map((token) => `filled from ${this.names.of(token)}`) : [];
  }

  private addType(def: TypeDef, hasBodies: boolean): void {
    const declare = (name: string, symbol: TypeDef | Member, lines: readonly string[]): void =>
      add(this.declarations, name, symbol, this.withGenerated(textOf(lines)));
    if (rowOf(def.token) !== 1 || isAuthored(def)) declare(this.keyOf(def), def, this.lines.type(def));
    for (const field of def.fields) declare(this.keyOf(field), field, [...this.typeOfGenerated(field), ...this.lines.field(field)]);
    for (const member of [...def.properties, ...def.events])
      declare(`${this.keyOf(def)}::${generatedName(member)}`, member, this.lines.association(member));
    // The compiler derives the rest of a delegate from `Invoke`, and a trimmer may remove it.
    const isDerived = (method: Method): boolean => def.isDelegate && method.name !== 'Invoke' && !method.hasBody;
    for (const method of def.methods) {
      if (isGenerated(method) || isDerived(method)) continue;
      declare(this.keyOf(method), method, this.lines.method(method));
      if (hasBodies) this.addBody(method);
    }
  }

  private addBody(method: Method): void {
    if (method.hasBody) add(this.methods, this.keyOf(method), method, this.withGenerated(this.bodyOf(method)));
  }

  /** A fixed buffer's field is all that names its type. */
  private typeOfGenerated(field: Field): string[] {
    const name = this.names.of(field.token);
    return name === this.keyOf(field) ? [] : [name];
  }

  private unusedIn(def: TypeDef): Definition[] {
    if (inlineArrayName(def)) return [];
    if (isEmbeddedAttribute(def)) return def.methods.filter((method) => !this.isInert(method));
    const implied = new Set(isGenerated(def) ? this.impliedMembers(def) : []);
    const members = [...def.methods, ...def.fields.filter((field) => field.data !== null)].filter((member) => !implied.has(member));
    const own: Definition[] = implied.size > 0 || !isNumbered(def) ? [def, ...members] : members;
    return own.filter((symbol) => isGenerated(symbol) && !this.reached.has(symbol.token) && !(def.isDelegate && symbol !== def));
  }

  /** Whether the compiler embeds one of its attributes depends on the framework that it is given, so the usual ones do not count. */
  private isInert(method: Method): boolean {
    return (
      method.isConstructor && method.hasBody && readCode(method, this.names).instructions.every(({ text }) => KEEPS_ARGUMENT.test(text))
    );
  }

  private addUnused(symbol: Definition): void {
    const name = this.keyOf(symbol);
    const text = this.withGenerated(`unused ${placeholderOf(symbol)}\n`);
    add(this.declarations, name, symbol, symbol instanceof Method ? '' : text);
    if (symbol instanceof Method) add(this.methods, name, symbol, text);
  }

  private keyOf({ token }: Definition): string {
    const stable = this.names.of(token);
    if (!hasPlaceholder(stable)) return stable;
    return replacePlaceholders(stable, (inner) => {
      const symbol = this.names.definitionAt(inner);
      if (!isNumbered(symbol)) return '';
      const name = plainName(symbol.name).replace(/(?<=[_|]|Class)\d+(?:_\d+)?|\{.*\}/g, '');
      return symbol instanceof TypeDef && symbol.declaring ? `${this.keyOf(symbol.declaring)}/${name}` : name;
    });
  }

  private bodyOf(method: Method): string {
    const text = method.hasBody ? codeText(readCode(method, this.names), this.names) : '';
    return method.declaring.name.startsWith('<G>$') && ONLY_THROWS.test(text) ? '' : text;
  }

  private generatedText(token: number): string {
    let text = this.generatedTexts.get(token);
    if (text === undefined) {
      const symbol = this.names.definitionAt(token);
      text = `-- ${this.headerOf(symbol)}${symbol instanceof Method ? this.bodyOf(symbol) : ''}`;
      this.generatedTexts.set(token, text);
    }
    return text;
  }

  /** Numbers the generated symbols in a text by first use, and appends the text of each. */
  private withGenerated(text: string): string {
    if (!hasPlaceholder(text)) return text;
    const ordinals = new Map<number, number>();
    const number = (token: number): string => {
      if (!ordinals.has(token)) ordinals.set(token, ordinals.size);
      return `#${ordinals.get(token)}`;
    };
    let whole = replacePlaceholders(text, number);
    for (const token of ordinals.keys()) {
      this.reached.add(token);
      whole += replacePlaceholders(this.generatedText(token), number);
    }
    return whole;
  }
}
