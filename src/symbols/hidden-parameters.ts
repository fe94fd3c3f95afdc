// A method's type parameter hides its type's of the same name. IL names both by number, and so may go on using the hidden one.

import { unlessDamaged } from '../metadata/debug-symbols.ts';
import { ClauseKind, InstructionReader } from '../metadata/method-body.ts';
import { OperandKind } from '../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Signature } from '../metadata/signatures.ts';
import type { Method } from './members.ts';
import type { Module } from './module.ts';
import { NO_TYPES, type Type } from './type.ts';

/** Whether C# for a method may have to name the type parameter of its type that has this index. */
export function usesOuterParameter(method: Method, index: number): boolean {
  const { module, declaring } = method;
  const placeholders = declaring.type.args.map((_, i) => module.system.placeholder(i, false));
  const mentionsIt = (type: Type): boolean => type.mentions(placeholders[index]);
  if (typesOf(method.signature).some(mentionsIt)) return true;
  // The type's own members are reached without naming it.
  const own = declaring.instantiate(placeholders);
  return unlessDamaged(() => typesInBody(method, own).some(mentionsIt), false);
}

function typesOf({ returnType, parameterTypes }: Signature<Type>): readonly Type[] {
  return [returnType, ...parameterTypes];
}

/** With `!0` and `!!0` left as they are. No member is resolved, since that could ask for the method's type parameters again. */
function typesInBody(method: Method, own: Type): Type[] {
  if (!method.hasBody) return [];
  const { module } = method;
  const { code, localsToken, clauses } = method.readBody();
  const types = module.localVariables(localsToken, NO_TYPES, NO_TYPES).map(({ type }) => type);
  for (const { kind, tokenOrFilter } of clauses) if (kind === ClauseKind.Catch) types.push(...typesAt(module, tokenOrFilter, own));
  for (const il = new InstructionReader(code); il.next(); )
    if (il.kind > OperandKind.Int32) types.push(...typesAt(module, il.operand, own));
  return types;
}

function typesAt(module: Module, token: number, own: Type): readonly Type[] {
  const row = rowOf(token);
  switch (tableOf(token)) {
    case Table.TypeSpec:
      return [module.rawType(token)];
    case Table.StandAloneSig:
      return typesOf(module.signatureAt(Col.StandAloneSigSignature, row));
    case Table.MethodSpec:
      return [...module.instantiationAt(row), ...typesAt(module, module.metadata.token(Col.MethodSpecMethod, row), own)];
    case Table.MemberRef: {
      const parent = module.metadata.token(Col.MemberRefClass, row);
      if (tableOf(parent) !== Table.TypeSpec) return NO_TYPES;
      const owner = module.rawType(parent);
      return owner === own ? typesOf(module.signatureAt(Col.MemberRefSignature, row)) : [owner];
    }
    default:
      return NO_TYPES;
  }
}
