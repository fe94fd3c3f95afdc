// The IL has only the value of a `const` field. A literal takes the name of one that its own type declares, or a type around that, where
// the two are unlikely to agree by chance.
//
//   const string Key = "id"; … Find("id")    =>    Find(Key)

import { isWord } from '../../csharp/identifiers.ts';
import { Kind, name } from '../../csharp/syntax.ts';
import { Known } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Expr } from './expr.ts';
import { isInScope } from './hidden-members.ts';

/** Smaller integers are also characters, bytes, offsets and counts. */
const SMALLEST_RARE = 1000;
/** It tells more than the value does, which an obfuscator's name such as `a` or `string_5` does not. */
const MEANINGFUL = /^(?!\w+_\d+$|field$).*[A-Za-z]{3}/;

/** By value. Null stands for a value that several constants have. */
type Constants = ReadonlyMap<unknown, Field | null>;

const byType = new WeakMap<TypeDef, Constants>();

/** Whether it is a size, a mask or a power of ten, or next to one. */
function isRound(size: bigint): boolean {
  return [size - 1n, size, size + 1n].some((near) => near % 100n === 0n || near % 256n === 0n);
}

function isRare(value: unknown, type: Type): boolean {
  if (type.isEnum) return true;
  if (typeof value === 'string') return type.known === Known.String && value.length > 1 && /\w/.test(value);
  if (typeof value !== 'bigint' && !(typeof value === 'number' && Number.isFinite(value))) return false;
  if (typeof value === 'number' && !Number.isInteger(value)) return !Number.isInteger(value * 100);
  const size = BigInt(value < 0 ? -value : value);
  return size >= SMALLEST_RARE && !isRound(size);
}

function constantsOf(def: TypeDef): Constants {
  const known = byType.get(def);
  if (known) return known;
  const constants = new Map<unknown, Field | null>();
  for (const field of def.isEnum ? [] : def.fields) {
    if (!field.isConst || !isRare(field.constant, field.type)) continue;
    // An attribute such as `[Obsolete]` may forbid its use.
    const isUsable =
      isWord(field.name) && MEANINGFUL.test(field.name) && field.attributes.every(({ typeName }) => /Nullable/.test(typeName));
    constants.set(field.constant, isUsable && !constants.has(field.constant) ? field : null);
  }
  byType.set(def, constants);
  return constants;
}

export function byConstantName(em: BodyEmitter, literal: Expr): Expr {
  if (!em.context.namesConstants) return literal;
  const { constant: value, type, syntax } = literal;
  if (
    type === null ||
    (type.isEnum ? syntax.kind !== Kind.Cast : typeof value === 'number' && Math.abs(value) < SMALLEST_RARE && value % 1 === 0)
  )
    return literal;
  for (let def = em.currentType; def !== null; def = def.declaring) {
    const field = constantsOf(def).get(value);
    if (field === undefined) continue;
    return field?.type === type && isFound(em, field) ? literal.spelled(name(em.scope.identifier(field.name), field)) : literal;
  }
  return literal;
}

/** After `is`, a type of the same name would be found first. */
function isFound(em: BodyEmitter, field: Field): boolean {
  return (
    isInScope(em, field.owner, field.name) &&
    !em.isVariableName(field.name) &&
    em.binder.bindsToMember(em, null, field) &&
    em.scope.staysFreeWord(field.name)
  );
}
