import { findSdk, type Sdk } from '../../src/node/sdk.ts';

export type { Sdk };

/** Its folder holds Newtonsoft.Json, Roslyn and other real assemblies. */
export const sdk = findSdk();

export function requireSdk(): Sdk {
  if (sdk === null) throw new Error('this needs the .NET 10 SDK');
  return sdk;
}
