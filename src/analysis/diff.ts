// Two versions of an assembly. Fingerprints tell what may have changed, and only that is decompiled and compared as C#.

import { BadImageError, decodeUtf8 } from '../metadata/blob.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { Change } from './answers.ts';
import { breakingByAddition, breakingByChange, breakingByForwarders, breakingByRemoval } from './breaking.ts';
import { type Declared, displayName, kindOf, symbolAt } from './describe.ts';
import { ASSEMBLY_ID, type DiffUnit, type DiffUnits, diffUnits, unitId } from './diff-units.ts';
import type { Excerpt, ExcerptWork } from './excerpts.ts';
import { diffLines } from './verdicts.ts';

const CONTEXT_LINES = 3;
/** In text that names a generated helper, or that failed, a change may be out of sight. */
const HIDES_CODE = /_003C|could not be decompiled/;
const MAX_TEXT_RESOURCE_BYTES = 1 << 20;

/** One version, and the texts of it that are known so far. */
export class Version {
  readonly module: Module;
  readonly units: DiffUnits;
  readonly texts = new Map<number, string>();

  constructor(module: Module, api: boolean) {
    this.module = module;
    try {
      this.units = diffUnits(module, api);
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

  /** This version of the type that declares a symbol of the other. */
  homeOf({ declaring }: Declared): TypeDef | null {
    const home = declaring && this.units.get(unitId(declaring))?.symbols[0];
    return home instanceof TypeDef ? home : null;
  }
}

function isSame(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((text, i) => text === b[i]);
}

function isUntouched(a: DiffUnit, b: DiffUnit): boolean {
  return a.annotations === b.annotations && isSame(a.declarations, b.declarations) && isSame(a.bodies, b.bodies);
}

/** Fields that came or went are changes of their own. */
function withSharedFields(text: string, other: string): string {
  return text.replace(/^field (\S+).*\n/gm, (line, name: string) =>
    other.includes(`field ${name}\n`) || other.includes(`field ${name} `) ? line : '',
  );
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
    for (const [version, other] of [this.versions, [after, before]]) {
      for (const [id, unit] of version.units) {
        const [counterpart, [symbol]] = [other.units.get(id), unit.symbols];
        // What is inside a type that came or went is shown with it.
        if (counterpart ? !isUntouched(unit, counterpart) : symbol.declaring === null || other.homeOf(symbol) !== null)
          this.suspects.add(id);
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
    const changes = [...this.suspects].flatMap((id) => this.change(id) ?? []);
    const keyOf = ({ id }: Change): string => (id === ASSEMBLY_ID ? '' : id.slice(2).replaceAll('.', ' '));
    return changes.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  }

  private change(id: string): Change | null {
    const [old, fresh] = this.versions;
    const [was, is] = [old.units.get(id), fresh.units.get(id)];
    const symbol = (is ?? was)?.symbols[0];
    const assembly = fresh.module.name;
    const subject = {
      change: !was ? 'added' : !is ? 'removed' : 'changed',
      kind: symbol ? kindOf(symbol) : 'assembly',
      name: symbol ? displayName(symbol) : assembly,
      id,
      assembly,
    } as const;
    const breaking = this.api ? this.breaking(was?.symbols[0], is?.symbols[0]) : [];
    const known = { oldToken: was?.symbols[0]?.token ?? 0, newToken: is?.symbols[0]?.token ?? 0, breaking };
    const [before, after] = [old.textOf(id), fresh.textOf(id)];
    if (before !== after || breaking.length > 0) return changeOf(subject, { ...known, language: 'csharp', before, after });
    if (!was || !is || this.api) return null;

    const [oldDeclaration, newDeclaration] = [was.declarations.join(''), is.declarations.join('')];
    const shared = { before: withSharedFields(oldDeclaration, newDeclaration), after: withSharedFields(newDeclaration, oldDeclaration) };
    if (shared.before !== shared.after) return changeOf(subject, { ...known, language: 'il', ...shared });
    if (isSame(was.bodies, is.bodies)) return null;
    if (HIDES_CODE.test(before))
      return changeOf(subject, { ...known, language: 'il', before: was.bodies.join(''), after: is.bodies.join('') });
    if (subject.kind !== 'constructor') this.recompiled++;
    return null;
  }

  private breaking(was: Declared | undefined, is: Declared | undefined): string[] {
    const [old, fresh] = this.versions;
    if (was) return is ? breakingByChange(was, is) : breakingByRemoval(was, fresh.homeOf(was), fresh.module);
    return is ? breakingByAddition(is, old.homeOf(is)) : breakingByForwarders(old.module, fresh.module);
  }
}

export function isSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same === a.length && same === b.length;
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
