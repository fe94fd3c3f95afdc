// The diagrams that a member has.

import { authorOf, moveNextOf } from '../../analysis/authors.ts';
import type { Declared } from '../../analysis/describe.ts';
import type { Body } from '../../ir/body.ts';
import type { Node } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { raiseMethod } from '../../raise/pipeline.ts';
import { Event, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { type InstructionKey, instructionKey, methodOfKey, type Picture, type PictureWish, type Sheet } from '../model.ts';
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
export function flowPicture(assembly: Assembly, sheet: Sheet, token: number, { choice, keys }: PictureWish): Picture {
  const symbol = assembly.symbol(token);
  const own = methodsOf(symbol).flatMap((method) => [moveNextOf(method) ?? method, method]);
  const methods = [...new Set([...own, ...(symbol instanceof TypeDef ? [] : methodsBehind(assembly, sheet, token))])];
  const choices = methods.map((method) => `${labelOf(method.declaring)}.${labelOf(method)}`);
  const wanted = choice ?? methods.findIndex((method) => keys.length > 0 && method.token === methodOfKey(keys[0]));
  return picture(choices, wanted, (index) => flowSketch(methods[index]), 'Choose a method or property that has a body.');
}

interface BuiltTree {
  readonly sketch: Sketch;
  /** The instructions that build it. The first is the call that makes the lambda. */
  readonly keys: readonly InstructionKey[];
}

function treesIn(assembly: Assembly, methods: Iterable<Method>): BuiltTree[] {
  const { context } = assembly.decompiler.engine;
  const folded: (readonly [calls: Node, body: Body])[] = [];
  context.observer = { foldedTree: (calls, body) => folded.push([calls, body]) };
  try {
    for (const method of methods)
      for (const parameter of raiseMethod(method, context).parameters) parameter.name ||= method.parameters[parameter.index].name;
  } finally {
    context.observer = null;
  }
  const trees = folded.map(([calls, body]): BuiltTree => {
    const keysOf = ({ offset }: Node): InstructionKey[] => {
      const { method, start } = body.sourceAt(offset);
      return offset < 0 ? [] : [instructionKey(method.token, offset - start)];
    };
    const keys: InstructionKey[] = [];
    walk(calls, (node) => keys.push(...keysOf(node)));
    return { sketch: factorySketch(calls, keysOf), keys };
  });
  // A method may be raised twice.
  return [...new Map(trees.map((tree) => [tree.keys[0], tree])).values()];
}

/** Without a choice, it is the tree that has the instructions. Of several in one expression, it is the one at or after the caret. */
export function treePicture(assembly: Assembly, sheet: Sheet, token: number, { choice, keys, caret }: PictureWish): Picture {
  const symbol = assembly.symbol(token);
  const code = [...methodsOf(symbol), ...(symbol instanceof TypeDef ? [] : methodsBehind(assembly, sheet, token))];
  const authors = code.flatMap((method) => methodsOf(authorOf(method) ?? method));
  const { links, extents } = sheet;
  const { start = 0, end = sheet.text.length } = extents.find((extent) => extent.token === token) ?? {};
  const chosen = new Set(keys);
  const trees = treesIn(assembly, new Set(authors))
    .map(({ sketch, keys: own }) => {
      const endsAt = links.units[2 * links.owners[links.keys.indexOf(own[0])] + 1] ?? end;
      return { sketch, endsAt, isChosen: own.some((key) => chosen.has(key)) };
    })
    // A constructor builds the trees of all the initializers.
    .filter(({ endsAt, isChosen }) => isChosen || (start < endsAt && endsAt <= end))
    .sort((a, b) => a.endsAt - b.endsAt);
  const next = trees.findIndex(({ isChosen, endsAt }) => isChosen && caret <= endsAt);
  const wanted = choice ?? (next < 0 ? trees.findLastIndex(({ isChosen }) => isChosen) : next);
  const choices = trees.map(({ sketch }, i) => `${i + 1}. ${sketch.nodes[0].lines[0]}`);
  return picture(choices, wanted, (index) => trees[index].sketch, 'Choose a member that builds an expression tree.');
}
