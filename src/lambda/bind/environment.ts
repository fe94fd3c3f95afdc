import type { Binder } from '../../csharp/binder.ts';
import type { LanguageVersion } from '../../csharp/language.ts';
import { type Namespace, NamespaceIndex } from '../../csharp/namespace-index.ts';
import type { Site } from '../../csharp/results.ts';
import { Settings } from '../../csharp/settings.ts';
import { Context } from '../../ir/context.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { Access } from '../../metadata/flags.ts';
import type { FrameworkApi } from '../../metadata/framework.ts';
import type { Module } from '../../symbols/module.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { TypeSystem } from '../../symbols/type-system.ts';
import { anonymousDefinition } from '../../trees/synthetic-types.ts';

const DEFAULT_USINGS = ['System', 'System.Linq', 'System.Collections.Generic'];

/** The one whose members a lambda can run. A later one has overloads that would take calls from them. */
const FRAMEWORK = 'net10.0';

/** All of .NET and the user's assemblies. There is no input, so the core library stands in its place. */
class LambdaSystem extends TypeSystem {
  private readonly own: Module[];

  constructor(api: FrameworkApi, references: readonly AssemblyFile[]) {
    const core = api.find('System.Runtime', FRAMEWORK);
    if (core === null) throw new TypeError('this is not the dotnet-api.zip that comes with unlower');
    super(core, { resolve: ({ name }) => api.find(name, FRAMEWORK) });
    // A build's folder may hold copies of the framework, which would make its names ambiguous.
    this.own = references.filter(({ identity }) => api.find(identity.name, FRAMEWORK) === null).map((file) => this.moduleOf(file));
  }

  override get unindexedReferences(): Module[] {
    return this.own;
  }

  override findType(namespace: string, metadataName: string): TypeDef | null {
    let found = this.main.findType(namespace, metadataName) ?? this.frameworkType(namespace, metadataName);
    for (const module of this.own) if (found?.access !== Access.Public) found = module.findType(namespace, metadataName) ?? found;
    return found;
  }
}

/** What lasts from one lambda to the next: the types, the usings, and the binder with all that it has learnt. */
export class Environment implements Site {
  readonly currentType = null;
  readonly isStaticContext = true;
  readonly context: Context;
  readonly system: TypeSystem;
  readonly binder: Binder;
  readonly usings: readonly string[];
  /** By metadata name, the types that can be named with no using: shapes, and the types of outside variables. */
  readonly registered = new Map<string, TypeDef>();
  private readonly scopes: readonly (readonly string[])[];
  private readonly anonymous = new Map<string, TypeDef>();
  private readonly imported = new Map<string, readonly TypeDef[]>();

  constructor(api: FrameworkApi, references: readonly AssemblyFile[], usings: readonly string[], languageVersion: LanguageVersion) {
    this.system = new LambdaSystem(api, references);
    this.context = new Context(this.system, new Settings({ languageVersion }));
    this.binder = this.context.binder;
    this.usings = [...new Set([...DEFAULT_USINGS, ...usings])];
    this.scopes = [[''], this.usings];
  }

  get globalNamespace(): Namespace {
    return NamespaceIndex.of(this.system).global;
  }

  extensionScopes(): readonly (readonly string[])[] {
    return this.scopes;
  }

  typeIn(namespace: string, metadataName: string): TypeDef | null {
    const def = this.system.findType(namespace, metadataName);
    return def?.access === Access.Public ? def : null;
  }

  /** What a simple name means in the global namespace, or else through the usings. */
  importedTypes(metadataName: string): readonly TypeDef[] {
    let found = this.imported.get(metadataName);
    for (const scope of found ? [] : this.scopes) {
      found = scope.flatMap((namespace) => this.typeIn(namespace, metadataName) ?? []);
      if (found.length === 0) continue;
      this.imported.set(metadataName, found);
      break;
    }
    return found ?? [];
  }

  anonymousType(names: readonly string[], types: readonly Type[]): Type {
    const key = names.join();
    const def = this.anonymous.get(key) ?? anonymousDefinition(this.system, names);
    this.anonymous.set(key, def);
    return def.instantiate(types);
  }

  register(type: Type): void {
    const { def, element, args } = type;
    if (element !== type) this.register(element);
    if (def !== null && !this.registered.has(def.metadataName)) this.registered.set(def.metadataName, def);
    for (const argument of args) this.register(argument);
  }
}
