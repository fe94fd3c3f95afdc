import { readFileSync } from 'node:fs';

export interface Case {
  readonly parameters: string;
  readonly calls: readonly string[];
  readonly body: string;
}

export function readCases(): Case[] {
  const cases: Case[] = [];
  let parameters = '';
  let calls: string[] = [];
  for (const line of readFileSync('test/lambda/run/cases.txt', 'utf8').split(/\r?\n/)) {
    if (line.startsWith('with ')) [parameters, calls] = [line.slice('with '.length), []];
    else if (line.startsWith('call ')) calls.push(line.slice('call '.length));
    else if (line !== '' && !line.startsWith('#')) cases.push({ parameters, calls, body: line });
  }
  return cases;
}

export function delegateOf({ parameters }: Case): string {
  return `Func<${parameters.replace(/ \w+(?=,|$)(?![^<]*>)/g, '')}, object>`;
}

/** A program that prints each body, and under it the outcome for each row of arguments. */
export function programOf(cases: readonly Case[]): string {
  const methods = cases.map((one, i) => {
    const calls = one.calls.map((call) => `Show(() => f(${call}));`).join(' ');
    const tree = `Expression<${delegateOf(one)}> e = (${one.parameters}) => ${one.body};`;
    return `static void Case${i}() { Console.WriteLine(${JSON.stringify(one.body)}); ${tree} var f = e.Compile(); ${calls} }`;
  });
  return `using System; using System.Collections.Generic; using System.Linq; using System.Linq.Expressions;
class Program {
  static void Show(Func<object> run) {
    try { Console.WriteLine("  = " + run()); } catch (Exception e) { Console.WriteLine("  ! " + e.GetType().FullName); }
  }
  ${methods.join('\n')}
  static void Main() {
    Console.OutputEncoding = new System.Text.UTF8Encoding(false);
    ${cases.map((_, i) => `Case${i}();`).join(' ')}
  }
}`;
}
