import { Form, Operand } from '../../csharp/operand.ts';
import { TYPE_KEYWORDS } from '../../csharp/print/words.ts';
import type { ConstantValue } from '../../metadata/signatures.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { roleOf } from '../../trees/synthetic-types.ts';
import { constantNode, type Tree } from '../../trees/tree.ts';
import type { Fault, Place } from '../errors.ts';

/** An expression as the binder sees it, with its tree. One that has no type of its own gets its tree only from `complete`. */
export class Bound extends Operand implements Place {
  offset: number;
  tree: Tree | null = null;
  isLiteral = false;
  /** The constant that a conversion has just put in a nullable. */
  wrapped: ConstantValue | undefined = undefined;
  /** Gives the tree for a target type, or says why there is none. */
  complete: ((target: Type) => Tree) | null = null;
  /** Of a lambda, an error in its body, unless some try at binding it went well. */
  bodyFault: (() => Fault | null) | null = null;

  constructor(at: Place, type: Type | null, form: Form) {
    super(type, form);
    this.offset = at.offset;
  }
}

export function boundTree(at: Place, tree: Tree): Bound {
  const bound = new Bound(at, tree.type, Form.Value);
  bound.tree = tree;
  return bound;
}

export function boundConstant(at: Place, type: Type, value: ConstantValue): Bound {
  const bound = boundTree(at, constantNode(type, value));
  bound.constant = value;
  return bound;
}

export function typeless(at: Place, form: Form, complete: (target: Type) => Tree): Bound {
  const bound = new Bound(at, null, form);
  bound.complete = complete;
  return bound;
}

/** For messages. */
export function typeName(type: Type): string {
  const { def, args, known } = type;
  if (type.kind === TypeKind.Array) return typeName(type.element) + type.rankSuffix;
  if (def === null) return type.isByRef ? `ref ${typeName(type.element)}` : String(type);
  if (known === Known.Nullable) return `${typeName(args[0])}?`;
  if (roleOf(type) === 'anonymous') return `{ ${def.properties.map(({ name }, i) => `${typeName(args[i])} ${name}`).join(', ')} }`;
  return TYPE_KEYWORDS.get(known) ?? (args.length > 0 ? `${def.name}<${args.map(typeName).join(', ')}>` : def.name);
}

export function methodName({ owner, name, isConstructor, parameterTypes }: Method): string {
  return `${typeName(owner)}${isConstructor ? '' : `.${name}`}(${parameterTypes.map(typeName).join(', ')})`;
}

const FORM_NAMES: Partial<Record<Form, string>> = {
  [Form.Null]: 'null',
  [Form.Default]: 'default',
  [Form.Lambda]: 'lambda',
  [Form.MethodGroup]: 'method group',
  [Form.TargetTypedNew]: 'new()',
};

export function describe({ type, form }: Operand): string {
  return `'${type ? typeName(type) : (FORM_NAMES[form] ?? 'conditional')}'`;
}
