// The declarations that C# 15 writes with `union` and `closed`.

import { IS_CLOSED, type UnionShape, unionAsCompiled } from '../../compiler/shapes/unions.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Kind, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Context } from '../../ir/context.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { declaredType } from './signatures.ts';

export function unionShapeOf({ settings }: Context, def: TypeDef): UnionShape | null {
  return settings.raises('unions') && settings.raises('auto-properties') ? unionAsCompiled(def) : null;
}

export function caseList(scope: FileScope, { constructors }: UnionShape): Syntax {
  const types = constructors.map((method) => declaredType(scope, method.parameters[0], method.parameterTypes[0], method));
  return syntax(
    Kind.Arguments,
    types.map((type) => syntax(Kind.Parameter, [type, NONE, NONE])),
  );
}

/** The compiler lists the derived classes in the attribute, and will again. */
export function isClosed({ settings }: Context, def: TypeDef): boolean {
  return settings.version >= LanguageVersion.CSharp15 && def.isAbstract && def.hasAttribute(IS_CLOSED);
}
