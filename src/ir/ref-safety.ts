// How far C# lets a reference or a `ref struct` travel. The language calls these its ref-safe-context and its safe-context.

import { makeToken, Table } from '../metadata/schema.ts';
import { Known } from '../symbols/known.ts';
import { type Method, type Parameter, RefKind } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { Body, Local } from './body.ts';
import { type Calling, isThis } from './match.ts';
import { Flag, type Node, type NodeOf, Op } from './node.ts';
import { AddressOf, Conditional, Instance } from './parts.ts';

/** From the widest to the narrowest. */
export enum Reach {
  Caller,
  /** It may be returned, but not stored where the caller sees it. */
  Return,
  Method,
}

const UNSCOPED = 'System.Diagnostics.CodeAnalysis.UnscopedRefAttribute';

export function isRefStruct(type: Type): boolean {
  return type.def?.isValueType === true && type.def.isByRefLike;
}

export function isScopedParameter(parameter: Parameter | undefined): boolean {
  return parameter !== undefined && (parameter.isParams || parameter.hasAttribute('System.Runtime.CompilerServices.ScopedRefAttribute'));
}

/** Before C# 11 a returned span could not hold on to a `ref` or `in` argument. Today that takes `scoped`. */
export function wasScopedByDefault(method: Method, index: number): boolean {
  const type = method.parameterTypes[index];
  if (
    !type?.isByRef ||
    !isRefStruct(method.isConstructor ? method.owner : method.returnType) ||
    method.parameters[index].refKind === RefKind.Out
  )
    return false;
  if (isScopedParameter(method.parameters[index])) return false;
  return hasOlderRules(method);
}

/** Whether it was built under the rules before C# 11. */
export function hasOlderRules({ module }: Method): boolean {
  const marks = module.attributesOf(makeToken(Table.Module, 1));
  return !marks.some(({ typeName }) => typeName === 'System.Runtime.CompilerServices.RefSafetyRulesAttribute');
}

/** Whether a method may not hand back the reference that it is given at `index`, which is -1 for the `this` of a struct. */
export function keepsReferenceInside(method: Method, index: number): boolean {
  if (index < 0) return !method.definition.hasAttribute(UNSCOPED) && !method.property?.hasAttribute(UNSCOPED);
  const parameter = method.parameters[index];
  if (parameter?.refKind === RefKind.Out) return !parameter.hasAttribute(UNSCOPED);
  return parameter === undefined || isScopedParameter(parameter) || wasScopedByDefault(method, index);
}

/** Works out the reach of the expressions in one body. Each variable starts with `Reach.Caller`, and `narrow` reduces that. */
export class RefSafety {
  private readonly body: Body;
  private readonly onlyReturnable = new Set<Local>();

  constructor(body: Body) {
    this.body = body;
  }

  /** The reach of a reference itself, or else of a `ref struct` value. */
  of(node: Node): Reach {
    return node.type.isByRef ? this.ofReference(node) : this.ofValue(node);
  }

  /** The reach of the reference that a `ref` variable holds, or else of the variable's value. */
  ofVariable(local: Local): Reach {
    if (!local.isParameter) return local.isScoped ? Reach.Method : this.onlyReturnable.has(local) ? Reach.Return : Reach.Caller;
    const { method, parameters } = this.body;
    const index = parameters[local.index] === local ? local.index : -1;
    if (local.type.isByRef) return keepsReferenceInside(method, index) ? Reach.Method : Reach.Return;
    return isScopedParameter(method.parameters[index]) ? Reach.Method : Reach.Caller;
  }

  narrow(local: Local, reach: Reach): void {
    if (reach === Reach.Method) local.isScoped = true;
    else this.onlyReturnable.add(local);
  }

  /** The reach of a `ref struct` value, or of the one that a reference points to. */
  ofValue(node: Node): Reach {
    const { op, kids } = node;
    if (!isRefStruct(node.type.withoutRef)) return Reach.Caller;
    switch (op) {
      case Op.StackAlloc:
        return Reach.Method;
      case Op.Local:
        return node.type.isByRef ? this.ofReferent(node) : this.ofVariable(node.operand);
      case Op.Collection: {
        const isData = node.type.known === Known.ReadOnlySpan && kids.every((element) => element.op === Op.Const);
        return kids.length === 0 || isData ? Reach.Caller : Reach.Method;
      }
      case Op.Call:
      case Op.New:
      case Op.Property:
        return this.ofResult(node, !node.type.isByRef);
      default:
        return this.narrowestValue(kids);
    }
  }

  /** The reach of a call's result: the narrowest among its `ref struct` arguments and, if `holdsReferences`, its references. */
  private ofResult({ op, operand: method, kids }: NodeOf<Calling>, holdsReferences: boolean): Reach {
    const shift = op === Op.New || method.isStatic ? 0 : 1;
    let reach = Reach.Caller;
    kids.forEach((argument, i) => {
      const parameter = method.parameters[i - shift];
      const { isByRef } = argument.type;
      if (isByRef ? parameter?.refKind !== RefKind.Out : !isScopedParameter(parameter)) reach = Math.max(reach, this.ofValue(argument));
      if (isByRef && holdsReferences && !keepsReferenceInside(method, i - shift)) reach = Math.max(reach, this.ofReference(argument));
    });
    return reach;
  }

  /** What is stored in an `out` parameter, or in the struct that a constructor makes, is as good as returned. */
  private ofReferent(reference: Node): Reach {
    const { method, parameters } = this.body;
    const local = reference.op === Op.Local ? reference.operand : null;
    const isOut = local !== null && parameters[local.index] === local && method.parameters[local.index]?.refKind === RefKind.Out;
    return isOut || (isThis(reference) && method.isConstructor) ? Reach.Return : Reach.Caller;
  }

  private ofReference(node: Node): Reach {
    const { op, kids } = node;
    if (!node.type.isByRef) return Reach.Caller;
    switch (op) {
      case Op.AddressOf:
        return node.has(Flag.Temporary) ? Reach.Method : this.ofPlace(kids[AddressOf.Place]);
      case Op.Local:
        return this.ofVariable(node.operand);
      case Op.Call:
      case Op.Property:
        return this.ofResult(node, true);
      case Op.Conditional:
        return Math.max(this.ofReference(kids[Conditional.WhenTrue]), this.ofReference(kids[Conditional.WhenFalse]));
      case Op.Assign:
      case Op.Reordered:
      case Op.Binary:
        return this.ofReference(kids[0]);
      default:
        // A `ref` field, or an element of a span.
        return this.narrowestValue(kids);
    }
  }

  private ofPlace(place: Node): Reach {
    const { op, kids } = place;
    if (op === Op.Local) return Reach.Method;
    return op === Op.Deref || (op === Op.Field && kids.length > 0) ? this.ofReference(kids[Instance.Receiver]) : Reach.Caller;
  }

  private narrowestValue(nodes: readonly Node[]): Reach {
    let reach = Reach.Caller;
    for (const node of nodes) reach = Math.max(reach, this.ofValue(node));
    return reach;
  }
}
