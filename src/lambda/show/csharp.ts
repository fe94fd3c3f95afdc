// A tree as the C# that it could have come from. A conversion is left out where the binder says that it is implied.

import { TRANSPARENT_PREFIX } from '../../compiler/names/members.ts';
import { isUnspeakable } from '../../compiler/unspeakable.ts';
import type { Binder } from '../../csharp/binder.ts';
import { identifier } from '../../csharp/identifiers.ts';
import { Form, Operand } from '../../csharp/operand.ts';
import { isComparison, isEquality, OPERATORS, Operator } from '../../csharp/operators.ts';
import { print } from '../../csharp/print/index.ts';
import {
  assign,
  binary,
  cast,
  invoke,
  Kind,
  keyword,
  keywordCall,
  member,
  NONE,
  name,
  prefix,
  type Syntax,
  syntax,
} from '../../csharp/syntax.ts';
import { isSpan } from '../../csharp/type-facts.ts';
import { constant } from '../../emit/constants.ts';
import { FileScope } from '../../emit/file-scope.ts';
import type { ConstantValue } from '../../metadata/signatures.ts';
import { isIntegerCode, Known } from '../../symbols/known.ts';
import { Method, RefKind } from '../../symbols/members.ts';
import { sameTypes, Type } from '../../symbols/type.ts';
import { type ConvertStep, compilesTo, LONGEST_CONVERSION, Written } from '../../trees/conversions.ts';
import { operatorOfKind } from '../../trees/kinds.ts';
import {
  type BinaryNode,
  type Binding,
  type CallNode,
  Closure,
  type ConstantNode,
  constantNode,
  type ElementInit,
  Evaluated,
  type LambdaNode,
  type NewNode,
  type Tree,
  type UnaryNode,
  variableOf,
} from '../../trees/tree.ts';
import type { Environment } from '../bind/environment.ts';
import { toText } from './text.ts';

export function toCSharp(env: Environment, tree: Tree): string {
  const scope = new FileScope(env.context, '', { preset: env.usings });
  const printer = new CSharpPrinter(env, scope);
  return print(tree.kind === 'Lambda' ? printer.lambda(tree) : printer.value(tree));
}

/** The names that the compiler makes up for a query cannot be written. */
export function spelling(text: string): Syntax {
  return name(identifier(text.replace(TRANSPARENT_PREFIX, 'transparent')));
}

function isConversion(node: Tree): node is UnaryNode {
  return (node.kind === 'Convert' || node.kind === 'ConvertChecked') && methodGroupOf(node) === null;
}

function methodGroupOf({ operand }: UnaryNode): [Method, Tree] | null {
  const method = operand.kind === 'Call' && operand.target?.kind === 'Constant' ? operand.target.value : null;
  return method instanceof Method ? [method, (operand as CallNode).args[1]] : null;
}

/** The compiler narrows a wider index by itself. */
function isNarrowedIndex(node: Tree): node is UnaryNode {
  return node.kind === 'ConvertChecked' && node.operand.type.known >= Known.UInt32 && node.operand.type.known <= Known.UInt64;
}

export function isNull(node: Tree): boolean {
  return node.kind === 'Constant' && node.value === null && (node.type.isReferenceType || node.type.known === Known.Nullable);
}

export class CSharpPrinter {
  private readonly env: Environment;
  private readonly binder: Binder;
  private readonly scope: FileScope;
  private isChecked = false;

  constructor(env: Environment, scope: FileScope) {
    this.env = env;
    this.binder = env.binder;
    this.scope = scope;
  }

  lambda({ parameters, body }: LambdaNode): Syntax {
    const declared = parameters.map((parameter) => syntax(Kind.Parameter, [NONE, spelling(parameter.name)]));
    return syntax(Kind.Lambda, [syntax(Kind.Arguments, declared), this.assigned(body)]);
  }

  /** With exactly its type. */
  value(node: Tree): Syntax {
    const { scope } = this;
    switch (node.kind) {
      case 'Constant':
        return this.constant(node);
      case 'Parameter':
        return spelling(node.name);
      case 'Lambda':
      case 'Quote':
        return isUnspeakable(node.type) ? this.assigned(node) : cast(scope.type(node.type), this.assigned(node));
      case 'Convert':
      case 'ConvertChecked': {
        if (methodGroupOf(node)) return cast(scope.type(node.type), this.assigned(node));
        const isOwnType = node.operand.type === node.type && (node.operand.kind === 'Lambda' || node.operand.kind === 'Quote');
        return this.checking(node, () => cast(scope.type(node.type), isOwnType ? this.assigned(node.operand) : this.value(node.operand)));
      }
      case 'TypeAs':
        return syntax(Kind.As, [this.value(node.operand), scope.type(node.type)]);
      case 'TypeIs':
        return syntax(Kind.Is, [this.value(node.operand), scope.type(node.typeOperand)]);
      case 'ArrayLength':
        return member(this.value(node.operand), name('Length'));
      case 'Coalesce':
        return binary(Operator.Coalesce, this.value(node.left), this.value(node.right));
      case 'Conditional': {
        const arm = (own: Tree, other: Tree): Syntax => (isNull(own) && !isNull(other) ? keyword('null') : this.value(own));
        return syntax(Kind.Conditional, [this.condition(node.test), arm(node.ifTrue, node.ifFalse), arm(node.ifFalse, node.ifTrue)]);
      }
      case 'MemberAccess':
        if (variableOf(node)) return spelling(node.name);
        return member(node.target ? this.value(node.target) : scope.typeAsReceiver(node.member.owner), spelling(node.name));
      case 'Call':
        return this.call(node);
      case 'Invoke':
        return invoke(
          this.value(node.target),
          this.withModifiers(
            node.target.type.invokeMethod,
            node.args.map((arg) => this.assigned(arg)),
          ),
        );
      case 'ArrayIndex':
        return syntax(
          Kind.Index,
          [node.array, ...node.indexes].map((part, i) => this.value(i > 0 && isNarrowedIndex(part) ? part.operand : part)),
          '[',
        );
      case 'New':
        return this.creation(node, NONE);
      case 'MemberInit':
        return this.creation(node.creation, this.bindings(node.bindings));
      case 'ListInit':
        return this.creation(node.creation, this.elements(node.initializers));
      case 'NewArrayBounds':
        return syntax(
          Kind.NewArray,
          [
            scope.type(node.type.element),
            syntax(
              Kind.Arguments,
              node.items.map((size) => this.value(size)),
            ),
          ],
          'new',
        );
      case 'NewArrayInit': {
        const element = isUnspeakable(node.type) ? NONE : scope.type(node.type.element);
        return syntax(
          Kind.NewArray,
          [
            element,
            syntax(Kind.Arguments, [NONE]),
            syntax(
              Kind.Initializer,
              node.items.map((item) => this.assigned(item)),
            ),
          ],
          'new',
        );
      }
      default:
        return this.checking(node, () => this.operator(node));
    }
  }

  /** For a place that converts to the node's type by itself. */
  assigned(node: Tree): Syntax {
    if (node.kind === 'Lambda') return this.lambda(node);
    if (node.kind === 'Quote') return this.assigned(node.operand);
    if (isNull(node)) return keyword('null');
    const group = node.kind === 'Convert' ? methodGroupOf(node) : null;
    if (group === null) return this.value(this.bare(node));
    const [method, target] = group;
    return member(isNull(target) ? this.scope.typeAsReceiver(method.owner) : this.value(this.bare(target)), this.methodName(method, true));
  }

  /** Without the conversions that an assignment would make. */
  private bare(node: Tree, isOperand = false): Tree {
    if (node.kind === 'Call' && isSpan(node.type) && node.args.length === 1) return node.args[0];
    const steps: ConvertStep[] = [];
    let barest = node;
    for (
      let outer = node;
      isConversion(outer) && outer.operand.kind !== 'Lambda' && steps.length < LONGEST_CONVERSION;
      outer = outer.operand
    ) {
      steps.unshift({ type: outer.type, method: outer.method, isChecked: outer.kind === 'ConvertChecked' });
      // The compiler converts the value of `checked(a + b)` as if that were inside the brackets too, except for an operator.
      const isChecked = this.isChecked || (!isOperand && outer.operand.kind.endsWith('Checked'));
      if (compilesTo(this.binder, new Operand(outer.operand.type), steps, Written.Implicitly, isChecked)) barest = outer.operand;
    }
    return barest;
  }

  private operand(node: Tree): Operand {
    const operand = new Operand(node.type);
    if (node.kind === 'Constant' && typeof node.value !== 'object') operand.constant = node.value;
    return operand;
  }

  private constant(node: ConstantNode): Syntax {
    const { type, value } = node;
    const { scope } = this;
    if (value instanceof Type) return keywordCall('typeof', value.isOpen && value.def ? scope.unboundType(value.def) : scope.type(value));
    if (value instanceof Evaluated || value instanceof Closure || value instanceof Method) return syntax(Kind.Comment, [], toText(node));
    if (isNull(node)) return isUnspeakable(type) ? keyword('null') : cast(scope.type(type), keyword('null'));
    const literal = constant(scope, value, type);
    const isNarrow = type.known >= Known.SByte && type.known < Known.Int32;
    return isNarrow || type.known === Known.Nullable ? cast(scope.type(type), literal) : literal;
  }

  private condition(test: Tree): Syntax {
    return this.value(test.kind === 'Call' && test.method.name === 'op_True' ? test.args[0] : test);
  }

  private checking(node: UnaryNode | BinaryNode, write: () => Syntax): Syntax {
    const isChecked = node.kind.endsWith('Checked');
    const { code } = node.type.withoutNullable;
    const matters =
      isChecked || (/^(Add|Subtract|Multiply|Negate|Convert)$/.test(node.kind) && (isIntegerCode(code) || code === Known.Char));
    if (!matters || isChecked === this.isChecked) return write();
    this.isChecked = isChecked;
    const inner = write();
    this.isChecked = !isChecked;
    return keywordCall(isChecked ? 'checked' : 'unchecked', inner);
  }

  private operator(node: UnaryNode | BinaryNode): Syntax {
    const operator = operatorOfKind(node.kind) ?? Operator.Add;
    if ('operand' in node) {
      const isLogical = node.method ? node.method.name === 'op_LogicalNot' : node.type.withoutNullable.known === Known.Boolean;
      return prefix(OPERATORS[operator === Operator.Not && !isLogical ? Operator.Complement : operator].token, this.value(node.operand));
    }
    const operands = (isComparison(operator) ? this.unpromoted(node) : null) ?? this.shortest(operator, [node.left, node.right]);
    const [left, right] = operands.map((operand, i) =>
      isEquality(operator) && isNull(operand) && operands[1 - i].kind !== 'Constant' ? keyword('null') : this.value(operand),
    );
    return binary(operator, left, right);
  }

  private shortest(operator: Operator, exact: readonly Tree[]): readonly Tree[] {
    const typesOf = ([a, b]: readonly Tree[]): readonly Type[] =>
      this.binder.binaryOperator(operator, this.operand(a), this.operand(b))?.operandTypes ?? [];
    const [left, right] = exact.map((operand) => this.bare(operand, true));
    const wanted = typesOf(exact);
    const choices = [
      [left, right],
      [exact[0], right],
      [left, exact[1]],
    ];
    const isSame = (choice: readonly Tree[]): boolean =>
      sameTypes(typesOf(choice), wanted) || (operator === Operator.Add && this.joinsText(choice, wanted));
    return choices.find(isSame) ?? exact;
  }

  private joinsText(operands: readonly Tree[], wanted: readonly Type[]): boolean {
    return wanted.some(({ known }) => known === Known.Object) && operands.some(({ type }) => type.known === Known.String);
  }

  /** A tree compares enums and characters as numbers. */
  private unpromoted({ left, right }: BinaryNode): Tree[] | null {
    const sources = [left, right].map((operand) => (isConversion(operand) ? operand.operand : operand));
    const type = sources.map((source) => source.type.withoutNullable).find(({ isEnum, known }) => isEnum || known === Known.Char);
    if (!type || !this.binder.implicitTypeConversion(this.binder.system.type(type.code), left.type).exists) return null;
    const asOwn = (source: Tree): Tree | null => {
      if (source.type.withoutNullable === type) return source;
      const folded =
        source.kind === 'Constant' && isIntegerCode(source.type.known) ? this.binder.foldConversion(this.operand(source), type) : null;
      return folded && folded.error === null ? constantNode(type, folded.value as ConstantValue) : null;
    };
    const [a, b] = sources.map(asOwn);
    return a && b && [a, b];
  }

  private methodName(method: Method, withTypeArguments: boolean): Syntax {
    const types = withTypeArguments && !method.typeArguments.some(isUnspeakable) ? method.typeArguments : [];
    return name(
      identifier(method.name),
      method,
      types.map((type) => this.scope.type(type)),
    );
  }

  private withModifiers(method: Method | null, args: readonly Syntax[], skipped = 0): Syntax[] {
    return args.map((arg, i) => {
      const refKind = method?.parameters[i + skipped].refKind;
      return refKind === RefKind.Ref || refKind === RefKind.Out ? prefix(refKind === RefKind.Ref ? 'ref' : 'out', arg) : arg;
    });
  }

  /** What the binder sees of an argument that is written by `assigned`. */
  private looseOperand(node: Tree): Operand {
    const lambda = node.kind === 'Quote' ? node.operand : node;
    if (lambda.kind !== 'Lambda') return isNull(node) ? new Operand(null, Form.Null) : this.operand(this.bare(node));
    const operand = new Operand(null, Form.Lambda);
    const results = lambda.body.type.known === Known.Void ? [] : [this.looseOperand(lambda.body)];
    const shape = { explicitTypes: null, refKinds: [], isAsync: false, isExpression: true };
    operand.lambda = { ...shape, parameterCount: lambda.parameters.length, fitsVoid: results.length === 0, results: () => results };
    return operand;
  }

  /** The arguments, and whether type arguments must be written, for the shortest call that picks `method`. */
  private argumentsFor(receiver: Operand | Type | null, method: Method, args: readonly Tree[]): [Syntax[], boolean] {
    const skipped = method.parameterTypes.length - args.length;
    const binds = (operands: Operand[], withTypeArguments: boolean): boolean => {
      for (const [i, operand] of operands.entries()) operand.refKind = method.parameters[i + skipped].refKind;
      return this.binder.bindsTo(this.env, receiver, method, operands, withTypeArguments);
    };
    const loose = args.map((arg) => this.looseOperand(arg));
    const isInferred = binds(loose, false);
    const isLoose = isInferred || (method.typeArguments.length > 0 && binds(loose, true));
    const exactly = (arg: Tree, i: number): Syntax => {
      const type = method.parameterTypes[i + skipped].withoutRef;
      if (isSpan(type)) return this.assigned(arg);
      return arg.type === type || isUnspeakable(type) ? this.value(arg) : cast(this.scope.type(type), this.value(arg));
    };
    return [
      this.withModifiers(
        method,
        args.map((arg, i) => (isLoose ? this.assigned(arg) : exactly(arg, i))),
        skipped,
      ),
      !isInferred,
    ];
  }

  private call({ method, target, args }: CallNode): Syntax {
    const first = method.isExtension && !isNull(args[0]) ? this.bare(args[0]) : null;
    const rest = args.slice(1).map((arg) => this.looseOperand(arg));
    const isExtension =
      first !== null && [false, true].some((typed) => this.binder.bindsTo(this.env, this.operand(first), method, rest, typed));
    const receiver = isExtension ? first : target;
    const [written, isTyped] = this.argumentsFor(
      receiver ? new Operand(receiver.type) : method.owner,
      method,
      args.slice(Number(isExtension)),
    );
    const before = receiver ? this.value(receiver) : this.scope.typeAsReceiver(method.owner);
    if (method.property?.isIndexer) return syntax(Kind.Index, [before, ...written], '[');
    return invoke(member(before, this.methodName(method, isTyped)), written);
  }

  private creation({ type, method, args, members }: NewNode, initializer: Syntax): Syntax {
    if (members === null) {
      const written = method ? this.argumentsFor(null, method, args)[0] : [];
      return syntax(Kind.New, [this.scope.namedType(type), syntax(Kind.Arguments, written), initializer]);
    }
    const items = args.map((arg, i) =>
      'name' in arg && arg.name === members[i] ? this.value(arg) : assign(spelling(members[i]), this.value(arg)),
    );
    return syntax(Kind.New, [NONE, NONE, syntax(Kind.Initializer, items)]);
  }

  private elements(initializers: readonly ElementInit[]): Syntax {
    const items = initializers.map(({ method, args }) => this.argumentsFor(new Operand(method.owner), method, args)[0]);
    return syntax(
      Kind.Initializer,
      items.map((args) => (args.length === 1 ? args[0] : syntax(Kind.Initializer, args))),
    );
  }

  private bindings(bindings: readonly Binding[]): Syntax {
    const value = (binding: Binding): Syntax =>
      binding.kind === 'Bind'
        ? this.assigned(binding.value)
        : binding.kind === 'MemberBind'
          ? this.bindings(binding.bindings)
          : this.elements(binding.initializers);
    return syntax(
      Kind.Initializer,
      bindings.map((binding) => assign(spelling(binding.name), value(binding))),
    );
  }
}
