// Finds the shortest argument list that still binds to the method that the IL calls.

import { isUnspeakable } from '../../compiler/unspeakable.ts';
import {
  Annotation,
  type Annotations,
  annotationOf,
  inferAnnotations,
  Mark,
  memberAnnotation,
  NO_ANNOTATIONS,
  tupleLength,
} from '../../csharp/annotations.ts';
import { Form } from '../../csharp/operand.ts';
import type { Receiver } from '../../csharp/results.ts';
import { Kind, keywordCall, type Syntax, syntax } from '../../csharp/syntax.ts';
import { localFunctionOf } from '../../ir/closures.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { EMPTY } from '../../metadata/lists.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { argumentValue } from './argument-values.ts';
import { castTo, exactly, mayBeBoxedInVain, statically } from './casts.ts';
import { bindsToLocalFunction } from './closures/local-functions.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { defeatsInference, isDefaultArgument, paramsElements } from './implied-arguments.ts';
import { despitePriority } from './outranked.ts';
import { notePointers } from './references.ts';

export interface BoundArguments {
  /** The receiver that was given, or a cast of it. */
  readonly receiver: Receiver;
  readonly args: readonly Expr[];
  readonly written: readonly Syntax[];
  readonly withTypeArguments: boolean;
  /** Whether a `params` argument is written as its elements. */
  readonly isExpanded: boolean;
  /** The tuple names that the type arguments must keep if they are written. */
  readonly typeAnnotations: Annotations;
}

const NO_VALUES: readonly Expr[] = EMPTY;
/** With more arguments than this, longer spellings are not tried for one argument at a time. */
const MAX_TRIED_ARGUMENTS = 16;

/** One argument in its spellings, from the shortest to one that has exactly the parameter's type. */
class Argument {
  readonly shortest: Expr;
  private readonly type: Type;
  private readonly typed: Expr;
  private cachedExact: Expr | null = null;

  constructor(type: Type, typed: Expr) {
    this.type = type;
    this.typed = typed;
    this.shortest = typed.shortest;
  }

  exact(em: BodyEmitter): Expr {
    const { typed, type } = this;
    this.cachedExact ??= typed.refKind !== RefKind.None ? (typed.explicit?.() ?? typed) : named(exactly(em, typed, type.withoutRef), typed);
    return this.cachedExact;
  }

  /** A spelling between the shortest and the exact one, such as a lambda with parameter types; null if there is none. */
  middle(): Expr | null {
    return this.typed.refKind === RefKind.None ? (this.shortest.explicit?.() ?? (this.typed === this.shortest ? null : this.typed)) : null;
  }
}

function shortestForm(argument: Argument): Expr {
  return argument.shortest;
}

function named(expr: Expr, source: Expr): Expr {
  expr.argumentName = source.argumentName;
  return expr;
}

/** The shortest spellings of the values from `start` up to `end`. */
function shortestOf(values: readonly Expr[], start: number, end: number): readonly Expr[] {
  if (start >= end) return NO_VALUES;
  let shortest = end - start === values.length ? null : values.slice(start, end);
  for (let i = start; i < end; i++) {
    const { inner } = values[i];
    if (inner === null) continue;
    shortest ??= values.slice();
    shortest[i - start] = inner;
  }
  return shortest ?? values;
}

/** An argument list that can be tried against several receivers without being written twice. */
export class ArgumentList {
  private readonly em: BodyEmitter;
  private readonly method: Method;
  private readonly nodes: readonly Node[];
  private readonly order: readonly number[] | null;
  /** The fixed arguments, and then any elements of a `params` argument. */
  private readonly values: readonly Expr[];
  private readonly fixedCount: number;
  /** Null unless the `params` argument is written as its elements. */
  private readonly elementType: Type | null = null;
  /** How many arguments are left once the trailing ones that equal their defaults are dropped. */
  private readonly required: number;
  private readonly canWriteTypeArguments: boolean;
  private typeAnnotations = NO_ANNOTATIONS;
  private cachedArguments: readonly Argument[] | null = null;

  /** `order` gives the parameter of each argument where they are not in order. */
  constructor(em: BodyEmitter, method: Method, nodes: readonly Node[], receiver: Receiver, order: readonly number[] | null = null) {
    this.em = em;
    this.method = method;
    this.nodes = nodes;
    this.order = order;
    notePointers(em, method);
    const { parameterTypes: types, typeArguments } = method;
    this.canWriteTypeArguments = typeArguments.length > 0 && !typeArguments.some(isUnspeakable);
    const count = Math.min(nodes.length, types.length);
    const elements = count > 0 && count === types.length && order === null ? paramsElements(em, nodes[count - 1], method) : null;
    const fixedCount = elements === null ? count : count - 1;
    const values = new Array<Expr>(fixedCount);
    this.values = values;
    for (let i = 0; i < fixedCount; i++) {
      const node = nodes[i];
      const index = order === null ? i : order[i];
      if (node.op === Op.Lambda) this.nameTuples(node, index, receiver, values.slice(0, i));
      const value = argumentValue(em, node, method, index, receiver);
      values[i] = order !== null && isOutOfOrder(order, i) ? withName(value, method, index) : value;
    }
    if (elements !== null) {
      const collection = types[count - 1].withoutRef;
      const type =
        collection.kind === TypeKind.Array ? collection.element : (em.binder.iterationType(collection) ?? em.known(Known.Object));
      for (const element of elements) values.push(statically(em, em.typed(element, type)));
      this.elementType = type;
    }
    let required = fixedCount;
    if (values.length === fixedCount) while (required > 0 && this.isDroppable(required - 1, receiver)) required--;
    this.fixedCount = fixedCount;
    this.required = required;
  }

  /** The first argument, for use as the receiver of an extension call. */
  get first(): Expr {
    return this.values[0].shortest;
  }

  get exactFirst(): Expr {
    return this.arguments()[0].exact(this.em);
  }

  get hasFirst(): boolean {
    return this.fixedCount > 0;
  }

  /**
   * The shortest argument list that binds to the method, or null if none does. With `skip` 1, the first argument is the receiver of an
   * extension call.
   */
  bind(receiver: Receiver, skip = 0): BoundArguments | null {
    const { values, required } = this;
    const isExpanded = this.elementType !== null;
    const bound =
      (required < this.fixedCount ? this.asGiven(receiver, shortestOf(values, skip, required), isExpanded) : null) ??
      this.asGiven(receiver, shortestOf(values, skip, values.length), isExpanded) ??
      this.lengthened(receiver, this.arguments().slice(skip), isExpanded);
    if (bound !== null || !isExpanded) return bound;
    const list = this.unexpanded().slice(skip);
    return this.asGiven(receiver, list.map(shortestForm), false) ?? this.lengthened(receiver, list, false);
  }

  /** Every argument with its parameter's type, and the type arguments written out. */
  mostExplicit(receiver: Receiver): BoundArguments {
    const args = this.unexpanded().map((argument) => argument.exact(this.em));
    return this.result(receiver, args, this.canWriteTypeArguments, false);
  }

  private isDroppable(position: number, receiver: Receiver): boolean {
    const { em, method, order } = this;
    if (!isDefaultArgument(em, this.nodes[position], method, order === null ? position : order[position], this.values)) return false;
    const keepsOwnDefaults = !method.isVirtual || !(receiver instanceof Expr) || receiver.type === method.owner || method.owner.isInterface;
    return keepsOwnDefaults && em.context.settings.raises('arguments') && !em.isInTree && !(position === 0 && method.property);
  }

  /** Gives a lambda's parameters the tuple names that this call will supply. Those that it was compiled with may no longer apply. */
  private nameTuples({ operand: body, type }: NodeOf<Op.Lambda>, index: number, receiver: Receiver, earlier: readonly Expr[]): void {
    const { em, method } = this;
    const invoke = body.parameters.some((local) => tupleLength(local.type.withoutRef) > 0) ? type.invokeMethod : null;
    if (!invoke || !em.context.hasAnnotations(body.method.module)) return;
    const through = receiver instanceof Expr ? receiver : null;
    const inferred = inferAnnotations(
      method,
      earlier.map(({ shortest }, i) => shortest.type ?? this.parameterType(i)),
      earlier.map(({ shortest }) => shortest.annotation),
    );
    const delegate = memberAnnotation(method, through?.type ?? null, through?.annotation ?? null, inferred, index);
    for (const local of body.parameters) {
      const supplied = memberAnnotation(invoke, type, delegate, [], local.index)?.withoutNullability() ?? null;
      const compiled = annotationOf(body.method.parameters[local.index], local.type, body.method.definition);
      if (!supplied?.names || supplied.names.join() !== compiled?.names?.join()) continue;
      em.annotate(local, Annotation.of(Mark.None, supplied.names, []));
      this.typeAnnotations = inferred;
    }
  }

  private parameterType(position: number): Type {
    return this.method.parameterTypes[this.order?.[position] ?? position];
  }

  /** All the spellings of each argument. They are only made once the shortest ones have failed. */
  private arguments(): readonly Argument[] {
    const { elementType, fixedCount } = this;
    this.cachedArguments ??= this.values.map(
      (value, i) => new Argument(elementType && i >= fixedCount ? elementType : this.parameterType(i), value),
    );
    return this.cachedArguments;
  }

  private unexpanded(): readonly Argument[] {
    if (this.elementType === null) return this.arguments();
    const index = this.fixedCount;
    const { em, method, values } = this;
    const node = this.nodes[index];
    const elements = new Map(node.kids.map((kid, i) => [kid, values[index + i]]));
    const collection = em.reusing(elements, () => argumentValue(em, node, method, index));
    return [...this.arguments().slice(0, index), new Argument(this.parameterType(index), collection)];
  }

  private binds(receiver: Receiver, args: readonly Expr[], withTypeArguments: boolean, isExpanded: boolean): boolean {
    const { em, method } = this;
    if (!withTypeArguments && this.canWriteTypeArguments && defeatsInference(method, args)) return false;
    return method.isStatic && localFunctionOf(method)
      ? bindsToLocalFunction(em, method, args, withTypeArguments, isExpanded)
      : em.binder.bindsTo(em, receiver, method, args, withTypeArguments, isExpanded);
  }

  /** Binds exactly these arguments, adding type arguments if they are needed. */
  private asGiven(receiver: Receiver, args: readonly Expr[], isExpanded: boolean): BoundArguments | null {
    const withTypeArguments = !this.binds(receiver, args, false, isExpanded);
    if (withTypeArguments && !(this.canWriteTypeArguments && this.binds(receiver, args, true, isExpanded))) return null;
    return this.result(receiver, args, withTypeArguments, isExpanded);
  }

  /** Binds with longer spellings, for as few of the arguments as possible. */
  private lengthened(receiver: Receiver, list: readonly Argument[], isExpanded: boolean): BoundArguments | null {
    const { em } = this;
    const args = list.map(shortestForm);
    const binds = (withTypeArguments: boolean): boolean => this.binds(receiver, args, withTypeArguments, isExpanded);
    // One longer argument is usually enough.
    for (const isExact of [false, true]) {
      for (let i = 0; i < list.length; i++) {
        const longer = isExact ? list[i].exact(em) : list[i].middle();
        if (longer === null || longer === list[i].shortest) continue;
        args[i] = longer;
        if (binds(false)) return this.result(receiver, args, false, isExpanded);
        args[i] = list[i].shortest;
      }
      if (list.length > MAX_TRIED_ARGUMENTS) break;
    }
    for (let i = 0; i < list.length; i++) args[i] = list[i].exact(em);
    const withTypeArguments = !binds(false);
    if (withTypeArguments && !(this.canWriteTypeArguments && binds(true))) return null;
    for (let i = 0; i < list.length && list.length <= MAX_TRIED_ARGUMENTS; i++) {
      args[i] = list[i].shortest;
      if (!binds(withTypeArguments)) args[i] = list[i].exact(em);
    }
    return this.result(receiver, args, withTypeArguments, isExpanded);
  }

  private result(receiver: Receiver, args: readonly Expr[], withTypeArguments: boolean, isExpanded: boolean): BoundArguments {
    const { em, method } = this;
    const written = writtenArguments(em, args);
    if (method.isVarArg) written.push(variableArguments(em, this.nodes.slice(method.parameterTypes.length)));
    return { receiver, args, written, withTypeArguments, isExpanded, typeAnnotations: this.typeAnnotations };
  }
}

export function writtenArguments(em: BodyEmitter, args: readonly Expr[]): Syntax[] {
  const written = new Array<Syntax>(args.length);
  for (let i = 0; i < args.length; i++) {
    const { argumentName, syntax: value } = args[i];
    written[i] = argumentName === null ? value : syntax(Kind.Argument, [value], em.scope.identifier(argumentName));
  }
  return written;
}

function variableArguments(em: BodyEmitter, nodes: readonly Node[]): Syntax {
  return keywordCall(
    '__arglist',
    ...nodes.map((node) => (node.type.isByRef ? em.value(node, node.type) : em.typed(node, node.type).syntax)),
  );
}

/** Once one argument is out of its place, all from there on are named. */
function isOutOfOrder(order: readonly number[], position: number): boolean {
  return order.some((index, i) => i <= position && index !== i);
}

function withName(value: Expr, method: Method, index: number): Expr {
  const copy = value.spelled(value.syntax);
  copy.argumentName = method.parameters[index].name;
  const { inner, explicit } = value;
  copy.inner = inner && withName(inner, method, index);
  copy.explicit = explicit && (() => withName(explicit(), method, index));
  return copy;
}

/** Binds a call on a receiver, casting the receiver to the method's own type if need be. */
export function bindArguments(
  em: BodyEmitter,
  receiver: Receiver,
  method: Method,
  nodes: readonly Node[],
  order: readonly number[] | null = null,
): BoundArguments {
  return bindList(em, receiver, method, new ArgumentList(em, method, nodes, receiver, order));
}

export function bindList(em: BodyEmitter, receiver: Receiver, method: Method, list: ArgumentList): BoundArguments {
  const bound = list.bind(receiver);
  if (bound) return bound;
  const { owner } = method;
  const canCast =
    receiver instanceof Expr &&
    receiver.form !== Form.Base &&
    receiver.type !== owner &&
    !mayBeBoxedInVain(receiver, owner) &&
    !method.isConstructor &&
    !method.isMissing &&
    !isUnspeakable(owner);
  if (!canCast) return despitePriority(em, method, list.mostExplicit(receiver));
  const widened = castTo(em, receiver, owner);
  return list.bind(widened) ?? despitePriority(em, method, list.mostExplicit(receiver.type?.isValueType ? receiver : widened));
}
