// The format strings of `DateTime` and `TimeSpan`, in the invariant culture.

import { fieldsOf, localOffset, TICKS, toUniversal } from './calendar.ts';
import { badFormat } from './errors.ts';
import { literalOf } from './format-number.ts';
import { type DateTime, DateTimeKind } from './values.ts';

export const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

const STANDARD_DATES: readonly (readonly [letters: string, pattern: string])[] = [
  ['d', 'MM/dd/yyyy'],
  ['D', 'dddd, dd MMMM yyyy'],
  ['f', 'dddd, dd MMMM yyyy HH:mm'],
  ['FU', 'dddd, dd MMMM yyyy HH:mm:ss'],
  ['g', 'MM/dd/yyyy HH:mm'],
  ['G', 'MM/dd/yyyy HH:mm:ss'],
  ['mM', 'MMMM dd'],
  ['oO', 'yyyy-MM-ddTHH:mm:ss.fffffffK'],
  ['rR', "ddd, dd MMM yyyy HH:mm:ss 'GMT'"],
  ['s', 'yyyy-MM-ddTHH:mm:ss'],
  ['t', 'HH:mm'],
  ['T', 'HH:mm:ss'],
  ['u', 'yyyy-MM-dd HH:mm:ssZ'],
  ['yY', 'yyyy MMMM'],
];

/** A custom pattern as runs of one letter, quoted texts and single characters. */
function tokensOf(pattern: string): string[] {
  return (pattern.match(/'[^']*'?|"[^"]*"?|\\.?|%.?|\.F+|K|([a-zA-Z])\1*|./gs) ?? []).map((token) =>
    /^(?:\\$|%['"%\\]?$|'[^']*$|"[^"]*$)/.test(token) ? badFormat(pattern) : token.replace(/^%/, ''),
  );
}

export function dateTokensOf(format: string): string[] {
  if (format.length > 1) return tokensOf(format);
  return tokensOf(STANDARD_DATES.find(([letters]) => letters.includes(format || 'G'))?.[1] ?? badFormat(format));
}

function pad(value: number | bigint, width: number): string {
  return String(value).padStart(width, '0');
}

function fractionText(ticks: bigint, token: string): string {
  const letters = token.replace('.', '');
  if (letters.length > 7) return badFormat(token);
  const digits = pad(ticks % TICKS.Second, 7).slice(0, letters.length);
  return letters[0] === 'f' ? digits : digits.replace(/0+$/, '');
}

function offsetText(value: DateTime, width: number): string {
  const minutes = value.kind === DateTimeKind.Utc ? 0 : Number(localOffset(value) / TICKS.Minute);
  const size = Math.abs(minutes);
  return (minutes < 0 ? '-' : '+') + pad(Math.floor(size / 60), Math.min(width, 2)) + (width > 2 ? `:${pad(size % 60, 2)}` : '');
}

export function formatDateTime(given: DateTime, format: string): string {
  const value = format === 'U' ? toUniversal(given) : given;
  const date = fieldsOf(value);
  const parts = dateTokensOf(format).map((token) => {
    const { length } = token;
    const number = (field: number): string => pad(field, Math.min(length, 2));
    const name = (full: string): string => (length === 3 ? full.slice(0, 3) : full);
    switch (token[0]) {
      case 'y':
        return pad(length > 2 ? date.getUTCFullYear() : date.getUTCFullYear() % 100, length);
      case 'M':
        return length > 2 ? name(MONTHS[date.getUTCMonth()]) : number(date.getUTCMonth() + 1);
      case 'd':
        return length > 2 ? name(DAYS[date.getUTCDay()]) : number(date.getUTCDate());
      case 'H':
        return number(date.getUTCHours());
      case 'h':
        return number(date.getUTCHours() % 12 || 12);
      case 'm':
        return number(date.getUTCMinutes());
      case 's':
        return number(date.getUTCSeconds());
      case 'f':
      case 'F':
        return fractionText(value.ticks, token);
      case '.':
        return length === 1 ? '.' : fractionText(value.ticks, token).replace(/^(?=.)/, '.');
      case 't':
        return (date.getUTCHours() < 12 ? 'AM' : 'PM').slice(0, length);
      case 'g':
        return 'A.D.';
      case 'z':
        return offsetText(value, length);
      case 'K':
        return value.kind === DateTimeKind.Local ? offsetText(value, 3) : value.kind === DateTimeKind.Utc ? 'Z' : '';
      default:
        return literalOf(token);
    }
  });
  return parts.join('');
}

export function formatTimeSpan(value: bigint, format: string): string {
  const ticks = value < 0n ? -value : value;
  const days = ticks / TICKS.Day;
  const [hours, minutes, seconds] = [(ticks / TICKS.Hour) % 24n, (ticks / TICKS.Minute) % 60n, (ticks / TICKS.Second) % 60n];
  if (format.length > 1) {
    const fields = new Map(Object.entries({ d: days, h: hours, m: minutes, s: seconds }));
    const parts = tokensOf(format).map((token) => {
      const field = fields.get(token[0]);
      if (field !== undefined && token.length <= (token[0] === 'd' ? 8 : 2)) return pad(field, token.length);
      if (/^f/i.test(token)) return fractionText(ticks, token);
      return /^['"\\]/.test(token) ? literalOf(token) : badFormat(format);
    });
    return parts.join('');
  }
  const sign = value < 0n ? '-' : '';
  const rest = `:${pad(minutes, 2)}:${pad(seconds, 2)}`;
  const fraction = `.${pad(ticks % TICKS.Second, 7)}`;
  if (format === 'G') return `${sign}${days}:${pad(hours, 2)}${rest}${fraction}`;
  if (format === 'g') return `${sign}${days ? `${days}:` : ''}${hours}${rest}${fraction.replace(/\.?0*$/, '')}`;
  if (!'ctT'.includes(format)) return badFormat(format);
  return `${sign}${days ? `${days}.` : ''}${pad(hours, 2)}${rest}${ticks % TICKS.Second ? fraction : ''}`;
}
