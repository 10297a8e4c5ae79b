import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch } from '../../../test/support/files.js';
import { Transcript } from '../../../test/support/transcripts.js';
import { AGENTS } from '@thinkspan/agents';
import { SessionReader } from '@thinkspan/records';
import { outline, read, SETTINGS, spansOf, withLineCount } from '../../agents/test/harness.js';

const STEPS = {
  prompt: (session) => session.prompt('Ünïcode 😀'),
  answer: (session) => session.turn([thinking(), text('Done.')]),
  textFirst: (session) => session.turn([text('First.'), thinking('Then.'), text('Last.')]),
  oldAnswer: (session) => session.turn([text('First.'), thinking('Then.')], { stop_reason: null, usage: {} }),
  tool: (session, call = toolUse('Bash')) =>
    session.turn([thinking('Why.'), text('Now:'), call]).result(call),
  parallel: (session, calls = [toolUse('Read'), toolUse('Grep')]) => {
    for (const call of calls) session.turn([thinking(), call], { id: `msg_${calls[0].id}` }).result(call);
  },
  unanswered: (session) => session.turn([toolUse('Bash')]),
  cut: (session) =>
    session.turn([thinking(), text('So')], { usage: { output_tokens: 1 } }).prompt('Cut.', { isMeta: true }),
  interrupt: (session) => session.prompt('[Request interrupted by user]'),
  failure: (session) => session.turn([text('Error')], { model: '<synthetic>' }, { isApiErrorMessage: true }),
  stopped: (session) => session.add({ type: 'system', subtype: 'turn_duration' }),
  compaction: (session) => session.add({ type: 'system', subtype: 'compact_boundary' }),
  repeat: (session) => session.records.push(...session.records.slice(-3)),
  subagent: (session, call = toolUse('Task')) => {
    const agent = new Transcript({ start: session.turn([call]).now, isSidechain: true }).exchange();
    session.records.push(...agent.records);
    session.result(call);
  },
};

const byId = (spans) => Object.fromEntries(spans.toReversed().map((span) => [span.spanId, span]));

test.each([
  ['one reader that follows', true],
  ['a new run each time', false],
])('a file that grows, cut at any byte, gives the spans of the whole file to %s', (_who, follows) => {
  const steps = fc.array(fc.constantFrom(...Object.keys(STEPS)), {
    minLength: 1,
    maxLength: 14,
    size: 'max',
  });
  const cuts = fc.array(fc.record({ at: fc.nat(), atLineEnd: fc.boolean() }), { maxLength: 25, size: 'max' });
  const property = fc.property(steps, cuts, (names, places) => {
    const session = new Transcript().prompt();
    for (const name of names) STEPS[name](session);
    const bytes = Buffer.from(session.text);
    const ends = places.map(({ at, atLineEnd }) =>
      atLineEnd ? bytes.indexOf('\n', at % bytes.length) + (at % 2) : at % bytes.length,
    );

    const path = join(scratch(), 'session.jsonl');
    const options = { settings: SETTINGS, onProblem: (problem) => expect.unreachable(problem.reason) };
    const follower = new SessionReader(options);
    const readAt = (now) => [
      ...(follows ? follower : new SessionReader(options)).read(AGENTS['claude-code'].store.sessionOf(path), {
        now,
      }),
    ];
    const seen = [...ends, bytes.length]
      .sort((left, right) => left - right)
      .flatMap((end, index, all) => {
        appendFileSync(path, bytes.subarray(all[index - 1] ?? 0, end));
        utimesSync(path, new Date(session.now), new Date(session.now));
        return readAt(session.now + 60_000);
      });
    seen.push(...readAt(Date.now()));

    const whole = read({ 'session.jsonl': session.text }, {}, undefined, withLineCount).spans;
    expect(byId(seen.map(withLineCount))).toEqual(byId(whole));
    expect(outline(whole)).toHaveLength(whole.length);
    if (follows) expect(seen).toHaveLength(whole.length);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

test('a running session holds back an open turn and a half-written line, and an ended one does not', () => {
  const session = new Transcript()
    .exchange()
    .prompt()
    .turn([thinking(), toolUse('Bash')]);
  const files = { 'session.jsonl': `${session.text}{"type":"us` };
  const now = session.now + 60_000;
  expect(read(files, {}, { now })).toMatchObject({ spans: { length: 4 }, problems: [] });
  expect(read(files, {}, { now, endedAt: session.now }).spans).toHaveLength(7);
  // A line after the end means that the session was resumed.
  expect(read(files, {}, { now, endedAt: session.now - 1 }).spans).toHaveLength(4);
});

test('a final answer goes out after a moment of quiet', () => {
  const session = new Transcript().prompt().turn([text('Done.')]);
  expect(spansOf(session, {}, { now: session.now + 100 })).toEqual([]);
  expect(spansOf(session, {}, { now: session.now + 2000 })).toHaveLength(2);
});

test('a session is busy while a tool runs, and not after Esc', () => {
  const session = new Transcript().prompt().turn([toolUse('Bash')]);
  const isBusy = () => {
    const path = join(scratch(), 'session.jsonl');
    appendFileSync(path, session.text);
    const reader = new SessionReader({ settings: SETTINGS, onProblem: () => undefined });
    Array.from(reader.read(AGENTS['claude-code'].store.sessionOf(path), { now: session.now }));
    return reader.isBusy;
  };
  expect(isBusy()).toBe(true);
  session.prompt('[Request interrupted by user]');
  expect(isBusy()).toBe(false);
});
