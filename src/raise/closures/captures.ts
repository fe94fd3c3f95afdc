// Turns closure fields into variables, and the methods that use them into lambdas and local functions.
//
//   d = new <>c__DisplayClass0_0(); d.p = p; d.x = 1; Use(new Func<int>(d.<M>b__0));    =>    x = 1; Use(() => p + x);
//   d.x = 1; <M>g__Local|0_0(2, ref d);                                                 =>    x = 1; Local(2);

import {
  holdsThis,
  isBasicTemporary,
  isClosureType,
  isCopiedClosure,
  isDelegateCache,
  isGeneratedName,
  isLambda,
  isMonoMachine,
  localFunctionName,
  variableName,
} from '../../compiler/names/closures.ts';
import { isTransparentIdentifier } from '../../compiler/names/members.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { type Body, Feature, Inlining, type Label, Local, LocalKind } from '../../ir/body.ts';
import { constant, load, statement } from '../../ir/build.ts';
import { Closure, closureOfVariable, LocalFunction, NotUnderstood, Routine } from '../../ir/closures.ts';
import { intrinsic } from '../../ir/intrinsics.ts';
import { isCall, isNull, isThis } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Assign, Instance } from '../../ir/parts.ts';
import { forEachJump } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { type TypeDef, TypeParameter } from '../../symbols/type-def.ts';
import { type Carried, findCarried } from './carried.ts';

/** A closure that is allocated and not yet used, with the labels passed since. */
interface Unused {
  readonly block: Node;
  readonly labels: Label[];
}

export class CaptureRewriter {
  /** The method first, and each function after the one that first names it. */
  readonly routines: Routine[];
  private readonly root: Body;
  private readonly importFunction: (method: Method) => Body;
  private readonly closures = new Map<TypeDef, Closure>();
  private readonly byMethod = new Map<Method, Routine>();
  private readonly unused = new Map<Closure, Unused>();
  private readonly allocations = new Map<Closure, Unused>();
  /** The closures whose marker is not needed, each with the block that holds the marker. */
  private readonly needlessMarkers = new Map<Closure, Node>();
  /** For a stack value that is a closure, the inner closure whose link gave it. */
  private readonly linkedCopies = new Map<Local, Closure | undefined>();
  /** By statement of the function at hand, and for each lambda where it is made. See `carried.ts`. */
  private carriedAt: Map<Node, Carried> | null = null;
  private readonly carriedInto = new Map<Routine, Carried>();
  private statement = NOP;
  private current: Routine;
  private block: Node;

  constructor(root: Body, importFunction: (method: Method) => Body) {
    this.root = root;
    this.importFunction = importFunction;
    this.current = new Routine(root, null);
    this.routines = [this.current];
    this.block = root.root;
  }

  run(): void {
    for (const routine of this.routines) {
      this.current = routine;
      this.carriedAt = routine.body.locals.some(({ type }) => isCopiedClosure(type)) ? findCarried(routine.body) : null;
      this.visitBlock(routine.body.root);
      this.noteMarkers(routine.body);
    }
    for (const closure of this.closures.values()) {
      if (closure.owner === null) throw new NotUnderstood();
      const { body, owned } = closure.owner;
      owned.push(closure);
      for (const local of closure.variables.values()) if (!local.isParameter) body.locals.push(local);
    }
    for (const { body, symbol, parent } of this.routines) {
      body.features |= Feature.Locals | Feature.Closures;
      if (parent === null) continue;
      body.thisLocal = null;
      if (symbol) body.parameters.length = symbol.parameterTypes.length;
    }
  }

  /** Call once the allocations have been checked. */
  dropMarkers(): void {
    for (const [closure, { kids }] of this.needlessMarkers) {
      if (closure.marker !== null) kids.splice(kids.indexOf(closure.marker), 1);
      closure.marker = null;
    }
  }

  /**
   * Decides which allocations keep a marker. A marker stands in the way of other constructs, and the closure's first use usually shows
   * its scope well enough. It is kept only if a loop starts before that use, since nothing else then shows that all iterations share
   * the closure.
   */
  private noteMarkers(body: Body): void {
    for (const [closure, { block, labels }] of this.allocations) {
      let isBeforeLoop = false;
      if (labels.length > 0) {
        forEachJump(body.root, (label, jump) => {
          isBeforeLoop ||= label.offset <= jump.offset && labels.includes(label);
          return undefined;
        });
      }
      if (!isBeforeLoop) this.needlessMarkers.set(closure, block);
    }
    this.allocations.clear();
    this.unused.clear();
  }

  private visitBlock(block: Node): void {
    const outer = this.block;
    const statements = block.kids;
    this.block = block;
    block.kids = [];
    for (let i = 0; i < statements.length; i++) {
      const node = statements[i];
      if (node.op === Op.Label && this.unused.size > 0) for (const { labels } of this.unused.values()) labels.push(node.operand);
      this.statement = node;
      if (node.op === Op.Assign ? this.isPlumbing(node) : this.isClosure(node)) continue;
      const rewritten = this.visit(node);
      block.kids.push(rewritten);
    }
    this.block = outer;
  }

  /** Whether an assignment only makes a closure, copies its reference, or fills in its links and parameters. */
  private isPlumbing(assignment: Node): boolean {
    const [place, value] = assignment.kids;
    if (isMonoMachine(place.type) && this.isMachine(place) && this.isMachine(value)) return true;
    if (isClosureType(place.type.withoutRef) && (place.op === Op.Local || this.isClosure(place))) {
      if (isNull(value) || value.op === Op.Default) return true;
      if (!this.isClosure(value)) throw new NotUnderstood();
      // A copy of the reference that is made before the allocation refers to an earlier instance, which C# cannot express. A stack
      // value is fine: it only waits to be copied from.
      const isWaiting = place.op === Op.Local && place.operand.inlining === Inlining.Free;
      const { def } = place.type.withoutRef;
      if (def && !isWaiting && !def.isValueType && !this.closures.get(def)?.owner) throw new NotUnderstood();
      if (isWaiting) this.linkedCopies.set(place.operand, this.linkingClosure(value));
      return true;
    }
    if (place.op !== Op.Field || !isClosureType(place.operand.owner)) return false;
    const field = place.operand;
    if (holdsThis(field)) {
      const closure = this.closureIn(place);
      const stored = this.visit(value);
      if (!isThis(stored)) throw new NotUnderstood();
      closure.prologue.push(stored.operand);
      closure.isOutermost ||= closure.def.isValueType;
      return true;
    }
    const target = this.closures.get(field.declaring);
    if (value.op !== Op.Local || !this.current.body.parameters.includes(value.operand)) return false;
    const local = value.operand;
    const isOnlyUse = local.loads === 1 && local.stores + local.addresses === 0 && local.type === field.type;
    if (!isOnlyUse || variableName(field) !== (this.current.body.method.parameters[local.index]?.name || `arg${local.index}`)) return false;
    if (target?.variables.has(field.definition)) return false;
    const closure = this.closureIn(place);
    if (closure.owner !== this.current) throw new NotUnderstood();
    closure.isOutermost = true;
    closure.prologue.push(local);
    this.addVariable(closure, field, local);
    this.unused.delete(closure);
    return true;
  }

  /** Whether the node's value is a closure, or the shared object for lambdas that capture nothing. Any allocation in it is noted. */
  private isClosure(node: Node): boolean {
    const type = node.type.withoutRef;
    if (type.def === null || !isClosureType(type)) return false;
    if (!isAsCompiled(type.def)) throw new NotUnderstood();
    switch (node.op) {
      case Op.Local:
        if (!type.isValueType || node.type.isByRef) return true;
        this.own(this.closureOf(type.def));
        return true;
      case Op.AddressOf:
      case Op.Deref:
        return this.isClosure(node.kids[AddressOf.Place]);
      case Op.Field:
        return isClosureType(node.operand.owner) && (node.kids.length === 0 || this.isClosure(node.kids[Instance.Receiver]));
      case Op.New:
        if (node.kids.length > 1 || !node.kids.every((previous) => previous.type === type && this.isClosure(previous)))
          throw new NotUnderstood();
        this.allocate(this.closureOf(type.def), node);
        return true;
      default:
        throw new NotUnderstood();
    }
  }

  /** Whether it gives a state machine that is already folded. */
  private isMachine(node: Node): boolean {
    if (!isMonoMachine(node.type.withoutRef)) return false;
    if (node.op === Op.AddressOf || node.op === Op.Deref) return this.isMachine(node.kids[0]);
    if (node.op === Op.Field)
      return node.kids.length > 0 && (this.isClosure(node.kids[Instance.Receiver]) || this.isMachine(node.kids[Instance.Receiver]));
    const isFolded = this.root.isAsync || this.root.isIterator || this.current.body !== this.root;
    return isFolded && (node.op === Op.Default || (node.op === Op.Local && node.operand.inlining !== Inlining.ByRule));
  }

  private closureOf(def: TypeDef): Closure {
    const closure = this.closures.get(def) ?? new Closure(def);
    this.closures.set(def, closure);
    return closure;
  }

  /** The closure that a field access is on. */
  private closureIn({ operand: field, kids }: NodeOf<Op.Field>): Closure {
    if (kids.length === 0 || !this.isClosure(kids[Instance.Receiver])) throw new NotUnderstood();
    const linking = this.linkingClosure(kids[Instance.Receiver]);
    if (linking?.owner === this.current) linking.lastLinkedUse = this.statement.offset;
    return this.closureOf(field.declaring);
  }

  /** The innermost closure through whose link the node reaches an outer one. */
  private linkingClosure(node: Node): Closure | undefined {
    if (node.op === Op.Local) return this.linkedCopies.get(node.operand);
    if (node.op !== Op.Field || node.kids.length === 0) return undefined;
    return this.linkingClosure(node.kids[Instance.Receiver]) ?? this.closures.get(node.operand.declaring);
  }

  private own(closure: Closure): void {
    closure.owner ??= this.current;
    if (closure.owner !== this.current) throw new NotUnderstood();
  }

  private allocate(closure: Closure, node: Node): void {
    if (closure.owner !== null) throw new NotUnderstood();
    closure.owner = this.current;
    closure.offset = node.offset;
    if (node.kids.length > 0 && this.carriedAt === null) throw new NotUnderstood();
    closure.marker = statement(Op.Scope, NO_KIDS, []).at(node);
    this.block.kids.push(closure.marker);
    const unused = { block: this.block, labels: [] };
    this.unused.set(closure, unused);
    this.allocations.set(closure, unused);
  }

  private addVariable(closure: Closure, field: Field, local: Local): Local {
    local.isCaptured = true;
    closure.variables.set(field.definition, local);
    closureOfVariable.set(local, closure);
    return local;
  }

  private variable(closure: Closure, field: Field, isStored = false): Node {
    if (holdsThis(field)) return this.loadThis();
    if (isDelegateCache(field) || isClosureType(field.type) || isMonoMachine(field.type)) throw new NotUnderstood();
    if (this.carriedInto.get(this.current)?.has(field.definition)) throw new NotUnderstood();
    if (!isStored && this.carriedAt?.get(this.statement)?.has(field.definition)) throw new NotUnderstood();
    let local = closure.variables.get(field.definition);
    if (local === undefined) {
      local = this.addVariable(closure, field, new Local(LocalKind.Hoisted, field.type));
      local.name = variableName(field);
    }
    this.unused.delete(closure);
    if (closure.owner !== this.current) {
      this.current.captured.add(local);
      this.current.needed.add(closure);
    }
    return load(local);
  }

  private loadThis(): Node {
    if (this.root.thisLocal === null) throw new NotUnderstood();
    return load(this.root.thisLocal);
  }

  private visit(node: Node): Node {
    switch (node.op) {
      case Op.Block:
        this.visitBlock(node);
        return node;
      case Op.Local:
        return this.visitVariable(node);
      case Op.Field:
        if (node.kids.length > 0 && holdsThis(node.operand) && this.isMachine(node.kids[Instance.Receiver]))
          return this.loadThis().at(node);
        if (isClosureType(node.operand.owner))
          return this.variable(
            this.closureIn(node),
            node.operand,
            this.statement.op === Op.Assign && this.statement.kids[Assign.Place] === node,
          ).at(node);
        break;
      case Op.Delegate:
        if (isLambda(node.operand)) return this.lambda(node);
        if (localFunctionName(node.operand) !== null) return this.localFunctionUse(node);
        break;
      case Op.Call:
      case Op.MethodPointer:
        if (localFunctionName(node.operand) !== null) return this.localFunctionUse(node);
        if (isLambda(node.operand)) throw new NotUnderstood();
        if (isClosureType(accessedField(node)?.owner ?? node.type)) return this.treeAccess(node);
        break;
      case Op.New:
      case Op.Default:
        if (isClosureType(node.type)) throw new NotUnderstood();
    }
    const { kids } = node;
    for (let i = 0, count = kids.length; i < count; i++) if (kids[i].op !== Op.Const) kids[i] = this.visit(kids[i]);
    return node;
  }

  private visitVariable(node: Node): Node {
    const type = node.type.withoutRef;
    if (isClosureType(type) || (isThis(node) && isMonoMachine(type))) throw new NotUnderstood();
    return isThis(node) && node.operand !== this.root.thisLocal ? this.loadThis().at(node) : node;
  }

  private treeAccess(node: Node): Node {
    const field = accessedField(node);
    let [target] = node.kids;
    while (isClosureType(accessedField(target)?.type ?? node.type)) target = target.kids[Argument.First];
    if (field === null || !isCall(target, Known.Expression, 'Constant') || !this.isClosure(target.kids[Argument.First]))
      throw new NotUnderstood();
    return intrinsic('captured', node.type, [this.variable(this.closureOf(field.declaring), field)]).at(node);
  }

  /** Checks what a nested function is called on, and gives its closure if it has one. */
  private receiverOf({ operand: method, kids }: NodeOf<Op.Call | Op.MethodPointer | Op.Delegate>): Closure | null {
    if (method.isVirtual || (isClosureType(method.owner) && !isAsCompiled(method.declaring))) throw new NotUnderstood();
    if (method.isStatic || this.isMachine(kids[Instance.Receiver])) return null;
    if (!isClosureType(method.owner)) {
      // `this` may be waiting on the stack.
      if (method.declaring !== this.root.method.declaring || this.visit(kids[Instance.Receiver]).op !== Op.Local) throw new NotUnderstood();
      return null;
    }
    if (!this.isClosure(kids[Instance.Receiver])) throw new NotUnderstood();
    const closure = this.closures.get(method.declaring) ?? null;
    if (closure) this.unused.delete(closure);
    return closure;
  }

  private addRoutine(method: Method, parent: Routine | null): Routine {
    const routine = new Routine(this.importFunction(method), parent);
    for (const parameter of routine.body.parameters) {
      const { name } = method.parameters[parameter.index];
      const isTransparent = isTransparentIdentifier(name);
      parameter.name = (isGeneratedName(name) || isBasicTemporary(name)) && !isTransparent ? '' : name;
      if (isTransparent) this.root.features |= Feature.Queries;
    }
    if (routine.body.has(Feature.ExpressionTree)) this.root.features |= Feature.Queries;
    this.routines.push(routine);
    this.byMethod.set(method.definition, routine);
    return routine;
  }

  private lambda(node: NodeOf<Op.Delegate>): Node {
    const closure = this.receiverOf(node);
    const method = node.operand;
    const isClosedOverArgument = method.parameterTypes.length !== (node.type.invokeMethod ?? method).parameterTypes.length;
    if (isClosedOverArgument || this.isInside(this.byMethod.get(method.definition))) throw new NotUnderstood();
    const routine = this.addRoutine(method, this.current);
    routine.receiver = closure;
    const carried = [this.carriedInto.get(this.current), this.carriedAt?.get(this.statement)];
    if (carried[0] || carried[1]) this.carriedInto.set(routine, new Set(carried.flatMap((fields) => [...(fields ?? [])])));
    if (closure) routine.needed.add(closure);
    this.current.callees.add(routine);
    routine.node = new Node(Op.Lambda, node.type, routine.body, NO_KIDS).with(node.flags & Flag.Cached).at(node);
    return routine.node;
  }

  private isInside(routine: Routine | undefined): boolean {
    for (let outer: Routine | null = this.current; outer !== null; outer = outer.parent) if (outer === routine) return true;
    return false;
  }

  private localFunctionUse(node: NodeOf<Op.Call | Op.MethodPointer | Op.Delegate>): Node {
    const method = node.operand;
    const closure = this.receiverOf(node);
    const routine = this.byMethod.get(method.definition) ?? this.addLocalFunction(method);
    const { symbol } = routine;
    if (symbol === null) throw new NotUnderstood();
    if (closure) routine.needed.add(closure);
    this.current.callees.add(routine);
    node.operand = method.owner.member<Method>(symbol).instantiate(method.typeArguments);
    node.flags &= ~Flag.Virtual;
    if (node.op === Op.Delegate) node.kids = [constant(null, method.module.system.nullType)];
    else if (node.op === Op.Call) {
      const args = node.kids.slice(method.isStatic ? 0 : 1);
      const passed = args.splice(symbol.parameterTypes.length);
      if (!passed.every((argument) => this.isClosure(argument))) throw new NotUnderstood();
      node.kids = args.map((argument) => this.visit(argument));
    }
    return node;
  }

  private addLocalFunction(method: Method): Routine {
    const { owner, parameterTypes, typeArguments } = method;
    let count = parameterTypes.length;
    while (count > 0 && parameterTypes[count - 1].isByRef && isClosureType(parameterTypes[count - 1].element)) count--;
    // A local function's method repeats the type parameters of the functions around it, except those that its class already has.
    const outerArity = this.root.method.owner.args.length;
    const arityOf = (type: Type): number => type.withoutRef.args.length - outerArity;
    const enclosing = Math.max(this.root.method.typeArguments.length, arityOf(owner), ...parameterTypes.slice(count).map(arityOf));
    const inherited = enclosing - arityOf(owner);
    if (inherited > typeArguments.length) throw new NotUnderstood();
    const open = method.instantiate(TypeParameter.completed(method, typeArguments.slice(0, inherited)));
    const routine = this.addRoutine(open, this.current.symbol ? this.current.parent : this.current);
    routine.body.name = this.distinctName(localFunctionName(method) ?? '');
    routine.symbol = new LocalFunction(routine.body, routine.body.name, count, inherited);
    return routine;
  }

  private distinctName(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.routines.some(({ body }) => body.name === name); number++) name = `${wanted}${number}`;
    return name;
  }
}

/** The field in `Expression.Field(target, FieldInfo.GetFieldFromHandle(token))`. */
function accessedField(node: Node): Field | null {
  if (node.op !== Op.Call || node.kids.length !== 2 || !node.operand.is(Known.Expression, 'Field')) return null;
  const token = node.kids[Argument.Second].kids[Argument.First];
  return token?.op === Op.Token && token.operand instanceof Field ? token.operand : null;
}
