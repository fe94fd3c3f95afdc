// Cuts what does not compile out of a source file, so that one bad method does not hide the rest. Every line keeps its number.

import { TOP_LEVEL_MAIN } from '../compiler/names/members.ts';
import { print, printWithParts } from '../csharp/print/index.ts';
import { type Part, PartKind } from '../csharp/print/parts.ts';
import { Kind, NONE, type Syntax, syntax } from '../csharp/syntax.ts';
import { Event, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { memberIn } from './outline.ts';

export interface Place {
  /** From 1, as is `column`. */
  readonly line: number;
  readonly column: number;
  /** As in `CS0103`. */
  readonly code: string;
}

interface Cut {
  readonly edits: readonly (readonly [Part, string])[];
  /** The methods whose code is lost with it. */
  readonly methods: readonly Method[];
}

/** These are reported at a class's name, and go away with its base class. */
const BASE_CLASS_ERRORS = ['CS0534', 'CS1729', 'CS7036', 'CS0060', 'CS0146', 'CS0509'];
const ASYNC_ITERATOR = 'System.Runtime.CompilerServices.AsyncIteratorStateMachineAttribute';

function methodsIn(def: TypeDef): Method[] {
  return [...def.methods, ...def.nestedTypes.flatMap(methodsIn)];
}

/** The methods that a declaration stands for. */
function methodsOf(node: Syntax): Method[] {
  if (node.kind === Kind.TypeDeclaration) return node.kids[1].symbol instanceof TypeDef ? methodsIn(node.kids[1].symbol) : [];
  const member = memberIn(node.kids[2] ?? NONE);
  if (member instanceof Property) return [member.getter, member.setter].filter((accessor) => accessor !== null);
  if (member instanceof Event) return [member.adder, member.remover].filter((accessor) => accessor !== null);
  return member instanceof Method ? [member] : [];
}

function isDeclaration({ kind, node }: Part): boolean {
  return kind === PartKind.Member && node.kind >= Kind.MethodDeclaration && node.kind <= Kind.FieldDeclaration;
}

function isTopLevelStatement({ kind, node }: Part): boolean {
  return kind === PartKind.Member && node.kind >= Kind.Block && node.kind <= Kind.Label;
}

function blank(text: string): string {
  return text.replace(/[^\n]/g, ' ');
}

export class CuttableFile {
  private readonly module: Module;
  private readonly original: string;
  /** Each comes before those inside it. */
  private readonly parts: readonly Part[];
  private readonly whole: Part;
  private readonly lineStarts = [0];
  private readonly edits = new Map<Part, string>();

  /** A file whose `tree` does not print as `text` can only be cut as a whole. */
  constructor(module: Module, text: string, tree: Syntax) {
    const printed = printWithParts(tree);
    this.module = module;
    this.original = text;
    this.whole = { kind: PartKind.Member, node: tree, start: 0, end: text.length };
    this.parts = printed.text === text ? printed.parts.sort((a, b) => a.start - b.start || b.end - a.end || a.kind - b.kind) : [];
    for (const { index } of text.matchAll(/\n/g)) this.lineStarts.push(index + 1);
  }

  get text(): string {
    let text = '';
    let at = 0;
    for (const part of [this.whole, ...this.parts]) {
      const replacement = part.start < at ? undefined : this.edits.get(part);
      if (replacement === undefined) continue;
      const lines = this.original.slice(part.start, part.end).replace(/[^\n]+/g, '');
      text += this.original.slice(at, part.start) + (part.kind === PartKind.Trailer ? replacement : replacement + lines);
      at = part.end;
    }
    return text + this.original.slice(at);
  }

  /** Takes the errors of one compilation, and gives the methods that each costs. An error that comes again costs more. */
  cut(places: readonly Place[]): (readonly Method[])[] {
    const cuts = places.map((place) => this.cutFor(place));
    for (const { edits } of cuts) {
      for (const [part, text] of edits) {
        if (part.kind === PartKind.Base) this.removeBase(part);
        else this.edits.set(part, text);
      }
    }
    return cuts.map(({ methods }) => methods);
  }

  private cutFor({ line, column, code }: Place): Cut {
    const at = Math.min((this.lineStarts[line - 1] ?? 0) + column - 1, (this.lineStarts[line] ?? this.original.length) - 1);
    const around = this.parts.filter(({ start, end }) => start <= at && at < end);
    // Local functions and lambdas are part of the body that holds them.
    const depth = around.findIndex((part) => part.kind !== PartKind.Member || isTopLevelStatement(part));
    const members = depth < 0 ? around : around.slice(0, depth);
    const [owner = this.whole, inner] = [members.at(-1), around[depth]];
    if (inner?.kind === PartKind.Member || (isDeclaration(owner) && members.length === 1 && methodsOf(owner.node).length === 0)) {
      const statements = this.topLevelCut();
      if (statements) return statements;
    }
    if (inner?.kind === PartKind.Attributes && !this.edits.has(inner)) return { edits: [[inner, '']], methods: [] };
    if (isDeclaration(owner)) return this.memberCut(members.filter(isDeclaration), inner);
    const base =
      around[depth + 1] ?? (BASE_CLASS_ERRORS.includes(code) ? this.inside(owner, PartKind.Base, owner.node.kids[3]?.kids[0]) : null);
    if (base?.kind === PartKind.Base && !this.edits.has(base)) return { edits: [[base, '']], methods: [] };
    const lost = this.edits.has(owner) ? this.whole : owner;
    const types = this.parts.filter(({ node, start, end }) => node.kind === Kind.TypeDeclaration && start >= lost.start && end <= lost.end);
    return { edits: [[lost, '']], methods: types.flatMap(({ node }) => methodsOf(node)) };
  }

  private topLevelCut(): Cut | null {
    const isLocalFunction = (part: Part): boolean =>
      isDeclaration(part) && this.whole.node.kids.includes(part.node) && !part.node.text.endsWith('delegate');
    const statements = this.parts.filter((part) => isTopLevelStatement(part) || isLocalFunction(part));
    if (statements.every((part) => this.edits.has(part))) return null;
    return {
      edits: statements.map((part) => [part, '{ }']),
      methods: this.module.findType('', 'Program')?.methodsNamed(TOP_LEVEL_MAIN) ?? [],
    };
  }

  /** `declarations` holds a member, and then its accessor if the error is in one. */
  private memberCut(declarations: readonly Part[], inner: Part | undefined): Cut {
    const [outer, owner = outer] = declarations;
    const { kids, kind, text: modifiers } = owner.node;
    const methods = methodsOf(owner.node);
    if (inner?.kind === PartKind.Initializer && !this.edits.has(inner)) {
      const member = kind === Kind.MethodDeclaration ? null : memberIn(kids[2]);
      return { edits: [[inner, ' = default']], methods: member?.declaring.methodsNamed(member.isStatic ? '.cctor' : '.ctor') ?? [] };
    }
    // Some errors of a body, such as a path without a `return`, are reported at the name.
    const body = this.inside(owner, PartKind.Body, kids[kind === Kind.MethodDeclaration ? 6 : 4]);
    const isConstructor = methods[0]?.isConstructor === true;
    if (body && body.node !== NONE && !this.edits.has(body) && !(isConstructor && inner?.kind === PartKind.Trailer)) {
      const yields = modifiers.includes('async') && methods[0]?.hasAttribute(ASYNC_ITERATOR);
      const stub = kind === Kind.MethodDeclaration ? ` { throw null; ${yields ? 'yield break; ' : ''}}` : ' => throw null;';
      return { edits: [[body, stub]], methods };
    }
    if (isConstructor && !this.edits.has(owner)) {
      const bare = syntax(kind, [NONE, NONE, kids[2], kids[3], NONE, NONE, NONE], `${modifiers} extern`);
      return { edits: [[owner, print(bare).replaceAll('\n', ' ')]], methods };
    }
    return { edits: [[outer, '']], methods: methodsOf(outer.node) };
  }

  private inside(outer: Part, kind: PartKind, node: Syntax | undefined): Part | undefined {
    return this.parts.find((part) => part.node === node && part.kind === kind && part.start >= outer.start && part.end <= outer.end);
  }

  /** The other bases keep their columns. */
  private removeBase(base: Part): void {
    const list = this.parts.findLast(({ kind, start }) => kind === PartKind.Trailer && start <= base.start) ?? base;
    const before = this.edits.get(list) ?? this.original.slice(list.start, list.end);
    const [start, end] = [base.start - list.start, base.end - list.start];
    const without = before.slice(0, start) + blank(before.slice(start, end)) + before.slice(end);
    this.edits.set(base, '').set(list, without.replace(/(?<=[:,]\s*),|[:,](?=\s*$)/g, ' '));
  }
}
