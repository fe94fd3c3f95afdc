// A restored name may hold the name of a method, property or parameter, which is only settled once the notes are known.

import type { Member, Method } from '../../symbols/members.ts';
import type { Parameter } from '../../symbols/parameter.ts';

export interface PresentNames {
  of(member: Member): string;
  /** Never empty. */
  ofParameter(method: Method, parameter: Parameter): string;
}

export type Spelling = string | ((names: PresentNames) => string);

/** By token. */
export type Spellings = Map<number, Spelling>;

/** The name of an author's method, as it stands in a generated name. */
export function ownerName(names: PresentNames, owner: Method): string {
  return names.of(owner).replace(/[.<>]/g, '-');
}
