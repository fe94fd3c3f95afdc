import { Zip, ZipDeflate } from 'fflate/browser';
import type { Engine } from '../../library/engine.ts';
import { ProjectJob } from '../../library/project-job.ts';
import type { OutputPart, Report } from '../../library/tasks.ts';
import type { Progress } from '../rpc.ts';

export interface ZippedProject extends Report {
  readonly zip: Blob;
}

export function zippedProject(engine: Engine, onProgress: Progress): ZippedProject {
  // The zip must build by itself, and the page holds only the files that the user gave it.
  const job = new ProjectJob(engine, { copyOf: ({ image }) => image.bytes, surroundings: { share: 'all' } });
  const chunks: BlobPart[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk as Uint8Array<ArrayBuffer>);
  });
  const add = ({ path, content }: OutputPart): void => {
    const entry = new ZipDeflate(path, { level: 3 });
    zip.add(entry);
    entry.push(typeof content === 'string' ? new TextEncoder().encode(content) : content, true);
  };
  const total = job.tasks.reduce((sum, { weight }) => sum + weight, 0);
  let done = 0;
  for (const task of job.tasks) {
    job.accept(task, engine.run(task.work)).forEach(add);
    done += task.weight;
    onProgress(done / total);
  }
  job.finish().forEach(add);
  zip.end();
  return { zip: new Blob(chunks, { type: 'application/zip' }), ...job.report };
}
