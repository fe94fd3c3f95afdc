import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Layout } from '../../src/emit/units.ts';
import { Agenda, NONE_LEFT, NOT_YET, plan, Schedule } from '../../src/node/schedule.ts';

const tasksOf = (weights: number[]) => weights.map((weight) => ({ work: { kind: 'il-header' } as const, path: '', weight }));

function takeAll(schedule: Schedule): number[] {
  const taken = [];
  for (let task = schedule.take(); task >= 0; task = schedule.take()) taken.push(task);
  return taken;
}

test('files are taken largest first', () => {
  expect(takeAll(new Schedule(plan(tasksOf([1, 900, 2, 30]), false), 1))).toEqual([1, 3, 2, 0]);
});

test('a thread that works alone keeps to the order', () => {
  expect(takeAll(new Schedule(plan(tasksOf([1, 900, 2, 30]), true, true), 1))).toEqual([0, 1, 2, 3]);
});

test('small types are taken together, but not with a large type or other work', () => {
  const work = { kind: 'types', tokens: [0x02000002], layout: Layout.File } as const;
  const types = (...weights: number[]) => weights.map((weight) => ({ work, path: '', weight }));
  const tasks = [...types(1, 2, 900, 3, 4), ...tasksOf([1, 1]), ...types(5)];
  const schedule = new Schedule(plan(tasks, true, true), 1);
  const groups = [];
  for (let task = schedule.take(); task >= 0; task = schedule.take()) groups.push(schedule.takeGroup(task, tasks));
  expect(groups).toEqual([[0, 1], [2], [3, 4], [5], [6], [7]]);
});

test('a stream keeps its order but for large tasks, and waits for its reader', () => {
  const schedule = new Schedule(plan(tasksOf([...new Array(2000).fill(1), 500]), true), 1);
  const taken = takeAll(schedule);
  expect(taken.slice(0, 3)).toEqual([2000, 0, 1]);
  expect(taken.length).toBeLessThan(1000);
  expect(schedule.take()).toBe(NOT_YET);
  schedule.markRead(2000);
  expect(taken.length + takeAll(schedule).length).toBe(2001);
  expect(schedule.take()).toBe(NONE_LEFT);
});

test('threads take each task once, and the next to be read can always be taken', () => {
  const weights = fc.array(fc.integer({ min: 1, max: 5000 }), { maxLength: 1500, size: 'max' });
  const property = fc.property(weights, fc.boolean(), (all, isStream) => {
    const shared = plan(tasksOf(all), isStream);
    const threads = [new Schedule(shared, 1), new Schedule(shared, 2)];
    const taken = [];
    for (let next = 0; next < all.length; next++) {
      taken.push(...takeAll(threads[next % 2]));
      expect(threads[0].ownerOf(next)).not.toBe(0);
      threads[0].markRead(next + 1);
    }
    expect(taken.sort((a, b) => a - b)).toEqual(all.map((_, i) => i));
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test('each thread claims a job of its own, and helps with the oldest once all are claimed', () => {
  const shared = [0, 1, 2].map(() => plan(tasksOf([1, 1]), false));
  const [first, second] = [1, 2].map((thread) => {
    const agenda = new Agenda<{ number: number; schedule: Schedule }>();
    for (const [number, job] of shared.entries()) agenda.add({ number, schedule: new Schedule(job, thread) });
    return agenda;
  });
  expect([first.current()?.number, second.current()?.number, first.current()?.number]).toEqual([0, 1, 0]);
  second.current()?.schedule.abandon();
  expect(second.current()?.number).toBe(2);
  second.current()?.schedule.abandon();
  expect(second.current()?.number).toBe(0);
  first.current()?.schedule.abandon();
  expect([first.current(), second.current()]).toEqual([undefined, undefined]);
});
