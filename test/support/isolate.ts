// Runs before every test file, so that no test sees this machine's home, keys or settings.

import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { cleanEnvironment } from '../../examples/clean-environment.js';

const home = mkdtempSync(join(tmpdir(), 'thinkspan-test-'));
// Extra certificates slow the start of every process, and only npm needs them.
const { NODE_EXTRA_CA_CERTS: certificates, ...inherited } = cleanEnvironment(home);
const clean = {
  ...inherited,
  ...(certificates && { CERTIFICATES_FOR_NPM: certificates }),
  // A test that forgets to name its own server fails here, on loopback.
  ANTHROPIC_BASE_URL: 'http://127.0.0.1:1',
  OPENAI_BASE_URL: 'http://127.0.0.1:1',
  OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1',
};
for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
Object.assign(process.env, clean);

// A hook's worker can still be writing.
afterAll(() => rm(home, { recursive: true, force: true, maxRetries: 10 }));
