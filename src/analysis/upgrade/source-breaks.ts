// What still links against the new version of a library, and yet no longer compiles or means the same.

import { requiredAfter, requiredNames } from '../../compiler/required-members.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Table } from '../../metadata/schema.ts';
import { importedNamespaces } from '../../metadata/source-lines.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { UpgradeBreak } from '../answers.ts';
import { type Break, breaksOf, Concern } from '../breaking.ts';
import { experimentChange } from '../breaking-attributes.ts';
import { type Declared, displayName, kindOf } from '../describe.ts';
import { type Fault, spotOf } from '../linking/faults.ts';
import { chainOf, slotOf } from '../linking/inheritance.ts';
import { mismatchOf, shapeOf } from '../linking/signatures.ts';
import { findUses, Role, type Spot, type Use } from '../linking/uses.ts';
import { isVisible } from '../outline.ts';
import { forEachRow } from '../scanning.ts';
import { changedConstants, literalsIn, spotsWithValue } from './constants.ts';
import type { Side } from './side.ts';

export type Breakage = Omit<UpgradeBreak, 'places'>;

const WHEN: Readonly<Partial<Record<Concern, UpgradeBreak['when']>>> = {
  [Concern.Source]: 'build',
  [Concern.Running]: 'run',
  [Concern.Spelling]: 'maybe',
  [Concern.Writers]: 'build',
};
const WRITES = [Opcode.Stfld, Opcode.Stsfld];

function unitOf(symbol: Declared): Declared {
  return (symbol instanceof Method ? symbol.association : null) ?? symbol;
}

function twinOf(def: TypeDef, library: readonly Module[]): TypeDef | null {
  if (def.declaring)
    return twinOf(def.declaring, library)?.nestedTypes.find(({ metadataName }) => metadataName === def.metadataName) ?? null;
  return library.map((module) => module.findType(def.namespace, def.metadataName)).find(Boolean) ?? null;
}

/** A namespace exists if any type is within it, however deep. */
function namespacesOf(modules: readonly Module[]): Set<string> {
  const names = modules.flatMap(({ namespaces }) => [...namespaces.keys()]);
  return new Set(names.flatMap((name) => name.split('.').map((_, i, parts) => parts.slice(0, i + 1).join('.'))));
}

/** Of one of the application's own assemblies, which is read on both sides. */
export class SourceBreaks {
  private readonly found: Fault<Breakage>[] = [];
  private readonly old: Side;
  private readonly fresh: Side;
  private readonly before: Module;
  private readonly after: Module;
  private readonly uses = new Map<number, Use[]>();
  private readonly mentions = new Map<Declared, Use[]>();

  constructor(old: Side, fresh: Side, index: number) {
    [this.old, this.fresh] = [old, fresh];
    [this.before, this.after] = [old.users[index], fresh.users[index]];
    for (const use of findUses(this.before, () => true)) if (!this.uses.get(use.token)?.push(use)) this.uses.set(use.token, [use]);
    for (const [token, uses] of this.uses) {
      const target = old.linker(this.before).targetOf(token);
      if (target) this.mentions.set(target, uses);
    }
  }

  find(): Fault<Breakage>[] {
    for (const [token, uses] of this.uses) {
      const [was, is] = [this.old.linker(this.before).targetOf(token), this.fresh.linker(this.after).targetOf(token)];
      if (was && is && this.old.library.includes(was.module)) this.inUses(was, is, uses);
    }
    forEachRow(this.before, Table.MethodDef, (row) => this.inOverride(this.before.methodDef(row), this.after.methodDef(row)));
    this.inConstants();
    this.inImports();
    return this.found;
  }

  private add(when: Breakage['when'], symbol: Declared, reason: string, spots: readonly Spot[]): void {
    const finding = { when, kind: kindOf(symbol), name: displayName(symbol), assembly: symbol.module.name, reason };
    for (const spot of spots) this.found.push({ finding, spot });
  }

  private inUses(was: Declared, is: Declared, uses: readonly Use[]): void {
    const concerned = ({ concern, parent }: Break): readonly Use[] => {
      if (parent?.def && !this.mentions.has(parent.def)) return [];
      if (concern === Concern.Writers) return uses.filter(({ opcode }) => WRITES.includes(opcode));
      // The compiler objects only to what the source names.
      return concern === Concern.Source ? uses.filter(({ role, offset }) => role !== Role.Signature || offset < 0) : uses;
    };
    for (const found of kindOf(unitOf(was)) === kindOf(unitOf(is)) || was instanceof TypeDef ? breaksOf(unitOf(was), unitOf(is)) : []) {
      const when = WHEN[found.concern];
      if (when) this.add(when, unitOf(was), found.reason, concerned(found));
    }
    const experiment = was instanceof TypeDef && experimentChange(was.module.assembly, is.module.assembly);
    if (experiment) this.add('build', was, experiment, uses);
    if (!(is instanceof Method) || !is.isConstructor || !was.declaring) return;
    const [known, creations] = [requiredNames(was.declaring), uses.filter(({ opcode }) => opcode === Opcode.Newobj)];
    for (const name of requiredAfter(is).filter((other) => !known.includes(other))) {
      const isNew = chainOf(was.declaring.type).every(({ def }) => def?.membersNamed(name).length === 0);
      this.add(isNew ? 'build' : 'maybe', was.declaring, `${name} must now be set`, creations);
    }
  }

  /** The runtime takes an override of nothing for a new method, and so never calls it. */
  private inOverride(before: Method, after: Method): void {
    const slot = before.isOverride ? slotOf(before) : undefined;
    if (slot === undefined || !this.old.library.includes(slot.module)) return;
    const kept = slotOf(after);
    if (kept) {
      for (const { concern, reason } of breaksOf(slot.definition, kept.definition))
        if (concern === Concern.Source && reason.startsWith('parameter')) this.add('build', slot.definition, reason, [spotOf(before)]);
      return;
    }
    const namesakes = chainOf(after.owner.baseType).flatMap(
      (base) => base.def?.methodsNamed(after.name).map((other) => base.member(other)) ?? [],
    );
    const isFixed = namesakes.length > 0 && !namesakes.some(({ isVirtual }) => isVirtual);
    const reason = isFixed ? 'it is no longer virtual' : mismatchOf(shapeOf(after), namesakes);
    this.add('run', slot.definition, `${reason}; the override is no longer called`, [spotOf(before)]);
  }

  private inConstants(): void {
    const defs = this.old.library
      .flatMap(({ allTypes }) => allTypes)
      .filter((def) => isVisible(def) && (!def.isEnum || this.mentions.has(def)));
    const changed = defs.flatMap((def) => {
      const twin = twinOf(def, this.fresh.library);
      return twin === null && def.isEnum ? [] : changedConstants(def, twin);
    });
    const literals = changed.length === 0 ? [] : literalsIn(this.before);
    for (const { field, reason } of changed)
      this.add('maybe', field, reason, spotsWithValue(field, literals, this.mentions.get(field.declaring) ?? []));
  }

  /** A `using` of a namespace that is gone is an error, even if nothing in it is used. Only a PDB tells of it. */
  private inImports(): void {
    const pdb = this.before.symbols.pdb?.metadata;
    const kept = namespacesOf([...this.fresh.library, ...this.fresh.users, ...this.after.system.directReferences]);
    const gone = new Set([...namespacesOf(this.old.library)].filter((name) => !kept.has(name) && !/^(System|Microsoft)\b/.test(name)));
    if (pdb === undefined || gone.size === 0) return;
    const told = new Set<string>();
    forEachRow(this.before, Table.MethodDef, (row, token) => {
      const { outermost } = this.before.methodDef(row).declaring;
      for (const name of importedNamespaces(pdb, token)) {
        if (!gone.has(name) || told.has(`${name} ${outermost.token}`)) continue;
        told.add(`${name} ${outermost.token}`);
        const finding: Breakage = {
          when: 'build',
          kind: 'namespace',
          name,
          assembly: this.old.library[0].name,
          reason: 'it is gone, and a using names it',
        };
        this.found.push({ finding, spot: spotOf(outermost) });
      }
    });
  }
}
