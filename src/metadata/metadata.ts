import { BadImageError, BlobReader, decodeUtf16 } from './blob.ts';
import { type Column, hasBit, layOutColumns, NO_ROWS } from './column.ts';
import { NameIndex } from './name-index.ts';
import { Col, makeToken, rowOf, Table } from './schema.ts';
import { StringHeap } from './string-heap.ts';

const MAX_NESTING = 200;

/** The streams behind a metadata root, of an assembly or of a portable PDB, read in place. */
export class Metadata {
  readonly bytes: Uint8Array;
  readonly runtimeVersion: string;
  /** By `Col`. */
  readonly columns: readonly Column[];
  /** The tokens of rows that `list` and `rowsWhere` leave out, as the description of .NET does with what an earlier target lacks. */
  absentRows: ReadonlySet<number> | null = null;
  /** False in a view whose strings may be other than their cells say. */
  hasOriginalNames = true;
  readonly names = new NameIndex(this);
  private readonly streams = new Map<string, BlobReader>();
  private readonly strings: StringHeap;
  private readonly blobs: BlobReader;
  private readonly rowCounts = new Array<number>(64).fill(0);

  /** With `trustsOrder`, a table that is said to be sorted is taken to be, as the runtime takes it. That suits a file of which little is read. */
  constructor(root: BlobReader, trustsOrder = false) {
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
    this.strings = new StringHeap(this.stream('#Strings') ?? new BlobReader(root.bytes, 0, 0));
    this.blobs = this.stream('#Blob') ?? new BlobReader(root.bytes, 0, 0);
    const tables = this.stream('#~') ?? this.stream('#-');
    if (!tables) throw new BadImageError('the metadata has no tables');
    this.columns = this.layOutTables(tables, trustsOrder);
  }

  stream(name: string): BlobReader | null {
    const stream = this.streams.get(name);
    return stream ? new BlobReader(this.bytes, stream.position, stream.end) : null;
  }

  rowCount(table: Table): number {
    return table < 64 ? this.rowCounts[table] : 0;
  }

  /** The raw cell. Rows count from 1. */
  get(column: Col, row: number): number {
    return this.columns[column].cell(row);
  }

  /** The token that a simple or coded index names, or 0 for none. */
  token(column: Col, row: number): number {
    return this.columns[column].token(row);
  }

  string(column: Col, row: number): string {
    return this.strings.at(this.columns[column].cell(row));
  }

  /** For a string that is wanted once, and so is not kept. */
  passingString(column: Col, row: number): string {
    return this.strings.read(this.columns[column].cell(row));
  }

  /** The first character of a string, which is not decoded for this. It is right only where that is ASCII. */
  initial(column: Col, row: number): string {
    return this.strings.initial(this.columns[column].cell(row));
  }

  blob(column: Col, row: number): BlobReader {
    return this.blobAt(this.columns[column].cell(row));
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
    const rows = this.columns[column].rowsNaming(token);
    if (this.absentRows === null) return rows;
    const table =
      column === Col.InterfaceImplClass ? Table.InterfaceImpl : column === Col.CustomAttributeParent ? Table.CustomAttribute : null;
    return table === null ? rows : this.present(table, rows);
  }

  /** The first row whose index column names `token`, or 0. */
  rowWhere(column: Col, token: number): number {
    return this.columns[column].firstNaming(token);
  }

  /** The rows of the run that a list column (such as `Col.TypeDefMethodList`) starts. */
  list(column: Col, row: number): number[] {
    const starts = this.columns[column];
    const { pointers } = starts;
    const rows: number[] = [];
    for (let end = this.runEnd(starts, row), at = starts.cell(row) || end; at < end; at++)
      rows.push(pointers === null ? at : pointers.cell(at));
    return this.absentRows === null ? rows : this.present(starts.targets[0], rows);
  }

  /** A type's properties or events, which a map table lists. */
  mappedList(parent: Col, column: Col, typeToken: number): readonly number[] {
    const map = this.rowWhere(parent, typeToken);
    return map === 0 ? NO_ROWS : this.list(column, map);
  }

  /** The TypeDef rows directly inside another. */
  nestedTypes(row: number): readonly number[] {
    const links = this.rowsWhere(Col.NestedClassEnclosing, makeToken(Table.TypeDef, row));
    if (links.length === 0) return NO_ROWS;
    return links.map((link) => this.get(Col.NestedClassNested, link)).filter((nested) => this.enclosingType(nested) === row);
  }

  /** The row whose run in a list column holds `member`, or 0. */
  listOwner(column: Col, member: number): number {
    const starts = this.columns[column];
    const { pointers } = starts;
    const at = pointers === null ? member : pointers.firstNaming(makeToken(starts.targets[0], member));
    const row = starts.rowsBelow(at + 1);
    return row > 0 && starts.cell(row) > 0 && at < this.runEnd(starts, row) ? row : 0;
  }

  /** A method's Param rows by sequence number, from the return value's on; 0 where there is none. */
  parameterRows(method: number, parameterCount: number): number[] {
    const rows = new Array<number>(parameterCount + 1);
    for (let i = 0; i <= parameterCount; i++) rows[i] = 0;
    if (method === 0) return rows;
    const sequences = this.columns[Col.ParamSequence];
    for (let i = 0, list = this.list(Col.MethodDefParamList, method); i < list.length; i++) {
      const row = list[i];
      const sequence = sequences.cell(row);
      if (sequence <= parameterCount) rows[sequence] = row;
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

  private present(table: Table, rows: readonly number[]): number[] {
    return rows.filter((row) => !this.absentRows?.has(makeToken(table, row)));
  }

  private declaredEnclosingType(row: number): number {
    const link = this.rowWhere(Col.NestedClassNested, makeToken(Table.TypeDef, row));
    return link && this.get(Col.NestedClassEnclosing, link);
  }

  private runEnd(starts: Column, row: number): number {
    const limit = (starts.pointers?.count ?? this.rowCounts[starts.targets[0]]) + 1;
    return row < starts.count ? Math.min(starts.cell(row + 1), limit) : limit;
  }

  private heapEntry(heap: BlobReader, index: number): BlobReader {
    const entry = new BlobReader(this.bytes, heap.position + index, heap.end);
    entry.limitTo(entry.compressed());
    return entry;
  }

  private layOutTables(reader: BlobReader, trustsOrder: boolean): Column[] {
    const { rowCounts } = this;
    reader.skip(6);
    const heapSizes = reader.u8();
    reader.skip(1);
    const present = reader.take(8);
    const sorted = reader.take(8);
    readRowCounts(reader, present, rowCounts);
    if (heapSizes & 0x40) reader.skip(4);

    // A PDB's indexes are sized by the tables of the assembly that it describes.
    const pdb = this.stream('#Pdb');
    const sizing = pdb ? rowCounts.slice() : rowCounts;
    if (pdb) readRowCounts(pdb, pdb.take(32).subarray(24), sizing);
    return layOutColumns(reader, { heapSizes, rowCounts, sizing, sorted: trustsOrder ? sorted : null });
  }
}

function readRowCounts(reader: BlobReader, present: Uint8Array, counts: number[]): void {
  for (let table = 0; table < 64; table++) if (hasBit(present, table)) counts[table] = reader.u32();
}
