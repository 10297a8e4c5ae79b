// A real app's tool loop, through the real Collector and Prometheus.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { quickCollectorFile } from '../../scripts/stack/quick-timers.js';
import { CONFIG, startPrometheus, url } from '../../scripts/stack/servers.js';
import { runApp } from '../support/apps.js';
import { scratch, writeFiles } from '../support/files.js';
import { post, traceRequest, turn } from '../support/otlp.js';
import { createPeerApp, onNode24 } from '../support/peers.js';
import { eventually } from '../support/processes.js';
import { forThisTest, promql, startTracing } from '../support/stack.js';
import { anyVendor } from '../support/vendors.js';

const loop = (ask, answerOf) => `import 'thinkspan/register';
  import { ChatOpenAI } from '@langchain/openai';
  import OpenAI from 'openai';
  const model = 'qwen3-32b';
  const ask = async (messages) => ${ask};
  const question = { role: 'user', content: 'Go.' };
  const answer = ${answerOf};
  await ask([question, answer, { role: 'tool', content: 'RESULT', tool_call_id: answer.tool_calls[0].id }]);`;

const app = writeFiles(createPeerApp(), {
  'sdk.mjs': loop(
    `new OpenAI().chat.completions.create({ model, messages, reasoning_effort: 'high' })`,
    '(await ask([question])).choices[0].message',
  ),
  'langchain.mjs': loop('new ChatOpenAI({ model }).invoke(messages)', 'await ask([question])'),
});

test('a drop and a swap each fire their alert, and a healthy loop fires none', async () => {
  const { ports, endpoint } = await startTracing([quickCollectorFile(scratch())]);
  await forThisTest(startPrometheus(ports, scratch(), { quick: true }));
  async function runLoop(service, file, model) {
    const { code, stderr } = await runApp(app, [file], {
      script: anyVendor(({ messages }) => ({
        model,
        reasoning: 'I look it up.',
        ...(messages.length > 1 ? { text: 'Done.' } : { calls: [{ name: 'lookup' }] }),
      })),
      runtime: onNode24,
      env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_SERVICE_NAME: service },
    });
    expect(code, stderr).toBe(0);
  }
  // These come first, so that by the time the others fire they have had their chance.
  await runLoop('healthy', 'sdk.mjs', 'Qwen/Qwen3-32B');
  const cleared = { 'thinkspan.reasoning.carried': 'cleared', 'gen_ai.request.reasoning.level': 'made-up' };
  await post(endpoint, traceRequest([{ ...turn('summarized'), ...cleared }], { service: 'clearing' }));
  await runLoop('dropping', 'langchain.mjs', 'qwen3-32b');
  await runLoop('swapping', 'sdk.mjs', 'qwen3-8b');

  const alerts = async () =>
    (await (await fetch(`${url(ports.prometheus)}/api/v1/alerts`)).json()).data.alerts.sort((left, right) =>
      left.labels.service_name.localeCompare(right.labels.service_name),
    );
  await eventually(alerts).toMatchObject([
    {
      state: 'firing',
      labels: { alertname: 'ThinkspanReasoningDropped', service_name: 'dropping', api: 'openai-chat' },
      annotations: { remedy: expect.stringContaining('reasoning_content') },
    },
    {
      state: 'firing',
      labels: { alertname: 'ThinkspanModelSwapped', service_name: 'swapping' },
      annotations: { description: 'swapping asked for qwen3-32b, and qwen3-8b answered.' },
    },
  ]);
  for (const { annotations } of await alerts()) {
    const link = `${url(ports.jaegerUi)}/api/traces${new URL(annotations.traces_url).search}`;
    await eventually(async () => (await (await fetch(link)).json()).data).toHaveLength(1);
  }

  const { panels } = JSON.parse(readFileSync(join(CONFIG, 'grafana/dashboards/thinkspan.json'), 'utf8'));
  const shown = (name) => async () => {
    const { expr } = panels.find(({ title }) => title === name).targets[0];
    const rows = await promql(ports, expr.replace(/\$(service|team)/g, '.*').replace(/\$__\w+/g, '1800s'));
    return rows.map((row) => Object.values(row).join(' ')).sort();
  };
  await eventually(shown('Earlier reasoning')).toEqual([
    'cleared clearing 1',
    'openai-chat dropped dropping 1',
    'openai-chat kept healthy 1',
    'openai-chat kept swapping 1',
  ]);
  await eventually(shown('Swapped models')).toEqual(['qwen3-32b qwen3-8b swapping 2']);
  await eventually(shown('Turns by effort')).toEqual(['high 4', 'other 1']);
});
