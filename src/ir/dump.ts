import { OPERATORS } from '../csharp/operators.ts';
import { offsetLabel } from '../metadata/method-body.ts';
import { Body, Label, Local, LocalKind } from './body.ts';
import { Flag, NO_TYPE, Node, Op } from './node.ts';

const PREFIXES = ['this', 'p', 'v', 's', 'h', '$'];

const WITH_TYPE = [
  Op.Convert,
  Op.Cast,
  Op.Default,
  Op.Deref,
  Op.NewArray,
  Op.Delegate,
  Op.Lambda,
  Op.Conditional,
  Op.Collection,
  Op.ArrayLiteral,
  Op.StackAlloc,
];

export function labelName({ offset }: Label): string {
  return offset >= 0 ? offsetLabel(offset) : 'L';
}

/** `serial` tells apart the variables that have neither a name nor a number. */
export function variableName({ name, kind, index }: Local, serial: number | '' = ''): string {
  return name || PREFIXES[kind] + (kind === LocalKind.This ? '' : index >= 0 ? index : serial);
}

/** IR as text, for debugging passes. `v3` is slot 3, `v3_1` a part split from it, `s4` a stack value and `p0` a parameter. */
export function dump(root: Node): string {
  const names = new Map<Local | Label, string>();
  const locals: string[] = [];
  const nameOf = (item: Local | Label): string => {
    let name = names.get(item);
    if (name !== undefined) return name;
    name = item instanceof Label ? labelName(item) : variableName(item, names.size);
    if ([...names.values()].includes(name)) name += `_${names.size}`;
    names.set(item, name);
    if (item instanceof Local && !item.isParameter)
      locals.push(`${item.type}${item.isPinned ? ' pinned' : ''} ${name} (${item.stores}w ${item.loads}r ${item.addresses}&)`);
    return name;
  };
  const operandText = (value: unknown): string => {
    if (value instanceof Local || value instanceof Label) return nameOf(value);
    if (value instanceof Body) return `${value.name}(${value.parameters.map(nameOf).join(', ')})`;
    if (Array.isArray(value)) return value.map(operandText).join(' ');
    return value instanceof Node ? Op[value.op] : typeof value === 'string' ? JSON.stringify(value) : String(value);
  };
  const text = (node: Node, indent: string): string => {
    const kids = node.kids.map((kid) => text(kid, node.op === Op.Block ? `${indent}  ` : indent));
    if (node.op === Op.Block) return `{\n${kids.map((kid) => `${indent}  ${kid}\n`).join('')}${indent}}`;
    if (node.op === Op.Local || node.op === Op.Const) return operandText(node.operand);
    if (node.op === Op.Label) return `${nameOf(node.operand)}: (${node.operand.uses})`;
    if (node.op === Op.Assign) return `(${kids[0]} = ${kids[1]})`;
    const flags = Object.values(Flag).filter((flag) => typeof flag === 'number' && node.has(flag));
    const parts = [
      Op[node.op] + flags.map((flag) => `.${Flag[flag as Flag].toLowerCase()}`).join(''),
      node.op === Op.Binary || node.op === Op.Unary || node.op === Op.Compare || node.op === Op.TupleCompare
        ? OPERATORS[node.operand].token
        : node.operand === null
          ? ''
          : operandText(node.operand),
      WITH_TYPE.includes(node.op) && node.type !== NO_TYPE ? `:${node.type}` : '',
    ];
    return parts.filter(Boolean).join(' ') + (kids.length > 0 ? `(${kids.join(', ')})` : '');
  };
  const code = text(root, '');
  return locals.length > 0 ? `// ${locals.join('; ')}\n${code}` : code;
}
