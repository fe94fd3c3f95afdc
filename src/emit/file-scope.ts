import { type Annotation, tupleLength } from '../csharp/annotations.ts';
import { identifier, isKeyword } from '../csharp/identifiers.ts';
import { LanguageVersion } from '../csharp/language.ts';
import { type Namespace, NamespaceIndex } from '../csharp/namespace-index.ts';
import { assign, Kind, keyword, member, NO_SYNTAX, NONE, name, type Syntax, syntax } from '../csharp/syntax.ts';
import { unknownClassBefore } from '../csharp/type-facts.ts';
import type { Context } from '../ir/context.ts';
import type { Attribute } from '../symbols/attributes.ts';
import { Known } from '../symbols/known.ts';
import { type Member, Method } from '../symbols/members.ts';
import { NO_TYPES, sameTypes, substituteAll, type Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { EnclosingNames, type Found, nameKey } from './enclosing-names.ts';
import { Spellings } from './spellings.ts';
import { keywordOf, typeSyntax } from './type-names.ts';
import { type UsingOptions, Usings } from './usings.ts';

/** Where a type's name stands, which decides what can hide it. */
export enum Position {
  Type,
  /** Before a dot in an expression. A member hides it, unless the member is of that very type. */
  Receiver,
  /** Where a value could stand as well, as in a `case` label. */
  Expression,
}

/** Besides the positions, for the keys of `Frame.spelled`. */
const AS_ATTRIBUTE = 3;
const USES = 4;

/** A type or method that is being written. */
interface Frame {
  readonly outer: Frame | null;
  readonly type: TypeDef | null;
  /** The type parameters of the methods around this place. */
  readonly methodParameters: readonly Type[];
  /** How attributes, and types by their use, have been written here. A method shares its type's, unless its type parameters could hide one. */
  readonly spelled: Map<number | Attribute, Syntax>;
  /** The variables of the current code, lambdas and local functions included, each with the frame that it is in scope for. */
  variables: Map<string, Frame> | null;
  isOpen: boolean;
}

const ATTRIBUTE = 'Attribute';

/** Whether a binding still holds, given the namespaces that were imported after it was made. */
type Assumption = (laterImports: readonly string[]) => boolean;

/** The naming state of one top-level type: what each simple name means at the current place, and the usings that it took. */
export class FileScope {
  readonly context: Context;
  readonly spellings: Spellings;
  /** The compiler-generated types and members that the text names. */
  readonly referred = new Set<TypeDef | Member>();
  /** The `extern alias` names that the text uses. */
  readonly aliases = new Set<string>();
  currentType: TypeDef | null = null;
  /** Set when a pointer type is named. */
  usedUnsafe = false;
  /** Set when a hexadecimal literal is written. */
  usedHex = false;
  /** Comments that wait to be put above the statement being written, or else above the declaration. */
  readonly remarks: Syntax[] = [];
  /** The statements and expression bodies of the current method that set it, each with its form as a statement. */
  readonly unsafeCode = new Map<Syntax, Syntax>();
  /** Set this while writing the bases and constraints of `currentType`, where its own nested types are not in scope. */
  inHeader = false;
  private readonly index: NamespaceIndex;
  private readonly usings: Usings;
  /** The namespaces that were imported for their extensions, whose use the text need not show. */
  private readonly extended = new Set<Namespace>();
  private readonly namespaceAliases = new Map<string, Namespace>();
  private frame: Frame = { outer: null, type: null, methodParameters: NO_TYPES, spelled: new Map(), variables: null, isOpen: true };
  /** The parameters of the primary constructors so far, by their names both plain and escaped. */
  private primaryParameters: Map<TypeDef, Map<string, Type>> | null = null;
  /** How many names have needed their namespace so far. */
  private qualifiedCount = 0;
  private readonly assumptions: { readonly check: Assumption; readonly importCount: number }[] = [];

  constructor(context: Context, namespace: string, options: UsingOptions = {}) {
    this.context = context;
    this.index = NamespaceIndex.of(context.system);
    this.spellings = Spellings.of(context);
    this.usings = new Usings(this.index, namespace, options);
  }

  /** The namespaces that need a using, `System` first. */
  get imports(): string[] {
    return [...this.usings.used].map((namespace) => namespace.fullName).sort(compareNamespaces);
  }

  /** Drops the usings that only served spellings which were tried and not chosen. Call it once `items` are all the text. */
  dropUnusedImports(items: readonly Syntax[]): void {
    const unseen = new Set([...this.usings.used].filter((namespace) => !this.extended.has(namespace)));
    // Breadth first, since the signatures of members name most namespaces, and are a small part of the text.
    const lists = [items];
    for (let next = 0; next < lists.length && unseen.size > 0; next++) {
      const list = lists[next];
      for (let i = 0; i < list.length; i++) {
        const { symbol, kids } = list[i];
        if (symbol !== null && symbol instanceof TypeDef && symbol.declaring === null) unseen.delete(this.spellings.type(symbol).container);
        if (kids.length > 0) lists.push(kids);
      }
    }
    for (const namespace of unseen) this.usings.used.delete(namespace);
  }

  /** The using directives for `namespaces`, spelled for the place that the options gave them. */
  importDirectives(namespaces: readonly string[] = this.imports): Syntax[] {
    const spelled = (namespace: Namespace): Syntax => this.dotted(namespace, null, this.usings.needsGlobalPrefix(namespace));
    return [
      ...namespaces.map((fullName) => spelled(this.index.get(fullName))),
      ...[...this.namespaceAliases].map(([alias, namespace]) => assign(name(identifier(alias)), spelled(namespace))),
    ].map((target) => syntax(Kind.Import, [target], 'using'));
  }

  /** `written`, the name of `def`, as `alias::Name`, unless declaring that alias could change what another name means. */
  throughAlias(alias: string, def: TypeDef, written: Syntax): Syntax {
    const { container, alias: externAlias } = this.spellings.type(def);
    const isFree = (): boolean => this.usings.lookUp(alias).length === 0 && !this.aliases.has(alias);
    const isTaken = (this.namespaceAliases.get(alias) ?? container) !== container;
    // In a single text, types of the global namespace share their usings.
    const hasOwnUsings = this.usings.home.parent !== null;
    if (def.declaring !== null || container.parent === null || externAlias !== undefined || isTaken || !hasOwnUsings || !isFree())
      return written;
    this.assume(isFree);
    this.namespaceAliases.set(alias, container);
    return member(name(identifier(alias)), written.kind === Kind.Member ? written.kids[1] : written, '::');
  }

  /** A namespace's full name, for its declaration. */
  namespaceName(fullName: string): Syntax {
    return this.dotted(this.index.get(fullName), null, false);
  }

  /** Entering a nested type brings the types around it into scope too, and entering a method does not change `currentType`. */
  enter(owner: TypeDef | Method): void {
    const outer = this.frame;
    let { type, methodParameters, spelled } = outer;
    if (!(owner instanceof Method)) {
      type = owner;
      spelled = new Map();
    } else if (owner.definition.typeArguments.length > 0) {
      methodParameters = methodParameters.concat(owner.definition.typeArguments);
      spelled = new Map();
    }
    this.frame = { outer, type, methodParameters, spelled, variables: outer.variables, isOpen: true };
    this.currentType = type;
  }

  leave(): void {
    const { frame } = this;
    frame.isOpen = false;
    this.frame = frame.outer ?? frame;
    this.currentType = this.frame.type;
  }

  /** Puts a local or parameter in scope until the next `leave`. */
  addVariable(text: string): void {
    const { frame } = this;
    frame.variables ??= new Map();
    if (!frame.variables.get(text)?.isOpen) frame.variables.set(text, frame);
  }

  /** Whether the current code has had a variable of this name, in scope here or not. */
  hasVariable(text: string): boolean {
    return this.frame.variables?.has(text) === true;
  }

  /** They are in scope in the whole of the current type, where they hide whatever lies outside it. */
  addPrimaryParameters({ declaring, parameters, parameterTypes }: Method): void {
    const types = new Map<string, Type>();
    for (const [i, parameter] of parameters.entries())
      types.set(parameter.name, parameterTypes[i]).set(this.identifier(parameter.name), parameterTypes[i]);
    this.primaryParameters = (this.primaryParameters ?? new Map()).set(declaring, types);
    this.frame.spelled.clear();
  }

  primaryParameterType(def: TypeDef, text: string): Type | undefined {
    return this.primaryParameters?.get(def)?.get(text);
  }

  /** Whether a simple name may mean a member of an enclosing type, or a parameter of its primary constructor. */
  hasMember(text: string): boolean {
    for (let def = this.currentType; def !== null; def = def.declaring) {
      const names = EnclosingNames.of(def);
      if (names.member(text) !== null || names.mayInheritMember(text) || this.primaryParameterType(def, text) !== undefined) return true;
    }
    return false;
  }

  /** A by-reference type gives what it refers to: the modifier is the caller's to choose. */
  type(type: Type, annotation: Annotation | null = null): Syntax {
    if (annotation !== null) return typeSyntax(this, type, annotation);
    const key = type.id * USES + Position.Type;
    return this.recall(key) ?? this.remember(key, this.qualifiedCount, typeSyntax(this, type, null));
  }

  typeAsReceiver(type: Type): Syntax {
    const key = type.id * USES + Position.Receiver;
    const known = this.recall(key);
    if (known !== undefined && (known.kind === Kind.Keyword || !this.hasVariable(known.text))) return known;
    const { qualifiedCount } = this;
    const written = keywordOf(this, type, null) ?? this.namedType(type, null, Position.Receiver);
    // Variables come and go, so only a name that they can be checked against is kept.
    return written.kind === Kind.Keyword || written.text === type.def?.name ? this.remember(key, qualifiedCount, written) : written;
  }

  /** For a type pattern without a designation, which the compiler first tries as a constant. */
  typeAsPattern(type: Type): Syntax {
    return keywordOf(this, type, null) ?? this.namedType(type, null, Position.Expression);
  }

  /** Where a tuple type in parentheses would be read as a positional pattern. */
  testedType(type: Type): Syntax {
    return tupleLength(type) > 0 ? this.namedType(type) : this.type(type);
  }

  /** By its name, never as a keyword, tuple or `T?`; `new` needs this for a tuple. */
  namedType(type: Type, annotation: Annotation | null = null, position = Position.Type): Syntax {
    const { def, args } = type;
    if (def === null) return this.type(type, annotation);
    const written = args.length === 0 ? NO_SYNTAX : args.map((arg, i) => this.type(arg, annotation?.kids[i] ?? null));
    return this.reference(def, args, written, position);
  }

  /** As in `typeof(Dictionary<,>)`. */
  unboundType(def: TypeDef): Syntax {
    const { args } = def.type;
    if (args.length === 0) return this.type(def.type);
    return this.reference(
      def,
      null,
      args.map(() => NONE),
      Position.Type,
    );
  }

  /** Without the `Attribute` suffix where that binds to the same class. */
  attributeType(type: Type): Syntax {
    const key = type.id * USES + AS_ATTRIBUTE;
    return this.recall(key) ?? this.remember(key, this.qualifiedCount, this.attributeName(type));
  }

  /** Calls `write` only for the first of equal attributes, except inside code, where a variable may hide a type in the arguments. */
  attribute(attribute: Attribute, write: (scope: FileScope, attribute: Attribute) => Syntax): Syntax {
    if (this.frame.variables !== null) return write(this, attribute);
    return this.recall(attribute) ?? this.remember(attribute, this.qualifiedCount, write(this, attribute));
  }

  /** The name of a type or type parameter as its declaration spells it. */
  typeIdentifier(text: string): string {
    return this.spellings.typeIdentifier(text);
  }

  identifier(text: string): string {
    // In a collection expression, C# 15 takes a call of `with` for that expression's arguments.
    if (text === 'with' && this.context.settings.version >= LanguageVersion.CSharp15) return '@with';
    return this.spellings.identifier(text);
  }

  /** Whether a contextual keyword such as `var`, `dynamic` or `nint` has its usual meaning here, rather than naming a type. */
  isFreeWord(word: string): boolean {
    return this.lookUpInTypes(word, Position.Type, null) === null && this.usings.isUnclaimed(word);
  }

  /** The same, for a name that must also mean no type once all usings are known. */
  staysFreeWord(word: string): boolean {
    if (!this.isFreeWord(word)) return false;
    this.assume(() => this.usings.isUnclaimed(word));
    return true;
  }

  /** False where the options rule out a using for it. */
  importNamespace(fullName: string): boolean {
    const namespace = this.index.get(fullName);
    this.extended.add(namespace);
    return this.usings.import(namespace);
  }

  extensionScopes(): readonly (readonly string[])[] {
    return this.usings.scopes;
  }

  /** Notes a binding that holds now and must still hold once all usings are known. */
  assume(check: Assumption): void {
    this.assumptions.push({ check, importCount: this.usings.imported.length });
  }

  /** If not, emit the type again with `imports` as the preset. */
  isStable(): boolean {
    const { isBroken, imported } = this.usings;
    return (
      !isBroken && this.assumptions.every(({ check, importCount }) => importCount === imported.length || check(imported.slice(importCount)))
    );
  }

  refer(symbol: TypeDef | Member): void {
    this.referred.add(symbol);
  }

  private recall(key: number | Attribute): Syntax | undefined {
    return this.inHeader ? undefined : this.frame.spelled.get(key);
  }

  /** Not a pointer type, each use of which must set `usedUnsafe`, nor a qualified name, which a later using may shorten. */
  private remember(key: number | Attribute, qualifiedBefore: number, written: Syntax): Syntax {
    if (!this.inHeader && !this.usedUnsafe && this.qualifiedCount === qualifiedBefore) this.frame.spelled.set(key, written);
    return written;
  }

  /** C# looks an attribute up both with and without the suffix, unless its name has an `@`. */
  private attributeName(type: Type): Syntax {
    const full = this.namedType(type);
    const last = full.kind === Kind.Member ? full.kids[1] : full;
    const { def } = type;
    if (def === null || last.text.startsWith('@')) return full;
    const isFree = (text: string): boolean => {
      const key = nameKey(text, def.arity);
      const hasNoRival = (): boolean => {
        if (def.declaring !== null && EnclosingNames.of(def.declaring).nestedType(key)) return false;
        const places = last === full ? this.usings.lookUp(key) : [this.index.get(def.namespace)];
        return places.length <= 1 && !places.some((place) => place.hasType(key) && this.mayBeAttribute(place, key));
      };
      if ((last === full && this.lookUpInTypes(key, Position.Type, null) !== null) || !hasNoRival()) return false;
      this.assume(hasNoRival);
      return true;
    };
    const short = last.text.endsWith(ATTRIBUTE) ? last.text.slice(0, -ATTRIBUTE.length) : '';
    const isShortened = short !== '' && !isKeyword(short) && isFree(short);
    if (!isShortened && isFree(last.text + ATTRIBUTE)) return full;
    const written = name(isShortened ? short : `@${last.text}`, def, last.kids);
    return last === full ? written : member(full.kids[0], written, full.text);
  }

  /** `args` is null for an unbound generic type. */
  private reference(def: TypeDef, args: readonly Type[] | null, written: readonly Syntax[], position: Position): Syntax {
    const { text, key, container, alias, isGenerated } = this.spellings.type(def);
    if (isGenerated) this.refer(def);
    const { arity, declaring } = def;
    const outerCount = Math.max(written.length - arity, 0);
    const simple = name(text, def, outerCount === 0 ? written : written.slice(outerCount));
    const near = this.lookUpInTypes(key, position, def);
    if (declaring === null) {
      if (alias !== undefined) return this.aliased(alias, container, simple);
      return near === null && this.usings.bindType(key, container) ? simple : this.qualified(container, simple, position);
    }
    // Some compilers do not repeat a generic type's parameters on the types nested in it.
    const lacksOuter = outerCount < declaring.type.args.length;
    const outerArgs = lacksOuter ? declaring.type.args : (args?.slice(0, outerCount) ?? null);
    if (near !== null && near !== 'other' && near.symbol === def && this.isSameInstance(near.owner, outerArgs)) return simple;
    const outerWritten = lacksOuter ? declaring.type.args.map((arg) => this.type(arg)) : written.slice(0, outerCount);
    return member(this.reference(declaring, outerArgs, outerWritten, position), simple);
  }

  /** Each nested type has its own copies of the outer type parameters, so they are compared as the current type's. */
  private isSameInstance(owner: Type, args: readonly Type[] | null): boolean {
    if (owner.args.length === 0) return true;
    const own = this.currentType?.type.args ?? NO_TYPES;
    return args !== null && sameTypes(substituteAll(owner.args, own, NO_TYPES), substituteAll(args, own, NO_TYPES));
  }

  /** What a simple name finds before the lookup reaches a namespace. */
  private lookUpInTypes(key: string, position: Position, wanted: TypeDef | null): Found | 'other' | null {
    const { variables, methodParameters } = this.frame;
    if ((position !== Position.Type && variables?.get(key)?.isOpen) || hasParameterNamed(methodParameters, 0, key)) return 'other';
    for (let def = this.currentType; def !== null; def = def.declaring) {
      const { args } = def.type;
      if (args.length > 0 && hasParameterNamed(args, args.length - def.arity, key)) return 'other';
      const names = EnclosingNames.of(def);
      const value = position === Position.Type ? null : names.member(key);
      if (value !== null && (position !== Position.Receiver || value instanceof Method || value.type !== wanted?.type)) return 'other';
      const nested = names.nestedType(key);
      if (nested !== null) return this.inHeader && def === this.currentType ? 'other' : nested;
      if (names.inheritsUnknown && mayBeInherited(def, key, position, wanted)) return 'other';
      const parameter = position === Position.Type ? undefined : this.primaryParameterType(def, key);
      if (parameter !== undefined && (position !== Position.Receiver || parameter !== wanted?.type)) return 'other';
    }
    return null;
  }

  private qualified(container: Namespace, simple: Syntax, position: Position): Syntax {
    this.qualifiedCount++;
    if (container.parent === null) return member(keyword('global'), simple, '::');
    let first: Namespace | null = container;
    for (; first !== null; first = first.parent) {
      if (first.parent !== null && this.lookUpInTypes(first.name, position, null) === null && this.usings.bindNamespace(first)) break;
    }
    return member(this.dotted(container, first?.parent ?? null, first === null), simple);
  }

  private aliased(alias: string, container: Namespace, simple: Syntax): Syntax {
    this.aliases.add(alias);
    const parts = container.parent === null ? [] : container.fullName.split('.').map((part) => name(identifier(part)));
    return [...parts, simple].reduce((left, part, i) => member(left, part, i === 0 ? '::' : '.'), name(alias));
  }

  /** The parts of a namespace's name below `base`. */
  private dotted(namespace: Namespace, base: Namespace | null, fromGlobal: boolean): Syntax {
    const parts: Syntax[] = [];
    for (let at = namespace; at !== base && at.parent !== null; at = at.parent) parts.push(at.written);
    const first = parts.pop() ?? NONE;
    let whole = fromGlobal ? member(keyword('global'), first, '::') : first;
    for (const part of parts.reverse()) whole = member(whole, part);
    return whole;
  }

  private mayBeAttribute(place: Namespace, key: string): boolean {
    const { system } = this.context;
    const rival = system.findType(place.fullName, key);
    return rival === null || rival.type.baseInstance(system.def(Known.Attribute)) !== null;
  }
}

/** What an outer type declares is always taken as hidden by a base that no reference supplies. Other names need a sign of that. */
function mayBeInherited(def: TypeDef, key: string, position: Position, wanted: TypeDef | null): boolean {
  const names = EnclosingNames.of(def);
  if ((wanted?.declaring && unknownClassBefore(def.type, wanted.declaring.type) !== null) || names.mayInheritType(key)) return true;
  return position !== Position.Type && names.mayInheritMember(key, position === Position.Receiver ? wanted?.type : undefined);
}

function hasParameterNamed(parameters: readonly Type[], start: number, text: string): boolean {
  for (let i = start; i < parameters.length; i++) if (parameters[i].parameter?.name === text) return true;
  return false;
}

/** The order of using directives. */
export function compareNamespaces(a: string, b: string): number {
  return Number(isInSystem(b)) - Number(isInSystem(a)) || compareText(a.toLowerCase(), b.toLowerCase()) || compareText(a, b);
}

function isInSystem(namespace: string): boolean {
  return namespace === 'System' || namespace.startsWith('System.');
}

function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}
