// The names that compilers give to generated members and variables, apart from those of closures and state machines.

import { Semantics } from '../../metadata/flags.ts';
import type { Method } from '../../symbols/members.ts';

/** Holds the top-level statements. */
export const TOP_LEVEL_MAIN = '<Main>$';
/** The entry point that waits for an async `Main`. */
export const MAIN_WRAPPER = '<Main>';
/** Followed by a number, it names the object that holds a query's range variables. */
export const TRANSPARENT_PREFIX = '<>h__TransparentIdentifier';

/** The one field of the struct behind a fixed buffer. */
export const FIXED_ELEMENT = 'FixedElementField';

const BACKING_SUFFIX = '>k__BackingField';
const PARAMETER_SUFFIX = '>P';

/** Whether a name has the form `<Owner>kind__suffix` that C# compilers use, since no author can write it. */
export function isBracketed(name: string): boolean {
  return name[0] === '<';
}

/** Also true of a name in which the bracket comes later, as in `CS$<>8__locals0`. */
export function hasBracket(name: string): boolean {
  return name.includes('<');
}

/** The author's name in a generated one: `Run` in `<Run>b__0` and in `<<Run>b__0>d`. */
export function ownerInName(name: string): string | undefined {
  return isBracketed(name) ? /^<+([^<>]+)>/.exec(name)?.[1] : undefined;
}

/** What C# puts before the name of a property or event to name this accessor. */
export function accessorPrefix({ semantics }: Method): string {
  return semantics === Semantics.Getter
    ? 'get_'
    : semantics === Semantics.Setter
      ? 'set_'
      : semantics === Semantics.Adder
        ? 'add_'
        : 'remove_';
}

export function backingFieldName(property: string): string {
  return `<${property}${BACKING_SUFFIX}`;
}

export function isBackingFieldName(name: string): boolean {
  return name.endsWith(BACKING_SUFFIX);
}

/** `Count` for `<Count>k__BackingField`. An explicit implementation keeps its interface, as in `IList.Count`. */
export function backedPropertyName(field: string): string | null {
  return isBracketed(field) && isBackingFieldName(field) ? field.slice(1, -BACKING_SUFFIX.length) : null;
}

/** The field that keeps a parameter of a primary constructor. */
export function parameterFieldName(parameter: string): string {
  return `<${parameter}${PARAMETER_SUFFIX}`;
}

/** `size` for `<size>P`. */
export function capturedParameterName(field: string): string | null {
  return isBracketed(field) && field.endsWith(PARAMETER_SUFFIX) ? field.slice(1, -PARAMETER_SUFFIX.length) : null;
}

/** The simple name of the property or parameter whose value a generated field keeps. */
export function storedName(field: string): string | undefined {
  const name = backedPropertyName(field) ?? capturedParameterName(field);
  return name?.slice(name.lastIndexOf('.') + 1) || undefined;
}

/** Roslyn's name, or that of mcs. */
export function isTransparentIdentifier(name: string): boolean {
  return name.startsWith(TRANSPARENT_PREFIX) || name.startsWith('<>__TranspIdent');
}

/** The dictionary in which a compiler before Roslyn looks up the cases of a string switch. */
export function isSwitchMapName(field: string): boolean {
  return /^(\$\$method0x|<>f__switch\$map)/.test(field);
}
