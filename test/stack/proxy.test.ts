import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { claude, claudeEnvironment, sessionScript } from '../support/claude-code.js';
import { scratch } from '../support/files.js';
import { PYTHON } from '../support/peers.js';
import { eventually, run, thinkspan } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { startApi } from '../support/servers.js';
import { describeSpan, forThisTest, freePorts } from '../support/stack.js';
import { lookupLoop } from '../support/vendors.js';

const LOOPS = {
  anthropic: `
import anthropic
client = anthropic.Anthropic(default_headers={"x-thinkspan-service": "anthropic"})
ask = dict(model="claude-opus-5-6", max_tokens=99)
history = [{"role": "user", "content": "Hi."}]
with client.messages.stream(messages=history, **ask) as stream:
    blocks = stream.get_final_message().content
result = {"type": "tool_result", "tool_use_id": blocks[-1].id, "content": "RESULT"}
history += [{"role": "assistant", "content": blocks}, {"role": "user", "content": [result]}]
print(client.messages.create(messages=history, **ask).content[-1].text)`,
  openai: `
import openai
client = openai.OpenAI(default_headers={"x-thinkspan-service": "openai"})
*_, last = client.responses.create(model="gpt-5", input="Hi.", stream=True)
result = {"type": "function_call_output", "call_id": last.response.output[-1].call_id, "output": "RESULT"}
print(client.responses.create(model="gpt-5", previous_response_id=last.response.id, input=[result]).output_text)`,
};

/** `traces` gives those of a service in Jaeger, each as its spans' names and visibilities. */
async function proxyToJaeger(upstream, env = {}) {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  const proxy = await startProxy(upstream, {
    ...env,
    OTEL_EXPORTER_OTLP_ENDPOINT: url(ports.jaegerOtlpHttp),
  });
  const traces = async (service) => {
    const { data } = await (await fetch(`${url(ports.jaegerUi)}/api/traces?service=${service}`)).json();
    return (data ?? []).map(({ spans }) =>
      spans
        .map(({ tags }) =>
          describeSpan({ attributes: Object.fromEntries(tags.map(({ key, value }) => [key, value])) }),
        )
        .map((words) => words.split(' ', 2).join(' '))
        .sort(),
    );
  };
  return { proxy, traces };
}

test("Python's anthropic and openai each run a tool loop that is one trace in Jaeger", async () => {
  const { proxy, traces } = await proxyToJaeger((await startApi(lookupLoop)).url);
  const env = { ANTHROPIC_BASE_URL: proxy.url, OPENAI_BASE_URL: `${proxy.url}/v1` };
  for (const [service, loop] of Object.entries(LOOPS)) {
    expect(await run(PYTHON, ['-c', loop], { env })).toMatchObject({ code: 0, stdout: 'Done.\n' });
    await eventually(() => traces(service)).toEqual([
      ['chat encrypted', 'chat summarized', 'lookup encrypted'],
    ]);
  }
});

test("Claude Code's tool loop is one trace in Jaeger, and the audit counts its log's turns once", async () => {
  const env = await claudeEnvironment(sessionScript());
  const { proxy, traces } = await proxyToJaeger(env.ANTHROPIC_BASE_URL, {
    THINKSPAN_HOME: env.THINKSPAN_HOME,
  });
  expect(await claude({ ...env, ANTHROPIC_BASE_URL: proxy.url }, 'Begin.')).toMatchObject({ code: 0 });
  expect(await proxy.stop()).toMatchObject({ code: 0 });
  await eventually(() => traces('thinkspan-proxy')).toEqual(
    expect.arrayContaining([
      ['Agent encrypted', 'Bash encrypted', 'chat encrypted', 'chat none'],
      ['Bash encrypted', 'chat encrypted', 'chat none'],
    ]),
  );
  const audit = async (...flags) =>
    JSON.parse((await thinkspan(['audit', '--format', 'json', ...flags], { env })).stdout);
  const { turns, missing, toolCalls } = await audit('--journal');
  expect([missing, toolCalls]).toEqual([2, 3]);
  expect(await audit()).toMatchObject({ missing, toolCalls });
  expect(await audit('--journal', '--agent', 'claude-code')).toMatchObject({ turns, missing, toolCalls });
});
