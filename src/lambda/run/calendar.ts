// Ticks and the Gregorian calendar. JavaScript's UTC dates do the counting.

import { outOfRange, raise } from './errors.ts';
import { DateTime, DateTimeKind } from './values.ts';

export const TICKS = {
  Day: 864_000_000_000n,
  Hour: 36_000_000_000n,
  Minute: 600_000_000n,
  Second: 10_000_000n,
  Millisecond: 10_000n,
  Microsecond: 10n,
} as const;

export const UNIX_EPOCH = 621_355_968_000_000_000n;
export const MAX_TICKS = 3_155_378_975_999_999_999n;

export function dateTimeOf(ticks: bigint, kind: DateTimeKind): DateTime {
  return ticks >= 0n && ticks <= MAX_TICKS ? new DateTime(ticks, kind) : outOfRange('value');
}

export function fromDate(date: Date): DateTime {
  return dateTimeOf(BigInt(date.getTime()) * TICKS.Millisecond + UNIX_EPOCH, DateTimeKind.Utc);
}

/** A date whose UTC fields are those of the value. */
export function fieldsOf({ ticks }: DateTime): Date {
  return new Date(Number(ticks / TICKS.Millisecond - UNIX_EPOCH / TICKS.Millisecond));
}

/** How far the machine's zone is ahead of UTC at that time, in ticks. */
export function localOffset(value: DateTime): bigint {
  const fields = fieldsOf(value);
  const instant = value.kind === DateTimeKind.Utc ? fields : new Date(fields.toISOString().slice(0, -1));
  return BigInt(Math.round(-instant.getTimezoneOffset())) * TICKS.Minute;
}

function shifted(ticks: bigint, kind: DateTimeKind): DateTime {
  return new DateTime(ticks < 0n ? 0n : ticks > MAX_TICKS ? MAX_TICKS : ticks, kind);
}

export function toUniversal(value: DateTime): DateTime {
  return value.kind === DateTimeKind.Utc ? value : shifted(value.ticks - localOffset(value), DateTimeKind.Utc);
}

export function toLocal(value: DateTime): DateTime {
  if (value.kind === DateTimeKind.Local) return value;
  return shifted(value.ticks + localOffset(new DateTime(value.ticks, DateTimeKind.Utc)), DateTimeKind.Local);
}

export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

export function daysInMonth(year: number, month: number): number {
  return month === 2 ? (isLeapYear(year) ? 29 : 28) : 30 + ((month + (month >> 3)) & 1);
}

/** Null if there is no such time. */
export function ticksOf([year, month, day, hour = 0, minute = 0, second = 0, milli = 0, micro = 0]: readonly number[]): bigint | null {
  const limits = [9999, 12, daysInMonth(year, month), 23, 59, 59, 999, 999];
  if ([year, month, day, hour, minute, second, milli, micro].some((part, i) => !(part >= (i < 3 ? 1 : 0) && part <= limits[i])))
    return null;
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return BigInt(date.setUTCHours(hour, minute, second, milli)) * TICKS.Millisecond + BigInt(micro) * TICKS.Microsecond + UNIX_EPOCH;
}

export function spanOf(ticks: bigint): bigint {
  return BigInt.asIntN(64, ticks) === ticks ? ticks : raise('Overflow', 'TimeSpan overflowed because the duration is too long.');
}

const ISO_DATE = /^(?<year>\d{4})[-/](?<month>\d\d?)(?:[-/](?<day>\d\d?))?(?:(?:T|\s+)(?<time>.+))?$/;
const INVARIANT_DATE = /^(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4})(?:\s+(?<time>.+))?$/;
const TIME = /^(\d\d?):(\d\d?)(?::(\d\d?)(\.\d+)?)?\s*([AP]M)?\s*(Z|([-+])(\d\d):?(\d\d)?)?$/i;

/** Reads ISO 8601 and the invariant culture's `MM/dd/yyyy HH:mm:ss`. A time with a zone comes back in UTC. */
export function parseDateTime(text: string): DateTime | null {
  const date = (ISO_DATE.exec(text.trim()) ?? INVARIANT_DATE.exec(text.trim()))?.groups;
  const time = TIME.exec(date?.time ?? '0:0');
  if (!date || !time) return null;
  const [, hour, minute, second = 0, fraction = 0, half, zone, sign, zoneHours = 0, zoneMinutes = 0] = time;
  const hours = half && Number(hour) <= 12 ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const whole = ticksOf([date.year, date.month, date.day ?? 1, hours, minute, second].map(Number));
  if (whole === null) return null;
  const offset = (BigInt(zoneHours) * TICKS.Hour + BigInt(zoneMinutes) * TICKS.Minute) * (sign === '-' ? -1n : 1n);
  return shifted(whole + BigInt(Math.round(Number(fraction) * 1e7)) - offset, zone ? DateTimeKind.Utc : DateTimeKind.Unspecified);
}
