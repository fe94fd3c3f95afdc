import type { Namespace, NamespaceIndex } from '../csharp/namespace-index.ts';

export interface UsingOptions {
  /** The usings go inside the namespace block, where they come before the enclosing namespaces in a lookup. Otherwise they head the file. */
  readonly usingsInNamespace?: boolean;
  /** All the namespaces that may end up imported. Names are chosen to bind whichever of them are, and no other is added. */
  readonly preset?: readonly string[];
  /** False to qualify every name that would need a using. */
  readonly canImport?: boolean;
}

/** Simple-name lookup from a namespace outwards, and the usings that it goes through. */
export class Usings {
  readonly home: Namespace;
  /** Those that the text relies on. */
  readonly used = new Set<Namespace>();
  /** The full names of those in `visible`, in the order in which they were added. */
  imported: readonly string[];
  /** Set when a using that could not be refused changed the meaning of a name already printed. */
  isBroken = false;
  private readonly index: NamespaceIndex;
  /** The namespace whose declaration holds the usings. */
  private readonly level: Namespace;
  private readonly visible: Namespace[];
  private readonly isClosed: boolean;
  private readonly canImport: boolean;
  /** Names already printed, each with the namespace that it was found in. */
  private readonly promises = new Map<string, Namespace>();
  /** Those of them that one more using could capture. */
  private readonly exposed: string[] = [];
  /** Words that no lookup finds, with how many of the usings have been asked. */
  private readonly unclaimed = new Map<string, number>();
  private cachedScopes: readonly (readonly string[])[] | null = null;

  constructor(index: NamespaceIndex, namespace: string, options: UsingOptions) {
    this.index = index;
    this.home = index.get(namespace);
    this.level = options.usingsInNamespace ? this.home : index.global;
    this.visible = options.preset
      ? [...new Set(options.preset)].map((name) => index.get(name)).filter((preset) => !this.encloses(preset))
      : [];
    this.imported = this.visible.map(({ fullName }) => fullName);
    this.isClosed = options.preset !== undefined;
    this.canImport = options.canImport !== false;
  }

  /** The namespaces that extension lookup searches, innermost first; those of one group are equals. */
  get scopes(): readonly (readonly string[])[] {
    if (this.cachedScopes === null) {
      const scopes: (readonly string[])[] = [];
      for (let at: Namespace | null = this.home; at !== null; at = at.parent) {
        scopes.push([at.fullName]);
        if (at === this.level) scopes.push(this.imported);
      }
      this.cachedScopes = scopes;
    }
    return this.cachedScopes;
  }

  encloses(namespace: Namespace): boolean {
    for (let at: Namespace | null = this.home; at !== null; at = at.parent) if (at === namespace) return true;
    return false;
  }

  /** The namespaces in which a lookup of `key` ends: none, one, or several where it is ambiguous. */
  lookUp(key: string, withUsings = true): Namespace[] {
    for (let at: Namespace | null = this.home; at !== null; at = at.parent) {
      if (at.children.has(key) || at.hasType(key)) return [at];
      if (at !== this.level || !withUsings) continue;
      const found: Namespace[] = [];
      for (let i = 0, visible = this.visible; i < visible.length; i++) {
        const imported = visible[i];
        if (imported.hasType(key)) found.push(imported);
      }
      if (found.length > 0) return found;
    }
    return [];
  }

  /** Whether no type or namespace in scope has this name. */
  isUnclaimed(word: string): boolean {
    if (this.unclaimed.get(word) === this.visible.length) return true;
    if (this.lookUp(word).length > 0) return false;
    this.unclaimed.set(word, this.visible.length);
    return true;
  }

  /** Makes the simple name `key` mean the type of that name in `container`, by a using if need be, and says whether it could. */
  bindType(key: string, container: Namespace): boolean {
    if (this.promises.get(key) === container) return true;
    const found = this.lookUp(key);
    if (found.length > 1 || (found.length === 1 && found[0] !== container)) return false;
    if (!this.import(container, true)) return false;
    this.promise(key, container);
    return true;
  }

  /** Whether the last part of a namespace's name is enough to mean it. */
  bindNamespace(namespace: Namespace): boolean {
    const found = this.lookUp(namespace.name);
    if (found.length !== 1 || found[0] !== namespace.parent || !this.encloses(found[0])) return false;
    this.promise(namespace.name, found[0]);
    return true;
  }

  /** With `isOptional`, a using that would capture a name already printed is refused. */
  import(namespace: Namespace, isOptional = false): boolean {
    if (this.encloses(namespace)) return true;
    if (!this.canImport) return false;
    if (!this.visible.includes(namespace)) {
      if (this.isClosed) return false;
      if (this.wouldCapture(namespace)) {
        if (isOptional) return false;
        this.isBroken = true;
      }
      this.visible.push(namespace);
      this.imported = [...this.imported, namespace.fullName];
      this.cachedScopes = null;
    }
    this.used.add(namespace);
    return true;
  }

  /** Inside a namespace block, the first part of a using's own name may find something nearer than the global namespace. */
  needsGlobalPrefix(namespace: Namespace): boolean {
    return this.level !== this.index.global && this.lookUp(namespace.fullName.split('.')[0], false)[0] !== this.index.global;
  }

  private wouldCapture(namespace: Namespace): boolean {
    for (const key of this.exposed) if (namespace.hasType(key)) return true;
    return false;
  }

  private promise(key: string, container: Namespace): void {
    const comesBeforeUsings = container === this.level || (this.level === this.index.global && this.encloses(container));
    if (!comesBeforeUsings && !this.promises.has(key)) this.exposed.push(key);
    this.promises.set(key, container);
  }
}
