// A real server, with a small real model. Its words are its own, so the spans are compared with what the app got.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { beforeEach, expect, test } from 'vitest';
import { ROOT } from '../support/files.js';
import { PYTHON } from '../support/peers.js';
import { CLI, createApp, eventually, node, start } from '../support/processes.js';
import { startReceiver } from '../support/servers.js';

const SERVERS = join(ROOT, '.cache/model-server');
const MODEL = join(SERVERS, 'small.gguf');
/** The model was not trained to reason. A prompt that ends in the tag makes llama.cpp take its words for reasoning. */
const THINKING_TEMPLATE = `{% for message in messages %}<|im_start|>{{ message.role }}
{% if message.reasoning_content %}<think>{{ message.reasoning_content }}</think>{% endif %}{{ message.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
<think>{% endif %}`;

const NODE_APP = `
import 'thinkspan/register';
import OpenAI from 'openai';
const stream = await new OpenAI().chat.completions.create({
  model: 'small', messages: [{ role: 'user', content: 'Why is the sky blue?' }],
  max_tokens: 12, temperature: 0, stream: true, stream_options: { include_usage: true },
});
let [reasoning, tokens] = ['', 0];
for await (const { choices, usage } of stream) {
  reasoning += choices[0]?.delta.reasoning_content ?? '';
  tokens = usage?.completion_tokens ?? tokens;
}
console.log(JSON.stringify({ reasoning, tokens }));`;

const PYTHON_APP = `
import json, openai
answer = openai.OpenAI().chat.completions.create(
    model="small", messages=[{"role": "user", "content": "Why is the sky blue?"}], max_tokens=12, temperature=0)
print(json.dumps({"reasoning": answer.choices[0].message.reasoning_content, "tokens": answer.usage.completion_tokens}))`;

beforeEach(({ skip }) => {
  skip(!existsSync(MODEL), 'There is no model in .cache. Run .ci/install-tools where Hugging Face answers.');
});

test("llama.cpp's reasoning is recorded through the import and through run", async () => {
  const port = String(await getPort());
  const flags = ['--host', '127.0.0.1', '--port', port, '--threads', '1', '--ctx-size', '512', '--offline'];
  start(join(SERVERS, 'bin/llama-server'), ['-m', MODEL, ...flags, '--chat-template', THINKING_TEMPLATE]);
  await eventually(async () => (await fetch(`http://127.0.0.1:${port}/health`)).ok).toBe(true);
  const cwd = createApp({ 'app.mjs': NODE_APP }, { openai: 'openai' });

  for (const args of [['app.mjs'], [CLI, 'run', '--', PYTHON, '-c', PYTHON_APP]]) {
    const receiver = await startReceiver();
    const env = {
      OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`,
      OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
      THINKSPAN_FULL_MODELS: '*small*',
    };
    const { code, stdout, stderr } = await node(args, { env, cwd });
    expect(code, stderr).toBe(0);
    expect(receiver.spans).toHaveLength(1);
    const got = JSON.parse(stdout);
    expect(got.reasoning).not.toBe('');
    expect(receiver.spans[0].attributes).toMatchObject({
      'thinkspan.reasoning.visibility': 'full',
      'thinkspan.reasoning.readable_chars': got.reasoning.length,
      'gen_ai.usage.output_tokens': got.tokens,
    });
  }
});
