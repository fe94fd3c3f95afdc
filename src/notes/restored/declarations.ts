// Which generated thing a declaration could be, going by its flags, interfaces and members alone.

import { helperWithShapeOf } from '../../compiler/shapes/helpers.ts';
import { MACHINE_INTERFACES } from '../../compiler/shapes/machines.ts';
import { hasShape, OBJECT_CONSTRUCTOR } from '../../compiler/shapes/words.ts';
import { Access, FieldFlags, MethodFlags, TypeFlags } from '../../metadata/flags.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import { TypeKind } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

export enum Kind {
  /** A class or struct that holds captured variables. */
  Closure,
  /** The class of the lambdas that capture nothing. */
  Singleton,
  /** A static class that caches the delegates of method groups, or the call sites of `dynamic`. */
  Caches,
  Machine,
  Anonymous,
  /** The class with the bytes of array initializers and the compiler's helpers. */
  Data,
}

const COMPILER_ATTRIBUTE = /^System\.(?:Diagnostics\.Debugger|Runtime\.CompilerServices\.(?!FixedAddress|InlineArray|FixedBuffer))/;
const ANONYMOUS_OVERRIDES = 'Equals,GetHashCode,ToString';
const SPECIAL_FIELD = FieldFlags.Literal | FieldFlags.HasRva | FieldFlags.HasMarshal | FieldFlags.NotSerialized;

/** Any other attribute would be lost with the declaration. */
export function hasOnlyCompilerAttributes({ attributes }: Entity): boolean {
  return attributes.every(({ typeName }) => COMPILER_ATTRIBUTE.test(typeName));
}

export function isPlainField(field: Field): boolean {
  return (field.flags & SPECIAL_FIELD) === 0 && hasOnlyCompilerAttributes(field);
}

/** Whether it could be a lambda or a local function. */
export function isPlainMethod(method: Method): boolean {
  return method.hasBody && (method.flags & (MethodFlags.Virtual | MethodFlags.RuntimeSpecialName)) === 0 && method.association === null;
}

/** The name of what it overrides, or else its own. */
export function slotName(method: Method): string {
  return (method.explicitOverrides[0] ?? method).name;
}

/** In a class that a person wrote, a private `MoveNext` has its interface in its name. */
function isMachine({ interfaces, methods, fields, nestedTypes }: TypeDef): boolean {
  const moveNext = methods.find((method) => method.isVirtual && slotName(method) === 'MoveNext');
  if (moveNext?.access !== Access.Private || moveNext.name.endsWith('.MoveNext')) return false;
  // The call sites of a dynamic `await` are nested in the machine.
  if (!nestedTypes.every((nested) => kindByDeclaration(nested) === Kind.Caches)) return false;
  return interfaces.every(({ def }) => MACHINE_INTERFACES.includes(def?.name ?? '')) && !fields.some(({ isStatic }) => isStatic);
}

function isAnonymous({ fields, methods, type, interfaces, nestedTypes }: TypeDef): boolean {
  const overrides = methods.filter(({ isVirtual }) => isVirtual).map(slotName);
  const isOwn = (field: Field, i: number): boolean => field.isReadOnly && field.access === Access.Private && field.type === type.args[i];
  return (
    fields.length > 0 &&
    fields.length === type.args.length &&
    fields.every(isOwn) &&
    interfaces.length + nestedTypes.length === 0 &&
    overrides.sort().join() === ANONYMOUS_OVERRIDES
  );
}

/** It has no constructor, although it is not static. Its other fields cache arrays. */
function holdsData({ fields, methods, nestedTypes, isAbstract, isValueType }: TypeDef): boolean {
  const isMapped = ({ flags, isReadOnly }: Field): boolean => (flags & FieldFlags.HasRva) !== 0 && isReadOnly;
  return (
    !isAbstract &&
    !isValueType &&
    (methods.length > 0 || fields.some(isMapped)) &&
    fields.every((field) => field.isStatic && (isMapped(field) || (field.type.kind === TypeKind.Array && isPlainField(field)))) &&
    methods.every((method) => method.isStatic && helperWithShapeOf(method) !== undefined) &&
    nestedTypes.every((nested) => nested.isValueType && nested.fields.length + nested.methods.length === 0)
  );
}

function kindOfHolder(def: TypeDef): Kind | null {
  const { fields, methods } = def;
  if (def.properties.length > 0 || !fields.every(({ access }) => access === Access.Public)) return null;
  const isVariable = ({ isStatic, isReadOnly }: Field): boolean => !isStatic && !isReadOnly;
  if (def.isValueType) return methods.length === 0 && fields.length > 0 && fields.every(isVariable) ? Kind.Closure : null;
  const isAllStatic = fields.length > 0 && fields.every(({ isStatic }) => isStatic);
  if (def.isAbstract) return methods.length === 0 && isAllStatic ? Kind.Caches : null;
  const [creator, ...others] = methods.filter(({ isConstructor }) => isConstructor);
  if (creator?.parameterCount !== 0 || others.length > 0 || !hasShape(creator, `${OBJECT_CONSTRUCTOR} ret`)) return null;
  const isFunction = (method: Method): boolean => isPlainMethod(method) && !method.isStatic && method.access !== Access.Private;
  const [starter, ...rest] = methods.filter((method) => method !== creator && !isFunction(method));
  if (starter === undefined) return fields.length > 0 && fields.every(isVariable) ? Kind.Closure : null;
  const isSingleton = rest.length === 0 && starter.isStaticConstructor && hasShape(starter, 'newobj:.ctor stsfld:@ ret');
  return isSingleton && isAllStatic && fields.filter(({ type }) => type === def.type).length === 1 ? Kind.Singleton : null;
}

export function kindByDeclaration(def: TypeDef): Kind | null {
  const isSimple = def.isSealed && (def.flags & TypeFlags.LayoutMask) === 0 && !def.isEnum && def.events.length === 0;
  if (!isSimple || !(def.isValueType || def.baseType?.known === Known.Object)) return null;
  if (def.access !== (def.declaring ? Access.Private : Access.Internal)) return null;
  if (!hasOnlyCompilerAttributes(def)) return null;
  if (def.declaring === null && holdsData(def)) return Kind.Data;
  if (!def.fields.every(isPlainField)) return null;
  if (def.declaring === null) return isAnonymous(def) ? Kind.Anonymous : null;
  if (def.interfaces.length > 0) return isMachine(def) ? Kind.Machine : null;
  return def.nestedTypes.every((nested) => kindByDeclaration(nested) === Kind.Machine) ? kindOfHolder(def) : null;
}
