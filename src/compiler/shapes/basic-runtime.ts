// The helpers of Visual Basic's runtime that C# has words for.

import type { Method } from '../../symbols/members.ts';
import { matches, unlessDamaged, wordsOf } from './words.ts';

export const BASIC_HELPERS = 'Microsoft.VisualBasic.CompilerServices';

/** The copy that an optimised build embeds where it has no runtime to refer to. */
const EMBEDDED_COMPARISON =
  'a1 a2 bne.un:4 0 =v0 br:52 a1 brtrue:10 a2 call:String::get_Length brtrue:4 0 =v0 br:44 -1 =v0 br:41 ' +
  'a2 brtrue:10 a1 call:String::get_Length brtrue:4 0 =v0 br:33 1 =v0 br:30 ' +
  'a3 brfalse:11 25 =v1 call:!Conversions::GetCultureInfo call:CultureInfo::get_CompareInfo a1 a2 v1 call:CompareInfo::Compare =v2 br:5 ' +
  'a1 a2 call:String::CompareOrdinal =v2 v2 brtrue:4 0 =v0 br:9 v2 0 ble:4 1 =v0 br:3 -1 ret';

const verdicts = new WeakMap<Method, boolean>();

/** Whether it is `CompareString(left, right, ignoresCase)`. One in the input itself is judged by its code. */
export function isStringComparison(method: Method): boolean {
  const { name, declaring, module, parameterTypes } = method;
  if (name !== 'CompareString' || declaring.namespace !== BASIC_HELPERS || parameterTypes.length !== 3 || !method.isStatic) return false;
  if (module !== module.system.main) return module.name.startsWith('Microsoft.VisualBasic');
  if (!verdicts.has(method))
    verdicts.set(
      method,
      declaring.methodsNamed('.cctor').length === 0 && unlessDamaged(() => matches(wordsOf(method), EMBEDDED_COMPARISON)),
    );
  return verdicts.get(method) === true;
}
