// Takes a type's constructors apart into initializers, `base(…)` or `this(…)`, a primary constructor, and the bodies that remain.

import { isBracketed } from '../../compiler/names/members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { invoke, keyword, keywordCall, NONE, type Syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import { expectOp } from '../../ir/expect.ts';
import { isBareReturn, isChainCall, isThis } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import { Access, FieldFlags, TypeFlags } from '../../metadata/flags.ts';
import { finishBody } from '../../raise/pipeline.ts';
import { Known } from '../../symbols/known.ts';
import { type Field, type Method, Property } from '../../symbols/members.ts';
import { TypeCategory, type TypeDef } from '../../symbols/type-def.ts';
import { BodyEmitter } from '../body/emitter.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeLists } from './attributes.ts';
import { isTrivialConstructor, unfinishedBodyOf } from './bodies.ts';
import { type ConstructorCode, constructorCode, constructorInitializer, isEmptyStatement } from './constructor-calls.ts';
import { isDecimalConstant } from './fields.ts';
import {
  countInitializers,
  emitDetached,
  emitInitializers,
  type Initializer,
  noteSameCode,
  sameSyntax,
  storedField,
  usesParameter,
} from './initializers.ts';
import { failedCode, NO_CODE, within } from './method-code.ts';
import { takeUnsafeWord } from './modifiers.ts';
import { planOf, type TypePlan } from './plan.ts';
import type { RecordShape } from './records.ts';

export interface PrimaryConstructor {
  readonly method: Method;
  /** The Invoke of `base`, or `NONE`. */
  readonly baseCall: Syntax;
  readonly isUnsafe: boolean;
  /** The fields that are initialized with a bare parameter, and that parameter's index. */
  readonly copies: ReadonlyMap<Field, number>;
}

const EXTERN: ConstructorCode = { code: NO_CODE, isUnsafe: false, helper: NONE };

function isZero({ op, operand }: Node): boolean {
  return op === Op.Default || (op === Op.Const && (operand === null || operand === false || operand === 0n || Object.is(operand, 0)));
}

/** The constructors of one type, emitted. One that is missing from `written` is not printed. */
export class Constructors {
  /** In the order in which they run. */
  readonly initializers = new Map<Field, Initializer>();
  readonly written = new Map<Method, ConstructorCode>();
  primary: PrimaryConstructor | null = null;
  private readonly scope: FileScope;
  private readonly def: TypeDef;
  private readonly plan: TypePlan;
  private readonly record: RecordShape | null;

  /** With `only`, that constructor alone is emitted, and always in its ordinary form. */
  constructor(scope: FileScope, def: TypeDef, record: RecordShape | null, only: Method | null = null) {
    this.scope = scope;
    this.def = def;
    this.plan = planOf(scope.context, def);
    this.record = record;
    if (only) {
      this.guarded(only, () => this.addAlone(only));
      return;
    }
    this.addInstanceConstructors(def.methodsNamed('.ctor').filter((method) => !record?.synthesized.has(method)));
    if (!this.primary) for (const field of def.fields) if (this.plan.capturedParameter(field) !== null) this.plan.unfold(field);
    // Declaring a static constructor clears `beforefieldinit`, and so changes when the initializers run.
    const isLazy = (def.flags & TypeFlags.BeforeFieldInit) !== 0;
    for (const method of def.methodsNamed('.cctor')) this.guarded(method, () => this.addAlone(method, isLazy));
  }

  private guarded<T>(method: Method, work: () => T): T | null {
    try {
      return within(this.scope, method, work);
    } catch (error) {
      const code = {
        ...failedCode(this.scope, method, error),
        initializer: method.isStatic ? NONE : placeholderBaseCall(this.scope, this.def),
      };
      this.written.set(method, { code, helper: NONE, isUnsafe: takeUnsafeWord(this.scope) !== '' });
      return null;
    }
  }

  private raise(method: Method): Body {
    const body = unfinishedBodyOf(method, this.scope.context);
    const { root } = body;
    if (root.kids.length > 0 && isBareReturn(root.lastKid)) root.kids = root.kids.slice(0, -1);
    if (this.def.isValueType && !method.isStatic) this.dropAutomaticDefaults(body);
    if (method.isStatic) {
      root.kids = root.kids.filter((statement) => {
        const field = storedField(body, statement);
        return !field || !isDecimalConstant(field) || contains(statement, ({ op }) => op === Op.Call || op === Op.Property);
      });
    }
    return body;
  }

  /** Whether only an initializer can store to a field without calling a setter. */
  private needsInitializer(field: Field | null): boolean {
    const owner = field && this.plan.ownerOf(field);
    return owner instanceof Property && (owner.setter !== null || owner.name.includes('.'));
  }

  /** Since C# 11 a struct's constructor clears the fields that it would otherwise leave unassigned. */
  private dropAutomaticDefaults(body: Body): void {
    const { root } = body;
    if (this.scope.context.settings.version < LanguageVersion.CSharp11) return;
    const end = root.kids.findIndex((statement) => !storedField(body, statement) || !isZero(statement.kids[Assign.Value]));
    const defaults = end < 0 ? root.kids : root.kids.slice(0, end);
    root.kids = root.kids.slice(defaults.findLastIndex((statement) => this.needsInitializer(storedField(body, statement))) + 1);
  }

  private addInstanceConstructors(methods: readonly Method[]): void {
    // The compiler supplies the constructor of an imported COM class.
    if (this.def.flags & TypeFlags.Import) return;
    const [first] = methods;
    const isImplicit = methods.length === 1 && this.guarded(first, () => this.mayBeImplicit(first)) === true;
    if (isImplicit && this.guarded(first, () => isTrivialConstructor(first))) return;
    const bodies: Body[] = [];
    for (const method of methods) {
      if (!method.hasBody) this.written.set(method, EXTERN);
      else this.guarded(method, () => bodies.push(this.raise(method)));
    }
    const roots = bodies.filter((body) => this.runsInitializers(body));
    const replace = (body: Body): Body => {
      const fresh = this.raise(body.method);
      bodies[bodies.indexOf(body)] = fresh;
      return fresh;
    };
    if (bodies.length === methods.length && roots.length > 0) {
      const [root] = roots;
      if (roots.length > 1 || !this.looksPrimary(root)) this.moveInitializers(roots, replace);
      else this.guarded(root.method, () => this.addPrimary(root) || replace(root));
    }
    for (const body of bodies) {
      if (body.method !== this.primary?.method && !this.written.has(body.method)) this.guarded(body.method, () => this.addBody(body));
    }
    const code = isImplicit ? this.written.get(first)?.code : undefined;
    if (code?.initializer === NONE && code.body.kids.length === 0) this.written.delete(first);
  }

  private hasUsualAccess(method: Method): boolean {
    return method.access === (this.def.isAbstract ? Access.Protected : Access.Public);
  }

  private mayBeImplicit(method: Method): boolean {
    if (this.def.isValueType || method.parameterTypes.length > 0 || method.isVarArg || !method.hasBody) return false;
    return this.hasUsualAccess(method) && attributeLists(this.scope, method).length === 0;
  }

  private runsInitializers({ method, root }: Body): boolean {
    if (this.record?.isCopyConstructor(method)) return false;
    return root.kids.find(isChainCall)?.operand.owner !== this.def.type;
  }

  private looksPrimary(body: Body): boolean {
    const { method, root } = body;
    if (!this.hasUsualAccess(method) || !(this.record || this.scope.context.settings.raises('primary-constructors'))) return false;
    const statements = root.kids.filter((statement) => !isEmptyStatement(statement));
    const count = countInitializers(body, statements, true);
    const rest = statements.slice(count);
    if (this.def.isValueType ? rest.length > 0 : rest.length !== 1 || !isChainCall(rest[0])) return false;
    if (this.record?.isPositional(method)) return true;
    if (this.record?.wouldGainMembers(method)) return false;
    const readsField = ({ op, kids, operand: field }: Node): boolean =>
      op === Op.Field && kids.length > 0 && isThis(kids[Instance.Receiver]) && !isBracketed(field.name);
    if (rest.some((call) => contains(call, readsField))) return false;
    return statements.slice(0, count).some((statement) => {
      const field = storedField(body, statement);
      if (!field || !usesParameter(body, statement)) return false;
      // In a class nothing else runs before the base constructor; a struct's ordinary constructor can do most of the same.
      return !this.def.isValueType || this.needsInitializer(field) || this.plan.capturedParameter(field) !== null;
    });
  }

  private addPrimary(body: Body): boolean {
    const { scope, plan } = this;
    finishBody(body, scope.context);
    const emitter = new BodyEmitter(body, scope);
    const statements = body.root.kids.filter((statement) => !isEmptyStatement(statement));
    const call = statements.find(isChainCall);
    const copies = new Map<Field, number>();
    const stores: Node[] = [];
    for (const statement of statements) {
      if (statement === call) continue;
      const field = storedField(body, statement);
      if (!field) return false;
      const value = statement.kids[Assign.Value].op === Op.Deref ? statement.kids[1].kids[0] : statement.kids[Assign.Value];
      const index = value.op === Op.Local ? body.parameters.indexOf(value.operand) : -1;
      if (index >= 0) copies.set(field, index);
      if (plan.capturedParameter(field) === null) stores.push(statement);
      else if (index < 0 || body.method.parameters[index].name !== plan.capturedParameter(field)) return false;
    }
    const initializers = emitInitializers(scope, emitter, body, stores);
    const baseCall = call ? constructorInitializer(emitter, call) : NONE;
    for (const initializer of initializers) this.initializers.set(initializer.field, initializer);
    scope.addPrimaryParameters(body.method);
    this.primary = { method: body.method, baseCall, isUnsafe: takeUnsafeWord(scope) !== '', copies };
    return true;
  }

  /** A struct's constructor is left all that it can do itself, since nothing shows which stores were initializers. */
  private movableCount(body: Body, statements: readonly Node[]): number {
    const end = body.method.isStatic || this.def.isValueType ? statements.length : statements.findIndex(isChainCall);
    const count = countInitializers(body, statements.slice(0, Math.max(end, 0)), false);
    const needed = statements.slice(0, count).findLastIndex((statement) => this.needsInitializer(storedField(body, statement))) + 1;
    if (!body.method.isStatic && !this.def.isValueType) return count;
    if (!body.method.isStatic) return this.scope.context.settings.version >= LanguageVersion.CSharp10 ? needed : 0;
    if (this.def.flags & TypeFlags.BeforeFieldInit) return count;
    // The author wrote a static constructor, so it was probably not empty; and initializers that are all zero are optimised away.
    return count === statements.length || statements.slice(0, count).every((statement) => isZero(statement.kids[Assign.Value]))
      ? needed
      : count;
  }

  /** Moves the leading stores on which all the constructors agree. `replace` raises one afresh after an attempt has spoiled it. */
  private moveInitializers(bodies: readonly Body[], replace: (body: Body) => Body): void {
    const { scope, plan } = this;
    const statements = bodies.map(({ root }) => root.kids.filter((statement) => !isEmptyStatement(statement)));
    let count = Math.min(...bodies.map((body, i) => this.movableCount(body, statements[i])));
    if (scope.context.settings.version < LanguageVersion.CSharp6) {
      const property = statements[0]
        .slice(0, count)
        .findIndex((statement) => plan.ownerOf(expectOp(statement.kids[0], Op.Field).operand.definition) instanceof Property);
      if (property >= 0) count = property;
    }
    if (count === 0) return;
    const emit = (body: Body, i: number): Initializer[] => {
      try {
        return within(scope, body.method, () => emitDetached(scope, body, statements[i].slice(0, count)));
      } catch {
        // The statements stay in the constructor, which then reports the failure.
        return [];
      }
    };
    const [first, ...others] = bodies.map(emit);
    const differs = first.findIndex(({ field, value }, at) =>
      others.some((other) => other[at]?.field !== field || !sameSyntax(other[at].value, value)),
    );
    const agreed = differs < 0 ? first : first.slice(0, differs);
    for (const initializer of agreed) this.initializers.set(initializer.field, initializer);
    for (const other of others) for (const [at, { value }] of agreed.entries()) noteSameCode(scope, value, other[at].value);
    for (const spoiled of bodies) {
      const body = agreed.length < count ? replace(spoiled) : spoiled;
      let left = agreed.length;
      body.root.kids = body.root.kids.filter((statement) => isEmptyStatement(statement) || left-- <= 0);
    }
  }

  /** With `isOptional`, nothing is written unless code remains after the initializers. */
  private addAlone(method: Method, isOptional = false): void {
    if (!method.hasBody) {
      this.written.set(method, EXTERN);
      return;
    }
    let body = this.raise(method);
    if (isOptional && body.root.kids.length === 0) this.addDroppedDefault();
    this.moveInitializers([body], () => {
      body = this.raise(method);
      return body;
    });
    if (!isOptional || !body.root.kids.every(isEmptyStatement)) this.addBody(body);
  }

  /** `static readonly S Empty = default;` compiles to a static constructor without any code, if `S` is a struct with no constant. */
  private addDroppedDefault(): void {
    const { scope, def } = this;
    const candidates = def.fields.filter(({ isStatic, isCompilerGenerated, flags, type }) => {
      const isPlain = isStatic && !isCompilerGenerated && !(flags & (FieldFlags.Literal | FieldFlags.HasRva));
      return isPlain && type.def?.category === TypeCategory.Struct && type.known === Known.None;
    });
    const field = candidates.find(({ isReadOnly }) => isReadOnly) ?? candidates.at(0);
    if (!field) return;
    const value =
      scope.context.settings.version >= LanguageVersion.CSharp7_1 ? keyword('default') : keywordCall('default', scope.type(field.type));
    this.initializers.set(field, { field, value, isUnsafe: false });
  }

  private addBody(body: Body): void {
    const { scope, def } = this;
    const mayClear =
      def.isValueType &&
      !this.primary &&
      def.methodsNamed('.ctor').every((other) => other.parameterTypes.length > 0) &&
      !def.fields.some((field) => !field.isStatic && this.initializers.has(field));
    this.written.set(body.method, constructorCode(scope, finishBody(body, scope.context), mayClear));
  }
}

/** Lets a constructor that has no code of its own compile: `NONE`, or a call of some base constructor with default arguments. */
export function placeholderBaseCall(scope: FileScope, def: TypeDef): Syntax {
  const base = def.isValueType ? null : def.baseType;
  const isLocal = base?.def?.module === def.module;
  const callable =
    base?.def?.methodsNamed('.ctor').filter(({ access }) => access >= (isLocal ? Access.PrivateProtected : Access.Protected)) ?? [];
  const chosen = callable.find(({ parameterTypes }) => !parameterTypes.some((type) => type.isByRef));
  if (!base || !chosen || callable.some(({ parameterTypes }) => parameterTypes.length === 0)) return NONE;
  return invoke(
    keyword('base'),
    base.member(chosen).parameterTypes.map((type) => keywordCall('default', scope.type(type))),
  );
}
