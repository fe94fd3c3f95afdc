import type { Family } from '../pass.ts';
import { castExceptions } from './catches.ts';
import { singleConstructorCall } from './constructor-calls.ts';
import { loopExits } from './loop-exits.ts';
import { repeatedTests } from './repeated-tests.ts';
import { droppedThis, naturalChoices } from './spellings.ts';
import { parameterUpdates, selfTailCalls } from './tail-calls.ts';
import { monoTypePatterns } from './type-patterns.ts';

/** For what only F#, Mono's compiler and C# before Roslyn write. */
export const otherCompilers: Family = {
  onImported: [castExceptions, droppedThis, singleConstructorCall, selfTailCalls, repeatedTests, monoTypePatterns],
  beforeStructuring: [parameterUpdates],
  beforeTidying: [loopExits],
  afterTidying: [naturalChoices],
};
