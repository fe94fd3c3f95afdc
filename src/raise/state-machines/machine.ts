import { hasRoslynAwaiter, isOuterLink, roleOf, variableNameOf } from '../../compiler/names/machines.ts';
import { Body, Feature, Inlining, type Label, Local, LocalKind } from '../../ir/body.ts';
import { dereference, jumpTo, labelAt, load, statement } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { storedLocal } from '../../ir/match.ts';
import { NO_KIDS, Node, Op } from '../../ir/node.ts';
import { Assign, Deref, Instance, Try } from '../../ir/parts.ts';
import { treatAsSlot } from '../../ir/temporaries.ts';
import { flatBlocks, walk } from '../../ir/walk.ts';
import { Access } from '../../metadata/flags.ts';
import { makeToken, Table } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { tidyJumps } from '../flow/jumps.ts';
import { importFlat } from '../import.ts';
import { foldUnspilledSites } from './dynamic-awaits.ts';
import type { Kickoff } from './kickoff.ts';
import type { ScopeHint } from './scopes.ts';

/** The code has a shape that is not known, so it stays as it is. */
export class UnknownShape extends Error {}

export function expect(condition: unknown, what: string): asserts condition {
  if (!condition) throw new UnknownShape(what);
}

/** The flat code of an async method, with or without a state machine, while its awaits and handlers are raised. */
export interface AsyncCode {
  readonly body: Body;
  /** The variables that stand for fields of a machine, other than parameters and its own. */
  readonly hoisted: ReadonlySet<Local>;
  /** Stores that the compiler added. Each is removed if nothing reads it. */
  readonly bookkeeping: Set<Node>;
  /** Whether today's C# compiler made it. */
  readonly isFromRoslyn: boolean;
  /** Whether the variable, on which `GetAwaiter` is called, holds its value only for that call. */
  isReceiverCopy(local: Local): boolean;
}

/** A state machine while its code is being turned back into one method. Each field is replaced by a variable. */
export class Machine implements AsyncCode {
  readonly kickoff: Kickoff;
  /** The method as it will be; the kickoff's own body is left alone until all has gone well. */
  readonly body: Body;
  readonly state: Local;
  readonly current: Local;
  readonly builder: Local;
  readonly disposing: Local;
  readonly plumbing: Local;
  /** The machine's own `this`. */
  readonly self: Local;
  readonly hoisted = new Set<Local>();
  /** The hoisted variables that are cleared only when the method ends, and so were declared in its outermost block. */
  readonly outermost = new Set<Local>();
  readonly bookkeeping = new Set<Node>();
  scopeHints: ReadonlyMap<Local, ScopeHint> = new Map();
  /** Whether an async method's awaiters are kept in fields named as today's C# compiler names them. */
  readonly isFromRoslyn: boolean;
  private readonly context: Context;
  private readonly foldsDynamic: boolean;
  private readonly reference: Type;
  private clears: boolean | null = null;
  private readonly variables = new Map<Field, Local>();

  constructor(kickoff: Kickoff, original: Body, context: Context) {
    this.context = context;
    this.foldsDynamic = kickoff.isAsync && context.settings.raises('dynamic');
    this.kickoff = kickoff;
    this.isFromRoslyn = hasRoslynAwaiter(kickoff.def);
    this.reference = kickoff.type.byRef();
    this.body = new Body(original.method);
    this.body.thisLocal = original.thisLocal;
    this.body.parameters = original.parameters;
    const { system } = original.method.module;
    const control = (): Local => new Local(LocalKind.Placeholder, system.type(Known.Int32));
    this.state = control();
    this.current = control();
    this.builder = control();
    this.disposing = control();
    this.plumbing = control();
    this.self = control();
  }

  /** Whether the compiler clears a variable at the end of its scope. The versions of Roslyn that do so also make such fields private. */
  get clearsVariables(): boolean {
    this.clears ??= this.kickoff.def.fields.some((field) => field.access === Access.Private && /^<.*>(5__|7__wrap|s__)/.test(field.name));
    return this.clears;
  }

  /**
   * Whether the compiler is recent enough to clear the outermost variables too. A variable that it never clears is then not one of
   * them.
   */
  get clearsOutermost(): boolean {
    if (this.kickoff.isIterator) return false;
    const marks = this.kickoff.def.module.attributesOf(makeToken(Table.Module, 1));
    return this.outermost.size > 0 || marks.some(({ typeName }) => typeName === 'System.Runtime.CompilerServices.RefSafetyRulesAttribute');
  }

  /** Slots do not outlast an await, so nothing reads one later. */
  isReceiverCopy(local: Local): boolean {
    return local.inlining === Inlining.ByRule && !this.hoisted.has(local);
  }

  /** The machine's method of this name, which may be an explicit implementation such as `System.IDisposable.Dispose`. */
  method(name: string): Method {
    const found = this.kickoff.def.methods.find((method) => method.name === name || method.name.endsWith(`.${name}`));
    expect(found?.hasBody, `no ${name}`);
    return this.kickoff.type.member(found);
  }

  /** The statements of one of its methods. */
  import(method: Method): Node[] {
    const imported = importFlat(method, this.context);
    if (imported.labels.length > 0) {
      if (this.kickoff.isAsync) keepJumpsToExits(imported.root);
      tidyJumps(imported);
      if (this.foldsDynamic && imported.has(Feature.Dynamic)) foldUnspilledSites(imported);
    }
    const { body } = this;
    body.features |= imported.features;
    body.hasMovedBlocks ||= imported.hasMovedBlocks;
    for (const difference of imported.mismatches ?? []) body.addMismatch(difference);
    for (const local of imported.locals) body.locals.push(local);
    for (const label of imported.labels) body.labels.push(label);
    this.rewrite(imported.root);
    return imported.root.kids;
  }

  /** The statements of a method without arguments or result, to stand in place of a call. */
  importInline(method: Method): Node[] {
    const { labels } = this.body;
    const earlierLabels = labels.length;
    const statements = this.import(method);
    const start = this.body.addSource(method);
    const move = (item: Node | Label): void => {
      if (item.offset >= 0) item.offset += start;
    };
    for (const node of statements) walk(node, move);
    labels.slice(earlierLabels).forEach(move);
    const end = this.body.addLabel();
    for (const node of statements) if (node.op === Op.Return) node.become(jumpTo(end));
    statements.push(labelAt(end));
    return statements;
  }

  /** The method in `this.M()`, where `this` is the machine. */
  ownCall(node: Node): Method | null {
    return node.op === Op.Call && node.kids.length === 1 && node.kids[Instance.Receiver].operand === this.self ? node.operand : null;
  }

  labelFor(node: Node): Label {
    return this.body.addLabel(node.offset);
  }

  /** The statements of each block, inner ones first. */
  lists(): Node[][] {
    return flatBlocks(this.body).map(({ kids }) => kids);
  }

  /** Puts variables in place of the machine and its fields, below this node. */
  private rewrite(node: Node): void {
    const { kids } = node;
    let copiesSelf = false;
    for (let i = 0, count = kids.length; i < count; i++) {
      const kid = kids[i];
      const { op, kids: parts } = kid;
      if (op === Op.Local) {
        if (this.isSelf(kid)) kids[i] = load(this.self);
      } else if (parts.length === 0) continue;
      else if (op === Op.Field && this.isSelf(parts[0])) kids[i] = this.place(kid.operand).at(kid);
      else {
        const wasField = op === Op.AddressOf && parts[0].op === Op.Field;
        this.rewrite(kid);
        if (wasField && parts[0].op === Op.Deref) kids[i] = parts[0].kids[Deref.Address];
        else if (op === Op.Assign && parts[0].operand === this.self) copiesSelf = true;
        else if ((op === Op.Delegate || (op === Op.Assign && parts[0].op === Op.Field)) && this.lendsSelf(kid))
          parts[parts.length - 1] = new Node(Op.Default, this.kickoff.type, null, NO_KIDS);
      }
    }
    if (copiesSelf && node.op === Op.Block)
      node.kids = kids.filter((kid) => storedLocal(kid) !== this.self || kid.kids[Assign.Value].operand !== this.self);
  }

  /**
   * Whether the node hands the machine itself to a lambda or its closure. Mono's compiler does that so that the lambda can reach the
   * method's `this`. The use goes when the lambda is folded.
   */
  private lendsSelf(node: Node): boolean {
    const last = node.lastKid;
    return (
      (last.op === Op.Deref ? last.kids[Deref.Address] : last).operand === this.self &&
      (node.op === Op.Delegate || (node.kids[Assign.Place].op === Op.Field && isOuterLink(node.kids[Assign.Place].operand)))
    );
  }

  /** No code of the author's can name the machine's type, so a variable of it holds `this`. */
  private isSelf({ op, type }: Node): boolean {
    return op === Op.Local && (type === this.kickoff.type || type === this.reference);
  }

  place(field: Field): Node {
    const local = this.variables.get(field) ?? this.kickoff.parameters.get(field.definition) ?? this.declare(field);
    if (local.type.isByRef) return dereference(load(local));
    const place = load(local);
    place.type = field.type;
    return place;
  }

  private declare(field: Field): Local {
    let local = [null, this.state, this.current, this.builder, this.disposing, this.plumbing][roleOf(field)];
    if (local === null) {
      local = this.body.addLocal(LocalKind.Hoisted, field.type);
      // The compiler reuses fields as it does slots, for variables and temporaries alike. `hoisted.ts` tells them apart.
      treatAsSlot(local);
      local.name = variableNameOf(field);
      this.hoisted.add(local);
    }
    this.variables.set(field, local);
    return local;
  }
}

/** A jump to an async method's last `leave` was not written as `return`. A gap after its label stops the two from being merged. */
function keepJumpsToExits(root: Node): void {
  const statements = root.kids.find((node) => node.op === Op.Try)?.kids[Try.Body].kids ?? [];
  const exit = root.kids.find((node) => node.op === Op.Label)?.operand;
  for (let i = statements.length - 1; i > 0; i--) {
    if (statements[i].operand === exit && statements[i].op === Op.Goto && statements[i - 1].op === Op.Label)
      statements.splice(i, 0, statement(Op.Nop, NO_KIDS, null));
  }
}
