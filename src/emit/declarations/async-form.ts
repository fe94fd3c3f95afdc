// One assembly can have both runtime async methods and state machines, as when two were merged. It is rebuilt with runtime async, so
// each method that is to keep its state machine, and with that its builder, must say so.

import { CHOICE_ATTRIBUTE, needsChoice, someNeedChoice } from '../../compiler/runtime-async.ts';
import { Kind, keyword, literal, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Method } from '../../symbols/members.ts';
import type { FileScope } from '../file-scope.ts';
import { pseudo } from './pseudo-attributes.ts';

const NAMESPACE = 'System.Runtime.CompilerServices';

export function addAsyncForm(scope: FileScope, method: Method, into: Syntax[]): void {
  if (needsChoice(method)) into.push(pseudo(scope, NAMESPACE, CHOICE_ATTRIBUTE.replace(/Attribute$/, ''), literal('false')));
}

/** The compiler knows the attribute by its name, and no framework makes it public. */
export function asyncFormAttribute(scope: FileScope): Syntax[] {
  const { main } = scope.context.system;
  if (!someNeedChoice(main) || main.findType(NAMESPACE, CHOICE_ATTRIBUTE)) return [];
  const parameters = syntax(Kind.Arguments, [syntax(Kind.Parameter, [keyword('bool'), name('runtimeAsync'), NONE])]);
  const bases = syntax(Kind.List, [name('Attribute')]);
  const kids = [NONE, name(CHOICE_ATTRIBUTE), parameters, bases, NONE, syntax(Kind.Members, [])];
  return [syntax(Kind.Namespace, [scope.namespaceName(NAMESPACE), syntax(Kind.TypeDeclaration, kids, 'internal sealed class')])];
}
