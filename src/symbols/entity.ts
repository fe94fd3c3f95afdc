import type { Attribute } from './attributes.ts';
import type { Module } from './module.ts';

export const IS_READ_ONLY = 'System.Runtime.CompilerServices.IsReadOnlyAttribute';

/** Anything that a metadata row declares, and that can therefore carry attributes. */
export class Entity {
  readonly module: Module;
  /** 0 for a stand-in that has no row. */
  readonly token: number;
  /** Referred to, but declared in no assembly that was found. */
  readonly isMissing: boolean;
  private cachedAttributes: readonly Attribute[] | null = null;

  constructor(module: Module, token: number) {
    this.module = module;
    this.token = token;
    this.isMissing = token === 0;
  }

  get attributes(): readonly Attribute[] {
    return this.cachedAttributes ?? this.readAttributes();
  }

  attribute(fullName: string): Attribute | null {
    const attributes = this.cachedAttributes ?? this.readAttributes();
    for (let i = 0; i < attributes.length; i++) if (attributes[i].typeName === fullName) return attributes[i];
    return null;
  }

  hasAttribute(fullName: string): boolean {
    return this.attribute(fullName) !== null;
  }

  get isCompilerGenerated(): boolean {
    return (
      this.hasAttribute('System.Runtime.CompilerServices.CompilerGeneratedAttribute') ||
      this.module.file.renaming?.isRestored(this.token) === true
    );
  }

  private readAttributes(): readonly Attribute[] {
    this.cachedAttributes = this.module.attributesOf(this.token);
    return this.cachedAttributes;
  }
}
