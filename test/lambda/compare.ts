// Gives the same lambdas to the parser and to the real compiler and runtime, all in one program.

import { readFileSync } from 'node:fs';
import { LambdaError, LambdaParser, UnsupportedError } from '../../src/node/lambda.ts';
import { CompileError, compile, run } from '../support/compiler.ts';

export interface Case {
  readonly text: string;
  readonly type: string;
  /** C# declarations of outside variables. */
  readonly with?: readonly string[];
  readonly call?: string;
}

export interface Answer {
  tree?: string;
  result?: string;
  throws?: string;
  error?: string;
}

export interface Comparison {
  readonly differences: string[];
  /** How many cases end in each way on .NET, and how many calls need a member that has no implementation. */
  readonly counts: Record<'trees' | 'results' | 'throws' | 'errors' | 'unsupported', number>;
}

export interface Setting {
  readonly languageVersion?: string;
  /** The path of an assembly, whose namespace is `Shop`. */
  readonly library?: string;
}

const DRIVER = `
class Structure : ExpressionVisitor {
  readonly System.Text.StringBuilder text = new();
  readonly List<ParameterExpression> parameters = [];
  public static string Of(Expression tree) { var dump = new Structure(); dump.Visit(tree); return tree + " " + dump.text; }
  static string Name(System.Reflection.MemberInfo m) => m == null ? "" : m.DeclaringType + "::" + m;
  public override Expression Visit(Expression node) {
    if (node is ParameterExpression p && !parameters.Contains(p)) parameters.Add(p);
    if (node != null) text.Append($"({node.NodeType} {node.Type} " + node switch {
      BinaryExpression e => Name(e.Method) + e.IsLiftedToNull + (e.Conversion != null), UnaryExpression e => Name(e.Method),
      MethodCallExpression e => Name(e.Method), MemberExpression e => Name(e.Member), NewExpression e => Name(e.Constructor),
      ParameterExpression e => parameters.IndexOf(e).ToString(), _ => "" });
    base.Visit(node);
    text.Append(')');
    return node;
  }
}
static class Driver {
  static void Say(int id, string key, string value) => Console.WriteLine($"{id} {key} {string.Join(",", value.Select(c => (int)c))}");
  public static void Show(int id, Expression tree) { Say(id, "tree", tree.ToString()); Say(id, "structure", Structure.Of(tree)); }
  public static void Call(int id, Func<object> call) {
    try { Say(id, "result", Convert.ToString(call()) ?? ""); } catch (Exception e) { Say(id, "throws", e.GetType().FullName); }
  }
  static void Main() {
    foreach (var type in typeof(Driver).Assembly.GetTypes().Where(t => t.Name is "Case" or "Factory")) {
      int id = int.Parse(type.Namespace[1..]);
      try { if (type.GetMethod("Run").Invoke(null, null) is Expression made) Say(id, "factory", Structure.Of(made)); }
      catch (Exception e) { Say(id, type.Name == "Case" ? "tree" : "factory", e.GetBaseException().Message); }
    }
  }
}`;

function caseSource({ text, type, call, with: declarations = [] }: Case, id: number): string {
  const calling = call === undefined ? '' : `Driver.Call(${id}, () => e__.Compile()(${call}));`;
  const body = `${declarations.map((line) => `${line}; `).join('')}Expression<${type}> e__ =\n${text}\n; Driver.Show(${id}, e__); ${calling}`;
  return `namespace C${id} { static class Case { public static void Run() { ${body} } } }`;
}

function factorySource(factory: string, id: number): string {
  const [usings, statements, closure = ''] = factory.split(/\n\n(?=var |class )/);
  return `namespace F${id} { ${usings} static class Factory { public static object Run() { ${statements} return tree; } } ${closure} }`;
}

/** What differs only because all cases share one assembly, or because a name cannot be written. */
function normalized(text: string): string {
  const numbers: string[] = [];
  return text
    .replace(/C\d+\.Case\+<>c__DisplayClass\w+|F\d+\.Closure/g, 'Closure')
    .replace(
      /AnonymousType(\d+)/g,
      (_, number) => `AnonymousType${(numbers.includes(number) ? numbers.indexOf(number) + 1 : numbers.push(number)) - 1}`,
    );
}

const spellable = (text = ''): string => text.replaceAll('<>h__TransparentIdentifier', 'transparent');

/** Parts with an error are dropped, and the rest compiled again, since the compiler stops after the first stage that has one. */
async function askDotNet(parts: Map<string, string>, { languageVersion, library }: Setting): Promise<Map<string, string>> {
  const said = new Map<string, string>();
  const usings = ['System', 'System.Linq', 'System.Collections.Generic', 'System.Linq.Expressions', ...(library ? ['Shop'] : [])];
  const flags = ['-t:exe', '-unsafe-', ...(languageVersion ? [`-langversion:${languageVersion}`] : [])];
  // The library's source is compiled in, so that the program is one file.
  const shared = (library ? readFileSync(library.replace(/dll$/, 'cs'), 'utf8') : '') + (languageVersion ? OLD_DRIVER : DRIVER);
  for (;;) {
    const source = [...parts].map(([key, text]) => `#line 1 "${key}"\n${text}\n`).join('');
    try {
      const program = await compile(`${usings.map((name) => `using ${name};`).join('')}\n${shared}\n${source}`, { flags });
      for (const [, id, key, codes] of (await run(program)).matchAll(/^(\d+) (\w+) ([\d,]*)$/gm))
        said.set(`${id} ${key}`, normalized(codes.replace(/(\d+),?/g, (_, code) => String.fromCharCode(code))));
      return said;
    } catch (error) {
      const before = parts.size;
      for (const [, key, code, message] of error instanceof CompileError
        ? error.message.matchAll(/(\d+ \w+)\(\d+,\d+\): error (CS\d+)(.*)/g)
        : []) {
        if (parts.delete(key)) said.set(key, key.endsWith('error') ? code : code + message);
      }
      if (parts.size === before) throw error;
    }
  }
}

const OLD_DRIVER = 'static class Driver { public static void Show(int id, Expression tree) { } static void Main() { } }';

function attempt(parser: LambdaParser, { text, type, call }: Case) {
  const answer: Answer = {};
  try {
    const lambda = parser.parse(type, text);
    answer.tree = normalized(String(lambda));
    try {
      if (call !== undefined) Object.assign(answer, parser.call(lambda, call));
    } catch (error) {
      if (error instanceof UnsupportedError) return { answer, lambda, isUnsupported: true };
      answer.throws = String(error);
    }
    return { answer, lambda };
  } catch (error) {
    return { answer: { error: error instanceof LambdaError ? error.code : String((error as Error).stack) } as Answer };
  }
}

/** Checks the tree, result and error; that the factory text builds the same tree; and that the C# form gives the same result. */
export async function compare(cases: readonly Case[], setting: Setting = {}): Promise<Comparison> {
  const { languageVersion, library } = setting;
  const parsers = new Map<string, LambdaParser>();
  const parts = new Map<string, string>();
  const differences: string[] = [];
  const differ = ({ text, type, call }: Case, what: string, ours: unknown, theirs: unknown): void => {
    if (ours !== theirs)
      differences.push(`${text}  [${type}] (${call ?? ''})\n  ${what} is ${ours}\n  ${'.NET says'.padStart(what.length + 3)} ${theirs}`);
  };
  const answers = cases.map((one, id) => {
    const declarations = one.with ?? [];
    const options = {
      languageVersion,
      ...(library && { references: [readFileSync(library)], usings: ['Shop', 'System.Linq.Expressions'] }),
    };
    const parser = parsers.get(`${declarations}`) ?? declarations.reduce((made, line) => made.declare(line), new LambdaParser(options));
    parsers.set(`${declarations}`, parser);
    const ours = attempt(parser, one);
    parts.set(`${id} error`, caseSource(one, id));
    if (ours.lambda && !languageVersion) {
      parts.set(`${id} factory`, factorySource(ours.lambda.show('factory'), id));
      const text = ours.lambda.show('csharp');
      const again = attempt(parser, { ...one, text }).answer;
      for (const key of ours.isUnsupported ? (['error'] as const) : (['error', 'result', 'throws'] as const))
        differ(one, `as ${text}, ${key}`, again[key], ours.answer[key]);
    }
    return ours;
  });
  const said = await askDotNet(parts, setting);
  const counts = { trees: 0, results: 0, throws: 0, errors: 0, unsupported: 0 };
  for (const [id, { answer, lambda, isUnsupported }] of answers.entries()) {
    const [error, tree, result, throws, structure, factory] = ['error', 'tree', 'result', 'throws', 'structure', 'factory'].map((key) =>
      said.get(`${id} ${key}`),
    );
    counts.errors += Number(error !== undefined);
    counts.trees += Number(tree !== undefined);
    if (error || !lambda || languageVersion) differ(cases[id], 'error', answer.error, error ?? (answer.error && tree));
    else if (answer.tree !== tree) differ(cases[id], 'tree', answer.tree, tree);
    else {
      differ(cases[id], 'factory', spellable(factory), spellable(structure));
      if (isUnsupported) counts.unsupported++;
      else {
        differ(cases[id], 'result', answer.throws ?? (answer.result && normalized(answer.result)), throws ?? result);
        counts.results += Number(result !== undefined);
        counts.throws += Number(throws !== undefined);
      }
    }
  }
  return { differences, counts };
}
