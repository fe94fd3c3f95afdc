// What no body shows: modifiers, bases, constraints, layout, imports, overrides, constants, data, default arguments and attributes.

import { FieldData } from '../il/field-data.ts';
import {
  fieldWords,
  implementationWords,
  methodWords,
  pinvokeWords,
  SECURITY_ACTIONS,
  typeParameterWords,
  typeWords,
} from '../il/keywords.ts';
import { constantLiteral, hexBytes } from '../il/literals.ts';
import { marshalClause } from '../il/marshal.ts';
import { BadImageError } from '../metadata/blob.ts';
import { MethodFlags, MethodImplFlags, Semantics, TypeFlags } from '../metadata/flags.ts';
import { EMPTY } from '../metadata/lists.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { type Attribute, type AttributeValue, type NamedArgument, readNamedArguments } from '../symbols/attributes.ts';
import { Entity } from '../symbols/entity.ts';
import { Known } from '../symbols/known.ts';
import { type Event, type Field, type Method, type Parameter, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isGenerated, isNumbered, plainName, type StableNames } from './stable-names.ts';

/** These depend on the compiler's version and settings, name generated types, or say what a body shows itself. */
const INCIDENTAL_ATTRIBUTE =
  /^System\.Runtime\.CompilerServices\.(Nullable\w*|\w+StateMachine|CompilerGenerated|CompilationRelaxations|RuntimeCompatibility|RefSafetyRules|SkipLocalsInit)Attribute$|^System\.Diagnostics\.Debugg(erStepThrough|erBrowsable|able)Attribute$|^System\.Security\.UnverifiableCodeAttribute$/;
/** On an assembly or a type it only repeats what the methods say, and stays behind when a trimmer takes the last of those. */
const HAS_EXTENSIONS = 'System.Runtime.CompilerServices.ExtensionAttribute';
/** These speak only to a debugger, or to the compiler of a caller, which generated code does not have. */
const IDLE_WHEN_GENERATED =
  /^System\.(?:Diagnostics\.Debugger\w+|Runtime\.CompilerServices\.(?:Dynamic|TupleElementNames|NativeInteger|ScopedRef))Attribute$/;
const PARAMETER_WORDS = [
  [0x1, '[in] '],
  [0x2, '[out] '],
  [0x10, '[opt] '],
] as const;
const RETARGETABLE = 0x100;
const DATA_BYTES_PER_LINE = 32;
const NO_BYTES = new Uint8Array();

function append(lines: string[], more: readonly string[], prefix = ''): void {
  for (let i = 0; i < more.length; i++) lines.push(prefix + more[i]);
}

/** A parameter that an obfuscator left without a name must have one in C#. */
function unnamedParameter({ association, semantics, parameters }: Method, parameter: Parameter): string {
  return association !== null && semantics !== Semantics.Getter && parameter === parameters.at(-1) ? 'value' : `arg${parameter.index}`;
}

function typeText(type: Type): string {
  if (type.def)
    return plainName(type.def.fullName) + (type.args.length > 0 && !type.isOpen ? `<${type.args.map(typeText).join(', ')}>` : '');
  return type.element === type ? plainName(`${type}`) : typeText(type.element) + (type.isPointer ? '*' : type.rankSuffix);
}

function valueText({ type, value }: AttributeValue): string {
  if (type.def?.isMissing && type.known === Known.None) throw new BadImageError('the size of an enum is unknown');
  if (Array.isArray(value)) return `(${typeText(type)})[${value.map(valueText).join(', ')}]`;
  if (value instanceof Type) return `typeof(${typeText(value)})`;
  return typeof value === 'string' ? JSON.stringify(value) : `(${typeText(type)})${Object.is(value, -0) ? '-0' : value}`;
}

function namedText(argument: NamedArgument): string {
  return `${plainName(argument.name)} = ${valueText(argument)}`;
}

/** Arguments are decoded where they can be, since their bytes name each type with the version of its assembly. */
function decodedOrRaw(decode: () => string, raw: () => string): string {
  try {
    return decode();
  } catch (error) {
    if (!(error instanceof BadImageError)) throw error;
    return raw();
  }
}

/** Gives each declaration as lines that are equal for two builds of the same source. */
export class DeclarationLines {
  private readonly module: Module;
  private readonly names: StableNames;
  private readonly data: FieldData;

  constructor(module: Module, names: StableNames) {
    this.module = module;
    this.names = names;
    this.data = new FieldData(module.file);
  }

  assembly(): string[] {
    const { assembly, file, metadata: md } = this.module;
    const { version, publicKey, culture, flags } = file.identity;
    const { entryPoint } = file.cli;
    const compatibility = assembly.attribute('System.Runtime.CompilerServices.RuntimeCompatibilityAttribute');
    const wraps = compatibility?.named.some(({ name, value }) => name === 'WrapNonExceptionThrows' && value === true);
    return [
      `version ${version.join('.')}`,
      `key ${hexBytes(publicKey)}`,
      ...(culture ? [`culture ${plainName(culture)}`] : []),
      ...(flags & RETARGETABLE ? ['retargetable'] : []),
      ...(wraps ? [] : ['what is thrown is not wrapped in an exception']),
      ...(entryPoint ? [`starts at ${tableOf(entryPoint) === Table.MethodDef ? this.names.of(entryPoint) : 'code in another place'}`] : []),
      ...Array.from({ length: md.rowCount(Table.File) }, (_, i) => `file ${plainName(md.string(Col.FileName, i + 1))}`).sort(),
      ...this.extras(assembly),
      ...this.extras(new Entity(this.module, makeToken(Table.Module, 1))).map((line) => `module ${line}`),
    ];
  }

  type(def: TypeDef): string[] {
    const { names } = this;
    const md = this.module.metadata;
    const base = md.token(Col.TypeDefExtends, rowOf(def.token));
    const layout = (row: number): string => `size ${md.get(Col.ClassLayoutClassSize, row)} pack ${md.get(Col.ClassLayoutPackingSize, row)}`;
    const offset = (row: number): string => ` at ${md.get(Col.FieldLayoutOffset, row)}`;
    const isLaidOut = isNumbered(def) ? def.flags & TypeFlags.ExplicitLayout : def.flags & TypeFlags.LayoutMask;
    const fieldName = (field: Field): string => (isNumbered(field) ? names.of(field.token) : plainName(field.name));
    const fields = (isLaidOut ? def.fields : [])
      .filter(({ isStatic }) => !isStatic)
      .map((field) => `field ${fieldName(field)}${this.related(Col.FieldLayoutField, field, offset)}`);
    const isData = isNumbered(def) && def.isValueType && def.methods.length + def.fields.length === 0;
    // COM calls a method by its position.
    const isCom =
      def.isInterface && (def.flags & TypeFlags.Import || def.hasAttribute('System.Runtime.InteropServices.InterfaceTypeAttribute'));
    return [
      typeWords(def.flags & ~(TypeFlags.HasSecurity | TypeFlags.BeforeFieldInit | (isData ? TypeFlags.VisibilityMask : 0))),
      ...(base === 0 ? [] : [`extends ${names.of(base)}`]),
      ...this.related(Col.InterfaceImplClass, def, (row) => `implements ${names.of(md.token(Col.InterfaceImplInterface, row))}`),
      ...this.constraints(def.type.args, def),
      ...this.related(Col.ClassLayoutParent, def, layout),
      ...(def.flags & TypeFlags.SequentialLayout ? fields : fields.sort()),
      ...(isCom ? def.methods.map((method) => `slot ${names.of(method.token)}`) : []),
      ...this.related(Col.MethodImplClass, def, (row) => this.inheritedOverride(row, def)).filter(Boolean),
      ...this.extras(def, isGenerated(def)),
    ];
  }

  field(field: Field): string[] {
    const row = this.module.metadata.rowWhere(Col.FieldRvaField, field.token);
    const lines = [fieldWords(field.flags)];
    const bytes = row === 0 ? NO_BYTES : this.data.storedBytes(row);
    for (let at = 0; at < bytes.length; at += DATA_BYTES_PER_LINE)
      lines.push(`data ${hexBytes(bytes.subarray(at, at + DATA_BYTES_PER_LINE))}`);
    return lines.concat(this.extras(field, isGenerated(field)));
  }

  association(member: Property | Event): string[] {
    const md = this.module.metadata;
    const row = rowOf(member.token);
    const accessor = (link: number): string =>
      `${Semantics[md.get(Col.MethodSemanticsSemantics, link)]} ${this.names.of(md.token(Col.MethodSemanticsMethod, link))}`;
    return [
      member instanceof Property ? this.names.signatureAt(Col.PropertySignature, row) : this.names.of(md.token(Col.EventType, row)),
      ...this.related(Col.MethodSemanticsAssociation, member, accessor),
      ...this.extras(member),
    ];
  }

  method(method: Method): string[] {
    const md = this.module.metadata;
    const imported = (row: number): string => {
      const library = md.string(Col.ModuleRefName, md.get(Col.ImplMapImportScope, row));
      return `imports ${plainName(md.string(Col.ImplMapImportName, row))} from ${plainName(library)} ${pinvokeWords(md.get(Col.ImplMapFlags, row))}`;
    };
    const overridden = (row: number): string => `overrides ${this.names.of(md.token(Col.MethodImplDeclaration, row))}`;
    const isCompilers = isGenerated(method);
    const lines = [methodWords(method.flags & ~MethodFlags.HasSecurity) + implementationWords(method.implFlags)];
    if (method.isStaticConstructor && method.declaring.flags & TypeFlags.BeforeFieldInit) lines.push('beforefieldinit');
    if ((method.implFlags & MethodImplFlags.CodeTypeMask) === MethodImplFlags.Native && method.rva !== 0)
      lines.push(`native code at ${method.rva}`);
    append(lines, this.related(Col.ImplMapMember, method, imported));
    append(lines, this.related(Col.MethodImplBody, method, overridden));
    append(lines, this.constraints(method.typeArguments, method));
    append(lines, this.extras(method.returnParameter, isCompilers), 'return ');
    const { parameters } = method;
    for (let i = 0; i < parameters.length; i++) {
      const entity = parameters[i];
      const words = entity.flags === 0 ? '' : PARAMETER_WORDS.map(([flag, word]) => (entity.flags & flag ? word : '')).join('');
      const name = isCompilers ? `${entity.index}` : plainName(entity.name) || unnamedParameter(method, entity);
      lines.push(`parameter ${words}${name}`);
      append(lines, this.extras(entity, isCompilers), `parameter ${name} `);
    }
    append(lines, this.extras(method, isCompilers));
    return lines;
  }

  /** Empty where the overriding method is the type's own, and so has the line itself. */
  private inheritedOverride(row: number, def: TypeDef): string {
    const md = this.module.metadata;
    const body = md.token(Col.MethodImplBody, row);
    if (tableOf(body) === Table.MethodDef && this.module.methodDef(rowOf(body)).declaring === def) return '';
    return `overrides ${this.names.of(md.token(Col.MethodImplDeclaration, row))} with ${this.names.of(body)}`;
  }

  private related(owner: Col, { token }: Entity, describe: (row: number) => string): readonly string[] {
    const rows = token === 0 ? EMPTY : this.module.metadata.rowsWhere(owner, token);
    return rows.length === 0 ? EMPTY : rows.map(describe).sort();
  }

  private constraints(types: readonly Type[], owner: TypeDef | Method): readonly string[] {
    if (types.length === 0) return EMPTY;
    const bound = (row: number): string => this.names.of(this.module.metadata.token(Col.GenericParamConstraintType, row));
    return types.flatMap(({ parameter }) => {
      if (!parameter) return [];
      const bounds = this.related(Col.GenericParamConstraintOwner, parameter, bound);
      const name = isGenerated(owner) ? parameter.index : plainName(parameter.name);
      return [
        `where ${name} ${typeParameterWords(parameter.flags)}${bounds.join(', ')}`,
        ...(isGenerated(owner) ? [] : this.extras(parameter)),
      ];
    });
  }

  private extras(entity: Entity, isCompilers = false): readonly string[] {
    const { token } = entity;
    if (token === 0) return EMPTY;
    const md = this.module.metadata;
    const lines: string[] = [];
    // Few entities have any of these, and asking first spares making their functions.
    if (md.rowWhere(Col.ConstantParent, token) || md.rowWhere(Col.FieldMarshalParent, token) || md.rowWhere(Col.DeclSecurityParent, token))
      append(lines, this.pseudoAttributes(entity));
    if (entity.attributes.length > 0) append(lines, this.attributes(entity, isCompilers));
    return lines;
  }

  private pseudoAttributes(entity: Entity): string[] {
    const md = this.module.metadata;
    const constant = (row: number): string => `= ${constantLiteral(md.blob(Col.ConstantValue, row), md.get(Col.ConstantType, row) & 0xff)}`;
    return this.related(Col.ConstantParent, entity, constant).concat(
      this.related(Col.FieldMarshalParent, entity, () => marshalClause(md, entity.token)),
      this.related(Col.DeclSecurityParent, entity, (row) => this.permissions(row)).filter(Boolean),
    );
  }

  private attributes({ token, attributes }: Entity, isCompilers: boolean): string[] {
    const matters = ({ typeName }: Attribute): boolean =>
      !INCIDENTAL_ATTRIBUTE.test(typeName) &&
      !(isCompilers && IDLE_WHEN_GENERATED.test(typeName)) &&
      !(typeName === HAS_EXTENSIONS && tableOf(token) !== Table.MethodDef);
    return attributes
      .filter(matters)
      .map((attribute) => this.attribute(attribute))
      .sort();
  }

  private attribute(attribute: Attribute): string {
    const md = this.module.metadata;
    const token = md.token(Col.CustomAttributeType, attribute.row);
    const ctor = this.names.of(token);
    const decode = (): string => {
      attribute.checkIntact();
      const boxing = (i: number): string => (attribute.ctor.parameterTypes[i].known === Known.Object ? '(object)' : '');
      const args = [...attribute.args.map((argument, i) => boxing(i) + valueText(argument)), ...attribute.named.map(namedText)];
      return `[${ctor.split('::')[0]}(${args.join(', ')})]`;
    };
    return decodedOrRaw(decode, () => `[${ctor} ${hexBytes(md.blobBytes(Col.CustomAttributeValue, attribute.row))}]`);
  }

  /** Empty for the request that the compiler adds wherever unsafe code is allowed. */
  private permissions(row: number): string {
    const md = this.module.metadata;
    const decode = (): string => {
      const reader = md.blob(Col.DeclSecurityPermissionSet, row);
      if (reader.u8() !== '.'.charCodeAt(0)) throw new BadImageError('the permissions are XML');
      const permissions = Array.from({ length: reader.count() }, () => {
        const name = plainName(reader.serializedString()?.split(',')[0] ?? '');
        reader.compressed();
        return `${name}(${readNamedArguments(this.module, reader, reader.compressed()).map(namedText).join(', ')})`;
      });
      return permissions.filter((text) => !/\(SkipVerification = [^,]*$/.test(text)).join(' ');
    };
    const text = decodedOrRaw(decode, () => hexBytes(md.blobBytes(Col.DeclSecurityPermissionSet, row)));
    return text && `security ${SECURITY_ACTIONS[md.get(Col.DeclSecurityAction, row) - 1]} ${text}`;
  }
}
