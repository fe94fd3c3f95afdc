// The text leaves generated types out, and so would leave out whatever a weaver or an attacker put into them.
// A construct is therefore raised, and its type hidden, only if all of the type is what some compiler writes.

import { MethodFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isClosureType, isLambda, localFunctionName } from '../names/closures.ts';
import { hasState } from '../names/machines.ts';
import { isCollectionWrapperName } from '../names/types.ts';
import { hasAnonymousName, isAnonymousMember } from './anonymous-types.ts';
import { isCompilerHelper, isDataHolder, isListMember, LIST_INTERFACES } from './helpers.ts';
import { hasOneEntry, isMachineMember, MACHINE_INTERFACES } from './machines.ts';
import { fitsEitherWay, hasShape, NOT_SUPPORTED, OBJECT_CONSTRUCTOR, simpleName, unlessDamaged } from './words.ts';

/** Visual Basic starts a loop's closure as a copy of the last one. */
const CLOSURE_CONSTRUCTOR = `${OBJECT_CONSTRUCTOR}( a1 brfalse:#( this a1 ldfld:(@) stfld:\\3)*)? ret`;
const CLOSURE_SINGLETON = 'newobj:.ctor stsfld:(<>9|CS$<>9__inst|$I) ret';
const ATTRIBUTE_MEMBER = 'this call:Attribute::.ctor( this (a1|1 newarr dup 0 (1|a1) stelem.i1) stfld:@)? ret|this ldfld:@ ret';
/** The bodies of the second declaration that each member of an extension block gets, which has none of its code. */
const PLACEHOLDER = `|ret|ldnull throw|${NOT_SUPPORTED}`;

const verdicts = new WeakMap<TypeDef, boolean>();

/** Whether a generated type has no base, interface, member or code but what a compiler gives it. Each type is read once. */
export function isAsCompiled(def: TypeDef): boolean {
  let verdict = verdicts.get(def);
  if (verdict === undefined) {
    verdict = def.isMissing || unlessDamaged(() => judge(def));
    verdicts.set(def, verdict);
  }
  return verdict;
}

function judge(def: TypeDef): boolean {
  const { name, declaring } = def;
  // These are printed whole wherever they are used.
  if (name.startsWith('VB$AnonymousType')) return true;
  if (hasState(def))
    return consistsOf(def, MACHINE_INTERFACES, (method) => holdsAuthorsCode(method) || isMachineMember(method)) && hasOneEntry(def);
  if (isClosureType(def.type)) return consistsOf(def, [], isClosureMember);
  if (hasAnonymousName(def)) return consistsOf(def, [], isAnonymousMember);
  if (isDataHolder(def)) return consistsOf(def, [], isCompilerHelper);
  if (isCollectionWrapperName((declaring ?? def).name)) return consistsOf(def, LIST_INTERFACES, isListMember);
  if (def.baseType?.def?.fullName === 'System.Attribute')
    return hasOnly(def, [], (method) => !method.isVirtual && !method.isStatic && hasShape(method, ATTRIBUTE_MEMBER));
  if (def.isDelegate) return hasOnly(def, [], (method) => !method.hasBody);
  const isExtensionPart = /^<(?:[GM]>\$|>E__)/.test(name);
  return consistsOf(def, [], (method) => isExtensionPart && !method.isStaticConstructor && hasShape(method, PLACEHOLDER));
}

function consistsOf(def: TypeDef, interfaces: readonly string[], isExpected: (method: Method) => boolean): boolean {
  return (def.isValueType || def.baseType?.known === Known.Object) && hasOnly(def, interfaces, isExpected);
}

function hasOnly(def: TypeDef, interfaces: readonly string[], isExpected: (method: Method) => boolean): boolean {
  return (
    def.interfaces.every((face) => face.def?.namespace.startsWith('System') && interfaces.includes(face.def.name)) &&
    def.events.length === 0 &&
    def.methods.every(
      (method) => (method.flags & MethodFlags.PInvoke) === 0 && fitsEitherWay(method, isExpected) && fillsOwnSlot(method),
    ) &&
    def.nestedTypes.every(isAsCompiled)
  );
}

/** Whether the method overrides only methods of its own name. With `.override`, it could run in place of any other. */
function fillsOwnSlot(method: Method): boolean {
  return !method.isVirtual || method.explicitOverrides.every((other) => other.name === simpleName(method.name));
}

/** Whether it is a lambda or a local function. Its code is printed where it is used, so it may hold anything. */
export function holdsAuthorsCode(method: Method): boolean {
  return !method.isVirtual && (isLambda(method) || localFunctionName(method) !== null);
}

function isClosureMember(method: Method): boolean {
  if (method.isConstructor) return hasShape(method, CLOSURE_CONSTRUCTOR);
  return method.isStaticConstructor ? hasShape(method, CLOSURE_SINGLETON) : holdsAuthorsCode(method);
}
