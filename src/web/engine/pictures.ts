// The diagrams that a member has.

import { moveNextOf } from '../../analysis/authors.ts';
import type { Declared } from '../../analysis/describe.ts';
import type { Node } from '../../ir/node.ts';
import { raiseMethod } from '../../raise/pipeline.ts';
import { Event, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { type InstructionKey, methodOfKey, type Picture, type Sheet } from '../model.ts';
import type { Assembly } from './assembly.ts';
import { factorySketch } from './factory-tree.ts';
import { flowSketch } from './flow.ts';
import { labelOf } from './labels.ts';
import { drawn, type Sketch } from './layout.ts';

/** A field's initializer is in a constructor. */
function methodsOf(symbol: Declared): Method[] {
  const methods = (): readonly (Method | null)[] => {
    if (symbol instanceof Method) return [symbol];
    if (symbol instanceof Property) return [symbol.getter, symbol.setter];
    if (symbol instanceof Event) return [symbol.adder, symbol.remover];
    return symbol instanceof TypeDef ? [] : symbol.declaring.methodsNamed(symbol.isStatic ? '.cctor' : '.ctor');
  };
  return methods().filter((method): method is Method => method?.hasBody === true);
}

function picture(choices: readonly string[], wanted: number, sketch: (index: number) => Sketch, ifNone: string): Picture {
  const chosen = Math.max(Math.min(wanted, choices.length - 1), 0);
  return { choices, chosen, diagram: choices.length === 0 ? ifNone : drawn(sketch(chosen)) };
}

/** The methods that a member's text was made from. */
function methodsBehind(assembly: Assembly, { extents, links }: Sheet, token: number): Method[] {
  const extent = extents.find((other) => other.token === token);
  const isInside = (_: number, i: number): boolean => {
    const start = links.units[2 * links.owners[i]];
    return extent !== undefined && extent.start <= start && start < extent.end;
  };
  return [...new Set(Array.from(links.keys.filter(isInside), methodOfKey))].map((method) => assembly.symbol(method) as Method);
}

/** Without a choice, it is the method that holds the instruction, or else the one with the member's own code. */
export function flowPicture(assembly: Assembly, sheet: Sheet, token: number, choice: number | null, key: InstructionKey | null): Picture {
  const symbol = assembly.symbol(token);
  const own = methodsOf(symbol).flatMap((method) => [moveNextOf(method) ?? method, method]);
  const methods = [...new Set([...own, ...(symbol instanceof TypeDef ? [] : methodsBehind(assembly, sheet, token))])];
  const choices = methods.map((method) => `${labelOf(method.declaring)}.${labelOf(method)}`);
  const wanted = choice ?? methods.findIndex((method) => key !== null && method.token === methodOfKey(key));
  return picture(choices, wanted, (index) => flowSketch(methods[index]), 'Choose a method or property that has a body.');
}

export function treePicture(assembly: Assembly, token: number, choice: number | null): Picture {
  const { context } = assembly.decompiler.engine;
  const trees: Node[] = [];
  context.observer = { foldedTree: (calls) => trees.push(calls) };
  try {
    for (const method of methodsOf(assembly.symbol(token)))
      for (const parameter of raiseMethod(method, context).parameters) parameter.name ||= method.parameters[parameter.index].name;
  } finally {
    context.observer = null;
  }
  const sketches = trees.sort((a, b) => a.offset - b.offset).map(factorySketch);
  const choices = sketches.map(({ nodes }, i) => `${i + 1}. ${nodes[0].lines[0]}`);
  return picture(choices, choice ?? 0, (index) => sketches[index], 'Choose a member that builds an expression tree.');
}
