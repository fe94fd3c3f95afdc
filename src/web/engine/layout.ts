// Gives the boxes and arrows of a diagram their places.

import { Graph, layout } from '@dagrejs/dagre';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { type Box, DIAGRAM_TEXT, type Diagram, type InstructionKey } from '../model.ts';

export interface Sketch {
  readonly nodes: { title: string; lines: string[]; tone: string; keys?: InstructionKey[]; isListing?: boolean; region?: number }[];
  readonly edges: { from: number; to: number; label: string; tone: string }[];
  /** Outer ones first. */
  readonly regions: { title: string; tone: string; region?: number }[];
}

const MAX_BOXES = 400;
const MAX_LINE_LENGTH = 64;

/** Of a node of an expression tree. */
export function toneOfKind(kind: string): string {
  return kind === 'Lambda' || kind === 'Parameter' || kind === 'Constant' ? kind.toLowerCase() : 'operation';
}

function shortened(line: string): string {
  const text = escapeInvisible(line);
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH - 1)}…` : text;
}

/** Or why it cannot be drawn. */
export function drawn({ nodes: given, edges, regions }: Sketch): Diagram | string {
  if (given.length > MAX_BOXES) return `This has ${given.length} boxes, and at most ${MAX_BOXES} are drawn.`;
  const { characterWidth, lineHeight, padding } = DIAGRAM_TEXT;
  const nodes = given.map(({ title, lines, keys = [], ...rest }) => ({
    ...rest,
    title: shortened(title),
    lines: lines.map(shortened),
    keys,
  }));
  const graph = new Graph({ compound: regions.length > 0, multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 40, edgesep: 16, marginx: 24, marginy: 24 });
  regions.forEach(({ region }, i) => {
    graph.setNode(`r${i}`, {});
    if (region !== undefined) graph.setParent(`r${i}`, `r${region}`);
  });
  nodes.forEach(({ title, lines, region }, i) => {
    const columns = lines.reduce((most, line) => Math.max(most, line.length), title.length);
    graph.setNode(`n${i}`, { width: columns * characterWidth + 2 * padding, height: (lines.length + 1) * lineHeight + 1.5 * padding });
    if (region !== undefined) graph.setParent(`n${i}`, `r${region}`);
  });
  edges.forEach(({ from, to, label }, i) => {
    const size = label ? { width: label.length * characterWidth, height: lineHeight, labelpos: 'c' } : {};
    graph.setEdge(`n${from}`, `n${to}`, size, `${i}`);
  });
  // A tree's children stay in their order.
  layout(graph, { disableOptimalOrderHeuristic: regions.length === 0 && edges.length === nodes.length - 1 });
  const boxOf = (name: string): Box => {
    const { x, y, width, height } = graph.node(name);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const { width, height } = graph.graph();
  return {
    width,
    height,
    regions: regions.map(({ title, tone }, i) => ({ ...boxOf(`r${i}`), title: shortened(title), tone })),
    nodes: nodes.map((node, i) => ({ ...node, ...boxOf(`n${i}`) })),
    edges: edges.map(({ from, to, label, tone }, i) => {
      const { points, x = 0, y = 0 } = graph.edge(`n${from}`, `n${to}`, `${i}`);
      return { points, label, labelAt: { x, y }, tone };
    }),
  };
}
