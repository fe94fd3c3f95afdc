import { SingleBar } from 'cli-progress';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { stderr } from './terminal.ts';

const STEPS = 1000;

/** Shows a bar on the terminal while `work` runs, and leaves nothing behind. */
export async function withProgressBar<T>(label: string, work: (onProgress: (fraction: number) => void) => Promise<T>): Promise<T> {
  const bar = new SingleBar({
    stream: stderr.stream,
    format: '{bar} {percentage}% {label}',
    barCompleteChar: '\u2588',
    barIncompleteChar: '\u2591',
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(STEPS, 0, { label: escapeInvisible(label) });
  try {
    return await work((fraction) => bar.update(Math.floor(fraction * STEPS)));
  } finally {
    bar.stop();
  }
}
