import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { formatCount } from '@thinkspan/helpers';
import {
  message,
  startScriptedApi,
  text,
  thinking,
  toEvents,
  toolUse,
  toSse,
  type Message,
  type Script,
} from '../../examples/scripted-api.js';
import { compare, print, quantile } from './measure.js';
import { CLI, environment, workload } from './setting.js';

interface Usage {
  cpuUs: number;
  peakBytes: number;
  bytes: number;
}

const WORDS = 'word '.repeat(1000);
const EVENTS = toEvents(message([thinking(WORDS), text(WORDS)]), (whole) => whole.split(/(?<= )/)).map(
  (event) => toSse([event]),
);
const PROMPT = { role: 'user', content: 'Hi.' };
const SSE = { 'content-type': 'text/event-stream' };
const agent = new Agent({ keepAlive: true });

async function startProxy(kind: 'plain' | 'thinkspan', upstream: string) {
  const [program, ...args] =
    kind === 'plain'
      ? [workload('plain-proxy'), upstream]
      : [CLI, 'proxy', '--upstream', upstream, '--port', '0'];
  const child = fork(program, args, {
    env: environment(),
    execArgv: ['--import', workload('usage-on-request')],
    silent: true,
  });
  let said = '';
  const stderr = child.stderr?.on('data', (chunk) => (said += String(chunk))) ?? child;
  await once(stderr, 'data');
  const url = `${/on (\S+)/.exec(said)?.[1] ?? ''}/v1/messages`;
  let calls = 0;
  return {
    async call(body: object = {}): Promise<IncomingMessage> {
      calls++;
      const sent = request(url, { method: 'POST', agent }).end(
        JSON.stringify({ model: 'claude-opus-5-6', max_tokens: 9, messages: [PROMPT], ...body }),
      );
      return (await once(sent, 'response'))[0] as IncomingMessage;
    },
    async usage(): Promise<Usage> {
      child.send('usage');
      return (await once(child, 'message'))[0] as Usage;
    },
    async stop(): Promise<void> {
      child.kill();
      await once(child, 'close');
      if (kind === 'thinkspan' && !said.includes(`Recorded ${formatCount(calls)} model calls`))
        throw new Error(said);
    },
  };
}
type Proxy = Awaited<ReturnType<typeof startProxy>>;

async function compareProxies(
  title: string,
  script: Script,
  measure: (proxy: Proxy) => Promise<number>,
  rounds = 30,
): Promise<void> {
  const api = await startScriptedApi(script);
  const all = await Promise.all([
    startProxy('plain', api.url),
    startProxy('thinkspan', api.url),
    startProxy('plain', api.url),
  ]);
  const [plain, thinkspan, control] = all;
  for (const proxy of all) for (let round = 0; round < rounds / 3; round++) await measure(proxy);
  const contenders = { 'httpxy alone': () => measure(plain), 'thinkspan proxy': () => measure(thinkspan) };
  await compare({ title, rounds, contenders, control: () => measure(control) });
  for (const proxy of all) await proxy.stop();
  await api.close();
}

async function cpuPerCall(
  proxy: Proxy,
  calls: number,
  onData: () => void = () => undefined,
): Promise<number> {
  const before = await proxy.usage();
  for (let call = 0; call < calls; call++)
    await finished((await proxy.call({ stream: true })).on('data', onData));
  return ((await proxy.usage()).cpuUs - before.cpuUs) / calls;
}

export async function proxySpeed(): Promise<void> {
  const streamEvents: Script = async (_, response) => {
    response.writeHead(200, SSE);
    // One chunk an event, so fast that many reach the proxy together.
    for (const event of EVENTS) await nextTurn(response.write(event));
    response.end();
    return undefined;
  };
  await compareProxies('CPU µs in the proxy for a stream of 2,000 events', streamEvents, (proxy) =>
    cpuPerCall(proxy, 4),
  );

  let sendNext: (() => void) | undefined;
  await compareProxies(
    'CPU µs for that stream when each event comes alone, as from a model',
    (_, response) => {
      const events = EVENTS.values();
      sendNext = () => {
        const { value } = events.next();
        if (value) response.write(value);
        else response.end();
      };
      response.writeHead(200, SSE);
      sendNext();
      return undefined;
    },
    (proxy) => cpuPerCall(proxy, 1, () => sendNext?.()),
    12,
  );

  // The response comes in one piece, so all the work on it is done before its first byte goes on.
  const short = () => message([thinking(), text('Hello.')]);
  await compareProxies('CPU µs in the proxy for a short call', short, (proxy) => cpuPerCall(proxy, 50));
  await compareProxies('µs to the first byte of a body', short, async (proxy) => {
    const waits = [];
    for (let call = 0; call < 50; call++) {
      const started = performance.now();
      const response = await proxy.call({ stream: true });
      await once(response, 'data');
      waits.push(performance.now() - started);
      await finished(response);
    }
    // A mean would measure the machine's other work.
    return quantile(waits, 0.5) * 1000;
  });
}

export async function proxyMemory(): Promise<void> {
  const held: ServerResponse[] = [];
  const api = await startScriptedApi(({ stream }, response) => {
    if (!stream) return message([thinking(), toolUse('lookup')]);
    held.push(response);
    response.writeHead(200, SSE).write(EVENTS.slice(0, 200).join(''));
    return undefined;
  });
  const proxy = await startProxy('thinkspan', api.url);
  const rows: string[][] = [];
  const note = async (when: string) => {
    const { bytes, peakBytes } = await proxy.usage();
    rows.push([when, ...[bytes, peakBytes].map((each) => (each / 1e6).toFixed(0))]);
  };
  const streams = await Promise.all(
    Array.from({ length: 1000 }, async () => (await proxy.call({ stream: true })).resume()),
  );
  await note('1,000 open streams');

  /** Each call answers the tool call of the one before, and gets another. */
  const toolLoop = async (turns: number) => {
    let messages: object[] = [PROMPT];
    for (let turn = 0; turn < turns; turn++) {
      const { content } = (await json(await proxy.call({ messages }))) as Message;
      const result = { type: 'tool_result', tool_use_id: content[1]?.id, content: 'Found.' };
      messages = [PROMPT, { role: 'assistant', content }, { role: 'user', content: [result] }];
    }
  };
  for (let calls = 20_000; calls <= 120_000; calls += 20_000) {
    await Promise.all(Array.from({ length: 10 }, () => toolLoop(2000)));
    await note(`those, and ${formatCount(calls)} calls`);
  }
  for (const response of held) response.end(EVENTS.slice(-3).join(''));
  await Promise.all(streams.map((stream) => finished(stream)));
  await proxy.stop();
  await api.close();
  print('Memory of the proxy', ['', 'resident MB', 'peak MB'], rows);
}
