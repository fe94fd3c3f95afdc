// A call is an effect. A variable that it is given by reference counts by its content, unless the callee could keep the address.
// A few methods of the framework, which compilers call of their own accord, are known by what they compute.

import { GenericParamFlags } from '../../metadata/flags.ts';
import { isFrameworkAssembly } from '../../metadata/framework.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, rowOf } from '../../metadata/schema.ts';
import { SignatureHeader } from '../../metadata/signatures.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { codeText, readCode } from '../instructions.ts';
import { hasPlaceholder, isGenerated } from '../stable-names.ts';
import {
  asOperator,
  BASIC_HASH_CODES,
  basicHash,
  compareStrings,
  compareValues,
  isNullOrEmpty,
  isStringComparison,
  narrowDecimal,
} from './basic.ts';
import { CONCAT_OF_FOUR, TEXT_OF_OBJECT } from './concatenation.ts';
import { Question } from './facts.ts';
import { THIS } from './memory.ts';
import { slotName } from './slots.ts';
import type { Borrowed, Effect, Stop } from './state.ts';
import type { Step } from './step.ts';
import { accessLabel, type Location, typeLabel } from './storage.ts';
import { characterOf, equalsLiteral, HASH_CODE, hashOf, inBothBuilds, lengthOf } from './strings.ts';
import { integerOf, isPure, kindOf, kindOfSort, OBJECT, Op, Sort, type Term, TRUTH, Unproven } from './terms.ts';

/** C# 14 converts a string with the second of these, where older versions call the first. */
const [STRING_TO_SPAN, AS_SPAN] = ['String::op_Implicit', 'MemoryExtensions::AsSpan'].map(
  (name) => `System.${name}(System.String): System.ReadOnlySpan\`1<System.Char> static`,
);
const HASH_CODES = inBothBuilds(HASH_CODE);
const COPY = 'a copy of';
const PROMISE = 'ManualResetValueTaskSourceCore';

/** The framework's methods are taken at their word: `out` is written and not read, and `readonly` changes nothing. */
function isOfFramework({ isMissing, module }: Method): boolean {
  return !isMissing && (module === module.system.core || (module !== module.system.main && isFrameworkAssembly(module.name)));
}

function mayBeByRefLike({ def, parameter }: Type): boolean {
  return def ? def.isByRefLike || (def.isMissing && def.isValueType) : ((parameter?.flags ?? 0) & GenericParamFlags.AllowByRefLike) !== 0;
}

/** Whether the signature has a way to hand back the address that is passed at `index`, where the receiver counts too. */
function mayKeep(method: Method, types: readonly Type[], result: Type, index: number, variable: Type): boolean {
  // No field can refer to a ref struct.
  const canHold = (type: Type): boolean =>
    type.isByRef || kindOf(type).sort === Sort.Native || (mayBeByRefLike(type) && !variable.def?.isByRefLike);
  const isReceiver = types.length > method.parameterTypes.length && index === 0;
  if (
    isReceiver &&
    isOfFramework(method) &&
    !method.isAbstract &&
    !method.definition.hasAttribute('System.Diagnostics.CodeAnalysis.UnscopedRefAttribute')
  )
    return false;
  return canHold(result) || types.some((type, i) => i !== index && (type.isByRef || type.isPointer) && canHold(type.element));
}

function stringIntrinsic(step: Step, { name, parameterTypes, isStatic }: Method): Stop | null | undefined {
  const { terms, arithmetic, facts } = step;
  if (name === 'IsNullOrEmpty') {
    const isEmpty = isNullOrEmpty(step, step.values(1)[0]);
    return isEmpty instanceof Question ? isEmpty : step.done(1, terms.integer(Number(isEmpty)));
  }
  if (name === 'get_Length') return step.nullCheck(step.values(1)[0]) ?? step.done(1, lengthOf(terms, step.values(1)[0]));
  if (name === 'get_Chars') {
    const [text, index] = step.values(2);
    const at = integerOf(index) ?? -1n;
    const isInside = at >= 0n && facts.isNotNull(text) && facts.rangesOf(lengthOf(terms, text))[0] > at;
    return isInside ? step.done(2, characterOf(terms, text, index)) : undefined;
  }
  if (!/^(?:op_Equality|op_Inequality|Equals)$/.test(name) || !isStatic || parameterTypes.length !== 2) return undefined;
  const [text, other] = step.values(2).sort((a, b) => Number(a.op === Op.Text) - Number(b.op === Op.Text));
  const isEqual = text.op === Op.Constant || other.op === Op.Constant ? arithmetic.equal(text, other) : equalsLiteral(terms, text, other);
  return step.done(2, name === 'op_Inequality' ? arithmetic.not(isEqual) : isEqual);
}

/** Reads a struct from memory, after which the call is started again on the copy. */
function copyReceiver({ terms }: Step, receiver: Term, type: Type, depth: number): Effect {
  const finish: Effect['finish'] = ({ stack }, value) => {
    stack[stack.length - 1 - depth] = terms.pure(COPY, kindOf(type.byRef()), value);
  };
  return { label: `load ${accessLabel(type)}`, operands: [receiver], mayThrow: false, result: kindOf(type), finish };
}

function nullableIntrinsic(step: Step, { name, owner, parameterTypes, isConstructor }: Method): Stop | null | undefined {
  const { terms, storage, state, arithmetic } = step;
  const kind = kindOf(owner.args[0]);
  const holding = (value: Term): Term => {
    const withValue = terms.withField(terms.zero(kindOf(owner)), 'the value', kind, arithmetic.stored(value, kind));
    return terms.withField(withValue, 'has a value', TRUTH, terms.integer(1));
  };
  if (step.instruction.opcode === Opcode.Newobj) return step.done(1, holding(step.values(1)[0]));
  const [receiver] = state.top(1 + parameterTypes.length);
  const location = storage.locationAt(receiver);
  if (location && location.type !== owner) return undefined;
  if (isConstructor && location) {
    storage.write(state, location, holding(step.values(1)[0]));
    return step.done(2);
  }
  if (!/^(?:get_HasValue|get_Value|GetValueOrDefault)$/.test(name) || receiver.sort !== Sort.Address) return undefined;
  if (!location && !isPure(receiver, COPY)) return step.nullCheck(receiver) ?? copyReceiver(step, receiver, owner, parameterTypes.length);
  const nullable = location ? storage.read(state, location) : receiver.args[0];
  const [hasValue, value] = [terms.field(nullable, 'has a value', TRUTH), terms.field(nullable, 'the value', kind)];
  if (name === 'get_HasValue') return step.done(1, hasValue);
  if (name === 'GetValueOrDefault' && parameterTypes.length === 0) return step.done(1, value);
  const isPresent = step.facts.decide(hasValue);
  if (isPresent instanceof Question) return isPresent;
  if (isPresent) return step.done(1 + parameterTypes.length, value);
  return name === 'get_Value' ? undefined : step.done(2, arithmetic.stored(step.values(1)[0], kind));
}

function isStringHash({ side }: Step, method: Method, codes: readonly string[]): boolean {
  const { module, names } = side.body.prints;
  if (method.name !== 'ComputeStringHash' || method.module !== module || !isGenerated(method) || !method.hasBody) return false;
  const hasInitializer = method.declaring.methodsNamed('.cctor').length > 0;
  const signature = names.signatureAt(Col.MethodDefSignature, rowOf(method.token));
  return (
    !hasInitializer && signature === '(System.String): System.UInt32 static' && codes.includes(codeText(readCode(method, names), names))
  );
}

/** Undefined where the method is none that is known, or too little is known of its arguments. */
function intrinsic(step: Step, method: Method): Stop | null | undefined {
  if (step.prefixes) return undefined;
  if (isStringHash(step, method, HASH_CODES)) return step.done(1, hashOf(step.terms, step.values(1)[0]));
  if (isStringHash(step, method, BASIC_HASH_CODES)) return basicHash(step);
  if (isStringComparison(step, method)) return compareStrings(step);
  if (!isOfFramework(method)) return undefined;
  if (method.owner.known === Known.String) return stringIntrinsic(step, method);
  if (method.owner.known === Known.Nullable && !method.isStatic) return nullableIntrinsic(step, method);
  if (compareValues(step, method) === null) return null;
  if (method.owner.known === Known.Unsafe && method.name === 'SkipInit') return step.done(1);
  if (method.is(Known.Object, 'ReferenceEquals')) {
    const [a, b] = step.values(2);
    return step.done(2, step.arithmetic.equal(a, b));
  }
  const isNative = method.owner.known === Known.IntPtr || method.owner.known === Known.UIntPtr;
  if (isNative && (method.name === 'op_Equality' || method.name === 'op_Inequality')) {
    const [a, b] = step.values(2).map((value) => step.arithmetic.stored(value, kindOf(method.owner)));
    return step.done(2, method.name === 'op_Equality' ? step.arithmetic.equal(a, b) : step.arithmetic.not(step.arithmetic.equal(a, b)));
  }
  const [handle] = method.is(Known.Type, 'GetTypeFromHandle') ? step.values(1) : [];
  return handle?.op === Op.Pure && handle.label.startsWith('ldtoken') ? step.done(1, step.terms.pure('type', OBJECT, handle)) : undefined;
}

/** A getter of the assembly's own, whose code shows that it leaves its struct as it is. */
function onlyGetsField({ side, prefixes }: Step, method: Method, { type }: Location): boolean {
  const { module, names } = side.body.prints;
  if (method.module !== module || !method.hasBody || method.owner !== type || prefixes) return false;
  const opcodes = readCode(method.definition, names).instructions.map(({ opcode }) => opcode);
  return `${opcodes}` === `${[Opcode.Ldarg, Opcode.Ldfld, Opcode.Ret]}`;
}

interface Arguments {
  readonly operands: Term[];
  readonly borrowed: Borrowed[];
}

/** `types` are those of the values on the stack. */
function argumentsOf(step: Step, method: Method, types: readonly Type[], result: Type): Arguments {
  const { storage, state, terms, arithmetic } = step;
  const values = state.top(types.length);
  const receivers = types.length - method.parameterTypes.length;
  const locations = values.map((value) => storage.locationAt(value));
  const borrowed: Borrowed[] = [];
  const operands = values.map((value, i) => {
    const location = locations[i];
    if (!location || !types[i].isByRef || mayKeep(method, types, result, i, location.type) || step.prefixes.includes('tail.'))
      return i < receivers ? storage.escape(value) : arithmetic.stored(storage.escape(value), kindOf(types[i]));
    const { variable, path } = location;
    const first = locations.findIndex((other) => other?.variable === variable);
    const isAlone = first === i && locations.findLastIndex((other) => other?.variable === variable) === i;
    const isPlain =
      isAlone &&
      isOfFramework(method) &&
      method.declaring.known !== Known.Unsafe &&
      typeLabel(location.type) === typeLabel(types[i].element);
    if (
      i < receivers &&
      !method.isConstructor &&
      !method.isAbstract &&
      (isPlain ? method.isReadOnly : isAlone && onlyGetsField(step, method, location))
    )
      return terms.pure(COPY, kindOf(types[i]), storage.read(state, location));
    const isOut =
      isPlain && path.length === 0 && i >= receivers && !method.isVirtual && method.parameters[i - receivers].refKind === RefKind.Out;
    if (first === i) borrowed.push({ variable, isOut });
    const label = `reference to ${typeLabel(storage.typeOf(variable))} at ${first} ${JSON.stringify(path.map(({ name }) => name))}`;
    return isOut ? terms.pure(label, kindOf(types[i])) : terms.pure(label, kindOf(types[i]), storage.read(state, { variable, path: [] }));
  });
  return { operands, borrowed };
}

/** `ldloca; call .ctor` does what `newobj; stloc` does, if nothing else sees the variable, and it is zero or will be set in full. */
function constructionInPlace(step: Step, method: Method): Location | null {
  const [receiver, ...rest] = step.state.top(1 + method.parameterTypes.length).map((value) => step.storage.locationAt(value));
  if (!method.isConstructor || receiver?.type !== method.owner || step.prefixes) return null;
  const { terms, facts, state } = step;
  const isBlank = receiver.path.length === 0 && facts.resolve(state.variables[receiver.variable]) === terms.zero(kindOf(receiver.type));
  const types = [method.owner.byRef(), ...method.parameterTypes];
  if (!isOfFramework(method) && (!isBlank || mayKeep(method, types, method.returnType, 0, receiver.type))) return null;
  return rest.some((other) => other?.variable === receiver.variable) ? null : receiver;
}

function construct(step: Step, method: Method, target: Location | null): Effect {
  const { owner, parameterTypes } = method;
  const result = owner.isValueType ? kindOf(owner) : OBJECT;
  const effect = { label: `${step.prefixes}new ${step.name}`, ...argumentsOf(step, method, parameterTypes, owner), mayThrow: true, result };
  if (isOfFramework(method) && owner.known === Known.Decimal) narrowDecimal(step, effect);
  if (!target) return step.effect(parameterTypes.length, effect);
  return {
    ...effect,
    finish: (state, value) => {
      step.storage.write(state, target, value);
      step.doneIn(state, 1 + parameterTypes.length);
    },
    spoil: (state) => {
      state.variables[target.variable] = step.terms.dead;
    },
  };
}

/** An async iterator is also resumed by whoever awaits the promise that it fulfils. */
function suspends({ side }: Step, { name, declaring, isStatic }: Method): boolean {
  const { machine } = side.body;
  if (!machine || isStatic) return false;
  return (
    /^Await(?:Unsafe)?OnCompleted$/.test(name) ||
    (machine.showsState && declaring.name === PROMISE && /^Set(?:Result|Exception)$/.test(name))
  );
}

export function call(step: Step): Stop | null {
  const { method, side } = step;
  const { opcode } = step.instruction;
  const { owner, parameterTypes, returnType, signature } = method;
  if (signature.damage || method.isVarArg || signature.header & SignatureHeader.ExplicitThis)
    throw new Unproven('it makes a call of an unusual kind');
  const known = intrinsic(step, method);
  if (known !== undefined) return known;
  if (opcode === Opcode.Newobj) return construct(step, method, null);
  const hasReceiver = (signature.header & SignatureHeader.HasThis) !== 0;
  const inPlace = hasReceiver ? constructionInPlace(step, method) : null;
  if (inPlace) return construct(step, method, inPlace);

  const isConstrained = step.prefixes.includes('constrained.');
  const types = hasReceiver ? [owner.isValueType || isConstrained ? owner.byRef() : owner, ...parameterTypes] : parameterTypes;
  const check = opcode === Opcode.Callvirt && !isConstrained ? step.nullCheck(step.storage.escape(step.state.top(types.length)[0])) : null;
  if (check) return check;
  const isFixed = !method.isMissing && (!method.isVirtual || method.isFinal || method.declaring.isSealed) && !isConstrained;
  const name = !isOfFramework(method) ? step.name : step.name === STRING_TO_SPAN ? AS_SPAN : asOperator(step.name);
  const slot = (opcode === Opcode.Callvirt || isFixed) && !hasPlaceholder(name) ? slotName(method) : null;
  const label = step.prefixes + (slot ? `callvirt ${slot}` : `${opcode === Opcode.Call || isFixed ? 'call' : 'callvirt'} ${name}`);
  const args = argumentsOf(step, method, types, returnType);
  const isHandedOver = suspends(step, method);
  if (
    side.body.machine &&
    !isHandedOver &&
    method.declaring !== side.body.method.declaring &&
    args.operands.some((value) => isPure(value, THIS))
  )
    throw new Unproven('it gives its state machine away');
  const result = returnType.known === Known.Void ? undefined : kindOf(returnType);
  return step.effect(types.length, { label, ...args, mayThrow: true, result, suspends: isHandedOver });
}

/** An instruction that `withTextsMade` puts in. The text of an object is `x?.ToString()`. */
export function makeText(step: Step): Stop | null {
  const [value] = step.values(1);
  const result = kindOfSort(Sort.Reference);
  const { text } = step.instruction;
  if (text !== TEXT_OF_OBJECT) return step.opaque(text === CONCAT_OF_FOUR ? 4 : 1, result);
  const isPresent = step.facts.decide(step.arithmetic.isTrue(value));
  if (isPresent instanceof Question) return isPresent;
  if (!isPresent) return step.done(1, step.terms.zero(OBJECT));
  return step.effect(1, { label: 'callvirt System.Object::ToString(): System.String', operands: [value], mayThrow: true, result });
}

export function callIndirectly(step: Step): Effect {
  const { header, parameterTypes, returnType } = step.side.body.method.module.signatureAt(
    Col.StandAloneSigSignature,
    rowOf(step.instruction.operand),
  );
  const receivers = (header & (SignatureHeader.HasThis | SignatureHeader.ExplicitThis)) === SignatureHeader.HasThis ? 1 : 0;
  const { owner, typeArguments } = step.side.body.method;
  const result = returnType.known === Known.Void ? undefined : kindOf(returnType.substitute(owner.args, typeArguments));
  return step.opaque(receivers + parameterTypes.length + 1, result);
}
