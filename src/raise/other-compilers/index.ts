import type { Family } from '../pass.ts';
import { singleConstructorCall } from './constructor-calls.ts';
import { loopExits } from './loop-exits.ts';
import { repeatedTests } from './repeated-tests.ts';
import { droppedThis, firstArmFirst } from './spellings.ts';
import { parameterUpdates, selfTailCalls } from './tail-calls.ts';

/** For what only F#, Mono's compiler and C# before Roslyn write. */
export const otherCompilers: Family = {
  onImported: [droppedThis, singleConstructorCall, selfTailCalls, repeatedTests],
  beforeStructuring: [parameterUpdates],
  beforeTidying: [loopExits],
  afterTidying: [firstArmFirst],
};
