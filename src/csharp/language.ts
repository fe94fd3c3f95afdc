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
}

export const LATEST_VERSION = LanguageVersion.CSharp14;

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
