// A tree as .NET's `Expression.ToString()` gives it.

import { ANONYMOUS_PREFIX } from '../../compiler/names/types.ts';
import { OPERATORS } from '../../csharp/operators.ts';
import { isIntegerCode, isPrimitiveCode, Known } from '../../symbols/known.ts';
import { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { operatorOfKind } from '../../trees/kinds.ts';
import { roleOf } from '../../trees/synthetic-types.ts';
import {
  type BinaryNode,
  type Binding,
  Closure,
  type ConstantNode,
  type ElementInit,
  Evaluated,
  type NewNode,
  type Tree,
} from '../../trees/tree.ts';
import { walk } from '../../trees/visitor.ts';
import { outcomeOf, UnsupportedError } from '../run/index.ts';

export function toText(tree: Tree): string {
  return new TextPrinter(tree).text(tree);
}

/** In the order that the compiler numbers them, which is that of the text. */
export function anonymousTypesOf(tree: Tree): TypeDef[] {
  const creations: NewNode[] = [];
  walk(tree, (node) => {
    if (node.kind === 'New' && node.members) creations.push(node);
  });
  return [...new Set(creations.sort((a, b) => a.offset - b.offset).flatMap(({ type }) => type.def ?? []))];
}

/** Names types and values as .NET's reflection does. */
export class TextPrinter {
  private readonly root: Tree;
  private anonymous: TypeDef[] | null = null;

  constructor(root: Tree) {
    this.root = root;
  }

  /** `Type.Name` */
  name(type: Type): string {
    const { def } = type;
    if (def === null) return type.element === type ? String(type) : this.name(type.element) + suffixOf(type);
    if (roleOf(type) !== 'anonymous') return def.metadataName;
    this.anonymous ??= anonymousTypesOf(this.root);
    if (!this.anonymous.includes(def)) this.anonymous.push(def);
    return def.metadataName.replace(`${ANONYMOUS_PREFIX}0`, ANONYMOUS_PREFIX + this.anonymous.indexOf(def));
  }

  /** `Type.ToString()` */
  fullName(type: Type): string {
    const { def, args } = type;
    if (def === null) return type.element === type ? String(type) : this.fullName(type.element) + suffixOf(type);
    return (def.isMissing ? this.name(type) : def.fullName) + (args.length > 0 ? `[${args.map((arg) => this.fullName(arg))}]` : '');
  }

  /** `MethodInfo.ToString()` */
  signature({ returnType, name, typeArguments, parameterTypes }: Method): string {
    const short = (type: Type): string => {
      if (type.isByRef) return `${short(type.element)} ByRef`;
      let root = type;
      while (root.element !== root) root = root.element;
      return isPrimitiveCode(root.known) || root.known === Known.Void || root.def?.declaring ? this.name(type) : this.fullName(type);
    };
    const generic = typeArguments.length > 0 ? `[${typeArguments.map((type) => this.name(type))}]` : '';
    return `${short(returnType)} ${name}${generic}(${parameterTypes.map(short).join(', ')})`;
  }

  constant(node: ConstantNode): string {
    const { type, value } = node;
    if (value instanceof Closure) return 'value(Closure)';
    if (value instanceof Type) return this.fullName(value);
    if (value instanceof Method) return this.signature(value);
    const plain = type.withoutNullable;
    if (value === null && (!type.isValueType || plain !== type)) return 'null';
    if (typeof value === 'string') return plain.known === Known.Decimal ? value : `"${value}"`;
    if (isIntegerCode(plain.known)) return String(value);
    const text = value instanceof Evaluated ? value.text : valueText(node);
    return text === null || text === this.fullName(plain) ? `value(${this.fullName(plain)})` : text;
  }

  text(node: Tree): string {
    switch (node.kind) {
      case 'Constant':
        return this.constant(node);
      case 'Parameter':
        return node.name;
      case 'Lambda':
        return `${node.parameters.length === 1 ? node.parameters[0].name : `(${this.list(node.parameters)})`} => ${this.text(node.body)}`;
      case 'Quote':
        return this.text(node.operand);
      case 'Convert':
      case 'ConvertChecked':
        return `${node.kind}(${this.text(node.operand)}, ${this.name(node.type)})`;
      case 'Not':
      case 'ArrayLength':
        return `${node.kind}(${this.text(node.operand)})`;
      case 'UnaryPlus':
        return `+${this.text(node.operand)}`;
      case 'Negate':
      case 'NegateChecked':
        return `-${this.text(node.operand)}`;
      case 'TypeAs':
        return `(${this.text(node.operand)} As ${this.name(node.type)})`;
      case 'TypeIs':
        return `(${this.text(node.operand)} Is ${this.name(node.typeOperand)})`;
      case 'Coalesce':
        return `(${this.text(node.left)} ?? ${this.text(node.right)})`;
      case 'Conditional':
        return `IIF(${this.list([node.test, node.ifTrue, node.ifFalse])})`;
      case 'MemberAccess':
        return `${node.target ? this.text(node.target) : this.name(node.member.owner)}.${node.name}`;
      case 'Call': {
        const [target, ...args] = node.method.isExtension ? node.args : [node.target, ...node.args];
        return `${target ? `${this.text(target)}.` : ''}${node.method.name}(${this.list(args as Tree[])})`;
      }
      case 'Invoke':
        return `Invoke(${this.list([node.target, ...node.args])})`;
      case 'ArrayIndex':
        return this.text(node.array) + (node.indexes.length === 1 ? `[${this.list(node.indexes)}]` : `.Get(${this.list(node.indexes)})`);
      case 'New':
        return `new ${this.name(node.type)}(${node.args.map((arg, i) => (node.members ? `${node.members[i]} = ` : '') + this.text(arg)).join(', ')})`;
      case 'NewArrayInit':
        return `new [] {${this.list(node.items)}}`;
      case 'NewArrayBounds':
        return `new ${this.fullName(node.type)}(${this.list(node.items)})`;
      case 'MemberInit':
        return `${this.text(node.creation)} ${this.bindings(node.bindings)}`;
      case 'ListInit':
        return `${this.text(node.creation)} ${this.elements(node.initializers)}`;
      default:
        return `(${this.text(node.left)} ${tokenOf(node)} ${this.text(node.right)})`;
    }
  }

  private list(nodes: readonly Tree[]): string {
    return nodes.map((node) => this.text(node)).join(', ');
  }

  private elements(initializers: readonly ElementInit[]): string {
    return `{${initializers.map(({ method, args }) => `${this.signature(method)}(${this.list(args)})`).join(', ')}}`;
  }

  private bindings(bindings: readonly Binding[]): string {
    const value = (binding: Binding): string =>
      binding.kind === 'Bind'
        ? this.text(binding.value)
        : binding.kind === 'MemberBind'
          ? this.bindings(binding.bindings)
          : this.elements(binding.initializers);
    return `{${bindings.map((binding) => `${binding.name} = ${value(binding)}`).join(', ')}}`;
  }
}

function suffixOf(type: Type): string {
  return type.isByRef ? '&' : type.isPointer ? '*' : type.rankSuffix;
}

const DEFAULT_TEXTS: Readonly<Record<string, string>> = {
  'System.Guid': '00000000-0000-0000-0000-000000000000',
  'System.DateOnly': '01/01/0001',
  'System.TimeOnly': '00:00',
  'System.DateTimeOffset': '01/01/0001 00:00:00 +00:00',
};

/** Null where only .NET could tell. */
function valueText(node: ConstantNode): string | null {
  try {
    const outcome = outcomeOf(node);
    return 'result' in outcome ? outcome.result : null;
  } catch (error) {
    if (error instanceof UnsupportedError) return DEFAULT_TEXTS[node.type.def?.fullName ?? ''] ?? null;
    throw error;
  }
}

function tokenOf({ kind, type }: BinaryNode): string {
  const isWord =
    kind === 'AndAlso' || kind === 'OrElse' || ((kind === 'And' || kind === 'Or') && type.withoutNullable.known === Known.Boolean);
  return isWord ? kind : OPERATORS[operatorOfKind(kind) ?? 0].token;
}
