const ESCAPES: Readonly<Record<string, string>> = {
  '\0': '\\0',
  '\x07': '\\a',
  '\b': '\\b',
  '\t': '\\t',
  '\n': '\\n',
  '\v': '\\v',
  '\f': '\\f',
  '\r': '\\r',
  '\\': '\\\\',
};

const BEYOND_PLAIN_ASCII = /[^ !#-[\]-~]/;

/** Unicode's classes take milliseconds to compile, so ask this before using one. */
export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

function escapeCharacter(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  return ESCAPES[char] ?? (code > 0xffff ? `\\U${code.toString(16).padStart(8, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`);
}

/**
 * Makes untrusted text safe to show on one line. It escapes what a reader could not see or a terminal would obey: controls, format and
 * bidi marks, lone surrogates, and separators but the space.
 */
export function escapeInvisible(text: string): string {
  if (!BEYOND_PLAIN_ASCII.test(text)) return text;
  return text.replace(isAscii(text) ? /[^ -~]/g : /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, escapeCharacter);
}

/** Takes back what `escapeInvisible` did. */
export function unescapeInvisible(text: string): string {
  return text.replace(/\\(?:u([\da-f]{4})|U(00(?:0[\da-f]|10)[\da-f]{4})|[0abfnrtve])/gi, (whole, unit?: string, point?: string) => {
    const hex = unit ?? point;
    return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (Object.keys(ESCAPES).find((char) => ESCAPES[char] === whole) ?? whole);
  });
}

/** What stands between the quotes of a regular string. */
export function escapeString(text: string): string {
  return BEYOND_PLAIN_ASCII.test(text) ? escapeInvisible(text.replace(/["\\]/g, '\\$&')) : text;
}

/** A literal part of an interpolated string. */
export function escapeInterpolated(text: string): string {
  return escapeString(text).replace(/[{}]/g, '$&$&');
}

/** Verbatim where that saves escapes, as in paths and regular expressions. */
export function stringLiteral(text: string): string {
  if (!BEYOND_PLAIN_ASCII.test(text)) return `"${text}"`;
  const isVerbatim = text.indexOf('\\') !== text.lastIndexOf('\\') && !text.includes('"') && escapeInvisible(text) === text;
  return isVerbatim ? `@"${text}"` : `"${escapeString(text)}"`;
}

export function charLiteral(code: number): string {
  const char = String.fromCharCode(code);
  if (char === "'" || char === '\\') return `'\\${char}'`;
  // A combining mark would merge with the quote.
  return `'${code >= 0x300 && /\p{M}/u.test(char) ? escapeCharacter(char) : escapeInvisible(char)}'`;
}

/** The fewest digits that read back as this finite `float`, with no suffix. */
export function singleDigits(value: number): string {
  for (let precision = 1; precision < 9; precision++) {
    const candidate = Number(value.toPrecision(precision));
    // Halfway between two floats, rounding by way of a double may go the other way than the compiler's does.
    const mirror = 2 * candidate - value;
    if (Math.fround(candidate) === value && (candidate === value || Math.fround(mirror) !== mirror)) {
      return doubleDigits(value === 0 ? value : candidate);
    }
  }
  return doubleDigits(Number(value.toPrecision(9)));
}

/** The fewest digits that read back as this finite `double`; a whole number has no point. */
export function doubleDigits(value: number): string {
  if (Object.is(value, -0)) return '-0';
  const plain = String(value);
  const scientific = value.toExponential().replace('e+', 'e');
  return plain.includes('e') || plain.length > scientific.length + 6 || Math.abs(value) >= 1e17 ? scientific : plain;
}
