// A method's body: .maxstack, .locals, and one labelled instruction a line.

import { HIDDEN_LINE, type Pdb, unlessDamaged } from '../metadata/debug-symbols.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { ClauseKind, type ExceptionClause, InstructionReader, type MethodBody, offsetLabel } from '../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../metadata/opcodes.ts';
import { Col, rowOf } from '../metadata/schema.ts';
import { readTypes } from '../metadata/signatures.ts';
import { floatLiteral, hexBytes, simpleName } from './literals.ts';
import type { Output } from './output.ts';
import { type References, unambiguous } from './references.ts';
import { nestRegions, type Region } from './regions.ts';

const NO_REGIONS: readonly Region[] = [];
const LABELS = new Array<string | undefined>(0x2000);
/** With what stands between a label and an operand. */
const MNEMONICS = new Array<string | undefined>(0x200);

function label(offset: number): string {
  if (offset >= LABELS.length) return offsetLabel(offset);
  LABELS[offset] ??= offsetLabel(offset);
  return LABELS[offset];
}

function spacedMnemonic({ opcode, kind }: InstructionReader): string {
  // ILAsm does not know the `no.` prefix.
  const word = opcode === Opcode.No ? '.emitbyte 0xFE .emitbyte 0x19 .emitbyte' : mnemonic(opcode);
  MNEMONICS[opcode] = `: ${word}${kind === OperandKind.None ? '' : ' '}`;
  return MNEMONICS[opcode];
}

/** A target outside the body has no label, and goes by its distance. */
function target(reader: InstructionReader, offset: number): string {
  return offset >= 0 && offset < reader.end ? label(offset) : `${offset - reader.position}`;
}

function floatOperand(reader: InstructionReader): string {
  const value = Number(reader.wide);
  if (Number.isFinite(value)) return floatLiteral(value, reader.kind === OperandKind.Float32);
  return `( ${hexBytes(reader.bytes, reader.offset + 1, reader.position)}) // ${value}`;
}

/** By offset. */
function sequencePointComments(pdb: Pdb, method: number): Map<number, string> {
  const comments = new Map<number, string>();
  for (const { offset, document, line, column, endLine, endColumn } of pdb.sequencePoints(method)) {
    const path = pdb.pathOf(document).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '?');
    const place = `(line ${line}, col ${column}) to (line ${endLine}, col ${endColumn}) in ${path}`;
    comments.set(offset, `// sequence point: ${line === HIDDEN_LINE ? 'hidden' : place}`);
  }
  return comments;
}

export class BodyWriter {
  private readonly md: Metadata;
  private readonly references: References;
  private readonly out: Output;
  private readonly pdb: Pdb | null;

  constructor(md: Metadata, references: References, out: Output, pdb: Pdb | null) {
    this.md = md;
    this.references = references;
    this.out = out;
    this.pdb = pdb;
  }

  /** `parameterRows` are by IL index, and 0 for `this` and for a parameter without a row. */
  write(method: number, body: MethodBody, parameterRows: readonly number[]): void {
    const { out } = this;
    out.line(`// Code size: ${body.code.length}`);
    out.line(`.maxstack ${body.maxStack}`);
    this.locals(body);
    out.blankLine();
    const regions = body.clauses.length === 0 ? NO_REGIONS : nestRegions(body);
    this.instructions(method, body, regions ?? NO_REGIONS, parameterRows);
    if (regions === null) this.flatClauses(body);
  }

  private locals({ localsToken, initLocals }: MethodBody): void {
    const { out } = this;
    if (localsToken === 0) {
      if (initLocals) out.line('.zeroinit');
      return;
    }
    const reader = this.md.blob(Col.StandAloneSigSignature, rowOf(localsToken));
    reader.skip(1);
    const types = readTypes(reader, this.references.named);
    out.line(initLocals ? '.locals init (' : '.locals (');
    for (let i = 0; i < types.length; i++) out.line(`  [${i}] ${types[i]}${i + 1 < types.length ? ',' : ''}`);
    out.line(')');
  }

  private instructions(method: number, body: MethodBody, regions: readonly Region[], parameterRows: readonly number[]): void {
    const { out } = this;
    const openEnds: number[] = [];
    const { pdb } = this;
    const comments = pdb && unlessDamaged(() => sequencePointComments(pdb, method), null);
    let next = 0;
    let names: readonly string[] | null = null;
    for (const reader = new InstructionReader(body.code); reader.next(); ) {
      const { offset, opcode, kind } = reader;
      for (; next < regions.length && regions[next].start === offset; next++) {
        const { part, clause, end } = regions[next];
        if (part !== 'handler') out.line(part === 'try' ? '.try' : 'filter');
        else if (clause.kind !== ClauseKind.Filter) out.line(this.clauseHead(clause));
        out.open();
        openEnds.push(end);
      }
      const comment = comments?.get(offset);
      if (comment !== undefined) out.line(comment);
      let operand = '';
      if (opcode === Opcode.LdargS || opcode === Opcode.LdargaS || opcode === Opcode.StargS) {
        names ??= this.argumentNames(parameterRows);
        operand = names[reader.operand] ? simpleName(names[reader.operand]) : `${reader.operand}`;
      } else if (kind !== OperandKind.None) operand = this.operand(reader);
      const start = out.spans === null ? 0 : out.length;
      out.line((LABELS[offset] ?? label(offset)) + (MNEMONICS[opcode] ?? spacedMnemonic(reader)) + operand);
      if (out.spans !== null) this.addSpans(method, reader, start, operand);
      for (; openEnds.length > 0 && openEnds[openEnds.length - 1] === reader.position; openEnds.pop()) out.close();
    }
  }

  private argumentNames(parameterRows: readonly number[]): string[] {
    return unambiguous(parameterRows.map((row) => (row === 0 ? '' : this.md.passingString(Col.ParamName, row))));
  }

  private operand(reader: InstructionReader): string {
    switch (reader.kind) {
      case OperandKind.Method:
      case OperandKind.Field:
      case OperandKind.Type:
      case OperandKind.String:
      case OperandKind.Signature:
        return this.references.text(reader.operand);
      case OperandKind.Token:
        return this.references.kindPrefix(reader.operand) + this.references.text(reader.operand);
      case OperandKind.ShortBranch:
      case OperandKind.Branch:
        return target(reader, reader.operand);
      case OperandKind.Switch:
        return `(${reader.targets.map((offset) => target(reader, offset)).join(', ')})`;
      case OperandKind.Int64:
        return `${reader.wide}`;
      case OperandKind.Float32:
      case OperandKind.Float64:
        return floatOperand(reader);
      default:
        return `${reader.operand}`;
    }
  }

  private addSpans(method: number, { kind, offset, operand: token }: InstructionReader, start: number, operand: string): void {
    const { spans, length, indent } = this.out;
    const end = length - 1;
    spans?.push({ kind: 'instruction', method, offset, start: start + indent.length, end });
    if (kind === OperandKind.Method || kind === OperandKind.Field || kind === OperandKind.Type || kind === OperandKind.Token) {
      spans?.push({ kind: 'reference', token, start: end - operand.length, end });
    }
  }

  private clauseHead({ kind, tokenOrFilter }: ExceptionClause): string {
    if (kind === ClauseKind.Catch) return `catch ${this.references.type(tokenOrFilter)}`;
    if (kind === ClauseKind.Filter) return `filter ${offsetLabel(tokenOrFilter >>> 0)}`;
    return kind === ClauseKind.Finally ? 'finally' : 'fault';
  }

  private flatClauses({ code, clauses }: MethodBody): void {
    this.out.line(`${label(code.length)}:`);
    for (const clause of clauses) {
      const handler = `handler ${label(clause.handlerStart)} to ${label(clause.handlerEnd)}`;
      this.out.line(`.try ${label(clause.tryStart)} to ${label(clause.tryEnd)} ${this.clauseHead(clause)} ${handler}`);
    }
  }
}
