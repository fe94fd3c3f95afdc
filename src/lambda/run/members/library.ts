// How the framework's members are listed. A key gives the overloads that one function stands for:
//
//   'Length'                      a property or a field
//   'new(char, int)'              a constructor
//   'Trim([char|char[]?])'        `[…]` is optional, `|` is a choice, and `?` may be null; any other reference is checked first
//   'Min|Max(*, *)'               several names; `*` is any type, and `T` any type parameter
//
// A generic type goes by its bare name. The function gets the receiver first, and a delegate as a plain function.
// A culture or format provider is left out of both, since a lambda can only name the invariant one.

import type { Type } from '../../../symbols/type.ts';

export type Run = (...args: never[]) => unknown;

/** The member being compiled, with its type arguments filled in. */
export interface Use {
  readonly name: string;
  readonly owner: Type;
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly typeArguments: readonly Type[];
}

export interface Typed {
  /** Null refuses the member. */
  readonly make: (use: Use) => Run | null;
}

export type Members = Readonly<Record<string, Run | Typed>>;

/** By the declaring type's full name, or by several with spaces between. */
export type Library = Readonly<Record<string, Members>>;

/** For a function that depends on the member's name or types. */
export function typed(make: Typed['make']): Typed {
  return { make };
}
