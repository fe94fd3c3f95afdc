// The runtime runs the static constructor of `<Module>` when the assembly loads. Printed as a class, it needs something to start it.

import { LanguageVersion } from '../../csharp/language.ts';
import { Kind, keyword, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { rowOf } from '../../metadata/schema.ts';
import { projectTarget } from '../../symbols/target.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeOf, frameworkType } from './attribute-syntax.ts';
import { attributeList, preamble } from './attributes.ts';
import { reportMismatch } from './failures.ts';
import { COMPILER_SERVICES } from './pseudo-attributes.ts';

const ATTRIBUTE = 'ModuleInitializerAttribute';

function needsTrigger(scope: FileScope, def: TypeDef): boolean {
  return rowOf(def.token) === 1 && def.methodsNamed('.cctor').length > 0 && !scope.context.settings.isLoweredView;
}

export function moduleInitializerTrigger(scope: FileScope, def: TypeDef): Syntax[] {
  if (!needsTrigger(scope, def)) return [];
  if (scope.context.settings.version < LanguageVersion.CSharp9)
    return [reportMismatch(scope, def, 'the static constructor runs when the assembly loads')];
  const attributes = preamble([attributeList(attributeOf(scope, frameworkType(scope, COMPILER_SERVICES, ATTRIBUTE).type, []))]);
  const kids = [attributes, keyword('void'), name('RunStaticConstructor'), syntax(Kind.Arguments, []), NONE, NONE, syntax(Kind.Block, [])];
  return [syntax(Kind.MethodDeclaration, kids, 'internal static')];
}

/** The compiler knows the attribute by its name, so a framework that lacks it can be given one. It goes after the class. */
export function moduleInitializerAttribute(scope: FileScope, def: TypeDef): Syntax[] {
  if (!needsTrigger(scope, def) || scope.context.settings.version < LanguageVersion.CSharp9) return [];
  const { family, version } = projectTarget(def.module);
  const attribute = frameworkType(scope, COMPILER_SERVICES, ATTRIBUTE);
  if (!attribute.isMissing && (attribute.module === def.module || (family === 'core' && version[0] >= 5))) return [];
  const bases = syntax(Kind.List, [name('Attribute')]);
  const declaration = syntax(
    Kind.TypeDeclaration,
    [NONE, name(ATTRIBUTE), NONE, bases, NONE, syntax(Kind.Members, [])],
    'internal sealed class',
  );
  return [syntax(Kind.Namespace, [scope.namespaceName(COMPILER_SERVICES), declaration])];
}
