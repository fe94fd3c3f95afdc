// Follows each reference of a module as the runtime does. The type system forgives much, so that code can still be read when a
// reference is of another version; this forgives nothing.

import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { Access } from '../../metadata/flags.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { SignatureHeader } from '../../metadata/signatures.ts';
import type { Attribute, AttributeValue } from '../../symbols/attributes.ts';
import { Field, Method, Property } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, Type } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { type Declared, displayName, holderOf, kindOf, typeOf } from '../describe.ts';
import { forEachRow } from '../scanning.ts';
import { ACCESS_WORDS, hasMissingBase, isAccessible } from './access.ts';
import { type Fault, type Finding, findingOn } from './faults.ts';
import { chainOf, inheritanceFaults } from './inheritance.ts';
import { isSameShape, mismatchOf, shapeOf } from './signatures.ts';
import { findUses, Role, type Use } from './uses.ts';

/** What the place where an application runs says about assemblies. */
export interface Binding {
  /** Why a reference will not load, given the file of that name if there is one. Null if it will. */
  refusal(reference: AssemblyName, from: AssemblyFile, found: AssemblyFile | null): string | null;
  /** Whether an assembly belongs to a framework that is not at hand, so that what it seems to lack proves nothing. */
  isUnknown(name: AssemblyName, found: AssemblyFile | null): boolean;
}

interface Link {
  readonly target: Declared | null;
  readonly finding: Finding | null;
}

const MAX_FORWARDS = 100;
const NO_LINK: Link = { target: null, finding: null };
const STATIC_FIELD_USES = [Opcode.Ldsfld, Opcode.Ldsflda, Opcode.Stsfld];

export class Linker {
  /** The assemblies in which something was not found, where that proves nothing. */
  readonly unconfirmed = new Set<string>();
  private readonly module: Module;
  private readonly binding: Binding;
  private readonly links = new Map<number, Link>();
  private readonly scopes = new Map<number, Finding | null>();

  constructor(module: Module, binding: Binding) {
    this.module = module;
    this.binding = binding;
  }

  /** What a TypeRef or MemberRef leads to. */
  targetOf(token: number): Declared | null {
    return this.link(token).target;
  }

  faults(): Fault[] {
    const { module } = this;
    const faults: Fault[] = [];
    if (module.metadata.rowCount(Table.TypeRef) === 0) return faults;
    for (const use of findUses(module, (token, isValueType) => this.isSuspect(token, isValueType))) {
      const finding = this.link(use.token).finding ?? this.misuse(use);
      if (finding) faults.push({ finding, spot: use, token: use.token });
    }
    forEachRow(module, Table.TypeDef, (row) => {
      for (const { parent, ...fault } of inheritanceFaults(module.typeDef(row))) if (this.isKnown(parent.module)) faults.push(fault);
    });
    const holders = new Set<number>();
    forEachRow(module, Table.CustomAttribute, (row) => {
      const isForCompilers = module.typeNameAt(module.metadata.token(Col.CustomAttributeType, row)).startsWith('System.Runtime.');
      if (!isForCompilers) holders.add(module.metadata.token(Col.CustomAttributeParent, row));
    });
    for (const holder of holders) {
      for (const finding of module.attributesOf(holder).flatMap((attribute) => this.inAttribute(attribute)))
        faults.push({ finding, spot: { module, holder, offset: -1 } });
    }
    return faults;
  }

  private isKnown({ name, file }: Module): boolean {
    const isUnknown = this.binding.isUnknown(file.identity, file);
    if (isUnknown) this.unconfirmed.add(name);
    return !isUnknown;
  }

  /** Whether a use of it may be at fault. A signature tells a struct from a class, and must be right about it. */
  private isSuspect(token: number, isValueType?: boolean): boolean {
    const { target, finding } = this.link(token);
    if (finding !== null || target === null) return finding !== null;
    if (target instanceof TypeDef && isValueType === !target.isValueType && target.known === 0) {
      const reason = `it changed from a ${isValueType ? 'value' : 'reference'} type to a ${kindOf(target)}`;
      this.links.set(token, { target, finding: findingOn(target, 'incompatible', reason) });
      return true;
    }
    if (target.module === this.module) return false;
    if (target instanceof Method && (target.isConstructor ? target.declaring.isAbstract : target.isAbstract && !target.isStatic))
      return true;
    return (
      target.access !== Access.Public ||
      (target instanceof Field && !target.isStatic) ||
      (target instanceof TypeDef && target.declaring !== null)
    );
  }

  private misuse({ token, holder, role, opcode }: Use): Finding | null {
    const { target } = this.link(token);
    const user = role === Role.Signature || role === Role.Attribute ? null : holderOf(this.module, holder);
    if (target === null || user === null) return null;
    const found = (symbol: Declared, problem: Finding['problem'], reason: string): Finding | null =>
      this.isKnown(symbol.module) ? findingOn(symbol, problem, reason) : null;
    for (let part: Declared | null = target; part !== null; part = part instanceof TypeDef ? part.declaring : null)
      if (!isAccessible(part, typeOf(user))) return found(part, 'inaccessible', `it is ${ACCESS_WORDS[part.access]}`);
    // The other way round does no harm: the instance is ignored.
    if (target instanceof Field && !target.isStatic && STATIC_FIELD_USES.includes(opcode))
      return found(target, 'incompatible', 'it is no longer static');
    if (!(target instanceof Method)) return null;
    if (opcode === Opcode.Newobj && target.declaring.isAbstract)
      return found(target.declaring, 'incompatible', 'it is abstract, and cannot be created');
    return opcode === Opcode.Call && target.isAbstract && !target.isStatic
      ? found(target, 'incompatible', 'it is abstract, and is called as base')
      : null;
  }

  /** An attribute's value names properties and types as text. */
  private inAttribute(attribute: Attribute): Finding[] {
    const { ctor, args, named } = attribute;
    if (ctor.isMissing || hasMissingBase(ctor.declaring)) return [];
    const isSettable = (member: Declared): boolean => member instanceof Field || (member instanceof Property && member.setter !== null);
    const lost = named.filter(({ name }) => !chainOf(ctor.owner).some(({ def }) => def?.membersNamed(name).some(isSettable)));
    const properties = lost
      .filter(() => this.isKnown(ctor.module))
      .map(({ name, isField }): Finding => {
        const finding = findingOn(ctor.declaring, 'missing', 'an attribute sets it, and it is gone');
        return { ...finding, kind: isField ? 'field' : 'property', name: `${finding.name}.${name}` };
      });
    const typesIn = ({ value }: AttributeValue): TypeDef[] =>
      value instanceof Type && value.def?.isMissing ? [value.def] : Array.isArray(value) ? value.flatMap(typesIn) : [];
    const types = [...args, ...named].flatMap(typesIn).filter(({ namespace }) => !/^(System|Microsoft)\b/.test(namespace));
    return [
      ...properties,
      ...types.map((def): Finding => ({ ...findingOn(def, 'missing', 'an attribute names it, and it is not found', ''), kind: 'type' })),
    ];
  }

  private link(token: number): Link {
    let link = this.links.get(token);
    if (link === undefined) {
      // Until it is known, so that a damaged row that names itself ends.
      this.links.set(token, NO_LINK);
      link = tableOf(token) === Table.TypeRef ? this.linkType(token) : this.linkMember(token);
      this.links.set(token, link);
    }
    return link;
  }

  private assemblyFinding(from: Module, row: number): Finding | null {
    const [reference, found] = [from.file.reference(row), from.reference(row)?.file ?? null];
    if (found === null && this.binding.isUnknown(reference, null)) {
      this.unconfirmed.add(reference.name);
      return null;
    }
    const reason = this.binding.refusal(reference, from.file, found);
    const name = `${reference.name} ${reference.version.join('.')}`;
    const through = from === this.module ? '' : ` (${from.name} forwards to it)`;
    return reason === null ? null : { problem: 'missing', kind: 'assembly', name, assembly: reference.name, reason: reason + through };
  }

  private missingType(token: number, home: Module): Link {
    const def = this.module.rawType(token).def;
    if (def === null || !this.isKnown(home)) return NO_LINK;
    const moved = home.allTypes.find((other) => other.metadataName === def.metadataName && other.access === Access.Public);
    const reason = moved ? `it is gone; there is ${displayName(moved)}` : 'it is gone';
    return { target: null, finding: { ...findingOn(def, 'missing', reason, home.name), kind: 'type' } };
  }

  private linkType(token: number): Link {
    const md = this.module.metadata;
    const [namespace, name] = [md.string(Col.TypeRefNamespace, rowOf(token)), md.string(Col.TypeRefName, rowOf(token))];
    let scope = md.token(Col.TypeRefScope, rowOf(token));
    if (tableOf(scope) === Table.TypeRef) {
      const outer = this.link(scope);
      if (!(outer.target instanceof TypeDef)) return outer;
      const nested = outer.target.nestedTypes.find(({ metadataName }) => metadataName === name);
      return nested ? { ...outer, target: nested } : this.missingType(token, outer.target.module);
    }
    let home = this.module;
    let finding: Finding | null = null;
    for (let hops = 0; tableOf(scope) === Table.AssemblyRef && hops < MAX_FORWARDS; hops++) {
      if (hops === 0 && !this.scopes.has(scope)) this.scopes.set(scope, this.assemblyFinding(home, rowOf(scope)));
      finding ??= hops === 0 ? (this.scopes.get(scope) ?? null) : this.assemblyFinding(home, rowOf(scope));
      const next = home.reference(rowOf(scope));
      if (next === null) return { target: null, finding: hops === 0 || this.isKnown(home) ? finding : null };
      home = next;
      const entry = home.namespaces.get(namespace)?.get(name) ?? 0;
      scope = tableOf(entry) === Table.ExportedType ? home.metadata.token(Col.ExportedTypeImplementation, rowOf(entry)) : 0;
    }
    const target = home.findType(namespace, name) ?? (tableOf(scope) === Table.ModuleRef ? this.module.rawType(token).def : null);
    return target ? { target, finding } : this.missingType(token, home);
  }

  /** A type that is not found is reported by itself, and not again for each of its members. */
  private linkMember(token: number): Link {
    const { module } = this;
    const md = module.metadata;
    const parent = md.token(Col.MemberRefClass, rowOf(token));
    const isType = tableOf(parent) === Table.TypeSpec || (tableOf(parent) === Table.TypeRef && this.link(parent).target !== null);
    const home = isType ? module.rawType(parent).def : null;
    if (home === null || home.isMissing) return NO_LINK;
    const name = md.string(Col.MemberRefName, rowOf(token));
    const signature = module.signatureAt(Col.MemberRefSignature, rowOf(token));
    const isField = signature.header === SignatureHeader.Field;
    const namesakesIn = (owner: Type): (Method | Field)[] =>
      (owner.def?.membersNamed(name) ?? []).filter((member): member is Method | Field =>
        isField ? member instanceof Field : member instanceof Method,
      );
    const own = { module, signature, typeArgs: NO_TYPES };
    const declared = namesakesIn(home.type).find((member) => isSameShape(own, { ...shapeOf(member), typeArgs: NO_TYPES }));
    if (declared instanceof Field && declared.isConst)
      return { target: null, finding: findingOn(declared, 'missing', 'it became a constant') };
    if (declared) return { target: declared, finding: null };

    // Only methods are looked for in base classes.
    const bases = isField || name === '.ctor' ? [] : chainOf(home.baseType);
    const wanted = { ...own, typeArgs: home.type.args };
    const inherited = bases.flatMap((base) => namesakesIn(base).map((member) => base.member(member)));
    const target = inherited.find((member) => isSameShape(wanted, shapeOf(member)))?.definition;
    if (target) return { target, finding: null };
    if (hasMissingBase(home) || !this.isKnown(home.module)) return NO_LINK;
    const standIn = module.system.standIns.member(module, home.type, name, signature);
    const [other] = home.membersNamed(name.replace(/^[gs]et_/, '')).filter((member) => member instanceof (isField ? Property : Field));
    const reason = other ? `it became a ${kindOf(other)}` : mismatchOf(wanted, [...namesakesIn(home.type), ...inherited]);
    const finding = findingOn(standIn, 'missing', reason, home.module.name);
    return {
      target: null,
      finding: standIn instanceof Method && standIn.association ? { ...finding, kind: kindOf(standIn.association) } : finding,
    };
  }
}
