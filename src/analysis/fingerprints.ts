// What an author declared, as text that is equal for two builds of the same source.

import { MethodFlags, TypeFlags } from '../metadata/flags.ts';
import { ClauseKind, InstructionReader } from '../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../metadata/opcodes.ts';
import { Col, rowOf } from '../metadata/schema.ts';
import type { Entity } from '../symbols/entity.ts';
import type { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { StableNames, withoutFileHash } from './stable-names.ts';

const VARIABLE_ACCESS = /^((?:ld|st)(?:loc|arg)a?)(?:\.(\d))?$/;
/** These depend on the nullable context and the debug settings of a build, or name generated types. */
const INCIDENTAL_ATTRIBUTE =
  /^System\.Runtime\.CompilerServices\.(Nullable\w*|\w+StateMachine|CompilerGenerated)Attribute$|^System\.Diagnostics\.Debugger(StepThrough|Browsable)Attribute$/;

/** Texts by the stable name of what they describe. */
export type Fingerprints = Map<string, string>;

function isAuthored(def: TypeDef): boolean {
  if (withoutFileHash(def.metadataName).startsWith('<') || def.hasAttribute('Microsoft.CodeAnalysis.EmbeddedAttribute')) return false;
  return def.declaring === null || isAuthored(def.declaring);
}

/** Two `file` types may share a name. */
function add(prints: Fingerprints, name: string, text: string): void {
  const other = prints.get(name);
  prints.set(name, other === undefined ? text : [other, text].sort().join(''));
}

/**
 * The IL of each method that an author declared, followed by that of the lambdas, local functions and state machines it reaches.
 * Token values, local slots, short opcodes, `nop` and the numbers in generated names are left out.
 */
export function methodFingerprints(module: Module): Fingerprints {
  const names = new StableNames(module);
  const prints: Fingerprints = new Map();
  for (const method of module.allTypes.filter(isAuthored).flatMap((def) => def.methods)) {
    if (!method.hasBody || (method.name.startsWith('<') && method.name !== '<Main>$')) continue;
    const ordinals = new Map<string, number>();
    const reached = new Set([method.token]);
    const bodies: string[] = [];
    for (const token of reached) {
      bodies.push(names.renumber(bodyText(module.methodDef(rowOf(token)), names), ordinals, (next) => reached.add(next)));
    }
    add(prints, names.of(method.token), bodies.join('-- generated\n'));
  }
  return prints;
}

function bodyText(method: Method, names: StableNames): string {
  const { code, clauses, localsToken } = method.readBody();
  const localTypes = names.localTypes(localsToken);
  const locals = new Map<number, number>();
  const indexAt = new Int32Array(code.length + 1);
  const instructions: { text: string; targets: readonly number[] }[] = [];

  const variable = (operation: string, slot: number): string => {
    if (operation.includes('arg')) return `${operation} ${slot}`;
    if (locals.has(slot)) return `${operation} ${locals.get(slot)}`;
    locals.set(slot, locals.size);
    return `${operation} ${locals.size - 1} ${localTypes[slot]}`;
  };
  for (const reader = new InstructionReader(code); reader.next(); ) {
    indexAt[reader.offset] = instructions.length;
    if (reader.opcode === Opcode.Nop) continue;
    const operation = mnemonic(reader.opcode).replace(/\.s$/, '');
    const access = VARIABLE_ACCESS.exec(operation);
    const isBranch = reader.kind === OperandKind.Branch || reader.kind === OperandKind.ShortBranch;
    instructions.push({
      text: access ? variable(access[1], Number(access[2] ?? reader.operand)) : operation + operandText(reader, method.module, names),
      targets: isBranch ? [reader.operand] : reader.kind === OperandKind.Switch ? reader.targets : [],
    });
  }
  indexAt[code.length] = instructions.length;

  const distance = (from: number, target: number): string => ` ${indexAt[target] < from ? '' : '+'}${indexAt[target] - from}`;
  const range = (start: number, end: number): string => `${indexAt[start]}..${indexAt[end]}`;
  return [
    ...instructions.map(({ text, targets }, index) => `${text}${targets.map((target) => distance(index, target)).join('')}\n`),
    ...clauses.map((clause) => {
      const caught = clause.kind === ClauseKind.Catch ? ` ${names.of(clause.tokenOrFilter)}` : '';
      return `try ${range(clause.tryStart, clause.tryEnd)} ${ClauseKind[clause.kind]} ${range(clause.handlerStart, clause.handlerEnd)}${caught}\n`;
    }),
  ].join('');
}

function operandText(reader: InstructionReader, module: Module, names: StableNames): string {
  switch (reader.kind) {
    case OperandKind.None:
    case OperandKind.Branch:
    case OperandKind.ShortBranch:
    case OperandKind.Switch:
      return '';
    case OperandKind.Int8:
    case OperandKind.Int32:
      return ` ${reader.operand}`;
    case OperandKind.Int64:
    case OperandKind.Float32:
    case OperandKind.Float64:
      return Object.is(reader.wide, -0) ? ' -0' : ` ${reader.wide}`;
    case OperandKind.String:
      return ` ${JSON.stringify(module.metadata.userString(reader.operand))}`;
    default:
      return ` ${names.of(reader.operand)}`;
  }
}

/** What no body shows: modifiers, bases, constraints, layout, imports, constants, default arguments and attributes. */
export function declarationFingerprints(module: Module): Fingerprints {
  const md = module.metadata;
  const names = new StableNames(module);
  const prints: Fingerprints = new Map();
  const hex = (column: Col, row: number): string => Array.from(md.blobBytes(column, row), (b) => b.toString(16).padStart(2, '0')).join('');
  const related = (owner: Col, token: number, describe: (row: number) => string): string[] =>
    token === 0 ? [] : md.rowsWhere(owner, token).map(describe).sort();

  const extras = ({ token, attributes }: Entity): string[] => [
    ...related(Col.ConstantParent, token, (row) => `= ${hex(Col.ConstantValue, row)}`),
    ...related(Col.FieldMarshalParent, token, (row) => `marshal ${hex(Col.FieldMarshalNativeType, row)}`),
    ...attributes
      .filter(({ typeName }) => !INCIDENTAL_ATTRIBUTE.test(typeName))
      .map(({ row }) => `[${names.of(md.token(Col.CustomAttributeType, row))} ${hex(Col.CustomAttributeValue, row)}]`)
      .sort(),
  ];
  const constraints = (types: readonly Type[]): string[] =>
    types.flatMap(({ parameter }) => {
      if (!parameter) return [];
      const bound = (row: number): string => names.of(md.token(Col.GenericParamConstraintType, row));
      const bounds = related(Col.GenericParamConstraintOwner, parameter.token, bound);
      return [`where ${parameter.name} 0x${parameter.flags.toString(16)} ${bounds.join(', ')}`, ...extras(parameter)];
    });
  const describe = (name: string, entity: Entity, flags: number, lines: readonly string[] = []): void =>
    add(prints, name, `${[`flags 0x${flags.toString(16)}`, ...lines, ...extras(entity)].join('\n')}\n`);

  for (const def of module.allTypes.filter(isAuthored)) {
    const owner = names.of(def.token);
    const base = md.token(Col.TypeDefExtends, rowOf(def.token));
    const layout = (row: number): string => `size ${md.get(Col.ClassLayoutClassSize, row)} pack ${md.get(Col.ClassLayoutPackingSize, row)}`;
    const laidOut = def.flags & TypeFlags.LayoutMask ? def.fields.filter((field) => !field.isStatic) : [];
    describe(owner, def, def.flags & ~(TypeFlags.HasSecurity | (base === 0 ? TypeFlags.BeforeFieldInit : 0)), [
      ...(base === 0 ? [] : [`extends ${names.of(base)}`]),
      ...related(Col.InterfaceImplClass, def.token, (row) => `implements ${names.of(md.token(Col.InterfaceImplInterface, row))}`),
      ...constraints(def.type.args),
      ...related(Col.ClassLayoutParent, def.token, layout),
      ...laidOut.map(
        ({ name, token }) => `${name} ${related(Col.FieldLayoutField, token, (row) => `at ${md.get(Col.FieldLayoutOffset, row)}`)}`,
      ),
    ]);
    for (const field of def.fields) if (!field.name.startsWith('<')) describe(names.of(field.token), field, field.flags);
    for (const member of [...def.properties, ...def.events]) {
      describe(`${owner}::${withoutFileHash(member.name).replaceAll('global::', '')}`, member, 0);
    }
    for (const method of def.methods) {
      if (method.name.startsWith('<')) continue;
      const imported = (row: number): string =>
        `from ${md.string(Col.ModuleRefName, md.get(Col.ImplMapImportScope, row))} ${md.string(Col.ImplMapImportName, row)} ${md.get(Col.ImplMapFlags, row)}`;
      describe(names.of(method.token), method, method.flags & ~MethodFlags.HasSecurity, [
        `implementation 0x${method.implFlags.toString(16)}`,
        ...related(Col.ImplMapMember, method.token, imported),
        ...constraints(method.typeArguments),
        ...extras(method.returnParameter),
        ...method.parameters.flatMap((parameter) => [
          `parameter ${parameter.name} 0x${parameter.flags.toString(16)}`,
          ...extras(parameter),
        ]),
      ]);
    }
  }
  return prints;
}
