// Fields, constants, fixed buffers and the members of enums.

import { Kind, literal, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Access, FieldFlags } from '../../metadata/flags.ts';
import { decimalConstantOf } from '../../symbols/decimal-constants.ts';
import { Known } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { constant, enumMemberValue } from '../constants.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeLists, Implied, preamble } from './attributes.ts';
import { documented } from './documentation.ts';
import { mappedValue } from './field-data.ts';
import { hasInitAsSet } from './init-or-set.ts';
import { type Initializer, initializerValue } from './initializers.ts';
import { ACCESS_WORDS, hidingWord, IS_READ_ONLY, takeUnsafeWord } from './modifiers.ts';
import { FIXED_BUFFER, planOf } from './plan.ts';
import { requiredWord } from './properties.ts';
import { declaredType, modified } from './signatures.ts';

export function isDecimalConstant(field: Field): boolean {
  return field.isStatic && field.isReadOnly && field.type.known === Known.Decimal && decimalConstantOf(field) !== null;
}

export function fieldDeclaration(scope: FileScope, field: Field, initializer: Initializer | undefined): Syntax {
  const { declaring } = field;
  const plan = planOf(scope.context, declaring);
  const fieldName = plan.fieldName(field);
  const isRenamed = fieldName !== field.name;
  const isDecimal = isDecimalConstant(field);
  const constantValue = isDecimal ? decimalConstantOf(field) : field.isConst ? field.constant : undefined;
  let attributes = attributeLists(scope, field, isDecimal ? Implied.DecimalConstant : isRenamed ? Implied.Generated : Implied.Nothing);
  const mapped = field.flags & FieldFlags.HasRva ? mappedValue(scope, field) : null;
  if (mapped) attributes = [...mapped.before, ...attributes];
  let title = name(scope.identifier(fieldName), field);
  let modifiers =
    (declaring.isInterface && field.access === Access.Public ? '' : ACCESS_WORDS[field.access]) + hidingWord(field, declaring);
  const buffer = plan.isFixedBuffer(field) ? field.attribute(FIXED_BUFFER)?.args : undefined;
  if (buffer?.[0]?.value instanceof Type) {
    title = syntax(Kind.Index, [title, literal(`${Number(buffer[1].value)}`)], '[');
    return syntax(Kind.FieldDeclaration, [preamble(attributes), scope.type(buffer[0].value), title, NONE], `${modifiers}unsafe fixed`);
  }
  let type = declaredType(scope, field, field.type, declaring);
  if (field.type.isByRef) type = modified(field.hasAttribute(IS_READ_ONLY) ? 'ref readonly' : 'ref', type);
  const value =
    constantValue === undefined ? (mapped?.value ?? initializerValue(scope, initializer)) : constant(scope, constantValue, field.type);
  if (constantValue !== undefined) modifiers += 'const ';
  else {
    modifiers += (field.isStatic ? 'static ' : '') + (isWrittenReadOnly(scope, field) ? 'readonly ' : '') + takeUnsafeWord(scope);
    modifiers += requiredWord(scope, field) + (field.isVolatile ? 'volatile ' : '');
  }
  return syntax(Kind.FieldDeclaration, [preamble(attributes), type, title, value], modifiers.trimEnd());
}

function isWrittenReadOnly(scope: FileScope, field: Field): boolean {
  return field.isReadOnly && (field.isStatic || !hasInitAsSet(scope, field.declaring));
}

export function enumMembers(scope: FileScope, def: TypeDef): Syntax[] {
  const fields = def.fields.filter((field) => field.isConst);
  const isFlags = def.hasAttribute('System.FlagsAttribute');
  const isCounting = !isFlags && fields.every((field, i) => Number(field.constant) === i);
  return fields.map((field) => enumMember(scope, field, isCounting));
}

export function enumMember(scope: FileScope, field: Field, isCounting = false): Syntax {
  const title = name(scope.identifier(field.name), field);
  const written = isCounting ? NONE : enumMemberValue(scope, field);
  return documented(field, syntax(Kind.FieldDeclaration, [preamble(attributeLists(scope, field)), NONE, title, written]));
}
