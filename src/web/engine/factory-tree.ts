// The expression tree that a method builds, drawn from the compiler's factory calls.

import { shortTypeName } from '../../analysis/describe.ts';
import { stringLiteral } from '../../csharp/print/literals.ts';
import type { Local } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { capturedInTree } from '../../raise/closures/model.ts';
import { memberIn } from '../../raise/trees/constants.ts';
import { factoryKind } from '../../raise/trees/model.ts';
import { Known } from '../../symbols/known.ts';
import { Method } from '../../symbols/members.ts';
import { labelOf } from './labels.ts';
import { type Sketch, toneOfKind } from './layout.ts';

function isFactory(node: Node): boolean {
  return node.op === Op.Call && node.method.owner.known === Known.Expression;
}

/** An argument that is not itself a node of the tree. */
function detailOf(node: Node): string | null {
  const member = memberIn(node);
  if (member) return `${shortTypeName(member.owner)}.${labelOf((member instanceof Method && member.property) || member)}`;
  if (node.op === Op.TypeOf) return shortTypeName(node.typeOperand);
  if (node.op === Op.Local) return node.local.name || 'this';
  if (node.op === Op.Const) return typeof node.value === 'string' ? stringLiteral(node.value) : `${node.value}`;
  if (node.op === Op.Default) return 'default';
  return node.kids.length === 1 ? detailOf(node.kids[0]) : null;
}

export function factorySketch(root: Node): Sketch {
  const sketch: Sketch = { nodes: [], edges: [], regions: [] };
  const parameters = new Map<Local, string>();
  const box = (title: string, lines: string[], tone = toneOfKind(title)): number => sketch.nodes.push({ title, lines, tone }) - 1;

  const add = (node: Node): number | null => {
    const captured = capturedInTree(node);
    if (captured)
      return box(
        'MemberAccess',
        [`captured ${captured.op === Op.Local ? captured.local.name : ''}`.trim(), shortTypeName(captured.type)],
        'constant',
      );
    const parameter = node.op === Op.Local ? parameters.get(node.local) : undefined;
    if (parameter !== undefined) return box('Parameter', [parameter]);
    if (!isFactory(node)) return null;
    const title = factoryKind(node) ?? node.method.name;
    const lines: string[] = [];
    const index = box(title, lines);
    if (title === 'Lambda') lines.push(shortTypeName(node.method.typeArguments[0] ?? node.type), ...node.kids[1].kids.map(declare));
    node.kids.slice(0, title === 'Lambda' ? 1 : undefined).forEach((argument, position) => {
      const { name } = node.method.parameters[position];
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
    const text = `${shortTypeName(kids[0].typeOperand)} ${kids[1].value}`;
    parameters.set(place.local, text);
    return text;
  };

  add(root);
  return sketch;
}
