import { message, text, thinking } from '../../examples/scripted-api.js';
import { scratch } from './files.js';
import { node, thinkspan } from './processes.js';
import { startApi, startReceiver } from './servers.js';

export const encryptedAnswer = () => message([thinking(), text('Done.')]);

/** Runs an app to its end between a scripted API and a receiver, with a journal of its own. */
export async function runApp(cwd, args, { script = encryptedAnswer, env = {}, runtime = node } = {}) {
  const [api, receiver] = await Promise.all([startApi(script), startReceiver()]);
  const settings = {
    ANTHROPIC_BASE_URL: api.url,
    OPENAI_BASE_URL: `${api.url}/v1`,
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    THINKSPAN_HOME: scratch(),
  };
  const result = await runtime(args, { cwd, env: { ...settings, ...env } });
  return { ...result, spans: receiver.spans, requests: receiver.requests, home: settings.THINKSPAN_HOME };
}

/** The findings of `audit --journal` for an app's run. */
export async function auditJournal({ home }) {
  const { stdout } = await thinkspan(['audit', '--journal', '--format', 'json'], {
    env: { THINKSPAN_HOME: home },
  });
  return JSON.parse(stdout);
}
