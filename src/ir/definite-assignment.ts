import { type Field, RefKind } from '../symbols/members.ts';
import type { Label, Local } from './body.ts';
import { type Routine, routineNamedBy } from './closures.ts';
import { isOutArgument } from './declaring.ts';
import { needsLambda } from './intrinsics.ts';
import { isAddressOf, isDefaultCase, isInteger, isLoad, parameterAt, parameterIndex } from './match.ts';
import { type Node, Op } from './node.ts';
import {
  AddressOf,
  Assign,
  Catch,
  ConditionalAccess,
  Deref,
  DoWhile,
  For,
  Foreach,
  If,
  Instance,
  Lambda,
  Switch,
  Try,
  Unary,
  While,
} from './parts.ts';
import { isKind, PatternKind } from './patterns.ts';
import { mentions } from './walk.ts';

const FIXED_BUFFER = 'System.Runtime.CompilerServices.FixedBufferAttribute';

/** Whether C# would find `local` assigned at each of its reads in these statements. Unreachable code counts as assigned. */
export function isAssignedBeforeUse(local: Local, statements: readonly Node[], hasLabels: boolean): boolean {
  const flow = new AssignmentFlow(local, hasLabels);
  flow.settle(statements);
  return flow.isSafe;
}

/** The same for an `out` parameter, which must also be assigned on each way out. */
export function isAssignedBeforeReturn(parameter: Local, statements: readonly Node[]): boolean {
  const flow = new AssignmentFlow(parameter, true);
  return flow.hasNoFields() || (flow.settle(statements) && flow.isSafe);
}

/** The references to `local` that are passed to a missing method while it is unassigned. Each is taken to assign it. */
export function unassignedArguments(local: Local, statements: readonly Node[]): ReadonlySet<Node> {
  const flow = new AssignmentFlow(local, false);
  flow.presumedOut = new Set();
  if (!flow.hasNoFields()) flow.settle(statements);
  return flow.presumedOut;
}

/** Whether a loop or a switch may end without running any of its statements. */
function mayBeSkipped({ op, kids }: Node): boolean {
  if (op === Op.Switch) return !kids.slice(1).some((section) => section.kids.some(isDefaultCase));
  return op !== Op.DoWhile && !(op === Op.While && isInteger(kids[While.Condition], 1));
}

class AssignmentFlow {
  isSafe = true;
  presumedOut: Set<Node> | null = null;
  private readonly local: Local;
  private readonly hasLabels: boolean;
  private unassignedAt: Set<Label> | null = null;
  /** Of a struct, those that have been assigned. */
  private fields: Set<Field> | null = null;
  /** Labels that were passed as assigned, and whether a later jump has shown that to be wrong. */
  private passed: Set<Label> | null = null;
  private isStale = false;
  /** The local functions that have been checked. */
  private followed: Set<Routine> | null = null;
  private atBreak = true;
  private atContinue = true;
  private atSwitch = false;
  /** The state where the condition last visited is false. */
  private whenFalse = false;

  constructor(local: Local, hasLabels: boolean) {
    this.hasLabels = hasLabels;
    this.local = local;
  }

  /**
   * Goes over the statements until nothing changes. A backward jump can show that the variable is unassigned at a label that was
   * already passed.
   */
  settle(statements: readonly Node[]): boolean {
    for (;;) {
      this.isStale = false;
      this.fields = null;
      const after = this.sequence(statements, 0, false);
      if (!this.isStale || !this.isSafe) return after;
    }
  }

  private sequence(nodes: readonly Node[], start: number, before: boolean): boolean {
    let state = before;
    for (let i = start; i < nodes.length; i++) state = this.visit(nodes[i], state);
    return state;
  }

  /** Visits a condition. Returns whether the variable is assigned where it is true, and sets `whenFalse`. */
  private condition(node: Node, state: boolean): boolean {
    const [first, second, third] = node.kids;
    if (node.op === Op.Not) {
      const whenTrue = this.condition(first, state);
      const { whenFalse } = this;
      this.whenFalse = whenTrue;
      return whenFalse;
    }
    if (node.op === Op.AndAlso || node.op === Op.OrElse || node.op === Op.Conditional) {
      const firstTrue = this.condition(first, state);
      const firstFalse = this.whenFalse;
      const secondTrue = this.condition(second, node.op === Op.OrElse ? firstFalse : firstTrue);
      const secondFalse = this.whenFalse;
      if (node.op === Op.OrElse) return firstTrue && secondTrue;
      const restTrue = node.op === Op.AndAlso || this.condition(third, firstFalse);
      this.whenFalse = secondFalse && (node.op === Op.AndAlso ? firstFalse : this.whenFalse);
      return secondTrue && restTrue;
    }
    if (node.op === Op.Is) {
      const tested = this.visit(first, state);
      const matched = this.visit(second, tested);
      const isNegated = isKind(second, PatternKind.Not);
      this.whenFalse = isNegated || isKind(second, PatternKind.Any) ? matched : tested;
      return isNegated ? tested : matched;
    }
    const after = this.visit(node, state);
    this.whenFalse = after || node.op === Op.Nop || isInteger(node, 1);
    return after || isInteger(node, 0);
  }

  private assign(place: Node, before: boolean, value: Node | null): boolean {
    if (place.op === Op.Tuple)
      return place.kids.reduce((state, element) => this.assign(element, state, null), value ? this.visit(value, before) : before);
    if (place.op === Op.Deref && this.isReference(place.kids[Deref.Address]) && place.type === place.kids[Deref.Address].type.element) {
      if (value) this.visit(value, before);
      return true;
    }
    const isField = place.op === Op.Field && place.kids.length > 0 && this.isReference(place.kids[Instance.Receiver]);
    let state = isField || place.op === Op.Local ? before : this.sequence(place.kids, 0, before);
    if (value) state = value.op === Op.ConditionalAccess ? this.storedAccess(value, state) : this.visit(value, state);
    if (!isField) return state || place.operand === this.local;
    this.fields ??= new Set();
    this.fields.add(place.operand.definition);
    return state || place.operand.declaring.fields.every((field) => field.isStatic || this.isSettled(field));
  }

  /** C# knows that `a?.F(out x)` assigned `x` only where its result is tested on the spot, and not where that is stored. */
  private storedAccess({ kids }: Node, before: boolean): boolean {
    const state = this.visit(kids[ConditionalAccess.Receiver], before);
    this.visit(kids[ConditionalAccess.Access], state);
    return state;
  }

  private visit(node: Node, before: boolean): boolean {
    // Once assigned, the variable stays so, unless a jump from elsewhere arrives at a label inside this node.
    if (before && (node.op < Op.Block || !this.hasLabels)) return true;
    const { kids } = node;
    switch (node.op) {
      case Op.Local:
        if (node.operand === this.local && !before && !this.hasNoFields()) this.isSafe = false;
        return before;
      case Op.Field:
        return kids.length > 0 && this.isWhole(kids[Instance.Receiver]) && this.isSettled(node.operand.definition)
          ? before
          : this.sequence(kids, 0, before);
      case Op.Intrinsic:
        return this.sequence(kids, 0, before) && (before || !needsLambda(node));
      case Op.Convert:
        // Taking a pointer to a variable counts as assigning it.
        return this.isReference(kids[Unary.Operand]) || this.visit(kids[Unary.Operand], before);
      case Op.Assign:
      case Op.Deconstruct:
        return this.assign(kids[Assign.Place], before, kids[Assign.Value]);
      case Op.Call:
      case Op.New: {
        let state = before;
        for (let i = 0; i < kids.length; i++) if (!this.isFilled(node, i)) state = this.visit(kids[i], state);
        if (!state && this.presumedOut !== null && node.operand.isMissing) {
          const passed = kids.find((kid, i) => this.isReference(kid) && parameterIndex(node, i) >= 0);
          if (passed) this.presumedOut.add(passed);
          state = passed !== undefined;
        }
        for (let i = 0; i < kids.length; i++)
          if (this.isFilled(node, i)) state = kids[i].op === Op.Local || this.assign(kids[i].kids[AddressOf.Place], state, null);
        return state || this.callsFunction(node);
      }
      case Op.Delegate:
        if (!before) this.callsFunction(node);
        return this.sequence(kids, 0, before);
      case Op.Is:
      case Op.Not:
      case Op.AndAlso:
      case Op.OrElse:
      case Op.Conditional:
        return this.condition(node, before) && this.whenFalse;
      case Op.Coalesce:
      case Op.CoalesceAssign: {
        const state = this.visit(kids[0], before);
        this.visit(kids[1], state);
        return state;
      }
      case Op.SwitchExpression: {
        const state = this.visit(kids[Switch.Value], before);
        return kids.slice(1).reduce((all: boolean, arm) => this.sequence(arm.kids, 0, state) && all, true);
      }
      case Op.Pattern:
        return kids.reduce((state, kid) => (kid.op === Op.Local ? this.assign(kid, state, null) : this.visit(kid, state)), before);
      case Op.Lambda:
        if (this.local.isCaptured && !before) this.visit(kids[Lambda.Body], before);
        return before;
      case Op.LocalFunction:
        return before;
      default:
        return node.op < Op.Block ? this.sequence(kids, 0, before) : this.statement(node, before);
    }
  }

  private statement(node: Node, before: boolean): boolean {
    const { kids } = node;
    switch (node.op) {
      case Op.Label:
        if (!before || this.unassignedAt?.has(node.operand)) {
          this.fields = null;
          return false;
        }
        this.passed = (this.passed ?? new Set()).add(node.operand);
        return true;
      case Op.Goto:
        if (before) return true;
        this.unassignedAt = (this.unassignedAt ?? new Set()).add(node.operand);
        if (this.passed?.delete(node.operand)) this.isStale = true;
        return true;
      case Op.Break:
        this.atBreak &&= before;
        return true;
      case Op.Continue:
        this.atContinue &&= before;
        return true;
      case Op.Return:
        if (!this.sequence(kids, 0, before) && this.local.isParameter) this.isSafe = false;
        return true;
      case Op.GotoCase:
        // Sections are taken to start as the switch does. After a jump into it from elsewhere, that may not hold.
        if (!before && this.atSwitch) this.isSafe = false;
        return true;
      case Op.Throw:
      case Op.YieldBreak:
        this.sequence(kids, 0, before);
        return true;
      case Op.Fixed:
        return this.sequence(kids, 0, before || (this.local.isParameter && kids.slice(0, -1).some((pin) => mentions(pin, this.local) > 0)));
      case Op.If: {
        const whenTrue = this.condition(kids[If.Condition], before);
        const { whenFalse } = this;
        const atStart = this.fields && new Set(this.fields);
        const afterThen = this.visit(kids[If.Then], whenTrue);
        const ofThen = this.fields;
        this.fields = atStart;
        const afterElse = this.visit(kids[If.Else], whenFalse);
        if (afterElse) this.fields = ofThen;
        else if (!afterThen) this.keepFields(ofThen);
        return afterThen && afterElse;
      }
      case Op.Try: {
        let state = this.visit(kids[Try.Body], before);
        for (const handler of kids.slice(1)) {
          const entry =
            handler.op === Op.Catch
              ? this.condition(handler.kids[Catch.Filter], this.assign(handler.kids[Catch.Variable], before, null))
              : before;
          const after = this.visit(handler.lastKid, entry);
          state = handler.op === Op.Catch ? state && after : state || (after && handler.op === Op.Finally);
        }
        return state;
      }
      case Op.While:
      case Op.DoWhile:
      case Op.For:
      case Op.Foreach:
      case Op.Switch: {
        const { atBreak, atContinue } = this;
        this.atBreak = true;
        if (node.op !== Op.Switch) this.atContinue = true;
        const atStart = this.fields && new Set(this.fields);
        const after = this.breakable(node, before) && this.atBreak;
        if (this.fields !== null && mayBeSkipped(node)) this.keepFields(atStart);
        this.atBreak = atBreak;
        if (node.op !== Op.Switch) this.atContinue = atContinue;
        return after;
      }
      default:
        return this.sequence(kids, 0, before);
    }
  }

  /** Where two ways meet, a field is assigned only if it is on both. */
  private keepFields(other: ReadonlySet<Field> | null): void {
    for (const field of this.fields ?? []) if (!other?.has(field)) this.fields?.delete(field);
  }

  private breakable(node: Node, before: boolean): boolean {
    const { op, kids } = node;
    if (op === Op.DoWhile) {
      this.condition(kids[DoWhile.Condition], this.visit(kids[DoWhile.Body], before) && this.atContinue);
      return this.whenFalse;
    }
    if (op === Op.While || op === Op.For) {
      const whenTrue =
        op === Op.For
          ? this.condition(kids[For.Condition], this.visit(kids[For.Initializers], before))
          : this.condition(kids[While.Condition], before);
      const { whenFalse } = this;
      const afterBody = this.visit(kids[op === Op.For ? 2 : 1], whenTrue);
      if (op === Op.For) this.visit(kids[For.Steps], afterBody && this.atContinue);
      return whenFalse;
    }
    const state = this.visit(kids[0], before);
    if (op === Op.Foreach) {
      this.visit(kids[Foreach.Body], this.assign(kids[Foreach.Variable], state, null));
      return state;
    }
    const sections = kids.slice(1);
    const { fields, atSwitch } = this;
    this.atSwitch = state;
    for (const section of sections) {
      this.fields = fields && new Set(fields);
      this.sequence(section.kids, 0, state);
    }
    this.atSwitch = atSwitch;
    return state || !mayBeSkipped(node);
  }

  /** Checks a local function that is named while the variable is unassigned. One that uses it without reading it first is taken to assign it. */
  private callsFunction(use: Node): boolean {
    const routine = this.local.isCaptured ? routineNamedBy(use) : null;
    if (!routine?.captured.has(this.local)) return false;
    if (this.followed?.has(routine)) return true;
    this.followed = (this.followed ?? new Set()).add(routine);
    const flow = new AssignmentFlow(this.local, true);
    flow.followed = this.followed;
    flow.settle(routine.body.root.kids);
    this.isSafe &&= flow.isSafe;
    return true;
  }

  /** Whether it gives the variable's address, as an `out` parameter does by itself. */
  private isReference(node: Node): boolean {
    return this.local.isParameter ? isLoad(node, this.local) : isAddressOf(node, this.local);
  }

  /** A field of a struct is read through its address, or from its value. */
  private isWhole(receiver: Node): boolean {
    return this.isReference(receiver) || (this.local.type.isValueType && isLoad(receiver, this.local));
  }

  /** A fixed buffer needs no assignment. */
  private isSettled(field: Field): boolean {
    return this.fields?.has(field) === true || field.hasAttribute(FIXED_BUFFER);
  }

  private isFilled(call: Node, index: number): boolean {
    if (!this.local.isParameter || !isLoad(call.kids[index], this.local)) return isOutArgument(call, index);
    return parameterAt(call, index)?.refKind === RefKind.Out;
  }

  hasNoFields(): boolean {
    const { def } = this.local.isParameter ? this.local.type.element : this.local.type;
    return (
      (def?.isValueType &&
        def.module === def.module.system.main &&
        !def.isMissing &&
        def.fields.every((field) => field.isStatic || field.hasAttribute(FIXED_BUFFER))) === true
    );
  }
}
