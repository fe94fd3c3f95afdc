// The BAML resources of an assembly, each read when it is first asked for.

import { BadImageError } from '../metadata/blob.ts';
import { readResourceValues } from '../metadata/resources.ts';
import { Table } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import { XamlDocument } from './document.ts';
import { assemblyNamed } from './vocabulary.ts';

export class BamlResource {
  /** A value inside a `.resources` table is named `TABLE/NAME`. */
  readonly name: string;
  readonly bytes: Uint8Array;
  private readonly module: Module;
  private outcome: XamlDocument | BadImageError | null = null;

  constructor(module: Module, name: string, bytes: Uint8Array) {
    this.module = module;
    this.name = name;
    this.bytes = bytes;
  }

  /** Null if it cannot be read. */
  get document(): XamlDocument | null {
    return this.attempt((document) => document);
  }

  /** Null if it cannot be read, or has what no XAML compiles to. */
  get text(): string | null {
    return this.attempt((document) => document.text);
  }

  /** Why `document` or `text` was null. */
  get failure(): string | null {
    return this.outcome instanceof BadImageError ? this.outcome.message : null;
  }

  /** Null if it cannot be read, or if `take` finds damage. */
  attempt<T>(take: (document: XamlDocument) => T): T | null {
    try {
      this.outcome ??= XamlDocument.read(this.module, this.bytes);
      return this.outcome instanceof XamlDocument ? take(this.outcome) : null;
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      this.outcome = error;
      return null;
    }
  }
}

const found = new WeakMap<Module, readonly BamlResource[]>();

function isBamlName(name: string): boolean {
  return name.toLowerCase().endsWith('.baml');
}

function resourcesAt(module: Module, row: number): BamlResource[] {
  try {
    const { name, bytes } = module.file.resource(row);
    if (bytes === null) return [];
    if (isBamlName(name)) return [new BamlResource(module, name, bytes)];
    const values = name.endsWith('.resources') ? (readResourceValues(bytes) ?? []) : [];
    return values
      .filter((value) => value.type !== 'String' && isBamlName(value.name))
      .map((value) => new BamlResource(module, `${name}/${value.name}`, value.bytes));
  } catch (error) {
    // The damage is reported by what lists or copies the resources.
    if (error instanceof BadImageError) return [];
    throw error;
  }
}

/** In the order of their names. */
export function bamlResources(module: Module): readonly BamlResource[] {
  let resources = found.get(module);
  if (!resources) {
    const all = Array.from({ length: module.metadata.rowCount(Table.ManifestResource) }, (_, i) => resourcesAt(module, i + 1));
    resources = all.flat().sort((a, b) => (a.name < b.name ? -1 : 1));
    found.set(module, resources);
  }
  return resources;
}

/** The simple names of the assemblies that its XAML uses, to which its code need not refer. */
export function assembliesInXaml(module: Module): string[] {
  return bamlResources(module).flatMap(({ document }) => document?.assemblies.map((fullName) => assemblyNamed(fullName).name) ?? []);
}

/** Sentences about those that were asked for and could not be read. */
export function unreadBamlNotes(module: Module): string[] {
  return (found.get(module) ?? []).flatMap(({ name, failure }) =>
    failure === null ? [] : `${name} could not be read as XAML: ${failure}`,
  );
}
