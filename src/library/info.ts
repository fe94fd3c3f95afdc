import { profileOf } from '../compiler/profile.ts';
import type { AssemblyFile, AssemblyName } from '../metadata/assembly-file.ts';
import { type Pdb, unlessDamaged } from '../metadata/debug-symbols.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { guidText } from '../metadata/tables.ts';
import type { Module } from '../symbols/module.ts';
import { type CodeKind, codeKindOf } from './notes.ts';
import { publicKeyToken } from './public-key-token.ts';

export interface Identity {
  readonly name: string;
  readonly version: string;
  readonly culture: string | null;
  readonly publicKeyToken: string | null;
}

export interface ReferenceInfo extends Identity {
  /** Where it was found; `built-in` for the description of .NET that ships with the package. */
  readonly resolved: string | null;
  readonly resolvedVersion: string | null;
}

export interface NativeImport {
  readonly library: string;
  readonly function: string;
  readonly method: string;
}

export interface SourcesInfo {
  /** How many files it names, and how many of them it holds. */
  readonly documents: number;
  readonly embedded: number;
  /** Whether they come from `-genpdb`, and not from the author. */
  readonly isDecompiled: boolean;
  /** The addresses at which Source Link says the files are. Nothing is fetched from them. */
  readonly sourceLink: readonly string[];
}

export interface AssemblyInfo extends Identity {
  readonly path: string;
  readonly kind: 'library' | 'executable' | 'module';
  readonly code: CodeKind;
  readonly platform: string;
  /** As in `.NETCoreApp,Version=v10.0`. */
  readonly targetFramework: string | null;
  readonly runtimeVersion: string;
  readonly informationalVersion: string | null;
  readonly configuration: 'Debug' | 'Release';
  readonly mvid: string;
  readonly entryPoint: string | null;
  /** The PDB's path, or `embedded`. */
  readonly symbols: string | null;
  /** What the PDB has of the source. Null without one. */
  readonly sources: SourcesInfo | null;
  readonly documentation: string | null;
  readonly counts: { readonly types: number; readonly methods: number; readonly resources: number };
  readonly references: readonly ReferenceInfo[];
  readonly nativeImports: readonly NativeImport[];
}

enum CliFlags {
  IlOnly = 1,
  Requires32Bit = 2,
  NativeEntryPoint = 0x10,
  Prefers32Bit = 0x20000,
}

const MACHINES: Readonly<Record<number, string>> = { 332: 'x86', 34404: 'x64', 452: 'ARM', 43620: 'ARM64' };
/** What ReadyToRun code for each system is XORed with. */
const SYSTEM_MARKS = [0, 0x7b79, 0x4644, 0xadc4];

function platformOf({ image, cli }: AssemblyFile): string {
  const { machine } = image.headers;
  const name = SYSTEM_MARKS.map((mark) => MACHINES[machine ^ mark]).find(Boolean) ?? `0x${machine.toString(16)}`;
  if (name !== 'x86' || !(cli.flags & CliFlags.IlOnly)) return name;
  return cli.flags & CliFlags.Prefers32Bit ? 'AnyCPU (32-bit preferred)' : cli.flags & CliFlags.Requires32Bit ? 'x86' : 'AnyCPU';
}

function identityOf(assembly: AssemblyName): Identity {
  const { name, version, culture } = assembly;
  return { name, version: version.join('.'), culture: culture || null, publicKeyToken: publicKeyToken(assembly) };
}

function methodName(module: Module, token: number): string | null {
  if (tableOf(token) !== Table.MethodDef || rowOf(token) > module.metadata.rowCount(Table.MethodDef)) return null;
  const method = module.methodDef(rowOf(token));
  return `${method.declaring.fullName}.${method.name}`;
}

function nativeImportsOf(module: Module): NativeImport[] {
  const md = module.metadata;
  return Array.from({ length: md.rowCount(Table.ImplMap) }, (_, i) => {
    const scope = md.get(Col.ImplMapImportScope, i + 1);
    return {
      library: scope === 0 ? '' : md.string(Col.ModuleRefName, scope),
      function: md.string(Col.ImplMapImportName, i + 1),
      method: methodName(module, md.token(Col.ImplMapMember, i + 1)) ?? '',
    };
  });
}

function addressesIn(sourceLink: string | null): string[] {
  try {
    return Object.values(JSON.parse(sourceLink ?? '{}').documents ?? {}).filter((address) => typeof address === 'string');
  } catch {
    // What is not JSON links to nothing.
    return [];
  }
}

function sourcesOf(pdb: Pdb): SourcesInfo {
  const documents = pdb.documents();
  return {
    documents: documents.length,
    embedded: documents.filter(({ packed }) => packed !== null).length,
    isDecompiled: pdb.isDecompiled,
    sourceLink: addressesIn(pdb.sourceLink()),
  };
}

export function infoOf(module: Module): AssemblyInfo {
  const { file, metadata: md, system } = module;
  const entryPoint = file.cli.flags & CliFlags.NativeEntryPoint ? null : methodName(module, file.cli.entryPoint);
  const { pdb } = module.symbols;
  return {
    ...identityOf(file.identity),
    path: file.path,
    kind: md.rowCount(Table.Assembly) === 0 ? 'module' : entryPoint ? 'executable' : 'library',
    code: codeKindOf(module),
    platform: platformOf(file),
    targetFramework: module.targetFramework,
    runtimeVersion: md.runtimeVersion,
    informationalVersion: module.assembly.attribute('System.Reflection.AssemblyInformationalVersionAttribute')?.firstString ?? null,
    configuration: profileOf(module).isDebugBuild ? 'Debug' : 'Release',
    mvid: guidText(md.guid(Col.ModuleMvid, 1)),
    entryPoint,
    symbols: pdb && (pdb.path ?? 'embedded'),
    sources: pdb && unlessDamaged(() => sourcesOf(pdb), null),
    documentation: module.documentation?.path ?? null,
    counts: {
      types: md.rowCount(Table.TypeDef) - 1,
      methods: md.rowCount(Table.MethodDef),
      resources: md.rowCount(Table.ManifestResource),
    },
    references: file.references().map((name) => {
      const found = system.resolver.resolve(name, file);
      return {
        ...identityOf(name),
        resolved: found && (found.entry ? found.path : 'built-in'),
        resolvedVersion: found?.identity.version.join('.') ?? null,
      };
    }),
    nativeImports: nativeImportsOf(module),
  };
}
