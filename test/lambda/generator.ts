// Seeded lambdas. Each is built for a type, so most are valid; one in six gets a single deliberate mistake.

import { Random } from '../generated/random.ts';
import type { Case } from './compare.ts';

const words = (text: string): string[] => text.split(/\s*¦\s*/);

const VALUES: Readonly<Record<string, readonly string[]>> = {
  int: words('0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ -5 ¦ 42 ¦ 0x1F ¦ 1_000 ¦ 100000 ¦ int.MaxValue ¦ -2147483648'),
  long: words('0L ¦ 3L ¦ -9L ¦ 9007199254740993L ¦ 5000000000 ¦ long.MinValue'),
  uint: words('0u ¦ 5u ¦ 4000000000 ¦ 0b101u'),
  ulong: words('1UL ¦ 12ul ¦ ulong.MaxValue'),
  byte: words('(byte)0 ¦ (byte)7 ¦ byte.MaxValue'),
  short: words('(short)-3 ¦ (short)300'),
  double: words('0.0 ¦ 1.5 ¦ -2.25 ¦ .1 ¦ 1e20 ¦ 3d ¦ Math.PI ¦ double.NaN'),
  float: words('1f ¦ 0.1f ¦ -2.5F ¦ 1e10f'),
  decimal: words('0m ¦ 1.10m ¦ -2.5m ¦ 100m ¦ 0.001m ¦ decimal.MaxValue'),
  bool: words('true ¦ false'),
  char: words("'a' ¦ 'Z' ¦ '7' ¦ ' ' ¦ '\\u00e9'"),
  string: words('"" ¦ "Oslo" ¦ "a,b" ¦ " x " ¦ "12" ¦ @"c:\\d" ¦ "q\\"t" ¦ (string)null ¦ nameof(Math.PI)'),
  object: words('(object)1 ¦ (object)"s" ¦ (object)2.5 ¦ (object)null'),
  DayOfWeek: words('DayOfWeek.Monday ¦ DayOfWeek.Sunday ¦ DayOfWeek.Friday ¦ (DayOfWeek)9'),
  DateTime: words('new DateTime(2024, 2, 29) ¦ new DateTime(1999, 12, 31, 23, 59, 58) ¦ default(DateTime)'),
  TimeSpan: words('new TimeSpan(1, 30, 0) ¦ TimeSpan.Zero ¦ TimeSpan.FromDays(2.5)'),
  'int?': words('(int?)4 ¦ (int?)null ¦ default(int?) ¦ (int?)0'),
  'long?': words('(long?)8 ¦ (long?)null'),
  'double?': words('(double?)0.5 ¦ (double?)null'),
  'decimal?': words('(decimal?)2.50m ¦ (decimal?)null'),
  'bool?': words('(bool?)true ¦ (bool?)false ¦ (bool?)null'),
  'DayOfWeek?': words('(DayOfWeek?)DayOfWeek.Monday ¦ (DayOfWeek?)null'),
  'int[]': words('new[] { 3, 1, 2, 3 } ¦ new int[0] ¦ new int[] { -4, 10 }'),
  'List<string>': words('new List<string> { "bb", "c", "aa" } ¦ new List<string>()'),
  'IEnumerable<int>': words('Enumerable.Range(1, 4) ¦ Enumerable.Repeat(2, 2)'),
  'Dictionary<string, int>': words('new Dictionary<string, int> { { "Oslo", 1 }, { "", 2 } }'),
};

const TYPES = Object.keys(VALUES);
const RESULT_TYPES = TYPES.slice(0, TYPES.indexOf('int[]'));
const NUMBERS = TYPES.slice(0, TYPES.indexOf('bool'));
const DECLARATIONS = ['int k = 2', 'string m = "abc"', 'decimal rate = 0.25m', 'int? none = null', 'int[] ks = { 5, 6 }'];

const arithmetic = (type: string, others: string): string =>
  `(«${type}» «+|-|*|/|%» «${others}») ¦ («${others}» «+|-|*» «${type}») ¦ (${type})«number»`;
const bits = (type: string): string =>
  `(«${type}» «&|^|OR» «${type}») ¦ («${type}» «<<|>>» «int») ¦ (~«${type}») ¦ checked(«${type}» «+|-|*» «${type}») ¦ checked((${type})«number») ¦ unchecked((${type})«number»)`;

/** `«type»` is an expression of that type, `«a|b»` a choice of types or tokens, and `«x:T>U»` a lambda from T to U. */
const FORMS: Readonly<Record<string, readonly string[]>> = {
  int: words(`${arithmetic('int', 'int|int|byte|short|char')} ¦ ${bits('int')} ¦ (- «int|short») ¦ (+ «byte») ¦ «string».Length ¦ «int[]».Length ¦ «int[]»[«int|long|byte»]
    ¦ («int?» ?? «int|short») ¦ «int?».Value ¦ «int?».GetValueOrDefault() ¦ Math.«Max|Min»(«int», «int|byte») ¦ Math.Abs(«int») ¦ «string».IndexOf(«char») ¦ int.Parse(«string»)
    ¦ «IEnumerable<int>|int[]».«Sum|Count|Max|First|LastOrDefault»() ¦ «int[]».Count(«x:int>bool») ¦ «List<string>».Sum(«x:string>int») ¦ «List<string>».Count ¦ (int)«DayOfWeek|object|int?|char»
    ¦ «DateTime».«Year|Day|Hour» ¦ «TimeSpan».Days ¦ («DayOfWeek» - «DayOfWeek») ¦ «Dictionary<string, int>»[«string»] ¦ Convert.ToInt32(«double|bool|string|decimal») ¦ new { A = «int», B = «string» }.A
    ¦ «int[]».Aggregate(«int», (p, q) => p * 2 + q) ¦ ((Func<int, int>)(«x:int>int»))(«int») ¦ «int».CompareTo(«int») ¦ sizeof(long)`),
  long: words(
    `${arithmetic('long', 'long|int|uint')} ¦ ${bits('long')} ¦ (- «long|uint») ¦ Math.Max(«int», «long») ¦ «TimeSpan|DateTime».Ticks ¦ «int[]».Sum(«x:int>long») ¦ («long?» ?? «int|long») ¦ («int?» ?? «long»)`,
  ),
  uint: words(`${arithmetic('uint', 'uint|byte')} ¦ ${bits('uint')}`),
  ulong: words(`${arithmetic('ulong', 'ulong|uint')} ¦ ${bits('ulong')}`),
  byte: words('(byte)«int|long|char» ¦ checked((byte)«int»)'),
  short: words('(short)«int|uint» ¦ unchecked((short)«long»)'),
  double: words(
    `${arithmetic('double', 'double|int|long|float')} ¦ (- «double») ¦ Math.«Sqrt|Floor|Round|Abs»(«double») ¦ «int[]».Average() ¦ «TimeSpan».TotalHours ¦ («double?» ?? «int|double»)`,
  ),
  float: words(`${arithmetic('float', 'float|int|byte')} ¦ (- «float»)`),
  decimal: words(
    `${arithmetic('decimal', 'decimal|int|long')} ¦ (- «decimal») ¦ Math.Round(«decimal», 1) ¦ «int[]».Sum(«x:int>decimal») ¦ («decimal?» ?? «int|decimal») ¦ (decimal)«int?|decimal?»`,
  ),
  bool: words(`(«int|long|double|int?|char|byte» «<|<=|>|>=|==|!=» «int|long|float|long?|uint») ¦ («decimal|decimal?» «<|==|>=» «decimal|int|int?») ¦ («bool» «&&|OROR|&|OR|^|==» «bool») ¦ (!«bool»)
    ¦ («string» «==|!=» «string») ¦ («string|int?|object|int[]|DayOfWeek?|decimal?» «==|!=» null) ¦ («DayOfWeek|DayOfWeek?» «==|!=|<» «DayOfWeek|DayOfWeek?») ¦ («DateTime» «<|==» «DateTime») ¦ («bool?» == «bool»)
    ¦ «string».«Contains|Equals»(«string») ¦ «string».StartsWith(«char») ¦ string.IsNullOrEmpty(«string») ¦ char.«IsDigit|IsUpper»(«char») ¦ («object» is «=int|=string|=double») ¦ «int?».HasValue
    ¦ «int[]|IEnumerable<int>».«Any|All»(«x:int>bool») ¦ «int[]|IEnumerable<int>».Contains(«int») ¦ «List<string>».Contains(«string») ¦ «Dictionary<string, int>».ContainsKey(«string») ¦ «int».Equals(«int|object») ¦ («char» == «char»)`),
  char: words('(char)«byte|char» ¦ «string»[«int»] ¦ char.ToUpper(«char»)'),
  string:
    words(`(«string» + «string|int|char|double|bool|object|int?|DayOfWeek|decimal») ¦ («int|char» + «string») ¦ («string» ?? «string») ¦ «int|long|double|decimal|bool|DayOfWeek|int?|char|TimeSpan».ToString()
    ¦ $"{«int|string|double|bool|int?»}" ¦ $"{{{«int|string»,4}}}:{«double|decimal»:F2}" ¦ $"{«int»}{«string»}{«char»}{«long»,-3:D2}" ¦ «string».«ToUpper|Trim|ToLowerInvariant»() ¦ «string».Substring(«int»)
    ¦ string.Join("-", «IEnumerable<int>|List<string>|int[]») ¦ («object» as string) ¦ (string)«object» ¦ «List<string>»[«int»] ¦ «List<string>».OrderBy(«x:string>int»).First() ¦ «DateTime».ToString("yyyy-MM-dd")
    ¦ «string».Split(',')[0] ¦ new string(«char», 2) ¦ string.Concat(«int[]».Select(«x:int>string»)) ¦ new { N = «int», S = «string» }.ToString()`),
  object: words('(object)«int|string|double|DayOfWeek|int?|char» ¦ («object» ?? «int|string»)'),
  DayOfWeek: words(
    '«DateTime».DayOfWeek ¦ (DayOfWeek)«int|byte» ¦ («DayOfWeek» «+|-» «int») ¦ («DayOfWeek» «&|OR» «DayOfWeek») ¦ («DayOfWeek?» ?? «DayOfWeek») ¦ (~«DayOfWeek»)',
  ),
  DateTime: words('«DateTime».«AddDays|AddHours»(«byte|short») ¦ («DateTime» «+|-» «TimeSpan») ¦ «DateTime».Date'),
  TimeSpan: words('(«DateTime» - «DateTime») ¦ («TimeSpan» + «TimeSpan») ¦ (- «TimeSpan») ¦ TimeSpan.FromMinutes(«short»)'),
  'int?': words(
    '(«int?» «+|-|*|/|&» «int|int?|byte») ¦ (- «int?») ¦ (int?)«int|long|long?|double?|DayOfWeek?|decimal?» ¦ («object» as int?) ¦ («bool» ? «int?» : null) ¦ («int?» ?? «int?») ¦ checked(«int?» * «int»)',
  ),
  'long?': words('(«long?» «+|*» «int|int?|long») ¦ («int?» + «long») ¦ (long?)«int|int?|decimal»'),
  'double?': words('(«double?» «+|/» «int|int?|double») ¦ («int?» * «double») ¦ (double?)«decimal?|float»'),
  'decimal?': words('(«decimal?» «+|*» «int|int?|decimal») ¦ («int?» * «decimal») ¦ (decimal?)«int|double?»'),
  'bool?': words('(«bool?» «&|OR|^» «bool|bool?») ¦ (!«bool?»)'),
  'DayOfWeek?': words('(DayOfWeek?)«DayOfWeek|int?|int» ¦ («DayOfWeek?» + «int»)'),
  'int[]': words('new[] { «int», «int|byte» } ¦ new int[] { «short», «int», } ¦ «IEnumerable<int>».ToArray() ¦ (new int[«byte»])'),
  'List<string>': words('new List<string> { «string», «string» } ¦ «int[]».Select(«x:int>string»).ToList()'),
  'IEnumerable<int>':
    words(`«int[]|IEnumerable<int>».Where(«x:int>bool») ¦ «int[]|IEnumerable<int>».«Select|OrderByDescending»(«x:int>int») ¦ «List<string>».Select(«x:string>int») ¦ «int[]».«Take|Skip»(«int») ¦ «int[]».Distinct()
    ¦ «int[]».GroupBy(«x:int>bool»).Select(g => g.Count()) ¦ «int[]».Concat(«IEnumerable<int>») ¦ «query»`),
  'Dictionary<string, int>': words('new Dictionary<string, int> { { "Oslo", «int» } }'),
};

const MISTAKES = words(
  'missing ¦ «string».Size ¦ Math.Nope(1) ¦ «string»?.Length ¦ («bool» + 1) ¦ Math.Abs() ¦ Math.Abs(«string») ¦ (int)«string» ¦ («int» ?? 1) ¦ «int»[0] ¦ (k = 1) ¦ «other» ¦ «other» ¦ «other» ¦ «other»',
);

class Generator {
  private readonly random: Random;
  private readonly names = DECLARATIONS.map((line) => line.split(' '));
  private untilMistake: number;
  private count = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
    this.untilMistake = this.random.oneIn(6) ? this.random.below(4) : -1;
  }

  case(): Case {
    const { random } = this;
    const types = Array.from({ length: random.below(4) }, () => random.pick(TYPES));
    const names = types.map((type) => this.declare(type));
    const result = random.pick([...RESULT_TYPES, 'int', 'int', 'bool', 'bool', 'bool', 'string', 'string']);
    const isTyped = random.oneIn(4);
    const parameters = names.map((name, i) => (isTyped ? `${types[i]} ${name}` : name)).join(', ');
    const body = this.expression(result, 1 + random.below(3), true);
    return {
      text: `${names.length === 1 && !isTyped ? parameters : `(${parameters})`} => ${body}`,
      type: `Func<${[...types, random.oneIn(8) ? 'object' : result].join(', ')}>`,
      with: DECLARATIONS,
      call: types.map((type) => random.pick(VALUES[type])).join(', '),
    };
  }

  private declare(type: string): string {
    const name = `v${this.count++}`;
    this.names.push([type, name]);
    return name;
  }

  private within(make: () => string): string {
    const { length } = this.names;
    const text = make();
    this.names.length = length;
    return text;
  }

  private expression(type: string, depth: number, isTop = false): string {
    const { random } = this;
    if (this.untilMistake-- === 0) return this.fill(random.pick(MISTAKES), 0);
    if (depth > 0 && (isTop || !random.oneIn(5))) {
      const text = this.fill(
        random.oneIn(10) && type !== 'IEnumerable<int>' ? `(«bool» ? «${type}» : «${type}»)` : random.pick(FORMS[type]),
        depth - 1,
      );
      return text.startsWith('(') && !isTop ? `(${text})`.replace(/^\((\([^()]*\))\)$/, '$1') : text;
    }
    const own = this.names.filter(([declared]) => declared === type);
    if (own.length > 0 && !random.oneIn(4)) return (random.oneIn(2) ? random.pick(own) : own[own.length - 1])[1];
    const value = random.pick(VALUES[type]);
    return /^[-(.]|\]$/.test(value) ? `(${value})` : value;
  }

  private fill(form: string, depth: number): string {
    const { random } = this;
    return form.replace(/«(.*?)»/g, (_, hole: string) => {
      const [, from, to] = /^x:(\w+)>(\w+)$/.exec(hole) ?? [];
      if (from) return this.within(() => `${this.declare(from)} => ${this.expression(to, depth)}`);
      if (hole === 'query') return this.within(() => `(${this.query(depth)})`);
      const choice = random.pick(hole === 'number' ? NUMBERS : hole === 'other' ? TYPES : hole.split('|'));
      return choice in VALUES ? this.expression(choice, depth) : choice.replaceAll('OR', '|').replace(/^=(?=\w)/, '');
    });
  }

  private query(depth: number): string {
    const { random } = this;
    const from = (word: string): string => {
      const source = this.fill('«int[]|IEnumerable<int>»', 0);
      return `${word} ${this.declare('int')} in ${source}`;
    };
    const clauses = [from('from')];
    const first = this.names[this.names.length - 1][1];
    for (let count = random.below(3); count > 0; count--) {
      const made = random.choose(
        () => this.fill('where «bool»', depth),
        () => this.fill('orderby «int» descending, «bool»', depth),
        () => ((value) => `let ${this.declare('int')} = ${value}`)(this.fill('«int»', depth)),
        () => from('from'),
        () => `${from('join')} on ${first} equals ${this.names[this.names.length - 1][1]} % 3`,
      );
      clauses.push(made);
    }
    const group = `g${this.count++}`;
    return [
      ...clauses,
      this.fill(random.oneIn(4) ? `group «int» by «bool» into ${group} select ${group}.Sum()` : 'select «int»', depth),
    ].join(' ');
  }
}

export function generateCases(first: number, count: number): Case[] {
  return Array.from({ length: count }, (_, i) => new Generator(first + i).case());
}
