// What the XAML compiler will know of the types that a document names: WPF's from our description, others from their assemblies.

import type { AssemblyName } from '../metadata/assembly-file.ts';
import { isFrameworkAssembly } from '../metadata/framework.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { attachedNames, declaredNames, takesWhiteSpace } from './declared.ts';
import { type MemberName, type TypeName, typeNamed } from './tree.ts';
import { isWpfAssembly, type WpfType, wpfType } from './wpf.ts';

const XMLNS_DEFINITION = 'System.Windows.Markup.XmlnsDefinitionAttribute';

/** A class and its bases. */
interface Lineage {
  readonly classes: ReadonlyMap<string, Omit<WpfType, 'base'>>;
  /** False where it ends at a class that could not be found. */
  readonly isComplete: boolean;
}

/** Documents share the names of the types that BAML knows by number, and of no others. */
const lineages = new WeakMap<TypeName, Lineage>();

/** Empty if the TypeRef is not of another assembly's top-level type. */
function assemblyReferredBy(module: Module, typeRef: number): string {
  const scope = typeRef && module.metadata.token(Col.TypeRefScope, rowOf(typeRef));
  return tableOf(scope) === Table.AssemblyRef ? module.file.reference(rowOf(scope)).name : '';
}

export function typeNameOf({ fullName, module, isMissing }: TypeDef): TypeName {
  if (!isMissing) return typeNamed(fullName, module.name);
  // A type that was not found is still known by the input's reference to it.
  return typeNamed(fullName, assemblyReferredBy(module, module.system.typeReferences.tokenOf(fullName.split('+', 1)[0])));
}

/** From the text that BAML holds, as in `Name, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null`. */
export function assemblyNamed(fullName: string): AssemblyName {
  const [major = 0, minor = 0, build = 0, revision = 0] = /Version=([\d.]+)/.exec(fullName)?.[1].split('.').map(Number) ?? [];
  const name = fullName.split(',', 1)[0].trim();
  return { name, version: [major, minor, build, revision], culture: '', flags: 0, publicKey: new Uint8Array() };
}

/** Whether it comes with .NET or WPF. */
export function isPlatformAssembly(name: string): boolean {
  return name === '' || isWpfAssembly(name) || isFrameworkAssembly(name) || name === 'System.Private.CoreLib';
}

export class Vocabulary {
  readonly module: Module;
  private readonly assemblies: ReadonlyMap<string, AssemblyName>;

  /** `assemblies` are the full names that the document gives. */
  constructor(module: Module, assemblies: readonly string[]) {
    this.module = module;
    this.assemblies = new Map(assemblies.map(assemblyNamed).map((name) => [name.name, name]));
  }

  /** Null for a type of the platform, and for one that cannot be found. */
  definitionOf({ assembly, namespace, name }: TypeName): TypeDef | null {
    const [outermost, ...nested] = name.split('+');
    const home = this.moduleNamed(assembly);
    return nested.reduce(
      (outer, inner) => outer?.nestedTypes.find(({ metadataName }) => metadataName === inner) ?? null,
      home?.findType(namespace, outermost) ?? null,
    );
  }

  /** Whether the type's assembly puts it in an XML namespace. Null if that assembly cannot be asked. */
  isDefinedIn(uri: string, { assembly, namespace }: TypeName): boolean | null {
    const attributes = this.moduleNamed(assembly)?.assembly.attributes;
    return (
      attributes?.some(({ typeName, args }) => typeName === XMLNS_DEFINITION && args[0]?.value === uri && args[1]?.value === namespace) ??
      null
    );
  }

  /** The full names of the type and of those of its bases that are known. */
  ancestry(type: TypeName): string[] {
    return [...this.lineageOf(type).classes.keys()];
  }

  derivesFrom(type: TypeName, base: string): boolean {
    return type.fullName === base || this.lineageOf(type).classes.has(base);
  }

  isMarkupExtension(type: TypeName): boolean {
    return this.lineageOf(type).isComplete
      ? this.derivesFrom(type, 'System.Windows.Markup.MarkupExtension')
      : type.name.endsWith('Extension');
  }

  takesWhiteSpace(type: TypeName): boolean {
    for (const facts of this.lineageOf(type).classes.values()) if (facts.takesWhiteSpace !== null) return facts.takesWhiteSpace;
    return false;
  }

  /** Whether the member's name alone finds it on the type, and is how one would write it. Null where a missing base hides the answer. */
  findsOn(type: TypeName, { owner, name, isEvent }: MemberName): boolean | null {
    const own = this.lineageOf(owner).classes.get(owner.fullName);
    if (own?.onlyAttached.includes(name)) return false;
    if (owner.fullName === type.fullName) return true;
    const { classes, isComplete } = this.lineageOf(type);
    for (const [fullName, facts] of classes) {
      if (fullName === owner.fullName) return true;
      if (facts.redeclared.includes(name) || facts.onlyAttached.includes(name)) return false;
    }
    if (isComplete) return false;
    // What cannot be attached must have been inherited.
    return (own !== undefined && !own.alsoAttached.includes(name) && !isEvent) || null;
  }

  private moduleNamed(assembly: string): Module | null {
    if (assembly === this.module.name) return this.module;
    return isPlatformAssembly(assembly)
      ? null
      : this.module.system.load(this.assemblies.get(assembly) ?? assemblyNamed(assembly), this.module);
  }

  private lineageOf(type: TypeName): Lineage {
    let lineage = lineages.get(type);
    if (lineage === undefined) {
      lineage = this.traceLineage(type);
      lineages.set(type, lineage);
    }
    return lineage;
  }

  /** A base that the platform supplies. Its name is enough, which spares opening its assembly. */
  private platformBaseOf({ module, token }: TypeDef): TypeName | null {
    const base = module.metadata.token(Col.TypeDefExtends, rowOf(token));
    const assembly = tableOf(base) === Table.TypeRef ? assemblyReferredBy(module, base) : '';
    return assembly !== '' && isPlatformAssembly(assembly) ? typeNamed(module.typeNameAt(base), assembly) : null;
  }

  private traceLineage(type: TypeName): Lineage {
    const classes = new Map<string, Omit<WpfType, 'base'>>();
    let next = type;
    for (let def = this.definitionOf(type); def; ) {
      const declared = declaredNames(def);
      const attached = attachedNames(def);
      const properties = new Set(def.properties.map(({ name }) => name));
      classes.set(def.fullName, {
        onlyAttached: attached.filter((name) => !properties.has(name)),
        alsoAttached: attached,
        redeclared: declared,
        takesWhiteSpace: takesWhiteSpace(def),
      });
      const described = this.platformBaseOf(def);
      if (described) {
        next = described;
        break;
      }
      const base: TypeDef | null | undefined = def.baseType?.def;
      if (!base) return { classes, isComplete: true };
      next = typeNameOf(base);
      def = base.isMissing || (base.module !== this.module && isPlatformAssembly(base.module.name)) ? null : base;
    }
    for (let facts = wpfType(next.namespace, next.name); facts; facts = wpfType(next.namespace, next.name)) {
      classes.set(next.fullName, facts);
      if (facts.base === '') return { classes, isComplete: true };
      next = typeNamed(facts.base);
    }
    return { classes, isComplete: next.fullName === 'System.Object' };
  }
}
