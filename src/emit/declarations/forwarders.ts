// IL, and Visual Basic with it, lets a method of any name and access implement an interface's. C# needs an explicit
// implementation that calls it, and an override that calls it where the method is a base class's.

import { matches, unlessDamaged, wordsOf } from '../../compiler/shapes/words.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { assign, invoke, jump, Kind, keyword, member, NONE, name, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Access } from '../../metadata/flags.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { OperandKind } from '../../metadata/opcodes.ts';
import { Col } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import { Event, Method, type Property } from '../../symbols/members.ts';
import { NO_TYPES, sameTypes, type Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { reportMismatch } from './failures.ts';
import { within } from './method-code.ts';
import { ACCESS_WORDS, explicitlyImplemented, takeUnsafeWord } from './modifiers.ts';
import { accessorWord } from './properties.ts';
import { isSpelledAsAccessor, memberName, parameterName } from './roles.ts';
import {
  ARGUMENT_WORDS,
  implementedInterface,
  inheritedConstraintClauses,
  parameterList,
  returnType,
  typeParameterList,
} from './signatures.ts';
import { declaredOwnerOf, isStrayAccessor } from './stray-accessors.ts';

function isOfInterface({ owner }: Method, implementer: TypeDef): boolean {
  return owner.isInterface || implementer.interfaces.includes(owner);
}

/**
 * An accessor that implements an interface's cannot always be made virtual: it may be inherited from another assembly, or have an `in`
 * parameter. The compiler then adds a private method that calls it, and will again if its search for the member ends at the same one.
 */
export function isCompilersForwarder(method: Method): boolean {
  if (method.access !== Access.Private || method.association !== null || !method.hasBody) return false;
  if (!method.isVirtual) return method.isStatic && method.signature.modifiers.length > 0 && isStaticForwarder(method);
  const [implemented, other] = method.explicitOverrides;
  const owner = implemented && !other && implemented.owner.isInterface ? implemented.association : null;
  if (!owner || !method.declaring.interfaces.includes(implemented.owner)) return false;
  let home: Type | null = method.owner;
  while (home?.def && !home.def.isMissing && home.def.membersNamed(owner.name).length === 0) home = home.baseType;
  const callee = home?.def
    ?.methodsNamed(implemented.name)
    .map((found) => home.member(found))
    .find(({ returnType, parameterTypes }) => returnType === method.returnType && sameTypes(parameterTypes, method.parameterTypes));
  if (!callee || callee.access !== Access.Public || callee.isVirtual || callee.isStatic || !isSpelledAsAccessor(callee)) return false;
  return unlessDamaged(() => onlyCalls(method, callee));
}

/** It does the same for a static method or operator, whose `in` parameter lacks the modifier that the interface's has. */
function isStaticForwarder(method: Method): boolean {
  const [implemented, other] = method.explicitOverrides;
  if (!implemented || other || method.isSpecialName || method.typeArguments.length > 0) return false;
  if (!method.declaring.interfaces.includes(implemented.owner)) return false;
  const callee = method.declaring
    .methodsNamed(implemented.name)
    .find(({ returnType, parameterTypes }) => returnType === method.returnType && sameTypes(parameterTypes, method.parameterTypes));
  if (!callee?.isStatic || callee.access !== Access.Public || callee.signature.modifiers.length > 0) return false;
  const passesAlike = callee.parameters.every(({ refKind }, i) => refKind === method.parameters[i].refKind);
  return passesAlike && unlessDamaged(() => onlyCalls(method, callee));
}

function onlyCalls(method: Method, callee: Method): boolean {
  const passed = [...(method.isStatic ? [] : ['this']), ...method.parameterTypes.map((_, i) => `a${i + 1}`)].join(' ');
  if (!matches(wordsOf(method), `${passed} call:[^ ]+ ret`)) return false;
  const il = new InstructionReader(method.readBody().code);
  while (il.next() && il.kind !== OperandKind.Method);
  return method.module.member(il.operand, method.owner.args, NO_TYPES) === callee;
}

/** The methods that a method implements although its declaration in C# would not. */
function needingForwarders(method: Method, hasImplRows: boolean): Method[] {
  const { declaring, name: own } = method;
  const isStray = isStrayAccessor(method);
  if (!hasImplRows && !isStray) return [];
  if (explicitlyImplemented(method) || isCompilersForwarder(method)) return [];
  const isMatched = method.access === Access.Public && !isStray;
  const named = method.explicitOverrides.filter((other) =>
    isOfInterface(other, declaring) ? !(isMatched && other.name === own) : other.name !== own,
  );
  if (!isStray || method.access !== Access.Public || method.isOverride) return named;
  const implicit = declaring.type.allInterfaces.flatMap((face) => face.def?.methodsNamed(own).map((other) => face.member(other)) ?? []);
  const isSame = (other: Method): boolean =>
    other.returnType === method.returnType && sameTypes(other.parameterTypes, method.parameterTypes);
  const isTaken = (other: Method): boolean => declaring.methods.some((rival) => rival.explicitOverrides.includes(other));
  return [...named, ...implicit.filter((other) => isSame(other) && isSpelledAsAccessor(other) && !isTaken(other))];
}

export function forwarders(scope: FileScope, def: TypeDef): Syntax[] {
  const declarations: Syntax[] = [];
  const hasImplRows = def.module.metadata.rowWhere(Col.MethodImplClass, def.token) !== 0;
  if (!hasImplRows && def.interfaces.length === 0) return declarations;
  const accessorLists = new Map<string, { readonly first: Method; readonly accessors: Syntax[] }>();
  for (const method of def.methods) {
    if (!method.isVirtual || method.isStatic) continue;
    if (hasImplRows && method.explicitOverrides.length > 1 && explicitlyImplemented(method)) {
      declarations.push(
        reportMismatch(scope, method, `${method.name} also runs in place of ${method.explicitOverrides.slice(1).join(', ')}`),
      );
    }
    for (const implemented of needingForwarders(method, hasImplRows)) {
      if (!isOfInterface(implemented, def) && !canOverride(method, implemented)) {
        declarations.push(reportMismatch(scope, method, `${method.name} overrides ${implemented}`));
        continue;
      }
      const owner = isSpelledAsAccessor(implemented) ? implemented.association : null;
      within(scope, method, () => {
        if (!owner) return declarations.push(forwardingMethod(scope, method, implemented));
        const key = `${implemented.owner.id} ${owner.token} ${owner.name}`;
        const { first, accessors } = accessorLists.get(key) ?? { first: method, accessors: [] as Syntax[] };
        if (accessors.length === 0) declarations.push(forwardingProperty(scope, method, implemented, owner, accessors));
        accessorLists.set(key, { first, accessors });
        const word = keyword(accessorWord(scope, owner, implemented.definition));
        return accessors.push(
          syntax(Kind.MethodDeclaration, [NONE, NONE, word, NONE, NONE, NONE, forwardingBody(scope, method, owner, first)]),
        );
      });
    }
  }
  return declarations;
}

/** The override takes the name of the base class's member, which the type must not have used for another. */
function canOverride({ declaring, parameterTypes }: Method, inherited: Method): boolean {
  const isRival = (other: unknown): boolean => !(other instanceof Method) || sameTypes(other.parameterTypes, parameterTypes);
  return inherited.name !== 'Finalize' && !declaring.membersNamed(inherited.association?.name ?? inherited.name).some(isRival);
}

/** The name with its interface, or else the modifiers of an override. */
function heading(scope: FileScope, method: Method, implemented: Method, own: Syntax): [title: Syntax, modifiers: string] {
  if (isOfInterface(implemented, method.declaring)) return [member(implementedInterface(scope, method, implemented), own), ''];
  const isOutside = implemented.access === Access.ProtectedInternal && implemented.module !== method.module;
  return [own, `${ACCESS_WORDS[isOutside ? Access.Protected : implemented.access]}override `];
}

function forwardingMethod(scope: FileScope, method: Method, implemented: Method): Syntax {
  const own = name(memberName(scope, implemented).text, implemented, typeParameterList(scope, method.typeArguments));
  const [result, parameters] = [returnType(scope, method), parameterList(scope, method)];
  const constraints = inheritedConstraintClauses(scope, method.typeArguments, [result, parameters]);
  const [title, modifiers] = heading(scope, method, implemented, own);
  const kids = [NONE, result, title, parameters, NONE, constraints, forwardingBody(scope, method, null)];
  return syntax(Kind.MethodDeclaration, kids, (modifiers + takeUnsafeWord(scope)).trimEnd());
}

function forwardingProperty(scope: FileScope, method: Method, implemented: Method, owner: Property | Event, accessors: Syntax[]): Syntax {
  const count = owner instanceof Event ? 0 : owner.parameterTypes.length;
  const type = method.parameterTypes.length > count ? scope.type(method.parameterTypes[count]) : returnType(scope, method);
  const [title, modifiers] = heading(scope, method, implemented, count > 0 ? keyword('this') : name(scope.identifier(owner.name), owner));
  const kids = [NONE, type, title, count > 0 ? parameterList(scope, method, 0, count) : NONE, syntax(Kind.Members, accessors), NONE];
  return syntax(Kind.PropertyDeclaration, kids, `${modifiers}${takeUnsafeWord(scope)}${owner instanceof Event ? 'event' : ''}`.trimEnd());
}

/** An indexer's parameters have their names from `named`, its first accessor. */
function forwardingBody(scope: FileScope, method: Method, implementedOwner: Property | Event | null, named = method): Syntax {
  const isVoid = method.returnType.known === Known.Void;
  const args = method.parameters.map(({ refKind, index }) => {
    const isValue = implementedOwner !== null && isVoid && index === method.parameters.length - 1;
    const argument = name(isValue ? 'value' : scope.identifier(parameterName(named, index)));
    return refKind ? prefix(ARGUMENT_WORDS[refKind], argument) : argument;
  });
  const self = keyword('this');
  const owner = declaredOwnerOf(method);
  let use: Syntax;
  if (owner) {
    const value = isVoid ? args.pop() : undefined;
    use = args.length > 0 ? syntax(Kind.Index, [self, ...args], '[') : member(self, memberName(scope, owner));
    if (value) use = assign(use, value, owner instanceof Event ? (method === owner.adder ? '+=' : '-=') : '=');
  } else {
    const typeArguments = method.typeArguments.map((type) => scope.type(type));
    use = invoke(member(self, name(memberName(scope, method).text, method, typeArguments)), args);
  }
  if (method.returnType.isByRef) use = prefix('ref', use);
  if (scope.context.settings.version >= LanguageVersion.CSharp7) return use;
  return syntax(Kind.Block, [isVoid ? syntax(Kind.ExpressionStatement, [use]) : jump('return', use)]);
}
