import { Binder } from '../../src/csharp/binder.ts';
import { argumentsOf } from '../../src/csharp/function-conversions.ts';
import { LATEST_VERSION } from '../../src/csharp/language.ts';
import { Form, Operand } from '../../src/csharp/operand.ts';
import { OPERATORS, Operator, operatorByMethodName } from '../../src/csharp/operators.ts';
import { Access } from '../../src/metadata/flags.ts';
import type { Method } from '../../src/symbols/members.ts';
import type { TypeSystem } from '../../src/symbols/type-system.ts';
import { callsIn } from './probes.ts';

function operatorBindsToItself(binder: Binder, method: Method, args: Operand[]): boolean {
  const { operator, isChecked } = operatorByMethodName(method.name);
  const [a, b] = args.map((arg) => new Operand(arg.type));
  if (operator >= Operator.Implicit) {
    const conversion = binder.explicitConversion(a, method.returnType, isChecked);
    return conversion.method === method || (conversion.exists && conversion.method === null);
  }
  const bound =
    OPERATORS[operator].arity === 1 ? binder.unaryOperator(operator, a, isChecked) : binder.binaryOperator(operator, a, b, isChecked);
  return bound !== null && (bound.method === null || bound.method === method);
}

function bindsToItself(binder: Binder, caller: Method, method: Method): boolean {
  const { owner, property } = method;
  const site = { currentType: caller.declaring, extensionScopes: () => [[owner.def.namespace]] };
  const args = argumentsOf(method, method.parameterTypes);
  if (method.isSpecialName && method.isStatic && operatorByMethodName(method.name))
    return owner.isInterface || operatorBindsToItself(binder, method, args);
  const isInherited = method.access !== Access.Public && caller.owner !== owner && caller.owner.baseInstance(owner.def) === owner;
  const receiver = method.isStatic ? owner : new Operand(owner, isInherited ? Form.Base : Form.Value);
  if (method.association && !property?.isIndexer) return binder.bindsToMember(site, receiver, method);
  if (property && method.definition === property.setter) args.pop();
  return binder.bindsTo(site, receiver, method, args, true);
}

/** The calls in an assembly that, given arguments of exactly their parameters' types, the binder does not lead back to. */
export function strayCalls(system: TypeSystem): { strays: string[]; count: number } {
  const binder = new Binder(system, LATEST_VERSION);
  const strays = new Set<string>();
  let count = 0;
  for (const caller of system.main.allTypes.flatMap((def) => def.methods)) {
    for (const method of caller.hasBody && !caller.declaring.fullName.includes('<') ? callsIn(caller) : []) {
      if (
        method.owner.def === null ||
        /[<.]/.test(method.name.slice(1)) ||
        method.owner.def.fullName.includes('<') ||
        method.name.startsWith('<')
      )
        continue;
      count++;
      if (!bindsToItself(binder, caller, method)) strays.add(`${method}(${method.parameterTypes}) in ${caller.owner}`);
    }
  }
  return { strays: [...strays], count };
}
