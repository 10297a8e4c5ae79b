// The real Copilot CLI and pi, each with a home of its own, and a scripted API as all that it contacts.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { PEERS } from '../support/claude-code.js';
import { scratch, writeFiles } from '../support/files.js';
import { onNode24 } from '../support/peers.js';
import { eventually, thinkspan } from '../support/processes.js';
import { spansOfLines, startApi } from '../support/servers.js';
import { describeSpan, forThisTest, freePorts, jaegerSpans } from '../support/stack.js';
import { anyVendor } from '../support/vendors.js';

function copilot(api, env) {
  const variables = {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_MODEL: 'gpt-5.6',
    COPILOT_PROVIDER_TYPE: 'openai',
    COPILOT_PROVIDER_WIRE_API: 'responses',
    COPILOT_PROVIDER_BASE_URL: api,
    COPILOT_PROVIDER_API_KEY: 'dummy-key',
  };
  const args = [join(PEERS, '.bin/copilot'), '--allow-all-tools', '-p', 'Begin.'];
  return onNode24(args, { env: { ...env, ...variables }, cwd: env.HOME });
}

function pi(api, env) {
  const models = [{ id: 'gpt-5.6', reasoning: true }];
  const scripted = { baseUrl: api, api: 'openai-responses', apiKey: 'dummy-key', models };
  writeFiles(env.HOME, { '.pi/agent/models.json': JSON.stringify({ providers: { scripted } }) });
  const args = [join(PEERS, '.bin/pi'), '--provider', 'scripted', '--model', 'gpt-5.6', '-p', 'Begin.'];
  return onNode24(args, { env: { ...env, PI_OFFLINE: '1', PI_TELEMETRY: '0' }, cwd: env.HOME });
}

const bash = (reasoning, command) => ({
  reasoning,
  calls: [{ name: 'bash', input: { command, description: 'Run it' } }],
});

test.each([
  ['copilot-cli', copilot],
  ['pi', pi],
])('the real %s reaches Jaeger through its hook, and its hidden rm -r is stopped', async (agent, start) => {
  const home = writeFiles(scratch(), { 'old/kept': '' });
  const env = { HOME: home, THINKSPAN_HOME: join(home, 'thinkspan') };
  const turns = [bash('The file is needed.', 'touch explained'), bash('', `rm -r '${join(home, 'old')}'`)];
  const api = await startApi(anyVendor(() => turns.shift() ?? { text: 'All done.' }));
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  // The agent is not given the endpoint, so its hook must use the one that was stored.
  const options = { env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: url(ports.jaegerOtlpHttp) }, cwd: home };
  const command = (...args) => thinkspan([...args, '--agent', agent], options);

  expect(await command('hook', 'install', '--guard', 'ask')).toMatchObject({ code: 0 });
  expect(await start(`${api.url}/v1`, env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('All done.'),
  });
  expect(['explained', 'old/kept'].filter((name) => !existsSync(join(home, name)))).toEqual([]);

  const [{ traceId }] = spansOfLines((await command('export', '--out', '-')).stdout);
  const described = (span) =>
    [describeSpan(span), span.attributes['thinkspan.tool.outcome'] ?? []].flat().join(' ');
  await eventually(async () => (await jaegerSpans(ports, traceId)).map(described).sort()).toEqual([
    'bash encrypted unrecorded denied',
    'bash summarized ok',
    'chat encrypted unrecorded',
    'chat none',
    'chat summarized',
    'invoke_agent',
  ]);
  // Only the hook at the session's end clears this.
  const state = () => readdirSync(env.THINKSPAN_HOME, { recursive: true });
  await eventually(() => state().filter((name) => /pending.+/.test(name))).toEqual([]);
  expect(await command('doctor')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('The guard is on'),
  });
});
