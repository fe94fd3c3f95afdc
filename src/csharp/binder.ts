import type { TypeSystem } from '../symbols/type-system.ts';
import type { LanguageVersion } from './language.ts';

/** Answers what the compiler would bind an expression to, for one language version and set of references. */
export class Binder {
  readonly system: TypeSystem;
  readonly version: LanguageVersion;

  constructor(system: TypeSystem, version: LanguageVersion) {
    this.system = system;
    this.version = version;
  }
}
