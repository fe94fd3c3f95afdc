import { TOP_LEVEL_MAIN } from '../../compiler/names/members.ts';
import { hasUnreachedCode } from '../../compiler/shapes/unreached.ts';
import { indexersOf } from '../../csharp/member-lookup.ts';
import { Kind, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { methodBodyListing } from '../../il/listing.ts';
import { TypeFlags } from '../../metadata/flags.ts';
import { checkIntact, Event, Field, type Member, Method, type Property } from '../../symbols/members.ts';
import { TypeCategory, TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeLists, Implied, inlineAttributeLists, preamble } from './attributes.ts';
import { Constructors, type PrimaryConstructor, placeholderBaseCall } from './constructors.ts';
import { documented } from './documentation.ts';
import { emptyExtensionBlocks, extensionBlock, extensionMemberDeclaration, isLaterAccessor } from './extension-declarations.ts';
import { reportFailure, reportMismatch, takeRemarks } from './failures.ts';
import { enumMember, enumMembers, fieldDeclaration } from './fields.ts';
import { forwarders, isCompilersForwarder } from './forwarders.ts';
import { hasTopLevelStatements, isGeneratedMember, isGeneratedNestedType } from './generated.ts';
import { membersInOrder } from './member-order.ts';
import { methodCode, within } from './method-code.ts';
import { constructorDeclaration, methodDeclaration } from './methods.ts';
import { takeUnsafeWord } from './modifiers.ts';
import { moduleInitializerTrigger } from './module-initializer.ts';
import { partialDefinition } from './partial-definitions.ts';
import { planOf } from './plan.ts';
import { eventDeclaration, propertyDeclaration } from './properties.ts';
import { positionalProperties, type RecordShape, recordShapeOf } from './records.ts';
import { extensionMemberOf } from './roles.ts';
import { constraintClauses, parameterList, returnType, typeParameterList } from './signatures.ts';
import { declaredOwnerOf } from './stray-accessors.ts';
import { baseList, ownTypeParameters, typeKeyword, typeModifiers, typeName } from './type-header.ts';
import { caseList, unionShapeOf } from './unions.ts';

/** Which part of its `partial` classes a file holds, by tokens. With none of these it holds them whole. */
export interface ClassPart {
  /** The members, nested types and InterfaceImpl rows that another part declares. */
  elsewhere?: readonly number[];
  /** The members and types that a source generator will complete. */
  regenerated?: readonly number[];
  /** The members of a form that its designer's file holds, where it is that file. */
  designed?: readonly number[];
}

export function isWholeClass({ elsewhere, regenerated, designed }: ClassPart = {}): boolean {
  return !elsewhere?.length && !regenerated?.length && designed === undefined;
}

/** Writes types and their members into one scope. */
export class TypeWriter {
  /** Generated types and members that were left out, because nothing had referred to them by then. */
  readonly skipped: (Member | TypeDef)[] = [];
  /** The statements of a program without a `Main`. */
  topLevelStatements: readonly Syntax[] = [];
  /** As in `ClassPart`. */
  elsewhere: ReadonlySet<number> | null = null;
  regenerated: ReadonlySet<number> | null = null;
  private readonly scope: FileScope;
  private readonly wanted: ReadonlySet<object>;

  /** `wanted` holds generated types and members to print whether or not this text refers to them. */
  constructor(scope: FileScope, wanted: ReadonlySet<object>) {
    this.scope = scope;
    this.wanted = wanted;
  }

  /** `NONE` for a `Program` that holds nothing but top-level statements. */
  type(def: TypeDef): Syntax {
    const { invokeMethod } = def.type;
    return this.guarded(def, () => {
      const lost = undeclarableMembers(def).map((member) => member.name);
      if (lost.length > 0) this.scope.remarks.push(reportMismatch(this.scope, def, `the type also has ${lost.join(', ')}`));
      return this.settled(def, () => (invokeMethod ? this.delegate(def, invokeMethod) : this.declaration(def)));
    });
  }

  /** Fields without initializers and plain methods, as a part of their class that says nothing else about it. */
  secondPart(def: TypeDef, tokens: readonly number[]): Syntax {
    const own = [...def.fields, ...def.methods].filter(({ token }) => tokens.includes(token));
    const members = this.inside(def, () => own.map((member) => this.member(member, null)));
    const title = name(typeName(this.scope, def), def);
    return syntax(Kind.TypeDeclaration, [NONE, title, NONE, NONE, NONE, syntax(Kind.Members, members)], 'partial class');
  }

  /** Whether something in it, at any depth, is declared or completed in another part. */
  private isPartial(def: TypeDef): boolean {
    const { elsewhere, regenerated } = this;
    if (elsewhere === null) return false;
    const members = [...def.fields, ...def.methods, ...def.properties, ...def.nestedTypes];
    return (
      members.some(({ token }) => elsewhere.has(token) || regenerated?.has(token)) ||
      def.nestedTypes.some((nested) => this.isPartial(nested))
    );
  }

  /** One member by itself, with the initializers that a constructor's IL holds. */
  lone(member: Member): Syntax[] {
    const { scope } = this;
    const def = member.declaring;
    const plan = planOf(scope.context, def);
    const emit = (): Syntax[] => {
      if (member instanceof Field && def.isEnum) return [enumMember(scope, member)];
      const extension = member instanceof Method ? extensionMemberOf(scope.context, member) : null;
      if (extension) return [extensionBlock(scope, extension, [extensionMemberDeclaration(scope, extension)])];
      const shown = (member instanceof Field ? plan.ownerOf(member) : member instanceof Method ? declaredOwnerOf(member) : null) ?? member;
      if (!(shown instanceof Method)) {
        const hasStorage = shown instanceof Field || plan.fieldOf(shown) !== null;
        return [this.member(shown, hasStorage ? new Constructors(scope, def, recordShapeOf(scope.context, def)) : null)];
      }
      if (!shown.isConstructor && !shown.isStaticConstructor) return [this.member(shown, null)];
      if (new Constructors(scope, def, recordShapeOf(scope.context, def)).primary?.method === shown) return [this.declaration(def, true)];
      const constructors = new Constructors(scope, def, null, shown);
      return [...this.initializedMembers(def, constructors), this.member(shown, constructors)];
    };
    return this.inside(def, () => this.settled(def, emit));
  }

  private initializedMembers(def: TypeDef, constructors: Constructors, isWanted = (_: Member): boolean => true): Syntax[] {
    const plan = planOf(this.scope.context, def);
    const members = [...constructors.initializers.keys()].map((field) => plan.ownerOf(field) ?? field);
    return members.filter(isWanted).map((member) => this.member(member, constructors));
  }

  /** Emits again for as long as doing so unfolds a field. */
  private settled<T>(def: TypeDef, emit: () => T): T {
    const plan = planOf(this.scope.context, def);
    for (;;) {
      plan.isStale = false;
      const result = emit();
      if (!plan.isStale) return result;
    }
  }

  private guarded(entity: Member | TypeDef, emit: () => Syntax): Syntax {
    const earlierRemarks = this.scope.remarks.length;
    try {
      const written = documented(entity, emit());
      if (this.scope.remarks.length === earlierRemarks) return written;
      return syntax(Kind.File, [...takeRemarks(this.scope, earlierRemarks), written]);
    } catch (error) {
      this.scope.remarks.length = earlierRemarks;
      return reportFailure(
        this.scope,
        entity,
        error,
        entity.name,
        entity instanceof Method && entity.hasBody ? methodBodyListing(entity) : '',
      );
    }
  }

  private inside<T>(def: TypeDef, emit: () => T): T {
    this.scope.enter(def);
    try {
      return emit();
    } finally {
      this.scope.inHeader = false;
      this.scope.leave();
    }
  }

  private delegate(def: TypeDef, invokeMethod: Method): Syntax {
    const { scope } = this;
    const generics = ownTypeParameters(def);
    checkIntact(invokeMethod);
    return this.inside(def, () => {
      const attributes = [...attributeLists(scope, def), ...attributeLists(scope, invokeMethod.returnParameter, Implied.Nothing, 'return')];
      const title = name(typeName(scope, def), def, typeParameterList(scope, generics));
      const signature = [
        returnType(scope, invokeMethod),
        title,
        parameterList(scope, invokeMethod),
        NONE,
        constraintClauses(scope, generics),
      ];
      return syntax(
        Kind.MethodDeclaration,
        [preamble(attributes), ...signature, NONE],
        `${typeModifiers(scope, def)}${takeUnsafeWord(scope)}delegate`,
      );
    });
  }

  /** `isPrimaryOnly` leaves out the members in which the primary constructor has no part. */
  private declaration(def: TypeDef, isPrimaryOnly = false): Syntax {
    const { scope } = this;
    def.checkIntact();
    const record = recordShapeOf(scope.context, def);
    const union = record ? null : unionShapeOf(scope.context, def);
    const main = hasTopLevelStatements(scope.context, def) ? def.methodsNamed(TOP_LEVEL_MAIN)[0] : undefined;
    const generics = ownTypeParameters(def);
    return this.inside(def, () => {
      const constructors = def.isEnum ? null : new Constructors(scope, def, record);
      const primary = constructors?.primary ?? null;
      const positional = record && primary ? positionalProperties(scope, primary.method, primary.copies) : new Map<number, Property>();
      if (main) this.addTopLevelStatements(main);
      const ofUnion = union ? [union.value, ...union.constructors] : [];
      const hidden = new Set([main, ...impliedMembers(record, primary), ...positional.values(), ...ofUnion]);
      if (this.elsewhere)
        for (const member of [...def.fields, ...def.methods, ...def.properties]) if (this.elsewhere.has(member.token)) hidden.add(member);
      let members: Syntax[];
      if (def.isEnum) for (const field of def.fields) if (!field.isStatic) checkIntact(field);
      if (!constructors) members = enumMembers(scope, def);
      else if (isPrimaryOnly) members = this.initializedMembers(def, constructors, (member) => !member.isStatic && !hidden.has(member));
      else members = this.members(def, constructors, hidden);

      scope.inHeader = true;
      const hasIndexer = indexersOf(def).length > 0;
      const implied =
        (hasIndexer ? Implied.DefaultMember : Implied.Nothing) |
        (main ? Implied.Generated : Implied.Nothing) |
        (union ? Implied.Union : Implied.Nothing) |
        (this.regenerated?.has(def.token) ? Implied.Regenerated : Implied.Nothing);
      const attributes = [
        ...attributeLists(scope, def, implied),
        ...(primary ? attributeLists(scope, primary.method, Implied.Nothing, 'method') : []),
      ];
      const title = name(typeName(scope, def), def, typeParameterList(scope, generics));
      const parameters = primary ? primaryParameters(scope, primary, positional) : union ? caseList(scope, union) : NONE;
      const word = union ? 'union' : typeKeyword(def, record !== null);
      const bases = baseList(scope, def, word, primary?.baseCall ?? NONE, this.elsewhere);
      const constraints = constraintClauses(scope, generics);
      const modifiers = `${typeModifiers(scope, def)}${takeUnsafeWord(scope)}${main || this.isPartial(def) ? 'partial ' : ''}${word}`;
      if (members.length === 0 && attributes.length === 0 && bases === NONE && modifiers === 'internal partial class') return NONE;
      const body = members.length === 0 && (record || primary || union) ? NONE : syntax(Kind.Members, members, def.isEnum ? ',' : '');
      return syntax(Kind.TypeDeclaration, [preamble(attributes), title, parameters, bases, constraints, body], modifiers);
    });
  }

  private addTopLevelStatements(main: Method): void {
    const { body } = within(this.scope, main, () => methodCode(this.scope, main, Number.POSITIVE_INFINITY));
    const word = takeUnsafeWord(this.scope).trimEnd() || body.text;
    // Without any statement there would be no entry point.
    this.topLevelStatements =
      word !== '' || body.kids.length === 0 ? [syntax(Kind.Block, body.text ? [body] : body.kids, word)] : body.kids;
  }

  private members(def: TypeDef, constructors: Constructors, implied: ReadonlySet<Member | undefined>): Syntax[] {
    const { scope } = this;
    const plan = planOf(scope.context, def);
    const all: (Member | TypeDef)[] = [...membersInOrder(plan, [...constructors.initializers.keys()]), ...def.nestedTypes];
    const written = new Array<Syntax>(all.length).fill(NONE);
    let waiting: number[] = [];
    all.forEach((member, i) => {
      if (member instanceof TypeDef) {
        if (this.elsewhere?.has(member.token)) return;
        if (isGeneratedNestedType(member)) waiting.push(i);
        else written[i] = this.type(member);
      } else if (implied.has(member) || (member instanceof Field && plan.capturedParameter(member) !== null)) return;
      else if (member instanceof Method && isCompilersForwarder(member)) waiting.push(i);
      else if (isGeneratedMember(member) && !(member instanceof Field && constructors.initializers.has(member))) waiting.push(i);
      else written[i] = this.member(member, constructors);
    });
    for (let before = -1; before !== waiting.length; ) {
      before = waiting.length;
      waiting = waiting.filter((i) => {
        const member = all[i];
        const isStray = (member instanceof TypeDef || member instanceof Method) && hasUnreachedCode(member);
        if (!this.wanted.has(member) && !scope.referred.has(member) && !isStray) return true;
        written[i] = member instanceof TypeDef ? this.type(member) : this.member(member, constructors);
        return false;
      });
    }
    for (const i of waiting) this.skipped.push(all[i]);
    const members = def.isStatic ? this.withExtensionBlocks(all, written) : written.filter((member) => member !== NONE);
    return [
      ...this.standInConstructor(def),
      ...members,
      ...emptyExtensionBlocks(scope, def),
      ...forwarders(scope, def),
      ...moduleInitializerTrigger(scope, def),
    ];
  }

  private member(member: Member, constructors: Constructors | null): Syntax {
    const { scope } = this;
    return this.guarded(member, () => {
      checkIntact(member);
      if (this.regenerated?.has(member.token)) return partialDefinition(scope, member as Method | Property);
      if (member instanceof Field) return fieldDeclaration(scope, member, constructors?.initializers.get(member));
      if (member instanceof Method) {
        if (member.isConstructor || member.isStaticConstructor) {
          const found = constructors?.written.get(member);
          if (!found) return NONE;
          const declaration = constructorDeclaration(scope, member, found.code, found.isUnsafe);
          return found.helper === NONE ? declaration : syntax(Kind.File, [declaration, found.helper]);
        }
        const extension = constructors && extensionMemberOf(scope.context, member);
        if (!extension) return methodDeclaration(scope, member);
        return isLaterAccessor(extension) ? NONE : extensionMemberDeclaration(scope, extension);
      }
      const field = planOf(scope.context, member.declaring).fieldOf(member);
      const initializer = field ? constructors?.initializers.get(field) : undefined;
      return member instanceof Event ? eventDeclaration(scope, member, initializer) : propertyDeclaration(scope, member, initializer);
    });
  }

  /** Gathers each run of members that share a receiver. */
  private withExtensionBlocks(all: readonly (Member | TypeDef)[], written: readonly Syntax[]): Syntax[] {
    const members: Syntax[] = [];
    let marker: Method | undefined;
    let into = members;
    all.forEach((member, i) => {
      if (written[i] === NONE) return;
      const next = member instanceof Method ? extensionMemberOf(this.scope.context, member) : null;
      if (next?.marker !== marker) {
        marker = next?.marker;
        into = next ? [] : members;
        if (next) members.push(extensionBlock(this.scope, next, into));
      }
      into.push(written[i]);
    });
    return members;
  }

  /** A trimmer may remove every constructor; the one that C# then supplies must have a base constructor to call. */
  private standInConstructor(def: TypeDef): Syntax[] {
    if (def.category !== TypeCategory.Class || def.methodsNamed('.ctor').length > 0) return [];
    const call = placeholderBaseCall(this.scope, def);
    if (call === NONE) return [];
    const kids = [NONE, NONE, name(typeName(this.scope, def)), syntax(Kind.Arguments, []), call, NONE, syntax(Kind.Block, [])];
    return [syntax(Kind.MethodDeclaration, kids, def.isSealed ? 'private' : 'internal')];
  }
}

/** What an enum, a delegate or an imported COM class holds beyond what C# lets it declare. */
function undeclarableMembers(def: TypeDef): (Member | TypeDef)[] {
  if (def.flags & TypeFlags.Import) return def.methodsNamed('.ctor').filter(({ hasBody }) => hasBody);
  if (!def.isEnum && !def.isDelegate) return [];
  const fields = def.fields.filter((field) => def.isDelegate || (field.isStatic && !field.isConst));
  return [...fields, ...def.methods.filter(({ rva }) => rva !== 0), ...def.nestedTypes];
}

function impliedMembers(record: RecordShape | null, primary: PrimaryConstructor | null): Member[] {
  return record ? [...record.synthesized, ...(primary && record.deconstruct ? [record.deconstruct] : [])] : [];
}

/** A positional property's attributes are written on its parameter. */
function primaryParameters(scope: FileScope, { method, isUnsafe }: PrimaryConstructor, positional: ReadonlyMap<number, Property>): Syntax {
  scope.usedUnsafe ||= isUnsafe;
  const parameters = parameterList(scope, method).kids.map((parameter, i) => {
    const property = positional.get(i);
    const field = property && planOf(scope.context, method.declaring).fieldOf(property);
    if (!property || !field) return parameter;
    const lists = [
      ...inlineAttributeLists(scope, property, Implied.Nothing, 'property'),
      ...inlineAttributeLists(scope, field, Implied.Generated, 'field'),
    ];
    return syntax(Kind.Parameter, [...parameter.kids, ...lists]);
  });
  return syntax(Kind.Arguments, parameters);
}
