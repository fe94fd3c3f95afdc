import { keywordCall, type Syntax } from '../../csharp/syntax.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { Entity } from '../../symbols/entity.ts';
import type { Module } from '../../symbols/module.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeList, attributeLists, Implied } from './attributes.ts';
import { reportFailure, reportMismatch } from './failures.ts';
import { addSecurity, COMPILER_SERVICES, enumValue, named, pseudo, stringLiteral } from './pseudo-attributes.ts';

const RETARGETABLE = 0x100;
const HOLDS_NO_METADATA = 1;
const WRAP = 'WrapNonExceptionThrows';

export function assemblyAttributes(scope: FileScope): Syntax[] {
  const { main } = scope.context.system;
  const { version, culture, flags } = main.file.identity;
  const lists = [...attributeLists(scope, main.assembly, Implied.Nothing, 'assembly')];
  const fromTables = [pseudo(scope, 'System.Reflection', 'AssemblyVersion', stringLiteral(scope, version.join('.')))];
  if (culture !== '') fromTables.push(pseudo(scope, 'System.Reflection', 'AssemblyCulture', stringLiteral(scope, culture)));
  if (flags & RETARGETABLE)
    fromTables.push(
      pseudo(scope, 'System.Reflection', 'AssemblyFlags', enumValue(scope, 'System.Reflection', 'AssemblyNameFlags', RETARGETABLE)),
    );
  try {
    if (!wrapsThrownObjects(main)) fromTables.push(pseudo(scope, COMPILER_SERVICES, 'RuntimeCompatibility', named(WRAP, false)));
    lists.unshift(...otherModules(scope));
    addSecurity(scope, main.assembly, fromTables);
    addForwarders(scope, fromTables);
  } catch (error) {
    lists.push(reportFailure(scope, main.assembly, error, 'an attribute'));
  }
  const moduleLists = attributeLists(scope, new Entity(main, makeToken(Table.Module, 1)), Implied.Nothing, 'module');
  return [...lists, ...fromTables.map((attribute) => attributeList(attribute, 'assembly')), ...moduleLists];
}

/** C# has a thrown object that is no exception wrapped in one, unless it is told not to. The runtime wraps only when told to. */
function wrapsThrownObjects({ assembly, metadata }: Module): boolean {
  if (metadata.rowCount(Table.Assembly) === 0 || metadata.rowCount(Table.MethodDef) === 0) return true;
  const settings = assembly.attribute(`${COMPILER_SERVICES}.RuntimeCompatibilityAttribute`)?.named ?? [];
  return settings.some(({ name, value }) => name === WRAP && value === true);
}

function otherModules(scope: FileScope): Syntax[] {
  const { assembly, metadata: md } = scope.context.system.main;
  const names: string[] = [];
  for (let row = 1; row <= md.rowCount(Table.File); row++)
    if (!(md.get(Col.FileFlags, row) & HOLDS_NO_METADATA)) names.push(md.string(Col.FileName, row));
  return names.length === 0
    ? []
    : [reportMismatch(scope, assembly, `the assembly also has the code in ${names.join(', ')}, which must be decompiled by itself`)];
}

function addForwarders(scope: FileScope, into: Syntax[]): void {
  const { system } = scope.context;
  const md = system.main.metadata;
  for (let row = 1; row <= md.rowCount(Table.ExportedType); row++) {
    const target = md.token(Col.ExportedTypeImplementation, row);
    if (tableOf(target) !== Table.AssemblyRef) continue;
    const [namespace, name] = [md.string(Col.ExportedTypeNamespace, row), md.string(Col.ExportedTypeName, row)];
    const def = system.main.reference(rowOf(target))?.findType(namespace, name) ?? system.missingType(namespace, name, null);
    into.push(pseudo(scope, COMPILER_SERVICES, 'TypeForwardedTo', keywordCall('typeof', scope.unboundType(def))));
  }
}
