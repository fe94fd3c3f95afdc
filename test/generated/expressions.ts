import type { Random } from './random.ts';

export const INTEGERS = ['int', 'int', 'int', 'uint', 'long', 'ulong', 'short', 'byte', 'sbyte', 'char'];
export const NUMBERS = [...INTEGERS, 'double', 'float', 'decimal'];
export const TYPES = [...NUMBERS, 'bool', 'bool', 'Mode', 'int?', 'string', 'Node', 'Pair', 'Pair?', 'object'];
const WIDE = ['int', 'uint', 'long', 'ulong', 'double', 'float', 'decimal'];

const LITERALS: Record<string, string[]> = {
  int: ['1', '2', '7', '-3', '255', '100000', 'int.MaxValue'],
  uint: ['1u', '9u', '4000000000u'],
  long: ['1L', '-5L', '5000000000L', 'long.MinValue'],
  ulong: ['1UL', '6UL', 'ulong.MaxValue'],
  short: ['(short)3', '(short)-300'],
  byte: ['(byte)1', '(byte)200'],
  sbyte: ['(sbyte)5', '(sbyte)-100'],
  char: ["'a'", "'0'", "'\\uffff'"],
  double: ['0.5', '-2.0', '1e300', 'double.NaN'],
  float: ['0.1f', '3f', 'float.NaN'],
  decimal: ['1m', '2.50m', '-7m'],
  bool: ['true', 'false'],
  Mode: ['Mode.A', 'Mode.B | Mode.C', '(Mode)0'],
  'int?': ['(int?)null', '(int?)4'],
  string: ['"s"', '"key"', '(string)null'],
  Node: ['(Node)null', 'new Node()'],
  Pair: ['default(Pair)', 'new Pair(1, 2)'],
  'Pair?': ['(Pair?)null', '(Pair?)new Pair(0, 3)', '(Pair?)default(Pair)'],
  object: ['(object)null', '(object)3', '(object)"o"'],
};

export interface Variable {
  readonly name: string;
  readonly type: string;
  readonly isReadOnly?: boolean;
}

export function fieldOf(type: string): string {
  return `${type.replace('?', 'Maybe').toLowerCase()}Field`;
}

export function fieldDeclarations(): string {
  return [...new Set(TYPES)].map((type) => `public static ${type} ${fieldOf(type)};`).join('\n');
}

export function fieldResets(): string {
  return [...new Set(TYPES)].map((type) => `${fieldOf(type)} = ${LITERALS[type][1]};`).join('\n');
}

/** Writes well-typed expressions, full of effects whose order shows. No operator gets only constants, which could fail to compile. */
export class Expressions {
  readonly random: Random;
  variables: Variable[] = [];
  canAwait = false;
  awaitsOften = false;
  private names = 0;

  constructor(random: Random) {
    this.random = random;
  }

  freshName(): string {
    return `v${this.names++}`;
  }

  /** Runs `make` with more variables in scope. */
  scoped(added: readonly Variable[], make: () => string): string {
    const outer = this.variables;
    this.variables = [...outer, ...added];
    const text = make();
    this.variables = outer;
    return text;
  }

  withoutAwait(make: () => string): string {
    const { canAwait } = this;
    this.canAwait = false;
    const text = make();
    this.canAwait = canAwait;
    return text;
  }

  literal(type: string): string {
    return `(${this.random.pick(LITERALS[type])})`;
  }

  place(type: string, depth: number): string {
    const { random } = this;
    const own = this.variables.filter((variable) => variable.type === type && !variable.isReadOnly);
    if (own.length > 0 && !random.oneIn(3)) return random.pick(own).name;
    if (type !== 'int' || depth <= 0) return fieldOf(type);
    return random.choose(
      () => `items[${this.of('int', depth - 1)} & 3]`,
      () => `Some(${this.of('Node', depth - 1)}).${random.pick(['Count', 'Size', 'Point.X', '[1]'])}`.replace('.[', '['),
      () => `${this.place('Pair', 0)}.Y`,
      () => `Slot(${this.of('int', depth - 1)})`,
    );
  }

  /** May be a constant. */
  any(type: string, depth: number): string {
    return this.random.oneIn(4) ? this.literal(type) : this.of(type, depth);
  }

  of(type: string, depth: number): string {
    const { random } = this;
    if (depth <= 0 || random.oneIn(6)) {
      const own = this.variables.filter((variable) => variable.type === type);
      return own.length > 0 && !random.oneIn(4) ? random.pick(own).name : fieldOf(type);
    }
    const next = depth - 1;
    if (this.canAwait && this.awaitsOften && random.oneIn(5)) return `(await ${random.pick(['Later', 'Soon'])}(${this.any(type, next)}))`;
    if (!random.oneIn(3)) return `(${NUMBERS.includes(type) ? this.number(type, next) : this.other(type, next)})`;
    return random.choose(
      () => `Log(${this.any(type, next)})`,
      () => (this.canAwait ? `(await Later(${this.any(type, next)}))` : `Log(${this.of(type, next)})`),
      () => `(${this.of('bool', next)} ? ${this.any(type, next)} : ${this.any(type, next)})`,
      () => `(${this.assignment(type, next)})`,
      () => `Call(() => ${this.withoutAwait(() => this.any(type, next))})`,
      () =>
        `(${this.of('int', next)} switch { 0 => ${this.any(type, next)}, 1 or 2 => ${this.any(type, 0)}, > 6 => ${this.any(type, 0)}, _ => ${this.of(type, next)} })`,
    );
  }

  assignment(type: string, depth: number): string {
    const { random } = this;
    const place = this.withoutAwait(() => this.place(type, depth));
    const value = (): string => (place.startsWith('Slot') ? this.withoutAwait(() => this.any(type, depth)) : this.any(type, depth));
    if (random.oneIn(2)) return `${place} = ${value()}`;
    if (NUMBERS.includes(type))
      return random.choose(
        () => `${place}${random.pick(['++', '--'])}`,
        () => `++${place}`,
        () => `${place} ${random.pick(['+', '-', '*'])}= ${value()}`,
      );
    return `${place} ${type === 'bool' || type === 'Mode' ? random.pick(['|', '&', '^']) : type === 'Pair' ? '+' : '??'}= ${value()}`;
  }

  private number(type: string, depth: number): string {
    const { random } = this;
    const narrowed = (text: string): string => (WIDE.includes(type) ? text : `(${type})(${text})`);
    const operation = (operators: string[]): string =>
      narrowed(`${this.of(type, depth)} ${random.pick(operators)} ${this.any(type, depth)}`);
    const conversion = (): string => `(${type})${this.of(random.pick(NUMBERS), depth)}`;
    const makers = [
      () => operation(['+', '-', '*']),
      () => operation(['+', '/', '%']),
      conversion,
      conversion,
      () => `checked(${random.oneIn(2) ? conversion() : narrowed(`${this.of(type, 0)} * ${this.of(type, 0)}`)})`,
    ];
    if (type !== 'ulong' && type !== 'uint') makers.push(() => narrowed(`-${this.of(type, depth)}`));
    if (INTEGERS.includes(type)) {
      makers.push(
        () => operation(['&', '|', '^']),
        () => narrowed(`~${this.of(type, depth)}`),
        () => narrowed(`${this.of(type, depth)} ${random.pick(['<<', '>>', '>>>'])} ${this.any('int', depth)}`),
      );
    }
    if (type === 'int') {
      makers.push(
        () => `${this.of('int?', depth)} ?? ${this.any('int', depth)}`,
        () => `${this.of('Node', depth)}?.Count ?? ${this.any('int', 0)}`,
        () => `${this.of('Pair', depth)}.Step()`,
        () => `Which(${this.any(random.pick(TYPES), depth)})`,
        () => `Sum(${this.any('int', depth)}, ${this.any('int', depth)})`,
        () => `Order(second: ${this.any('int', depth)}, first: ${this.any('int', depth)})`,
        () => this.withoutAwait(() => this.place('int', depth + 1)),
      );
    }
    return random.choose(...makers);
  }

  private other(type: string, depth: number): string {
    const { random } = this;
    const both = (operators: string[], of = type): string => `${this.of(of, depth)} ${random.pick(operators)} ${this.any(of, depth)}`;
    switch (type) {
      case 'bool':
        return random.choose(
          () => both(['<', '<=', '>', '>=', '==', '!='], random.pick([...NUMBERS, 'int?', 'Mode'])),
          () => both(['<', '>=', '=='], random.pick(['int', 'double'])),
          () => `${this.of(type, depth)} ${random.pick(['&&', '||', '&&', '||', '&', '|', '^', '=='])} ${this.of(type, depth)}`,
          () => `!${this.of(type, depth)}`,
          () =>
            `${this.of('Pair?', depth)} ${random.pick(['==', '!='])} ${random.oneIn(4) ? 'null' : this.any(random.pick(['Pair', 'Pair?']), depth)}`,
          () => both(['==', '!='], random.pick(['string', 'Node', 'object'])),
          () => `${this.of('object', depth)} is ${random.pick(['int', 'string', 'not null', 'Node { Count: > 1 }', '3 or "o"'])}`,
          () => `${this.of('int', depth)} is ${random.pick(['> 0 and < 9', '1 or 2 or 7', 'not 0'])}`,
        );
      case 'Mode':
        return random.choose(
          () => both(['|', '&', '^']),
          () => `~${this.of(type, depth)}`,
          () => `(Mode)${this.of(random.pick(INTEGERS), depth)}`,
        );
      case 'int?':
        return random.choose(
          () => both(['+', '*', '??']),
          () => `(int?)${this.of('int', depth)}`,
          () => `${this.of('Node', depth)}?.Next?.Size`,
          () => `${this.of('Pair?', depth)}?.${random.pick(['X', 'Step()'])}`,
          () => `${this.of('object', depth)} as int?`,
        );
      case 'Pair?':
        return random.choose(
          () => both(['+', '??']),
          () => `(Pair?)${this.of('Pair', depth)}`,
          () => `${this.of('Node', depth)}?.Point`,
          () => `${this.of('object', depth)} as Pair?`,
        );
      case 'string':
        return random.choose(
          () => both(['+', '??']),
          () => `${this.of(type, depth)} + ${this.of(random.pick(['int', 'char', 'object', 'Mode']), depth)}`,
          () => `$"<{${this.of(random.pick(TYPES), depth)}}|{${this.of('int', depth)},3}>"`,
          () => `${this.of('object', depth)}?.ToString()`,
        );
      case 'Node':
        return random.choose(
          () => both(['??']),
          () => `new Node { Count = ${this.any('int', depth)}, Next = ${this.any(type, depth)} }`,
          () => `${this.of(type, depth)}?.Next`,
        );
      case 'Pair':
        return random.choose(
          () => both(['+']),
          () => `${this.of('Pair?', depth)}${random.pick(['.GetValueOrDefault()', ' ?? default(Pair)', ' ?? pairField'])}`,
          () => `new Pair(${this.any('int', depth)}, ${this.any('int', depth)})`,
          () => `${this.of(type, depth)} with { X = ${this.any('int', depth)} }`,
        );
      default:
        return `(object)${this.of(random.pick(TYPES), depth)}`;
    }
  }
}
