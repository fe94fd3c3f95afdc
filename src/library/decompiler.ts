import { AssemblyFile } from '../metadata/assembly-file.ts';
import { FrameworkApi, isFrameworkAssembly } from '../metadata/framework.ts';
import { TypeCategory } from '../symbols/type-def.ts';
import type { ReferenceResolver } from '../symbols/type-system.ts';
import { Engine } from './engine.ts';
import { ProjectJob, type ProjectOptions, type Selection, textJob } from './jobs.ts';
import { type StyleOptions, styleOf } from './style.ts';
import type { OutputPart, Report } from './tasks.ts';

export interface DecompilerOptions extends StyleOptions {
  /** The bytes of the assemblies that the input refers to. */
  readonly references?: readonly Uint8Array[];
  /** The bytes of `unlower/dotnet-api.zip`, which stands in for .NET. A function is called only if they are needed. */
  readonly dotnetApi?: Uint8Array | (() => Uint8Array);
}

export type TypeKindName = 'class' | 'struct' | 'interface' | 'enum' | 'delegate';

export interface TypeInfo {
  readonly kind: TypeKindName;
  /** As in ``Ns.Outer`1+Inner``. */
  readonly fullName: string;
  readonly token: number;
}

export interface TextResult extends Report {
  readonly text: string;
}

export interface ProjectResult extends Report {
  readonly files: readonly OutputPart[];
}

/** One assembly, decompiled on the calling thread. It keeps what it has read, so later calls are quicker. */
export class Decompiler {
  /** @internal */
  readonly engine: Engine;

  /** @internal */
  constructor(engine: Engine) {
    this.engine = engine;
  }

  get name(): string {
    return this.engine.system.main.name;
  }

  /** Every type in metadata order, nested and generated ones included. */
  types(): TypeInfo[] {
    return this.engine.system.main.allTypes.map(({ category, fullName, token }) => ({
      kind: TypeCategory[category].toLowerCase() as TypeKindName,
      fullName,
      token,
    }));
  }

  /** Throws a `LookupError` if the selection names nothing, or is ambiguous. */
  decompile(selection: Selection = {}): TextResult {
    const job = textJob(this.engine, selection);
    const parts = job.runHere();
    return { text: parts.map((part) => part.content).join(''), ...job.report };
  }

  /** An SDK-style project, with a file for each type. */
  project(options: ProjectOptions = {}): ProjectResult {
    const job = new ProjectJob(this.engine, options);
    return { files: job.runHere(), ...job.report };
  }
}

/** A Node `Buffer` is viewed as a plain array, whose `slice` copies. */
function fileOf(bytes: Uint8Array): AssemblyFile {
  const { image, identity } = AssemblyFile.fromPe(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length), '');
  return new AssemblyFile(image, `${identity.name}.dll`);
}

/** Throws a `BadImageError` if the bytes are not an assembly, and an `OptionError` for a bad option. */
export function open(bytes: Uint8Array, options: DecompilerOptions = {}): Decompiler {
  const references = (options.references ?? []).map(fileOf);
  const byName = new Map(references.toReversed().map((file) => [file.identity.name.toLowerCase(), file]));
  const { dotnetApi } = options;
  const api = dotnetApi && new FrameworkApi(typeof dotnetApi === 'function' ? dotnetApi : () => dotnetApi);
  const resolver: ReferenceResolver = { resolve: ({ name }) => byName.get(name.toLowerCase()) ?? api?.find(name) ?? null, isFramework: ({ identity }) => isFrameworkAssembly(identity.name) };
  return new Decompiler(new Engine(fileOf(bytes), resolver, styleOf(options)));
}
