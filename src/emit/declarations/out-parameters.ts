// IL may read an `out` parameter first, or never assign it, and a dispatcher loop hides that it is assigned.
// C# must be told to count it as assigned.

import { profileOf } from '../../compiler/profile.ts';
import { assign, invoke, Kind, name, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Local } from '../../ir/body.ts';
import { isAssignedBeforeReturn } from '../../ir/definite-assignment.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Deref } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { ParamFlags } from '../../metadata/flags.ts';
import { RefKind } from '../../symbols/members.ts';
import { targetOf } from '../../symbols/target.ts';
import type { BodyEmitter } from '../body/emitter.ts';

const FIRST_WITH_SKIP_INIT = 5;

function isAssignedFirst(statements: readonly Node[], local: Local): boolean {
  const first = statements.find((statement) => statement.op !== Op.Assign || mentions(statement, local) > 0);
  if (first?.op !== Op.Assign) return false;
  const [target, value] = first.kids;
  return target.op === Op.Deref && target.kids[Deref.Address].op === Op.Local && mentions(value, local) === 0;
}

/** Statements to open the body with. They leave the caller's value where it is. */
export function outParameterPrologue(em: BodyEmitter): Syntax[] {
  const { method, parameters, root } = em.body;
  const { module } = method;
  const statements: Syntax[] = [];
  for (let index = 0, declared = method.parameters; index < declared.length; index++) {
    const { refKind, flags } = declared[index];
    if (refKind !== RefKind.Out) continue;
    const isUnchecked = !(flags & ParamFlags.Out) || profileOf(module).mayLeaveOutUnset;
    const needsHelp = isUnchecked ? !isAssignedFirst(root.kids, parameters[index]) : !isAssignedBeforeReturn(parameters[index], root.kids);
    if (!needsHelp) continue;
    const variable = em.variableName(parameters[index]);
    const { family, version } = targetOf(module);
    if (family === 'core' && version[0] >= FIRST_WITH_SKIP_INIT) {
      const call = invoke(em.staticMember('System.Runtime.CompilerServices', 'Unsafe', 'SkipInit'), [prefix('out', variable)]);
      statements.push(syntax(Kind.ExpressionStatement, [call]));
    } else {
      let pin = 'assigned';
      while (em.isVariableName(pin)) pin += '_';
      const pointer = em.scope.type(method.parameterTypes[index].element.pointerTo());
      const header = syntax(Kind.LocalDeclaration, [pointer, assign(name(pin), prefix('&', variable))]);
      statements.push(syntax(Kind.Headed, [header, syntax(Kind.Block, [])], 'fixed'));
    }
  }
  return statements;
}
