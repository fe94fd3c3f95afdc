import { Binder } from '../csharp/binder.ts';
import type { Body } from '../ir/body.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Settings } from './settings.ts';

/** What all work on one assembly shares, on one thread. */
export class Context {
  readonly system: TypeSystem;
  readonly settings: Settings;
  readonly binder: Binder;
  readonly isDebugBuild: boolean;
  /** For dumps, timing and invariant checks. */
  afterPass: ((pass: string, body: Body) => void) | null = null;

  constructor(system: TypeSystem, settings: Settings) {
    this.system = system;
    this.settings = settings;
    this.binder = new Binder(system, settings.version);
    this.isDebugBuild = system.main.isDebugBuild;
  }
}
