import { hexBytes } from './literals.ts';

/** A stretch of the listing's text. */
export type ListingSpan = { readonly start: number; readonly end: number } & (
  | { readonly kind: 'declaration' | 'reference'; readonly token: number }
  | { readonly kind: 'instruction'; readonly method: number; readonly offset: number }
);

const INDENTS = Array.from({ length: 64 }, (_, depth) => '  '.repeat(depth));
const BYTES_PER_LINE = 16;
/** `join` flattens each chunk, which keeps the many small strings from outliving a garbage collection. */
const CHUNK_LENGTH = 0x4000;

/** Indented lines, with spans if they were asked for. */
export class Output {
  depth = 0;
  /** Capped, so that deep nesting cannot make the text quadratic. */
  indent = '';
  readonly spans: ListingSpan[] | null;
  private earlier = '';
  private latest = '';

  constructor(spans: ListingSpan[] | null) {
    this.spans = spans;
  }

  get text(): string {
    return this.earlier + this.latest;
  }

  get length(): number {
    return this.earlier.length + this.latest.length;
  }

  line(text: string): void {
    if (this.latest.length < CHUNK_LENGTH) this.latest += `${this.indent}${text}\n`;
    else {
      this.earlier += [this.latest, this.indent, text, '\n'].join('');
      this.latest = '';
    }
  }

  blankLine(): void {
    this.latest += '\n';
  }

  /** A line on which `name` declares or refers to `token`. */
  tokenLine(kind: 'declaration' | 'reference', token: number, before: string, name: string, after = ''): void {
    this.line(before + name + after);
    if (this.spans === null) return;
    const end = this.length - after.length - 1;
    this.spans.push({ kind, token, start: end - name.length, end });
  }

  open(): void {
    this.line('{');
    this.nest(1);
  }

  close(comment = ''): void {
    this.nest(-1);
    this.line(comment ? `} // ${comment}` : '}');
  }

  /** Bytes in brackets, to end a line at this depth. Where they hold text, it shows in a comment. */
  bytes(bytes: Uint8Array, mayHoldText: boolean): string {
    const showsText = mayHoldText && holdsText(bytes);
    if (bytes.length <= BYTES_PER_LINE) return `( ${hexBytes(bytes)})${showsText ? ` // ${asText(bytes, 0, bytes.length)}` : ''}`;
    let text = '(\n';
    for (let at = 0; at < bytes.length; at += BYTES_PER_LINE) {
      const end = Math.min(at + BYTES_PER_LINE, bytes.length);
      const row = hexBytes(bytes, at, end);
      text += `${this.indent}  ${showsText ? `${row.padEnd(BYTES_PER_LINE * 3)}// ${asText(bytes, at, end)}` : row.trimEnd()}\n`;
    }
    return `${text}${this.indent})`;
  }

  private nest(change: number): void {
    this.depth += change;
    this.indent = INDENTS[Math.min(this.depth, INDENTS.length - 1)];
  }
}

/** A star could open or close a comment, and a backslash could join two lines. */
function isShown(byte: number): boolean {
  return byte >= 0x20 && byte < 0x7f && byte !== 0x2a && byte !== 0x5c;
}

function holdsText(bytes: Uint8Array): boolean {
  for (let at = 0, run = 0; at < bytes.length; at++) {
    run = isShown(bytes[at]) ? run + 1 : 0;
    if (run === 3) return true;
  }
  return false;
}

function asText(bytes: Uint8Array, start: number, end: number): string {
  let text = '';
  for (let at = start; at < end; at++) text += isShown(bytes[at]) ? String.fromCharCode(bytes[at]) : '.';
  return text.trimEnd();
}
