// The values that the XAML compiler parses itself, turned back into text that it parses to the same bytes.

import { BadImageError, type BlobReader } from '../metadata/blob.ts';
import { colourName } from './wpf.ts';

const SCALE = 1e6;
const MAX_CONSECUTIVE = 1 << 20;

enum PathOp {
  Figure,
  Line,
  Quadratic,
  Bezier,
  Arc = 7,
  End,
  FillRule,
}

/** The high bits of a path's opcode. The first two mean "filled" and "closed" for a figure, and "stroked" and "smooth" for a segment. */
enum PathFlag {
  First = 0x10,
  Second = 0x20,
  ScaledX = 0x40,
  ScaledY = 0x80,
}

/** A number is stored in millionths only if multiplying gives a whole number, which the quotient itself may just miss. */
function scaled(millionths: number): number {
  const quotient = millionths / SCALE;
  if (quotient * SCALE === millionths) return quotient;
  const step = 2 ** (Math.floor(Math.log2(Math.abs(quotient))) - 52);
  return [quotient + step, quotient - step].find((near) => near * SCALE === millionths) ?? quotient;
}

function number(reader: BlobReader): number {
  const form = reader.u8();
  if (form >= 1 && form <= 3) return [0, 1, -1][form - 1];
  if (form === 4) return scaled(reader.i32());
  if (form === 5) return reader.f64();
  throw new BadImageError('a number has an unknown form');
}

function brush(reader: BlobReader): string {
  const form = reader.u8();
  if (form === 2) return reader.utf8(reader.sevenBit());
  if (form !== 1) throw new BadImageError('a brush has an unknown form');
  const argb = reader.u32();
  return colourName(argb) ?? `#${argb.toString(16).toUpperCase().padStart(8, '0')}`;
}

function points(reader: BlobReader, dimensions: number): string {
  const list: string[] = [];
  for (let left = reader.u32(); left > 0; left--) list.push(Array.from({ length: dimensions }, () => number(reader)).join());
  return list.join(' ');
}

function integers(reader: BlobReader): string {
  const [form, count] = [reader.u8(), reader.u32()];
  if (form < 1 || form > 4 || count > (form === 1 ? MAX_CONSECUTIVE : reader.remaining))
    throw new BadImageError('a list of integers is damaged');
  const first = form === 1 ? reader.i32() : 0;
  const next = (_: unknown, i: number): number =>
    form === 1 ? first + i : form === 2 ? reader.u8() : form === 3 ? reader.u16() : reader.i32();
  return Array.from({ length: count }, next).join(' ');
}

function path(reader: BlobReader): string {
  const commands: string[] = [];
  const point = (flags = 0): string =>
    `${flags & PathFlag.ScaledX ? scaled(reader.i32()) : number(reader)},${flags & PathFlag.ScaledY ? scaled(reader.i32()) : number(reader)}`;
  let [fillRule, isClosed] = ['', false];
  for (;;) {
    const flags = reader.u8();
    const op: PathOp = flags & 0xf;
    if (isClosed && (op === PathOp.Figure || op === PathOp.End)) commands.push('Z');
    if (op === PathOp.End) return (fillRule + commands.join(' ')).trimEnd();
    if (op === PathOp.FillRule) {
      fillRule = flags & PathFlag.First ? 'F1 ' : '';
      continue;
    }
    if (!(flags & PathFlag.First) || (op !== PathOp.Figure && (flags & PathFlag.Second || commands.length === 0)))
      throw new BadImageError('a path has a segment that its text cannot express');
    const first = point(flags);
    if (op === PathOp.Figure) {
      commands.push(`M${first}`);
      isClosed = (flags & PathFlag.Second) !== 0;
    } else if (op === PathOp.Line) commands.push(`L${first}`);
    else if (op === PathOp.Quadratic) commands.push(`Q${first} ${point()}`);
    else if (op === PathOp.Bezier) commands.push(`C${first} ${point()} ${point()}`);
    else if (op === PathOp.Arc) {
      const choices = reader.u8();
      commands.push(`A${point()} ${number(reader)} ${choices & 0x0f ? 1 : 0} ${choices & 0xf0 ? 1 : 0} ${first}`);
    } else throw new BadImageError('a path has an unknown segment');
  }
}

/** `serializer` is the name of the known type that wrote the value. */
export function binaryValue(reader: BlobReader, serializer: string): string {
  switch (serializer) {
    case 'BooleanConverter':
      return reader.u8() === 0 ? 'False' : 'True';
    case 'XamlBrushSerializer':
      return brush(reader);
    case 'XamlPathDataSerializer':
      return path(reader);
    case 'XamlPointCollectionSerializer':
      return points(reader, 2);
    case 'XamlPoint3DCollectionSerializer':
    case 'XamlVector3DCollectionSerializer':
      return points(reader, 3);
    case 'XamlInt32CollectionSerializer':
      return integers(reader);
    default:
      throw new BadImageError(`a value was written by ${serializer}, whose format is not known`);
  }
}
