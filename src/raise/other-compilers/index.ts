import type { Family } from '../pass.ts';
import { castExceptions } from './catches.ts';
import { singleConstructorCall } from './constructor-calls.ts';
import { matchLayout } from './match-layout.ts';
import { repeatedTests } from './repeated-tests.ts';
import { computedConditions, droppedThis, naturalChoices } from './spellings.ts';
import { parameterUpdates, selfTailCalls } from './tail-calls.ts';
import { monoTypePatterns } from './type-patterns.ts';

/** For what only F#, Mono's compiler and C# before Roslyn write. */
export const otherCompilers: Family = {
  onImported: [castExceptions, droppedThis, singleConstructorCall, selfTailCalls, repeatedTests, matchLayout, monoTypePatterns],
  beforeStructuring: [parameterUpdates],
  beforeTidying: [computedConditions],
  afterTidying: [naturalChoices],
};
