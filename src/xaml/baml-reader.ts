// BAML is a flat list of records, in which a start record and its end bracket what an element or property holds.
// A resource dictionary is deferred: first come its keys, each with the static resources that its value uses, and then the values.

import { BadImageError, type BlobReader } from '../metadata/blob.ts';
import { BamlRecord, RecordReader } from './baml-records.ts';
import { readString } from './baml-tables.ts';
import { binaryValue } from './binary-values.ts';
import {
  type BamlDocument,
  type Directive,
  type Element,
  type Item,
  newElement,
  OPTIONS_NAMESPACE,
  type Simple,
  XAML_NAMESPACE,
  type XmlNamespace,
} from './tree.ts';

const DIRECTIVES = ['Key', 'Name', 'Uid', 'Shared', 'Freeze'];
const MAX_DEPTH = 600;
/** The indentation of an item's two tags. */
const TEXT_PER_LEVEL = 8;
const MAX_PREFIX_LENGTH = 200;
/** The compiler supplied the element, which the XAML left out. */
const INJECTED = 2;
const ID_MASK = 0xfff;
const IS_TYPE = 0x4000;
const IS_STATIC = 0x2000;
const STATIC_RESOURCE = -603;

/** A key of a deferred dictionary, by where its records are. */
interface DeferredKey {
  readonly start: number;
  readonly valueOffset: number;
  readonly staticResources: number[];
}

function directive(name: string, value: Simple | Element, uri = XAML_NAMESPACE): Directive {
  return { kind: 'directive', uri, name, value };
}

class BamlReader extends RecordReader {
  /** For each attribute that is the first to use a definition, the earliest such definition. */
  private readonly introduced = new Map<Item, number>();
  /** Where those of the deferred value that is being read start. Each is used once. */
  private staticResources: (number | undefined)[] = [];
  private valueOffset = 0;
  private depth = 0;
  private hasHookups = false;

  document(): BamlDocument {
    const { input } = this;
    this.readHeader();
    this.expect(BamlRecord.ElementStart);
    const root = this.element(this.tables.type(input.i16()), 1, BamlRecord.ElementEnd);
    this.expect(BamlRecord.DocumentEnd);
    return { root, assemblies: [...this.tables.usedAssemblies], hasHookups: this.hasHookups };
  }

  private element(type: Element['type'], flagBytes: number, end: BamlRecord): Element {
    this.input.skip(flagBytes);
    if (type.name === 'EventSetter') this.hasHookups = true;
    const element = newElement(type);
    this.readItems(element, element.items, end);
    return element;
  }

  private readItems(element: Element, items: Item[], end: BamlRecord): void {
    if (++this.depth > MAX_DEPTH) throw new BadImageError(`it is nested more than ${MAX_DEPTH} deep`);
    const { firstUses } = this.tables;
    for (let record = this.next(); record !== end; record = this.next()) {
      this.tables.spend(this.depth * TEXT_PER_LEVEL);
      const before = firstUses.length;
      const attribute = this.attribute(record);
      if (attribute === null) this.readItem(record, element, items);
      else {
        items.push(attribute);
        if (firstUses.length > before) this.introduced.set(attribute, Math.min(...firstUses.slice(before)));
      }
    }
    this.depth--;
  }

  private attribute(record: BamlRecord): Item | null {
    const { input, tables } = this;
    switch (record) {
      case BamlRecord.Property:
      case BamlRecord.PropertyWithConverter: {
        const data = this.sized();
        const item: Item = { kind: 'assignment', member: tables.member(data.i16()), value: readString(data) };
        if (record === BamlRecord.PropertyWithConverter) tables.type(data.i16());
        return item;
      }
      case BamlRecord.PropertyCustom: {
        const data = this.sized();
        return { kind: 'assignment', member: tables.member(data.i16()), value: this.customValue(data) };
      }
      case BamlRecord.PropertyStringReference:
        return { kind: 'assignment', member: tables.member(input.i16()), value: tables.string(input.i16()) };
      case BamlRecord.PropertyTypeReference:
        return { kind: 'assignment', member: tables.member(input.i16()), value: { kind: 'type', type: tables.type(input.i16()) } };
      case BamlRecord.PropertyWithExtension:
        return { kind: 'assignment', member: tables.member(input.i16()), value: this.extension(input.u16(), input.i16()) };
      case BamlRecord.PropertyWithStaticResourceId: {
        const member = tables.member(input.i16());
        const value = this.staticResource(input.i16());
        if (typeof value !== 'string' && value.kind === 'element') return { kind: 'holder', member, isCollection: false, items: [value] };
        return { kind: 'assignment', member, value };
      }
      case BamlRecord.DefAttribute:
      case BamlRecord.PresentationOptionsAttribute: {
        const data = this.sized();
        const value = readString(data);
        const name = tables.string(data.i16());
        if (!DIRECTIVES.includes(name)) throw new BadImageError('it has an unknown directive');
        return directive(name, value, record === BamlRecord.DefAttribute ? XAML_NAMESPACE : OPTIONS_NAMESPACE);
      }
      default:
        return null;
    }
  }

  private readItem(record: BamlRecord, element: Element, items: Item[]): void {
    const { input, tables } = this;
    switch (record) {
      case BamlRecord.ElementStart: {
        const type = tables.type(input.i16());
        const isInjected = (input.u8() & INJECTED) !== 0;
        if (isInjected) this.readItems(element, items, BamlRecord.ElementEnd);
        else items.push(this.element(type, 0, BamlRecord.ElementEnd));
        return;
      }
      case BamlRecord.PropertyComplexStart:
      case BamlRecord.PropertyArrayStart:
      case BamlRecord.PropertyListStart:
      case BamlRecord.PropertyDictionaryStart: {
        const isCollection = record !== BamlRecord.PropertyComplexStart;
        const holder: Item = { kind: 'holder', member: tables.member(input.i16()), isCollection, items: [] };
        items.push(holder);
        this.readItems(element, holder.items, record + 1);
        return;
      }
      case BamlRecord.ContentProperty:
        items.push({ kind: 'content', member: tables.member(input.i16()) });
        return;
      case BamlRecord.Text:
      case BamlRecord.TextWithConverter:
      case BamlRecord.TextWithId:
        items.push({ kind: 'text', text: this.text(record) });
        return;
      case BamlRecord.LiteralContent:
        items.push({ kind: 'xml', xml: readString(this.sized()) });
        return;
      case BamlRecord.ConnectionId:
        this.hasHookups = true;
        items.push({ kind: 'connection', id: input.i32() });
        return;
      case BamlRecord.XmlnsProperty:
        element.namespaces.push(this.xmlNamespace(this.sized()));
        return;
      case BamlRecord.ConstructorParametersStart:
        this.readArguments(element);
        return;
      case BamlRecord.StaticResourceId:
        items.push(this.staticResourceElement());
        return;
      case BamlRecord.DeferableContentStart:
        this.readDeferred(items);
        return;
      default:
        for (const item of this.key(record)) items.push(item);
    }
  }

  private text(record: BamlRecord): string {
    const data = this.sized();
    if (record === BamlRecord.TextWithId) return this.tables.string(data.i16());
    const text = readString(data);
    if (record === BamlRecord.TextWithConverter) this.tables.type(data.i16());
    return text;
  }

  private xmlNamespace(data: BlobReader): XmlNamespace {
    const [prefix, uri] = [readString(data), readString(data)];
    if (prefix.length > MAX_PREFIX_LENGTH) throw new BadImageError(`a prefix is longer than ${MAX_PREFIX_LENGTH} characters`);
    const assemblies = Array.from({ length: data.u16() }, () => this.tables.assembly(data.i16()));
    return { prefix, uri, clrNamespace: null, assemblies, ...this.mappings.get(uri) };
  }

  private readArguments(element: Element): void {
    const { input, tables } = this;
    for (let record = this.next(); record !== BamlRecord.ConstructorParametersEnd; record = this.next()) {
      if (record === BamlRecord.ConstructorParameterType) element.args.push({ kind: 'type', type: tables.type(input.i16()) });
      else if (record === BamlRecord.ElementStart) element.args.push(this.element(tables.type(input.i16()), 1, BamlRecord.ElementEnd));
      else if (record === BamlRecord.StaticResourceId) element.args.push(this.staticResourceElement());
      else if (record === BamlRecord.Text || record === BamlRecord.TextWithId) element.args.push(this.text(record));
      else throw this.misplaced(record);
    }
  }

  private customValue(data: BlobReader): Simple {
    const { tables } = this;
    const id = data.u16();
    const serializer = tables.type(-(id & ID_MASK)).name;
    if (serializer !== 'DependencyPropertyConverter') {
      const text = binaryValue(data, serializer);
      tables.spend(text.length);
      return text;
    }
    const member = id & IS_TYPE ? tables.memberOf(data.i16(), readString(data)) : tables.member(data.i16());
    return { kind: 'dependency-property', member };
  }

  private extension(flagged: number, id: number): Simple {
    const { tables } = this;
    const extension = tables.type(-(flagged & ID_MASK));
    switch (extension.name) {
      case 'StaticExtension':
        return { kind: 'static', member: tables.staticMember(id) };
      case 'TemplateBindingExtension':
        return { kind: 'template-binding', member: tables.member(id) };
      case 'StaticResourceExtension':
      case 'DynamicResourceExtension':
        return { kind: 'resource', extension, key: this.resourceKey(id, (flagged & IS_TYPE) !== 0, (flagged & IS_STATIC) !== 0) };
      default:
        throw new BadImageError(`${extension.name} has no short form`);
    }
  }

  private resourceKey(id: number, isType: boolean, isStatic: boolean): Simple {
    const { tables } = this;
    if (isType) return { kind: 'type', type: tables.type(id) };
    return isStatic ? { kind: 'static', member: tables.staticMember(id) } : tables.string(id);
  }

  /** `x:Key`, and `x:Shared` if it was set. Leaves the place of the key's value in `valueOffset`. */
  private key(record: BamlRecord): Directive[] {
    const { tables } = this;
    const isString = record === BamlRecord.DefAttributeKeyString;
    if (!isString && record !== BamlRecord.DefAttributeKeyType && record !== BamlRecord.KeyElementStart) throw this.misplaced(record);
    const data = isString ? this.sized() : this.input;
    const id = data.i16();
    if (!isString) data.skip(1);
    const valueOffset = data.i32();
    const isShared = data.u8() !== 0;
    const isSharedSet = data.u8() !== 0;
    let key: Simple | Element;
    if (isString) key = tables.string(id);
    else if (record === BamlRecord.DefAttributeKeyType) key = { kind: 'type', type: tables.type(id) };
    else key = this.element(tables.type(id), 0, BamlRecord.KeyElementEnd);
    this.valueOffset = valueOffset;
    return isSharedSet ? [directive('Key', key), directive('Shared', isShared ? 'True' : 'False')] : [directive('Key', key)];
  }

  private staticResourceAt(record: BamlRecord): Simple | Element {
    const { input, tables } = this;
    if (record === BamlRecord.StaticResourceStart) return this.element(tables.type(input.i16()), 1, BamlRecord.StaticResourceEnd);
    const flags = input.u8();
    return { kind: 'resource', extension: tables.type(STATIC_RESOURCE), key: this.resourceKey(input.i16(), flags === 1, flags === 2) };
  }

  private staticResource(index: number): Simple | Element {
    const start = this.staticResources[index];
    if (start === undefined) throw new BadImageError(`there is no static resource ${index}`);
    this.staticResources[index] = undefined;
    return this.readAt(start, (record) => this.staticResourceAt(record));
  }

  private staticResourceElement(): Element {
    const value = this.staticResource(this.input.i16());
    if (typeof value === 'string' || value.kind !== 'element') throw new BadImageError('a static resource is of the wrong kind');
    return value;
  }

  private readDeferred(items: Item[]): void {
    const { input, tables } = this;
    if (tables.isSkipping) throw this.misplaced(BamlRecord.DeferableContentStart);
    input.skip(4);
    const keys = this.deferredKeys();
    const outer = this.staticResources;
    const origin = input.position - (keys[0]?.valueOffset ?? 0);
    let count = 0;
    for (let record = this.next(); record !== BamlRecord.ElementEnd; record = this.next()) {
      if (record === BamlRecord.ElementStart) {
        const key = keys[count++];
        if (input.position - 1 !== origin + key?.valueOffset) throw new BadImageError('a key of a dictionary does not lead to its value');
        items.push(this.deferredValue(key));
      } else if (record === BamlRecord.StaticResourceId && count > 0) items.push(this.alias(items.at(-1) as Element));
      // The compiler leaves here the keys of the styles in a merged dictionary, which it makes again from their `TargetType`.
      else if (record === BamlRecord.DefAttributeKeyType) this.key(record);
      else throw this.misplaced(record);
    }
    input.position--;
    this.staticResources = outer;
  }

  private deferredValue({ start, staticResources }: DeferredKey): Element {
    const { input, tables } = this;
    const type = tables.type(input.i16());
    const before = tables.firstUses.length;
    const directives = this.readAt(start, (record) => this.key(record));
    const order = tables.firstUses[before] ?? -1;
    this.staticResources = staticResources;
    const value = this.element(type, 1, BamlRecord.ElementEnd);
    // The order of the definitions shows which attributes the compiler met before the key.
    const place = value.items.findLastIndex((item) => (this.introduced.get(item) ?? order) < order) + 1;
    value.items.splice(place, 0, ...directives);
    return value;
  }

  /** The compiler writes the key of a `<StaticResource>` entry over that of the entry before it, whose own is then an unused string. */
  private alias({ items }: Element): Element {
    const alias = this.staticResourceElement();
    const index = items.findIndex((item) => item.kind === 'directive' && item.name === 'Key');
    alias.items.unshift(...items.splice(index, 1));
    items.unshift(directive('Key', this.tables.firstUnusedString()));
    return alias;
  }

  /** Stops before the first value. */
  private deferredKeys(): DeferredKey[] {
    const { input, tables } = this;
    const keys: DeferredKey[] = [];
    tables.isSkipping = true;
    for (let record = this.next(); record !== BamlRecord.ElementStart && record !== BamlRecord.ElementEnd; record = this.next()) {
      const start = input.position - 1;
      if (keys.length > 0 && (record === BamlRecord.OptimizedStaticResource || record === BamlRecord.StaticResourceStart)) {
        this.staticResourceAt(record);
        keys[keys.length - 1].staticResources.push(start);
      } else {
        this.key(record);
        keys.push({ start, valueOffset: this.valueOffset, staticResources: [] });
      }
    }
    tables.isSkipping = false;
    input.position--;
    return keys;
  }
}

/** Throws a `BadImageError` if it cannot be read. `seen` is told of each kind of record. */
export function readBaml(bytes: Uint8Array, seen?: Set<BamlRecord>): BamlDocument {
  return new BamlReader(bytes, seen).document();
}
