// A tree becomes the source of one JavaScript function. Nothing from the lambda's text enters that source but numbers:
// variables have made-up names, and strings, types and members are values that it is handed.

import { parseDecimal } from '../../csharp/decimal.ts';
import { isNumericCode } from '../../csharp/numeric.ts';
import { admitsNull, isSpan } from '../../csharp/type-facts.ts';
import { Known } from '../../symbols/known.ts';
import { type Field, Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import {
  type BinaryNode,
  type Binding,
  type CallNode,
  Closure,
  type CoalesceNode,
  type ConstantNode,
  type ElementInit,
  Evaluated,
  isUnary,
  type LambdaNode,
  type ParameterNode,
  type Tree,
  type UnaryNode,
  variableOf,
} from '../../trees/tree.ts';
import { walk } from '../../trees/visitor.ts';
import { type Budget, budgeted, scanned, spendSteps } from './budget.ts';
import { noValue, nullArgument, nullReference, UnsupportedError } from './errors.ts';
import { readerOf, signatureOf, writerOf } from './host.ts';
import { elementAt, newArray, newEmptyArray } from './members/collections.ts';
import { implementationOf, setterOf } from './members/index.ts';
import { binaryCode, COMPARISONS, conversionCode, type Names, unaryCode } from './operators.ts';
import { box, cast, castOrNull, defaultOf, isAssignable, isBig, isInstanceOf, isUserType, systemOf } from './types.ts';
import { Delegate, type Fn, isSameReference, Plain, same, TypeValue } from './values.ts';

/** What each `Evaluated` was before it was written for the host, which loses a box's type and a date's last ticks. */
export const exactValues = new WeakMap<Evaluated, { readonly value: unknown; readonly type: Type }>();

function outsideReader(type: Type, place: string): (host: unknown) => unknown {
  const read = readerOf(type, place);
  return (host) => {
    if (host instanceof Type) return new TypeValue(systemOf(host).type(Known.Type), host);
    if (!(host instanceof Evaluated)) return read(host);
    const exact = exactValues.get(host);
    return exact === undefined ? read(host.value) : type.isValueType ? exact.value : box(exact.value, exact.type);
  };
}

const newDelegate = (type: Type, call: Fn): Delegate => new Delegate(type, call);
const NODES_PER_STEP = 16;
const scannedIfText = (value: unknown): unknown => (typeof value === 'string' ? scanned(value) : value);
const isNullable = (type: Type): boolean => type.known === Known.Nullable;

export class CodeGenerator implements Names {
  private readonly references = new Map<unknown, string>();
  private readonly parameters = new Map<ParameterNode, string>();
  private temporaries: string[] = [];
  private names = 0;
  /** Whether the code has anything that a budget must limit. Arithmetic alone does not. */
  private spends = false;

  refer(value: unknown): string {
    let name = this.references.get(value);
    if (name === undefined) {
      name = `k${this.references.size}`;
      this.references.set(value, name);
    }
    return name;
  }

  temporary(): string {
    const name = `t${this.names++}`;
    this.temporaries.push(name);
    return name;
  }

  /** A function that takes and gives the host's values. */
  forHost(lambda: LambdaNode, budget: Required<Budget>): Fn {
    const write = writerOf(signatureOf(lambda.type).returnType);
    const linked = this.link(
      this.function(lambda.parameters, (names) => {
        const reads = lambda.parameters.map(({ type, name }, i) => {
          const p = names[i];
          const read = `${this.refer(readerOf(type, `The parameter ${name}`))}(${p})`;
          return `${p}=${type.known === Known.Int32 ? `typeof ${p}==='number'&&(${p}|0)===${p}?${p}|0:${read}` : read},`;
        });
        const body = this.code(lambda.body);
        return `(${reads.join('')}${write === same ? body : this.call(write, body)})`;
      }),
    );
    return this.spends || write !== same ? budgeted(budget, linked) : linked;
  }

  /** Runs a tree that has no free parameters. */
  run(tree: Tree): unknown {
    return this.link(this.function([], () => this.code(tree)))();
  }

  private link(source: string): Fn {
    const constants = [...this.references.values()].map((name, i) => `const ${name}=k[${i}];`).join('');
    return new Function('k', `'use strict';${constants}return (${source})`)([...this.references.keys()]);
  }

  private function(parameters: readonly ParameterNode[], body: (names: string[]) => string): string {
    const outer = this.temporaries;
    const hidden = parameters.map((parameter) => this.parameters.get(parameter));
    const names = parameters.map(() => `p${this.names++}`);
    this.temporaries = [];
    for (const [i, parameter] of parameters.entries()) this.parameters.set(parameter, names[i]);
    const result = body(names);
    const source = `function(${names}){${this.temporaries.length > 0 ? `let ${this.temporaries};` : ''}return ${result}}`;
    for (const [i, name] of hidden.entries()) {
      if (name === undefined) this.parameters.delete(parameters[i]);
      else this.parameters.set(parameters[i], name);
    }
    this.temporaries = outer;
    return source;
  }

  private call(implementation: unknown, ...args: string[]): string {
    return `${this.refer(implementation)}(${args})`;
  }

  private all(nodes: readonly Tree[]): string[] {
    return nodes.map((node) => this.code(node));
  }

  /** Evaluates each operand once, in order, before `use` has any of them. */
  private held(operands: readonly string[], use: (names: string[]) => string): string {
    let stores = '';
    const names = operands.map((operand) => {
      if (/^\w+$/.test(operand)) return operand;
      const name = this.temporary();
      stores += `${name}=${operand},`;
      return name;
    });
    return `(${stores}${use(names)})`;
  }

  private notNull(reference: string): string {
    return `(${reference}??${this.call(nullReference)})`;
  }

  /** Always a name, a literal, a call or in parentheses, so that it can be an operand. */
  private code(node: Tree): string {
    switch (node.kind) {
      case 'Constant':
        return this.constant(node);
      case 'Parameter': {
        const name = this.parameters.get(node);
        if (name === undefined) throw new TypeError(`the parameter ${node.name} belongs to no enclosing lambda`);
        return name;
      }
      case 'Lambda': {
        signatureOf(node.type);
        // A larger body takes more steps.
        let size = 0;
        walk(node.body, () => {
          size++;
        });
        const payment = this.call(spendSteps, `${Math.ceil(size / NODES_PER_STEP)}`);
        this.spends = true;
        const source = this.function(node.parameters, () => `(${payment},${this.code(node.body)})`);
        return this.call(newDelegate, this.refer(node.type), source);
      }
      case 'Coalesce':
        return this.coalesce(node);
      case 'Conditional':
        return `(${this.code(node.test)}?${this.code(node.ifTrue)}:${this.code(node.ifFalse)})`;
      case 'TypeIs':
        return this.call(isInstanceOf, this.boxed(this.code(node.operand), node.operand.type), this.refer(node.typeOperand));
      case 'MemberAccess': {
        const variable = variableOf(node);
        if (variable === null) return this.member(node.member, node.target, []);
        const read = outsideReader(variable.type, `The variable ${variable.name}`);
        return this.call(() => read(variable.read()));
      }
      case 'Call':
        return this.methodGroup(node) ?? this.member(node.method, node.target, this.all(node.args));
      case 'Invoke':
        signatureOf(node.target.type);
        return this.held(this.all([node.target, ...node.args]), ([target, ...args]) => `${this.notNull(target)}.call(${args})`);
      case 'ArrayIndex':
        return this.call(elementAt, ...this.all([node.array, ...node.indexes]));
      case 'New':
        return node.method ? this.member(node.method, null, this.all(node.args)) : this.default(node.type);
      case 'NewArrayInit':
        this.spends = true;
        return this.call(newArray, this.refer(node.type), `[${this.all(node.items)}]`);
      case 'NewArrayBounds':
        this.spends = true;
        return this.call(newEmptyArray, this.refer(node.type), this.default(node.type.element), `[${this.all(node.items)}]`);
      case 'MemberInit':
        return this.held([this.code(node.creation)], ([made]) => [...this.bindings(made, node.bindings), made].join());
      case 'ListInit':
        return this.held([this.code(node.creation)], ([made]) => [...this.additions(made, node.initializers), made].join());
      default:
        return isUnary(node) ? this.unary(node) : this.binary(node);
    }
  }

  private default(type: Type): string {
    const value = defaultOf(type);
    // A struct may be filled in by an initializer, so each evaluation has its own.
    return value === null ? 'null' : typeof value === 'object' ? this.call(defaultOf, this.refer(type)) : this.refer(value);
  }

  private constant({ type, value }: ConstantNode): string {
    const { code } = type.withoutNullable;
    if (value === null) return this.default(type);
    if (value instanceof Evaluated) return this.refer(outsideReader(type, 'A constant')(value));
    if (value instanceof Type) return this.refer(new TypeValue(type, value));
    if (value instanceof Closure) return this.refer(new Plain(type, value));
    if (value instanceof Method) throw new UnsupportedError(`The MethodInfo of ${value}`);
    if (code === Known.Decimal) return this.refer(parseDecimal(String(value)));
    if (typeof value === 'string') return this.refer(value);
    if (code === Known.Boolean) return value ? 'true' : 'false';
    if (!isNumericCode(code)) return this.refer(readerOf(type, 'A constant')(value));
    const number = code === Known.Single ? Math.fround(Number(value)) : Number(value);
    if (!Number.isFinite(number)) return this.refer(number);
    const literal = isBig(code) ? `${BigInt(value)}n` : Object.is(number, -0) ? '-0' : String(number);
    return literal.startsWith('-') ? `(${literal})` : literal;
  }

  private boxed(code: string, type: Type): string {
    return type.isValueType ? this.call(box, code, this.refer(type)) : code;
  }

  private member(member: Method | Field, target: Tree | null, args: readonly string[]): string {
    if (target === null) return this.invoke(member, args);
    const receiver = this.code(target);
    if (member.owner.isValueType || !target.type.isValueType) return this.invoke(member, [receiver, ...args]);
    // What a nullable overrides works on null too.
    const own = isNullable(target.type) ? target.type.def?.methodsNamed(member.name)[0] : undefined;
    return this.invoke(own ? target.type.member(own) : member, [own ? receiver : this.boxed(receiver, target.type), ...args]);
  }

  /** `operands` start with the receiver, if there is one. */
  private invoke(member: Method | Field, operands: readonly string[]): string {
    const { run, nullChecks } = implementationOf(member);
    this.spends ||= !isUserType(member.owner) || (member instanceof Method && member.property === null);
    if (nullChecks.length === 0) return this.call(run, ...operands);
    return this.held(operands, (names) => {
      const checks = nullChecks.map(({ index, name }) => {
        return `${names[index]}??${name === null ? this.call(nullReference) : this.call(nullArgument, this.refer(name))},`;
      });
      for (const { index, isDelegate } of nullChecks) if (isDelegate) names[index] = `(${names[index]}).call`;
      return checks.join('') + this.call(run, ...names);
    });
  }

  /** The compiler writes a method group as `methodInfo.CreateDelegate(typeof(D), receiver)`. */
  private methodGroup({ target, method, args }: CallNode): string | null {
    const [group, type] = [target, args[0]].map((node) => (node?.kind === 'Constant' ? node.value : null));
    if (method.name !== 'CreateDelegate' || !(group instanceof Method) || !(type instanceof Type) || args.length !== 2) return null;
    const count = signatureOf(type).parameterTypes.length;
    const parameters = Array.from({ length: count }, () => `p${this.names++}`);
    const receiver = `p${this.names++}`;
    const bound = group.owner.isValueType ? this.call(cast, receiver, this.refer(group.owner)) : receiver;
    const operands = group.isStatic && group.parameterTypes.length === count ? parameters : [bound, ...parameters];
    const source = this.function([], () => this.call(newDelegate, this.refer(type), `(${parameters})=>${this.invoke(group, operands)}`));
    return `(${receiver}=>(${source})())(${this.boxed(this.code(args[1]), args[1].type)})`;
  }

  private bindings(object: string, bindings: readonly Binding[]): string[] {
    return bindings.flatMap((binding) => {
      if (binding.kind === 'Bind') return this.call(setterOf(binding.member, binding.name), object, this.code(binding.value));
      const inner = this.temporary();
      const steps = binding.kind === 'MemberBind' ? this.bindings(inner, binding.bindings) : this.additions(inner, binding.initializers);
      return [`${inner}=${this.invoke(binding.member, [object])}`, ...steps];
    });
  }

  private additions(collection: string, initializers: readonly ElementInit[]): string[] {
    return initializers.map(({ method, args }) => this.invoke(method, [collection, ...this.all(args)]));
  }

  private coalesce({ left, right, type, conversion }: CoalesceNode): string {
    return this.held([this.code(left)], ([value]) => {
      const converted = conversion
        ? `${this.code(conversion)}.call(${value})`
        : this.convert(value, left.type.withoutNullable, type, false);
      return `${value}===null?${this.convert(this.code(right), right.type, type, false)}:${converted}`;
    });
  }

  private convert(operand: string, from: Type, to: Type, isChecked: boolean): string {
    if (from === to || to.known === Known.Void || isSpan(to)) return operand;
    if (!from.isValueType || !to.isValueType) {
      const reference = this.boxed(operand, from);
      return isAssignable(from.withoutNullable, to) ? reference : this.call(cast, reference, this.refer(to));
    }
    const [source, target] = [from.withoutNullable, to.withoutNullable];
    if (source !== target && !(isNumericCode(source.code) && isNumericCode(target.code)))
      throw new UnsupportedError(`The conversion from ${from} to ${to}`);
    return this.lifted(operand, from, to, (value) => conversionCode(this, source.code, target.code, isChecked, value));
  }

  /** Applies to a nullable's value. Null stays null if the result can be, and otherwise throws. */
  private lifted(operand: string, from: Type, to: Type, apply: (value: string) => string): string {
    if (!isNullable(from)) return apply(operand);
    return this.held([operand], ([value]) => `${value}===null?${admitsNull(to) ? 'null' : this.call(noValue)}:${apply(value)}`);
  }

  private unary({ kind, type, operand, method }: UnaryNode): string {
    const value = this.code(operand);
    const from = operand.type;
    if (method !== null) {
      const apply = (plain: string): string => this.invoke(method, [plain]);
      return isNullable(method.parameterTypes[0]) ? apply(value) : this.lifted(value, from, type, apply);
    }
    if (kind === 'Quote') return value;
    if (kind === 'ArrayLength') return `(${this.notNull(value)}.size)`;
    if (kind === 'TypeAs') return this.call(castOrNull, this.boxed(value, from), this.refer(type));
    if (kind === 'Convert' || kind === 'ConvertChecked') return this.convert(value, from, type, kind === 'ConvertChecked');
    return this.lifted(value, from, type, (plain) => unaryCode(this, kind, from.withoutNullable.code, plain));
  }

  private binary(node: BinaryNode): string {
    const { kind, left, right, method } = node;
    const [a, b] = this.all([left, right]);
    if ((kind === 'AndAlso' || kind === 'OrElse') && method === null) return `(${a}${kind === 'AndAlso' ? '&&' : '||'}${b})`;
    const isLifted = (isNullable(left.type) || isNullable(right.type)) && !method?.parameterTypes.some(isNullable);
    if (!isLifted) return this.operation(node, a, b);
    const isEquality = kind === 'Equal' || kind === 'NotEqual';
    const absent = isNullable(node.type) ? 'null' : 'false';
    // Unlike compiled C#, a compiled tree skips the right operand of a lifted operator method once the left is null.
    if (method !== null && !isEquality)
      return this.held(
        [a],
        ([x]) => `${x}===null?${absent}:${this.held([b], ([y]) => `${y}===null?${absent}:${this.operation(node, x, y)}`)}`,
      );
    return this.held([a, b], ([x, y]) => {
      const anyNull = `${x}===null||${y}===null`;
      if ((kind === 'And' || kind === 'Or') && left.type.withoutNullable.known === Known.Boolean) {
        const decisive = kind === 'Or';
        return `${x}===${decisive}||${y}===${decisive}?${decisive}:${anyNull}?null:${!decisive}`;
      }
      const ifNull = isEquality && absent === 'false' ? `${x}${COMPARISONS[kind]}${y}` : absent;
      return `${anyNull}?${ifNull}:${this.operation(node, x, y)}`;
    });
  }

  private operation({ kind, left, right, method }: BinaryNode, a: string, b: string): string {
    const type = left.type.withoutNullable;
    const isEquality = kind === 'Equal' || kind === 'NotEqual';
    if (isEquality && (a === 'null' || b === 'null' || method?.owner.known === Known.String) && !isUsersOperator(method))
      return `(${this.spends && left.kind !== 'Constant' && right.kind !== 'Constant' ? this.call(scannedIfText, a) : a}${COMPARISONS[kind]}${b})`;
    if (method !== null) return this.invoke(method, [a, b]);
    if (isEquality && !type.isValueType) return `(${kind === 'Equal' ? '' : '!'}${this.call(isSameReference, a, b)})`;
    if (type.code !== Known.Boolean && (!isNumericCode(type.code) || type.code === Known.Decimal))
      throw new UnsupportedError(`${kind} of ${left.type} and ${right.type}`);
    return binaryCode(this, kind, type.code, a, b);
  }
}

function isUsersOperator(method: Method | null): boolean {
  return method !== null && isUserType(method.owner);
}
