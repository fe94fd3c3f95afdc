// The assemblies, types, members and strings of a BAML document. Each is defined by a record just before the compiler first
// needs it, and then goes by its number. A negative number is one that WPF knows by itself.

import { BadImageError, type BlobReader } from '../metadata/blob.ts';
import { Alias, type MemberName, type TypeName, typeNamed } from './tree.ts';
import { knownProperty, knownType, systemResource } from './wpf.ts';

const ASSEMBLY_MASK = 0xfff;
const KNOWN_STRINGS = ['Name', 'Uid'];
/** The numbers of system resources come in runs: keys, values, and then the keys and values of two later colours. */
const RESOURCE_RUNS = [
  { after: 467, first: 233, suffix: '' },
  { after: 464, first: 233, suffix: 'Key' },
  { after: 232, first: 0, suffix: '' },
  { after: 0, first: 0, suffix: 'Key' },
];
/** Limits how much text a small document can stand for by using one long definition again and again. */
const MAX_TEXT_PER_BYTE = 200;
const MIN_TEXT_LIMIT = 1 << 22;

interface Definition<T> {
  readonly value: T;
  readonly length: number;
  /** Its place among the definitions of all kinds. */
  readonly order: number;
  readonly owner?: number;
  isUsed: boolean;
}

const knownTypes = new Map<number, TypeName>();
const knownMembers = new Map<number, MemberName>();

export function readString(reader: BlobReader): string {
  return reader.utf8(reader.sevenBit());
}

function defined<T>(value: T | undefined, what: string, id: number): T {
  if (value === undefined) throw new BadImageError(`there is no ${what} ${id}`);
  return value;
}

export class BamlTables {
  /** The `order` of each definition, as it is first used. */
  readonly firstUses: number[] = [];
  /** Set while records are only being stepped over. */
  isSkipping = false;
  readonly usedAssemblies = new Set<string>();
  private readonly assemblies = new Map<number, string>();
  private readonly types = new Map<number, Definition<TypeName>>();
  private readonly members = new Map<number, Definition<MemberName>>();
  private readonly strings = new Map<number, Definition<string>>();
  private readonly namedInPlace = new Map<string, MemberName>();
  private count = 0;
  private unusedFrom = 0;
  private textLeft: number;

  constructor(size: number) {
    this.textLeft = MIN_TEXT_LIMIT + size * MAX_TEXT_PER_BYTE;
  }

  defineAssembly(record: BlobReader): void {
    this.assemblies.set(record.i16(), readString(record));
  }

  defineType(record: BlobReader): void {
    const [id, assembly] = [record.i16(), this.usedAssembly(record.u16() & ASSEMBLY_MASK)];
    const value = typeNamed(readString(record), assembly);
    this.types.set(id, { value, length: value.fullName.length, order: this.count++, isUsed: false });
  }

  defineMember(record: BlobReader): void {
    const [id, owner, alias, name] = [record.i16(), record.i16(), record.u8(), readString(record)];
    const type = owner < 0 ? this.type(owner) : defined(this.types.get(owner), 'type', owner).value;
    const value = { owner: type, name, alias };
    this.members.set(id, { value, length: name.length + type.fullName.length, order: this.count++, owner, isUsed: false });
  }

  defineString(record: BlobReader): void {
    const id = record.i16();
    const value = readString(record);
    this.strings.set(id, { value, length: value.length, order: this.count++, isUsed: false });
  }

  /** Its simple name. */
  assembly(id: number): string {
    const fullName = id === -1 ? 'PresentationFramework' : defined(this.assemblies.get(id), 'assembly', id);
    this.spend(fullName.length);
    return fullName.split(',', 1)[0].trim();
  }

  usedAssembly(id: number): string {
    const name = this.assembly(id);
    this.usedAssemblies.add(this.assemblies.get(id) ?? name);
    return name;
  }

  type(id: number): TypeName {
    if (id >= 0) return this.use(defined(this.types.get(id), 'type', id));
    let type = knownTypes.get(id);
    if (!type) {
      type = typeNamed(defined(knownType(-id), 'type', id));
      knownTypes.set(id, type);
    }
    return type;
  }

  member(id: number): MemberName {
    if (id >= 0) return this.use(defined(this.members.get(id), 'member', id));
    let member = knownMembers.get(id);
    if (!member) {
      const [owner, name] = defined(knownProperty(-id), 'member', id);
      member = { owner: typeNamed(owner), name, alias: Alias.None };
      knownMembers.set(id, member);
    }
    return member;
  }

  /** One that a record names in place. It is the same object each time, as a defined one is. */
  memberOf(typeId: number, name: string): MemberName {
    const owner = this.type(typeId);
    const key = `${typeId} ${name}`;
    const member = this.namedInPlace.get(key) ?? { owner, name, alias: Alias.None };
    this.namedInPlace.set(key, member);
    return member;
  }

  /** What `x:Static` names. Here a negative number is a system resource, or its key. */
  staticMember(id: number): MemberName {
    if (id >= 0) return this.member(id);
    const { after, first, suffix } = RESOURCE_RUNS.find((run) => -id > run.after) ?? RESOURCE_RUNS[0];
    const { namespace, name } = typeNamed(defined(systemResource(first - id - after), 'system resource', id));
    return { owner: typeNamed(namespace), name: name + suffix, alias: Alias.None };
  }

  string(id: number): string {
    return id < 0 ? defined(KNOWN_STRINGS[-id - 1], 'string', id) : this.use(defined(this.strings.get(id), 'string', id));
  }

  firstUnusedString(): string {
    while (this.strings.get(this.unusedFrom)?.isUsed) this.unusedFrom++;
    return this.string(this.unusedFrom);
  }

  spend(length: number): void {
    this.textLeft -= length;
    if (this.textLeft < 0) throw new BadImageError(`its text would be over ${MAX_TEXT_PER_BYTE} times its size`);
  }

  private use<T>(definition: Definition<T>): T {
    if (this.isSkipping) return definition.value;
    this.spend(definition.length);
    if (!definition.isUsed) {
      definition.isUsed = true;
      if (definition.owner !== undefined) this.type(definition.owner);
      this.firstUses.push(definition.order);
    }
    return definition.value;
  }
}
