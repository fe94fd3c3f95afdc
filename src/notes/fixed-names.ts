// What cannot be renamed, because the runtime, the compiler or XAML finds it by its name.

import { isGeneratedType, ownerOfStorage } from '../analysis/authors.ts';
import { displayName, typeOf } from '../analysis/describe.ts';
import { extensionMembersOf } from '../compiler/extension-blocks.ts';
import { hasGeneratedName } from '../compiler/names/types.ts';
import { identifier } from '../csharp/identifiers.ts';
import { Access, FieldFlags, MethodFlags, Semantics } from '../metadata/flags.ts';
import { makeToken, Table } from '../metadata/schema.ts';
import { Known } from '../symbols/known.ts';
import { Event, Field, type Member, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { explicitlyImplemented } from './families.ts';
import { entityOf } from './module-names.ts';
import type { Subject } from './subjects.ts';
import { isUnreadable } from './unreadable.ts';
import { isNamedInXaml } from './xaml-names.ts';

/** A file is named after its type, and metadata allows the compiler 1,023 bytes for a whole name. */
const MAX_NAME_LENGTH = 200;
const MODULE_TYPE = makeToken(Table.TypeDef, 1);
const COMPILER_NAMESPACE = /^(System\.(Runtime\.CompilerServices|Diagnostics\.CodeAnalysis)|Microsoft\.CodeAnalysis)$/;
/** No type can be used under these names, with or without an `@`. */
const TYPE_WORDS = new Set(['var', 'dynamic', 'nint', 'nuint', '_']);
const SPECIAL_MEMBER = /^(op_|get_|set_|add_|remove_)|^(Finalize|value__|Main)$/;
/** `await` and async methods call these, and have no other spelling. */
const AWAIT_MEMBER = /^(GetAwaiter|GetAsyncEnumerator)$/;
const AWAITER_MEMBER = /^(IsCompleted|GetResult)$/;

/** Why a text is no name for the subject. Null if it is one. */
export function faultInName(subject: Subject, name: string): string | null {
  const parts = subject.kind === 'namespace' ? name.split('.') : [name];
  if (name.length > MAX_NAME_LENGTH) return `a name has at most ${MAX_NAME_LENGTH} characters`;
  if (parts.some((part) => part === '' || isUnreadable(part) || identifier(part).replace(/^@/, '') !== part))
    return `'${name}' is not a C# identifier`;
  if (subject.kind === 'namespace') return COMPILER_NAMESPACE.test(name) ? 'the compiler looks for its own types in that namespace' : null;
  const holder = subject.kind === 'declaration' ? subject.symbol.declaring : null;
  if (name === 'Clone' && holder?.membersNamed('EqualityContract').length) return "no member of a record may be called 'Clone'";
  const isType = subject.kind === 'type parameter' || (subject.kind === 'declaration' && subject.symbol instanceof TypeDef);
  const isSpecial = isType ? TYPE_WORDS.has(name) : subject.kind === 'declaration' ? SPECIAL_MEMBER.test(name) : name === '_';
  return isSpecial && name !== entityOf(subject)?.name ? `'${name}' has a meaning of its own in C#` : null;
}

function isKnownToCompiler({ outermost: def }: TypeDef): boolean {
  return (
    def.known !== Known.None || (COMPILER_NAMESPACE.test(def.namespace) && (def.namespace[0] === 'S' || def.name === 'EmbeddedAttribute'))
  );
}

function isAwaited({ name, declaring }: Member): boolean {
  if (AWAIT_MEMBER.test(name) || declaring.methodsNamed('AwaitUnsafeOnCompleted').length > 0) return true;
  return AWAITER_MEMBER.test(name) && declaring.type.allInterfaces.some(({ def }) => def?.name === 'INotifyCompletion');
}

function whyMethodIsFixed(method: Method): string | null {
  const { declaring, name, flags } = method;
  if (method.isConstructor || method.isStaticConstructor) return "a constructor has its type's name";
  if (method.association) return `it is named after ${displayName(method.association)}`;
  if (method.isSpecialName && name.startsWith('op_')) return 'an operator has no name of its own';
  if (name === 'GetPinnableReference') return 'fixed finds it by its name';
  if (method.hasAttribute('System.Runtime.CompilerServices.UnsafeAccessorAttribute')) return 'the runtime finds its target by its name';
  if (declaring.isDelegate) return 'the runtime provides it';
  if (name === 'Main' && method.token === method.module.file.cli.entryPoint) return 'C# starts a program only at Main';
  if (method.isCompilerGenerated && !isUnreadable(name)) return 'the compiler generates it';
  const mayInherit = method.isOverride
    ? method.overridden === null
    : (flags & MethodFlags.Virtual) !== 0 && method.access === Access.Public;
  return mayInherit && declaring.type.isPartlyUnknown ? 'it may override or implement a member of an assembly that was not found' : null;
}

function whyMemberIsFixed(member: Member): string | null {
  const implemented = explicitlyImplemented(member)?.definition;
  if (implemented) return `it is named after ${displayName(implemented.association ?? implemented)}`;
  if (isAwaited(member)) return 'await finds it by its name';
  if (member instanceof Method) return whyMethodIsFixed(member);
  if (member instanceof Field) {
    const owner = ownerOfStorage(member);
    return owner
      ? `it is named after ${displayName(owner)}`
      : member.flags & FieldFlags.RuntimeSpecialName
        ? 'the runtime provides it'
        : null;
  }
  if (member instanceof Property && member.isIndexer) return 'an indexer has no name of its own';
  if (member instanceof Property && member.name === 'EqualityContract') return 'the compiler generates it';
  const isUnsure =
    (member instanceof Event || member instanceof Property) && member.accessor?.isVirtual && member.declaring.type.isPartlyUnknown;
  return isUnsure ? 'it may override or implement a member of an assembly that was not found' : null;
}

/** Null if it may have another name. `modules` are those that are renamed together. */
export function whyFixed(subject: Subject, modules: readonly Module[]): string | null {
  if (subject.kind === 'namespace') {
    const types = subject.module.topLevelTypes.filter(({ namespace }) => `${namespace}.`.startsWith(`${subject.name}.`));
    const known = types.find(isKnownToCompiler);
    return known
      ? `the compiler finds ${known.fullName} by its name`
      : types.some((def) => isNamedInXaml(def, modules))
        ? 'XAML may refer to it by its name'
        : null;
  }
  const { symbol } = subject;
  if (subject.kind === 'variable') return null;
  if (isGeneratedType(typeOf(symbol)) || hasGeneratedName(symbol) || symbol.token === MODULE_TYPE) return 'the compiler generates it';
  const isInBlock =
    symbol instanceof Method && [...extensionMembersOf(symbol.declaring).values()].some(({ implementation }) => implementation === symbol);
  if (isInBlock) return 'it is a member of an extension block';
  if (subject.kind === 'parameter') {
    const { association, semantics, parameters } = subject.symbol;
    if (association && semantics !== Semantics.Getter && subject.index === parameters.length - 1) return "C# calls it 'value'";
    return association && parameters[subject.index].isMissing ? 'the assembly has no row for its name' : null;
  }
  if (subject.kind === 'type parameter') return null;
  if (isKnownToCompiler(typeOf(symbol))) return 'the compiler finds it by its name';
  return (
    (symbol instanceof TypeDef ? null : whyMemberIsFixed(symbol)) ??
    (isNamedInXaml(symbol, modules) ? 'XAML may refer to it by its name' : null)
  );
}
