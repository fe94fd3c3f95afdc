// C# takes how far a span may travel from its first value. One that is given stack memory only later must be `scoped`.

import { Feature, type Local } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { type Parameter, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';

function isRefStruct(type: Type): boolean {
  return type.def?.isValueType === true && type.def.isByRefLike;
}

function isScopedParameter(parameter: Parameter | undefined): boolean {
  return parameter !== undefined && (parameter.isParams || parameter.hasAttribute('System.Runtime.CompilerServices.ScopedRefAttribute'));
}

export const scopedVariables: Pass = {
  name: 'scoped variables',
  needs: Feature.Locals,
  run(body) {
    if (!body.locals.some((local) => local.stores > 0 && isRefStruct(local.type))) return;
    for (const local of body.parameters) local.isScoped = isRefStruct(local.type) && isScopedParameter(body.method.parameters[local.index]);
    const stores: [Local, Node][] = [];
    walk(body.root, ({ op, kids }) => {
      if (op === Op.Assign && kids[0].op === Op.Local && !kids[0].local.isParameter && isRefStruct(kids[0].type))
        stores.push([kids[0].local, kids[1]]);
    });
    for (let isChanged = true; isChanged; ) {
      isChanged = false;
      for (const [local, value] of stores) if (!local.isScoped && holdsStackMemory(value)) isChanged = local.isScoped = true;
    }
  },
};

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
    if (isScopedParameter(parameter)) return argument.type.isByRef && holdsStackMemory(argument);
    return holdsStackMemory(argument) || refersToStack(argument);
  });
}
