/** What the lambda would throw on .NET. Its `name` is the exception's full name, as in `System.OverflowException`. */
export class DotNetException extends Error {
  constructor(fullName: string, message: string) {
    super(message);
    this.name = fullName;
  }
}

/** The lambda is valid C#, but uses something that has no JavaScript implementation. */
export class UnsupportedError extends Error {
  /** As in `System.IO.File.Delete(string)`. */
  readonly member: string;

  constructor(member: string) {
    super(`${member} has no JavaScript implementation`);
    this.name = 'UnsupportedError';
    this.member = member;
  }
}

/** `kind` is the exception's name without `System.` and `Exception`. */
export function raise(kind: string, message: string): never {
  throw new DotNetException(`System.${kind}Exception`, message);
}

export function overflow(): never {
  return raise('Overflow', 'Arithmetic operation resulted in an overflow.');
}

export function divideByZero(): never {
  return raise('DivideByZero', 'Attempted to divide by zero.');
}

export function nullReference(): never {
  return raise('NullReference', 'Object reference not set to an instance of an object.');
}

export function noValue(): never {
  return raise('InvalidOperation', 'Nullable object must have a value.');
}

export function nullArgument(name: string): never {
  return raise('ArgumentNull', `Value cannot be null. (Parameter '${name}')`);
}

export function outOfRange(name: string): never {
  return raise('ArgumentOutOfRange', `Specified argument was out of the range of valid values. (Parameter '${name}')`);
}

export function outOfBounds(): never {
  return raise('IndexOutOfRange', 'Index was outside the bounds of the array.');
}

export function badFormat(text: string): never {
  return raise('Format', `The input string '${text}' was not in a correct format.`);
}

export function within(value: number, least: number, most: number, name: string): number {
  return value >= least && value <= most ? value : outOfRange(name);
}

/** Checks that `count` items from `start` lie within `length`, and gives where they end. */
export function endOf(start: number, count: number, length: number): number {
  return within(start, 0, length, 'startIndex') + within(count, 0, length - start, 'count');
}
