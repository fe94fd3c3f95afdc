// BAML names a type by its assembly and namespace. XAML must reach it through one of the prefixes that are in scope.

import { BadImageError } from '../metadata/blob.ts';
import { type TypeName, XAML_NAMESPACE, type XmlNamespace } from './tree.ts';
import { isPlatformAssembly, type Vocabulary } from './vocabulary.ts';
import { isInXmlNamespace } from './wpf.ts';

const MAX_PREFIXES = 1000;

enum Fit {
  None,
  /** The namespace is right, and the assembly may forward to the type's. */
  Forwarded,
  /** The URI covers the type's assembly, which is not at hand to say more. */
  Likely,
  Certain,
}

export class Prefixes {
  private readonly vocabulary: Vocabulary;
  private readonly inScope: readonly XmlNamespace[];
  private readonly found = new Map<string, string | null>();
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
    const key = `${type.namespace},${type.assembly}`;
    let prefix = this.found.get(key);
    if (prefix === undefined) {
      let [best, bestFit]: [XmlNamespace | null, Fit] = [null, Fit.None];
      for (const candidate of this.inScope) {
        const fit = this.fitOf(candidate, type);
        if (fit > bestFit || (fit === bestFit && best && candidate.prefix === '')) [best, bestFit] = [candidate, fit];
      }
      prefix = best === null ? null : best.prefix && `${best.prefix}:`;
      this.found.set(key, prefix);
    }
    return prefix;
  }

  of(type: TypeName): string {
    const { assembly, namespace } = type;
    const home = assembly === this.vocabulary.module.name ? '' : `;assembly=${assembly || 'mscorlib'}`;
    const isInWpf = isPlatformAssembly(assembly) && isInXmlNamespace(`${XAML_NAMESPACE}/presentation`, namespace);
    return (
      this.find(type) ??
      this.ofUri(
        isInWpf
          ? `${XAML_NAMESPACE}/presentation`
          : namespace === 'System.Windows.Markup'
            ? XAML_NAMESPACE
            : `clr-namespace:${namespace}${home}`,
      )
    );
  }

  ofUri(uri: string): string {
    const isWanted = (candidate: XmlNamespace): boolean => candidate.uri === uri && candidate.prefix !== '';
    const known = this.inScope.find(isWanted) ?? this.added.find(isWanted);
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

  private fitOf({ uri, clrNamespace, assemblies }: XmlNamespace, type: TypeName): Fit {
    const isListed = assemblies.includes(type.assembly);
    if (clrNamespace !== null) {
      if (clrNamespace !== type.namespace) return Fit.None;
      return isListed
        ? Fit.Certain
        : isPlatformAssembly(type.assembly) || type.assembly !== this.vocabulary.module.name
          ? Fit.Forwarded
          : Fit.None;
    }
    const isLocal = type.assembly === this.vocabulary.module.name;
    if (isPlatformAssembly(type.assembly) && !isLocal) return isInXmlNamespace(uri, type.namespace) ? Fit.Certain : Fit.None;
    if (!isListed) return Fit.None;
    const isDefined = this.vocabulary.isDefinedIn(uri, type);
    return isDefined === null ? Fit.Likely : isDefined ? Fit.Certain : Fit.None;
  }
}
