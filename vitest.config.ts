import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// The timeouts only end a test that hangs. Nothing here asserts on speed.
const shared = { setupFiles: ['test/support/isolate.ts'], testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // Most tests wait for a child process or a timer, so more of them can run than there are cores.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    projects: [
      { test: { ...shared, name: 'unit', include: ['test/*.test.ts', 'packages/*/test/*.test.ts'] } },
      {
        test: {
          ...shared,
          name: 'stack',
          include: ['test/stack/*.test.ts'],
          globalSetup: 'test/stack/prepare.ts',
          testTimeout: 300_000,
        },
      },
    ],
  },
});
