// Two versions of an assembly. Fingerprints tell what may have changed, and only that is decompiled and compared as C#.

import { BadImageError, decodeUtf8 } from '../metadata/blob.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { Change } from './answers.ts';
import { breakingByAddition, breakingByChange, breakingByForwarders, breakingByRemoval } from './breaking.ts';
import { type Declared, displayName, kindOf, symbolAt, typeOf } from './describe.ts';
import { hidesChangedCall } from './diff-calls.ts';
import { ASSEMBLY_ID, type DiffUnits, diffUnits, unitId } from './diff-units.ts';
import type { Excerpt, ExcerptWork } from './excerpts.ts';
import { Fingerprinter } from './fingerprints.ts';
import { homeDifferences, isSameBytes, resourceDifferences } from './manifests.ts';
import { prove } from './prover/prover.ts';
import { diffLines } from './verdicts.ts';

const CONTEXT_LINES = 3;
const FIELD_STORE = /^sts?fld .*/gm;
/** In the text of a field, property or event: a value after its name or its accessors. */
const INITIALIZER = /^(?:[^\s[][^\n=]*|\}) =(?: |$)/m;
const MAX_TEXT_RESOURCE_BYTES = 1 << 20;

/** The ids of the types that have a visible change of each kind. */
interface ChangedTypes {
  readonly storage: ReadonlySet<string>;
  readonly initializers: ReadonlySet<string>;
}

/** One version, and the texts of it that are known so far. */
export class Version {
  readonly module: Module;
  readonly prints: Fingerprinter;
  readonly units: DiffUnits;
  readonly texts = new Map<number, string>();

  constructor(module: Module, api: boolean) {
    this.module = module;
    try {
      this.prints = new Fingerprinter(module, !api);
      this.units = diffUnits(this.prints, api);
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      throw new BadImageError(`${module.file.path} is damaged, so it cannot be compared: ${error.message}`);
    }
  }

  tokensOf(id: string): number[] {
    return id === ASSEMBLY_ID ? [this.module.assembly.token] : (this.units.get(id)?.symbols.map(({ token }) => token) ?? []);
  }

  textOf(id: string): string {
    return this.tokensOf(id)
      .map((token) => this.texts.get(token) ?? '')
      .sort()
      .join('');
  }

  declarationOf(id: string): string {
    return this.units.get(id)?.declarations.join('') ?? '';
  }

  ilOf(id: string): string {
    return (this.units.get(id)?.bodies ?? []).map((name) => `${name}\n${this.prints.methods.get(name)?.text}`).join('');
  }

  /** This version of the type that declares a symbol of the other. */
  homeOf({ declaring }: Declared): TypeDef | null {
    const home = declaring && this.units.get(unitId(declaring))?.symbols[0];
    return home instanceof TypeDef ? home : null;
  }
}

/** Fields that came or went are changes of their own. */
function withSharedFields(text: string, other: string): string {
  const theirs = new Set(other.match(/^field \S+/gm));
  return text.replace(/^(field \S+).*\n/gm, (line, start: string) => (theirs.has(start) || line.includes('#') ? line : ''));
}

function layoutIn(declaration: string): string {
  return declaration.match(/^field .*\n/gm)?.join('') ?? '';
}

/** Whether the fields that both constructors set are set in the same order. */
function storesInSameOrder(before: string, after: string): boolean {
  const [ours, theirs] = [before, after].map((il) => new Set(il.match(FIELD_STORE)));
  return [...ours].filter((store) => theirs.has(store)).join() === [...theirs].filter((store) => ours.has(store)).join();
}

export function changeOf(
  subject: Pick<Change, 'change' | 'kind' | 'name' | 'id' | 'assembly'>,
  details: Partial<Change> & Pick<Change, 'language' | 'before' | 'after'>,
): Change {
  // A side without lines starts at 0.
  const diff = diffLines(details.before, details.after, CONTEXT_LINES).map((line) =>
    line[0] === '@' ? line.replace(/(?<=[-+])1,0/, '0,0') : line,
  );
  return { ...subject, oldToken: 0, newToken: 0, breaking: [], ...details, diff };
}

/** Ask it for `work` on each version and give back the excerpts, until it wants none. */
export class Comparison {
  readonly versions: readonly [old: Version, fresh: Version];
  recompiled = 0;
  private readonly api: boolean;
  private readonly suspects = new Set<string>();

  constructor(old: Module, fresh: Module, api: boolean) {
    const [before, after] = [new Version(old, api), new Version(fresh, api)];
    this.versions = [before, after];
    this.api = api;
    if (!api) this.addManifests();
    const isUntouched = (id: string): boolean =>
      before.units.get(id)?.annotations === after.units.get(id)?.annotations &&
      before.declarationOf(id) === after.declarationOf(id) &&
      before.ilOf(id) === after.ilOf(id);
    for (const [version, other] of [this.versions, [after, before]]) {
      for (const [id, unit] of version.units) {
        const [counterpart, [symbol]] = [other.units.get(id), unit.symbols];
        // What is inside a type that came or went is shown with it.
        if (counterpart ? !isUntouched(id) : symbol.declaring === null || other.homeOf(symbol) !== null) this.suspects.add(id);
      }
    }
  }

  /** Constructors go first, since each gives the text of all the members that it initializes. */
  work(version: Version): ExcerptWork[] {
    const lacking = [...this.suspects].flatMap((id) => {
      const isWhole = this.versions.some(({ units }) => !units.has(id));
      const tokens = version.tokensOf(id).filter((token) => !version.texts.has(token));
      return tokens.map((token) => ({ kind: 'declaration' as const, token, isWhole, api: this.api, isStorage: /^[FPE]:/.test(id) }));
    });
    const first = this.api ? [] : lacking.filter(({ isStorage }) => !isStorage);
    return (first.length > 0 ? first : lacking).map(({ isStorage, ...work }) => work);
  }

  accept(version: Version, excerpts: readonly Excerpt[]): void {
    for (const { token, text } of excerpts) {
      const symbol = symbolAt(version.module, token);
      version.texts.set(token, text);
      if (symbol && version.units.has(unitId(symbol))) this.suspects.add(unitId(symbol));
    }
  }

  changes(): Change[] {
    const shown = [...this.suspects].flatMap((id) => this.visibleChange(id) ?? []);
    const ids = new Set(shown.map(({ id }) => id));
    const typesWith = (isWanted: (change: Change) => boolean): Set<string> =>
      new Set(shown.filter(isWanted).flatMap(({ id }) => this.typesAffectedBy(id)));
    const changedTypes = {
      storage: typesWith(({ id }) => /^[TFPE]:/.test(id)),
      initializers: typesWith(({ id, before, after }) => /^[FPE]:/.test(id) && INITIALIZER.test(`${before}${after}`)),
    };
    const hidden = this.api ? [] : [...this.suspects].flatMap((id) => this.hiddenChange(id, ids.has(id), changedTypes) ?? []);
    const changes = [...shown, ...hidden];
    const keyOf = ({ id }: Change): string => (id === ASSEMBLY_ID ? '' : id.slice(2).replaceAll('.', ' '));
    return changes.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : keyOf(a) > keyOf(b) ? 1 : 0));
  }

  /** The content of a resource is a change of its own. */
  private addManifests(): void {
    const [old, fresh] = this.versions;
    const [ours, theirs] = this.versions.map(({ module }) => new Map(module.file.resources().map((entry) => [entry.name, entry])));
    const isJudged = (name: string): boolean =>
      [ours, theirs].some((all) => all.get(name)?.bytes === null) ||
      (ours.has(name) && theirs.has(name) && ours.get(name)?.isPublic !== theirs.get(name)?.isPublic);
    for (const lines of [homeDifferences(old.module, fresh.module), resourceDifferences(old.module, fresh.module, isJudged)]) {
      this.versions.forEach(({ units }, side) => {
        for (const line of lines[side]) units.get(ASSEMBLY_ID)?.declarations.push(`${line}\n`);
      });
    }
  }

  private symbolsOf(id: string): (Declared | undefined)[] {
    return this.versions.map(({ units }) => units.get(id)?.symbols[0]);
  }

  private typesAffectedBy(id: string): string[] {
    return this.symbolsOf(id).flatMap((symbol) => (symbol ? unitId(typeOf(symbol)) : []));
  }

  private changeTo(id: string, details: Parameters<typeof changeOf>[1]): Change {
    const [was, is] = this.symbolsOf(id);
    const symbol = is ?? was;
    const assembly = this.versions[1].module.name;
    const change = !symbol || (was && is) ? 'changed' : was ? 'removed' : 'added';
    const subject = {
      change,
      kind: symbol ? kindOf(symbol) : 'assembly',
      name: symbol ? displayName(symbol) : assembly,
      id,
      assembly,
    } as const;
    return changeOf(subject, { oldToken: was?.token ?? 0, newToken: is?.token ?? 0, ...details });
  }

  private visibleChange(id: string): Change | null {
    const [was, is] = this.symbolsOf(id);
    const breaking = this.api ? this.breaking(was, is) : [];
    const [before, after] = this.versions.map((version) => version.textOf(id));
    return before !== after || breaking.length > 0 ? this.changeTo(id, { breaking, language: 'csharp', before, after }) : null;
  }

  /** Equal C# is no proof: an omitted argument, a layout or generated code can change behind it. */
  private hiddenChange(id: string, isShown: boolean, changedTypes: ChangedTypes): Change | null {
    const [old, fresh] = this.versions;
    const [was, is] = this.symbolsOf(id);
    const symbol = is ?? was;
    const [oldIl, newIl] = [old.ilOf(id), fresh.ilOf(id)];
    const [oldDeclaration, newDeclaration] = [old.declarationOf(id), fresh.declarationOf(id)];
    const [before, after] = [withSharedFields(oldDeclaration, newDeclaration), withSharedFields(newDeclaration, oldDeclaration)];
    if (isShown) {
      if (symbol && !(was instanceof TypeDef && is instanceof TypeDef)) {
        const [ours, theirs] = this.versions.map((version) => ({ module: version.module, text: version.textOf(id), il: version.ilOf(id) }));
        return hidesChangedCall(ours, theirs) ? this.changeTo(id, { language: 'il', before: oldIl, after: newIl }) : null;
      }
      // The text of a type or the assembly is only a header, which shows neither a layout nor code.
      const [ours, theirs] = [layoutIn(before) + oldIl, layoutIn(after) + newIl];
      return ours === theirs ? null : this.changeTo(id, { language: 'il', before: ours, after: theirs });
    }
    // A constructor holds the initializers of its type, and what a record is given follows from the fields.
    const [home, isUnwritten] = [symbol ? unitId(typeOf(symbol)) : '', old.textOf(id) === ''];
    const isConstructor = symbol !== undefined && kindOf(symbol) === 'constructor';
    const holdsInitializers = isConstructor && changedTypes.initializers.has(home) && storesInSameOrder(oldIl, newIl);
    const isGivenToRecord = isUnwritten && symbol?.name !== '.cctor' && changedTypes.storage.has(home);
    if (isGivenToRecord || (holdsInitializers && (isUnwritten || before === after))) return null;
    if (before !== after) return this.changeTo(id, { language: 'il', before: before + oldIl, after: after + newIl });
    if (oldIl === newIl) return null;
    if (!this.isEquivalent(id)) return this.changeTo(id, { language: 'il', before: oldIl, after: newIl });
    this.recompiled++;
    return null;
  }

  private isEquivalent(id: string): boolean {
    const [old, fresh] = this.versions;
    const names = new Set(this.versions.flatMap(({ units }) => units.get(id)?.bodies ?? []));
    const isSame = (name: string): boolean => old.prints.methods.get(name)?.text === fresh.prints.methods.get(name)?.text;
    return [...names].every((name) => isSame(name) || prove(old.prints, fresh.prints, name).outcome === 'equivalent');
  }

  private breaking(was: Declared | undefined, is: Declared | undefined): string[] {
    const [old, fresh] = this.versions;
    if (was) return is ? breakingByChange(was, is) : breakingByRemoval(was, fresh.homeOf(was), fresh.module);
    return is ? breakingByAddition(is, old.homeOf(is)) : breakingByForwarders(old.module, fresh.module);
  }
}

function resourceText(bytes: Uint8Array | undefined): string {
  if (bytes === undefined) return '';
  const text = bytes.length > MAX_TEXT_RESOURCE_BYTES || bytes.includes(0) ? `(${bytes.length} bytes)` : decodeUtf8(bytes, 0, bytes.length);
  return `${text.replaceAll('\r\n', '\n').replace(/\n$/, '')}\n`;
}

/** Takes each version's resources by name. `xamlOf` gives the two texts of one that is BAML. */
export function resourceChanges(
  assembly: string,
  old: ReadonlyMap<string, Uint8Array>,
  fresh: ReadonlyMap<string, Uint8Array>,
  xamlOf: (name: string) => (string | null | undefined)[],
): Change[] {
  return [...new Set([...old.keys(), ...fresh.keys()])].sort().flatMap((name) => {
    const [was, is] = [old.get(name), fresh.get(name)];
    if (was && is && isSameBytes(was, is)) return [];
    const change = !was ? 'added' : !is ? 'removed' : 'changed';
    const xaml = xamlOf(name);
    // BAML also holds what XAML does not show, such as converters and the versions of assemblies, so it has still changed.
    const [before, after] = xaml[0] === xaml[1] ? [] : xaml;
    return changeOf(
      { change, kind: 'resource', name, id: name, assembly },
      { language: 'text', before: before ?? resourceText(was), after: after ?? resourceText(is) },
    );
  });
}
