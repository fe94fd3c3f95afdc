// Finds the shortest argument list that still binds to the method that the IL calls.

import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import type { Receiver } from '../../csharp/results.ts';
import { Kind, keyword, keywordCall, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { isCall } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { localFunctionOf } from '../../raise/closures/model.ts';
import { isReadOnlyReference } from '../../raise/temporaries/read-only.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, type Parameter, RefKind } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { Annotation, annotationOf, inferAnnotations, Mark, memberAnnotation } from '../annotations.ts';
import { isUnspeakable } from '../file-scope.ts';
import { bindsToLocalFunction } from './closures/local-functions.ts';
import { castTo, exactly, statically } from './conversions.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { unsafeCall } from './intrinsics.ts';
import { integerOf } from './literals.ts';
import { reference } from './places.ts';

export interface BoundArguments {
  /** The one given, or a cast of it. */
  readonly receiver: Receiver;
  readonly args: readonly Expr[];
  readonly written: readonly Syntax[];
  readonly withTypeArguments: boolean;
  /** Whether a `params` argument is written as its elements. */
  readonly isExpanded: boolean;
  /** The tuple names that the type arguments must keep if they are written. */
  readonly typeAnnotations: readonly (Annotation | null)[];
}

const NO_ANNOTATIONS: readonly (Annotation | null)[] = [];

/** One argument in its spellings, from the shortest to one that has exactly the parameter's type. */
class Argument {
  readonly node: Node;
  readonly type: Type;
  readonly shortest: Expr;
  private readonly typed: Expr;
  private cachedExact: Expr | null = null;

  constructor(node: Node, type: Type, typed: Expr) {
    this.node = node;
    this.type = type;
    this.typed = typed;
    this.shortest = typed.inner ?? typed;
  }

  exact(em: BodyEmitter): Expr {
    const { typed, type } = this;
    this.cachedExact ??= typed.refKind !== RefKind.None ? (typed.explicit?.() ?? typed) : named(exactly(em, typed, type.withoutRef), typed);
    return this.cachedExact;
  }

  /** Those between the shortest and the exact one. */
  middle(): Expr | null {
    return this.typed.refKind === RefKind.None ? (this.shortest.explicit?.() ?? (this.typed === this.shortest ? null : this.typed)) : null;
  }
}

function named(expr: Expr, source: Expr): Expr {
  expr.argumentName = source.argumentName;
  return expr;
}

function withModifier(expr: Expr, word: string, refKind: RefKind): Expr {
  const modified = expr.spelled(prefix(word, expr.syntax));
  modified.refKind = refKind;
  if (modified.form === Form.Dynamic) modified.form = Form.Value;
  return modified;
}

function outArgument(em: BodyEmitter, node: Node, type: Type, method: Method, index: number, receiver: Receiver): Expr {
  const place = node.op === Op.AddressOf ? node.kids[0] : node;
  if (place.op !== Op.Discard && !place.has(Flag.Declares)) return withModifier(reference(em, node, type), 'out', RefKind.Out);
  const through = receiver instanceof Expr ? receiver : null;
  const mayBeAnnotated = place.op === Op.Local && (through?.annotation || em.context.hasAnnotations(method.module));
  const annotation = mayBeAnnotated
    ? (memberAnnotation(method, through?.type ?? null, through?.annotation ?? null, [], index)?.withoutNullability() ?? null)
    : null;
  if (place.op === Op.Local) em.annotations.set(place.local, annotation);
  const variable = place.op === Op.Local ? em.variableName(place.local) : keyword('_');
  const isBare = place.op === Op.Discard && !em.isVariableName('_');
  const inferred = withModifier(
    new Expr(isBare ? variable : syntax(Kind.Declaration, [keyword('var'), variable]), null, Form.OutVariable),
    'out',
    RefKind.Out,
  );
  if (!isUnspeakable(type))
    inferred.explicit = () =>
      withModifier(new Expr(syntax(Kind.Declaration, [em.scope.type(type, annotation), variable]), type), 'out', RefKind.Out);
  return inferred;
}

/** An argument with its `ref`, `out` or `in`. */
export function argumentValue(em: BodyEmitter, node: Node, method: Method, index: number, receiver: Receiver = null): Expr {
  const type = method.parameterTypes[index];
  if (!type.isByRef) {
    const value = statically(em, em.typed(node, type));
    return node.op === Op.Const && value.type?.known === Known.String ? withNameOf(em, value, method.parameters[index]) : value;
  }
  // A handler is passed without its `ref`.
  if (node.op === Op.Interpolated) return em.expression(node);
  const { refKind } = method.parameters[index];
  if (refKind === RefKind.Out) return outArgument(em, node, type.element, method, index, receiver);
  if (node.has(Flag.Temporary) && node.op === Op.AddressOf && refKind !== RefKind.Ref) return em.typed(node.kids[0], type.element);
  const variable = reference(em, node, type.element);
  if (refKind === RefKind.In || (refKind === RefKind.RefReadOnly && isReadOnlyReference(node, em.body)))
    return withModifier(variable, 'in', RefKind.In);
  const isReadOnly = isReadOnlyReference(node, em.body) && variable.syntax.kind !== Kind.Invoke;
  return withModifier(
    isReadOnly ? variable.spelled(unsafeCall(em, 'AsRef', [], [prefix('in', variable.syntax)])) : variable,
    'ref',
    RefKind.Ref,
  );
}

/** A parameter's name, passed where a method asks for one, was a `nameof`. */
function withNameOf(em: BodyEmitter, value: Expr, parameter: Parameter): Expr {
  if (parameter.name !== 'paramName' || em.version < LanguageVersion.CSharp6) return value;
  for (let body: typeof em.body | null = em.body; body !== null; body = body.parent) {
    const local = body.parameters.find(({ name }) => name === value.constant);
    if (local && em.scope.identifier(local.name).endsWith(local.name)) return value.spelled(keywordCall('nameof', em.variableName(local)));
  }
  return value;
}

const CALLER_INFO = /^System\.Runtime\.CompilerServices\.Caller\w+Attribute$/;

/** Whether the compiler would pass just this if the argument were left out. */
function isDefaultArgument(
  em: BodyEmitter,
  node: Node,
  parameter: Parameter,
  type: Type,
  earlier: readonly Argument[],
  method: Method,
): boolean {
  if (!parameter.isOptional) return false;
  const callerInfo = parameter.attributes.find(({ typeName }) => CALLER_INFO.test(typeName));
  if (callerInfo) {
    if (node.op !== Op.Const || typeof node.value !== 'string') return false;
    const caller = em.body.outermost.method;
    if (callerInfo.typeName.endsWith('MemberNameAttribute'))
      return !caller.name.includes('.') && !caller.name.includes('<') && node.value === (caller.association ?? caller).name;
    const source = callerInfo.typeName.endsWith('ArgumentExpressionAttribute')
      ? earlier[method.parameters.findIndex(({ name }) => name === callerInfo.firstString)]
      : undefined;
    return source?.shortest.syntax.kind === Kind.Name && source.shortest.syntax.text === node.value;
  }
  const expected = parameter.constant;
  const passed = node.op === Op.AddressOf && node.has(Flag.Temporary) ? node.kids[0] : node;
  if (expected === undefined) return false;
  if (expected === null)
    return passed.op === Op.Default || (passed.op === Op.Const && passed.value === null) || (type.isPointer && integerOf(passed) === 0n);
  const value = isCall(passed, Known.Nullable, '.ctor') ? passed.kids[0] : passed;
  if (value.op !== Op.Const || value.value === null || stackKind(type.withoutRef.withoutNullable) !== stackKind(value.type)) return false;
  if (typeof expected === 'string' || stackKind(value.type) >= StackKind.Float) return Object.is(value.value, expected);
  const bits = stackKind(value.type) === StackKind.Int64 ? 64 : 32;
  return BigInt.asIntN(bits, BigInt(expected)) === integerOf(value);
}

/** The elements of a last argument that the compiler would build for a `params` parameter. */
function paramsElements(em: BodyEmitter, node: Node, method: Method): readonly Node[] | null {
  const isEmptyArray = !em.isInTree && isCall(node, Known.Array, 'Empty');
  const isBuilt =
    node.op === Op.ArrayLiteral ||
    isEmptyArray ||
    (node.op === Op.Collection && !node.kids.some(({ op }) => op === Op.Spread)) ||
    node.op === Op.Default;
  const last = method.parameterTypes.length - 1;
  if (
    !isBuilt ||
    node.type !== method.parameterTypes[last].withoutRef ||
    !method.parameters[last].isParams ||
    !em.context.settings.raises('params')
  )
    return null;
  if (node.op === Op.Default) return node.type.def?.isByRefLike ? [] : null;
  if (node.op === Op.Collection) return node.has(Flag.Params) || node.type.def?.isByRefLike ? node.kids : null;
  return isEmptyArray || em.isInTree || node.kids.length > 0 ? node.kids : null;
}

/** An argument list that can be tried against several receivers without being written twice. */
export class ArgumentList {
  private readonly em: BodyEmitter;
  private readonly method: Method;
  private readonly nodes: readonly Node[];
  /** The arguments before any `params` elements. */
  private readonly fixed: Argument[] = [];
  private readonly elements: Argument[] | null = null;
  /** How many are left once those equal to their defaults are dropped. */
  private readonly required: number;
  private typeAnnotations: readonly (Annotation | null)[] = NO_ANNOTATIONS;

  /** `order` gives the parameter of each argument where they are not in order. */
  constructor(em: BodyEmitter, method: Method, nodes: readonly Node[], receiver: Receiver, order: readonly number[] | null = null) {
    this.em = em;
    this.method = method;
    this.nodes = nodes;
    const types = method.parameterTypes;
    const count = Math.min(nodes.length, types.length);
    const elements = count > 0 && count === types.length && order === null ? paramsElements(em, nodes[count - 1], method) : null;
    for (let i = 0; i < (elements ? count - 1 : count); i++) {
      const index = order ? order[i] : i;
      if (nodes[i].op === Op.Lambda) this.nameTuples(nodes[i], index, receiver);
      const value = argumentValue(em, nodes[i], method, index, receiver);
      const isNamed = order?.some((other, j) => j <= i && other !== j) === true;
      this.fixed.push(new Argument(nodes[i], types[index], isNamed ? withName(value, method, index) : value));
    }
    if (elements) {
      const collection = types[count - 1].withoutRef;
      const type =
        collection.kind === TypeKind.Array ? collection.element : (em.binder.iterationType(collection) ?? em.known(Known.Object));
      this.elements = elements.map((element) => new Argument(element, type, statically(em, em.typed(element, type))));
    }
    let required = this.fixed.length;
    if (em.context.settings.raises('arguments') && !em.isInTree && !this.elements?.length) {
      const isDroppable = (i: number): boolean =>
        isDefaultArgument(em, nodes[i], method.parameters[order ? order[i] : i], this.fixed[i].type, this.fixed, method);
      const keepsOwnDefaults =
        !method.isVirtual || !(receiver instanceof Expr) || receiver.type === method.owner || method.owner.isInterface;
      while (keepsOwnDefaults && required > 0 && isDroppable(required - 1) && !(required === 1 && method.property)) required--;
    }
    this.required = required;
  }

  /** The first argument, for use as the receiver of an extension call. */
  get first(): Expr {
    return this.fixed[0].shortest;
  }

  get exactFirst(): Expr {
    return this.fixed[0].exact(this.em);
  }

  get hasFirst(): boolean {
    return this.fixed.length > 0;
  }

  /** Null if nothing binds. With `skip` 1 the first argument is the receiver. */
  bind(receiver: Receiver, skip = 0): BoundArguments | null {
    const { fixed, elements, required } = this;
    const isExpanded = elements !== null;
    if (required < fixed.length) {
      const short = this.search(receiver, fixed.slice(skip, Math.max(required, skip)), isExpanded, false);
      if (short) return short;
    }
    const all = skip === 0 && !elements ? fixed : [...fixed.slice(skip), ...(elements ?? [])];
    return (
      this.search(receiver, all, isExpanded, true) ??
      (isExpanded ? this.search(receiver, this.unexpanded().slice(skip), false, true) : null)
    );
  }

  /** Every argument with its parameter's type, and the type arguments written out. */
  mostExplicit(receiver: Receiver): BoundArguments {
    const args = this.unexpanded().map((argument) => (this.method.isMissing ? argument.shortest : argument.exact(this.em)));
    return this.result(receiver, args, this.canWriteTypeArguments(), false);
  }

  /** A lambda's parameters have the tuple names that it was compiled with only if the call still supplies them. */
  private nameTuples({ body, type }: Node, index: number, receiver: Receiver): void {
    const { em, method, fixed } = this;
    const invoke = type.invokeMethod;
    if (!invoke || !body.parameters.some((local) => local.type.args.length > 0) || !em.context.hasAnnotations(body.method.module)) return;
    const through = receiver instanceof Expr ? receiver : null;
    const inferred = inferAnnotations(
      method,
      fixed.map((argument) => argument.shortest.type ?? argument.type),
      fixed.map((argument) => argument.shortest.annotation),
    );
    const delegate = memberAnnotation(method, through?.type ?? null, through?.annotation ?? null, inferred, index);
    for (const local of body.parameters) {
      const supplied = memberAnnotation(invoke, type, delegate, [], local.index)?.withoutNullability() ?? null;
      const compiled = annotationOf(body.method.parameters[local.index], local.type, body.method.definition);
      if (!supplied?.names || supplied.names.join() !== compiled?.names?.join()) continue;
      em.annotations.set(local, Annotation.of(Mark.None, supplied.names, []));
      this.typeAnnotations = inferred;
    }
  }

  private unexpanded(): Argument[] {
    if (this.elements === null) return this.fixed;
    const index = this.fixed.length;
    return [
      ...this.fixed,
      new Argument(this.nodes[index], this.method.parameterTypes[index], argumentValue(this.em, this.nodes[index], this.method, index)),
    ];
  }

  private canWriteTypeArguments(): boolean {
    const { typeArguments } = this.method;
    return typeArguments.length > 0 && !typeArguments.some(isUnspeakable);
  }

  private search(receiver: Receiver, list: readonly Argument[], isExpanded: boolean, mayCast: boolean): BoundArguments | null {
    const { em, method } = this;
    const args = list.map((argument) => argument.shortest);
    const binds = (withTypeArguments: boolean): boolean =>
      localFunctionOf(method)
        ? bindsToLocalFunction(em, method, args, withTypeArguments, isExpanded)
        : em.binder.bindsTo(em, receiver, method, args, withTypeArguments, isExpanded);
    if (binds(false)) return this.result(receiver, args, false, isExpanded);
    const isGeneric = this.canWriteTypeArguments();
    if (isGeneric && binds(true)) return this.result(receiver, args, true, isExpanded);
    if (!mayCast) return null;
    // One longer argument is usually enough.
    for (const isExact of [false, true]) {
      for (let i = 0; i < list.length; i++) {
        const longer = isExact ? list[i].exact(em) : list[i].middle();
        if (longer === null || longer === list[i].shortest) continue;
        args[i] = longer;
        if (binds(false)) return this.result(receiver, args, false, isExpanded);
        args[i] = list[i].shortest;
      }
      if (list.length > 16) break;
    }
    for (let i = 0; i < list.length; i++) args[i] = list[i].exact(em);
    const withTypeArguments = !binds(false);
    if (withTypeArguments && !(isGeneric && binds(true))) return null;
    for (let i = 0; i < list.length && list.length <= 16; i++) {
      args[i] = list[i].shortest;
      if (!binds(withTypeArguments)) args[i] = list[i].exact(em);
    }
    return this.result(receiver, args, withTypeArguments, isExpanded);
  }

  private result(receiver: Receiver, args: readonly Expr[], withTypeArguments: boolean, isExpanded: boolean): BoundArguments {
    const { em, method, nodes } = this;
    const written = args.map((arg) =>
      arg.argumentName === null ? arg.syntax : syntax(Kind.Argument, [arg.syntax], em.scope.identifier(arg.argumentName)),
    );
    if (method.isVarArg)
      written.push(keywordCall('__arglist', ...nodes.slice(method.parameterTypes.length).map((node) => em.value(node, node.type))));
    for (let i = 0; i < args.length; i++) if (args[i].type?.isPointer) em.scope.usedUnsafe = true;
    return { receiver, args, written, withTypeArguments, isExpanded, typeAnnotations: this.typeAnnotations };
  }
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
    !method.isConstructor &&
    !method.isMissing &&
    !isUnspeakable(owner);
  if (!canCast) return list.mostExplicit(receiver);
  const widened = castTo(em, receiver, owner);
  return list.bind(widened) ?? list.mostExplicit(receiver.type?.isValueType ? receiver : widened);
}
