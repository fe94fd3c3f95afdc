import { defineConfig } from 'vitest/config';

const MOCKING = ['test/node/platforms.test.ts', 'test/node/references.test.ts', 'test/web/hits.test.ts'];

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxConcurrency: 3,
    maxWorkers: '100%',
    // The tests start hundreds of short processes, for which reading certificates and profiling for the JIT are wasted time.
    env: { NODE_EXTRA_CA_CERTS: '', DOTNET_TieredPGO: '0' },
    // Loading the engine takes seconds, so test files share it. Those that replace a module or the environment need an engine of their own.
    projects: [
      { extends: true, test: { name: 'shared', include: ['test/**/*.test.ts'], exclude: MOCKING, isolate: false } },
      { extends: true, test: { name: 'isolated', include: MOCKING } },
    ],
  },
});
