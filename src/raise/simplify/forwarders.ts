// Replaces the call of a method that only passes its arguments on by the call that it makes. The method itself is still printed.
//
//   static void A(string s) => Console.WriteLine(s); … A("x")    =>    Console.WriteLine("x")

import { hasBracket } from '../../compiler/names/members.ts';
import type { Body } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { call, construct } from '../../ir/import/members.ts';
import { isLoad, isThis, parameterIndex, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Instance, Return } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Access, MethodFlags, MethodImplFlags, TypeFlags } from '../../metadata/flags.ts';
import { Col, Table } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { Type } from '../../symbols/type.ts';
import { tidyJumps } from '../flow/jumps.ts';

interface Forwarding {
  readonly target: Method;
  readonly creates: boolean;
  readonly flags: number;
  readonly features: number;
}

/** In bytes of IL. It leaves room for a dispatcher around the call. */
const MAX_SIZE = 256;
const MAX_CHAIN = 8;
/** With these a method does more than its body says, or asks for a frame of its own. */
const KEEPS_FRAME = MethodImplFlags.Synchronized | MethodImplFlags.NoInlining | MethodImplFlags.Async;
const GUARDS = ['System.Diagnostics.ConditionalAttribute', 'System.ObsoleteAttribute'];
const STACK_TYPES = ['StackTrace', 'StackFrame'];
const STACK_METHODS = ['GetCallingAssembly', 'GetCurrentMethod', 'get_StackTrace'];

export class Forwarders {
  private readonly context: Context;
  private readonly importFolded: (method: Method) => Body;
  private readonly known = new Map<Method, Forwarding | null>();
  private readonly inspectsStack: boolean;

  constructor(context: Context, importFolded: (method: Method) => Body) {
    this.context = context;
    this.importFolded = importFolded;
    this.inspectsStack = namesStackInspection(context.system.main);
  }

  inlineIn(body: Body): void {
    walk(body.root, (node) => {
      for (let hops = 0; hops < MAX_CHAIN && node.op === Op.Call; hops++) {
        const forwarding = this.forwardingOf(node.operand);
        if (forwarding === null || !this.mayInline(node, node.operand, forwarding.target, body.method)) break;
        const { target, creates, flags, features } = forwarding;
        node.become(creates ? construct(target, node.kids) : call(target, node.kids, flags, null));
        body.features |= features;
      }
    });
  }

  private forwardingOf(method: Method): Forwarding | null {
    if (!this.known.has(method)) this.known.set(method, this.isPlain(method) ? this.read(method) : null);
    return this.known.get(method) ?? null;
  }

  /** Operators, accessors, and generated, extension or visible instance methods may be parts of constructs such as `foreach`. */
  private isPlain(method: Method): boolean {
    if (method.module !== this.context.system.main || !method.hasBody || method.isVirtual || method.isVarArg) return false;
    if (!method.isStatic && method.access !== Access.Private) return false;
    if (method.isSpecialName || method.isExtension || hasBracket(method.name) || hasBracket(method.declaring.name)) return false;
    return !(method.implFlags & KEEPS_FRAME) && !(method.flags & (MethodFlags.HasSecurity | MethodFlags.RequireSecObject));
  }

  private read(method: Method): Forwarding | null {
    try {
      const { code, clauses } = method.readBody();
      if (code.length > MAX_SIZE || clauses.length > 0) return null;
      const body = this.importFolded(method);
      tidyJumps(body);
      return forwardingIn(body);
    } catch {
      // A damaged method is reported where it is printed, and must not spoil its callers.
      return null;
    }
  }

  private mayInline(node: Node, forwarder: Method, target: Method, caller: Method): boolean {
    const { declaring, owner } = forwarder;
    // A call on another object checks it for null, and C# has no way to do only that.
    if (node.constrained !== null || (!forwarder.isStatic && (!isThis(node.kids[Instance.Receiver]) || node.has(Flag.Virtual))))
      return false;
    // The call may start a static constructor, unless that waits for the use of a field or the caller shows that it has been started.
    const isStarted = caller.owner === owner && (caller.isStatic || !owner.isValueType);
    if (!isStarted && !(declaring.flags & TypeFlags.BeforeFieldInit) && declaring.methodsNamed('.cctor').length > 0) return false;
    if (STACK_METHODS.includes(target.name) || STACK_TYPES.includes(target.declaring.name)) return false;
    // Any code of an assembly that looks at the stack may count the frames above it.
    if (this.inspectsStack && (target.module === forwarder.module || target.isVirtual || target.owner.isDelegate)) return false;
    const { binder } = this.context;
    const types = [target.owner, target.returnType, ...target.parameterTypes, ...target.typeArguments];
    const through = target.isStatic ? null : target.isConstructor ? target.owner : node.kids[Instance.Receiver].type;
    return (
      binder.access.canSee(target, caller.declaring, through) && types.every((type) => binder.access.canSeeType(type, caller.declaring))
    );
  }
}

function namesStackInspection({ metadata }: Module): boolean {
  const has = (table: Table, column: Col, names: readonly string[]): boolean => {
    for (let row = metadata.rowCount(table); row > 0; row--) if (names.includes(metadata.string(column, row))) return true;
    return false;
  };
  return (
    has(Table.TypeRef, Col.TypeRefName, STACK_TYPES) ||
    has(Table.TypeDef, Col.TypeDefName, STACK_TYPES) ||
    has(Table.MemberRef, Col.MemberRefName, ['GetCallingAssembly'])
  );
}

/** The one thing that the body does, in `F(); return;`, `return F();` or `t = F(); return t;`. Otherwise `NOP`. */
function onlyAction({ root: { kids }, resultType }: Body): Node {
  const last = kids[kids.length - 1];
  if (last?.op !== Op.Return || kids.length > 2) return NOP;
  if (kids.length === 1) return last.kids[Return.Value] ?? NOP;
  if (last.kids.length === 0) return kids[0].op === Op.Assign || kids[0].type.known === Known.Void ? kids[0] : NOP;
  const local = storedLocal(kids[0]);
  return local?.type === resultType && isLoad(last.kids[Return.Value], local) ? kids[0].kids[Assign.Value] : NOP;
}

/** Passing a value as another type may cut or extend it, unless both are references. */
function passesUnchanged(from: Type, to: Type): boolean {
  return from === to || (from.isReferenceType && to.isReferenceType && from.parameter === null && to.parameter === null);
}

function forwardingIn(body: Body): Forwarding | null {
  const { method, thisLocal, parameters, features } = body;
  const action = onlyAction(body);
  const isSetter = action.op === Op.Assign && action.kids[Assign.Place].op === Op.Property;
  const node = isSetter ? action.kids[Assign.Place] : action;
  if (node.op !== Op.Call && node.op !== Op.Property && node.op !== Op.New) return null;
  const target = node.operand;
  const creates = node.op === Op.New;
  if (body.mismatches !== null || node.constrained !== null || target.isMissing || target.isVarArg) return null;
  if (hasBracket(target.name) || hasBracket(target.declaring.name) || (target.isConstructor && !creates)) return null;
  // Whether C# makes such a call depends on the file and the member that it is in.
  if (GUARDS.some((name) => target.hasAttribute(name))) return null;
  // Only a type's own code can skip the overrides of a method.
  if (target.isVirtual && !node.has(Flag.Virtual) && !target.owner.isValueType) return null;
  const args = isSetter ? [...node.kids, action.kids[Assign.Value]] : node.kids;
  const own = thisLocal === null ? parameters : [thisLocal, ...parameters];
  const isPassed = (arg: Node, i: number): boolean => {
    const index = parameterIndex(node, i);
    const wanted = target.parameterTypes[index] ?? (target.owner.isValueType ? target.owner.byRef() : target.owner);
    if (!isLoad(arg, own[i]) || !passesUnchanged(arg.type, wanted)) return false;
    return (
      !wanted.isByRef || (method.parameters[own[i].index]?.refKind ?? RefKind.Ref) === (target.parameters[index]?.refKind ?? RefKind.Ref)
    );
  };
  if (args.length !== own.length || !args.every(isPassed)) return null;
  const result = creates ? target.owner : target.returnType;
  const isWidened = method.returnType.known === Known.Object && passesUnchanged(result, method.returnType);
  return result === method.returnType || isWidened ? { target, creates, flags: node.flags & Flag.Virtual, features } : null;
}
