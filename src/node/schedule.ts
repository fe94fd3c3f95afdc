import { type Task, wholeTypesOf } from '../library/tasks.ts';

/** How many tasks past the reader's position may be taken, which bounds the finished text held in memory. */
const WINDOW = 400;
/** In a stream, a task goes first if it is at least this share of the whole. */
const LARGE_SHARE = 1 / 64;
/** Types are taken together up to this weight. */
const GROUP_WEIGHT = 100;
const LIMIT = 0;
const IS_CLAIMED = 1;
const FIRST_OWNER = 2;

export const NONE_LEFT = -1;
export const NOT_YET = -2;

/** The part of a schedule that threads share. */
export interface SharedSchedule {
  /** Task numbers, in the order in which they are taken. */
  readonly order: readonly number[];
  /** How far into the order tasks may be taken, whether a thread has claimed the job, and then who has each task: 0 for nobody. */
  readonly state: Int32Array;
  readonly lead: number;
}

/**
 * Files are made largest first. A stream is made in its own order but for the few large tasks, which would hold up its end.
 * A thread that works alone has nobody to hold up.
 */
export function plan(tasks: readonly Task[], isStream: boolean, isAlone = false): SharedSchedule {
  const total = tasks.reduce((sum, task) => sum + task.weight, 0);
  const threshold = isAlone ? Number.POSITIVE_INFINITY : isStream ? total * LARGE_SHARE : 0;
  const numbers = tasks.map((_, i) => i);
  const large = numbers.filter((i) => tasks[i].weight >= threshold).sort((a, b) => tasks[b].weight - tasks[a].weight);
  const state = new Int32Array(new SharedArrayBuffer((FIRST_OWNER + tasks.length) * Int32Array.BYTES_PER_ELEMENT));
  state[LIMIT] = large.length + WINDOW;
  return { order: [...large, ...numbers.filter((i) => tasks[i].weight < threshold)], state, lead: state[LIMIT] };
}

/** One thread's view of a schedule. Threads take tasks for themselves, so that a busy main thread starves none. */
export class Schedule {
  private readonly shared: SharedSchedule;
  private readonly thread: number;
  private position = 0;

  constructor(shared: SharedSchedule, thread: number) {
    this.shared = shared;
    this.thread = thread;
  }

  /** A task's number, `NOT_YET` or `NONE_LEFT`. */
  take(): number {
    const { order, state } = this.shared;
    for (; this.position < order.length; this.position++) {
      if (this.position >= Atomics.load(state, LIMIT)) return NOT_YET;
      const task = order[this.position];
      if (this.tryToTake(task)) return task;
    }
    return NONE_LEFT;
  }

  /** Takes the small types that come next after a small type which has been taken. Returns the numbers of them all. */
  takeGroup(first: number, tasks: readonly Task[]): number[] {
    const weightOf = (task: number): number => (wholeTypesOf(tasks[task].work).length > 0 ? tasks[task].weight : GROUP_WEIGHT);
    const { order, state } = this.shared;
    const group = [first];
    let weight = weightOf(first);
    while (this.hasTasksLeft && this.position < Atomics.load(state, LIMIT)) {
      const task = order[this.position];
      weight += weightOf(task);
      if (weight > GROUP_WEIGHT || !this.tryToTake(task)) break;
      group.push(task);
    }
    return group;
  }

  private tryToTake(task: number): boolean {
    return Atomics.compareExchange(this.shared.state, FIRST_OWNER + task, 0, this.thread) === 0;
  }

  get hasTasksLeft(): boolean {
    const { order } = this.shared;
    while (this.position < order.length && this.ownerOf(order[this.position]) !== 0) this.position++;
    return this.position < order.length;
  }

  /** Returns whether this thread is the first to come to the job. */
  claim(): boolean {
    return Atomics.exchange(this.shared.state, IS_CLAIMED, 1) === 0;
  }

  /** Takes all that is left, so that no other thread does. */
  abandon(): void {
    this.markRead(this.shared.order.length);
    while (this.take() >= 0);
  }

  /** Blocks until the reader has moved on. */
  waitForReader(): void {
    const limit = Atomics.load(this.shared.state, LIMIT);
    if (this.position >= limit) Atomics.wait(this.shared.state, LIMIT, limit);
  }

  markRead(count: number): void {
    Atomics.store(this.shared.state, LIMIT, count + this.shared.lead);
    Atomics.notify(this.shared.state, LIMIT);
  }

  ownerOf(task: number): number {
    return Atomics.load(this.shared.state, FIRST_OWNER + task);
  }
}

/**
 * The jobs that one thread may work on. Each job that it joins costs it a set of symbols, so it keeps to one until that has no task
 * left. Then it claims one that nobody has, or else helps with the oldest.
 */
export class Agenda<Job extends { readonly schedule: Schedule }> {
  private open: Job[] = [];
  private chosen: Job | undefined;

  add(job: Job): void {
    this.open.push(job);
  }

  current(): Job | undefined {
    if (this.chosen?.schedule.hasTasksLeft) return this.chosen;
    this.open = this.open.filter(({ schedule }) => schedule.hasTasksLeft);
    this.chosen = this.open.find(({ schedule }) => schedule.claim()) ?? this.open[0];
    return this.chosen;
  }
}
