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
const PARAMETER_WORDS = new Map([
  [0x1, '[in] '],
  [0x2, '[out] '],
  [0x10, '[opt] '],
]);
const RETARGETABLE = 0x100;
const DATA_BYTES_PER_LINE = 32;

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
    const bytes = row === 0 ? new Uint8Array() : this.data.storedBytes(row);
    const data = Array.from({ length: Math.ceil(bytes.length / DATA_BYTES_PER_LINE) }, (_, i) =>
      hexBytes(bytes.subarray(i * DATA_BYTES_PER_LINE, (i + 1) * DATA_BYTES_PER_LINE)),
    );
    return [fieldWords(field.flags), ...data.map((line) => `data ${line}`), ...this.extras(field, isGenerated(field))];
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
    const parameter = (entity: Parameter): string[] => {
      const words = [...PARAMETER_WORDS].map(([flag, word]) => (entity.flags & flag ? word : '')).join('');
      // A parameter that an obfuscator left without a name must have one in C#.
      const isValue = method.association !== null && method.semantics !== Semantics.Getter && entity === method.parameters.at(-1);
      const name = isGenerated(method) ? `${entity.index}` : plainName(entity.name) || (isValue ? 'value' : `arg${entity.index}`);
      return [`parameter ${words}${name}`, ...this.extras(entity, isGenerated(method)).map((line) => `parameter ${name} ${line}`)];
    };
    const isNative = (method.implFlags & MethodImplFlags.CodeTypeMask) === MethodImplFlags.Native && method.rva !== 0;
    return [
      methodWords(method.flags & ~MethodFlags.HasSecurity) + implementationWords(method.implFlags),
      ...(method.isStaticConstructor && method.declaring.flags & TypeFlags.BeforeFieldInit ? ['beforefieldinit'] : []),
      ...(isNative ? [`native code at ${method.rva}`] : []),
      ...this.related(Col.ImplMapMember, method, imported),
      ...this.related(Col.MethodImplBody, method, (row) => `overrides ${this.names.of(md.token(Col.MethodImplDeclaration, row))}`),
      ...this.constraints(method.typeArguments, method),
      ...this.extras(method.returnParameter, isGenerated(method)).map((line) => `return ${line}`),
      ...method.parameters.flatMap(parameter),
      ...this.extras(method, isGenerated(method)),
    ];
  }

  /** Empty where the overriding method is the type's own, and so has the line itself. */
  private inheritedOverride(row: number, def: TypeDef): string {
    const md = this.module.metadata;
    const body = md.token(Col.MethodImplBody, row);
    if (tableOf(body) === Table.MethodDef && this.module.methodDef(rowOf(body)).declaring === def) return '';
    return `overrides ${this.names.of(md.token(Col.MethodImplDeclaration, row))} with ${this.names.of(body)}`;
  }

  private related(owner: Col, { token }: Entity, describe: (row: number) => string): string[] {
    return token === 0 ? [] : this.module.metadata.rowsWhere(owner, token).map(describe).sort();
  }

  private constraints(types: readonly Type[], owner: TypeDef | Method): string[] {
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

  private extras(entity: Entity, isCompilers = false): string[] {
    const md = this.module.metadata;
    const constant = (row: number): string => `= ${constantLiteral(md.blob(Col.ConstantValue, row), md.get(Col.ConstantType, row) & 0xff)}`;
    const isIncidental = (name: string): boolean =>
      INCIDENTAL_ATTRIBUTE.test(name) ||
      (isCompilers && IDLE_WHEN_GENERATED.test(name)) ||
      (name === HAS_EXTENSIONS && tableOf(entity.token) !== Table.MethodDef);
    return [
      ...this.related(Col.ConstantParent, entity, constant),
      ...this.related(Col.FieldMarshalParent, entity, () => marshalClause(md, entity.token)),
      ...this.related(Col.DeclSecurityParent, entity, (row) => this.permissions(row)).filter(Boolean),
      ...entity.attributes.flatMap((attribute) => (isIncidental(attribute.typeName) ? [] : this.attribute(attribute))).sort(),
    ];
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
