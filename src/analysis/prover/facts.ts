// What the branches taken so far say about the values. Both bodies are followed under the same facts.

import { type Arithmetic, isBit } from './arithmetic.ts';
import { contains, intersection, NONE, ONE, only, type Ranges, singleValue, without, ZERO } from './ranges.ts';
import { answerFor, asksOfString, characterOf, EQUALS, lengthOf } from './strings.ts';
import { isInteger, isPointer, isPure, kindOfSort, Op, type Term, type Terms } from './terms.ts';

/** The label of `isinst`, before its type. */
export const INSTANCE = 'isinst ';

export interface Context {
  readonly terms: Terms;
  readonly arithmetic: Arithmetic;
  /** Whether a check for overflow that cannot fail is no effect. That makes counters known, and so loops harder to match. */
  readonly skipsSafeChecks: boolean;
  /** Counts work, and ends a proof that takes too much. */
  spend(steps: number): void;
}

/** A branch that the facts do not decide. One of the cases holds for the term. */
export class Question {
  readonly term: Term;
  readonly cases: readonly Ranges[];

  constructor(term: Term, cases: readonly Ranges[]) {
    this.term = term;
    this.cases = cases;
  }
}

function isInstanceTest({ op, label }: Term): boolean {
  return op === Op.Pure && label.startsWith(INSTANCE);
}

/** Only a string that equals a literal is known not to be null: two nulls are equal too. */
function isLiteralTest(term: Term): boolean {
  return isPure(term, EQUALS) && term.args[1].op === Op.Text;
}

export class Facts {
  readonly known: ReadonlyMap<Term, Ranges>;
  private readonly context: Context;
  private readonly ranges = new Map<Term, Ranges>();
  private readonly resolved = new Map<Term, Term>();
  private texts: Map<Term, string> | null = null;

  constructor(context: Context, known: ReadonlyMap<Term, Ranges> = new Map()) {
    this.context = context;
    this.known = known;
  }

  /** Null if the facts rule it out. */
  assuming(term: Term, members: Ranges): Facts | null {
    const known = new Map(this.known);
    const pending: [Term, Ranges][] = [[term, members]];
    for (const [subject, wanted] of pending) {
      const left = intersection(known.get(subject) ?? subject.bounds, wanted);
      known.set(subject, left);
      const value = singleValue(left);
      const [inner] = subject.args;
      if (subject.members && value !== null) pending.push([inner, value === 1n ? subject.members : without(inner.bounds, subject.members)]);
      // What is less than something is not the largest of its sort, which shows that a loop's counter cannot overflow.
      if (value === 1n && isPure(subject, 'clt') && isInteger(inner) && inner.sort === subject.args[1].sort)
        pending.push([inner, without(inner.bounds, only(kindOfSort(inner.sort).bounds[1]))]);
      if (value === 1n && (isInstanceTest(subject) || isLiteralTest(subject))) pending.push([inner, ONE]);
    }
    this.context.spend(known.size);
    const facts = new Facts(this.context, known);
    for (const subject of known.keys()) if (facts.rangesOf(subject).length === 0) return null;
    return facts;
  }

  rangesOf(term: Term): Ranges {
    if (term.args.length === 0) return this.known.get(term) ?? term.bounds;
    let ranges = this.ranges.get(term);
    if (!ranges) {
      this.context.spend(1);
      ranges = intersection(this.known.get(term) ?? term.bounds, this.derived(term));
      this.ranges.set(term, ranges);
    }
    return ranges;
  }

  isNotNull(term: Term): boolean {
    return isPointer(term) && contains(ONE, this.rangesOf(term));
  }

  /** Whether a term that is 0 or 1 is 1. */
  decide(condition: Term): boolean | Question {
    const value = singleValue(this.rangesOf(condition));
    return value === null ? (this.questionIn(condition) ?? new Question(condition, [ONE, ZERO])) : value !== 0n;
  }

  /** The first comparison that a value is made of and that is not decided. */
  questionIn(term: Term): Question | null {
    if (!isBit(term) || singleValue(this.rangesOf(term)) !== null) return null;
    const [inner] = term.args;
    if (term.members) return this.questionIn(inner) ?? new Question(inner, [term.members, without(inner.bounds, term.members)]);
    const parts = /^(?:and|or|xor|ceq)$/.test(term.label) && term.args.every(isBit) ? term.args : [];
    for (const part of parts) {
      const question = this.questionIn(part);
      if (question) return question;
    }
    return new Question(term, [ONE, ZERO]);
  }

  /** The term with all that is known put in. */
  resolve(term: Term): Term {
    if (term.op === Op.Constant || term.op === Op.Variable) return term;
    let result = this.resolved.get(term);
    if (!result) {
      const value = isInteger(term) || isPointer(term) ? singleValue(this.rangesOf(term)) : null;
      if (value !== null && isInteger(term)) result = this.context.terms.integer(value, term.sort);
      else if (value === 0n) result = this.context.terms.zero(term);
      else result = value === 1n && isInstanceTest(term) ? this.resolve(term.args[0]) : this.withResolvedArguments(term);
      this.resolved.set(term, result);
    }
    return result;
  }

  private withResolvedArguments(term: Term): Term {
    const args = term.args.map((arg) => this.resolve(arg));
    return args.every((arg, i) => arg === term.args[i]) ? term : this.context.arithmetic.rebuilt(term, args);
  }

  /** What follows for a term from the facts about its arguments. */
  private derived(term: Term): Ranges {
    const [inner] = term.args;
    if (term.members) {
      const possible = this.rangesOf(inner);
      return contains(term.members, possible) ? ONE : intersection(term.members, possible).length === 0 ? ZERO : term.bounds;
    }
    if (isInstanceTest(term)) return contains(ZERO, this.rangesOf(inner)) ? ZERO : term.bounds;
    if (asksOfString(term)) return this.aboutString(term);
    const simpler = isInteger(term) ? this.withResolvedArguments(term) : term;
    return simpler === term ? term.bounds : this.rangesOf(simpler);
  }

  private aboutString(question: Term): Ranges {
    const [subject, literal] = question.args;
    const text = subject.op === Op.Text ? subject.label : (this.textOf(subject) ?? this.shortTextOf(subject));
    const answer = text === undefined ? null : answerFor(question, text);
    if (answer !== null) return only(BigInt(answer));
    if (!isLiteralTest(question)) return question.bounds;
    if (contains(ZERO, this.rangesOf(subject))) return ZERO;
    // A length and each of the characters amount to the whole string.
    const { terms } = this.context;
    const has = (part: Term, value: number): boolean => singleValue(this.known.get(part) ?? NONE) === BigInt(value);
    if (!this.isNotNull(subject) || !has(lengthOf(terms, subject), literal.label.length)) return question.bounds;
    for (let i = 0; i < literal.label.length; i++)
      if (!has(characterOf(terms, subject, terms.integer(i)), literal.label.charCodeAt(i))) return question.bounds;
    return ONE;
  }

  private textOf(subject: Term): string | undefined {
    if (!this.texts) {
      this.texts = new Map();
      for (const [term, ranges] of this.known)
        if (isLiteralTest(term) && singleValue(ranges) === 1n) this.texts.set(term.args[0], term.args[1].label);
    }
    return this.texts.get(subject);
  }

  /** A string of one character or none is told apart without being compared, and its hash is then known too. */
  private shortTextOf(subject: Term): string | undefined {
    const { terms } = this.context;
    const known = (part: Term): bigint | null => singleValue(this.known.get(part) ?? NONE);
    const length = this.isNotNull(subject) ? known(lengthOf(terms, subject)) : null;
    if (length === 0n) return '';
    const code = length === 1n ? known(characterOf(terms, subject, terms.integer(0))) : null;
    return code === null ? undefined : String.fromCharCode(Number(code));
  }
}
