// C# takes how far a span may travel from its first value. One that is given stack memory only later must be `scoped`.

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { makeToken, Table } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, type Parameter, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';

function isRefStruct(type: Type): boolean {
  return type.def?.isValueType === true && type.def.isByRefLike;
}

function isScopedParameter(parameter: Parameter | undefined): boolean {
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
  const marks = method.module.attributesOf(makeToken(Table.Module, 1));
  return !marks.some(({ typeName }) => typeName === 'System.Runtime.CompilerServices.RefSafetyRulesAttribute');
}

/** Whether a parameter's span, or its reference to anything else, may not leave the method. */
function isConfined(type: Type, parameter: Parameter | undefined): boolean {
  if (!type.isByRef) return isRefStruct(type) && isScopedParameter(parameter);
  if (parameter === undefined || isRefStruct(type.element)) return false;
  if (parameter.refKind !== RefKind.Out) return isScopedParameter(parameter);
  return !parameter.hasAttribute('System.Diagnostics.CodeAnalysis.UnscopedRefAttribute');
}

function hasRefStructVariable({ locals }: Body): boolean {
  for (const local of locals) if (local.stores + local.addresses > 0 && isRefStruct(local.type)) return true;
  return false;
}

export const scopedVariables: Pass = {
  name: 'scoped variables',
  needs: Feature.Locals,
  run(body) {
    if (!hasRefStructVariable(body)) return;
    for (const local of body.parameters) local.isScoped = isConfined(local.type, body.method.parameters[local.index]);
    const flows: Flow[] = [];
    walk(body.root, (node) => addFlows(node, flows));
    for (let isChanged = true; isChanged; ) {
      isChanged = false;
      for (const { into, value } of flows)
        if (into && !into.isScoped && !into.isParameter && holdsStackMemory(value)) isChanged = into.isScoped = true;
    }
    if (body.has(Feature.LocalAlloc) && flows.some(({ into, value }) => !into?.isScoped && holdsStackMemory(value)))
      walk(body.root, (node) => (node.op === Op.StackAlloc ? node.with(ESCAPES) : true));
  },
};

/** C# would not let the StackAlloc's memory go where it does, except in unsafe code. A trimmer drops the `scoped` of parameters. */
export const ESCAPES = Flag.Private;

/** A span that ends up in a variable, or else somewhere that outlasts the method. */
interface Flow {
  readonly into: Local | null;
  readonly value: Node;
}

function holderOf(place: Node): Local | null {
  const isPart = place.op === Op.AddressOf || (place.op === Op.Field && place.kids.length > 0);
  return isPart ? holderOf(place.kids[0]) : place.op === Op.Local && !place.type.isByRef ? place.local : null;
}

function addFlows(node: Node, flows: Flow[]): void {
  const { op, kids } = node;
  if (op === Op.Assign && isRefStruct(kids[0].type)) flows.push({ into: holderOf(kids[0]), value: kids[1] });
  else if (op === Op.Return && kids.length > 0 && isRefStruct(kids[0].type)) flows.push({ into: null, value: kids[0] });
  if (op !== Op.Call || kids.length < 2) return;
  // A method may store any of its spans in a struct that it can write to.
  const { method } = node;
  const parameterOf = (index: number): Parameter | undefined => method.parameters[method.isStatic ? index : index - 1];
  for (let i = 0; i < kids.length; i++) {
    const { type } = kids[i];
    if (!type.isByRef || !isRefStruct(type.element)) continue;
    const refKind = parameterOf(i)?.refKind;
    const isWritable =
      refKind === undefined ? !method.isReadOnly && !type.element.def?.isReadOnly : refKind === RefKind.Ref || refKind === RefKind.Out;
    for (let j = 0; isWritable && j < kids.length; j++) {
      const isKept = kids[j].type.isByRef ? parameterOf(j)?.refKind !== RefKind.Out : !isScopedParameter(parameterOf(j));
      if (j !== i && isKept && isRefStruct(kids[j].type.withoutRef)) flows.push({ into: holderOf(kids[i]), value: kids[j] });
    }
  }
}

/** Whether it is the address of a variable, or of part of one, that ends with the method. */
function refersToStack(node: Node): boolean {
  if (node.op !== Op.AddressOf) return node.type.isByRef && holdsStackMemory(node);
  const [place] = node.kids;
  if (place.op === Op.Field) return place.kids.length > 0 && place.field.owner.isValueType && refersToStack(place.kids[0]);
  return place.op === Op.Local;
}

/** Whether C# confines this span, or reference, to the method. */
export function holdsStackMemory(node: Node): boolean {
  const { op, kids } = node;
  if (!node.type.isByRef && !isRefStruct(node.type)) return false;
  if (op === Op.StackAlloc) return true;
  if (op === Op.Local) return node.local.isScoped;
  if (op === Op.Collection)
    return kids.length > 0 && (node.type.known !== Known.ReadOnlySpan || kids.some((element) => element.op !== Op.Const));
  if (op !== Op.Call && op !== Op.New && op !== Op.Property) return kids.some(holdsStackMemory);
  const { parameters, isStatic } = node.method;
  return kids.some((argument, i) => {
    const parameter = parameters[op === Op.New || isStatic ? i : i - 1];
    if (parameter === undefined) return holdsStackMemory(argument);
    if (parameter.refKind === RefKind.Out) return false;
    if (isScopedParameter(parameter) || wasScopedByDefault(node.method, parameter.index))
      return argument.type.isByRef && isRefStruct(argument.type.element) && holdsStackMemory(argument);
    return holdsStackMemory(argument) || refersToStack(argument);
  });
}
