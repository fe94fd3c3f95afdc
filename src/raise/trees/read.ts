// Turns nested factory calls into the lambda that the compiler made them from.
//
//   Lambda<Func<P, bool>>(GreaterThan(Property(p, get_Weight), Constant(3, typeof(int))), [p])    =>    p => p.Weight > 3

import { isTransparentIdentifier } from '../../compiler/names/members.ts';
import type { Binder } from '../../csharp/binder.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import type { Operand } from '../../csharp/operand.ts';
import { isComparison, Operator, operatorByMethodName } from '../../csharp/operators.ts';
import type { Receiver, Site } from '../../csharp/results.ts';
import { isUncertain } from '../../csharp/type-facts.ts';
import { Body, Local, LocalKind } from '../../ir/body.ts';
import { addressOf, assign, constant, load, statement } from '../../ir/build.ts';
import { capturedInTree } from '../../ir/closures.ts';
import { assignedVariable, expectOp, variableOf } from '../../ir/expect.ts';
import { call } from '../../ir/import/members.ts';
import { int32Of, isNull, isVariable } from '../../ir/match.ts';
import { Flag, NO_KIDS, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Assign, Unary } from '../../ir/parts.ts';
import {
  Checking,
  constantOf,
  factoryKind,
  inTree,
  isLambdaFactory,
  operandOf,
  operationOf,
  passesAs,
  refuse,
  typeIn,
} from '../../ir/trees.ts';
import { GenericParamFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Method, RefKind } from '../../symbols/members.ts';
import { sameTypes, type Type, TypeKind } from '../../symbols/type.ts';
import { type ConvertStep, Written } from '../../trees/conversions.ts';
import { operatorOfKind, type TreeKind } from '../../trees/kinds.ts';
import { type Converted, withCasts } from './casts.ts';
import { fieldIn, memberIn, methodIn, monoNull, readConstant } from './constants.ts';
import { readOperator } from './operators.ts';

function isParameterName(name: string): boolean {
  return /^[\p{L}\p{Nl}_][\p{L}\p{Nl}\p{Nd}\p{Pc}\p{Mn}\p{Mc}]*$/u.test(name);
}

function listIn(node: Node): Node[] {
  return node.op === Op.ArrayLiteral ? node.kids : refuse();
}

/** The list that a factory takes last, through its overload for an array. */
function lastList({ operand: method, lastKid }: NodeOf<Op.Call>): Node[] {
  return method.parameterTypes.at(-1)?.kind === TypeKind.Array ? listIn(lastKid) : refuse();
}

export class TreeReader implements Site {
  private readonly binder: Binder;
  /**
   * The calls name members by token, which only a compiler can do. They are then accepted even in the form that another compiler gives
   * the same nodes.
   */
  private readonly namesMembers: boolean;
  private body: Body;
  /** For the variable of each parameter node in scope, the parameter. */
  private readonly parameters = new Map<Local, Local>();

  constructor(body: Body, binder: Binder, namesMembers: boolean) {
    this.namesMembers = namesMembers;
    this.body = body;
    this.binder = binder;
  }

  get currentType(): Site['currentType'] {
    return this.body.outermost.method.declaring;
  }

  extensionScopes(): readonly (readonly string[])[] {
    return [];
  }

  /** Reads a call of `Expression.Lambda` as a lambda whose type is the expression tree's. */
  lambda(factory: Node): Node {
    if (!isLambdaFactory(factory)) refuse();
    const invoke = factory.operand.typeArguments[0]?.invokeMethod ?? null;
    const outer = this.body;
    const body = new Body(outer.method);
    body.parent = outer;
    this.body = body;
    this.declare(factory.kids[Argument.Second].kids);
    const value = this.value(factory.kids[Argument.First]);
    for (const store of factory.kids[Argument.Second].kids) this.parameters.delete(assignedVariable(store));
    this.body = outer;
    body.resultType = invoke?.returnType ?? (factory.operand.typeArguments[0]?.def?.isMissing ? value.type : refuse());
    const types = body.parameters.map(({ type }) => type);
    if (invoke && !sameTypes(types, invoke.parameterTypes)) refuse();
    const isVoid = body.resultType.known === Known.Void;
    if (isVoid ? !isStatement(value) : !passesAs(this.binder, value.type, body.resultType)) refuse();
    body.root.kids.push(isVoid ? value : statement(Op.Return, [value]).at(factory));
    return new Node(Op.Lambda, factory.type, body, [body.root]).at(factory);
  }

  private declare(stores: readonly Node[]): void {
    const { parameters } = this.body;
    for (const { kids } of stores) {
      const [type, name] = kids[Assign.Value].kids;
      const parameter = new Local(LocalKind.Parameter, typeIn(type), parameters.length);
      parameter.name = name?.op === Op.Const && typeof name.operand === 'string' ? name.operand : refuse();
      const isRepeated = parameter.name !== '_' && parameters.some((other) => other.name === parameter.name);
      if (!(isParameterName(parameter.name) || isTransparentIdentifier(parameter.name)) || isRepeated || parameter.type.isByRef) refuse();
      parameters.push(parameter);
      this.parameters.set(variableOf(kids[Assign.Place]), parameter);
    }
  }

  private parameter(node: NodeOf<Op.Local>): Node {
    const parameter = this.parameters.get(node.operand) ?? refuse();
    for (let body: Body | null = this.body; body !== null; body = body.parent) {
      if (body.parameters.some((other) => other !== parameter && other.name === parameter.name)) refuse();
      if (body.parameters.includes(parameter)) break;
    }
    return load(parameter).at(node);
  }

  private value(factory: Node, written = Written.Implicitly): Node {
    const value = withCasts(this.binder, this.converted(factory), written);
    return value.offset < 0 ? value.at(factory) : value;
  }

  /** Reads a value that must be usable as `type` as it is. Any conversion other than a reference conversion would be a node of its own. */
  private valueAs(factory: Node, type: Type): Node {
    const value = this.value(factory);
    return passesAs(this.binder, value.type, type) ? value : refuse();
  }

  private converted(factory: Node): Converted {
    const steps: ConvertStep[] = [];
    let node = factory;
    let kind = factoryKind(node);
    for (; kind === 'Convert' || kind === 'ConvertChecked'; kind = factoryKind(node)) {
      steps.push({
        type: typeIn(node.kids[Argument.Second]),
        method: node.kids.length > 2 ? methodIn(node.kids[Argument.Third]) : null,
        isChecked: kind !== 'Convert',
      });
      node = node.kids[Argument.First];
    }
    steps.reverse();
    if (kind === null) return { value: node.op === Op.Local ? this.parameter(node) : (capturedInTree(node) ?? refuse()).at(node), steps };
    const read = this.unconverted(node, kind, steps);
    read.value.at(node);
    return read;
  }

  private unconverted(node: Node, kind: TreeKind, steps: readonly ConvertStep[]): Converted {
    const operator = operatorOfKind(kind);
    if (operator !== null) return this.operator(node, kind, operator, steps);
    const isGroup =
      kind === 'Call' &&
      steps.length > 0 &&
      factoryKind(node.kids[Argument.First]) === 'Constant' &&
      memberIn(node.kids[Argument.First].kids[Argument.First]) !== null;
    return isGroup
      ? { value: this.methodGroup(node, steps[0].type), steps: steps.slice(1) }
      : { value: this.plain(expectOp(node, Op.Call), kind), steps };
  }

  private operator({ kids, lastKid }: Node, kind: TreeKind, operator: Operator, steps: readonly ConvertStep[]): Converted {
    const arity = operator >= Operator.Plus ? 1 : 2;
    const method = kids.length > arity ? methodIn(lastKid) : null;
    if (method !== null && (isComparison(operator) ? int32Of(kids[Argument.Third]) !== 0 : kids.length > arity + 1)) refuse();
    return readOperator(this.binder, { kind, method, operands: kids.slice(0, arity).map((kid) => this.converted(kid)), steps });
  }

  private plain(factory: NodeOf<Op.Call>, kind: TreeKind): Node {
    const { kids } = factory;
    switch (kind) {
      case 'Constant':
        return (this.namesMembers && monoNull(factory)) || readConstant(factory);
      case 'Lambda': {
        const lambda = this.lambda(factory);
        lambda.type = factory.operand.typeArguments[0];
        return inTree({ form: 'function' }, lambda.type, [lambda]);
      }
      case 'Quote':
        return this.lambda(kids[Argument.First]);
      case 'Conditional':
        return this.conditional(factory);
      case 'Coalesce':
        return this.coalesce(factory);
      case 'TypeIs':
      case 'TypeAs':
        return this.typeTest(this.value(kids[Argument.First]), typeIn(kids[Argument.Second]), kind === 'TypeIs');
      case 'MemberAccess':
        return kids.length === 2
          ? this.member(memberIn(kids[Argument.Second]) ?? refuse(), isNull(kids[Argument.First]) ? null : this.value(kids[Argument.First]))
          : refuse();
      case 'Call': {
        // Mono's compiler passes a few arguments without an array.
        const args = kids[Argument.Third]?.op === Op.ArrayLiteral ? lastList(factory) : kids.slice(2);
        return this.call(
          methodIn(kids[Argument.Second] ?? refuse()),
          isNull(kids[Argument.First]) ? null : this.value(kids[Argument.First]),
          args,
        );
      }
      case 'Invoke': {
        const target = this.value(kids[Argument.First]);
        return this.invocation(target.type.invokeMethod ?? refuse(), target, lastList(factory));
      }
      case 'ArrayIndex':
        return this.element(
          this.value(kids[Argument.First]),
          kids[Argument.Second].op === Op.ArrayLiteral ? lastList(factory) : [kids[Argument.Second]],
        );
      case 'ArrayLength': {
        const array = this.value(kids[Argument.First]);
        return array.type.kind === TypeKind.Array && array.type.rank === 0
          ? new Node(Op.Length, this.known(Known.Int32), null, [array])
          : refuse();
      }
      case 'NewArrayInit': {
        const element = typeIn(kids[Argument.First]);
        return new Node(
          Op.ArrayLiteral,
          element.arrayOf(),
          null,
          lastList(factory).map((item) => this.valueAs(item, element)),
        );
      }
      case 'NewArrayBounds': {
        const sizes = lastList(factory).map((size) => this.asIndex(this.value(size)));
        return sizes.length > 0
          ? new Node(Op.NewArray, typeIn(kids[Argument.First]).arrayOf(sizes.length > 1 ? sizes.length : 0), null, sizes)
          : refuse();
      }
      case 'New':
        return this.creation(factory);
      case 'MemberInit':
      case 'ListInit':
        return factoryKind(kids[Argument.First]) === 'New' && kids.length === 2
          ? this.initializer(this.creation(kids[Argument.First]), factory)
          : refuse();
      default:
        return refuse();
    }
  }

  private known(known: Known): Type {
    return this.binder.system.type(known);
  }

  private conditional({ kids }: Node): Node {
    if (kids.length !== 3) refuse();
    const test = this.valueAs(kids[Argument.First], this.known(Known.Boolean));
    const [a, b] = kids.slice(1).map((arm) => this.value(arm, Written.AsArm));
    if (constantOf(test) !== undefined || a.type !== b.type || a.type.known === Known.Void) refuse();
    return inTree({ form: 'conditional' }, a.type, [test, a, b]);
  }

  private coalesce({ kids }: Node): Node {
    const { binder } = this;
    const [left, right] = kids.slice(0, 2).map((kid) => this.value(kid));
    const isKnown = !isUncertain(left.type) && !isUncertain(right.type);
    const type = binder.coalesceType(operandOf(left), operandOf(right)) ?? (isKnown ? refuse() : right.type);
    // A user-defined conversion of the left side is passed as a lambda.
    const converts = binder.implicitTypeConversion(left.type.withoutNullable, type).kind === ConversionKind.UserDefined;
    if (!passesAs(binder, right.type, type) || (isKnown && converts !== kids.length > 2)) refuse();
    return inTree({ form: 'coalesce' }, type, [left, right]);
  }

  private typeTest(value: Node, tested: Type, isTest: boolean): Node {
    if (isTest) return inTree({ form: 'is', tested }, this.known(Known.Boolean), [value]);
    const { kind } = this.binder.explicitTypeConversion(value.type, tested);
    const isRelated = kind !== ConversionKind.None && kind !== ConversionKind.UserDefined;
    if (!isRelated && !value.type.isOpen && !tested.isOpen && !isUncertain(value.type) && !isUncertain(tested)) refuse();
    return tested.isReferenceType || tested.known === Known.Nullable ? inTree({ form: 'as', tested }, tested, [value]) : refuse();
  }

  private element(array: Node, indexes: readonly Node[]): Node {
    const { type } = array;
    if (type.kind !== TypeKind.Array || Math.max(type.rank, 1) !== indexes.length) refuse();
    const kids = indexes.map((factory) => {
      const index = this.valueAs(factory, this.known(Known.Int32));
      const cast = operationOf(index);
      // The compiler narrows an index itself.
      const isNarrowed =
        cast?.form === 'cast' && cast.asCast === Checking.On && WIDE_INDEXES.includes(index.kids[Unary.Operand].type.known);
      return isNarrowed ? this.asIndex(index.kids[Unary.Operand]) : index;
    });
    return new Node(Op.Element, type.element, null, [array, ...kids]);
  }

  /** IL shows that an index or size is a `uint` by widening it. */
  private asIndex(value: Node): Node {
    return value.type.known === Known.UInt32 ? new Node(Op.Convert, this.known(Known.UIntPtr), null, [value]).with(Flag.Unsigned) : value;
  }

  private member(member: Field | Method, target: Node | null): Node {
    if ((target === null) !== member.isStatic && !member.isMissing) refuse();
    const kids = target ? [target] : NO_KIDS;
    if (member instanceof Field) return new Node(Op.Field, member.type, member, kids);
    if (member.is(Known.Array, 'get_Length') && target?.type.kind === TypeKind.Array && target.type.rank === 0) refuse();
    const access = call(member, kids, target ? Flag.Virtual : 0, null);
    return access.op === Op.Property && member.parameterTypes.length === 0 ? access : refuse();
  }

  private call(method: Method, target: Node | null, factories: readonly Node[]): Node {
    const invocation = this.invocation(method, target, factories);
    return method.name === 'Invoke' && method.owner.isDelegate ? inTree({ form: 'invoke' }, invocation.type, [invocation]) : invocation;
  }

  private invocation(method: Method, target: Node | null, factories: readonly Node[]): Node {
    const args = this.arguments(method, factories);
    const node = call(method, target ? [target, ...args] : args, target ? Flag.Virtual : 0, null);
    if (node.op === Op.Property ? args.length === 0 : node.op !== Op.Call) refuse();
    const operator = method.isSpecialName ? operatorByMethodName(method.name)?.operator : undefined;
    if (operator === undefined) this.checkBinding(target ? operandOf(target) : method.owner, method, args);
    else if (operator !== Operator.True && this.binder.explicitTypeConversion(args[0].type, node.type).kind !== ConversionKind.Span)
      refuse();
    return node;
  }

  private arguments(method: Method, factories: readonly Node[]): Node[] {
    if (factories.length !== method.parameterTypes.length) refuse();
    return factories.map((factory, i) => {
      const type = method.parameterTypes[i];
      const value = this.valueAs(factory, type.withoutRef);
      if (!type.isByRef) return value;
      const { refKind } = method.parameters[i];
      const isPlace = refKind !== RefKind.In && isVariable(value);
      return isPlace ? addressOf(value) : refKind >= RefKind.In ? addressOf(value).with(Flag.Temporary) : refuse();
    });
  }

  /** A cast would show in the tree, so the arguments must pick the method with the types that they have. */
  private checkBinding(receiver: Receiver, method: Method, args: readonly Node[]): void {
    const operands = args.map((arg, i): Operand => {
      const operand = operandOf(arg);
      if (arg.op === Op.AddressOf && !arg.has(Flag.Temporary))
        operand.refKind = method.parameters[i].refKind === RefKind.Out ? RefKind.Out : RefKind.Ref;
      return operand;
    });
    if (this.binder.bindsTo(this, receiver, method, operands, method.typeArguments.length > 0)) return;
    const types = [method.owner, ...method.parameterTypes, ...args.map(({ type }) => type)];
    if (!types.some(isUncertain) && !(receiver !== null && 'form' in receiver && receiver.type && isUncertain(receiver.type))) refuse();
  }

  /** `Call(Constant(method), CreateDelegate, [Constant(typeof(D)), target])` */
  private methodGroup({ kids }: Node, type: Type): Node {
    const method = methodIn(kids[Argument.First].kids[Argument.First]);
    const [delegate, factory] = listIn(kids[Argument.Third]);
    if (!methodIn(kids[Argument.Second]).is(Known.MethodInfo, 'CreateDelegate') || !factory || typeIn(readConstant(delegate)) !== type)
      refuse();
    let target = this.value(factory);
    const [boxed] = target.kids;
    if (constantOf(target) === null) target = constant(null, this.binder.system.nullType);
    else if (operationOf(target)?.form === 'cast' && !boxed.type.isReferenceType)
      target = new Node(Op.Box, target.type, boxed.type, [boxed]);
    const group = new Node(Op.Delegate, type, method, [target]).with(method.isStatic ? 0 : Flag.Virtual);
    return inTree({ form: 'function' }, type, [group]);
  }

  private creation({ kids }: Node): Node {
    if (kids[Argument.First].op === Op.TypeOf) {
      const type = typeIn(kids[Argument.First]);
      const made = type.isValueType ? undefined : type.def?.methodsNamed('.ctor').find(({ parameterTypes }) => parameterTypes.length === 0);
      if (made) return this.construction(type.member(made), []);
      if (type.parameter && !(type.parameter.flags & (GenericParamFlags.DefaultConstructor | GenericParamFlags.ValueType))) refuse();
      return (type.isValueType && type.code === Known.None) || type.code > Known.Decimal || type.parameter || type.def?.isMissing
        ? inTree({ form: 'new' }, type)
        : refuse();
    }
    const method = methodIn(kids[Argument.First]);
    const isAnonymous = /Anon(ymous)?Type/.test(method.declaring.name);
    if (kids.length > 2 !== isAnonymous && method.parameterTypes.length > 0) refuse();
    return this.construction(method, kids.length > 1 ? listIn(kids[Argument.Second]) : []);
  }

  private construction(method: Method, factories: readonly Node[]): Node {
    const args = this.arguments(method, factories);
    if (method.declaring.isAbstract) refuse();
    this.checkBinding(null, method, args);
    const { owner } = method;
    return owner.known === Known.Nullable ? inTree({ form: 'new' }, owner, args) : new Node(Op.New, owner, method, args);
  }

  private initializer(target: Node, factory: NodeOf<Op.Call>): Node {
    const current = (): Node => new Node(Op.Current, target.type, null, NO_KIDS);
    const read = (item: Node): Node => {
      const kind = factoryKind(item);
      if (kind === 'ElementInit') return this.invocation(methodIn(item.kids[Argument.First]), current(), lastList(expectOp(item, Op.Call)));
      if (kind === 'MemberBind' || kind === 'ListBind')
        return this.initializer(this.member(memberIn(item.kids[Argument.First]) ?? refuse(), current()), expectOp(item, Op.Call));
      if (kind !== 'Bind') refuse();
      if (memberIn(item.kids[Argument.First]) instanceof Field) {
        const field = fieldIn(item.kids[Argument.First]);
        return assign(this.member(field, current()), this.valueAs(item.kids[Argument.Second], field.type));
      }
      const setter = methodIn(item.kids[Argument.First]);
      const set = call(setter, [current(), ...this.arguments(setter, [item.kids[Argument.Second]])], Flag.Virtual, null);
      return set.op === Op.Assign ? set : refuse();
    };
    const items = lastList(factory).map((item) => read(item).at(item));
    return new Node(Op.Initializer, target.type, null, [target, ...items]);
  }
}

const WIDE_INDEXES = [Known.UInt32, Known.Int64, Known.UInt64];

function isStatement(node: Node): boolean {
  const form = operationOf(node)?.form;
  return node.op === Op.Call || node.op === Op.New || node.op === Op.Initializer || form === 'new' || form === 'invoke';
}
