// `DateTime` and `TimeSpan`.

import { Known } from '../../../symbols/known.ts';
import {
  dateTimeOf,
  daysInMonth,
  fieldsOf,
  fromDate,
  isLeapYear,
  MAX_TICKS,
  parseDateTime,
  spanOf,
  TICKS,
  ticksOf,
  toLocal,
  toUniversal,
  UNIX_EPOCH,
} from '../calendar.ts';
import { badFormat, outOfRange, overflow, raise, UnsupportedError, within } from '../errors.ts';
import { literalOf } from '../format-number.ts';
import { dateTokensOf, formatDateTime, MONTHS } from '../format-time.ts';
import { type Integer, rangeOf, roundDouble } from '../numbers.ts';
import { DateTime, DateTimeKind, same } from '../values.ts';
import { type Library, type Members, typed } from './library.ts';
import { ORDERED } from './math.ts';

type Unit = keyof typeof TICKS;

const UNITS = Object.keys(TICKS) as Unit[];
const [MIN_SPAN, MAX_SPAN] = rangeOf(Known.Int64);

function badDate(text: string): never {
  return raise('Format', `String '${text}' was not recognized as a valid DateTime.`);
}

export function parseDate(text: string): DateTime {
  const value = parseDateTime(text);
  if (value !== null) return value.kind === DateTimeKind.Utc ? toLocal(value) : value;
  // .NET reads many more forms, so calling these malformed could be wrong.
  const mayBeDate = /\d/.test(text) && !/^\d+(?:[-/]\d+[-/]\d+)?$/.test(text);
  if (mayBeDate) throw new UnsupportedError('System.DateTime.Parse of a form other than ISO 8601 or MM/dd/yyyy');
  return badDate(text);
}

function parseExact(text: string, format: string): DateTime {
  const fields = [1, 1, 1, 0, 0, 0];
  let [rest, fraction] = [text, 0n];
  const take = (pattern: RegExp): string => {
    const [taken] = pattern.exec(rest) ?? badDate(text);
    rest = rest.slice(taken.length);
    return taken;
  };
  const tokens = dateTokensOf(format);
  if (!tokens.includes('yyyy')) throw new UnsupportedError('System.DateTime.ParseExact of a format without yyyy');
  for (const token of tokens) {
    if (/^(?:yyyy|MM?|dd?|HH?|mm?|ss?)$/.test(token)) {
      fields['yMdHms'.indexOf(token[0])] = Number(take(token.length === 1 ? /^\d\d?/ : token.length === 2 ? /^\d\d/ : /^\d{4}/));
    } else if (token[0] === 'M') {
      const name = take(token.length === 3 ? /^[a-z]{3}/i : /^[a-z]+/i).toLowerCase();
      fields[1] = 1 + MONTHS.findIndex((month) => (token.length === 3 ? month.slice(0, 3) : month).toLowerCase() === name);
    } else if (/^f{1,7}$/.test(token)) fraction = BigInt(take(new RegExp(`^\\d{${token.length}}`)).padEnd(7, '0'));
    else if (/^\.?[ydHhmsfFtgzKZ]/.test(token)) throw new UnsupportedError(`System.DateTime.ParseExact of the specifier ${token}`);
    else rest = rest.startsWith(literalOf(token)) ? rest.slice(literalOf(token).length) : badDate(text);
  }
  return new DateTime(((rest === '' ? ticksOf(fields) : null) ?? badDate(text)) + fraction);
}

function parseSpan(text: string): bigint {
  // Three parts that start with more hours than a day has are days, hours and minutes.
  const plain = text
    .trim()
    .replace(/(?<=^-?)\d+:(?=\d+:\d+$)/, (first) => (Number.parseInt(first, 10) > 23 ? first.replace(':', '.') : first));
  const match = /^(-)?(?:(\d+)|(?:(\d+)[.:](?=\d+:\d+:)|(\d+)\.)?(\d+):(\d+)(?::(\d+)(?:\.(\d{1,7}))?)?)$/.exec(plain);
  const [, minus, onlyDays, longDays, days, hours = '0', minutes = '0', seconds = '0', fraction = ''] = match ?? badFormat(text);
  if (Number(hours) > 23 || Number(minutes) > 59 || Number(seconds) > 59) overflow();
  const ticks =
    sumOfUnits('Day', [onlyDays ?? longDays ?? days ?? '0', hours, minutes, seconds].map(BigInt)) + BigInt(fraction.padEnd(7, '0'));
  return spanOf(minus ? -ticks : ticks);
}

/** The counts are of `first` and of each smaller unit in turn. */
function sumOfUnits(first: Unit, counts: readonly Integer[]): bigint {
  const ticks = counts.reduce((sum: bigint, count, i) => sum + BigInt(count) * TICKS[UNITS[UNITS.indexOf(first) + i]], 0n);
  return ticks >= MIN_SPAN && ticks <= MAX_SPAN ? ticks : outOfRange('value');
}

function spanOfDouble(ticks: number): bigint {
  if (ticks === 2 ** 63) return MAX_SPAN;
  return spanOf(Number.isFinite(ticks) ? BigInt(Math.trunc(ticks)) : MAX_SPAN + 1n);
}

function notNaN(value: number): number {
  return Number.isNaN(value) ? raise('Argument', 'TimeSpan does not accept floating point Not-a-Number values.') : value;
}

function addTicks({ ticks, kind }: DateTime, more: bigint): DateTime {
  return dateTimeOf(ticks + more, kind);
}

function addMonths(self: DateTime, months: number): DateTime {
  const date = fieldsOf(self);
  const total = date.getUTCFullYear() * 12 + date.getUTCMonth() + months;
  const [year, month] = [Math.floor(total / 12), (total % 12) + 1];
  const ticks = ticksOf([year, month, Math.min(date.getUTCDate(), daysInMonth(year, month))]) ?? outOfRange('months');
  return new DateTime(ticks + (self.ticks % TICKS.Day), self.kind);
}

function midnight({ ticks, kind }: DateTime): DateTime {
  return new DateTime(ticks - (ticks % TICKS.Day), kind);
}

/** How many of a unit are left once the larger units are taken out. */
function component(ticks: bigint, unit: Unit): number {
  return Number((unit === 'Day' ? ticks : ticks % TICKS[UNITS[UNITS.indexOf(unit) - 1]]) / TICKS[unit]);
}

function forEachUnit(members: (unit: Unit, size: bigint) => Members): Members {
  return Object.assign({}, ...UNITS.map((unit) => members(unit, TICKS[unit])));
}

const now = (): DateTime => fromDate(new Date());
const formatted = (format: string) => (self: DateTime) => formatDateTime(self, format);

export const TIME: Library = {
  DateTime: {
    ...ORDERED,
    ...forEachUnit((unit, size) => ({
      [unit]: (self: DateTime) => (unit === 'Day' ? fieldsOf(self).getUTCDate() : component(self.ticks, unit)),
      [`Add${unit}s(double)`]: (self: DateTime, count: number) => {
        if (Math.abs(count) > MAX_TICKS / size) outOfRange('value');
        return addTicks(self, BigInt(Math.trunc(count || 0)) * size + BigInt(Math.trunc((count % 1 || 0) * Number(size))));
      },
    })),
    'new(long, [DateTimeKind])': (ticks: bigint, kind = DateTimeKind.Unspecified) => dateTimeOf(ticks, kind),
    'new(int, int, int, [int], [int], [int], [int|DateTimeKind], [int|DateTimeKind], [DateTimeKind])': typed(({ parameters }) => {
      const hasKind = parameters[parameters.length - 1].isEnum;
      return (...fields: number[]) => {
        const kind = hasKind ? fields.pop() : DateTimeKind.Unspecified;
        return new DateTime(ticksOf(fields) ?? raise('ArgumentOutOfRange', 'The parameters describe an un-representable DateTime.'), kind);
      };
    }),
    MinValue: () => new DateTime(0n),
    MaxValue: () => new DateTime(MAX_TICKS),
    UnixEpoch: () => new DateTime(UNIX_EPOCH, DateTimeKind.Utc),
    UtcNow: now,
    Now: () => toLocal(now()),
    Today: () => midnight(toLocal(now())),
    Ticks: (self: DateTime) => self.ticks,
    Kind: (self: DateTime) => self.kind,
    Year: (self: DateTime) => fieldsOf(self).getUTCFullYear(),
    Month: (self: DateTime) => fieldsOf(self).getUTCMonth() + 1,
    DayOfWeek: (self: DateTime) => fieldsOf(self).getUTCDay(),
    DayOfYear: (self: DateTime) => 1 + component(self.ticks - (ticksOf([fieldsOf(self).getUTCFullYear(), 1, 1]) ?? 0n), 'Day'),
    Date: midnight,
    TimeOfDay: (self: DateTime) => self.ticks % TICKS.Day,
    'Add|AddTicks(TimeSpan|long)': addTicks,
    'op_Addition(DateTime, TimeSpan)': addTicks,
    'op_Subtraction|Subtract(DateTime|TimeSpan, [DateTime|TimeSpan])': (self: DateTime, other: DateTime | bigint) =>
      other instanceof DateTime ? self.ticks - other.ticks : addTicks(self, -other),
    'AddMonths(int)': addMonths,
    'AddYears(int)': (self: DateTime, years: number) => addMonths(self, years * 12),
    'IsLeapYear(int)': (year: number) => isLeapYear(within(year, 1, 9999, 'year')),
    'DaysInMonth(int, int)': (year: number, month: number) => daysInMonth(within(year, 1, 9999, 'year'), within(month, 1, 12, 'month')),
    'SpecifyKind(DateTime, DateTimeKind)': ({ ticks }: DateTime, kind: DateTimeKind) => new DateTime(ticks, kind),
    'ToUniversalTime()': toUniversal,
    'ToLocalTime()': toLocal,
    'ToShortDateString()': formatted('d'),
    'ToLongDateString()': formatted('D'),
    'ToShortTimeString()': formatted('t'),
    'ToLongTimeString()': formatted('T'),
    'Parse(string)': parseDate,
    'ParseExact(string, string)': parseExact,
  },
  TimeSpan: {
    ...ORDERED,
    ...forEachUnit((unit, size) => ({
      [`${unit}s`]: (self: bigint) => component(self, unit),
      [`Total${unit}s`]: (self: bigint) => Number(self) / Number(size),
      [`From${unit}s(double)`]: (count: number) => spanOfDouble(notNaN(count) * Number(size)),
      [`From${unit}s(int|long, [int|long], [long], [long], [long], [long])`]: (...counts: Integer[]) => sumOfUnits(unit, counts),
    })),
    'new|FromTicks(long)': same,
    'new(int, int, int, [int], [int], [int])': (...counts: number[]) => sumOfUnits(counts.length === 3 ? 'Hour' : 'Day', counts),
    Zero: () => 0n,
    MinValue: () => MIN_SPAN,
    MaxValue: () => MAX_SPAN,
    Ticks: same,
    'op_Addition|Add(TimeSpan, [TimeSpan])': (a: bigint, b: bigint) => spanOf(a + b),
    'op_Subtraction|Subtract(TimeSpan, [TimeSpan])': (a: bigint, b: bigint) => spanOf(a - b),
    'op_UnaryNegation|Negate([TimeSpan])': (self: bigint) => spanOf(-self),
    'op_UnaryPlus(TimeSpan)': same,
    'Duration()': (self: bigint) => spanOf(self < 0n ? -self : self),
    'op_Multiply|Multiply(*, [*])': (a: Integer, b: Integer) => spanOfDouble(roundDouble(notNaN(Number(a)) * notNaN(Number(b)))),
    'op_Division|Divide(*, [*])': (a: bigint, b: Integer) =>
      typeof b === 'bigint' ? Number(a) / Number(b) : spanOfDouble(roundDouble(Number(a) / notNaN(b))),
    'Parse(string)': parseSpan,
  },
};
