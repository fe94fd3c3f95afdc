import { createHash } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import type { Codecs } from '../library/pdb-job.ts';

export const CODECS: Codecs = {
  sha256: (bytes) => createHash('sha256').update(bytes).digest(),
  deflate: (bytes) => deflateRawSync(bytes, { level: 4 }),
};
