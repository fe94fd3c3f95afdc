import { describe, test } from 'vitest';
import { sdk } from './sdk.ts';

/** A suite that needs something from outside. Where that is absent it is skipped loudly, or fails if `CI` is `true`. */
export function describeIfPresent(what: string, isPresent: boolean, name: string, suite: () => void): void {
  if (isPresent) describe(name, suite);
  else {
    test(name, (context) => {
      if (process.env.CI === 'true') throw new Error(`${what} was not found, and CI may skip nothing`);
      process.stderr.write(`\n*** SKIPPED "${name}": ${what} was not found ***\n`);
      context.skip();
    });
  }
}

export function describeWithSdk(name: string, suite: () => void): void {
  describeIfPresent('the .NET 10 SDK', sdk !== null, name, suite);
}
