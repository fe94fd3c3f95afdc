// C# decides from a variable's first value how far its reference or span may travel. A variable that is later given a shorter-lived
// one must be declared `scoped`.
//
//   scoped ref int use = ref given; if (own) use = ref spare;
//
// Where a value goes further than C# allows, the method is made unsafe, which turns those errors into warnings.

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { parameterAt } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AddressFlag } from '../../ir/op-flags.ts';
import { Assign, For, Return } from '../../ir/parts.ts';
import { hasOlderRules, isRefStruct, isScopedParameter, keepsReferenceInside, Reach, RefSafety } from '../../ir/ref-safety.ts';
import { mentions } from '../../ir/walk.ts';
import { RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';

/** A reference or span that is stored or returned. */
interface Flow {
  /** The place that it is stored in; null where it is returned. */
  readonly place: Node | null;
  /** The variable of the method that holds that place, if any. */
  readonly into: Local | null;
  readonly value: Node;
  /** Whether it is the reference that is stored, and not the span that it leads to. */
  readonly isReference: boolean;
  /** The block or `for` in which this is a statement that sets the whole variable. */
  readonly block: Node | null;
  /** Whether the place is an `out` argument. A variable that is declared there gets its reach from the other arguments. */
  readonly isOut?: boolean;
}

function isConfinable(type: Type): boolean {
  return type.isByRef || isRefStruct(type);
}

function hasFlows({ locals, parameters, resultType, method }: Body): boolean {
  for (let i = 0; i < locals.length; i++) {
    const local = locals[i];
    if (local.stores + local.addresses > 0 && isConfinable(local.type)) return true;
  }
  for (let i = 0; i < parameters.length; i++) if (parameters[i].type.isByRef && isRefStruct(parameters[i].type.element)) return true;
  return resultType.isByRef || (!method.isStatic && isRefStruct(method.owner));
}

export const scopedVariables: Pass = {
  name: 'scoped variables',
  needs: Feature.None,
  run(body) {
    if (!hasFlows(body)) return;
    const flows: Flow[] = [];
    let hasLabels = false;
    // `block` is the block or `for` in which the kids are statements.
    const visit = (parent: Node, block: Node | null): void => {
      for (let i = 0, { kids } = parent, count = kids.length; i < count; i++) {
        const node = kids[i];
        const { op } = node;
        if (op === Op.Local || op === Op.Const) continue;
        if (op === Op.Label) hasLabels = true;
        else if (op === Op.Call || op === Op.Return) addFlows(node, null, body, flows);
        else if (op === Op.Assign) addFlows(node, node.kids[Assign.Place].op === Op.Local ? block : null, body, flows);
        visit(node, op !== Op.Block ? null : parent.op === Op.For && i === For.Initializers ? parent : node);
      }
    };
    visit(body.root, body.root);
    body.breaksRefSafety = false;
    if (flows.length === 0) return;
    const safety = new RefSafety(body);
    const reachOf = ({ value, isReference }: Flow): Reach => (isReference ? safety.of(value) : safety.ofValue(value));
    const firsts = new Map<Local | null, Flow>();
    for (const flow of flows) if (!firsts.has(flow.into)) firsts.set(flow.into, flow);
    // The flows of one call are next to each other.
    const firstReach = (first: Flow): Reach => {
      let reach = reachOf(first);
      for (let i = flows.indexOf(first) + 1; first.isOut && flows[i]?.place === first.place; i++)
        reach = Math.max(reach, reachOf(flows[i]));
      return reach;
    };
    for (let isChanged = true; isChanged; ) {
      isChanged = false;
      for (const flow of flows) {
        const { into } = flow;
        if (into === null || into.isParameter || reachOf(flow) <= safety.ofVariable(into)) continue;
        // No modifier means "may be returned, but not stored". A variable gets that reach only from its first value, and otherwise
        // must be `scoped`.
        const first = firsts.get(into) ?? flow;
        const isReturnable = reachOf(flow) === Reach.Return && firstReach(first) === Reach.Return && isDeclaration(first, into, body);
        safety.narrow(into, isReturnable ? Reach.Return : Reach.Method);
        isChanged = true;
      }
    }
    for (const [local, first] of firsts)
      if (local?.isScoped && first.isOut && first.place?.op === Op.AddressOf && firstReach(first) !== Reach.Method)
        first.place.with(AddressFlag.Scoped);
    const referents: Local[] = [];
    for (const flow of flows) {
      const { into } = flow;
      // Among jumps, even a variable with one store may have to be declared before it.
      const isLater = into?.isScoped && (hasLabels || !(flow === firsts.get(into) && isDeclaration(flow, into, body)));
      if (!isLater) continue;
      const found: Local[] = [];
      addReferents(flow.value, safety, found);
      for (const local of found) if (local !== into) referents.push(local);
    }
    const seen = new Set<Local>();
    for (const local of referents) {
      if (seen.has(local)) continue;
      seen.add(local);
      // A variable that is declared with its only value takes the reach of that, and not of its own block.
      const home = local.isScoped && !hasLabels && local.stores === 1 && local.addresses === 0 ? firsts.get(local)?.block : null;
      local.isReferredTo ||= !home || mentions(home, local) <= local.uses;
      if (local.isScoped) for (const { into, value } of flows) if (into === local) addReferents(value, safety, referents);
    }
    // A captured variable cannot move out to the scope of what refers to it.
    body.breaksRefSafety = referents.some(({ isCaptured }) => isCaptured) || flows.some((flow) => reachOf(flow) > allowedBy(flow, safety));
  },
};

function isDeclaration({ block }: Flow, local: Local, { root }: Body): boolean {
  return local.stores <= 1 || block === root || (block !== null && mentions(block, local) === mentions(root, local));
}

function addReferents(value: Node, safety: RefSafety, referents: Local[]): void {
  // What a `scoped` variable holds may go only as far as its own block.
  if (value.op === Op.Local && value.operand.isScoped) referents.push(value.operand);
  if (safety.of(value) !== Reach.Method) return;
  const local = value.op === Op.AddressOf ? holderOf(value) : null;
  if (local && !isRefStruct(local.type)) referents.push(local);
  else for (const kid of value.kids) addReferents(kid, safety, referents);
}

function allowedBy({ place, into }: Flow, safety: RefSafety): Reach {
  if (place === null) return Reach.Return;
  if (into !== null) return safety.ofVariable(into);
  let holder = place;
  while (holder.kids.length > 0 && (holder.op === Op.Field || holder.op === Op.Deref || holder.op === Op.AddressOf)) [holder] = holder.kids;
  // What other references and pointers lead to is not followed.
  return holder.op === Op.Local && holder.operand.isParameter && holder.type.isByRef ? safety.ofValue(holder) : Reach.Method;
}

function holderOf(place: Node): Local | null {
  const isPart = place.op === Op.AddressOf || (place.op === Op.Field && place.kids.length > 0);
  return isPart ? holderOf(place.kids[0]) : place.op === Op.Local && !place.type.isByRef ? place.operand : null;
}

function addFlows(node: Node, block: Node | null, body: Body, flows: Flow[]): void {
  const { op, kids } = node;
  if (op === Op.Assign && isConfinable(kids[Assign.Place].type)) {
    const [place, value] = kids;
    const into = place.op === Op.Local ? place.operand : holderOf(place);
    flows.push({ place, into, value, isReference: place.type.isByRef, block });
  } else if (op === Op.Return && kids.length > 0 && isConfinable(body.resultType))
    flows.push({ place: null, into: null, value: kids[Return.Value], isReference: body.resultType.isByRef, block });
  if (op !== Op.Call) return;
  // A method may store any of its spans in a struct that it can write to.
  const method = node.operand;
  for (let i = 0; i < kids.length; i++) {
    const { type } = kids[i];
    if (!type.isByRef || !isRefStruct(type.element)) continue;
    const refKind = parameterAt(node, i)?.refKind;
    const isWritable =
      refKind === undefined ? !method.isReadOnly && !type.element.def?.isReadOnly : refKind === RefKind.Ref || refKind === RefKind.Out;
    const isOut = refKind === RefKind.Out;
    const add = (value: Node, isReference: boolean): void => {
      flows.push({ place: kids[i], into: holderOf(kids[i]), value, isReference, block: null, isOut });
    };
    // With nothing to take from the other arguments, it still gets a value.
    if (isOut) add(NOP, false);
    for (let j = 0; isWritable && j < kids.length; j++) {
      if (j === i) continue;
      const { isByRef, withoutRef } = kids[j].type;
      const isKept = isByRef ? parameterAt(node, j)?.refKind !== RefKind.Out : !isScopedParameter(parameterAt(node, j));
      if (isKept && isRefStruct(withoutRef)) add(kids[j], false);
      // An `out` argument is as good as returned, so it may also hold on to a reference.
      const mayEscape = isOut && isByRef && !keepsReferenceInside(method, method.isStatic ? j : j - 1);
      if (mayEscape && !hasOlderRules(method)) add(kids[j], true);
    }
  }
}
