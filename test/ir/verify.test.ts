import { expect, test } from 'vitest';
import { Settings } from '../../src/csharp/settings.ts';
import { Body, Label, Local, LocalKind } from '../../src/ir/body.ts';
import { addressOf, block, constant, jumpTo, labelAt, load, statement, store } from '../../src/ir/build.ts';
import { Context } from '../../src/ir/context.ts';
import { dropAddress, dropJump, dropLoad, dropStore, recount } from '../../src/ir/counts.ts';
import { Flag, NOP, Node, Op } from '../../src/ir/node.ts';
import { caseOf } from '../../src/ir/patterns.ts';
import { verifyBody } from '../../src/ir/verify/index.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { raiseMethod } from '../../src/raise/pipeline.ts';
import { verifyPasses } from '../../src/raise/verifying.ts';
import { Known } from '../../src/symbols/known.ts';
import { SAMPLE } from '../support/paths.ts';

const system = openTypeSystem(SAMPLE);
const int = system.type(Known.Int32);
const methods = system.main.allTypes.flatMap((type) => type.methods).filter((method) => method.hasBody);
const one = () => constant(1, int);
const when = (...statements: Node[]) => statement(Op.If, [one(), block(statements), NOP]);

/** A body with a variable `x` and a label `IL_0001`. */
class Example {
  readonly body = new Body(methods[0]);
  readonly x = Object.assign(this.body.addLocal(LocalKind.Slot, int), { name: 'x' });
  readonly label = this.body.addLabel(1);

  has(...statements: Node[]): void {
    this.body.root = block(statements);
    recount(this.body);
  }

  lambda(...statements: Node[]): Node {
    const inner = Object.assign(new Body(methods[1]), { parent: this.body, root: block(statements) });
    return new Node(Op.Lambda, int, inner, [inner.root]);
  }

  declaration(): Node {
    const node = store(this.x, one());
    node.kids[0].with(Flag.Declares);
    return node;
  }

  sound(): this {
    this.has(labelAt(this.label), this.declaration(), addressOf(load(this.x)), when(load(this.x), jumpTo(this.label)));
    return this;
  }
}

const twice = (node: Node) => [node, node];
const withKids = (kids: Node[]) => [statement(Op.Return, kids), statement(Op.Throw, kids)];

const BREACHES: Record<string, (e: Example) => void> = {
  'x counts 0 loads, and has 1': (e) => dropLoad(e.sound().x),
  'x counts 0 stores, and has 1': (e) => dropStore(e.sound().x),
  'x counts 0 addresses, and has 1': (e) => dropAddress(e.sound().x),
  'IL_0001 counts 0 jumps, and has 1': (e) => dropJump(e.sound().label),
  'While has 1 kids, and takes 2': (e) => e.has(statement(Op.While, [one()])),
  'Return has 2 kids, and takes 1': (e) => e.has(statement(Op.Return, [one(), one()])),
  'Try has 1 kids, and takes at least 2': (e) => e.has(statement(Op.Try, [block([])])),
  'kid 0 of Assign is Const, and must be a place': (e) => e.has(new Node(Op.Assign, int, null, [one(), one()])),
  'kid 0 of Return is Block, and must be a value': (e) => e.has(statement(Op.Return, [block([])])),
  'kid 0 of Block is Nop, and must be a statement': (e) => e.has(NOP),
  'Const is in the tree twice': (e) => e.has(...twice(one())),
  'Return shares its list of kids': (e) => e.has(...withKids([one()])),
  'Goto cannot reach IL_0001': (e) => e.has(jumpTo(e.label), when(labelAt(e.label))),
  'IL_0001 is placed twice': (e) => e.has(labelAt(e.label), labelAt(e.label)),
  "IL_0002 is not among its body's labels": (e) => e.has(labelAt(new Label(2))),
  'Break is in no loop or switch': (e) => e.has(statement(Op.While, [one(), block([e.lambda(statement(Op.Break))])])),
  'Continue is in no loop': (e) => e.has(statement(Op.Continue)),
  'GotoCase names no case of the nearest switch': (e) => e.has(statement(Op.GotoCase, [], caseOf(NOP, null))),
  'v7 belongs to no function around it': (e) => e.has(load(new Local(LocalKind.Slot, int, 7))),
  'x is named in an inner function, and is not marked as captured': (e) => e.has(e.lambda(load(e.x))),
  'the kid of Lambda is not the root of its body': (e) => e.has(Object.assign(e.lambda(), { kids: [block([])] })),
};

const BREACHES_WHEN_FINISHED: typeof BREACHES = {
  'x is never declared': (e) => e.has(load(e.x)),
  'x is declared twice': (e) => e.has(e.declaration(), e.declaration()),
  'x is named outside its scope': (e) => {
    e.x.isCaptured = true;
    e.has(when(e.declaration()), e.lambda(load(e.x)));
  },
};

test.for([false, true])('a sound body has no fault (finished: %s)', (isFinished) => {
  expect(verifyBody(new Example().sound().body, isFinished)).toEqual([]);
});

test.for(Object.entries({ ...BREACHES, ...BREACHES_WHEN_FINISHED }))('%s', ([fault, breach]) => {
  const example = new Example();
  breach(example);
  expect(verifyBody(example.body, fault in BREACHES_WHEN_FINISHED)).toEqual([fault]);
});

test('the first pass that breaks a body is blamed, and no later one', () => {
  const context = new Context(system, new Settings());
  const careless = { name: 'careless', needs: 0, run: (body: Body) => body.root.kids.unshift(...twice(one())) };
  context.arrangeSteps = (steps) => (steps.some(({ name }) => name === 'closures') ? ([...steps, careless] as typeof steps) : steps);
  const breaches = verifyPasses(context);
  raiseMethod(methods[0], context);
  expect(breaches.map(({ pass, fault }) => `${pass}: ${fault}`)).toEqual(['careless: Const is in the tree twice']);
});
