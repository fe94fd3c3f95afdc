import { LanguageVersion, languageVersionText } from '../csharp/language.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';

/** Lambda text is untrusted. Text past any of these is refused with CS8078. */
export const LIMITS = {
  /** Characters in one text. */
  length: 20_000,
  /** Brackets, lambdas and prefix operators within each other. */
  nesting: 100,
  /** Levels of the tree; `a + b + c` has three. */
  depth: 400,
  /** Expressions bound, counting each time that overload resolution tries a nested lambda. */
  steps: 100_000,
  /** Names in one type, its type arguments included. */
  typeSize: 500,
} as const;

export const TOO_COMPLEX = 8078;

const CARET_CONTEXT = 60;
const LINE_BREAK = /\r\n|[\n\r\u0085\u2028\u2029]/;

/** What the compiler would say of a text. Lines and columns count from 1. */
export class LambdaError extends Error {
  /** As in `CS0103`. */
  readonly code: string;
  /** The text at fault: a lambda, a type, a declaration or arguments. */
  readonly text: string;
  readonly line: number;
  readonly column: number;
  /** The line at fault and, under it, a caret. It is safe to show in a terminal. */
  readonly excerpt: string;

  constructor({ code, message, offset }: Fault, text: string) {
    super(message);
    this.name = 'LambdaError';
    this.code = `CS${String(code).padStart(4, '0')}`;
    this.text = text;
    const lines = text.slice(0, offset).split(LINE_BREAK);
    const before = lines[lines.length - 1];
    this.line = lines.length;
    this.column = before.length + 1;
    const shown = escapeInvisible(before.length > CARET_CONTEXT ? `...${before.slice(-CARET_CONTEXT)}` : before);
    const rest = escapeInvisible(text.slice(offset, offset + CARET_CONTEXT).split(LINE_BREAK)[0]);
    this.excerpt = `${shown}${rest}\n${' '.repeat(shown.length)}^`;
  }
}

/** An error on its way out. Overload resolution meets many that it drops, so this is no `Error`, which would record a stack. */
export class Fault {
  readonly code: number;
  readonly message: string;
  readonly offset: number;

  constructor(code: number, message: string, offset: number) {
    this.code = code;
    this.message = message;
    this.offset = offset;
  }
}

export interface Place {
  readonly offset: number;
}

export function fail(at: Place, code: number, message: string): never {
  throw new Fault(code, message, at.offset);
}

/** For C# that is fine anywhere but in a tree. */
export function refusalOf(at: Place, code: number, what: string): Fault {
  return new Fault(code, `An expression tree cannot hold ${what}`, at.offset);
}

export function notInTree(at: Place, code: number, what: string): never {
  throw refusalOf(at, code, what);
}

export function tooComplex(at: Place, what: string): never {
  return fail(at, TOO_COMPLEX, `The expression is too long or complex: ${what}`);
}

/** Runs `work` on a text, and turns its fault into the public error. */
export function reading<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? new LambdaError(error, text) : error;
  }
}

/** The compiler has a code for each version that lacks a feature. */
const MISSING_FEATURE_CODES = [8022, 8023, 8024, 8025, 8026, 8059, 8107, 8302, 8320, 8370, 8400, 8773, 8936, 9058, 9202, 9260];

export function requireVersion(at: Place, version: LanguageVersion, needed: LanguageVersion, feature: string): void {
  if (version >= needed) return;
  const code = MISSING_FEATURE_CODES[Object.values(LanguageVersion).filter(Number).indexOf(version)];
  fail(at, code, `${feature} needs C# ${languageVersionText(needed)}, and this is C# ${languageVersionText(version)}`);
}
