const NEAR_LINES = 12;

/** Turns positions in a text into lines and columns, which count from 1. */
export class Lines {
  private readonly starts = [0];
  /** The line that was found last. Most questions are about one that is not far below it. */
  private recent = 1;

  constructor(text: string) {
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) this.starts.push(end + 1);
  }

  lineAt(position: number): number {
    const { starts, recent } = this;
    for (let line = recent; line < starts.length && line < recent + NEAR_LINES && starts[line - 1] <= position; line++) {
      if (position >= starts[line]) continue;
      this.recent = line;
      return line;
    }
    this.recent = Math.max(1, this.search(position));
    return this.recent;
  }

  columnAt(position: number, line: number): number {
    return position - this.starts[line - 1] + 1;
  }

  private search(position: number): number {
    return countWhile(this.starts, (start) => start <= position);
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
