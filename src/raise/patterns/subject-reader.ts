// Works out which part of the input each expression in a decision graph reads. After `t = x as A`, `t.B` is the subject `x.B`.

import { isBracketed } from '../../compiler/names/members.ts';
import { Operator } from '../../csharp/operators.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import { isVector } from '../../csharp/type-facts.ts';
import { unionOf } from '../../csharp/unions.ts';
import { Inlining, type Local } from '../../ir/body.ts';
import { methodOf } from '../../ir/expect.ts';
import { int32Of, isCall, localOf, parameterAt } from '../../ir/match.ts';
import { Flag, NO_TYPE, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Assign, Binary, ImplicitIndex, Instance, Range, Unary } from '../../ir/parts.ts';
import { isRefStruct } from '../../ir/ref-safety.ts';
import { Known } from '../../symbols/known.ts';
import { RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { Decision, type Literal, Step, Subject, Test } from './decisions.ts';

/** A subject, with the type that one expression gives it. `(A)x` and `x` are two views of one subject. */
export interface View {
  readonly subject: Subject;
  readonly type: Type;
  /** It came from `as`, and is null unless the subject is of `type`. */
  readonly isTentative: boolean;
}

export enum Inputs {
  /** The input is the whole operand of the first test: `x.A` in `x.A > 1`. */
  Operand,
  /** The input is the variable that the first test starts from: `x` in `x.A > 1`. */
  Variable,
  /** The input is a tuple of all the variables that are tested. */
  Several,
  /** Like `Several`, but in the order in which the variables were declared, and not that in which they are first tested. */
  Declared,
}

export class SubjectReader {
  readonly inputs: { readonly subject: Subject; readonly node: Node }[] = [];
  /** The variables that the graph sets. */
  readonly defined = new Map<Local, View>();
  /** The node of the graph that the next step will fill. */
  tail = new Decision();
  /** Reading has met a second variable. It stops there unless the mode allows several inputs. */
  hasMetAnother = false;
  readonly mode: Inputs;
  protected readonly reserved: Local | null;

  /** `reserved` is a variable that is never part of the graph, such as the result of a switch expression. */
  constructor(mode: Inputs, reserved: Local | null) {
    this.mode = mode;
    this.reserved = reserved;
  }

  /** The subject that the patterns match: the input, or a tuple of the inputs. */
  root(): Subject {
    if (this.inputs.length === 1) return this.inputs[0].subject;
    if (this.inputs[0].subject.parent) return this.inputs[0].subject.parent;
    const tuple = new Subject(null, Step.Root, NO_TYPE);
    for (const { subject } of this.inputs)
      Object.assign(subject, { parent: tuple, step: Step.Part, index: tuple.children.push(subject) - 1 });
    return tuple;
  }

  /**
   * Reads an expression whose members are about to be used. If it came from `as`, the graph notes that the type test is assumed to
   * have passed.
   */
  used(node: Node): View | null {
    const view = this.read(node);
    if (view?.isTentative) this.assume(view.subject.atom(Test.Type, view.type).holds);
    return view;
  }

  read(node: Node): View | null {
    const [first] = node.kids;
    switch (node.op) {
      case Op.Local:
        return this.defined.get(node.operand) ?? this.variable(node);
      case Op.AddressOf:
        // A pattern copies each struct that it reads to a variable, so the address of a member is no part of one.
        return first.op === Op.Local || node.has(Flag.Temporary) || this.inputs.length === 0 ? this.read(first) : null;
      case Op.Box:
        if (first.type.isOpen || first.type.known === Known.Nullable) return this.read(first);
        break;
      case Op.As: {
        const view = this.used(first);
        return view && { subject: view.subject, type: node.operand, isTentative: true };
      }
    }
    if (this.inputs.length === 0 && this.mode === Inputs.Operand) return this.input(node);
    // A span cannot be in a tuple, but its property can.
    const isOfSpan = node.op === Op.Property && node.kids.length === 1 && isRefStruct(first.type.withoutRef);
    if (this.inputs.length === 0 && this.mode === Inputs.Several && isOfSpan) return this.input(node);
    switch (node.op) {
      case Op.Cast:
        return this.narrowed(this.used(first), node.type);
      case Op.Convert:
        return node.has(Flag.Implied) && node.type.isReferenceType ? this.narrowed(this.used(first), node.type) : null;
      case Op.Deref:
        return first.op === Op.Property ? this.read(first) : null;
      case Op.Length:
        return node.type.known === Known.Int32 ? this.take(node, Step.Member, first.type) : null;
      case Op.Field:
        return first === undefined ? null : this.take(node, Step.Member, node.operand.owner);
      case Op.Element:
        return node.kids.length === 2 && isVector(first.type) ? this.element(node, first.type) : null;
      case Op.Property:
        if (node.operand.isStatic || (node.operand.isVirtual && !node.has(Flag.Virtual) && !node.operand.owner.isValueType)) return null;
        if (node.operand.owner.known === Known.Nullable) return null;
        if (node.kids.length === 1) return this.take(node, Step.Member, node.operand.owner);
        return node.kids.length === 2 && node.operand.property?.isIndexer !== false ? this.element(node, node.operand.owner) : null;
      case Op.Call:
        if (isCall(node, Known.Nullable, 'GetValueOrDefault') && node.kids.length === 1) return this.narrowed(this.used(first), node.type);
        return isExtensionProperty(node) ? this.take(node, Step.Member, node.operand.parameterTypes[0]) : this.slice(node);
      case Op.ImplicitIndex:
        return node.kids[ImplicitIndex.Index].op === Op.Range
          ? this.ranged(
              node,
              boundOf(node.kids[ImplicitIndex.Index].kids[Range.Start], false),
              boundOf(node.kids[ImplicitIndex.Index].kids[Range.End], true),
            )
          : null;
      default:
        return null;
    }
  }

  /** Notes `local = value`, where `view` is the value. Returns false if a pattern would not make that assignment. */
  define(local: Local, view: View | null): boolean {
    if (view === null || local === this.reserved || local.isParameter || local.isPinned || local.type !== view.type) return false;
    const earlier = this.defined.get(local);
    if (earlier ? earlier.subject !== view.subject : this.inputs.some(({ node }) => node.operand === local)) return false;
    this.defined.set(local, view);
    return true;
  }

  /** A call of `Deconstruct` into variables. */
  deconstruction(node: Node): boolean {
    const isFolded = node.op === Op.Deconstruct;
    if (!isFolded && !isDeconstructCall(node)) return false;
    const parts = isFolded ? node.kids[Assign.Place].kids : node.kids.slice(1).map((kid) => kid.kids[AddressOf.Place]);
    const view = this.used(node.kids[isFolded ? 1 : 0]);
    if (view === null || parts.some(({ op }) => op !== Op.Local && op !== Op.Discard)) return false;
    if (node.op === Op.Call) hintAtParts(node);
    return this.takeApart(view.subject, node.op === Op.Call && !node.operand.isStatic ? node.operand.owner : view.type, parts);
  }

  /** Each of `parts` is the variable that gets a part, or else only has the part's type. */
  protected takeApart(parent: Subject, owner: Type, parts: readonly Node[]): boolean {
    const whole = parent.child(Step.Deconstruction, NO_TYPE, owner, null, parts.length);
    this.append().evaluated = whole;
    return parts.every((part, i) => {
      const { type } = part;
      const subject = whole.child(Step.Part, type, null, null, i);
      return part.op !== Op.Local || this.define(part.operand, { subject, type, isTentative: false });
    });
  }

  append(): Decision {
    const decision = this.tail;
    this.tail = decision.next = new Decision();
    return decision;
  }

  assume(literal: Literal): void {
    this.append().assumed = literal;
  }

  private variable(node: NodeOf<Op.Local>): View | null {
    const known = this.inputs.find((input) => input.node.op === Op.Local && input.node.operand === node.operand);
    if (known) return { subject: known.subject, type: node.type, isTentative: false };
    if (node.operand === this.reserved) return null;
    if (this.inputs.length === 0) return this.input(node);
    if (node.operand.inlining === Inlining.Free) return null;
    this.hasMetAnother = true;
    // Several inputs are written as a tuple, which cannot hold a ref struct or a pointer.
    const fitsTuple = ({ type }: Node): boolean => !isRefStruct(type) && !type.isPointer;
    return this.mode >= Inputs.Several && fitsTuple(node) && fitsTuple(this.inputs[0].node) ? this.input(node) : null;
  }

  private input(node: Node): View | null {
    if (node.type.isByRef || node.op === Op.Const) return null;
    const subject = new Subject(null, Step.Root, node.type);
    this.inputs.push({ subject, node });
    return { subject, type: node.type, isTentative: false };
  }

  private narrowed(view: View | null, type: Type): View | null {
    if (view === null) return null;
    const { subject } = view;
    this.assume(subject.isOfType(type));
    return { subject, type, isTentative: false };
  }

  private take(node: Node, step: Step, owner: Type, index = 0, fromEnd = 0): View | null {
    const view =
      node.kids[Instance.Receiver].op === Op.Property && node.kids[Instance.Receiver].type.isByRef
        ? null
        : this.used(node.kids[Instance.Receiver]);
    if (view === null) return null;
    const type = node.type.withoutRef;
    const member = step === Step.Member && node.op !== Op.Length ? (node.op === Op.Field ? node.operand : methodOf(node)) : null;
    const union = member?.name === 'get_Value' ? unionOf(view.type) : null;
    // A pattern would call the union's own tests in place of `Value`.
    if (union?.value === member && union.shortcuts.length > 0) return null;
    const subject = view.subject.child(step, type, owner, member, index, fromEnd);
    if (union?.value === member) subject.union = union;
    this.append().evaluated = subject;
    return { subject, type, isTentative: false };
  }

  private element(node: Node, owner: Type): View | null {
    const [, position] = node.kids;
    if (node.op === Op.Property && node.operand.parameterTypes[0].known !== Known.Int32) return null;
    const fromStart = int32Of(position);
    if (fromStart !== null) return fromStart >= 0 ? this.take(node, Step.Element, owner, fromStart) : null;
    const fromEnd = this.lengthMinus(position, node.kids[Instance.Receiver]);
    return fromEnd ? this.take(node, Step.Element, owner, -fromEnd) : null;
  }

  /** The `k` in `length - k`, for the length of this list. */
  private lengthMinus(node: Node, list: Node): number | null {
    const isDifference = node.op === Op.Binary && node.operand === Operator.Subtract;
    const count = isDifference ? node.kids[Binary.Left] : node;
    const amount = isDifference ? int32Of(node.kids[Binary.Right]) : 0;
    const length = count.op === Op.Local ? this.defined.get(count.operand)?.subject : undefined;
    const holder = list.op === Op.AddressOf ? list.kids[AddressOf.Place] : list;
    if (!length?.isLength || holder.op !== Op.Local || amount === null || amount < 0) return null;
    return length.parent === this.read(holder)?.subject ? amount : null;
  }

  /** `list[new Range(a, ^b)]` on an array, or `list.Slice(a, length - b - a)`. */
  private slice(node: NodeOf<Op.Call>): View | null {
    const [list, from, count] = node.kids;
    if (isCall(node, Known.RuntimeHelpers, 'GetSubArray')) {
      if (from.op !== Op.Range && !isCall(from, Known.Range, '.ctor')) return null;
      return this.ranged(node, boundOf(from.kids[Argument.First], false), boundOf(from.kids[Argument.Second], true));
    }
    const method = node.operand;
    if (node.kids.length !== 3 || method.isStatic || method.name !== (method.owner.known === Known.String ? 'Substring' : 'Slice'))
      return null;
    const start = int32Of(from);
    if (start === null) return null;
    const isNested =
      count.op === Op.Binary &&
      count.operand === Operator.Subtract &&
      count.kids[Binary.Left].op === Op.Binary &&
      int32Of(count.kids[Binary.Right]) === start;
    const short = this.lengthMinus(isNested ? count.kids[Binary.Left] : count, list);
    return short === null ? null : this.ranged(node, start, isNested ? short : short - start);
  }

  private ranged(node: Node, start: number | null, fromEnd: number | null): View | null {
    if (start === null || fromEnd === null || start < 0 || fromEnd < 0) return null;
    return this.take(node, Step.Slice, node.kids[Instance.Receiver].type.withoutRef, start, fromEnd);
  }
}

/** The getter of a property in an extension block is a static method of the class around it. */
export function isExtensionProperty({ op, operand: method, kids }: Node): boolean {
  if (op !== Op.Call || kids.length !== 1 || !method.isStatic || !method.name.startsWith('get_') || method.parameterTypes[0].isByRef)
    return false;
  return method.declaring.nestedTypes.some((nested) => nested.methodsNamed(method.name).length > 0 && isBracketed(nested.name));
}

function boundOf(node: Node, isFromEnd: boolean): number | null {
  if (node === NOP) return 0;
  if (isCall(node, Known.Index, '.ctor'))
    return int32Of(node.kids[Argument.Second]) === Number(isFromEnd) ? int32Of(node.kids[Argument.First]) : null;
  return isFromEnd ? (node.op === Op.FromEnd ? int32Of(node.kids[Unary.Operand]) : null) : int32Of(node);
}

/** A pattern will not show the parameters of `Deconstruct`, which would be good names for its variables. */
export function hintAtParts(call: NodeOf<Op.Call>): void {
  for (let i = 1; i < call.kids.length; i++) {
    const local = localOf(call.kids[i]);
    if (local !== null && !local.isParameter) local.likelyName = parameterAt(call, i)?.name ?? '';
  }
}

export function isDeconstructCall(node: Node): boolean {
  return node.op === Op.Call && node.operand.name === 'Deconstruct' && givesParts(node);
}

function givesParts(node: NodeOf<Op.Call>): boolean {
  if (node.operand.isStatic && !isUsableExtension(node.operand)) return false;
  const parts = node.operand.parameters.slice(node.operand.isStatic ? 1 : 0);
  return parts.every(({ refKind }) => refKind === RefKind.Out) && node.kids.slice(1).every(({ op }) => op === Op.AddressOf);
}
