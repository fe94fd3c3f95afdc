import { keywordCall, type Syntax } from '../../csharp/syntax.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { Entity } from '../../symbols/entity.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeList, attributeLists, Implied } from './attributes.ts';
import { reportFailure } from './failures.ts';
import { addSecurity, COMPILER_SERVICES, pseudo, stringLiteral } from './pseudo-attributes.ts';

export function assemblyAttributes(scope: FileScope): Syntax[] {
  const { main } = scope.context.system;
  const { version, culture } = main.file.identity;
  const lists = [...attributeLists(scope, main.assembly, Implied.Nothing, 'assembly')];
  const fromTables = [pseudo(scope, 'System.Reflection', 'AssemblyVersion', stringLiteral(scope, version.join('.')))];
  if (culture !== '') fromTables.push(pseudo(scope, 'System.Reflection', 'AssemblyCulture', stringLiteral(scope, culture)));
  try {
    addSecurity(scope, main.assembly, fromTables);
    addForwarders(scope, fromTables);
  } catch (error) {
    lists.push(reportFailure(scope, main.assembly, error, 'an attribute'));
  }
  const moduleLists = attributeLists(scope, new Entity(main, makeToken(Table.Module, 1)), Implied.Nothing, 'module');
  return [...lists, ...fromTables.map((attribute) => attributeList(attribute, 'assembly')), ...moduleLists];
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
