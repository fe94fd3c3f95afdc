// The expression tree that a method builds, drawn from the compiler's factory calls.

import { shortTypeName } from '../../analysis/describe.ts';
import { stringLiteral } from '../../csharp/print/literals.ts';
import type { Local } from '../../ir/body.ts';
import { capturedInTree } from '../../ir/closures.ts';
import { expectOp, variableOf } from '../../ir/expect.ts';
import { type Matched, type Node, Op } from '../../ir/node.ts';
import { factoryKind } from '../../ir/trees.ts';
import { memberIn } from '../../raise/trees/constants.ts';
import { Known } from '../../symbols/known.ts';
import { Method } from '../../symbols/members.ts';
import type { InstructionKey } from '../model.ts';
import { labelOf } from './labels.ts';
import { type Sketch, toneOfKind } from './layout.ts';

function isFactory(node: Node): node is Matched<Op.Call> {
  return node.op === Op.Call && node.operand.owner.known === Known.Expression;
}

/** An argument that is not itself a node of the tree. */
function detailOf(node: Node): string | null {
  const member = memberIn(node);
  if (member) return `${shortTypeName(member.owner)}.${labelOf((member instanceof Method && member.property) || member)}`;
  if (node.op === Op.TypeOf) return shortTypeName(node.operand);
  if (node.op === Op.Local) return node.operand.name || 'this';
  if (node.op === Op.Const) return typeof node.operand === 'string' ? stringLiteral(node.operand) : `${node.operand}`;
  if (node.op === Op.Default) return 'default';
  return node.kids.length === 1 ? detailOf(node.kids[0]) : null;
}

/** `keysOf` gives the instruction of a node, if it has one. */
export function factorySketch(root: Node, keysOf: (node: Node) => InstructionKey[]): Sketch {
  const sketch: Sketch = { nodes: [], edges: [], regions: [] };
  const parameters = new Map<Local, string>();

  const add = (node: Node): number | null => {
    const box = (title: string, lines: string[], tone = toneOfKind(title)): number =>
      sketch.nodes.push({ title, lines, tone, keys: keysOf(node) }) - 1;
    const captured = capturedInTree(node);
    if (captured)
      return box(
        'MemberAccess',
        [`captured ${captured.op === Op.Local ? captured.operand.name : ''}`.trim(), shortTypeName(captured.type)],
        'constant',
      );
    const parameter = node.op === Op.Local ? parameters.get(node.operand) : undefined;
    if (parameter !== undefined) return box('Parameter', [parameter]);
    if (!isFactory(node)) return null;
    const title = factoryKind(node) ?? node.operand.name;
    const lines: string[] = [];
    const index = box(title, lines);
    if (title === 'Lambda') lines.push(shortTypeName(node.operand.typeArguments[0] ?? node.type), ...node.kids[1].kids.map(declare));
    node.kids.slice(0, title === 'Lambda' ? 1 : undefined).forEach((argument, position) => {
      const { name } = node.operand.parameters[position];
      const isList = argument.op === Op.ArrayLiteral;
      for (const item of isList ? argument.kids : [argument]) {
        const child = add(item);
        const isFiller = item.op === Op.Const && title !== 'Constant';
        if (child !== null) sketch.edges.push({ from: index, to: child, label: isList ? '' : name, tone: 'plain' });
        else if (!isFiller) lines.push(detailOf(item) ?? shortTypeName(item.type));
      }
    });
    return index;
  };

  const declare = ({ kids: [place, { kids }] }: Node): string => {
    const text = `${shortTypeName(expectOp(kids[0], Op.TypeOf).operand)} ${kids[1].operand}`;
    parameters.set(variableOf(place), text);
    return text;
  };

  add(root);
  return sketch;
}
