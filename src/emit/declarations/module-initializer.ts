// The runtime runs the static constructor of `<Module>` when the assembly loads. Printed as a class, it needs something to start it.

import { LanguageVersion } from '../../csharp/language.ts';
import { comment, Kind, keyword, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { rowOf } from '../../metadata/schema.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeOf, frameworkType } from './attribute-syntax.ts';
import { attributeList, preamble } from './attributes.ts';
import { COMPILER_SERVICES } from './pseudo-attributes.ts';

export function moduleInitializerTrigger(scope: FileScope, def: TypeDef): Syntax[] {
  if (rowOf(def.token) !== 1 || def.methodsNamed('.cctor').length === 0 || scope.context.settings.isLoweredView) return [];
  const attribute = frameworkType(scope, COMPILER_SERVICES, 'ModuleInitializerAttribute');
  if (attribute.isMissing || scope.context.settings.version < LanguageVersion.CSharp9) {
    return [comment('In the IL, the static constructor runs when the assembly loads; C# cannot express that here.')];
  }
  const attributes = preamble([attributeList(attributeOf(scope, attribute.type, []))]);
  const kids = [attributes, keyword('void'), name('RunStaticConstructor'), syntax(Kind.Arguments, []), NONE, NONE, syntax(Kind.Block, [])];
  return [syntax(Kind.MethodDeclaration, kids, 'internal static')];
}
