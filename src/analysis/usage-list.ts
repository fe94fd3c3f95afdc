import { documentationId } from '../symbols/doc-ids.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { Site, Usage, UsageKind } from './answers.ts';
import { authorOf } from './authors.ts';
import { type Declared, describe, holderOf } from './describe.ts';

/** The usages found in one module: one for each user, kind and target. */
export class UsageList {
  readonly module: Module;
  private readonly found = new Map<string, Usage & { readonly sites: Site[] }>();
  private readonly ids = new Map<Declared, string>();

  constructor(module: Module) {
    this.module = module;
  }

  get usages(): Usage[] {
    return [...this.found.values()];
  }

  /** Whether a symbol as this module sees it is `target`, which may have come from another input or another build of a reference. */
  isSame(symbol: Declared | null | undefined, target: Declared): boolean {
    if (!symbol || symbol.name !== target.name) return false;
    if (symbol === target) return true;
    // Many assemblies have their own copy of an internal type.
    const isOwn = (declared: Declared): boolean => !declared.isMissing && declared.module.name === this.module.name;
    return isOwn(symbol) === isOwn(target) && this.idOf(symbol) === this.idOf(target);
  }

  /** `holder` is the token of a declaration, or with an offset that of the method whose body has the use. */
  add(usage: UsageKind, target: Declared, holder: number, offset = -1): void {
    const symbol = holderOf(this.module, holder);
    const user = symbol && authorOf(symbol);
    if (!user || (user === target && user instanceof TypeDef && usage === 'signature')) return;
    const key = `${user.token} ${usage} ${this.idOf(target)}`;
    const entry = this.found.get(key) ?? { ...describe(user), usage, target: this.idOf(target), sites: [] };
    if (offset >= 0) entry.sites.push({ method: holder, offset });
    this.found.set(key, entry);
  }

  addInResource(usage: UsageKind, target: Declared, user: Declared, resource: string): void {
    const id = this.idOf(target);
    this.found.set(`${resource} ${usage} ${id}`, { ...describe(user), usage, target: id, sites: [], resource });
  }

  private idOf(symbol: Declared): string {
    const id = this.ids.get(symbol) ?? documentationId(symbol);
    this.ids.set(symbol, id);
    return id;
  }
}
