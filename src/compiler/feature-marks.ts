// What an assembly's tables show of the C# that it was written in. No body is decompiled, and no reference is loaded.

import { BadImageError } from '../metadata/blob.ts';
import { MethodFlags, TypeFlags } from '../metadata/flags.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import { bodyAt } from '../symbols/bodies.ts';
import type { Module } from '../symbols/module.ts';
import { projectTarget } from '../symbols/target.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isExtensionGrouping } from './extension-blocks.ts';
import { backedPropertyName, capturedParameterName, isBracketed } from './names/members.ts';
import { isCollectionWrapperName, isInlineArrayName } from './names/types.ts';
import { Era, profileOf } from './profile.ts';
import { IS_CLOSED, UNION } from './shapes/unions.ts';

/** By the version that brought them, the types that a construct needs. An assembly for an older framework declares them itself. */
const NEEDED_TYPES: readonly (readonly [number, string])[] = [
  [14, 'ExtensionMarkerAttribute'],
  [13, 'ParamCollectionAttribute OverloadResolutionPriorityAttribute'],
  [12, 'CollectionBuilderAttribute InlineArrayAttribute RequiresLocationAttribute'],
  [11, 'RefSafetyRulesAttribute RequiredMemberAttribute ScopedRefAttribute'],
  [10, 'InterpolatedStringHandlerAttribute DefaultInterpolatedStringHandler'],
  [9, 'IsExternalInit NativeIntegerAttribute ModuleInitializerAttribute SkipLocalsInitAttribute'],
  [8, 'NullableAttribute NullableContextAttribute AsyncIteratorStateMachineAttribute IAsyncEnumerator`1 IAsyncDisposable'],
];
const IN_PLACE_OPERATOR = /^op_\w+Assignment$/;
/** The bytes of IL in an automatic getter of an instance. A setter has one more, and a static accessor one less. */
const AUTOMATIC_GETTER_SIZE = 7;

export class FeatureMarks {
  private readonly module: Module;
  /** Of the types that it declares or refers to. */
  private readonly typeNames = new Set<string>();

  constructor(module: Module) {
    const md = module.metadata;
    this.module = module;
    for (let row = md.rowCount(Table.TypeRef); row > 0; row--) this.typeNames.add(md.string(Col.TypeRefName, row));
    for (let row = md.rowCount(Table.TypeDef); row > 0; row--) this.typeNames.add(md.string(Col.TypeDefName, row));
  }

  /** C# 11 and later mark every module so. */
  get hasRefSafetyRules(): boolean {
    return this.typeNames.has('RefSafetyRulesAttribute');
  }

  /** C# 14 calls `AsSpan` instead, and has no way to call the operator. */
  get convertsStringsByOperator(): boolean {
    return this.refersTo('System.String', 'op_Implicit');
  }

  /** The newest version that has left a mark, as a whole number, or 0 if none after `known` has. */
  newestAbove(known: number): number {
    if (known < 15 && this.showsCSharp15()) return 15;
    if (known >= 14) return 0;
    const named = NEEDED_TYPES.find(([, names]) => names.split(' ').some((name) => this.typeNames.has(name)))?.[0] ?? 0;
    const newest = Math.max(named, named < 14 ? this.versionOfMembers(known) : 0);
    return newest > known ? newest : 0;
  }

  private refersTo(type: string, member: string): boolean {
    const { metadata: md } = this.module;
    for (let row = md.rowCount(Table.MemberRef); row > 0; row--)
      if (md.string(Col.MemberRefName, row) === member && this.module.typeNameAt(makeToken(Table.MemberRef, row)) === type) return true;
    return false;
  }

  /** Libraries of polyfills declare the attributes whether or not they are used, so this looks for uses. */
  private showsCSharp15(): boolean {
    const { module, typeNames } = this;
    const mayHaveTypes = ['IsClosedTypeAttribute', 'UnionAttribute', 'ExtensionMarkerAttribute'].some((name) => typeNames.has(name));
    const isMarked = (def: TypeDef): boolean =>
      isExtensionGrouping(def)
        ? def.properties.some(({ parameterTypes }) => parameterTypes.length > 0)
        : def.hasAttribute(IS_CLOSED) || def.hasAttribute(UNION);
    return (mayHaveTypes && module.allTypes.some(isMarked)) || this.hasEarlyStaticsInInterfaces();
  }

  /** Before C# 15 they needed a runtime that has default implementations. */
  private hasEarlyStaticsInInterfaces(): boolean {
    const { metadata: md } = this.module;
    const { family, version, isDeclared } = projectTarget(this.module);
    if (!isDeclared || !this.hasRefSafetyRules || family === 'core' || (family === 'standard' && version.join('.') === '2.1')) return false;
    const isStatic = (method: number): boolean => (md.get(Col.MethodDefFlags, method) & MethodFlags.Static) !== 0;
    for (let row = md.rowCount(Table.TypeDef); row > 0; row--) {
      if (!(md.get(Col.TypeDefFlags, row) & TypeFlags.Interface)) continue;
      if (md.list(Col.TypeDefFieldList, row).length > 0 || md.list(Col.TypeDefMethodList, row).some(isStatic)) return true;
    }
    return false;
  }

  /** 14 for the `field` keyword or an operator such as `+=`, and 12 for a primary constructor or a collection expression. */
  private versionOfMembers(known: number): number {
    const { module } = this;
    const md = module.metadata;
    if (profileOf(module).era !== Era.Roslyn) return 0;
    let capturesParameter = false;
    for (let row = md.rowCount(Table.TypeDef); row > 0; row--) {
      const backed = new Set<string>();
      for (const field of md.list(Col.TypeDefFieldList, row)) {
        if (!isBracketed(md.initial(Col.FieldName, field))) continue;
        const name = md.string(Col.FieldName, field);
        const property = backedPropertyName(name);
        if (property !== null) backed.add(property);
        capturesParameter ||= capturedParameterName(name) !== null;
      }
      if (md.list(Col.TypeDefMethodList, row).some((method) => this.isOfCSharp14(method, backed))) return 14;
    }
    if (known >= 12) return 0;
    const hasCollections = [...this.typeNames].some((name) => isCollectionWrapperName(name) || isInlineArrayName(name));
    return capturesParameter || hasCollections ? 12 : 0;
  }

  /** `backed` names the properties of the method's type that have a generated field. */
  private isOfCSharp14(row: number, backed: ReadonlySet<string>): boolean {
    const md = this.module.metadata;
    const flags = md.get(Col.MethodDefFlags, row);
    if (!(flags & MethodFlags.SpecialName) || (backed.size === 0 && md.initial(Col.MethodDefName, row) !== 'o')) return false;
    const name = md.string(Col.MethodDefName, row);
    if (!backed.has(name.slice(4))) return IN_PLACE_OPERATOR.test(name);
    const size = AUTOMATIC_GETTER_SIZE + (name.startsWith('set_') ? 1 : 0) - (flags & MethodFlags.Static ? 1 : 0);
    try {
      return (bodyAt(this.module, row)?.code.length ?? size) !== size;
    } catch (error) {
      // The damage is reported when the method is decompiled.
      if (error instanceof BadImageError) return false;
      throw error;
    }
  }
}
