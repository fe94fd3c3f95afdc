import { BadImageError, BlobReader, decodeUtf8, decodeUtf16 } from './blob.ts';
import { Col, type ColumnType, makeToken, rowOf, SCHEMA, Table, tableOf } from './schema.ts';

const NO_ROWS: readonly number[] = [];
const COLUMN_SLOTS = 64 << 4;
const MAX_NESTING = 200;

/** The indirection that unoptimised (`#-`) metadata may put before a table. */
const POINTER_COLUMNS: Readonly<Partial<Record<number, Col>>> = {
  [Table.Field]: Col.FieldPtrField,
  [Table.MethodDef]: Col.MethodPtrMethod,
  [Table.Param]: Col.ParamPtrParam,
  [Table.Event]: Col.EventPtrEvent,
  [Table.Property]: Col.PropertyPtrProperty,
};

function tagBits(tables: readonly Table[]): number {
  return 32 - Math.clz32(tables.length - 1);
}

/** The streams behind a metadata root, of an assembly or of a portable PDB, read in place. */
export class Metadata {
  readonly bytes: Uint8Array;
  readonly runtimeVersion: string;
  private readonly streams = new Map<string, BlobReader>();
  private readonly strings: BlobReader;
  private readonly blobs: BlobReader;
  private readonly stringCache = new Map<number, string>();
  private readonly rowCounts = new Uint32Array(256);
  private readonly rowSizes = new Uint8Array(64);
  private readonly columnStarts = new Uint32Array(COLUMN_SLOTS);
  private readonly columnIsWide = new Uint8Array(COLUMN_SLOTS);
  private readonly columnTargets = new Array<readonly Table[]>(COLUMN_SLOTS);
  private readonly indexes = new Map<Col, Map<number, number[]> | 'sorted'>();
  private readonly owners = new Map<Col, Uint32Array>();

  constructor(root: BlobReader) {
    this.bytes = root.bytes;
    const start = root.position;
    if (root.u32() !== 0x424a5342) throw new BadImageError('the metadata signature is missing');
    root.skip(8);
    this.runtimeVersion = root.paddedString(root.u32());
    root.skip(2);
    for (let left = root.u16(); left > 0; left--) {
      const offset = start + root.u32();
      const end = Math.min(offset + root.u32(), root.bytes.length);
      const name = root.paddedString((root.bytes.indexOf(0, root.position) - root.position + 4) & ~3);
      if (offset <= end) this.streams.set(name, new BlobReader(root.bytes, offset, end));
    }
    this.strings = this.stream('#Strings') ?? new BlobReader(root.bytes, 0, 0);
    this.blobs = this.stream('#Blob') ?? new BlobReader(root.bytes, 0, 0);
    const tables = this.stream('#~') ?? this.stream('#-');
    if (!tables) throw new BadImageError('the metadata has no tables');
    this.layOutTables(tables);
  }

  stream(name: string): BlobReader | null {
    const stream = this.streams.get(name);
    return stream ? new BlobReader(this.bytes, stream.position, stream.end) : null;
  }

  rowCount(table: Table): number {
    return this.rowCounts[table];
  }

  /** The raw cell. Rows count from 1. */
  get(column: Col, row: number): number {
    const table = column >> 4;
    if (row < 1 || row > this.rowCounts[table]) throw new BadImageError(`table ${Table[table]} has no row ${row}`);
    const at = this.columnStarts[column] + (row - 1) * this.rowSizes[table];
    const bytes = this.bytes;
    const low = bytes[at] | (bytes[at + 1] << 8);
    return this.columnIsWide[column] === 0 ? low : (low | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
  }

  /** The token that a simple or coded index names, or 0 for none. */
  token(column: Col, row: number): number {
    const tables = this.columnTargets[column];
    const bits = tagBits(tables);
    const cell = this.get(column, row);
    return cell >>> bits === 0 ? 0 : makeToken(tables[cell & ((1 << bits) - 1)] ?? Table.Unused, rowOf(cell >>> bits));
  }

  string(column: Col, row: number): string {
    const index = this.get(column, row);
    let text = this.stringCache.get(index);
    if (text === undefined) {
      const start = this.strings.position + index;
      let end = start;
      while (end < this.strings.end && this.bytes[end] !== 0) end++;
      text = decodeUtf8(this.bytes, start, end);
      this.stringCache.set(index, text);
    }
    return text;
  }

  blob(column: Col, row: number): BlobReader {
    return this.blobAt(this.get(column, row));
  }

  blobAt(index: number): BlobReader {
    return index === 0 ? new BlobReader(this.bytes, 0, 0) : this.heapEntry(this.blobs, index);
  }

  blobBytes(column: Col, row: number): Uint8Array {
    const blob = this.blob(column, row);
    return blob.take(blob.remaining);
  }

  guid(column: Col, row: number): Uint8Array {
    const index = this.get(column, row);
    const heap = this.stream('#GUID');
    if (index === 0 || !heap) return new Uint8Array(16);
    heap.skip((index - 1) * 16);
    return heap.take(16);
  }

  userString(token: number): string {
    const heap = this.streams.get('#US');
    if (!heap) throw new BadImageError('the metadata has no user strings');
    const entry = this.heapEntry(heap, rowOf(token));
    return decodeUtf16(this.bytes, entry.position, entry.end);
  }

  /** The rows whose index column names `token`. */
  rowsWhere(column: Col, token: number): readonly number[] {
    const count = this.rowCounts[column >> 4];
    if (count === 0) return NO_ROWS;
    const tables = this.columnTargets[column];
    const tag = tables.indexOf(tableOf(token));
    if (tag < 0) return NO_ROWS;
    const key = (rowOf(token) << tagBits(tables)) | tag;
    const index = this.indexes.get(column) ?? this.buildIndex(column);
    if (index !== 'sorted') return index.get(key) ?? NO_ROWS;
    let low = 1;
    let high = count + 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.get(column, middle) < key) low = middle + 1;
      else high = middle;
    }
    if (low > count || this.get(column, low) !== key) return NO_ROWS;
    const rows = [low];
    while (++low <= count && this.get(column, low) === key) rows.push(low);
    return rows;
  }

  /** The first row whose index column names `token`, or 0. */
  rowWhere(column: Col, token: number): number {
    const rows = this.rowsWhere(column, token);
    return rows.length > 0 ? rows[0] : 0;
  }

  /** The rows of the run that a list column (such as `Col.TypeDefMethodList`) starts. */
  list(column: Col, row: number): number[] {
    const target = this.columnTargets[column][0];
    const pointer = POINTER_COLUMNS[target];
    const isIndirect = pointer !== undefined && this.rowCounts[pointer >> 4] > 0;
    const limit = this.rowCounts[isIndirect ? pointer >> 4 : target] + 1;
    const end = row < this.rowCounts[column >> 4] ? Math.min(this.get(column, row + 1), limit) : limit;
    const rows: number[] = [];
    for (let at = this.get(column, row) || end; at < end; at++) rows.push(isIndirect ? this.get(pointer, at) : at);
    return rows;
  }

  /** The row whose run in a list column holds `member`, or 0. */
  listOwner(column: Col, member: number): number {
    let owners = this.owners.get(column);
    if (!owners) {
      owners = new Uint32Array(this.rowCounts[this.columnTargets[column][0]] + 1);
      for (let row = this.rowCounts[column >> 4]; row > 0; row--) for (const owned of this.list(column, row)) owners[owned] = row;
      this.owners.set(column, owners);
    }
    return owners[member] ?? 0;
  }

  /** A method's Param rows by sequence number, from the return value's on; 0 where there is none. */
  parameterRows(method: number, parameterCount: number): number[] {
    const rows = new Array<number>(parameterCount + 1).fill(0);
    if (method === 0) return rows;
    for (const row of this.list(Col.MethodDefParamList, method)) {
      const sequence = this.get(Col.ParamSequence, row);
      if (sequence < rows.length) rows[sequence] = row;
    }
    return rows;
  }

  /** The TypeDef row that encloses another, or 0. A type that a damaged file nests in itself counts as top-level. */
  enclosingType(row: number): number {
    const enclosing = this.declaredEnclosingType(row);
    let depth = 0;
    for (let outer = enclosing; outer !== 0; outer = this.declaredEnclosingType(outer)) {
      if (depth++ > MAX_NESTING || outer > this.rowCounts[Table.TypeDef]) return 0;
    }
    return enclosing;
  }

  private declaredEnclosingType(row: number): number {
    const link = this.rowWhere(Col.NestedClassNested, makeToken(Table.TypeDef, row));
    return link && this.get(Col.NestedClassEnclosing, link);
  }

  private heapEntry(heap: BlobReader, index: number): BlobReader {
    const header = new BlobReader(this.bytes, heap.position + index, heap.end);
    return new BlobReader(this.bytes, header.skip(header.compressed()), header.position);
  }

  private buildIndex(column: Col): Map<number, number[]> | 'sorted' {
    const count = this.rowCounts[column >> 4];
    let row = 1;
    for (let previous = 0; row <= count; row++) {
      const key = this.get(column, row);
      if (key < previous) break;
      previous = key;
    }
    const index = row > count ? 'sorted' : new Map<number, number[]>();
    for (row = 1; index !== 'sorted' && row <= count; row++) {
      const key = this.get(column, row);
      if (!index.get(key)?.push(row)) index.set(key, [row]);
    }
    this.indexes.set(column, index);
    return index;
  }

  private layOutTables(reader: BlobReader): void {
    reader.skip(6);
    const heapSizes = reader.u8();
    reader.skip(1);
    const present = reader.take(16);
    readRowCounts(reader, present, this.rowCounts);
    if (heapSizes & 0x40) reader.skip(4);

    // A PDB's indexes are sized by the tables of the assembly that it describes.
    const sizing = this.rowCounts.slice();
    const pdb = this.stream('#Pdb');
    if (pdb) readRowCounts(pdb, pdb.take(32).subarray(24), sizing);

    const isWide = (type: ColumnType): boolean => {
      if (typeof type !== 'string') return type.some((table) => sizing[table] >= 0x10000 >> tagBits(type));
      return type === 'u32' || (heapSizes & (type === 'string' ? 1 : type === 'guid' ? 2 : type === 'blob' ? 4 : 0)) !== 0;
    };
    for (let table = 0; table < 64; table++) {
      const columns = SCHEMA[table];
      if (!columns && this.rowCounts[table] > 0) throw new BadImageError(`unknown metadata table 0x${table.toString(16)}`);
      let column = table << 4;
      for (const type of columns ?? []) {
        if (typeof type !== 'string') this.columnTargets[column] = type;
        this.columnStarts[column] = reader.position + this.rowSizes[table];
        this.columnIsWide[column] = isWide(type) ? 1 : 0;
        this.rowSizes[table] += 2 << this.columnIsWide[column++];
      }
      reader.skip(this.rowSizes[table] * this.rowCounts[table]);
    }
  }
}

function readRowCounts(reader: BlobReader, present: Uint8Array, counts: Uint32Array): void {
  for (let table = 0; table < 64; table++) if (present[table >> 3] & (1 << (table & 7))) counts[table] = reader.u32();
}
