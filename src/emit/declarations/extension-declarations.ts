import { Kind, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { FileScope } from '../file-scope.ts';
import { type ExtensionMember, extensionMembersOf } from './extension-blocks.ts';
import { methodDeclaration } from './methods.ts';
import { propertyDeclaration } from './properties.ts';
import { constraintClauses, parameterSyntax, typeParameterList } from './signatures.ts';

/** A property is declared at its first accessor, and gives `NONE` at the other. */
export function extensionMemberDeclaration(scope: FileScope, { declared, implementation }: ExtensionMember): Syntax {
  const { property } = declared;
  if (!property) return methodDeclaration(scope, implementation, declared);
  const accessors = [...extensionMembersOf(implementation.declaring).values()].filter((other) => other.declared.property === property);
  if (accessors[0].declared !== declared) return NONE;
  return propertyDeclaration(
    scope,
    property,
    undefined,
    new Map(accessors.map((accessor) => [accessor.declared, accessor.implementation])),
  );
}

export function extensionBlock(scope: FileScope, { marker, implementation }: ExtensionMember, members: readonly Syntax[]): Syntax {
  const generics = implementation.typeArguments.slice(0, marker.owner.args.length);
  const instance = marker.declaring.instantiate(generics).member(marker);
  const title = name('extension', null, typeParameterList(scope, generics));
  const receiver = syntax(Kind.Arguments, [parameterSyntax(scope, instance, 0, marker.parameters[0].name, false)]);
  return syntax(Kind.TypeDeclaration, [NONE, title, receiver, NONE, constraintClauses(scope, generics), syntax(Kind.Members, members)]);
}
