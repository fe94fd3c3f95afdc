// Attributes that the compiler turns into flags and table rows, and that are therefore not among the custom attributes.

import { statesAsyncFlag } from '../../compiler/runtime-async.ts';
import { assign, keyword, keywordCall, literal, name, type Syntax } from '../../csharp/syntax.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { FieldFlags, MethodFlags, MethodImplFlags, ParamFlags, TypeFlags } from '../../metadata/flags.ts';
import { marshallingOf } from '../../metadata/marshalling.ts';
import { Col } from '../../metadata/schema.ts';
import { readNamedArguments } from '../../symbols/attributes.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import { type Field, type Method, type Parameter, RefKind } from '../../symbols/members.ts';
import { parseTypeName } from '../../symbols/serialized-names.ts';
import { TypeCategory, type TypeDef } from '../../symbols/type-def.ts';
import { constant } from '../constants.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeOf, frameworkType, namedArgument } from './attribute-syntax.ts';
import { reportMismatch } from './failures.ts';

export const INTEROP = 'System.Runtime.InteropServices';
export const COMPILER_SERVICES = 'System.Runtime.CompilerServices';

/** The values of `System.Runtime.InteropServices.CharSet`. */
enum CharSet {
  None = 1,
  Ansi,
  Unicode,
  Auto,
}

enum LayoutKind {
  Sequential = 0,
  Explicit = 2,
  Auto = 3,
}

enum ImportFlags {
  ExactSpelling = 0x1,
  CharSetMask = 0x6,
  BestFit = 0x10,
  NoBestFit = 0x20,
  SetLastError = 0x40,
  ConventionMask = 0x700,
  Winapi = 0x100,
  ThrowOnUnmappable = 0x1000,
  NoThrowOnUnmappable = 0x2000,
}

const REQUEST_MINIMUM = 8;
const DEFAULT_CHAR_SET = `${INTEROP}.DefaultCharSetAttribute`;

export function pseudo(scope: FileScope, namespace: string, typeName: string, ...args: Syntax[]): Syntax {
  return attributeOf(scope, frameworkType(scope, namespace, `${typeName}Attribute`).type, args);
}

export function stringLiteral(scope: FileScope, text: string): Syntax {
  return constant(scope, text, scope.context.system.type(Known.String));
}

export function enumValue(scope: FileScope, namespace: string, typeName: string, value: number): Syntax {
  const def = frameworkType(scope, namespace, typeName);
  def.assumeCategory(TypeCategory.Enum);
  return constant(scope, value, def.type);
}

export function named(field: string, value: Syntax | number | boolean): Syntax {
  return assign(name(field), typeof value === 'object' ? value : typeof value === 'number' ? literal(`${value}`) : keyword(`${value}`));
}

function defaultCharSet({ module }: Entity): CharSet | undefined {
  const found = module.attributesOf(1).find((attribute) => attribute.typeName === DEFAULT_CHAR_SET);
  return found && Number(found.args[0].value);
}

export function addTypeFlags(scope: FileScope, def: TypeDef, into: Syntax[]): void {
  // F# may keep the attribute beside its flag.
  if (def.flags & TypeFlags.Serializable && !def.isInterface && !def.hasAttribute('System.SerializableAttribute'))
    into.push(pseudo(scope, 'System', 'Serializable'));
  if (def.flags & TypeFlags.Import) into.push(pseudo(scope, INTEROP, 'ComImport'));
  if (def.flags & TypeFlags.SpecialName) into.push(pseudo(scope, COMPILER_SERVICES, 'SpecialName'));
  if (def.category === TypeCategory.Class || def.category === TypeCategory.Struct) addLayout(scope, def, into);
  if (def.flags & TypeFlags.HasSecurity) addSecurity(scope, def, into);
}

function addLayout(scope: FileScope, def: TypeDef, into: Syntax[]): void {
  const md = def.module.metadata;
  const { flags, isValueType } = def;
  // Both bits together mean extended layout, which the compiler takes from an attribute that stays in the metadata.
  if ((flags & TypeFlags.LayoutMask) === TypeFlags.LayoutMask) {
    if (!def.hasAttribute(`${INTEROP}.ExtendedLayoutAttribute`)) into.push(reportMismatch(scope, def, 'the type has extended layout'));
    return;
  }
  const row = md.rowWhere(Col.ClassLayoutParent, def.token);
  const pack = row && md.get(Col.ClassLayoutPackingSize, row);
  const size = row && md.get(Col.ClassLayoutClassSize, row);
  const kind =
    flags & TypeFlags.ExplicitLayout ? LayoutKind.Explicit : flags & TypeFlags.SequentialLayout ? LayoutKind.Sequential : LayoutKind.Auto;
  const charSet = flags & TypeFlags.AutoClass ? CharSet.Auto : flags & TypeFlags.UnicodeClass ? CharSet.Unicode : CharSet.Ansi;
  const hasOwnCharSet = charSet !== Math.max(defaultCharSet(def) ?? 0, CharSet.Ansi);
  const usualSize = isValueType && def.fields.every((field) => field.isStatic) ? 1 : 0;
  if (kind === (isValueType ? LayoutKind.Sequential : LayoutKind.Auto) && pack === 0 && size === usualSize && !hasOwnCharSet) return;
  const args = [enumValue(scope, INTEROP, 'LayoutKind', kind)];
  if (hasOwnCharSet) args.push(named('CharSet', enumValue(scope, INTEROP, 'CharSet', charSet)));
  if (pack !== 0) args.push(named('Pack', pack));
  if (size !== 0) args.push(named('Size', size));
  into.push(pseudo(scope, INTEROP, 'StructLayout', ...args));
}

export function addFieldFlags(scope: FileScope, field: Field, into: Syntax[]): void {
  const md = field.module.metadata;
  const row = (field.declaring.flags & TypeFlags.LayoutMask) === TypeFlags.ExplicitLayout && md.rowWhere(Col.FieldLayoutField, field.token);
  if (row) into.push(pseudo(scope, INTEROP, 'FieldOffset', literal(`${md.get(Col.FieldLayoutOffset, row)}`)));
  if (field.flags & FieldFlags.NotSerialized) into.push(pseudo(scope, 'System', 'NonSerialized'));
  if (field.flags & FieldFlags.SpecialName) into.push(pseudo(scope, COMPILER_SERVICES, 'SpecialName'));
  if (field.flags & FieldFlags.HasMarshal) addMarshalAs(scope, field, into);
}

/** Elsewhere the keyword `async` gives the flag, or the method is marked. */
function showsAsyncFlag({ context: { settings } }: FileScope, method: Method): boolean {
  return statesAsyncFlag(method) || (settings.isLoweredView && !settings.raises('async'));
}

/** `implied` holds the implementation flags that the declaration gives by itself. */
export function addMethodFlags(scope: FileScope, method: Method, implied: number, into: Syntax[]): void {
  let flags = method.implFlags & ~implied;
  if (flags & MethodImplFlags.Async && !showsAsyncFlag(scope, method)) flags &= ~MethodImplFlags.Async;
  if (flags === 0 && !(method.flags & (MethodFlags.PInvoke | MethodFlags.HasSecurity))) return;
  if (method.flags & MethodFlags.PInvoke) {
    addDllImport(scope, method, into);
    flags &= ~MethodImplFlags.PreserveSig;
  }
  if (flags & MethodImplFlags.PreserveSig) into.push(pseudo(scope, INTEROP, 'PreserveSig'));
  const codeType = flags & MethodImplFlags.CodeTypeMask;
  if (codeType === MethodImplFlags.Native && method.rva !== 0)
    into.push(reportMismatch(scope, method, 'the method is native code in the image'));
  const options = flags & ~(MethodImplFlags.CodeTypeMask | MethodImplFlags.PreserveSig);
  const args = options === 0 ? [] : [enumValue(scope, COMPILER_SERVICES, 'MethodImplOptions', options)];
  if (codeType !== 0) args.push(named('MethodCodeType', enumValue(scope, COMPILER_SERVICES, 'MethodCodeType', codeType)));
  if (args.length > 0) into.push(pseudo(scope, COMPILER_SERVICES, 'MethodImpl', ...args));
  if (method.flags & MethodFlags.HasSecurity) addSecurity(scope, method, into);
}

function addDllImport(scope: FileScope, method: Method, into: Syntax[]): void {
  const md = method.module.metadata;
  const row = md.rowWhere(Col.ImplMapMember, method.token);
  if (row === 0) return;
  const flags = md.get(Col.ImplMapFlags, row);
  const entryPoint = md.string(Col.ImplMapImportName, row);
  const charSet = ((flags & ImportFlags.CharSetMask) >> 1) + CharSet.None;
  const convention = flags & ImportFlags.ConventionMask;
  const args = [stringLiteral(scope, md.string(Col.ModuleRefName, md.get(Col.ImplMapImportScope, row)))];
  if (entryPoint !== '' && entryPoint !== scope.identifier(method.name)) args.push(named('EntryPoint', stringLiteral(scope, entryPoint)));
  if (convention > ImportFlags.Winapi)
    args.push(named('CallingConvention', enumValue(scope, INTEROP, 'CallingConvention', convention >> 8)));
  if (charSet !== (defaultCharSet(method) ?? CharSet.None)) args.push(named('CharSet', enumValue(scope, INTEROP, 'CharSet', charSet)));
  if (flags & ImportFlags.ExactSpelling) args.push(named('ExactSpelling', true));
  if (flags & ImportFlags.SetLastError) args.push(named('SetLastError', true));
  if (flags & (ImportFlags.BestFit | ImportFlags.NoBestFit)) args.push(named('BestFitMapping', (flags & ImportFlags.BestFit) !== 0));
  if (flags & (ImportFlags.ThrowOnUnmappable | ImportFlags.NoThrowOnUnmappable)) {
    args.push(named('ThrowOnUnmappableChar', (flags & ImportFlags.ThrowOnUnmappable) !== 0));
  }
  if (!(method.implFlags & MethodImplFlags.PreserveSig)) args.push(named('PreserveSig', false));
  into.push(pseudo(scope, INTEROP, 'DllImport', ...args));
}

export function addParameterFlags(scope: FileScope, parameter: Parameter, into: Syntax[]): void {
  const { flags, refKind } = parameter;
  if (flags & ParamFlags.In && refKind < RefKind.Out) into.push(pseudo(scope, INTEROP, 'In'));
  if (flags & ParamFlags.Out && refKind !== RefKind.Out && (refKind === RefKind.None || flags & ParamFlags.In))
    into.push(pseudo(scope, INTEROP, 'Out'));
  if (flags & ParamFlags.HasMarshal) addMarshalAs(scope, parameter, into);
}

function addMarshalAs(scope: FileScope, entity: Entity, into: Syntax[]): void {
  const found = marshallingOf(entity.module.metadata, entity.token);
  if (!found) return;
  const unmanagedType = (value: number): Syntax => enumValue(scope, INTEROP, 'UnmanagedType', value);
  const args = [unmanagedType(found.nativeType)];
  if (found.arraySubType !== undefined) args.push(named('ArraySubType', unmanagedType(found.arraySubType)));
  if (found.sizeParamIndex !== undefined) args.push(named('SizeParamIndex', found.sizeParamIndex));
  if (found.sizeConst !== undefined) args.push(named('SizeConst', found.sizeConst));
  if (found.iidParameterIndex !== undefined) args.push(named('IidParameterIndex', found.iidParameterIndex));
  if (found.safeArraySubType !== undefined)
    args.push(named('SafeArraySubType', enumValue(scope, INTEROP, 'VarEnum', found.safeArraySubType)));
  if (found.safeArrayUserDefinedSubType !== undefined) {
    const type = parseTypeName(entity.module, found.safeArrayUserDefinedSubType);
    args.push(named('SafeArrayUserDefinedSubType', keywordCall('typeof', scope.type(type))));
  }
  if (found.marshalType !== undefined) args.push(named('MarshalType', stringLiteral(scope, found.marshalType)));
  if (found.marshalCookie !== undefined) args.push(named('MarshalCookie', stringLiteral(scope, found.marshalCookie)));
  into.push(pseudo(scope, INTEROP, 'MarshalAs', ...args));
}

export function addSecurity(scope: FileScope, entity: Entity, into: Syntax[]): void {
  const { module } = entity;
  for (const row of module.metadata.rowsWhere(Col.DeclSecurityParent, entity.token)) {
    const action = module.metadata.get(Col.DeclSecurityAction, row);
    const actionSyntax = (): Syntax => enumValue(scope, 'System.Security.Permissions', 'SecurityAction', action);
    const reader = module.metadata.blob(Col.DeclSecurityPermissionSet, row);
    if (reader.peek() !== '.'.charCodeAt(0)) {
      // .NET 1 stored a permission set as XML.
      const xml = stringLiteral(scope, new TextDecoder('utf-16le').decode(reader.take(reader.remaining).slice()));
      into.push(pseudo(scope, 'System.Security.Permissions', 'PermissionSet', actionSyntax(), named('XML', xml)));
      continue;
    }
    reader.skip(1);
    for (let left = reader.count(); left > 0; left--) {
      const typeName = reader.serializedString();
      if (typeName === null) throw new BadImageError('a permission has no type');
      reader.compressed();
      const args = readNamedArguments(module, reader, reader.compressed());
      // The compiler requests this itself wherever unsafe code is allowed.
      if (action === REQUEST_MINIMUM && args.length === 1 && args[0].name === 'SkipVerification') continue;
      into.push(
        attributeOf(scope, parseTypeName(module, typeName), [actionSyntax(), ...args.map((argument) => namedArgument(scope, argument))]),
      );
    }
  }
}
