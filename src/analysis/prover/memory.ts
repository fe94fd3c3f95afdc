// The instructions that read and write variables, fields, array elements and whatever an address points to.
// Each access to memory is an effect, a read included: another thread or an alias may come between any two.

import { Opcode } from '../../metadata/opcodes.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { hasPlaceholder } from '../stable-names.ts';
import { kindNamed } from './arithmetic.ts';
import type { Effect } from './state.ts';
import type { Step } from './step.ts';
import { accessLabel, isSeparate, storeLabel } from './storage.ts';
import { COUNT, isPure, type Kind, kindOf, LOCATION, Sort, type Term, Unproven } from './terms.ts';

export const THIS = 'this';

type Access = Type | Kind;

function kindOfAccess(access: Access): Kind {
  return 'sort' in access ? access : kindOf(access);
}

/** The type that an instruction names, by its token or in its mnemonic. */
function accessOf(step: Step): Access {
  return kindNamed(/^\w+\.(\w+)$/.exec(step.instruction.text)?.[1] ?? '') ?? step.type;
}

/** Only an unmanaged pointer can be bad in another way than being null. */
function isManaged({ sort }: Term): boolean {
  return sort === Sort.Reference || sort === Sort.Address;
}

function inMemory({ side, storage }: Step, address: Term): Term {
  if (side.body.machine && isPure(address, THIS)) throw new Unproven('it copies its state machine');
  return storage.escape(address);
}

/** Whether a struct is loaded only for `ldfld` to take one field of it. Its address then does as well, and newer compilers use that. */
export function isReadForField({ following, prefixes, side }: Step, type: Type): boolean {
  if (following?.opcode !== Opcode.Ldfld || prefixes) return false;
  const { module, owner, typeArguments } = side.body.method;
  const field = module.field(following.operand, owner.args, typeArguments);
  return field.owner === type && isSeparate(field);
}

function load(step: Step, count: number, address: Term, access: Access): Effect | null {
  const location = step.storage.locationAt(address);
  if (location && !step.prefixes && accessLabel(location.type) === accessLabel(access))
    return step.done(count, step.storage.read(step.state, location));
  const source = inMemory(step, address);
  const effect = { label: `${step.prefixes}load ${accessLabel(access)}`, operands: [source], result: kindOfAccess(access) };
  return (isManaged(source) ? step.nullCheck(source) : null) ?? step.effect(count, { ...effect, mayThrow: !isManaged(source) });
}

function store(step: Step, count: number, address: Term, access: Access, value: Term): Effect | null {
  const location = step.storage.locationAt(address);
  if (location && !step.prefixes && storeLabel(location.type) === storeLabel(access)) {
    step.storage.write(step.state, location, value);
    return step.done(count);
  }
  const target = inMemory(step, address);
  const effect = { label: `${step.prefixes}store ${storeLabel(access)}`, operands: [target, storedValue(step, value, access)] };
  return (isManaged(target) ? step.nullCheck(target) : null) ?? step.effect(count, { ...effect, mayThrow: !isManaged(target) });
}

function storedValue({ arithmetic, storage }: Step, value: Term, access: Access): Term {
  const kind = kindOfAccess(access);
  const size = kind.sort === Sort.Int32 ? kind.bounds[1] - kind.bounds[0] : 0n;
  return arithmetic.stored(storage.escape(value), kindNamed(size === 0xffn ? 'u1' : size === 0xffffn ? 'u2' : '') ?? kind);
}

function variableAccess(step: Step): Effect | null {
  const { opcode } = step.instruction;
  const variable = step.side.body.variableOf(step.instruction);
  const [address, type] = [step.storage.addressOf(variable), step.storage.typeOf(variable)];
  if (opcode === Opcode.Ldloca || opcode === Opcode.Ldarga) return step.done(0, address);
  return opcode === Opcode.Ldloc || opcode === Opcode.Ldarg
    ? load(step, 0, address, type)
    : store(step, 1, address, type, step.state.top(1)[0]);
}

/** Null where the access has to be left as it is. */
function fieldAddress(step: Step, holder: Term): Term | null {
  const { storage, side, instruction } = step;
  const hoisted = side.body.variableOf(instruction);
  if (hoisted >= 0 && !storage.isExposed(hoisted)) {
    if (!isPure(holder, THIS) || step.field.owner !== side.body.method.owner)
      throw new Unproven('it uses a field of another state machine');
    return storage.addressOf(hoisted);
  }
  const location = storage.locationAt(holder);
  const within = location && storage.addressWithin(location, step.field);
  if (within) return within;
  const base = storage.escape(holder);
  return isManaged(base) && !hasPlaceholder(step.name) ? step.terms.pure(`address of ${step.name}`, LOCATION, base) : null;
}

function fieldAccess(step: Step): Effect | null {
  const { field, state, side } = step;
  const { opcode } = step.instruction;
  const count = opcode === Opcode.Stfld ? 2 : 1;
  const [holder, value] = state.top(count);
  const result = opcode === Opcode.Ldfld ? kindOf(field.type) : opcode === Opcode.Ldflda ? kindOf(field.type.byRef()) : undefined;
  if (field.isStatic) return step.opaque(count, result);
  if (holder.sort === Sort.Other && result && opcode === Opcode.Ldfld && isSeparate(field) && !step.prefixes)
    return step.done(1, step.terms.field(holder, field.name, result));
  const check = isManaged(holder) ? step.nullCheck(holder) : null;
  if (check) return check;
  const address = fieldAddress(step, holder);
  if (!address) return step.opaque(count, opcode === Opcode.Ldflda && isManaged(holder) ? LOCATION : result, !isManaged(holder));
  if (opcode === Opcode.Ldflda || (opcode === Opcode.Ldfld && isReadForField(step, field.type))) return step.done(1, address);
  if (opcode === Opcode.Ldfld) return load(step, 1, address, field.type);

  const location = step.storage.locationAt(address);
  if (!location || location.variable !== side.body.firstField || !side.body.machine?.showsState)
    return store(step, 2, address, field.type, value);
  const effect = step.opaque(2, undefined, false);
  const finish: Effect['finish'] = (after) => {
    step.storage.write(after, location, value);
    step.doneIn(after, 2);
  };
  return { ...effect, finish };
}

function elementAccess(step: Step, isStore: boolean): Effect {
  const access = accessOf(step);
  const operands = step.values(isStore ? 3 : 2);
  if (isStore) operands[2] = storedValue(step, operands[2], access);
  const label = step.prefixes + (isStore ? `store element ${storeLabel(access)}` : `load element ${accessLabel(access)}`);
  const result = isStore ? undefined : kindOfAccess(access);
  return step.nullCheck(operands[0]) ?? step.effect(operands.length, { label, operands, mayThrow: true, result });
}

function isDecimalZero({ field: { owner, name, module }, prefixes }: Step): boolean {
  return name === 'Zero' && owner.known === Known.Decimal && module !== module.system.main && !prefixes;
}

/** Undefined for any other instruction. */
export function accessMemory(step: Step): Effect | null | undefined {
  const { opcode } = step.instruction;
  const { state, terms } = step;
  if (opcode >= Opcode.Ldarg && opcode <= Opcode.Stloc) return variableAccess(step);
  if (opcode >= Opcode.Ldfld && opcode <= Opcode.Stfld) return fieldAccess(step);
  if (opcode >= Opcode.LdelemI1 && opcode <= Opcode.Stelem)
    return elementAccess(step, opcode >= Opcode.StelemI && opcode !== Opcode.Ldelem);
  if (opcode === Opcode.Ldobj && isReadForField(step, step.type)) return step.done(0);
  if ((opcode >= Opcode.LdindI1 && opcode <= Opcode.LdindRef) || opcode === Opcode.Ldobj)
    return load(step, 1, state.top(1)[0], accessOf(step));
  if ((opcode >= Opcode.StindRef && opcode <= Opcode.StindR8) || opcode === Opcode.StindI || opcode === Opcode.Stobj) {
    const [address, value] = state.top(2);
    return store(step, 2, address, accessOf(step), value);
  }
  switch (opcode) {
    case Opcode.Initobj:
      return store(step, 1, state.top(1)[0], step.type, terms.zero(kindOf(step.type)));
    case Opcode.Ldsfld:
      // It is how C# writes `default(decimal)` as a value.
      if (isDecimalZero(step)) return step.done(0, terms.zero(kindOf(step.field.type)));
      return step.opaque(0, kindOf(step.field.type));
    case Opcode.Ldsflda:
      return step.opaque(0, LOCATION);
    case Opcode.Stsfld: {
      const operands = [storedValue(step, state.top(1)[0], step.field.type)];
      return { ...step.opaque(1), operands };
    }
    case Opcode.Ldelema:
      return step.nullCheck(step.values(2)[0]) ?? step.opaque(2, LOCATION);
    case Opcode.Ldlen: {
      const [array] = step.values(1);
      return step.nullCheck(array) ?? step.done(1, step.arithmetic.convert('i', terms.pure('array length', COUNT, array)));
    }
    case Opcode.Localloc: {
      const effect = step.opaque(1, kindNamed('i'));
      return { ...effect, label: step.side.body.zeroesLocals ? 'localloc' : 'localloc, not zeroed' };
    }
    case Opcode.Unbox:
      return step.opaque(1, LOCATION);
    case Opcode.Cpobj:
      return step.opaque(2);
    case Opcode.Cpblk:
    case Opcode.Initblk:
      return step.opaque(3);
    default:
      return undefined;
  }
}
