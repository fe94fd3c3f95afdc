// A tree as a C# program that builds it with `Expression`'s factories, and leaves it in a variable called `tree`.

import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { identifier } from '../../csharp/identifiers.ts';
import { isComparison, Operator } from '../../csharp/operators.ts';
import { print } from '../../csharp/print/index.ts';
import { stringLiteral } from '../../csharp/print/literals.ts';
import {
  assign,
  binary,
  invoke,
  Kind,
  keyword,
  keywordCall,
  literal,
  member,
  NONE,
  name,
  type Syntax,
  syntax,
} from '../../csharp/syntax.ts';
import { FileScope } from '../../emit/file-scope.ts';
import { Known } from '../../symbols/known.ts';
import { Field, Method } from '../../symbols/members.ts';
import { NO_TYPES, sameTypes, Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { operatorOfKind } from '../../trees/kinds.ts';
import { roleOf } from '../../trees/synthetic-types.ts';
import {
  type Binding,
  Closure,
  type ConstantNode,
  type ElementInit,
  type NewNode,
  type ParameterNode,
  type Tree,
  type Variable,
  variableOf,
} from '../../trees/tree.ts';
import { walk } from '../../trees/visitor.ts';
import type { Environment } from '../bind/environment.ts';
import { CSharpPrinter, isNull, spelling } from './csharp.ts';
import { anonymousTypesOf } from './text.ts';

export function toFactory(env: Environment, tree: Tree): string {
  return new FactoryPrinter(env).program(tree);
}

const NULL = keyword('null');

function text(value: string): Syntax {
  return literal(stringLiteral(value));
}

function call(target: Syntax, method: string, ...args: Syntax[]): Syntax {
  return invoke(member(target, name(method)), args);
}

class FactoryPrinter {
  private readonly scope: FileScope;
  private readonly csharp: CSharpPrinter;
  private readonly known: (known: Known) => Syntax;
  private readonly statements: Syntax[] = [];
  private readonly declared = new Map<object, Syntax>();
  private readonly taken = new Set(['tree', 'args', 'm', 'Expression', 'Type', 'Closure']);
  /** The outside variables that the tree reads. */
  private readonly variables = new Set<Variable>();

  constructor(env: Environment) {
    this.scope = new FileScope(env.context, '');
    this.csharp = new CSharpPrinter(env, this.scope);
    this.known = (known) => this.scope.typeAsReceiver(env.system.type(known));
    for (const namespace of ['System', 'System.Linq.Expressions']) this.scope.importNamespace(namespace);
  }

  program(tree: Tree): string {
    for (const def of anonymousTypesOf(tree)) this.anonymous(def);
    const value = this.node(tree);
    this.statements.push(syntax(Kind.LocalDeclaration, [keyword('var'), assign(name('tree'), value)]));
    const classes = this.variables.size > 0 ? [this.closureClass()] : [];
    const parts = [this.scope.importDirectives(), this.statements, classes].filter((nodes) => nodes.length > 0);
    return parts
      .map((nodes) => nodes.map(print).join(''))
      .join('\n')
      .trimEnd();
  }

  /** An initializer that needs another variable is left out, since a field's cannot read one. */
  private closureClass(): Syntax {
    const fields = [...this.variables].map(({ name: own, type, initializer }) => {
      let isClosed = true;
      if (initializer)
        walk(initializer, (node) => {
          isClosed &&=
            variableOf(node) === null &&
            !(node.kind === 'Call' && node.method.isExtension && !this.scope.importNamespace(node.method.declaring.namespace));
        });
      const value = initializer && isClosed ? this.csharp.assigned(initializer) : NONE;
      return syntax(Kind.FieldDeclaration, [NONE, this.scope.type(type), name(identifier(own)), value], 'public');
    });
    return syntax(Kind.TypeDeclaration, [NONE, name('Closure'), NONE, NONE, NONE, syntax(Kind.Members, fields)], 'class');
  }

  private variable(key: object, wanted: string, value: () => Syntax): Syntax {
    let variable = this.declared.get(key);
    if (variable === undefined) {
      const made = value();
      let free = wanted;
      for (let count = 2; this.taken.has(free) || !this.scope.isFreeWord(free); count++) free = wanted + count;
      this.taken.add(free);
      variable = name(free);
      this.declared.set(key, variable);
      this.statements.push(syntax(Kind.LocalDeclaration, [keyword('var'), assign(variable, made)]));
    }
    return variable;
  }

  private factory(method: string, ...args: Syntax[]): Syntax {
    return call(this.known(Known.Expression), method, ...args);
  }

  /** An anonymous type has no name, so its definition is taken from a sample. */
  private anonymous(def: TypeDef): Syntax {
    return this.variable(def, 'anonymous', () => {
      const items = def.properties.map((property) => assign(spelling(property.name), literal('0')));
      const type = call(syntax(Kind.New, [NONE, NONE, syntax(Kind.Initializer, items)]), 'GetType');
      return items.length > 0 ? call(type, 'GetGenericTypeDefinition') : type;
    });
  }

  /** An expression of type `Type`. */
  private type(type: Type): Syntax {
    const { def, parameter, element, args } = type;
    if (parameter) return call(this.known(Known.Type), 'MakeGenericMethodParameter', literal(String(parameter.index)));
    if (type.isByRef) return call(this.type(element), 'MakeByRefType');
    if (!type.isOpen && !isUnspeakable(type)) return keywordCall('typeof', this.scope.type(type));
    if (def === null) return call(this.type(element), 'MakeArrayType', ...(type.rank > 0 ? [literal(String(type.rank))] : []));
    const definition = roleOf(type) === 'anonymous' ? this.anonymous(def) : keywordCall('typeof', this.scope.unboundType(def));
    if (type === def.type) return definition;
    const made = (): Syntax => call(definition, 'MakeGenericType', ...args.map((arg) => this.type(arg)));
    return roleOf(type) === 'anonymous' ? this.variable(type, 'type', made) : made();
  }

  private types(types: readonly Type[]): Syntax {
    return types.length === 0 ? member(this.known(Known.Type), name('EmptyTypes')) : this.array(types.map((type) => this.type(type)));
  }

  private array(items: readonly Syntax[], element = NONE): Syntax {
    return syntax(Kind.NewArray, [element, syntax(Kind.Arguments, [NONE]), syntax(Kind.Initializer, items)], 'new');
  }

  private method(method: Method): Syntax {
    const { owner, typeArguments, definition } = method;
    const wanted = method.isConstructor
      ? 'constructor'
      : identifier(method.name.replace(/^(get|op)_/, '').replace(/^./, (first) => first.toLowerCase()));
    return this.variable(method, wanted, () => {
      const parameters = definition.signature.parameterTypes.map((type) => type.substitute(owner.args, NO_TYPES));
      if (method.isConstructor) return call(this.type(owner), 'GetConstructor', this.types(parameters));
      const namesakes = method.declaring.methodsNamed(method.name);
      if (
        namesakes.some(
          (other) =>
            other !== definition &&
            sameTypes(other.parameterTypes, definition.parameterTypes) &&
            other.returnType !== definition.returnType,
        )
      )
        return this.conversionOperator(method);
      const arity = namesakes.some(({ signature }) => signature.genericArity > 0) ? [literal(String(typeArguments.length))] : [];
      const found = call(this.type(owner), 'GetMethod', text(method.name), ...arity, this.types(parameters));
      return typeArguments.length > 0 ? call(found, 'MakeGenericMethod', ...typeArguments.map((type) => this.type(type))) : found;
    });
  }

  /** These differ only in what they return, which `GetMethod` cannot ask about. */
  private conversionOperator({ owner, name: own, returnType, parameterTypes }: Method): Syntax {
    const m = name('m');
    const first = syntax(Kind.Index, [call(m, 'GetParameters'), literal('0')], '[');
    const test = [
      binary(Operator.Equal, member(m, name('Name')), text(own)),
      binary(Operator.Equal, member(m, name('ReturnType')), this.type(returnType)),
      binary(Operator.Equal, member(first, name('ParameterType')), this.type(parameterTypes[0])),
    ].reduce((left, right) => binary(Operator.AndAlso, left, right));
    const predicate = syntax(Kind.Lambda, [syntax(Kind.Arguments, [syntax(Kind.Parameter, [NONE, m])]), test]);
    return call(this.known(Known.Array), 'Find', call(this.type(owner), 'GetMethods'), predicate);
  }

  private member(symbol: Field | Method, own: string): Syntax {
    return call(this.type(symbol.owner), symbol instanceof Field ? 'GetField' : 'GetProperty', text(spelling(own).text.replace('@', '')));
  }

  private parameter(node: ParameterNode): Syntax {
    return this.variable(node, spelling(node.name).text.replace(/^_$/, 'discard'), () =>
      this.factory('Parameter', this.type(node.type), text(node.name)),
    );
  }

  private constant(node: ConstantNode): Syntax {
    const { type, value } = node;
    if (value instanceof Closure)
      return this.variable(value, 'closure', () =>
        this.factory('Constant', syntax(Kind.New, [name('Closure'), syntax(Kind.Arguments, [])])),
      );
    if (value instanceof Method) return this.factory('Constant', this.method(value), this.type(type));
    if (value instanceof Type)
      return this.factory('Constant', this.type(value.isOpen && value.def ? value.def.type : value), this.type(type));
    if (isNull(node)) return this.factory('Constant', NULL, this.type(type));
    const tellsItsType = type.isValueType ? type.known !== Known.Nullable : type.known === Known.String;
    return this.factory('Constant', this.csharp.value(node), ...(tellsItsType ? [] : [this.type(type)]));
  }

  private nodes(nodes: readonly Tree[]): Syntax[] {
    return nodes.map((node) => this.node(node));
  }

  private node(node: Tree): Syntax {
    const { kind } = node;
    switch (kind) {
      case 'Constant':
        return this.constant(node);
      case 'Parameter':
        return this.parameter(node);
      case 'Lambda': {
        const parameters = this.nodes(node.parameters);
        const args = [this.node(node.body), ...parameters];
        if (isUnspeakable(node.type)) return this.factory('Lambda', this.type(node.type), ...args);
        return invoke(member(this.known(Known.Expression), name('Lambda', null, [this.scope.type(node.type)])), args);
      }
      case 'Convert':
      case 'ConvertChecked':
      case 'TypeAs':
        return this.factory(kind, this.node(node.operand), this.type(node.type), ...(node.method ? [this.method(node.method)] : []));
      case 'TypeIs':
        return this.factory(kind, this.node(node.operand), this.type(node.typeOperand));
      case 'Coalesce':
        return this.factory(kind, ...this.nodes([node.left, node.right, ...(node.conversion ? [node.conversion] : [])]));
      case 'Conditional':
        return this.factory('Condition', ...this.nodes([node.test, node.ifTrue, node.ifFalse]));
      case 'MemberAccess': {
        const variable = variableOf(node);
        if (variable) this.variables.add(variable);
        const target = node.target ? this.node(node.target) : NULL;
        if (variable) return this.factory('Field', target, text(node.name));
        return this.factory(node.member instanceof Field ? 'Field' : 'Property', target, this.member(node.member, node.name));
      }
      case 'Call':
        return this.factory(kind, ...(node.target ? [this.node(node.target)] : []), this.method(node.method), ...this.nodes(node.args));
      case 'Invoke':
        return this.factory(kind, ...this.nodes([node.target, ...node.args]));
      case 'ArrayIndex':
        return this.factory(kind, ...this.nodes([node.array, ...node.indexes]));
      case 'New':
        return this.creation(node);
      case 'NewArrayInit':
      case 'NewArrayBounds':
        return this.factory(kind, this.type(node.type.element), ...this.nodes(node.items));
      case 'MemberInit':
        return this.factory(kind, this.creation(node.creation), ...this.bindings(node.bindings));
      case 'ListInit':
        return this.factory(kind, this.creation(node.creation), ...this.elements(node.initializers));
      default: {
        const operands = this.nodes('operand' in node ? [node.operand] : [node.left, node.right]);
        // The factories find these by themselves.
        const isImplied =
          node.method?.owner.known === Known.Decimal || node.method?.is(Known.String, `op_${kind === 'Equal' ? 'Equality' : 'Inequality'}`);
        if (node.method === null || isImplied) return this.factory(kind, ...operands);
        const liftsToNull = isComparison(operatorOfKind(kind) ?? Operator.Add) ? [keyword('false')] : [];
        return this.factory(kind, ...operands, ...liftsToNull, this.method(node.method));
      }
    }
  }

  private creation({ type, method, args, members }: NewNode): Syntax {
    if (method === null) return this.factory('New', this.type(type));
    if (!members?.length) return this.factory('New', this.method(method), ...this.nodes(args));
    const values = this.array(this.nodes(args), this.known(Known.Expression));
    return this.factory('New', this.method(method), values, ...members.map((own) => this.member(method, own)));
  }

  private elements(initializers: readonly ElementInit[]): Syntax[] {
    return initializers.map(({ method, args }) => this.factory('ElementInit', this.method(method), ...this.nodes(args)));
  }

  private bindings(bindings: readonly Binding[]): Syntax[] {
    return bindings.map((binding) => {
      const parts =
        binding.kind === 'Bind'
          ? [this.node(binding.value)]
          : binding.kind === 'MemberBind'
            ? this.bindings(binding.bindings)
            : this.elements(binding.initializers);
      return this.factory(binding.kind, this.member(binding.member, binding.name), ...parts);
    });
  }
}
