import type { Body } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import type { Method } from '../symbols/members.ts';
import { basic } from './basic/index.ts';
import { returnVariable } from './basic/return-variable.ts';
import { closures } from './closures/index.ts';
import { mayGetWrongInstances, WrongInstances } from './closures/instances.ts';
import { creation } from './creation/index.ts';
import { dynamic } from './dynamic/index.ts';
import { conditionalReturn, conditionalValue, keptValue, shortCircuit } from './flow/conditions.ts';
import { simplifyJumps } from './flow/jumps.ts';
import { restoreOffsets } from './flow/order/offsets.ts';
import { returnTemporary } from './flow/returns.ts';
import { copyTails } from './flow/shared-tails.ts';
import { structure } from './flow/structurer.ts';
import { tidy } from './flow/tidy.ts';
import { importFlat } from './import.ts';
import { operators } from './operators/index.ts';
import { inOrder } from './order.ts';
import { otherCompilers } from './other-compilers/index.ts';
import { canMatch, type Family, isEnabled, type Pass, type Step } from './pass.ts';
import { patterns } from './patterns/index.ts';
import { queries } from './queries/index.ts';
import { expressionPass, statementPasses } from './rule-runner.ts';
import { deadStores } from './simplify/dead-stores.ts';
import { stateMachines } from './state-machines/index.ts';
import { statements } from './statements/index.ts';
import { removeAliases } from './temporaries/aliases.ts';
import { removeCopies } from './temporaries/copies.ts';
import { debugConditions } from './temporaries/debug-conditions.ts';
import { defaultReceiver, inlineTemporary } from './temporaries/inline.ts';
import { classifySlots } from './temporaries/slots.ts';
import { splitVariables } from './temporaries/split.ts';
import { trees } from './trees/index.ts';
import { declareVariables } from './variables/declare.ts';
import { joinVariables } from './variables/join.ts';

const FAMILIES: readonly Family[] = [
  stateMachines,
  closures(raiseImported),
  trees,
  dynamic,
  queries,
  statements,
  basic,
  creation,
  operators,
  patterns,
  otherCompilers,
];

/** They belong to no family, and are listed after those that do. */
const GENERAL_RULES = [inlineTemporary, defaultReceiver, keptValue, conditionalValue, shortCircuit, conditionalReturn];

type StepOf<Stage extends keyof Family> = NonNullable<Family[Stage]>[number];

/** Assemblies that enable the same steps share what is made of those, and with it the tables that fill as bodies are raised. */
function sharedBySteps<S extends Step, T>(make: (steps: readonly S[]) => T): (steps: readonly S[], context: Context) => T {
  const made = new Map<readonly S[], T>();
  return (listed, context) => {
    const steps = listed.filter((step) => isEnabled(step, context));
    for (const [earlier, result] of made)
      if (earlier.length === steps.length && earlier.every((step, i) => step === steps[i])) return result;
    const result = make(steps);
    made.set(steps, result);
    return result;
  };
}

const statementPassesFor = sharedBySteps(statementPasses);
const expressionPassFor = sharedBySteps(expressionPass);
const pipelineFor = sharedBySteps((passes: readonly Pass[]) => new Pipeline(passes));

/** Every pass from imported IL to structured code, in order. The order within a stage is checked by `order.ts`. */
function passTable(context: Context): Pass[] {
  const stage = <Stage extends keyof Family>(key: Stage, general: readonly StepOf<Stage>[] = []): readonly StepOf<Stage>[] =>
    inOrder([...FAMILIES.flatMap((family): StepOf<Stage>[] => [...(family[key] ?? [])]), ...general], context);
  const fold = statementPassesFor(stage('statementRules', GENERAL_RULES), context);
  return [
    // First, so that no matcher has to know the jumps of a Debug build.
    simplifyJumps,
    // These bring in code from other methods and turn fields into variables, which must then be split like the rest.
    ...stage('onImported'),
    // Before splitting, since each store that it removes would join the webs of the others.
    returnVariable,
    // From here on, the counts of a variable tell of one value and not of a whole slot.
    splitVariables,
    // These two remove temporaries that `classifySlots` would otherwise take for the author's.
    debugConditions,
    returnTemporary,
    // Rules only inline what this allows.
    classifySlots,
    // Its copies are F#'s spills, which would keep their expressions from folding.
    removeCopies,
    // These match statements that folding would merge.
    ...stage('beforeFolding'),
    // Branches that are part of an expression must be gone before the rest become `if` statements.
    fold.flat,
    // These need whole conditions, and control flow that is still jumps.
    ...stage('beforeStructuring'),
    // Again, since folding leaves jumps to jumps.
    simplifyJumps,
    structure,
    // Only now is it known which jumps stay a `goto`, and every region that a jump may leave is still a `try`.
    copyTails,
    // `using`, `foreach` and the like are matched on loops and whole `try` statements.
    fold.structured,
    // After the statement rules, which match the calls and operators that these rewrite.
    expressionPassFor(stage('expressionRules'), context),
    // These respell what rules have to see as the compiler wrote it.
    ...stage('afterRules'),
    // Only what no construct has absorbed is an alias.
    removeAliases,
    ...stage('beforeTidying'),
    // Once no construct needs them, and while the counts tell of one value.
    deadStores,
    // After all that relies on the counts of a part.
    joinVariables,
    // It moves statements between blocks, so it follows all that matches their shape and precedes all that looks at scopes.
    tidy,
    ...stage('afterTidying'),
  ];
}

/** A pass could not go on with a method. */
class PassError extends Error {
  constructor(pass: string, cause: unknown) {
    super(`${pass}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/** The passes in order. Each body runs only those that its features call for. */
class Pipeline {
  private readonly passes: readonly Pass[];
  /** By a body's features: for each position, the first pass from there on that can match. */
  private readonly routes = new Map<number, readonly number[]>();

  constructor(passes: readonly Pass[]) {
    // Copies with the same fields keep the property reads in `run` monomorphic, and so fast.
    this.passes = passes.map(({ name, needs, run }) => ({ name, needs, run }));
  }

  run(body: Body, context: Context): Body {
    const { passes } = this;
    const { afterPass } = context;
    let { features } = body;
    let route = this.routeFor(features);
    let index = route[0];
    try {
      for (; index >= 0; index = route[index + 1]) {
        passes[index].run(body, context);
        afterPass?.(passes[index].name, body);
        if (body.features === features) continue;
        ({ features } = body);
        route = this.routeFor(features);
      }
    } catch (error) {
      throw error instanceof PassError || error instanceof WrongInstances ? error : new PassError(passes[index].name, error);
    }
    return body;
  }

  /** Runs one pass at a time on all the bodies that need it. Returns those on which no pass failed. */
  runTogether(bodies: readonly Body[], context: Context): Body[] {
    const { passes } = this;
    const { afterPass } = context;
    const done: Body[] = [];
    const queues = new Array<Body[] | undefined>(passes.length);
    const sendOn = (body: Body, from: number): void => {
      const index = this.routeFor(body.features)[from];
      const queue = index < 0 ? done : queues[index];
      if (queue === undefined) queues[index] = [body];
      else queue.push(body);
    };
    for (let i = 0; i < bodies.length; i++) sendOn(bodies[i], 0);
    for (let index = 0, count = passes.length; index < count; index++) {
      const queue = queues[index];
      if (queue === undefined) continue;
      const { name, run } = passes[index];
      for (let i = 0, length = queue.length; i < length; i++) {
        const body = queue[i];
        try {
          run(body, context);
          afterPass?.(name, body);
        } catch {
          continue;
        }
        sendOn(body, index + 1);
      }
    }
    return done;
  }

  private routeFor(features: number): readonly number[] {
    return this.routes.get(features) ?? this.addRoute(features);
  }

  private addRoute(features: number): readonly number[] {
    const { passes } = this;
    const route = new Array<number>(passes.length + 1).fill(-1);
    for (let i = passes.length - 1; i >= 0; i--) route[i] = canMatch(passes[i], features) ? i : route[i + 1];
    this.routes.set(features, route);
    return route;
  }
}

const FINISHING = new Pipeline([declareVariables]);

const pipelines = new WeakMap<Context, Pipeline>();

function pipelineOf(context: Context): Pipeline {
  let pipeline = pipelines.get(context);
  if (pipeline === undefined) {
    pipeline = pipelineFor(passTable(context), context);
    pipelines.set(context, pipeline);
  }
  return pipeline;
}

/** Takes an imported body to structured code, short of declaring and naming its variables. */
export function raiseImported(body: Body, context: Context): Body {
  context.afterPass?.('import', body);
  return pipelineOf(context).run(body, context);
}

function raiseUnchecked(method: Method, context: Context): Body {
  context.beforeImport?.();
  return raiseImported(importFlat(method, context), context);
}

/** Declares and names the variables of a body and of the lambdas in it. */
export function finishBody(body: Body, context: Context): Body {
  FINISHING.run(body, context);
  if (context.hasMovedBlocks) restoreOffsets(body.root);
  return body;
}

export function raiseMethod(method: Method, context: Context): Body {
  try {
    return finishBody(raiseUnchecked(method, context), context);
  } catch (error) {
    if (!(error instanceof WrongInstances)) throw error;
    context.keepsClosuresLowered.add(method);
    return finishBody(raiseUnchecked(method, context), context);
  }
}

/**
 * Raises a body for a caller that will change it before `finishBody`. If only finishing shows whether its closures can be raised, a
 * throwaway copy is raised and finished first.
 */
export function raiseBody(method: Method, context: Context): Body {
  try {
    const body = raiseUnchecked(method, context);
    if (!mayGetWrongInstances(body)) return body;
  } catch (error) {
    if (!(error instanceof WrongInstances)) throw error;
  }
  raiseMethod(method, context);
  return raiseUnchecked(method, context);
}

/** Goes on to the next item where `act` throws. */
function forEachThatWorks<T>(items: readonly T[], act: (item: T) => void): void {
  for (let i = 0, count = items.length; i < count; i++) {
    try {
      act(items[i]);
    } catch {}
  }
}

/**
 * Gives what `raiseMethod` would for each method, or `raiseBody` for those that `staysUnfinished`. Each step is done for all methods
 * before the next, which is quicker, since its code then stays in the processor's cache. A method that fails, or needs a second
 * try, is left out for the caller to raise alone.
 */
export function raiseTogether(methods: readonly Method[], context: Context, staysUnfinished: (method: Method) => boolean): Body[] {
  const imported: Body[] = [];
  forEachThatWorks(methods, (method) => {
    context.beforeImport?.();
    const body = importFlat(method, context);
    context.afterPass?.('import', body);
    imported.push(body);
  });
  const raised: Body[] = [];
  forEachThatWorks(pipelineOf(context).runTogether(imported, context), (body) => {
    if (!staysUnfinished(body.method)) raised.push(finishBody(body, context));
    else if (!mayGetWrongInstances(body)) raised.push(body);
  });
  return raised;
}
