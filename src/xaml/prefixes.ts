// BAML names a type by its assembly and namespace. XAML must reach it through one of the prefixes that are in scope.

import { BadImageError } from '../metadata/blob.ts';
import { type MemberName, PRESENTATION_NAMESPACE, type TypeName, XAML_NAMESPACE, type XmlNamespace } from './tree.ts';
import { isPlatformAssembly, type Vocabulary } from './vocabulary.ts';
import { isInXmlNamespace } from './wpf.ts';

const MAX_PREFIXES = 1000;

enum Fit {
  None,
  /** The namespace is right, and the assembly may forward to the type's. */
  Forwarded,
  /** The URI is known to cover the type's assembly or its namespace, but not both. */
  Likely,
  Certain,
}

export class Prefixes {
  private readonly vocabulary: Vocabulary;
  private readonly inScope: readonly XmlNamespace[];
  private readonly found = new Map<TypeName, string | null>();
  /** What has been spelled with these prefixes: each type as a tag, and each member as it is named on a type. */
  readonly tags = new Map<TypeName, string>();
  readonly members = new Map<TypeName | null, Map<MemberName, string>>();
  /** Those that the document did not declare and turns out to need. They go on the root. */
  readonly added: XmlNamespace[];

  constructor(vocabulary: Vocabulary, inScope: readonly XmlNamespace[] = [], added: XmlNamespace[] = []) {
    if (inScope.length + added.length > MAX_PREFIXES) throw new BadImageError(`it has more than ${MAX_PREFIXES} prefixes`);
    this.vocabulary = vocabulary;
    this.inScope = inScope;
    this.added = added;
  }

  with(declared: readonly XmlNamespace[]): Prefixes {
    if (declared.length === 0) return this;
    const outer = this.inScope.filter(({ prefix }) => !declared.some((inner) => inner.prefix === prefix));
    return new Prefixes(this.vocabulary, [...declared, ...outer], this.added);
  }

  /** With its colon, or empty for the default namespace. Null if no prefix reaches the type. */
  find(type: TypeName): string | null {
    let prefix = this.found.get(type);
    if (prefix === undefined) {
      let [best, bestFit]: [XmlNamespace | null, Fit] = [null, Fit.None];
      for (const candidate of this.inScope) {
        const fit = this.fitOf(candidate, type);
        if (fit > bestFit || (fit === bestFit && best && candidate.prefix === '')) [best, bestFit] = [candidate, fit];
      }
      prefix = best === null ? null : best.prefix && `${best.prefix}:`;
      this.found.set(type, prefix);
    }
    return prefix;
  }

  /** Adds a prefix if there is none. */
  of(type: TypeName): string {
    return this.find(type) ?? this.ofUri(this.uriFor(type));
  }

  ofUri(uri: string): string {
    const { inScope } = this;
    for (let i = 0; i < inScope.length; i++) if (inScope[i].uri === uri && inScope[i].prefix !== '') return `${inScope[i].prefix}:`;
    const known = this.added.find((other) => other.uri === uri);
    if (known) return `${known.prefix}:`;
    if (this.added.length >= MAX_PREFIXES) throw new BadImageError(`it needs more than ${MAX_PREFIXES} prefixes`);
    let prefix = uri === XAML_NAMESPACE ? 'x' : `ns${this.added.length + 1}`;
    while (this.inScope.some((other) => other.prefix === prefix)) prefix += '_';
    this.added.push({ prefix, uri, clrNamespace: null, assemblies: [] });
    return `${prefix}:`;
  }

  declares(uri: string): boolean {
    return this.inScope.some((candidate) => candidate.uri === uri);
  }

  private uriFor({ assembly, namespace }: TypeName): string {
    if (assembly === this.vocabulary.module.name) return `clr-namespace:${namespace}`;
    const usual = [PRESENTATION_NAMESPACE, XAML_NAMESPACE].find((uri) => isPlatformAssembly(assembly) && isInXmlNamespace(uri, namespace));
    return usual ?? `clr-namespace:${namespace};assembly=${assembly || 'mscorlib'}`;
  }

  private fitOf({ uri, clrNamespace, assemblies }: XmlNamespace, type: TypeName): Fit {
    const isListed = assemblies.includes(type.assembly);
    const isLocal = type.assembly === this.vocabulary.module.name;
    if (clrNamespace !== null) {
      if (clrNamespace !== type.namespace) return Fit.None;
      return isListed ? Fit.Certain : isLocal ? Fit.None : Fit.Forwarded;
    }
    if (isPlatformAssembly(type.assembly) && !isLocal) {
      if (!isInXmlNamespace(uri, type.namespace)) return Fit.None;
      return isListed || type.assembly === '' ? Fit.Certain : Fit.Likely;
    }
    if (!isListed) return Fit.None;
    const isDefined = this.vocabulary.isDefinedIn(uri, type);
    // The compiler's first pass has not yet seen the assembly's own definitions.
    return isDefined === false ? Fit.None : isDefined && !isLocal ? Fit.Certain : Fit.Likely;
  }
}
