import { Engine } from './engine.ts';
import { styleOf } from './style.ts';

const twins = new WeakMap<Engine, Engine>();

/** An engine for the same assembly and references that prints every construct as the compiler lowered it. */
export function loweredOf(engine: Engine): Engine {
  const twin =
    twins.get(engine) ??
    new Engine(engine.system.main.file, engine.system.resolver, { ...styleOf({ lowered: true }), naming: engine.style.naming });
  twins.set(engine, twin);
  return twin;
}
