import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { answer, call, reasoning, Rollout, USAGE_ORDERS } from '../../../test/support/codex-log.js';
import { Events, item, request } from '../../../test/support/copilot-log.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { Chat, toolCall } from '../../../test/support/gemini-log.js';
import * as pi from '../../../test/support/pi-log.js';
import { AGENTS } from '@thinkspan/agents';
import { SessionReader } from '@thinkspan/records';
import { folderOf, spansAt, spansOfLogs, STRICT } from '../../agents/test/agent-logs.js';
import { outline, withLineCount, withoutPlace } from '../../agents/test/harness.js';

// A step can add a subagent's log to `others`.
const CODEX_STEPS = {
  prompt: (log) => log.prompt('Ünïcode 😀'),
  answer: (log) => log.turn([reasoning(), answer()]).complete(),
  tool: (log) => log.turn([reasoning('Why.'), answer('Now:'), call()]),
  parallel: (log) => log.turn([reasoning(), call('read'), call('grep')]),
  unanswered: (log) => log.turn([call()], { onCall: () => undefined }),
  usageAlone: (log) => log.turn([], { tokens: 5 }),
  interrupt: (log) => log.items(reasoning()).event('turn_aborted'),
  failure: (log) => log.complete({ error: { codex_error_info: 'other' } }),
  compaction: (log) => log.add('compacted', {}),
  repeat: (log) => log.repeatCount(),
  subagent: (log, others) => others.push(log.spawn().exchange()),
};

const COPILOT_STEPS = {
  prompt: (log) => log.prompt('Ünïcode 😀'),
  answer: (log) => log.turn({ blocks: [item()] }),
  older: (log) => log.turn({ usage: null, reasoningText: 'Why.' }),
  unnamed: (log) => log.turn({ model: undefined, calls: [request()], result: { model: 'gpt-5-mini' } }),
  parts: (log) =>
    log.turn({ parts: [{ reasoningText: 'Why.' }, { encryptedContent: 'x' }], calls: [request()] }),
  parallel: (log) => log.turn({ calls: [request('view'), request()] }),
  unanswered: (log) => log.ask({ calls: [request()] }),
  failure: (log) => log.add('assistant.turn_start').add('session.error'),
  interrupt: (log) => log.add('abort'),
  compaction: (log) => log.add('session.compaction_complete'),
  resume: (log) => log.add('session.shutdown').add('session.resume'),
  subagent: (log) => log.delegate(() => log.turn({ calls: [request()] }).turn()),
};

const GEMINI_STEPS = {
  prompt: (chat) => chat.prompt('Ünïcode 😀'),
  answer: (chat) => chat.turn({ billed: 40 }),
  noUsage: (chat) => chat.turn({ thought: 'Why.', tokens: null }),
  tool: (chat) => chat.turn({ thought: 'Why.', text: 'Now:', calls: [toolCall()] }),
  parallel: (chat) => chat.turn({ calls: [toolCall('read'), toolCall('grep', { status: 'error' })] }),
  callsAlone: (chat) => chat.turn({ tokens: undefined, calls: [toolCall()] }),
  unanswered: (chat) => chat.turn({ calls: [toolCall('read', {})] }),
  failure: (chat) => chat.add('error', 'API error'),
  interrupt: (chat) => chat.add('info', 'Request cancelled.'),
  compression: (chat) => chat.records.push({ $set: { messages: chat.messages } }),
  subagent: (chat, others) => others.push(chat.spawn().exchange()),
};

const PI_STEPS = {
  prompt: (log) => log.prompt('Ünïcode 😀'),
  answer: (log) => log.turn([pi.item(), pi.text()]),
  tool: (log) => log.turn([pi.item('Why.'), pi.toolCall()], { result: { durationMs: 40 } }),
  parallel: (log) => log.turn([pi.toolCall('read'), pi.toolCall()]),
  script: (log) => log.turn([pi.toolCall('codemode')], { result: pi.nested([pi.toolCall()]) }),
  unanswered: (log) => log.ask([pi.toolCall()]),
  failure: (log) => log.fail(),
  interrupt: (log) => log.ask([pi.thinking('')], { stopReason: 'aborted' }),
  compaction: (log) => log.add('compaction'),
  command: (log) => log.message('bashExecution'),
};

const byId = (spans) => Object.fromEntries(spans.toReversed().map((span) => [span.spanId, span]));
const sequencesOf = (steps) =>
  fc.array(fc.constantFrom(...Object.keys(steps)), { minLength: 1, maxLength: 12, size: 'max' });
const cuts = fc.array(fc.record({ at: fc.nat(), atLineEnd: fc.boolean() }), { maxLength: 15, size: 'max' });

describe.each([
  ['one reader that follows', true],
  ['a new run each time', false],
])('%s', (_who, follows) => {
  /** Reads a file in each of its states while the session runs, and once more when it is over. */
  function readEach(agent, folder, path, states, lastAt) {
    const [follower, file] = [new SessionReader(STRICT), join(folder, path)];
    const readAt = (now) => [
      ...(follows ? follower : new SessionReader(STRICT)).read(AGENTS[agent].store.sessionOf(file), { now }),
    ];
    const seen = states.flatMap((state) => {
      writeFiles(folder, { [path]: state });
      utimesSync(file, new Date(lastAt), new Date(lastAt));
      return readAt(lastAt + 60_000);
    });
    return [...seen, ...readAt(Date.now())];
  }

  test.each([
    ...Object.keys(USAGE_ORDERS).map((version) => [
      `Codex ${version}`,
      'codex',
      CODEX_STEPS,
      () => new Rollout({ version }),
    ]),
    ['Copilot CLI', 'copilot-cli', COPILOT_STEPS, () => new Events()],
    ['Gemini CLI', 'gemini-cli', GEMINI_STEPS, () => new Chat()],
    ['pi', 'pi', PI_STEPS, () => new pi.Entries()],
  ])(
    'gets the spans of the whole file from a log of %s that grows, cut at any byte',
    (_title, agent, steps, create) => {
      const property = fc.property(sequencesOf(steps), cuts, (names, places) => {
        const [log, others] = [create().prompt(), []];
        for (const name of names) steps[name](log, others);
        const bytes = Buffer.from(log.text);
        const ends = places.map(({ at, atLineEnd }) =>
          atLineEnd ? bytes.indexOf('\n', at % bytes.length) + (at % 2) : at % bytes.length,
        );
        // No subagent has a file before its parent has a first line.
        const first = others.length > 0 ? bytes.indexOf('\n') : 0;
        const states = [...new Set([...ends, bytes.length])]
          .filter((end) => end >= first)
          .sort((left, right) => left - right)
          .map((end) => bytes.subarray(0, end));

        const seen = readEach(agent, folderOf(...others), log.path, states, log.now);
        const whole = spansAt(folderOf(log, ...others), {}, undefined, withLineCount);
        expect(byId(seen.map(withLineCount))).toEqual(byId(whole));
        expect(outline(whole)).toHaveLength(whole.length);
        if (follows) expect(seen).toHaveLength(whole.length);
      });
      fc.assert(property, { seed: 4, numRuns: 60 });
    },
  );

  test('gets the spans of the last form from a .json file of Gemini CLI that is rewritten, and caught half written', () => {
    const property = fc.property(sequencesOf(GEMINI_STEPS), fc.nat(), (names, cut) => {
      const chat = new Chat().prompt();
      for (const name of names) GEMINI_STEPS[name](chat, []);
      const documents = chat.records.map(
        (_record, index) => Object.assign(new Chat(), { records: chat.records.slice(0, index + 1) }).document,
      );
      const states = documents.flatMap((text, index) =>
        index > 0 && (index + cut) % 3 === 0 ? [text.slice(0, cut % text.length), text] : [text],
      );
      const path = chat.path.slice(0, -1);
      expect(byId(readEach('gemini-cli', scratch(), path, states, chat.now).map(withoutPlace))).toEqual(
        byId(spansOfLogs({ path, text: chat.document })),
      );
    });
    fc.assert(property, { seed: 4, numRuns: 40 });
  });
});

describe('an old log that is followed while it is copied', () => {
  const log = new pi.Entries().prompt();
  for (const step of ['tool', 'parallel', 'answer'] as const) PI_STEPS[step](log);
  const NOW = log.now + 86_400_000;

  function follow() {
    const [folder, problems] = [scratch(), []];
    const reader = new SessionReader({ ...STRICT, onProblem: (problem) => problems.push(problem) });
    const file = join(folder, log.path);
    const readAt = (now) => [...reader.read(AGENTS.pi.store.sessionOf(file), { now, isFollowed: true })];
    const copy = (length) => {
      writeFiles(folder, { [log.path]: log.text.slice(0, length) });
      utimesSync(file, new Date(NOW), new Date(NOW));
      return readAt(NOW + 500);
    };
    return { reader, problems, readAt, copy };
  }

  test('gives the spans of the whole file, and no half line is reported', () => {
    const { reader, problems, readAt, copy } = follow();
    const ends = [...log.text.matchAll(/\n/g)].flatMap(({ index }) => [index - 9, index + 1]);
    const seen = [...ends.flatMap(copy), ...readAt(reader.dueAt)];
    expect(byId(seen.map(withLineCount))).toEqual(byId(spansAt(folderOf(log), {}, undefined, withLineCount)));
    expect([problems, reader.isRunning]).toEqual([[], false]);
  });

  test('reports a line that stays cut', () => {
    const { reader, problems, readAt, copy } = follow();
    copy(-9);
    expect(problems).toEqual([]);
    readAt(reader.dueAt);
    expect(problems).toMatchObject([{ isCut: true }]);
  });
});
