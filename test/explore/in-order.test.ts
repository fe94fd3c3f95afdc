import { expect, test } from 'vitest';
import type { Job } from '../../src/library/jobs.ts';
import type { Piece, Task } from '../../src/library/tasks.ts';
import { runInOrder, type Threads } from '../../src/node/in-order.ts';

/** Each job has one piece, and the earlier it was started the later that comes. The job called `failing` throws on taking it. */
function setUp(names: string, failing = ''): { log: string[]; jobs: Job[]; threads: Threads } {
  const log: string[] = [];
  const jobs = [...names].map((name) => {
    const accept = (): never[] => {
      if (name === failing) throw new Error(name);
      log.push(name);
      return [];
    };
    return { accept, finish: () => log.push('.') } as unknown as Job;
  });
  const run: Threads['run'] = async (job, use) => {
    for (let turns = jobs.length - jobs.indexOf(job); turns > 0; turns--) await new Promise(setImmediate);
    use({} as Task, {} as Piece);
  };
  return { log, jobs, threads: { width: () => 3, run, stop: async () => log.push('stop') } };
}

test('jobs that end early wait for their turn', async () => {
  const { log, jobs, threads } = setUp('abcde');
  await runInOrder(jobs, threads);
  expect(log.join('')).toBe('a.b.c.d.e.');
});

test('an error ends the series in its turn', async () => {
  const { log, jobs, threads } = setUp('abcde', 'b');
  await expect(runInOrder(jobs, threads)).rejects.toThrow('b');
  expect(log.join('')).toBe('a.stop');
});

test('a job that cannot be made spares those before it', async () => {
  const { log, jobs, threads } = setUp('ab');
  function* series(): Generator<Job> {
    yield* jobs;
    throw new Error('damaged');
  }
  await expect(runInOrder(series(), threads)).rejects.toThrow('damaged');
  expect(log.join('')).toBe('a.b.stop');
});
