import { type PointerEvent, type ReactElement, type ReactNode, useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import { DIAGRAM_TEXT, type Diagram, type DiagramEdge, type DiagramNode, type InstructionKey } from '../model.ts';
import { Tool } from './widgets.tsx';

const { lineHeight, padding } = DIAGRAM_TEXT;
const ZOOM_STEP = 1.25;
/** A picture opens no smaller than this, so that it can be read. */
const READABLE_ZOOM = 0.65;
const EDGE_TONES = ['plain', 'taken', 'untaken', 'exception'];

/** A curve that the inner points pull on. */
function pathOf({ points }: DiagramEdge): string {
  const bends = points.slice(1, -1).map(({ x, y }, i) => {
    const next = points[i + 2];
    return i + 3 === points.length ? `Q${x} ${y} ${next.x} ${next.y}` : `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return `M${points[0].x} ${points[0].y}${bends.join('') || `L${points[1].x} ${points[1].y}`}`;
}

interface DiagramProps {
  readonly label: string;
  readonly diagram: Diagram;
  readonly isLit?: (keys: readonly InstructionKey[]) => boolean;
  readonly onChoose?: (keys: readonly InstructionKey[]) => void;
  /** More for the bar above it. */
  readonly children?: ReactNode;
}

function NodeBox({ node, isLit, onChoose }: { node: DiagramNode } & Pick<DiagramProps, 'isLit' | 'onChoose'>): ReactElement {
  const { x, y, width, height, title, lines, tone, keys, isListing } = node;
  const rows = lines.map((text, line) => ({ text, line, top: padding + (line + 1) * lineHeight - 2 }));
  const choose = (event: PointerEvent, own: readonly InstructionKey[]): void => {
    event.stopPropagation();
    if (own.length > 0) onChoose?.(own);
  };
  const className = ['node', tone, keys.length > 0 && 'linked', !isListing && isLit?.(keys) && 'lit'].filter(Boolean).join(' ');
  return (
    <g className={className} transform={`translate(${x} ${y})`} onPointerDown={(event) => choose(event, keys)}>
      <rect className="box" width={width} height={height} rx={6} />
      <text className="title" x={padding} y={lineHeight}>
        {title}
      </text>
      {rows.map(({ text, line, top }) => (
        <g
          key={line}
          className={isListing && isLit?.([keys[line]]) ? 'line lit' : 'line'}
          onPointerDown={(event) => isListing && choose(event, [keys[line]])}
        >
          <rect x={1} y={top} width={width - 2} height={lineHeight} />
          <text x={padding} y={top + lineHeight - 5}>
            {isListing && <tspan className="opcode">{text.split(' ', 1)}</tspan>}
            {isListing ? text.replace(/^\S+/, '') : text}
          </text>
        </g>
      ))}
    </g>
  );
}

export function DiagramView({ label, diagram, isLit, onChoose, children }: DiagramProps): ReactElement {
  const { width, height, regions, nodes, edges } = diagram;
  const [zoom, setZoom] = useState(1);
  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const firstMiddle = nodes[0].x + nodes[0].width / 2;

  useLayoutEffect(() => {
    const box = scroller.current as HTMLDivElement;
    const opening = Math.max(Math.min(box.clientWidth / width, 1), READABLE_ZOOM);
    setZoom(opening);
    requestAnimationFrame(() => box.scrollTo(firstMiddle * opening - box.clientWidth / 2, 0));
  }, [width, firstMiddle]);

  useEffect(() => {
    if (isLit)
      requestAnimationFrame(() => scroller.current?.querySelector('.lit')?.scrollIntoView({ block: 'nearest', inline: 'nearest' }));
  }, [isLit]);

  const fit = (): void => {
    const { clientWidth, clientHeight } = scroller.current as HTMLDivElement;
    setZoom(Math.min(clientWidth / width, clientHeight / height));
  };
  const pan = ({ buttons, movementX, movementY, currentTarget, target }: PointerEvent): void => {
    if (buttons === 1 && target !== currentTarget) currentTarget.scrollBy(-movementX, -movementY);
  };
  const numbered = <T,>(items: readonly T[]): [number, T][] => [...items.entries()];

  return (
    <>
      <div className="bar">
        {children}
        <span className="spacer" />
        <Tool glyph="minus" title="Zoom out" onClick={() => setZoom(zoom / ZOOM_STEP)} />
        <Tool glyph="plus" title="Zoom in" onClick={() => setZoom(zoom * ZOOM_STEP)} />
        <Tool glyph="fit" title="Fit to the pane" onClick={fit} />
      </div>
      <div className="diagram" ref={scroller} onPointerMove={pan}>
        <svg width={width * zoom} height={height * zoom} viewBox={`0 0 ${width} ${height}`} role="img" aria-label={label}>
          {EDGE_TONES.map((tone) => (
            <marker
              key={tone}
              id={id + tone}
              className={`edge ${tone}`}
              viewBox="0 0 8 8"
              refX={8}
              refY={4}
              markerWidth={6}
              markerHeight={6}
              orient="auto"
            >
              <polygon points="0,0 8,4 0,8" />
            </marker>
          ))}
          {numbered(regions).map(([key, { title, tone, ...box }]) => (
            <g key={key} className={`region ${tone}`}>
              <rect {...box} rx={10} />
              <text x={box.x + 8} y={box.y + 14}>
                {title}
              </text>
            </g>
          ))}
          {numbered(edges).map(([key, edge]) => (
            <g key={key} className={`edge ${edge.tone}`}>
              <path d={pathOf(edge)} markerEnd={`url(#${id}${edge.tone})`} />
              <text {...edge.labelAt}>{edge.label}</text>
            </g>
          ))}
          {numbered(nodes).map(([key, node]) => (
            <NodeBox key={key} {...{ node, isLit, onChoose }} />
          ))}
        </svg>
      </div>
    </>
  );
}
