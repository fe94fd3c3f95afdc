import { Operand } from '../csharp/operand.ts';
import { Known } from '../symbols/known.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { type NodeOf, Op } from './node.ts';
import { Hole } from './parts.ts';

/** The arguments with which the compiler looks for the `AppendFormatted` of a hole in an interpolated string. */
export function holeArguments(system: TypeSystem, hole: NodeOf<Op.Hole>, value: Operand): Operand[] {
  const args = [value];
  const addNamed = (argumentName: string, type: Known): void => {
    args.push(Object.assign(new Operand(system.type(type)), { argumentName }));
  };
  if (hole.kids[Hole.Alignment].op !== Op.Nop) addNamed('alignment', Known.Int32);
  if (hole.operand.format !== null) addNamed('format', Known.String);
  return args;
}
