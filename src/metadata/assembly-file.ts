import type { Entry } from './containers/archive.ts';
import { managedImage } from './containers/formats.ts';
import { Metadata } from './metadata.ts';
import { type CliHeader, Image, readPe } from './pe.ts';
import { RenamedMetadata, type Renaming } from './renaming.ts';
import { Col, Table } from './schema.ts';

export interface AssemblyName {
  readonly name: string;
  readonly version: readonly [number, number, number, number];
  readonly culture: string;
  readonly flags: number;
  /** The whole key if bit 0 of `flags` is set, otherwise its token. */
  readonly publicKey: Uint8Array;
}

export interface ManifestResource {
  readonly name: string;
  readonly isPublic: boolean;
  /** Null for a resource that lives in another file. */
  readonly bytes: Uint8Array | null;
}

/** One managed file. It holds no symbols, so any number of type systems may share it. */
export class AssemblyFile {
  readonly image: Image;
  readonly cli: CliHeader;
  readonly metadata: Metadata;
  /** Where it came from, for messages and hint paths. */
  readonly path: string;
  /** A module without a manifest goes by its module name. */
  readonly identity: AssemblyName;
  /** Set on a view of the file in which things have other names. */
  readonly renaming: Renaming | null;
  /** What it was read from, which leads to the files beside it. */
  entry: Entry | null = null;
  /** Symbols that the user named, to be tried before any others. */
  givenPdb: Entry | null = null;
  /** XML documentation that the user named. */
  givenDocumentation: Entry | null = null;
  /** The folders that its project takes its references from. */
  projectFolders: readonly string[] = [];
  private cachedReferences: readonly AssemblyName[] | null = null;

  constructor(image: Image, path: string, cli = image.readCliHeader(), renaming: Renaming | null = null) {
    this.image = image;
    this.cli = cli;
    this.renaming = renaming;
    const root = image.at(this.cli.metadata.rva);
    this.metadata = renaming ? new RenamedMetadata(root, image.isExcerpt, renaming) : new Metadata(root, image.isExcerpt);
    this.identity =
      this.metadata.rowCount(Table.Assembly) > 0
        ? this.readName(Col.AssemblyMajor, 1)
        : {
            name: this.metadata.string(Col.ModuleName, 1).replace(/\.\w+$/, ''),
            version: [0, 0, 0, 0],
            culture: '',
            flags: 0,
            publicKey: new Uint8Array(),
          };
    this.path = path || `${this.identity.name}.dll`;
  }

  static fromPe(bytes: Uint8Array, path: string): AssemblyFile {
    return new AssemblyFile(readPe(bytes), path);
  }

  static fromEntry(image: Image, entry: Entry): AssemblyFile {
    const file = new AssemblyFile(image, entry.path);
    file.entry = entry;
    return file;
  }

  /** Null if the file is not itself managed code. */
  static at(entry: Entry, bytes = entry.read()): AssemblyFile | null {
    const image = managedImage(bytes);
    return image && AssemblyFile.fromEntry(image, entry);
  }

  /** Metadata with no file around it, and so no bodies or resources. */
  static fromMetadata(bytes: Uint8Array, path: string): AssemblyFile {
    const size = bytes.length;
    const sections = [{ name: '', virtualAddress: 0, virtualSize: size, fileOffset: 0, fileSize: size }];
    const image = new Image(bytes, { machine: 0, characteristics: 0, subsystem: 0, is64Bit: false, sections, directories: [] });
    image.isMetadataOnly = true;
    image.isExcerpt = true;
    const none = { rva: 0, size: 0 };
    const cli = { metadata: { rva: 0, size }, flags: 0, entryPoint: 0, resources: none, strongName: none, nativeHeader: none };
    return new AssemblyFile(image, path, cli);
  }

  /** With the names that it was compiled with. */
  get unrenamed(): AssemblyFile {
    return this.renaming?.original ?? this;
  }

  renamed(renaming: Renaming): AssemblyFile {
    const { image, path, cli, entry, givenPdb, projectFolders } = this;
    return Object.assign(new AssemblyFile(image, path, cli, renaming), { entry, givenPdb, projectFolders });
  }

  /** With its bodies, where only its metadata was read. */
  whole(): AssemblyFile {
    return (this.image.isExcerpt && this.entry && AssemblyFile.at(this.entry)) || this;
  }

  reference(row: number): AssemblyName {
    return this.readName(Col.AssemblyRefMajor, row);
  }

  references(): readonly AssemblyName[] {
    this.cachedReferences ??= Array.from({ length: this.metadata.rowCount(Table.AssemblyRef) }, (_, i) => this.reference(i + 1));
    return this.cachedReferences;
  }

  resource(row: number): ManifestResource {
    const md = this.metadata;
    const isEmbedded = md.token(Col.ManifestResourceImplementation, row) === 0;
    const data = isEmbedded ? this.image.at(this.cli.resources.rva + md.get(Col.ManifestResourceOffset, row)) : null;
    const isPublic = (md.get(Col.ManifestResourceFlags, row) & 7) === 1;
    return { name: md.string(Col.ManifestResourceName, row), isPublic, bytes: data?.take(data.u32()) ?? null };
  }

  resources(): ManifestResource[] {
    return Array.from({ length: this.metadata.rowCount(Table.ManifestResource) }, (_, i) => this.resource(i + 1));
  }

  /** The Assembly and AssemblyRef tables have the same columns from the major version on. */
  private readName(major: Col, row: number): AssemblyName {
    const md = this.metadata;
    return {
      version: [md.get(major, row), md.get(major + 1, row), md.get(major + 2, row), md.get(major + 3, row)],
      flags: md.get(major + 4, row),
      publicKey: md.blobBytes(major + 5, row),
      name: md.string(major + 6, row),
      culture: md.string(major + 7, row),
    };
  }
}
