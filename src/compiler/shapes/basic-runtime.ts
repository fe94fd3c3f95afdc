// The helpers of Visual Basic's runtime that C# has words for.

import type { Method } from '../../symbols/members.ts';

export const BASIC_HELPERS = 'Microsoft.VisualBasic.CompilerServices';

/** Whether it is `CompareString(left, right, ignoresCase)`. The input may hold a class of the same name, which is not taken on trust. */
export function isStringComparison({ name, declaring, module, parameterTypes }: Method): boolean {
  if (name !== 'CompareString' || declaring.namespace !== BASIC_HELPERS || parameterTypes.length !== 3) return false;
  return module !== module.system.main && module.name.startsWith('Microsoft.VisualBasic');
}
