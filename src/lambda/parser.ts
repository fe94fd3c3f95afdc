import { LanguageVersion, parseLanguageVersion } from '../csharp/language.ts';
import { Form } from '../csharp/operand.ts';
import { Kind, NONE, type Syntax } from '../csharp/syntax.ts';
import { invokeOf, isVector } from '../csharp/type-facts.ts';
import { AssemblyFile } from '../metadata/assembly-file.ts';
import { FrameworkApi } from '../metadata/framework.ts';
import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import { SyntheticType } from '../trees/synthetic-types.ts';
import { Closure, constantNode, type LambdaNode, type Tree, type Variable } from '../trees/tree.ts';
import { boundTree, typeName } from './bind/bound.ts';
import { invokeValue } from './bind/calls.ts';
import { coerce, treeOf } from './bind/convert.ts';
import { arrayOfItems } from './bind/creation.ts';
import { Environment } from './bind/environment.ts';
import { bind } from './bind/expressions.ts';
import { fieldNode } from './bind/members.ts';
import { Job, type Local, Scope } from './bind/scope.ts';
import { TupleNames } from './bind/tuple-names.ts';
import { bindType } from './bind/types.ts';
import { fail, reading, requireVersion } from './errors.ts';
import { declareShape, HostTypes } from './host-types.ts';
import { Lambda } from './lambda.ts';
import { type Budget, evaluate, type Outcome, outcomeOf } from './run/index.ts';
import { inspected } from './run/inspect.ts';
import { ExpressionParser } from './syntax/expression-parser.ts';
import { isName } from './syntax/lexer.ts';
import { node } from './syntax/type-parser.ts';

export interface ParserOptions {
  /** The bytes of `unlower/dotnet-api.zip`, or what reads them. In Node it may be left out. */
  readonly api?: Uint8Array | (() => Uint8Array);
  /** Assemblies whose public types the text may name. */
  readonly references?: readonly (Uint8Array | AssemblyFile)[];
  /** Namespaces in scope besides `System`, `System.Linq` and `System.Collections.Generic`. */
  readonly usings?: readonly string[];
  /** As in `7.3`; C# 14 by default. */
  readonly languageVersion?: string;
}

/** The last name in `() => a`, `() => this.a` or `function () { return a; }`. */
const GETTER = /^(?:\(\)\s*=>|function\s*\w*\s*\(\))\s*(?:\{\s*return\s+)?(?:[\p{L}\p{N}_$]+\.#?)*([\p{L}\p{N}_]+)\s*;?\s*\}?$/u;
const MAX_REMEMBERED_TYPES = 256;
const START = { offset: 0 };

const frameworks = new WeakMap<object, FrameworkApi>();

function frameworkOf(api: ParserOptions['api']): FrameworkApi {
  if (api === undefined) throw new TypeError("give the bytes of 'unlower/dotnet-api.zip' as the option api");
  const framework = frameworks.get(api) ?? new FrameworkApi(typeof api === 'function' ? api : () => api);
  frameworks.set(api, framework);
  return framework;
}

/** Turns C# lambda text into the tree that the compiler would build. Keep one and reuse it: it remembers what it has looked up. */
export class LambdaParser {
  private readonly env: Environment;
  private readonly hostTypes: HostTypes;
  private readonly variables = new Map<string, Variable>();
  /** Those in the types of variables and shapes. */
  private tupleNames = new TupleNames(null);
  private readonly delegateTypes = new Map<string, { readonly type: Type; readonly tupleNames: TupleNames }>();
  /** The variables as fields of a closure; undefined after a change. */
  private locals: Local | null | undefined = null;

  constructor({ api, references = [], usings = [], languageVersion = 'latest' }: ParserOptions = {}) {
    const version = parseLanguageVersion(languageVersion);
    if (version === null) throw new RangeError(`'${languageVersion}' is not a C# version`);
    const files = references.map((file, i) => (file instanceof AssemblyFile ? file : AssemblyFile.fromPe(file, `reference ${i + 1}`)));
    this.env = new Environment(frameworkOf(api), files, usings, version);
    this.hostTypes = new HostTypes(this.env);
    for (const using of usings) {
      const notFound = (): never => reading(using, () => fail(START, 246, `The namespace '${using}' was not found`));
      let namespace = this.env.globalNamespace;
      for (const part of using.split('.')) namespace = namespace.children.get(part) ?? notFound();
    }
  }

  /** Registers an outside variable by a getter, and names it after what the getter reads. */
  with(getter: () => unknown, type?: string): this;
  /** Registers an outside variable. A function is a getter, unless `type` is a delegate type. Without `type`, the value decides. */
  with(name: string, value: unknown, type?: string): this;
  with(first: string | (() => unknown), second?: unknown, third?: string): this {
    if (typeof first === 'function') {
      const name = GETTER.exec(String(first))?.[1];
      if (name === undefined) throw new TypeError("the getter reads no plain name; give one, as in with('a', () => …)");
      return this.register(name, first, second === undefined ? null : this.declaredType(String(second)));
    }
    const type = third === undefined ? null : this.declaredType(third);
    return this.register(first, typeof second === 'function' && !(type && invokeOf(type)) ? (second as () => unknown) : () => second, type);
  }

  /** Registers an outside variable by its C# declaration, as in `int a = 2`. */
  declare(text: string): this {
    const variable = reading(text, (): Variable => {
      const parser = this.syntaxOf(text);
      const [typeNode, name] = [parser.type(), parser.identifier()];
      parser.expect('=');
      const value = parser.initialValue();
      parser.accept(';');
      parser.end();
      const scope = this.valueScope();
      const declared = typeNode.text === 'var' ? null : bindType(scope, typeNode);
      const initializer = initialTree(scope, declared, value);
      this.tupleNames = scope.job.tupleNames;
      let evaluated: { readonly value: unknown } | undefined;
      const read = (): unknown => {
        evaluated ??= evaluate(initializer);
        return evaluated.value;
      };
      return { name: name.text, type: declared ?? initializer.type, read, initializer };
    });
    return this.add(variable);
  }

  /** Declares a class whose values are plain objects, by the C# type of each property. It may name itself and earlier shapes. */
  shape(name: string, members: Readonly<Record<string, string>>): this {
    for (const own of [name, ...Object.keys(members)]) checkName(own);
    declareShape(this.env, name, (def) => {
      this.env.registered.set(name, def);
      return Object.entries(members).map(([member, type]) => [member, this.declaredType(type)]);
    });
    this.delegateTypes.clear();
    return this;
  }

  /** Throws a `LambdaError` where the compiler would give an error. With no delegate type, it is inferred. */
  parse(text: string): Lambda;
  parse(delegateType: string | undefined, text: string): Lambda;
  parse(first: string | undefined, second?: string): Lambda {
    const text = second ?? first ?? '';
    const target = second === undefined || first === undefined ? null : this.delegateType(first);
    return reading(text, () => {
      const parser = this.syntaxOf(text);
      let syntax = parser.expression();
      parser.end();
      while (syntax.kind === Kind.Tuple && syntax.kids.length === 1 && syntax.kids[0].kind === Kind.Lambda) [syntax] = syntax.kids;
      const scope = this.scope(target?.tupleNames ?? this.tupleNames);
      const lambda = bind(
        scope,
        syntax.kind === Kind.Lambda ? syntax : node(Kind.Lambda, syntax, [node(Kind.Arguments, syntax), syntax, NONE]),
      );
      if (target === null) requireVersion(START, scope.binder.version, LanguageVersion.CSharp10, 'Inferring a delegate type');
      const type = target?.type ?? scope.binder.naturalType(lambda);
      if (type === null)
        throw lambda.bodyFault?.() ?? fail(START, 8917, 'The delegate type cannot be inferred; give it, or the types of the parameters');
      const tree = coerce(scope, lambda, type) as LambdaNode;
      if (scope.job.refusal) throw scope.job.refusal;
      return new Lambda(this.env, tree);
    });
  }

  /** Runs a lambda on C# arguments, as in `3, "x"`, and gives what .NET would print or throw. */
  call(lambda: Lambda, argumentText: string, budget?: Budget): Outcome {
    return outcomeOf(this.invocation(lambda, argumentText), budget);
  }

  /** As `call`, but gives the value as a debugger would show it: `null`, a string in quotes, the elements of a collection. */
  inspect(lambda: Lambda, argumentText: string, budget?: Budget): Outcome {
    return outcomeOf(this.invocation(lambda, argumentText), budget, inspected);
  }

  private invocation({ tree }: Lambda, argumentText: string): Tree {
    return reading(argumentText, () => {
      const parser = this.syntaxOf(argumentText);
      const args = parser.argumentsUntil(null);
      parser.end();
      return treeOf(invokeValue(this.valueScope(), START, boundTree(START, tree), args));
    });
  }

  private register(name: string, read: () => unknown, declared: Type | null): this {
    checkName(name);
    const type = declared ?? this.hostTypes.typeOf(read());
    if (type === null) throw new TypeError(`the value of ${name} does not tell its type; give one, as in with('${name}', value, 'string')`);
    return this.add({ name, type, read });
  }

  private add(variable: Variable): this {
    this.variables.set(variable.name, variable);
    this.env.register(variable.type);
    this.locals = undefined;
    return this;
  }

  private syntaxOf(text: string): ExpressionParser {
    return new ExpressionParser(text, this.env.binder.version);
  }

  private scope(tupleNames: TupleNames): Scope {
    if (this.locals === undefined) {
      const def = new SyntheticType(this.env.system, 'closure', 'Closure');
      const closure = constantNode(def.type, new Closure(new Map(this.variables)));
      this.locals = null;
      for (const { name, type } of this.variables.values())
        this.locals = { name, tree: fieldNode(closure, def.addField(name, type)), outer: this.locals, isBarrier: false };
    }
    return new Scope(this.env, new Job(tupleNames), this.locals);
  }

  private valueScope(): Scope {
    const scope = this.scope(this.tupleNames);
    scope.job.isTree = false;
    return scope;
  }

  private typeOf(text: string): { readonly type: Type; readonly tupleNames: TupleNames } {
    return reading(text, () => {
      const parser = this.syntaxOf(text);
      const syntax = parser.type();
      parser.end();
      const scope = new Scope(this.env, new Job(this.tupleNames));
      return { type: bindType(scope, syntax), tupleNames: scope.job.tupleNames };
    });
  }

  private declaredType(text: string): Type {
    const { type, tupleNames } = this.typeOf(text);
    if (!tupleNames.isEmpty) this.delegateTypes.clear();
    this.tupleNames = tupleNames;
    return type;
  }

  private delegateType(text: string): { readonly type: Type; readonly tupleNames: TupleNames } {
    let found = this.delegateTypes.get(text);
    if (found === undefined) {
      const { type, tupleNames } = this.typeOf(text.replace(/^\s*Expression(?=\s*<)/, 'System.Linq.Expressions.Expression'));
      found = { type: type.known === Known.ExpressionOfT ? type.args[0] : type, tupleNames };
      if (!found.type.isDelegate) reading(text, () => fail(START, 835, `'${typeName(type)}' is not a delegate type`));
      if (this.delegateTypes.size >= MAX_REMEMBERED_TYPES) this.delegateTypes.clear();
      this.delegateTypes.set(text, found);
    }
    return found;
  }
}

function checkName(name: string): void {
  if (!isName(name)) throw new TypeError(`${JSON.stringify(name)} is not a C# name`);
}

function initialTree(scope: Scope, type: Type | null, value: Syntax): Tree {
  if (value.kind === Kind.Initializer) {
    const element = type && isVector(type) ? type.element : fail(value, 622, 'Only an array can be given in braces');
    return treeOf(arrayOfItems(scope, value, element, value.kids));
  }
  const bound = bind(scope, value);
  if (type !== null) return coerce(scope, bound, type);
  if (bound.form === Form.Null) fail(value, 815, "'var' cannot be null");
  const natural = scope.binder.naturalType(bound);
  return natural ? coerce(scope, bound, natural) : treeOf(bound);
}
