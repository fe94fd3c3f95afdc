// What no body shows: modifiers, bases, constraints, layout, imports, constants, default arguments and attributes.

import { fieldWords, implementationWords, methodWords, pinvokeWords, typeParameterWords, typeWords } from '../il/keywords.ts';
import { constantLiteral, hexBytes } from '../il/literals.ts';
import { marshalClause } from '../il/marshal.ts';
import { BadImageError } from '../metadata/blob.ts';
import { MethodFlags, TypeFlags } from '../metadata/flags.ts';
import { Col, rowOf } from '../metadata/schema.ts';
import type { Attribute, AttributeValue } from '../symbols/attributes.ts';
import type { Entity } from '../symbols/entity.ts';
import { Known } from '../symbols/known.ts';
import type { Member, Method, Parameter } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { addFingerprint, type Fingerprints, isAuthored } from './fingerprints.ts';
import { StableNames, withoutFileHash } from './stable-names.ts';

/** These depend on the compiler's version and settings, or name generated types. */
const INCIDENTAL_ATTRIBUTE =
  /^System\.Runtime\.CompilerServices\.(Nullable\w*|\w+StateMachine|CompilerGenerated|CompilationRelaxations|RuntimeCompatibility)Attribute$|^System\.Diagnostics\.Debugg(erStepThrough|erBrowsable|able)Attribute$/;
const PARAMETER_WORDS = new Map([
  [0x1, '[in] '],
  [0x2, '[out] '],
  [0x10, '[opt] '],
]);

function valueText({ type, value }: AttributeValue): string {
  if (type.def?.isMissing && type.known === Known.None) throw new BadImageError('the size of an enum is unknown');
  if (Array.isArray(value)) return `(${type})[${value.map(valueText).join(', ')}]`;
  if (value instanceof Type) return `typeof(${withoutFileHash(`${value}`)})`;
  return typeof value === 'string' ? JSON.stringify(value) : `(${type})${Object.is(value, -0) ? '-0' : value}`;
}

class Describer {
  readonly prints: Fingerprints = new Map();
  private readonly module: Module;
  private readonly names: StableNames;

  constructor(module: Module) {
    this.module = module;
    this.names = new StableNames(module);
  }

  assembly(): void {
    const { assembly, file } = this.module;
    const lines = [`version ${file.identity.version.join('.')}`, `key ${hexBytes(file.identity.publicKey)}`, ...this.extras(assembly)];
    addFingerprint(this.prints, '<assembly>', null, `${lines.join('\n')}\n`);
  }

  type(def: TypeDef): void {
    const { names } = this;
    const md = this.module.metadata;
    const owner = names.of(def.token);
    const base = md.token(Col.TypeDefExtends, rowOf(def.token));
    const layout = (row: number): string => `size ${md.get(Col.ClassLayoutClassSize, row)} pack ${md.get(Col.ClassLayoutPackingSize, row)}`;
    const offset = (row: number): string => ` at ${md.get(Col.FieldLayoutOffset, row)}`;
    const laidOut = def.flags & TypeFlags.LayoutMask ? def.fields.filter((field) => !field.isStatic) : [];
    this.add(owner, def, [
      typeWords(def.flags & ~(TypeFlags.HasSecurity | (base === 0 ? TypeFlags.BeforeFieldInit : 0))),
      ...(base === 0 ? [] : [`extends ${names.of(base)}`]),
      ...this.related(Col.InterfaceImplClass, def, (row) => `implements ${names.of(md.token(Col.InterfaceImplInterface, row))}`),
      ...this.constraints(def.type.args),
      ...this.related(Col.ClassLayoutParent, def, layout),
      ...laidOut.map((field) => `field ${field.name}${this.related(Col.FieldLayoutField, field, offset)}`),
    ]);
    for (const field of def.fields) if (!field.name.startsWith('<')) this.add(names.of(field.token), field, [fieldWords(field.flags)]);
    for (const member of [...def.properties, ...def.events])
      this.add(`${owner}::${withoutFileHash(member.name).replaceAll('global::', '')}`, member, []);
    // The compiler derives all that a delegate has from `Invoke`, and a trimmer may remove the rest.
    const { invokeMethod } = def.type;
    for (const method of invokeMethod ? [invokeMethod.definition] : def.methods) if (!method.name.startsWith('<')) this.method(method);
  }

  private method(method: Method): void {
    const md = this.module.metadata;
    const imported = (row: number): string =>
      `imports ${md.string(Col.ImplMapImportName, row)} from ${md.string(Col.ModuleRefName, md.get(Col.ImplMapImportScope, row))} ${pinvokeWords(md.get(Col.ImplMapFlags, row))}`;
    const parameter = (entity: Parameter): string[] => {
      const words = [...PARAMETER_WORDS].map(([flag, word]) => (entity.flags & flag ? word : '')).join('');
      return [`parameter ${words}${entity.name}`, ...this.extras(entity).map((line) => `parameter ${entity.name} ${line}`)];
    };
    this.add(this.names.of(method.token), method, [
      methodWords(method.flags & ~MethodFlags.HasSecurity) + implementationWords(method.implFlags),
      ...this.related(Col.ImplMapMember, method, imported),
      ...this.constraints(method.typeArguments),
      ...this.extras(method.returnParameter).map((line) => `return ${line}`),
      ...method.parameters.flatMap(parameter),
    ]);
  }

  private add(name: string, symbol: TypeDef | Member, lines: readonly string[]): void {
    addFingerprint(this.prints, name, symbol, [...lines, ...this.extras(symbol)].map((line) => `${line.trimEnd()}\n`).join(''));
  }

  private related(owner: Col, { token }: Entity, describe: (row: number) => string): string[] {
    return token === 0 ? [] : this.module.metadata.rowsWhere(owner, token).map(describe).sort();
  }

  private constraints(types: readonly Type[]): string[] {
    const bound = (row: number): string => this.names.of(this.module.metadata.token(Col.GenericParamConstraintType, row));
    return types.flatMap(({ parameter }) => {
      if (!parameter) return [];
      const bounds = this.related(Col.GenericParamConstraintOwner, parameter, bound);
      return [`where ${parameter.name} ${typeParameterWords(parameter.flags)}${bounds.join(', ')}`, ...this.extras(parameter)];
    });
  }

  private extras(entity: Entity): string[] {
    const md = this.module.metadata;
    const constant = (row: number): string => `= ${constantLiteral(md.blob(Col.ConstantValue, row), md.get(Col.ConstantType, row) & 0xff)}`;
    const attributes = entity.attributes.filter(({ typeName }) => !INCIDENTAL_ATTRIBUTE.test(typeName));
    return [
      ...this.related(Col.ConstantParent, entity, constant),
      ...this.related(Col.FieldMarshalParent, entity, () => marshalClause(md, entity.token)),
      ...attributes.map((attribute) => this.attribute(attribute)).sort(),
    ];
  }

  /** Arguments are decoded where they can be, since their bytes name each type with the version of its assembly. */
  private attribute(attribute: Attribute): string {
    const md = this.module.metadata;
    const ctor = this.names.of(md.token(Col.CustomAttributeType, attribute.row));
    try {
      const args = [...attribute.args.map(valueText), ...attribute.named.map((named) => `${named.name} = ${valueText(named)}`)];
      return `[${ctor.split('::')[0]}(${args.join(', ')})]`;
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      return `[${ctor} ${hexBytes(md.blobBytes(Col.CustomAttributeValue, attribute.row))}]`;
    }
  }
}

export function declarationFingerprints(module: Module): Fingerprints {
  const describer = new Describer(module);
  describer.assembly();
  for (const def of module.allTypes) if (isAuthored(def)) describer.type(def);
  return describer.prints;
}
