import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { PEERS } from './claude-code.js';
import { ROOT } from './files.js';
import { run } from './processes.js';

/** Most of the peers need Node.js 22. */
export const NODE_24 = join(PEERS, 'node/bin/node');
export const onNode24 = (args, options) => run(NODE_24, args, options);

/** A folder beside the peers, so that an app finds them there and Thinkspan's dependencies in the checkout. */
export function createPeerApp() {
  const app = mkdtempSync(join(PEERS, '../app-'));
  afterAll(() => rmSync(app, { recursive: true }));
  mkdirSync(join(app, 'node_modules/thinkspan'), { recursive: true });
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(app, 'node_modules/thinkspan', name), { recursive: true });
  // Genkit puts OpenTelemetry 1.x among the peers.
  symlinkSync(
    join(ROOT, 'node_modules/@opentelemetry'),
    join(app, 'node_modules/@opentelemetry'),
    'junction',
  );
  return app;
}

export const PYTHON = join(ROOT, '.cache/python/bin/python');
