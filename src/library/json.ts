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
