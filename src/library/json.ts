import stripJsonComments from 'strip-json-comments';

export type Fields = Readonly<Record<string, unknown>>;

/** No fields, for anything but an object. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

/** JSON as people edit it: it may have a byte order mark, comments and trailing commas. Throws a `SyntaxError`. */
export function parseJson(bytes: Uint8Array): Fields {
  // Browsers do not decode shared memory, so it is copied.
  return fieldsOf(JSON.parse(stripJsonComments(new TextDecoder().decode(bytes.slice()), { trailingCommas: true })));
}

/** JSON escapes only the lowest control characters by itself. */
export function jsonText(value: unknown): string {
  const escaped = (char: string): string => char.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]/gu, escaped)}\n`;
}
