import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { ROOT } from './support/files.js';
import { node } from './support/processes.js';
import { startReceiver } from './support/servers.js';

const start = (env, ...args) => node(['--import', 'tsx', 'examples/start.ts', ...args], { env });

test('the example says that its API is scripted, and shows each span with its marks', async () => {
  const { code, stdout, stderr } = await start({ OTEL_EXPORTER_OTLP_ENDPOINT: undefined });
  expect({ code, stderr }).toEqual({
    code: 0,
    stderr: expect.stringMatching(/^Wrote .*example-report\.html\n$/),
  });
  expect(stdout).toMatch(/coverage is 25%.*Set THINKSPAN_SUMMARIES=ask.*coverage is 100%/s);
  expect(stdout).toMatch(/claude-opus.*gpt-5\.6\W+encrypted\W+summarized.*deepseek-v4\W+full\W+full/s);
  expect(stdout).toContain('a scripted local API');
  expect(stdout).toMatch(/write_file\W+encrypted\W+summarized/);
});

test("the README's excerpt is in what the example prints", async () => {
  const excerpt = marked
    .lexer(readFileSync(join(ROOT, 'README.md'), 'utf8'))
    .find(({ type, lang }) => type === 'code' && lang === 'text');
  const { stdout } = await start({ OTEL_EXPORTER_OTLP_ENDPOINT: undefined });
  // An empty line in the excerpt stands for lines that it leaves out.
  for (const part of excerpt.text.split('\n\n')) expect(stdout).toContain(`\n${part}\n`);
});

test('the example sends its spans to an endpoint that is set', async () => {
  const receiver = await startReceiver();
  await start({ OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url });
  expect(receiver.spans).toHaveLength(14);
});

test('--live without a key names what is missing', async () => {
  const result = await start({ ANTHROPIC_API_KEY: undefined }, '--live');
  expect(result).toMatchObject({ code: 2, stderr: '--live needs ANTHROPIC_API_KEY.\n' });
});
