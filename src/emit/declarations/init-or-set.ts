// Whether an `init` accessor can be written so, or must become `set`.

import { hasInitMark, isInitAccessor } from '../../compiler/init-accessors.ts';
import { isRecordAsCompiled } from '../../compiler/shapes/records.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import type { Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';

/** Where a record is written as a class, `with` is written as stores to a clone. */
export function isWrittenAsInit({ context }: FileScope, setter: Method): boolean {
  const def = setter.declaring;
  if (!isInitAccessor(setter) || context.settings.version < LanguageVersion.CSharp9 || !hasInitMark(setter)) return false;
  return def.methodsNamed('<Clone>$').length === 0 || isRecordAsCompiled(def);
}

/** An `init` accessor may store to what is readonly. The `set` that stands for it may not, so neither fields nor struct can say so. */
export function hasInitAsSet(scope: FileScope, def: TypeDef): boolean {
  return def.properties.some(({ setter }) => setter !== null && isInitAccessor(setter) && !isWrittenAsInit(scope, setter));
}
