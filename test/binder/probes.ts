import { Binder } from '../../src/csharp/binder.ts';
import { parseLanguageVersion } from '../../src/csharp/language.ts';
import { Operand } from '../../src/csharp/operand.ts';
import { InstructionReader } from '../../src/metadata/method-body.ts';
import { OperandKind } from '../../src/metadata/opcodes.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import type { Method } from '../../src/symbols/members.ts';
import { CompileError, compile } from '../support/compiler.ts';
import { ALL_EXPRESSIONS, ALL_TYPES, PRELUDE, PROBE_CLASS } from './vocabulary.ts';

/** One statement, put both to the compiler and to the binder. */
export interface Probe {
  /** Each a type, which stands for a variable of it, or one of the vocabulary's expressions. */
  operands: string[];
  statement(texts: string[]): string;
  declarations?: string;
  /** What the compiler did, from the methods that the statement refers to. */
  observe(calls: Method[]): string;
  /** Null for an error. */
  predict(world, operands: Operand[]): string | null;
}

/** Errors that come after binding, and so say nothing about it. */
const LATE_ERRORS = /CS(0020|0031|0123|0220|0221|0306|0463|0834|1989|8347|8350|8352|8640|9203|9244)\b/;

export function callsIn(method: Method): Method[] {
  const calls = [];
  for (const reader = new InstructionReader(method.readBody().code); reader.next(); ) {
    if (reader.kind === OperandKind.Method) calls.push(method.module.method(reader.operand, method.owner.args, method.typeArguments));
  }
  return calls;
}

function probeMethod({ operands, statement }: Probe, index: number): string {
  const parameters = operands.flatMap((text, i) => (text in ALL_EXPRESSIONS ? [] : [`${text} v${i}`]));
  return `static void P${index}(${parameters}) { ${statement(operands.map((text, i) => (text in ALL_EXPRESSIONS ? text : `v${i}`)))}; }`;
}

function worldOf(path: string, version: string) {
  const system = openTypeSystem(path);
  const probes = system.main.topLevelTypes.find((def) => def.name === 'Probes');
  const types = probes.methodsNamed('Types')[0].parameterTypes;
  const world = {
    probes,
    binder: new Binder(system, parseLanguageVersion(version)),
    site: { currentType: probes, extensionScopes: () => [['']] },
    type: (text) => types[ALL_TYPES.indexOf(text)],
    named: (name) => system.main.findType('', name).type,
    operand: (text) => ALL_EXPRESSIONS[text]?.(world) ?? new Operand(world.type(text)),
  };
  return world;
}

/** Compiles one member a line, leaving out those that are errors until the rest pass. */
export async function compileMembers(members: string[], declarations = '', version = '14') {
  const head = `${PRELUDE}\n${declarations}\n${PROBE_CLASS} {\nstatic void Types(${ALL_TYPES.map((type, i) => `${type} p${i}`)}) { }\n`;
  const firstLine = head.split('\n').length;
  const errors = new Map<number, string>();
  for (;;) {
    const source = `${head}${members.map((member, i) => (errors.has(i) ? '' : member)).join('\n')}\n}`;
    try {
      return { errors, world: worldOf(await compile(source, { optimize: false, flags: [`-langversion:${version}`] }), version) };
    } catch (error) {
      const known = errors.size;
      for (const [message, line] of error instanceof CompileError ? error.message.matchAll(/\((\d+),\d+\): error .*/g) : []) {
        if (Number(line) < firstLine) throw new Error(message);
        errors.set(Number(line) - firstLine, message);
      }
      if (errors.size === known) throw error;
    }
  }
}

export async function compareWithCompiler(probes: Probe[], version = '14'): Promise<{ disagreements: string[]; accepted: number }> {
  const { errors, world } = await compileMembers(
    probes.map(probeMethod),
    probes.map((probe) => probe.declarations ?? '').join(''),
    version,
  );
  const disagreements = probes.flatMap((probe, i) => {
    if (LATE_ERRORS.test(errors.get(i) ?? '')) return [];
    const actual = errors.has(i) ? null : probe.observe(callsIn(world.probes.methodsNamed(`P${i}`)[0]));
    const predicted = probe.predict(world, probe.operands.map(world.operand));
    return actual === predicted
      ? []
      : [`${probe.declarations ?? ''} ${probeMethod(probe, i)} compiler: ${actual ?? errors.get(i)}; binder: ${predicted}`];
  });
  return { disagreements, accepted: probes.length - errors.size };
}
