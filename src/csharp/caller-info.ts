import type { Attribute } from '../symbols/attributes.ts';

const CALLER_INFO = /^System\.Runtime\.CompilerServices\.Caller\w+Attribute$/;

/** The attribute by which the compiler passes something about the caller, and not the default, for an argument that is left out. */
export function callerInfoOf({ attributes }: { readonly attributes: readonly Attribute[] }): Attribute | undefined {
  return attributes.find(({ typeName }) => CALLER_INFO.test(typeName));
}
