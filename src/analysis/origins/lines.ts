/** Turns positions in a text into lines and columns, which count from 1. */
export class Lines {
  private readonly starts = [0];

  constructor(text: string) {
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) this.starts.push(end + 1);
  }

  lineAt(position: number): number {
    return countWhile(this.starts, (start) => start <= position);
  }

  columnAt(position: number): number {
    return position - this.starts[this.lineAt(position) - 1] + 1;
  }
}

/** How many items pass the test, in a list where those come first. */
export function countWhile<T>(items: readonly T[], test: (item: T) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
