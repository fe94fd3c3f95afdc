// A method's basic blocks as the IL has them, inside its exception regions.

import { shortTypeName } from '../../analysis/describe.ts';
import { Listing, type ListingSpan } from '../../il/listing.ts';
import { ClauseKind, type ExceptionClause, InstructionReader, offsetLabel } from '../../metadata/method-body.ts';
import { mnemonic, OperandKind } from '../../metadata/opcodes.ts';
import { isTypeToken } from '../../metadata/schema.ts';
import type { Method } from '../../symbols/members.ts';
import { instructionKey } from '../model.ts';
import type { Sketch } from './layout.ts';

interface Jump {
  readonly target: number;
  readonly label: string;
  readonly tone: string;
}

interface Instruction {
  readonly offset: number;
  readonly next: number;
  /** Null where it only goes on to the next. */
  readonly jumps: readonly Jump[] | null;
}

interface Region {
  readonly start: number;
  readonly end: number;
  readonly title: string;
  readonly tone: string;
}

const ENDS_FLOW = /^(ret|throw|rethrow|endfinally|endfilter|jmp)$/;
const MAX_CASES_IN_LABEL = 4;

function jumpsOf({ opcode, kind, operand, targets, position }: InstructionReader): Jump[] | null {
  const name = mnemonic(opcode).replace(/\.s$/, '');
  if (ENDS_FLOW.test(name)) return [];
  if (kind === OperandKind.Switch) {
    const cases = [...new Set(targets)].map((target) => {
      const values = targets.flatMap((other, value) => (other === target ? value : []));
      return {
        target,
        label: values.slice(0, MAX_CASES_IN_LABEL).join(', ') + (values.length > MAX_CASES_IN_LABEL ? ', …' : ''),
        tone: 'taken',
      };
    });
    return [...cases, { target: position, label: 'default', tone: 'untaken' }];
  }
  if (kind !== OperandKind.Branch && kind !== OperandKind.ShortBranch) return null;
  if (name === 'br' || name === 'leave') return [{ target: operand, label: name === 'leave' ? name : '', tone: 'plain' }];
  return [
    { target: position, label: '', tone: 'untaken' },
    { target: operand, label: name, tone: 'taken' },
  ];
}

function entryOf({ kind, tokenOrFilter, handlerStart }: ExceptionClause): number {
  return kind === ClauseKind.Filter ? tokenOrFilter : handlerStart;
}

function regionsOf({ module }: Method, clauses: readonly ExceptionClause[]): Region[] {
  const regions = new Map<string, Region>();
  const add = (start: number, end: number, tone: string, title = tone): unknown =>
    regions.set(`${start} ${end} ${tone}`, { start, end, title, tone });
  for (const { kind, tryStart, tryEnd, handlerStart, handlerEnd, tokenOrFilter } of clauses) {
    add(tryStart, tryEnd, 'try');
    if (kind === ClauseKind.Filter) add(tokenOrFilter, handlerStart, 'filter');
    if (kind >= ClauseKind.Finally) add(handlerStart, handlerEnd, 'finally', kind === ClauseKind.Fault ? 'fault' : 'finally');
    else
      add(handlerStart, handlerEnd, 'catch', kind === ClauseKind.Catch ? `catch ${shortTypeName(module.rawType(tokenOrFilter))}` : 'catch');
  }
  return [...regions.values()].filter(({ start, end }) => start < end).sort((a, b) => a.start - b.start || b.end - a.end);
}

/** A token's type or member without its namespace and signature, which would make the boxes too wide. */
function shortOperand({ module, owner, typeArguments }: Method, token: number): string {
  if (isTypeToken(token)) return shortTypeName(module.type(token, owner.args, typeArguments));
  const member = module.member(token, owner.args, typeArguments);
  return `${shortTypeName(member.owner)}::${member.name}`;
}

/** By offset. */
function instructionTexts(method: Method): Map<number, string> {
  const spans: ListingSpan[] = [];
  const listing = new Listing(method.module.file).body(method.token, spans);
  const texts = new Map<number, string>();
  spans.forEach((span, i) => {
    if (span.kind !== 'instruction') return;
    const [, name, operand] = /: +(\S+) *(.*)/.exec(listing.slice(span.start, span.end)) ?? [];
    const next: ListingSpan | undefined = spans[i + 1];
    const isToken = next?.kind === 'reference' && next.start < span.end;
    texts.set(span.offset, `${name} ${isToken ? shortOperand(method, next.token) : operand}`.trim());
  });
  return texts;
}

export function flowSketch(method: Method): Sketch {
  const { code, clauses } = method.readBody();
  const instructions: Instruction[] = [];
  for (const reader = new InstructionReader(code); reader.next(); )
    instructions.push({ offset: reader.offset, next: reader.position, jumps: jumpsOf(reader) });
  const regions = regionsOf(method, clauses);
  const leaders = new Set([0, ...regions.flatMap(({ start, end }) => [start, end])]);
  for (const { next, jumps } of instructions)
    if (jumps) for (const start of [next, ...jumps.map(({ target }) => target)]) leaders.add(start);

  const innermost = (start: number, end: number, before = regions.length): number | undefined => {
    const index = regions.findLastIndex((region, i) => i < before && region.start <= start && end <= region.end);
    return index < 0 ? undefined : index;
  };
  const sketch: Sketch = { nodes: [], edges: [], regions: regions.map((own, i) => ({ ...own, region: innermost(own.start, own.end, i) })) };
  const starts = instructions.filter(({ offset }) => leaders.has(offset)).map(({ offset }) => offset);
  const blockAt = new Map(starts.map((offset, i) => [offset, i]));
  const link = (from: number | undefined, { target, label, tone }: Jump): void => {
    const to = blockAt.get(target);
    if (from !== undefined && to !== undefined) sketch.edges.push({ from, to, label, tone });
  };
  const texts = instructionTexts(method);
  for (const { offset, next, jumps } of instructions) {
    if (leaders.has(offset))
      sketch.nodes.push({
        title: offsetLabel(offset),
        lines: [],
        keys: [],
        isListing: true,
        tone: offset === 0 ? 'entry' : 'plain',
        region: innermost(offset, next),
      });
    const index = sketch.nodes.length - 1;
    sketch.nodes[index].lines.push(texts.get(offset) ?? '');
    sketch.nodes[index].keys?.push(instructionKey(method.token, offset));
    for (const jump of jumps ?? (leaders.has(next) ? [{ target: next, label: '', tone: 'plain' }] : [])) link(index, jump);
  }
  for (const clause of clauses) {
    link(blockAt.get(clause.tryStart), { target: entryOf(clause), label: '', tone: 'exception' });
    const filterEnd = starts.findLastIndex((start) => start < clause.handlerStart);
    if (clause.kind === ClauseKind.Filter) link(filterEnd, { target: clause.handlerStart, label: '', tone: 'exception' });
  }
  return sketch;
}
