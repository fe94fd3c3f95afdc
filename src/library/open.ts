// Assemblies from bytes alone.

import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Entry, MemoryArchive } from '../metadata/containers/archive.ts';
import { FrameworkApi, isFrameworkAssembly } from '../metadata/framework.ts';
import { describedFor } from '../symbols/target.ts';
import { isolatedModule, type ReferenceResolver } from '../symbols/type-system.ts';
import { Decompiler } from './decompiler.ts';
import { Engine } from './engine.ts';
import {
  AssemblyFolder,
  assembliesAmong,
  assembliesIn,
  EmbeddedReferences,
  type InputOptions,
  isTrimmed,
  withEmbedded,
  withoutCopies,
} from './inputs.ts';
import { type StyleOptions, styleOf } from './style.ts';

export interface DecompilerOptions extends StyleOptions, InputOptions {
  /** The bytes of the assemblies that the input refers to, or of packages that hold them. */
  readonly references?: readonly Uint8Array[];
  /** The bytes of `unlower/dotnet-api.zip`, which stands in for .NET. A function is called only if they are needed. */
  readonly dotnetApi?: Uint8Array | (() => Uint8Array);
}

function assembliesOf(bytes: Uint8Array, options: InputOptions): AssemblyFile[] {
  return assembliesIn(new Entry(new MemoryArchive([['', bytes]]), ''), options);
}

export function decompilersOf(inputs: readonly AssemblyFile[], options: DecompilerOptions): Decompiler[] {
  const { references = [], dotnetApi } = options;
  const style = styleOf(options);
  const api = dotnetApi && new FrameworkApi(typeof dotnetApi === 'function' ? dotnetApi : () => dotnetApi);
  const byName = (files: readonly AssemblyFile[]): Map<string, AssemblyFile> =>
    new Map(files.toReversed().map((file) => [file.identity.name.toLowerCase(), file]));
  const [given, fellows] = [byName(references.flatMap((bytes) => assembliesOf(bytes, options))), byName(inputs)];
  return inputs.map((input) => {
    const home = input.entry && new AssemblyFolder(input.entry.archive, input.entry.folder);
    const embedded = new EmbeddedReferences(input);
    let standIn: ReturnType<typeof describedFor> | undefined;
    const described = (name: string): AssemblyFile | null => {
      if (!api) return null;
      standIn ??= describedFor(api, isolatedModule(input));
      return standIn(name);
    };
    const prefersApi = isTrimmed(input);
    const resolver: ReferenceResolver = {
      resolve: ({ name }) =>
        (prefersApi ? described(name) : null) ??
        given.get(name.toLowerCase()) ??
        home?.find(name) ??
        fellows.get(name.toLowerCase()) ??
        embedded.find(name, isFrameworkAssembly(name)) ??
        described(name),
      isFramework: ({ identity }) => isFrameworkAssembly(identity.name),
    };
    return new Decompiler(new Engine(input, resolver, style));
  });
}

/** The assembly, or a container's first. Throws a `BadImageError` if there is none, and an `OptionError` for a bad option. */
export function open(bytes: Uint8Array, options: DecompilerOptions = {}): Decompiler {
  return decompilersOf(assembliesOf(bytes, options), options)[0];
}

/**
 * Every assembly among some files, by name and bytes, and in the containers among them. Each serves the others as a reference,
 * and finds its PDB and XML documentation there. Throws a `BadImageError` if there is none.
 */
export function openAll(files: Iterable<readonly [name: string, bytes: Uint8Array]>, options: DecompilerOptions = {}): Decompiler[] {
  const archive = new MemoryArchive(files);
  const { found, refusals } = assembliesAmong(archive, withoutCopies(archive.names), options, 0);
  if (found.length === 0) throw new BadImageError(refusals[0] ?? 'no file was given');
  return decompilersOf(withEmbedded(found, options), options);
}
