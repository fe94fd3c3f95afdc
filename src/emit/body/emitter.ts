import { type Annotation, annotationOf } from '../../csharp/annotations.ts';
import type { Binder } from '../../csharp/binder.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import type { Site } from '../../csharp/results.ts';
import { isStatementExpression } from '../../csharp/statement-expressions.ts';
import { assign, invoke, jump, Kind, keyword, keywordCall, name, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { initializerOrder } from '../../ir/argument-order.ts';
import { type Body, Feature, type Label, type Local, LocalKind } from '../../ir/body.ts';
import type { Context, Observer } from '../../ir/context.ts';
import { isThis } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Assign, Instance, Return } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { reportMismatch, takeRemarks } from '../declarations/failures.ts';
import { parameterName } from '../declarations/roles.ts';
import type { FileScope } from '../file-scope.ts';
import { bindArguments } from './arguments.ts';
import { addCheckedRuns } from './checked.ts';
import { coerce } from './conversions.ts';
import { dynamicCondition } from './dynamic/operations.ts';
import { Expr } from './expr.ts';
import { LabelledJumps } from './labelled-jumps.ts';
import { constantsOf, withConstants } from './local-constants.ts';
import { withLiteralsNamed } from './named-literals.ts';
import { truthOperand } from './operator-calls.ts';
import { convertsParts } from './operators/deconstruction.ts';
import { returnedReference } from './read-only.ts';
import { reference } from './references.ts';
import { EXPRESSIONS, STATEMENTS } from './tables.ts';
import { asResult } from './target-typed.ts';

/** Writes one method's IR as C# syntax, asking the binder before it leaves anything out. */
export class BodyEmitter implements Site {
  readonly scope: FileScope;
  readonly context: Context;
  readonly system: TypeSystem;
  readonly binder: Binder;
  readonly version: LanguageVersion;
  readonly currentType: TypeDef | null;
  /** The method, lambda or local function being written. */
  body: Body;
  /** Whether this place is inside `checked`. */
  isChecked = false;
  /** Whether this place is inside an expression tree, where much of the language is not allowed. */
  isInTree = false;
  isStaticContext: boolean;
  /**
   * Whether `dynamic` has come in by a way that annotations do not follow to the end, such as a type argument. From then on an `object`
   * may be `dynamic` to the compiler.
   */
  mayHideDynamic = false;
  /** What `Op.Current` stands for. */
  current: Expr | null = null;
  /** Inside a lambda's block, what its `return` statements have given so far. */
  results: Expr[] | null = null;
  /** The expressions that placeholders stand for. */
  readonly placeholders = new Map<Local, Expr>();
  /** The constants that stand for literals. */
  namedLiterals: ReadonlyMap<Node, Expr> | null = null;
  /** Set only while somebody asks where the text comes from. */
  private readonly observer: Observer | null;
  private readonly variables = new Map<Local, Expr>();
  private written: ReadonlyMap<Node, Expr> | null = null;
  private cachedJumps: LabelledJumps | null = null;
  private labelNames: Map<Label, string> | null = null;

  constructor(body: Body, scope: FileScope) {
    const { context } = scope;
    this.scope = scope;
    this.context = context;
    this.system = context.system;
    this.binder = context.binder;
    this.version = context.settings.version;
    this.currentType = scope.currentType;
    this.observer = context.observer;
    this.body = body;
    const { method, parameters } = body;
    this.isStaticContext = method.isStatic;
    const hasAnnotations = parameters.length > 0 && context.hasAnnotations(method.module);
    for (let i = 0; i < parameters.length; i++) {
      const local = parameters[i];
      local.name ||= parameterName(method, local.index);
      if (hasAnnotations) this.annotate(local, annotationOf(method.parameters[local.index], local.type, method));
    }
    this.enter(body);
  }

  extensionScopes(): readonly (readonly string[])[] {
    return this.scope.extensionScopes();
  }

  known(known: Known): Type {
    return this.system.type(known);
  }

  /** Runs `build` inside a lambda or local function. */
  within<T>(body: Body, build: () => T): T {
    const { body: outer, results } = this;
    this.body = body;
    this.results = null;
    this.enter(body);
    const result = build();
    this.body = outer;
    this.results = results;
    return result;
  }

  /** Runs `build` inside `checked` or `unchecked`. */
  withChecking<T>(isChecked: boolean, build: () => T): T {
    const outer = this.isChecked;
    this.isChecked = isChecked;
    const result = build();
    this.isChecked = outer;
    return result;
  }

  /** Builds an operation that needs overflow checks on or off, and wraps it if they are the other way here. */
  checking(isChecked: boolean, build: () => Expr): Expr {
    if (isChecked === this.isChecked) return build();
    const built = this.withChecking(isChecked, build);
    return built.spelled(keywordCall(isChecked ? 'checked' : 'unchecked', built.syntax));
  }

  /** Whether a simple name, escaped or not, might mean a variable here. */
  isVariableName(text: string): boolean {
    return this.scope.hasVariable(text[0] === '@' ? text.slice(1) : text);
  }

  /** Whether `_` alone is a discard here, and names no variable, member or type. */
  get canDiscard(): boolean {
    const { scope } = this;
    return this.version >= LanguageVersion.CSharp7 && !this.isVariableName('_') && !scope.hasMember('_') && scope.isFreeWord('_');
  }

  /** A statement expression that computes a value and drops it. */
  discarded(value: Syntax): Syntax {
    return this.canDiscard ? assign(keyword('_'), value) : this.keptAlive(value);
  }

  private keptAlive(value: Syntax): Syntax {
    return invoke(this.staticMember('System', 'GC', 'KeepAlive'), [value]);
  }

  variable(local: Local): Expr {
    return this.variables.get(local) ?? this.addVariable(local, null);
  }

  variableName(local: Local): Syntax {
    return this.variable(local).syntax;
  }

  /** Gives the later uses of a variable their tuple names, `dynamic` and the like. */
  annotate(local: Local, annotation: Annotation | null): void {
    if (this.variables.get(local)?.annotation !== annotation) this.addVariable(local, annotation);
  }

  /** Null where the language has no labelled `break` and `continue`. */
  get labelledJumps(): LabelledJumps | null {
    if (this.context.settings.raises('labelled-jumps')) this.cachedJumps ??= new LabelledJumps(this.body.outermost.root);
    return this.cachedJumps;
  }

  labelName(label: Label): string {
    this.labelNames ??= new Map();
    let text = this.labelNames.get(label);
    if (text === undefined) {
      text = `label${this.labelNames.size + 1}`;
      this.labelNames.set(label, text);
    }
    return text;
  }

  /** The node as an expression of whatever C# type it naturally has. `wanted` is only a hint. */
  expression(node: Node, wanted: Type | null = null): Expr {
    const expr = EXPRESSIONS[node.op](this, node, wanted);
    return this.observer === null ? expr : this.noteSpellings(expr, node);
  }

  /** The node as a value of `type`: of exactly that type, or one that converts to it implicitly with the same instructions. */
  typed(node: Node, type: Type): Expr {
    if (type.isByRef) return reference(this, node, type.element);
    const expr = this.written?.get(node) ?? this.expression(node, type);
    return expr.type === type && !node.type.isByRef ? expr : coerce(this, node, expr, type);
  }

  /** The shortest syntax for a place that converts it to `type`, such as the right side of an assignment. A reference gets its `ref`. */
  value(node: Node, type: Type): Syntax {
    const typed = this.typed(node, type);
    return type.isByRef ? prefix('ref', typed.syntax) : typed.shortest.syntax;
  }

  /** The shortest syntax for an operand of a predefined operator on `type`. */
  operand(node: Node, type: Type): Syntax {
    return this.typed(node, type).asOperand.syntax;
  }

  /**
   * Runs `build`, which writes some nodes a second time, and gives it their earlier results. Otherwise each level of nesting would
   * double the work.
   */
  reusing<T>(written: ReadonlyMap<Node, Expr>, build: () => T): T {
    const outer = this.written;
    this.written = written;
    const result = build();
    this.written = outer;
    return result;
  }

  condition(node: Node): Syntax {
    const tested = node.op === Op.Dynamic ? dynamicCondition(this, node) : null;
    if (tested) return tested;
    const isTruth =
      node.op === Op.Call && node.operand.name === 'op_True' && node.operand.isSpecialName && this.context.settings.raises('operators');
    return isTruth
      ? truthOperand(this, this.typed(node.kids[Argument.First], node.operand.parameterTypes[0]), node.operand)
      : this.value(node, this.known(Known.Boolean));
  }

  /** `isOutermost` says that it is the block of the function itself. */
  block(node: Node = this.body.root, isOutermost = node === this.body.root): Syntax {
    const statements = isOutermost ? withConstants(this, () => this.statements(node.kids)) : this.statements(node.kids);
    const written = syntax(Kind.Block, statements);
    return this.observer === null ? written : this.noteOrigin(written, node);
  }

  /** Reports that the C# being written behaves differently from the IL. `difference` says what the IL does. */
  mismatch(difference: string): void {
    this.scope.remarks.push(reportMismatch(this.scope, this.body.outermost.method, difference));
  }

  statements(nodes: readonly Node[], out: Syntax[] = []): Syntax[] {
    if (this.isChecked || this.body.has(Feature.Checked)) addCheckedRuns(this, nodes, out);
    else for (let i = 0; i < nodes.length; i++) this.statement(nodes[i], out);
    return out;
  }

  statement(node: Node, out: Syntax[]): void {
    const start = out.length;
    const { scope } = this;
    const { usedUnsafe, remarks } = scope;
    const earlierRemarks = remarks.length;
    scope.usedUnsafe = this.body.breaksRefSafety;
    STATEMENTS[node.op](this, node, out);
    if (this.observer !== null && start < out.length) this.noteOrigin(out[start], node);
    this.cachedJumps?.addLabel(node, out);
    if (scope.usedUnsafe) for (const written of out.slice(start)) scope.unsafeCode.set(written, written);
    if (remarks.length > earlierRemarks) out.splice(start, 0, ...takeRemarks(this.scope, earlierRemarks));
    scope.usedUnsafe ||= usedUnsafe;
  }

  /** Says that this syntax stands for the node. `statement`, `expression` and `block` do that for what they write. */
  noteOrigin(written: Syntax, node: Node): Syntax {
    this.observer?.written?.(written, node, this.body);
    return written;
  }

  /** The same for each way to write an expression. */
  noteSpellings(expr: Expr, node: Node): Expr {
    if (this.observer === null) return expr;
    for (let spelling: Expr | null = expr; spelling !== null; spelling = spelling.inner) this.noteOrigin(spelling.syntax, node);
    const { explicit } = expr;
    if (explicit !== null) expr.explicit = () => this.noteSpellings(explicit(), node);
    return expr;
  }

  /** The node as an expression that C# allows as a statement. */
  effect(node: Node): Syntax {
    const expr = this.expression(node, node.op === Op.Assign || node.op === Op.CompoundAssign ? this.known(Known.Void) : null);
    if (isStatementExpression(expr.syntax)) return expr.syntax;
    const typed = expr.type === null ? coerce(this, node, expr, node.type) : expr;
    return expr.form === Form.Null ? this.keptAlive(typed.syntax) : this.discarded(typed.syntax);
  }

  /** A static member of a framework type that stands in for an instruction. */
  staticMember(namespace: string, typeName: string, memberName: string, typeArguments: readonly Type[] = []): Syntax {
    const def =
      this.system.findType(namespace, typeName) ??
      this.system.frameworkType(namespace, typeName) ??
      this.system.missingType(namespace, typeName, null);
    const written = name(
      memberName,
      null,
      typeArguments.map((type) => this.scope.type(type)),
    );
    return syntax(Kind.Member, [this.scope.typeAsReceiver(def.type), written], '.');
  }

  /** The body as one expression, where that gives the same code and reads well. */
  asExpressionBody(): Syntax | null {
    const written = this.soleExpression();
    return written === null || this.observer === null ? written : this.noteOrigin(written, this.body.root.kids[0]);
  }

  private soleExpression(): Syntax | null {
    const { root, resultType, isIterator } = this.body;
    if (root.kids.length !== 1 || isIterator || constantsOf(this.body).length > 0) return null;
    const only = root.kids[0];
    if (only.op === Op.Throw) return this.version >= LanguageVersion.CSharp7 && only.kids.length > 0 ? this.expression(only).syntax : null;
    if (only.op >= Op.Block && (only.op !== Op.Return || only.kids.length === 0)) return null;
    if (only.op === Op.Return) {
      this.scope.usedUnsafe ||= this.body.breaksRefSafety;
      if (resultType.isByRef) return prefix('ref', returnedReference(this, only.kids[Return.Value], resultType.element).syntax);
      const value = only.kids[Return.Value];
      return asResult(this, this.returned(value, resultType).shortest.syntax, value, true);
    }
    if (resultType.known !== Known.Void) return null;
    // After `=>` the compiler takes a deconstruction's result for used, and so keeps each converted part in a temporary.
    if (only.op === Op.Deconstruct && convertsParts(only.kids[Assign.Place])) return null;
    const written = this.statements(root.kids);
    if (written.length !== 1 || written[0].kind !== Kind.ExpressionStatement) return null;
    if (this.scope.unsafeCode.has(written[0])) this.scope.unsafeCode.set(written[0].kids[0], written[0]);
    return written[0].kids[0];
  }

  /** The value of an expression body. */
  returned(node: Node, type: Type): Expr {
    const { scope } = this;
    const { usedUnsafe } = scope;
    scope.usedUnsafe = false;
    const value = this.typed(node, type).unshared();
    if (scope.usedUnsafe) for (const form of [value, value.shortest]) scope.unsafeCode.set(form.syntax, jump('return', form.syntax));
    scope.usedUnsafe ||= usedUnsafe;
    return this.noteSpellings(value, node);
  }

  /** `base(…)` or `this(…)`. */
  constructorInitializer(call: NodeOf<Op.Call>): Syntax {
    const method = call.operand;
    const isOwn = method.declaring === this.body.method.declaring;
    const target = new Expr(keyword(isOwn ? 'this' : 'base'), method.owner, isOwn ? Form.Value : Form.Base);
    this.isStaticContext = true;
    const bound = bindArguments(
      this,
      target,
      method,
      call.kids.slice(isThis(call.kids[Instance.Receiver]) ? 1 : 0),
      initializerOrder(call),
    );
    const { written } = withLiteralsNamed(this, method, bound);
    this.isStaticContext = false;
    return this.noteOrigin(invoke(target.syntax, written), call);
  }

  /** Sets `mayHideDynamic` if the annotation has `dynamic` below its top. */
  noteNestedDynamic(annotation: Annotation | null): void {
    if (annotation !== null && !annotation.isDynamic && annotation.holdsDynamic) this.mayHideDynamic = true;
  }

  private addVariable(local: Local, annotation: Annotation | null): Expr {
    this.noteNestedDynamic(annotation);
    const isFieldKeyword = local.name === 'field' && this.body.outermost.method.property !== null;
    const written =
      local.kind === LocalKind.This ? keyword('this') : name(isFieldKeyword ? '@field' : this.scope.identifier(local.name), local);
    const variable = new Expr(written, local.type.withoutRef).annotated(annotation);
    this.variables.set(local, variable);
    return variable;
  }

  private enter({ parameters, locals, localFunctionNames, mismatches }: Body): void {
    if (mismatches !== null) for (const difference of mismatches) this.mismatch(difference);
    for (let i = 0; i < localFunctionNames.length; i++) this.noteName(localFunctionNames[i], this.scope.identifier(localFunctionNames[i]));
    for (let i = 0; i < parameters.length; i++) {
      const local = parameters[i];
      this.noteName(local.name, this.variableName(local).text);
    }
    for (let i = 0; i < locals.length; i++) {
      const local = locals[i];
      if (local.name !== '') this.noteName(local.name, this.variableName(local).text);
    }
  }

  noteName(text: string, escaped: string): void {
    this.scope.addVariable(text);
    if (escaped !== text) this.scope.addVariable(escaped);
  }
}
