import type { Naming } from '../notes/model.ts';
import { TypeCategory } from '../symbols/type-def.ts';
import { bamlResources } from '../xaml/resources.ts';
import { Engine } from './engine.ts';
import { type AssemblyInfo, infoOf } from './info.ts';
import { type Selection, textJob } from './jobs.ts';
import { ProjectJob, type ProjectOptions } from './project-job.ts';
import { type Resource, resourcesOf } from './resources.ts';
import type { OutputPart, Report } from './tasks.ts';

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

export interface XamlResult {
  /** Null where the BAML cannot be read, and `failure` then says why. */
  readonly text: string | null;
  readonly failure: string | null;
}

export interface ProjectResult extends Report {
  readonly files: readonly OutputPart[];
}

/** One assembly, decompiled on the calling thread. It keeps what it has read, so later calls are quicker. */
export class Decompiler {
  /** @internal */
  readonly engine: Engine;

  /** Whether it was opened as one of a project's packages or references, and is not the project's own. */
  readonly isDependency: boolean;

  /** @internal */
  constructor(engine: Engine, isDependency = false) {
    this.engine = engine;
    this.isDependency = isDependency;
  }

  /** @internal The same assembly under other names. */
  withNaming(naming: Naming): Decompiler {
    const { system, style } = this.engine;
    return new Decompiler(new Engine(system.main.file, system.resolver, { ...style, naming }), this.isDependency);
  }

  get name(): string {
    return this.engine.system.main.name;
  }

  /** Where it was read from. It goes on into a container, as in `Shop.nupkg/lib/net8.0/Shop.dll`. */
  get path(): string {
    return this.engine.system.main.file.path;
  }

  /** Its identity, target, entry point and native imports, and where each reference was found. */
  info(): AssemblyInfo {
    return infoOf(this.engine.system.main);
  }

  resources(): Resource[] {
    return resourcesOf(this.engine.system.main.file);
  }

  /** The XAML of a BAML resource, named as `resources` names it. Null if there is no such BAML. */
  xaml(name: string): XamlResult | null {
    const resource = bamlResources(this.engine.system.main).find((other) => other.name === name);
    return resource ? { text: resource.text, failure: resource.failure } : null;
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
