import { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { mapped } from '../metadata/lists.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { type MethodBody, readMethodBody } from '../metadata/method-body.ts';
import { findPdb, type PdbSearch } from '../metadata/pdb.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import {
  type ConstantValue,
  readConstant,
  readParameterCount,
  readSignature,
  readType,
  readTypes,
  type Signature,
  type TypeBuilder,
} from '../metadata/signatures.ts';
import { TokenMap } from '../metadata/token-map.ts';
import { type Attribute, AttributeTable } from './attributes.ts';
import { Documentation } from './documentation.ts';
import { Entity } from './entity.ts';
import { usesOuterParameter } from './hidden-parameters.ts';
import { Known } from './known.ts';
import { MemberTokens } from './member-tokens.ts';
import { Event, Field, Method, Property } from './members.ts';
import { NO_TYPES, Type } from './type.ts';
import { TypeCategory, TypeDef, TypeParameter } from './type-def.ts';
import type { TypeSystem } from './type-system.ts';

export interface LocalVariable {
  readonly type: Type;
  readonly isPinned: boolean;
}

const MAX_NESTING = 200;

/** One assembly's symbols within a type system, made on first use from its tokens. */
export class Module {
  readonly system: TypeSystem;
  readonly file: AssemblyFile;
  readonly metadata: Metadata;
  readonly name: string;
  /** Carries the assembly's attributes. */
  readonly assembly: Entity;
  readonly memberTokens: MemberTokens;
  private readonly attributeTable = new AttributeTable(this);
  private readonly typeDefs: (TypeDef | undefined)[];
  /** By row. They are made when first needed, since many references are never asked for a member. */
  private methodDefs: (Method | undefined)[] | null = null;
  private fieldDefs: (Field | undefined)[] | null = null;
  private readonly associations: TokenMap<Property | Event>;
  private readonly rawTypes: TokenMap<Type>;
  private readonly signatures = new Map<number, Signature<Type>>();
  private readonly references = new Map<number, Module | null>();
  private readonly builder: TypeBuilder<Type>;
  private cachedSymbols: PdbSearch | null = null;
  private cachedDocumentation: Documentation | null | undefined = undefined;
  /** The body that was read last, since several questions are asked of one method in turn. */
  private lastBody: MethodBody | null = null;
  private lastRva = 0;
  private depth = 0;
  private sawPinned = false;

  constructor(system: TypeSystem, file: AssemblyFile) {
    this.system = system;
    this.file = file;
    this.metadata = file.metadata;
    this.name = file.identity.name;
    this.assembly = new Entity(this, makeToken(Table.Assembly, 1));
    this.typeDefs = new Array(this.metadata.rowCount(Table.TypeDef) + 1);
    this.associations = new TokenMap(file.metadata);
    this.rawTypes = new TokenMap(file.metadata);
    this.memberTokens = new MemberTokens(this);
    this.builder = {
      primitive: (code) => system.type(code as number),
      named: (token, isValueType) => {
        const type = this.rawType(token);
        if (isValueType && !type.isValueType) type.def?.assumeCategory(TypeCategory.Struct);
        return type;
      },
      instance: (generic, args) => generic.def?.instantiate(args) ?? generic,
      parameter: (index, ofMethod) => system.placeholder(index, ofMethod),
      vector: (element) => element.arrayOf(),
      array: (element, shape) => element.arrayOf(shape.rank),
      pointer: (element) => element.pointerTo(),
      byRef: (element) => element.byRef(),
      pinned: (element) => {
        this.sawPinned = true;
        return element;
      },
      modified: (type) => type,
      functionPointer: (signature) => Type.functionPointer(this.inTermsOfInput(signature), system.functionPointers),
    };
  }

  /** Every type in metadata order, nested ones and `<Module>` included. */
  get allTypes(): TypeDef[] {
    return Array.from({ length: this.metadata.rowCount(Table.TypeDef) }, (_, i) => this.typeDef(i + 1));
  }

  get topLevelTypes(): TypeDef[] {
    const types: TypeDef[] = [];
    for (let row = 1; row < this.typeDefs.length; row++) if (this.metadata.enclosingType(row) === 0) types.push(this.typeDef(row));
    return types;
  }

  /** By namespace and metadata name, the TypeDef token of each top-level type and the ExportedType token of each forwarded one. */
  get namespaces(): ReadonlyMap<string, ReadonlyMap<string, number>> {
    return this.metadata.names.namespaces;
  }

  get symbols(): PdbSearch {
    this.cachedSymbols ??= findPdb(this.file);
    return this.cachedSymbols;
  }

  get documentation(): Documentation | null {
    if (this.cachedDocumentation === undefined) this.cachedDocumentation = Documentation.of(this.file);
    return this.cachedDocumentation;
  }

  /** As in `.NETCoreApp,Version=v10.0`. */
  get targetFramework(): string | null {
    const token = this.assembly.attribute('System.Runtime.Versioning.TargetFrameworkAttribute');
    return token?.firstString ?? null;
  }

  /** A top-level type that this assembly declares or forwards. */
  findType(namespace: string, metadataName: string): TypeDef | null {
    const found = this.followForwarders(namespace, metadataName);
    return found instanceof TypeDef ? found : null;
  }

  reference(row: number): Module | null {
    let module = this.references.get(row);
    if (module === undefined) {
      module = this.system.load(this.file.reference(row), this);
      this.references.set(row, module);
    }
    return module;
  }

  typeDef(row: number): TypeDef {
    let def = this.typeDefs[row];
    if (def === undefined) {
      const md = this.metadata;
      const enclosing = this.metadata.enclosingType(row);
      def = new TypeDef(
        this,
        row,
        md.string(Col.TypeDefNamespace, row),
        md.string(Col.TypeDefName, row),
        enclosing ? this.typeDef(enclosing) : null,
      );
      this.typeDefs[row] = def;
    }
    return def;
  }

  methodDef(row: number, declaring?: TypeDef): Method {
    const md = this.metadata;
    this.methodDefs ??= new Array(md.rowCount(Table.MethodDef) + 1);
    const made = this.methodDefs[row];
    if (made !== undefined) return made;
    const flags = md.get(Col.MethodDefFlags, row);
    const { type } = declaring ?? this.typeDef(md.listOwner(Col.TypeDefMethodList, row));
    const method = new Method(this, makeToken(Table.MethodDef, row), type, md.string(Col.MethodDefName, row), flags, null);
    this.methodDefs[row] = method;
    return method;
  }

  fieldDef(row: number, declaring?: TypeDef): Field {
    const md = this.metadata;
    this.fieldDefs ??= new Array(md.rowCount(Table.Field) + 1);
    const made = this.fieldDefs[row];
    if (made !== undefined) return made;
    const flags = md.get(Col.FieldFlags, row);
    const { type } = declaring ?? this.typeDef(md.listOwner(Col.TypeDefFieldList, row));
    const field = new Field(this, makeToken(Table.Field, row), type, md.string(Col.FieldName, row), flags, null);
    this.fieldDefs[row] = field;
    return field;
  }

  propertyDef(row: number, declaring: TypeDef): Property {
    return (this.associations.get(makeToken(Table.Property, row)) ?? this.withAccessors(new Property(declaring, row))) as Property;
  }

  eventDef(row: number, declaring: TypeDef): Event {
    return (this.associations.get(makeToken(Table.Event, row)) ?? this.withAccessors(new Event(declaring, row))) as Event;
  }

  /** The property or event behind a token; null if no type lists it. */
  associationAt(token: number): Property | Event | null {
    const md = this.metadata;
    const row = rowOf(token);
    const isProperty = tableOf(token) === Table.Property;
    const made = this.associations.get(token);
    if (made !== undefined) return made;
    const map = md.listOwner(isProperty ? Col.PropertyMapPropertyList : Col.EventMapEventList, row);
    const parents = isProperty ? Col.PropertyMapParent : Col.EventMapParent;
    const parent = map && md.token(parents, map);
    if (parent === 0 || md.rowWhere(parents, parent) !== map || rowOf(parent) >= this.typeDefs.length) return null;
    const declaring = this.typeDef(rowOf(parent));
    return isProperty ? this.propertyDef(row, declaring) : this.eventDef(row, declaring);
  }

  /** The type behind a TypeDef, TypeRef or TypeSpec token, with `!0` and `!!0` left as they are. */
  rawType(token: number): Type {
    return this.rawTypes.get(token) ?? this.internType(token);
  }

  /** A type token in code whose type parameters have these values. An unbound generic gives its definition's `type`. */
  type(token: number, typeArgs: readonly Type[], methodArgs: readonly Type[]): Type {
    const raw = this.rawType(token);
    return tableOf(token) === Table.TypeSpec ? raw.substitute(typeArgs, methodArgs) : raw;
  }

  /** A Field, MethodDef, MemberRef or MethodSpec token in code whose type parameters have these values. */
  member(token: number, typeArgs: readonly Type[], methodArgs: readonly Type[]): Method | Field {
    return this.memberTokens.resolve(token, typeArgs, methodArgs);
  }

  method(token: number, typeArgs: readonly Type[], methodArgs: readonly Type[]): Method {
    const member = this.member(token, typeArgs, methodArgs);
    if (member instanceof Method) return member;
    throw new BadImageError(`token 0x${token.toString(16)} is not a method`);
  }

  field(token: number, typeArgs: readonly Type[], methodArgs: readonly Type[]): Field {
    const member = this.member(token, typeArgs, methodArgs);
    if (member instanceof Field) return member;
    throw new BadImageError(`token 0x${token.toString(16)} is not a field`);
  }

  /** A member with a damaged signature gets a stand-in, so that looking through its type's members spoils none of the others. */
  declaredSignature(column: Col, row: number): Signature<Type> {
    try {
      return this.signatureAt(column, row);
    } catch (damage) {
      if (!(damage instanceof BadImageError)) throw damage;
      const returnType = this.system.type(Known.Object);
      return { header: 0, genericArity: 0, returnType, parameterTypes: NO_TYPES, requiredCount: 0, modifiers: [], damage };
    }
  }

  /** Only the start of the signature is read. 0 where that is damaged. */
  declaredParameterCount(row: number): number {
    try {
      return readParameterCount(this.metadata.blob(Col.MethodDefSignature, row));
    } catch (damage) {
      if (!(damage instanceof BadImageError)) throw damage;
      return 0;
    }
  }

  /** The method, field or property signature in a blob column. */
  signatureAt(column: Col, row: number): Signature<Type> {
    const index = this.metadata.get(column, row);
    let signature = this.signatures.get(index);
    if (signature === undefined) {
      signature = readSignature(this.metadata.blobAt(index), this.builder);
      this.signatures.set(index, signature);
    }
    return signature;
  }

  readBody(rva: number): MethodBody {
    if (this.lastBody === null || rva !== this.lastRva) {
      this.lastBody = readMethodBody(this.file.image, rva);
      this.lastRva = rva;
    }
    return this.lastBody;
  }

  /** The type arguments of a MethodSpec row, with `!0` and `!!0` left as they are. */
  instantiationAt(row: number): readonly Type[] {
    const reader = this.metadata.blob(Col.MethodSpecInstantiation, row);
    reader.skip(1);
    return readTypes(reader, this.builder);
  }

  localVariables(token: number, typeArgs: readonly Type[], methodArgs: readonly Type[]): LocalVariable[] {
    const locals: LocalVariable[] = [];
    if (token === 0) return locals;
    const reader = this.metadata.blob(Col.StandAloneSigSignature, rowOf(token));
    reader.skip(1);
    for (let left = reader.count(); left > 0; left--) {
      this.sawPinned = false;
      const type = readType(reader, this.builder).substitute(typeArgs, methodArgs);
      locals.push({ type, isPinned: this.sawPinned });
    }
    return locals;
  }

  /** The full name behind a type token, or behind a constructor's, without loading any reference. Nested types give their own name alone. */
  typeNameAt(token: number): string {
    return this.metadata.names.typeNameAt(token);
  }

  attributesOf(token: number): readonly Attribute[] {
    return this.attributeTable.of(token);
  }

  attributeAt(row: number): Attribute {
    return this.attributeTable.at(row);
  }

  constantOf(token: number): ConstantValue | undefined {
    const row = this.metadata.rowWhere(Col.ConstantParent, token);
    return row === 0
      ? undefined
      : readConstant(this.metadata.blob(Col.ConstantValue, row), this.metadata.get(Col.ConstantType, row) & 0xff);
  }

  /** A stand-in has no rows to read, and gets `guessedCount` unnamed ones. */
  typeParametersOf(owner: TypeDef | Method, ofMethod: boolean, guessedCount: number): readonly Type[] {
    const rows = owner.isMissing
      ? new Array<number>(Math.min(guessedCount, MAX_NESTING)).fill(0)
      : this.metadata.rowsWhere(Col.GenericParamOwner, owner.token);
    if (rows.length === 0) return NO_TYPES;
    const taken = new Set(['']);
    const method = owner instanceof Method && !owner.isMissing && this === this.system.main ? owner : null;
    return mapped(rows, (row, index) => {
      const parameter = new TypeParameter(this, row, index, ofMethod, owner);
      // Signatures name them by number, so an obfuscator is free to give them all one name.
      while (taken.has(parameter.name) || (method !== null && this.hidesUsed(method, parameter.name)))
        parameter.name = `${parameter.name || 'T'}_${index}`;
      taken.add(parameter.name);
      return parameter.type;
    });
  }

  /** Whether a method's type parameter of this name would hide one of its type's that the method needs. */
  private hidesUsed(method: Method, name: string): boolean {
    return method.declaring.type.args.some(({ parameter }, index) => parameter?.name === name && usesOuterParameter(method, index));
  }

  /** A function pointer type belongs to no module, so its modifiers have the input's tokens, or 0 where the input has none. */
  private inTermsOfInput(signature: Signature<Type>): Signature<Type> {
    const { main, typeReferences } = this.system;
    if (this === main) return signature;
    const modifiers = mapped(signature.modifiers, (modifier) => ({
      ...modifier,
      token: typeReferences.tokenOf(this.typeNameAt(modifier.token)),
    }));
    return { ...signature, modifiers };
  }

  private withAccessors(member: Property | Event): Property | Event {
    const md = this.metadata;
    for (let i = 0, rows = md.rowsWhere(Col.MethodSemanticsAssociation, member.token); i < rows.length; i++) {
      const method = this.methodDef(md.get(Col.MethodSemanticsMethod, rows[i]));
      if (method.declaring === member.declaring) member.attach(method, md.get(Col.MethodSemanticsSemantics, rows[i]));
    }
    return this.associations.set(member.token, member);
  }

  private internType(token: number): Type {
    try {
      if (this.depth++ > MAX_NESTING) throw new BadImageError('a type refers to itself');
      return this.rawTypes.set(token, this.readTypeToken(token));
    } finally {
      this.depth--;
    }
  }

  /** Another assembly, or another module of this one. */
  private scope(token: number): Module | null {
    const table = tableOf(token);
    if (table === Table.AssemblyRef) return this.reference(rowOf(token));
    if (table !== Table.File && table !== Table.ModuleRef) return null;
    let module = this.references.get(token);
    if (module === undefined) {
      const entry = this.file.entry?.sibling(this.metadata.string(table === Table.File ? Col.FileName : Col.ModuleRefName, rowOf(token)));
      const file = entry && AssemblyFile.at(entry);
      module = file ? this.system.moduleOf(file) : null;
      this.references.set(token, module);
    }
    return module;
  }

  private readTypeToken(token: number): Type {
    const md = this.metadata;
    const row = rowOf(token);
    if (tableOf(token) === Table.TypeDef) return this.system.canonical(this.typeDef(row)).type;
    if (tableOf(token) === Table.TypeSpec) return readType(md.blob(Col.TypeSpecSignature, row), this.builder);
    if (tableOf(token) !== Table.TypeRef) throw new BadImageError(`token 0x${token.toString(16)} is not a type`);
    const scope = md.token(Col.TypeRefScope, row);
    const namespace = md.string(Col.TypeRefNamespace, row);
    const name = md.string(Col.TypeRefName, row);
    if (tableOf(scope) === Table.TypeRef) {
      const declaring = this.rawType(scope).def;
      const nested = declaring?.nestedTypes.find((type) => type.metadataName === name);
      return (nested ?? this.absentType('', name, declaring, declaring?.isMissing === false ? declaring.module : null)).type;
    }
    const found = (tableOf(scope) === Table.Module ? this : this.scope(scope))?.followForwarders(namespace, name) ?? null;
    return (found instanceof TypeDef ? this.system.canonical(found) : this.absentType(namespace, name, null, found)).type;
  }

  /** The type, or else the assembly that should have it. Null where that assembly is not found. */
  private followForwarders(namespace: string, metadataName: string): TypeDef | Module | null {
    let module: Module | null = this;
    for (let hops = 0; module !== null && hops < MAX_NESTING; hops++) {
      const token: number | undefined = module.namespaces.get(namespace)?.get(metadataName);
      if (token === undefined) return module;
      if (tableOf(token) === Table.TypeDef) return module.typeDef(rowOf(token));
      const target: number = module.metadata.token(Col.ExportedTypeImplementation, rowOf(token));
      module = module.scope(target);
    }
    return null;
  }

  /** `home` is the assembly that should have had it, if that was found. */
  private absentType(namespace: string, name: string, declaring: TypeDef | null, home: Module | null): TypeDef {
    const { system } = this;
    const def = system.missingType(namespace, name, declaring);
    if (def.isMissing && home !== null && this === system.main) system.lackedTypes.add(`[${home.name}]${def.fullName}`);
    return def;
  }
}
