import { FIRST_UNIFIED_VERSION, type Target } from '../symbols/target.ts';

export enum LanguageVersion {
  CSharp1 = 10,
  CSharp2 = 20,
  CSharp3 = 30,
  CSharp4 = 40,
  CSharp5 = 50,
  CSharp6 = 60,
  CSharp7 = 70,
  CSharp7_1 = 71,
  CSharp7_2 = 72,
  CSharp7_3 = 73,
  CSharp8 = 80,
  CSharp9 = 90,
  CSharp10 = 100,
  CSharp11 = 110,
  CSharp12 = 120,
  CSharp13 = 130,
  CSharp14 = 140,
  CSharp15 = 150,
}

export const LATEST_VERSION = LanguageVersion.CSharp15;

/** Takes the compiler's spellings (`7.3`, `latest`) and ilspycmd's (`CSharp7_3`, `CSharp11_0`). */
export function parseLanguageVersion(text: string): LanguageVersion | null {
  if (/^(latest|latestmajor|preview|default)$/i.test(text)) return LATEST_VERSION;
  const match = /^(?:csharp|iso-)?(\d+)(?:[._](\d))?$/i.exec(text);
  const version = match ? Number(match[1]) * 10 + Number(match[2] ?? 0) : 0;
  return version in LanguageVersion ? version : null;
}

/** As a project file's `LangVersion` wants it. */
export function languageVersionText(version: LanguageVersion): string {
  return version <= LanguageVersion.CSharp2 ? `ISO-${version / 10}` : (version / 10).toFixed(version >= LanguageVersion.CSharp7 ? 1 : 0);
}

/** What the SDK chooses for a project that names no version. */
export function defaultVersionFor({ family, version: [major, minor = 0] }: Target): LanguageVersion {
  if (family === 'core' && major >= FIRST_UNIFIED_VERSION) return Math.min((major + 4) * 10, LATEST_VERSION);
  const isOf2019 = family === 'core' ? major === 3 : family === 'standard' && major === 2 && minor >= 1;
  return isOf2019 ? LanguageVersion.CSharp8 : LanguageVersion.CSharp7_3;
}

/** Gives a project another compiler than its SDK's. */
export const COMPILER_PACKAGE = 'Microsoft.Net.Compilers.Toolset';

/** The first SDK that knows a version of C#, and a release of the compiler's package that does. */
interface FirstCompiler {
  readonly sdk: number;
  readonly release: string;
}

const COMPILERS = new Map<LanguageVersion, FirstCompiler>([
  [LanguageVersion.CSharp13, { sdk: 9, release: '4.12.0' }],
  [LanguageVersion.CSharp14, { sdk: 10, release: '5.0.0' }],
  [LanguageVersion.CSharp15, { sdk: 11, release: '5.12.0' }],
]);

/** Null for a version that the .NET 8 SDK knows. */
export function compilerFor(version: LanguageVersion): FirstCompiler | null {
  return COMPILERS.get(version) ?? null;
}
