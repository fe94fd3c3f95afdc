import { type Body, Feature } from '../ir/body.ts';
import { importBody } from '../ir/import/index.ts';
import type { Method } from '../symbols/members.ts';
import { closures } from './closures/index.ts';
import type { Context } from './context.ts';
import { creation } from './creation/index.ts';
import { conditionalReturn, conditionalValue, keptValue, shortCircuit } from './flow/conditions.ts';
import { simplifyJumps } from './flow/jumps.ts';
import { returnTemporary } from './flow/returns.ts';
import { structure } from './flow/structurer.ts';
import { tidy } from './flow/tidy.ts';
import { topTestedLoops } from './flow/top-tested-loops.ts';
import { operators } from './operators/index.ts';
import type { Family, Pass } from './pass.ts';
import { patterns } from './patterns/index.ts';
import { expressionPass, isEnabled, statementPass } from './rule-runner.ts';
import type { Settings } from './settings.ts';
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

/** Within a stage, passes run and rules are tried in this order; the general rules come after them all. */
const FAMILIES: readonly Family[] = [stateMachines, closures, trees, statements, creation, operators, patterns];

/** Every pass from imported IL to structured code, in order. */
function passTable(settings: Settings): Pass[] {
  const stage = <K extends keyof Family>(key: K): NonNullable<Family[K]>[number][] =>
    FAMILIES.flatMap((family): NonNullable<Family[K]>[number][] => [...(family[key] ?? [])]);
  const rules = [
    ...stage('statementRules'),
    inlineTemporary,
    defaultReceiver,
    keptValue,
    conditionalValue,
    shortCircuit,
    conditionalReturn,
  ];
  return (
    [
      simplifyJumps,
      ...stage('onImported'),
      splitVariables,
      debugConditions,
      returnTemporary,
      classifySlots,
      removeCopies,
      ...stage('beforeFolding'),
      statementPass('fold flat', Feature.None, false, rules, settings),
      ...stage('beforeStructuring'),
      simplifyJumps,
      structure,
      statementPass('fold structured', Feature.Branch | Feature.Catch | Feature.Finally | Feature.Pinned, true, rules, settings),
      expressionPass('fold expressions', stage('expressionRules'), settings),
      ...stage('afterRules'),
      removeAliases,
      ...stage('beforeTidying'),
      joinVariables,
      tidy,
      ...stage('afterTidying'),
    ]
      .filter((pass) => isEnabled(pass, settings))
      // One shape for all keeps the driver's loop monomorphic.
      .map(({ name, needs, run }) => ({ name, needs, run }))
  );
}

const FINISHING: readonly Pass[] = [declareVariables, topTestedLoops];

const tables = new WeakMap<Settings, readonly Pass[]>();

/** A pass could not go on with a method. */
export class PassError extends Error {
  constructor(pass: string, cause: unknown) {
    super(`${pass}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

function run(passes: readonly Pass[], body: Body, context: Context): Body {
  let index = 0;
  try {
    for (; index < passes.length; index++) {
      const { needs } = passes[index];
      if (needs !== Feature.None && (needs & body.features) === 0) continue;
      passes[index].run(body, context);
      context.afterPass?.(passes[index].name, body);
    }
  } catch (error) {
    throw error instanceof PassError ? error : new PassError(passes[index].name, error);
  }
  return body;
}

/** Takes an imported body to structured code, short of declaring and naming its variables. */
export function raiseImported(body: Body, context: Context): Body {
  let passes = tables.get(context.settings);
  if (passes === undefined) {
    passes = passTable(context.settings);
    tables.set(context.settings, passes);
  }
  context.afterPass?.('import', body);
  return run(passes, body, context);
}

export function raiseBody(method: Method, context: Context): Body {
  context.beforeImport?.();
  return raiseImported(importBody(method), context);
}

/** Declares and names the variables of a body and of the lambdas in it. */
export function finishBody(body: Body, context: Context): Body {
  return run(FINISHING, body, context);
}

export function raiseMethod(method: Method, context: Context): Body {
  return finishBody(raiseBody(method, context), context);
}
