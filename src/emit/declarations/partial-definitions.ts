// A `partial` member as its author declared it, for a source generator to implement.

import { Kind, keyword, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Method, type Property } from '../../symbols/members.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeLists, Implied, preamble } from './attributes.ts';
import { within } from './method-code.ts';
import { methodAttributes } from './methods.ts';
import { memberModifiers, takeUnsafeWord } from './modifiers.ts';
import { declaredName } from './roles.ts';
import { constraintClauses, parameterList, returnType, typeParameterList } from './signatures.ts';

export function partialDefinition(scope: FileScope, member: Method | Property): Syntax {
  const method = member instanceof Method ? member : (member.getter as Method);
  return within(scope, method, () => {
    const type = returnType(scope, method);
    const title = name(scope.identifier(declaredName(scope, member)), member, typeParameterList(scope, method.typeArguments));
    const getter = syntax(Kind.MethodDeclaration, [NONE, NONE, keyword('get'), NONE, NONE, NONE, NONE]);
    const isMethod = member instanceof Method;
    const attributes = isMethod ? methodAttributes(scope, member, Implied.Regenerated) : attributeLists(scope, member, Implied.Regenerated);
    const rest = isMethod
      ? [parameterList(scope, member), NONE, constraintClauses(scope, member.typeArguments), NONE]
      : [NONE, syntax(Kind.Members, [getter]), NONE];
    const modifiers = `${memberModifiers(member, method)}${takeUnsafeWord(scope)}partial`;
    return syntax(isMethod ? Kind.MethodDeclaration : Kind.PropertyDeclaration, [preamble(attributes), type, title, ...rest], modifiers);
  });
}
