// A tree as JSON, and as an indented outline of the same facts.

import { escapeInvisible } from '../../csharp/print/literals.ts';
import { Field, Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { type Tree, variableOf } from '../../trees/tree.ts';
import { TextPrinter } from './text.ts';

/** A node's own fields, with types, members and constants as .NET prints them. Fields that are null are left out. */
export interface TreeJson {
  readonly [field: string]: string | boolean | TreeJson | readonly (string | TreeJson)[];
}

export function toJson(tree: Tree): TreeJson {
  const printer = new TextPrinter(tree);
  const convert = (value: unknown): unknown => {
    if (value instanceof Type) return printer.fullName(value);
    if (value instanceof Method) return printer.signature(value).replace(' ', ` ${printer.fullName(value.owner)}.`);
    if (value instanceof Field) return `${printer.fullName(value.owner)}.${value.name}`;
    if (Array.isArray(value)) return value.map(convert);
    if (typeof value !== 'object') return value;
    const node = value as Tree;
    if (node.kind === 'Constant') return { kind: node.kind, type: convert(node.type), value: printer.constant(node) };
    const fields = Object.entries(node).filter(([key, field]) => field !== null && field !== false && key !== 'offset');
    const variable = variableOf(node);
    return { ...Object.fromEntries(fields.map(([key, field]) => [key, convert(field)])), ...(variable && { isVariable: true }) };
  };
  return convert(tree) as TreeJson;
}

export function toOutline(tree: Tree): string {
  const lines: string[] = [];
  const add = (label: string, node: TreeJson, indent: string): void => {
    const { kind = 'ElementInit', name, value, method, typeOperand, type } = node;
    const words = [kind, name, value, method, typeOperand].filter((word) => typeof word === 'string');
    lines.push(escapeInvisible(`${indent}${label}${words.join(' ')}${type ? ` : ${type}` : ''}`));
    for (const [key, field] of Object.entries(node)) {
      if (Array.isArray(field)) {
        for (const [i, item] of field.entries()) if (typeof item === 'object') add(`${key}[${i}]: `, item, `${indent}  `);
      } else if (typeof field === 'object') add(`${key}: `, field as TreeJson, `${indent}  `);
    }
  };
  add('', toJson(tree), '');
  return lines.join('\n');
}
