// What Visual Basic does otherwise than C#: it compares and hashes null as "", and calls methods where C# has operators.

import { isFrameworkAssembly } from '../../metadata/framework.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, rowOf } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { codeText, readCode } from '../instructions.ts';
import { Question } from './facts.ts';
import { between, INT32, type Ranges, without, ZERO } from './ranges.ts';
import type { Step } from './step.ts';
import { equalsLiteral, HASH_CODE, hashOf, inBothBuilds, lengthOf } from './strings.ts';
import { integerOf, kindOfSort, Op, Sort, type Term } from './terms.ts';

/** Visual Basic's `ComputeStringHash` sets its seed before it tests for null. */
export const BASIC_HASH_CODES = inBothBuilds(HASH_CODE.replace(/^ldarg 0\nbrfalse \+22\n(.*\n.*\n)/, '$1ldarg 0\nbrfalse +20\n'));

export function isNullOrEmpty({ arithmetic, facts, terms }: Step, text: Term): boolean | Question {
  const isNull = facts.decide(arithmetic.among(text, ZERO));
  return isNull === false ? facts.decide(arithmetic.among(lengthOf(terms, text), ZERO)) : isNull;
}

export function basicHash(step: Step): Question | null {
  const { arithmetic, facts, terms } = step;
  const [text] = step.values(1);
  const isNull = facts.decide(arithmetic.among(text, ZERO));
  return isNull instanceof Question ? isNull : step.done(1, hashOf(terms, isNull ? terms.text('') : text));
}

const LENGTH = 'callvirt System.String::get_Length(): System.Int32';
/** The `CompareString` that an optimised build embeds. What it does to ignore case is jumped over, and so may be anything. */
const EMBEDDED_COMPARISON = `ldarg 0;ldarg 1;bne.un +4;ldc.i4 0;stloc 0 System.Int32;br +52;
ldarg 0;brtrue +10;ldarg 1;${LENGTH};brtrue +4;ldc.i4 0;stloc 0;br +44;ldc.i4 -1;stloc 0;br +41;
ldarg 1;brtrue +10;ldarg 0;${LENGTH};brtrue +4;ldc.i4 0;stloc 0;br +33;ldc.i4 1;stloc 0;br +30;ldarg 2;brfalse +11;
ldarg 0;ldarg 1;call System.String::CompareOrdinal(System.String, System.String): System.Int32 static;stloc 2;
ldloc 2;brtrue +4;ldc.i4 0;stloc 0;br +9;ldloc 2;ldc.i4 0;ble +4;ldc.i4 1;stloc 0;br +3;ldc.i4 -1;stloc 0;ldloc 0;ret;`.replace(
  /;\n?/g,
  '\n',
);
const IGNORING_CASE = /(?<=\nbrfalse \+11\n)(?:.*\n){8}stloc 2 System\.Int32\n.*\n/;

export function isStringComparison({ side }: Step, method: Method): boolean {
  const { name, declaring, module, isMissing } = method;
  if (name !== 'CompareString' || declaring.namespace !== 'Microsoft.VisualBasic.CompilerServices' || isMissing) return false;
  if (module !== module.system.main) return isFrameworkAssembly(module.name);
  const { names } = side.body.prints;
  const signature = names.signatureAt(Col.MethodDefSignature, rowOf(method.token));
  if (signature !== '(System.String, System.String, System.Boolean): System.Int32 static') return false;
  if (!method.hasBody || declaring.methodsNamed('.cctor').length > 0) return false;
  return codeText(readCode(method, names), names).replace(IGNORING_CASE, '') === EMBEDDED_COMPARISON;
}

/** Whether it is a `castclass` of a struct that has just been boxed, to one of its interfaces. */
export function castsToOwnInterface({ side: { body }, state: { place }, instruction, type }: Step): boolean {
  const before = body.instructions[place - 1];
  if (instruction.opcode !== Opcode.Castclass || before?.opcode !== Opcode.Box || body.isMeetingPoint[place]) return false;
  const { module, owner, typeArguments } = body.method;
  const boxed = module.type(before.operand, owner.args, typeArguments);
  return boxed.def !== null && boxed.known !== Known.Nullable && boxed.allInterfaces.includes(type);
}

/** An ordinal comparison with a literal is 0 just where the two are equal. Undefined for any other. */
export function compareStrings(step: Step): Question | null | undefined {
  const [left, right, ignoresCase] = step.values(3);
  const isLiteral = ({ op }: Term): boolean => op === Op.Text || op === Op.Constant;
  const [text, literal] = isLiteral(right) ? [left, right] : [right, left];
  if (integerOf(ignoresCase) !== 0n || !isLiteral(literal)) return undefined;
  const { facts, terms } = step;
  const isEqual = literal.label === '' ? isNullOrEmpty(step, text) : facts.decide(equalsLiteral(terms, text, literal));
  if (isEqual instanceof Question) return isEqual;
  return step.done(
    3,
    isEqual ? terms.integer(0) : terms.pure('string order', { sort: Sort.Int32, bounds: without(INT32, ZERO) }, left, right),
  );
}

const [NEGATIVE, POSITIVE] = [between(INT32[0], -1n), between(1n, INT32[1])];
const ORDERS = new Map<string, Ranges>([
  ['op_Equality', ZERO],
  ['op_Inequality', without(INT32, ZERO)],
  ['op_LessThan', NEGATIVE],
  ['op_LessThanOrEqual', without(INT32, POSITIVE)],
  ['op_GreaterThan', POSITIVE],
  ['op_GreaterThanOrEqual', without(INT32, NEGATIVE)],
]);

/** `Compare` on two decimals or dates, and the operators that ask for its sign. Undefined for any other method of the framework. */
export function compareValues(step: Step, { owner, name, isStatic, parameterTypes }: Method): null | undefined {
  const members = ORDERS.get(name);
  if ((!members && name !== 'Compare') || !isStatic || (owner.known !== Known.Decimal && owner.def?.fullName !== 'System.DateTime'))
    return undefined;
  if (parameterTypes.length !== 2 || parameterTypes.some((type) => type !== owner)) return undefined;
  const order = step.terms.pure(`order of ${owner.def?.fullName}`, kindOfSort(Sort.Int32), ...step.values(2));
  return step.done(2, members ? step.arithmetic.among(order, members) : order);
}

const DECIMAL_CALL = /^System\.Decimal::(Add|Subtract|Multiply|Divide|Remainder|Negate)(?=\()/;
const DECIMAL_OPERATORS: Readonly<Record<string, string>> = {
  Add: 'op_Addition',
  Subtract: 'op_Subtraction',
  Multiply: 'op_Multiply',
  Divide: 'op_Division',
  Remainder: 'op_Modulus',
  Negate: 'op_UnaryNegation',
};

/** The name of a method of the framework, or that of the operator on decimals that does the same. */
export function asOperator(name: string): string {
  return name.replace(DECIMAL_CALL, (_, method: string) => `System.Decimal::${DECIMAL_OPERATORS[method]}`);
}

/** Visual Basic makes a whole decimal constant from a `long`, and C# from an `int` where it fits. */
export function narrowDecimal({ terms }: Step, construction: { label: string; operands: Term[] }): void {
  const value = construction.label.includes('.ctor(System.Int64)') ? integerOf(construction.operands[0]) : null;
  if (value === null || value < INT32[0] || value > INT32[1]) return;
  construction.label = construction.label.replace('System.Int64', 'System.Int32');
  construction.operands = [terms.integer(value)];
}
