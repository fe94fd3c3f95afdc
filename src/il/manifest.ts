// What precedes the types: .assembly extern, .assembly, .file, .class extern, .mresource and .module.

import type { AssemblyName } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { hexNumber } from '../metadata/tables.ts';
import { assemblyWords, exportedTypeWords } from './keywords.ts';
import { dottedName, quoted } from './literals.ts';
import { Writer } from './writer.ts';

const HAS_FULL_KEY = 0x1;
const IL_ONLY = 0x1;
const HAS_NATIVE_CODE = 0x4;
const MAX_NESTING = 200;

export class ManifestWriter extends Writer {
  write(): void {
    this.each(Table.ModuleRef, this.externModule);
    this.each(Table.AssemblyRef, this.externAssembly);
    this.each(Table.Assembly, this.assembly);
    this.each(Table.File, this.file);
    this.each(Table.ExportedType, this.exportedType);
    this.each(Table.ManifestResource, this.resource);
    this.each(Table.Module, this.module);
  }

  private each(table: Table, write: (row: number, token: number) => void): void {
    const count = this.md.rowCount(table);
    for (let row = 1; row <= count; row++) this.guarded(makeToken(table, row), (token) => write.call(this, row, token));
    if (count > 0) this.out.blankLine();
  }

  private externModule(row: number): void {
    const name = this.md.string(Col.ModuleRefName, row);
    if (name) this.out.line(`.module extern ${dottedName(name)}`);
  }

  private externAssembly(row: number, token: number): void {
    const reference = this.state.file.reference(row);
    const name = dottedName(reference.name);
    const alias = this.references.assemblyAlias(row);
    this.out.tokenLine(
      'declaration',
      token,
      `.assembly extern ${assemblyWords(reference.flags)}`,
      name,
      alias === name ? '' : ` as ${alias}`,
    );
    this.out.open();
    this.attributes(token);
    this.bytes('.hash', this.md.blobBytes(Col.AssemblyRefHash, row));
    this.identity(reference, reference.flags & HAS_FULL_KEY ? '.publickey' : '.publickeytoken');
    this.out.close();
  }

  private assembly(row: number, token: number): void {
    const { identity } = this.state.file;
    this.out.tokenLine('declaration', token, `.assembly ${assemblyWords(identity.flags)}`, dottedName(identity.name));
    this.out.open();
    this.attributes(token);
    this.permissions(token);
    this.out.line(`.hash algorithm ${hexNumber(this.md.get(Col.AssemblyHashAlgorithm, row))}`);
    this.identity(identity, '.publickey');
    this.out.close();
  }

  private identity(name: AssemblyName, keyDirective: string): void {
    this.bytes(keyDirective, name.publicKey);
    this.out.line(`.ver ${name.version.join(':')}`);
    if (name.culture) this.out.line(`.locale ${quoted(name.culture, '"')}`);
  }

  private bytes(directive: string, bytes: Uint8Array): void {
    if (bytes.length > 0) this.out.line(`${directive} = ${this.out.bytes(bytes, false)}`);
  }

  private file(row: number, token: number): void {
    this.out.line(`.file ${this.md.get(Col.FileFlags, row) & 1 ? 'nometadata ' : ''}${dottedName(this.md.string(Col.FileName, row))}`);
    this.bytes('  .hash', this.md.blobBytes(Col.FileHash, row));
    if (token === this.state.file.cli.entryPoint) this.out.line('  .entrypoint');
    this.attributes(token);
  }

  private exportedType(row: number, token: number): void {
    const { md, out } = this;
    const definition = md.get(Col.ExportedTypeTypeDefId, row);
    out.tokenLine('declaration', token, `.class extern ${exportedTypeWords(md.get(Col.ExportedTypeFlags, row))}`, this.exportedName(row));
    out.open();
    this.attributes(token);
    out.line(this.location(md.token(Col.ExportedTypeImplementation, row)));
    if (definition) out.line(`.class ${hexNumber(definition)}`);
    out.close();
  }

  private exportedName(row: number): string {
    return this.references.fullName(Col.ExportedTypeNamespace, Col.ExportedTypeName, row);
  }

  private location(token: number): string {
    if (tableOf(token) === Table.File) return `.file ${dottedName(this.md.string(Col.FileName, rowOf(token)))}`;
    if (tableOf(token) === Table.AssemblyRef) return `.assembly extern ${this.references.assemblyAlias(rowOf(token))}`;
    const path: string[] = [];
    for (let at = token; tableOf(at) === Table.ExportedType; at = this.md.token(Col.ExportedTypeImplementation, rowOf(at))) {
      if (path.unshift(this.exportedName(rowOf(at))) > MAX_NESTING) throw new BadImageError('an exported type is nested in itself');
    }
    return `.class extern ${path.join('/')}`;
  }

  /** ILAsm takes an embedded resource's bytes from a file of that name. */
  private resource(row: number, token: number): void {
    const { md, out } = this;
    const { name, isPublic, bytes } = this.state.file.resource(row);
    const location = md.token(Col.ManifestResourceImplementation, row);
    out.tokenLine('declaration', token, `.mresource ${isPublic ? 'public' : 'private'} `, dottedName(name));
    out.open();
    this.attributes(token);
    if (bytes) out.line(`// Size: ${bytes.length}`);
    else
      out.line(
        this.location(location) + (tableOf(location) === Table.File ? ` at ${hexNumber(md.get(Col.ManifestResourceOffset, row))}` : ''),
      );
    out.close();
  }

  private module(row: number, token: number): void {
    const { md, out } = this;
    const { cli, image } = this.state.file;
    out.tokenLine('declaration', token, '.module ', dottedName(md.string(Col.ModuleName, row)));
    this.attributes(token);
    out.line(`.subsystem ${hexNumber(image.headers.subsystem, 4)}`);
    // The listing of a ReadyToRun image is IL alone.
    out.line(`.corflags ${hexNumber(cli.nativeHeader.rva ? ((cli.flags & ~HAS_NATIVE_CODE) | IL_ONLY) >>> 0 : cli.flags)}`);
    if (this.isCoreLibrary()) out.line('.mscorlib');
  }

  private isCoreLibrary(): boolean {
    const { md } = this;
    for (let row = md.rowCount(Table.TypeDef); row > 1; row--) {
      if (md.get(Col.TypeDefExtends, row) !== 0 || md.string(Col.TypeDefName, row) !== 'Object') continue;
      if (md.string(Col.TypeDefNamespace, row) === 'System') return true;
    }
    return false;
  }
}
