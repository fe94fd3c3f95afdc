import { Engine } from './engine.ts';
import { styleOf } from './style.ts';

const twins = new WeakMap<Engine, Map<string, Engine>>();

/** An engine for the same assembly, references and names that prints the lowered view, simplified code, or both. */
export function twinOf(engine: Engine, lowered: boolean, simplify: boolean): Engine {
  if (!lowered && !simplify) return engine;
  const known = twins.get(engine) ?? new Map<string, Engine>();
  const key = `${lowered} ${simplify}`;
  const { system, style } = engine;
  const twin = known.get(key) ?? new Engine(system.main.file, system.resolver, { ...styleOf({ lowered, simplify }), naming: style.naming });
  twins.set(engine, known.set(key, twin));
  return twin;
}
