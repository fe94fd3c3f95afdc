import { type ExtensionMember, emptyBlockMarkersOf, extensionMembersOf } from '../../compiler/extension-blocks.ts';
import { Kind, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { methodDeclaration } from './methods.ts';
import { propertyDeclaration } from './properties.ts';
import { constraintClauses, parameterSyntax, typeParameterList } from './signatures.ts';

function accessorsOf({ declared: { property }, implementation }: ExtensionMember): ExtensionMember[] {
  return property
    ? [...extensionMembersOf(implementation.declaring).values()].filter(({ declared }) => declared.property === property)
    : [];
}

/** A property is declared where its first accessor is. */
export function isLaterAccessor(member: ExtensionMember): boolean {
  return accessorsOf(member).indexOf(member) > 0;
}

export function extensionMemberDeclaration(scope: FileScope, member: ExtensionMember): Syntax {
  const { declared, implementation } = member;
  if (!declared.property) return methodDeclaration(scope, implementation, declared);
  const implementations = new Map(accessorsOf(member).map((accessor) => [accessor.declared, accessor.implementation]));
  return propertyDeclaration(scope, declared.property, undefined, implementations);
}

export function extensionBlock(scope: FileScope, { marker, implementation }: ExtensionMember, members: readonly Syntax[]): Syntax {
  return blockOf(scope, marker, implementation.typeArguments.slice(0, marker.owner.args.length), members);
}

/** Even an empty block marks its class and its assembly as holding extensions. */
export function emptyExtensionBlocks(scope: FileScope, def: TypeDef): Syntax[] {
  if (!def.isStatic || !scope.context.settings.raises('extension-blocks')) return [];
  return emptyBlockMarkersOf(def).map((marker) => blockOf(scope, marker, marker.owner.args, []));
}

function blockOf(scope: FileScope, marker: Method, generics: readonly Type[], members: readonly Syntax[]): Syntax {
  const instance = marker.declaring.instantiate(generics).member(marker);
  const title = name('extension', null, typeParameterList(scope, generics));
  const receiver = syntax(Kind.Arguments, [parameterSyntax(scope, instance, 0, marker.parameters[0].name, false)]);
  return syntax(Kind.TypeDeclaration, [NONE, title, receiver, NONE, constraintClauses(scope, generics), syntax(Kind.Members, members)]);
}
