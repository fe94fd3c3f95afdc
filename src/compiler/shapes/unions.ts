// `union Pet(Cat, Dog);` is lowered to a struct that is marked `[Union]` and implements `IUnion`. It has
//   a property `public object Value { get; }`, and
//   for each case a constructor `public Pet(Cat value) { Value = value; }`.

import { Access } from '../../metadata/flags.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import type { Method, Property } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { backingFieldName } from '../names/members.ts';
import { hasShape, unlessDamaged, wordsOf } from './words.ts';

export const UNION = 'System.Runtime.CompilerServices.UnionAttribute';
export const UNION_INTERFACE = 'System.Runtime.CompilerServices.IUnion';
export const IS_CLOSED = 'System.Runtime.CompilerServices.IsClosedTypeAttribute';

const VALUE_FIELD = backingFieldName('Value');
const OWN_ATTRIBUTE =
  /^System\.(?:Runtime\.CompilerServices\.(?:CompilerGenerated|IsReadOnly|Nullable(?:Context)?|Dynamic|TupleElementNames|NativeInteger)|Diagnostics\.DebuggerBrowsable)Attribute$/;

/** The members that a union's declaration stands for. */
export interface UnionShape {
  readonly value: Property;
  /** One for each case, in order. */
  readonly constructors: readonly Method[];
}

function isPlain({ attributes }: Entity): boolean {
  return attributes.every(({ typeName }) => OWN_ATTRIBUTE.test(typeName));
}

function isGenerated(method: Method, pattern: string): boolean {
  const isBare = method.implFlags === 0 && isPlain(method) && isPlain(method.returnParameter) && method.parameters.every(isPlain);
  return method.access === Access.Public && method.isCompilerGenerated && isBare && hasShape(method, pattern);
}

function isCaseConstructor(method: Method): boolean {
  const [[type], [parameter]] = [method.parameterTypes, method.parameters];
  if (type.isByRef || parameter.name !== 'value' || parameter.flags !== 0) return false;
  return isGenerated(method, `this a1 ${type.isValueType || !type.def ? '(box )?' : ''}stfld:${VALUE_FIELD} ret`);
}

/** The author's own constructors have other numbers of parameters, or are not public, and must call one of the compiler's. */
function callsOwnConstructor(method: Method): boolean {
  return / call:\.ctor /.test(wordsOf(method));
}

/** Null unless all that the declaration would stand for is just as the compiler writes it. */
export function unionAsCompiled(def: TypeDef): UnionShape | null {
  if (!def.isValueType || def.isByRefLike || !def.hasAttribute(UNION)) return null;
  const value = def.properties.find(({ name }) => name === 'Value');
  const [field, ...otherFields] = def.fields.filter(({ isStatic }) => !isStatic);
  if (!value?.getter || value.setter || value.type.known !== Known.Object || value.isStatic || !isPlain(value)) return null;
  if (field?.name !== VALUE_FIELD || field.access !== Access.Private || !field.isReadOnly || !isPlain(field) || otherFields.length > 0)
    return null;
  const { getter } = value;
  const all = def.methodsNamed('.ctor');
  const constructors = all.filter(({ parameterTypes, access }) => parameterTypes.length === 1 && access === Access.Public);
  const isExact = (): boolean =>
    def.interfaces.some((face) => face.def?.fullName === UNION_INTERFACE) &&
    !def.nestedTypes.some(({ name }) => name === 'IUnionMembers') &&
    isGenerated(getter, `this ldfld:${VALUE_FIELD} ret`) &&
    all.every((method) => (constructors.includes(method) ? isCaseConstructor(method) : callsOwnConstructor(method)));
  return constructors.length > 0 && unlessDamaged(isExact) ? { value, constructors } : null;
}
