import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { encryptedAnswer } from './apps.js';
import { scratch } from './files.js';
import { createApp, start, thinkspan } from './processes.js';
import { startApi, startReceiver } from './servers.js';

const PRELUDE = `
  import 'thinkspan/register';
  import { writeSync } from 'node:fs';
  import { setTimeout as sleep } from 'node:timers/promises';
  import { trace } from '@opentelemetry/api';
  const end = (count, attributes) => {
    for (let index = 0; index < count; index++) trace.getTracer('app').startSpan('span', { attributes }).end();
  };
  const stayAlive = () => { writeSync(1, 'ready\\n'); setInterval(() => {}, 1000); };`;

/** A receiver, a journal, and a way to run apps between them. In an app, `end(n)` ends n spans. */
export async function setUpJournal() {
  const [api, receiver] = await Promise.all([startApi(encryptedAnswer), startReceiver()]);
  const env = {
    ANTHROPIC_BASE_URL: api.url,
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    THINKSPAN_HOME: scratch(),
  };
  const root = join(env.THINKSPAN_HOME, 'journal/v1');
  const startApp = (code, more = {}, flags = []) =>
    start(process.execPath, [...flags, 'app.mjs'], {
      cwd: createApp({ 'app.mjs': PRELUDE + code }),
      env: { ...env, ...more },
    });
  const command = (args, more) => thinkspan(args, { env: { ...env, ...more } });
  return {
    receiver,
    env,
    root,
    startApp,
    command,
    runApp: (...args) => startApp(...args).done,
    flush: (more) => command(['flush'], more),
    arrived: () => new Set(receiver.spans.map(({ spanId }) => spanId)).size,
    files: (pattern = /\.jsonl$/) =>
      readdirSync(root, { recursive: true })
        .filter((name) => pattern.test(name))
        .sort()
        .map((name) => join(root, name)),
  };
}

export const DOWN = (response) => response.destroy();

/** The arguments of the first command that a message ends with. */
export const printedCommand = (message) => /npx thinkspan (.*)/.exec(message)[1].split(' ');
