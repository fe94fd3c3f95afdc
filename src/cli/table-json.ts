// --dump-table --json, in the form that scripts for ilspycmd read: every cell is a text, and a blob is its offset in the heap.

import { unlessDamaged } from '../metadata/debug-symbols.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { recordKindName } from '../metadata/portable-pdb.ts';
import { Col, type ColumnType, makeToken, SCHEMA, Table } from '../metadata/schema.ts';
import { documentPath } from '../metadata/source-lines.ts';
import { columnNames, guidText, hexNumber } from '../metadata/tables.ts';
import { flagsText } from './flag-names.ts';

/** Where a column's name differs from ours. */
const NAMES: Readonly<Partial<Record<Col, string>>> = {
  [Col.ModuleEncId]: 'GenerationId',
  [Col.ModuleEncBaseId]: 'BaseGenerationId',
  [Col.TypeRefScope]: 'ResolutionScope',
  [Col.TypeDefExtends]: 'BaseType',
  [Col.MethodDefRva]: 'RVA',
  [Col.MethodDefImplFlags]: 'ImplAttributes',
  [Col.ParamSequence]: 'SequenceNumber',
  [Col.MemberRefClass]: 'Parent',
  [Col.ConstantType]: 'TypeCode',
  [Col.CustomAttributeType]: 'Constructor',
  [Col.MethodImplBody]: 'MethodBody',
  [Col.MethodImplDeclaration]: 'MethodDeclaration',
  [Col.ImplMapFlags]: 'MappingFlags',
  [Col.ImplMapMember]: 'MemberForwarded',
  [Col.FieldRvaRva]: 'RVA',
  [Col.AssemblyFlags]: 'Flags',
  [Col.AssemblyRefFlags]: 'Flags',
  [Col.AssemblyRefPublicKey]: 'PublicKeyOrToken',
  [Col.AssemblyRefHash]: 'HashValue',
  [Col.FileHash]: 'HashValue',
  [Col.NestedClassNested]: 'NestedClass',
  [Col.NestedClassEnclosing]: 'EnclosingClass',
  [Col.GenericParamConstraintType]: 'Constraint',
  [Col.StateMachineMethodMoveNext]: 'MoveNextMethod',
  [Col.StateMachineMethodKickoff]: 'KickoffMethod',
};
/** These lists are given as rows. The others are tokens, and `nil` where they are empty. */
const ROW_LISTS = [Col.TypeDefFieldList, Col.TypeDefMethodList, Col.MethodDefParamList];
const NIL = 'nil';
const FORWARDER = 0x200000;

function cellText(md: Metadata, column: Col, type: ColumnType, row: number): string {
  const value = md.get(column, row);
  if (ROW_LISTS.includes(column)) return `${value}`;
  if (column === Col.DocumentName) return documentPath(md, row);
  if (type === 'string') return md.string(column, row);
  if (type === 'u16' || type === 'u32') return Col[column].endsWith('Rva') ? hexNumber(value) : flagsText(column, value);
  if (value === 0 || (Col[column].endsWith('List') && md.list(column, row).length === 0)) return NIL;
  if (type === 'guid') return guidText(md.guid(column, row));
  return hexNumber(type === 'blob' ? value : md.token(column, row));
}

/** Joins the parts of a version, and adds the cells that are worked out from others. */
function completed(md: Metadata, table: Table, row: number, cells: Record<string, string>): Record<string, string> {
  const { Major, Minor, Build, Revision, TypeDefId, ...rest } = cells;
  switch (table) {
    case Table.Assembly:
    case Table.AssemblyRef:
      return { Version: [Major, Minor, Build, Revision].join('.'), ...rest };
    case Table.ExportedType:
      return { ...rest, IsForwarder: `${(md.get(Col.ExportedTypeFlags, row) & FORWARDER) !== 0}` };
    case Table.CustomDebugInformation:
      return { ...cells, KindName: recordKindName(cells.Kind) ?? '' };
    case Table.MethodDebugInformation: {
      const points = md.blob(Col.MethodDebugInformationSequencePoints, row);
      const locals = points.remaining > 0 ? points.compressed() : 0;
      return { ...cells, LocalSignature: locals === 0 ? NIL : hexNumber(makeToken(Table.StandAloneSig, locals)) };
    }
    default:
      return cells;
  }
}

export function tableAsJson(assembly: string, md: Metadata, table: Table): object {
  const ours = columnNames(table).slice(2);
  const columns = (SCHEMA[table] ?? []).map((type, i) => {
    const column: Col = (table << 4) + i;
    return { column, type, name: NAMES[column] ?? (ours[i] === 'Flags' ? 'Attributes' : ours[i]) };
  });
  const rows = Array.from({ length: md.rowCount(table) }, (_, i) => {
    const row = i + 1;
    const cells = Object.fromEntries(
      columns.map(({ column, type, name }) => [name, unlessDamaged(() => cellText(md, column, type, row), '(damaged)')]),
    );
    return { RID: row, Token: hexNumber(makeToken(table, row)), ...unlessDamaged(() => completed(md, table, row, cells), cells) };
  });
  return { assembly, table: Table[table], rowCount: rows.length, rows };
}
