// Proves that two methods have the same effects, in the same order, on the same values, with the same exceptions and results.
// It reads IL and metadata alone, and shares nothing with the decompiler, whose mistakes it is there to catch.

import { BadImageError } from '../../metadata/blob.ts';
import { Field, Method } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { Fingerprinter } from '../fingerprints.ts';
import { codeText, readCode } from '../instructions.ts';
import { type Definition, isGenerated, isNumbered, replacePlaceholders } from '../stable-names.ts';
import { Body } from './body.ts';
import { CONCAT_OF_OBJECTS } from './concatenation.ts';
import { type Matcher, OutOfSteps, Product } from './product.ts';
import { resetIn } from './state-machine.ts';
import { Unproven } from './terms.ts';

export type Proof =
  | { readonly outcome: 'equivalent' }
  /** They differ only in a way that the compiler itself has changed. */
  | { readonly outcome: 'compiler'; readonly reason: string }
  | { readonly outcome: 'unproven'; readonly reason: string };

/** How many descriptions a meeting point keeps apart, in the first attempt and in the second. */
const CAPACITIES = [1, 6];
const MAX_RESTARTS = 40;
const DISPOSE_CHANGED = "the compiler itself changed this: only newer versions make an iterator's Dispose clear its variables and end it";

function tokensIn(text: string): number[] {
  const tokens: number[] = [];
  replacePlaceholders(text, (token) => `${tokens.push(token)}`);
  return tokens;
}

/** Pairs each generated symbol of one assembly with at most one of the other. A pair is assumed to be alike, and is then shown to be. */
class Pairing implements Matcher {
  readonly pairs: Definition[][] = [];
  private readonly assemblies: readonly Fingerprinter[];
  private readonly partners = [new Map<Definition, Definition>(), new Map<Definition, Definition>()];

  constructor(assemblies: readonly Fingerprinter[]) {
    this.assemblies = assemblies;
  }

  match(a: string, b: string): boolean {
    if (replacePlaceholders(a, () => '\0') !== replacePlaceholders(b, () => '\0')) return false;
    const [ours, theirs] = [a, b].map((text, side) => tokensIn(text).map((token) => this.assemblies[side].names.definitionAt(token)));
    return ours.every((symbol, i) => this.pair(symbol, theirs[i]));
  }

  show(side: number, label: string): string {
    const named = replacePlaceholders(label, (token) => {
      const symbol = this.assemblies[side].names.definitionAt(token);
      return isNumbered(symbol) ? symbol.name : '';
    });
    return `\`${named}\``;
  }

  /** Forgets all but the first `count` pairs. */
  keep(count: number): void {
    for (const pair of this.pairs.splice(count)) for (const [side, symbol] of pair.entries()) this.partners[side].delete(symbol);
  }

  private pair(a: Definition, b: Definition): boolean {
    if (this.partners[0].has(a) || this.partners[1].has(b)) return this.partners[0].get(a) === b;
    if (a.constructor !== b.constructor || ((this.goesByName(a, 0) || this.goesByName(b, 1)) && a.name !== b.name)) return false;
    this.partners[0].set(a, b);
    this.partners[1].set(b, a);
    this.pairs.push([a, b]);
    if (!(a instanceof TypeDef && b instanceof TypeDef)) return true;
    return a.fields.every((field) => {
      const namesake = b.fieldNamed(field.name);
      return !namesake || !this.goesByName(field, 0) || !this.goesByName(namesake, 1) || this.pair(field, namesake);
    });
  }

  /** The fields of a struct in a variable, and the inputs of a state machine, are followed under their names. */
  private goesByName(symbol: Definition, side: number): boolean {
    if (!(symbol instanceof Field) || symbol.isStatic) return false;
    const { declaring } = symbol;
    const isUsedOutside = this.assemblies[side].usesOf(symbol).some(({ method }) => method.declaring !== declaring);
    return isUsedOutside && (declaring.isValueType || declaring.methodsNamed('MoveNext').length > 0);
  }
}

class MethodProof {
  compilerChange: string | null = null;
  private readonly assemblies: readonly Fingerprinter[];
  private readonly pairing: Pairing;
  /** What each `Dispose` clears, which is left out when it is followed. */
  private readonly cleared: (readonly Field[])[][] = [];

  constructor(assemblies: readonly Fingerprinter[]) {
    this.assemblies = assemblies;
    this.pairing = new Pairing(assemblies);
  }

  run(methods: readonly Method[]): void {
    const { assemblies, pairing } = this;
    const [ours, theirs] = methods.map(({ token }, side) => assemblies[side].names.of(token));
    if (!pairing.match(ours, theirs)) throw new Unproven('the two have other signatures');
    if (!isGenerated(methods[0])) this.compareBodies(methods);
    for (let i = 0; i < pairing.pairs.length; i++) {
      const pair = pairing.pairs[i];
      try {
        this.compareHeaders(pair);
        if (pair.every((symbol) => symbol instanceof Method)) this.compareBodies(pair);
      } catch (error) {
        const [symbol] = pair;
        const name = symbol instanceof TypeDef ? symbol.name : `${symbol.declaring.name}.${symbol.name}`;
        throw error instanceof Unproven ? new Unproven(`in ${name}, ${error.message}`) : error;
      }
    }
    // A field without a partner is a variable of `MoveNext`, which has been followed with and without the clearing.
    for (const [ours, theirs] of this.cleared) {
      const odd = pairing.pairs.find(([a, b]) => a instanceof Field && b instanceof Field && ours.includes(a) !== theirs.includes(b));
      if (odd) throw new Unproven(`only one of the two clears ${odd[0].name} in Dispose`);
    }
  }

  private compareHeaders(pair: readonly Definition[]): void {
    const [ours, theirs] = pair.map((symbol, side) => this.assemblies[side].headerOf(symbol).split('\n'));
    const at = ours.findIndex((line, i) => !this.pairing.match(line, theirs[i] ?? '\0'));
    if (at < 0) return;
    const [was, is] = [ours, theirs].map((lines, side) => (lines[at] ? this.pairing.show(side, lines[at]) : 'nothing more'));
    throw new Unproven(`the original declares ${was}, and the other ${is}`);
  }

  private compareBodies(methods: readonly Method[]): void {
    const { assemblies, pairing } = this;
    if (methods[0].hasBody !== methods[1].hasBody) throw new Unproven('only one of the two has a body');
    if (!methods[0].hasBody) return;
    const paired = pairing.pairs.length;
    const [ours, theirs] = methods.map((method, side) => codeText(readCode(method, assemblies[side].names), assemblies[side].names));
    const resets = methods.map((method, side) => resetIn(assemblies[side], method));
    if (pairing.match(ours, theirs)) return;
    pairing.keep(paired);
    if (resets[0] && resets[1]) this.cleared.push([resets[0].cleared, resets[1].cleared]);
    else if (resets[0] || resets[1]) this.compilerChange = DISPOSE_CHANGED;
    const [ourCalls, theirCalls] = [ours, theirs].map((text) => text.split(CONCAT_OF_OBJECTS).length - 1);
    const concatenation = ourCalls === theirCalls ? null : { meetsStrings: ourCalls === 0 || theirCalls === 0 };
    const bodies = (sortsStores: boolean): Body[] =>
      methods.map((method, side) => new Body(assemblies[side], method, resets[side]?.start, sortsStores, concatenation));
    const written = bodies(false);
    try {
      this.explore(new Product(written));
    } catch (error) {
      // Sorting is the second try, since the fields of two closures need not have the same names.
      const sorted = error instanceof Unproven ? bodies(true) : written;
      const offsets = (pair: readonly Body[]): string =>
        pair.flatMap(({ instructions }) => instructions.map(({ offset }) => offset)).join();
      if (offsets(sorted) === offsets(written)) throw error;
      pairing.keep(paired);
      this.explore(new Product(sorted));
    }
  }

  private explore(product: Product): void {
    const paired = this.pairing.pairs.length;
    let failure: Unproven | null = null;
    for (let attempt = 0, restarts = 0; attempt < CAPACITIES.length && restarts < MAX_RESTARTS; ) {
      const { exposures } = product;
      this.pairing.keep(paired);
      try {
        product.explore(this.pairing, CAPACITIES[attempt]);
        if (product.exposures === exposures) return;
      } catch (error) {
        if (!(error instanceof Unproven)) throw error;
        if (product.exposures === exposures && !(failure && error instanceof OutOfSteps)) failure = error;
      }
      if (product.exposures !== exposures) restarts++;
      else attempt = product.hasJoined ? attempt + 1 : CAPACITIES.length;
    }
    throw failure ?? new Unproven('too many of its variables are reached by address');
  }
}

/** Compares the methods of one name. Those that they call are taken to be alike, unless the compiler generated them. */
export function prove(original: Fingerprinter, other: Fingerprinter, name: string): Proof {
  const prints = [original.methods.get(name), other.methods.get(name)];
  const methods = prints.flatMap((print) => (print?.symbol instanceof Method ? print.symbol : []));
  if (methods.length < 2) return { outcome: 'unproven', reason: 'the other assembly has no such method' };
  if (prints.some((print) => print?.isShared)) return { outcome: 'unproven', reason: 'several methods have this name' };
  const proof = new MethodProof([original, other]);
  try {
    proof.run(methods);
    return proof.compilerChange ? { outcome: 'compiler', reason: proof.compilerChange } : { outcome: 'equivalent' };
  } catch (error) {
    if (!(error instanceof Unproven || error instanceof BadImageError)) throw error;
    return { outcome: 'unproven', reason: error.message };
  }
}
