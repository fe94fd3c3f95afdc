export const log: unknown[] = [];
const limit = 10;

let tickets = 0;

export function ticket(): number {
  return ++tickets;
}

export function noted<T>(value: T): T {
  log.push(value);
  return value;
}

export function swapped(a: number, b: number): number {
  return b * 10 + a + a;
}

export function ignoring(_: number): number {
  return 1;
}

export function either(first: boolean, value: number): number {
  if (first) return 0;
  return value;
}

export function clamped(value: number): number {
  return Math.min(value, limit);
}

export function padded(text: string, width = limit): string {
  return text.padStart(width, '.');
}

export function halved(value: number): number {
  value >>= 1;
  return value;
}

export function boxed(value: number): { value: number } {
  return { value };
}

export function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}

export function nested(value: number): number {
  if (value > 0) {
    const inner = value + 1;
    log.push(inner);
  } else log.push('none');
  const inner = -value;
  return inner;
}

export class Counter {
  count = 0;
  action = function (this: Counter): number {
    return this.count;
  };

  get next(): number {
    return ++this.count;
  }

  get unbound(): (this: Counter) => number {
    return this.action;
  }

  add(step: number): this {
    this.count += step;
    return this;
  }

  name(): string {
    return 'counter';
  }
}

export class Clock extends Counter {
  override name(): string {
    return `clock and ${super.name()}`;
  }
}
