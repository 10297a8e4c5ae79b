import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AGENTS } from '@thinkspan/agents';
import { SessionReader } from '@thinkspan/records';
import {
  hasSqlite,
  openDatabase,
  Session,
  thought,
  tool,
  WITH_SQLITE,
  words,
} from '../../../test/support/opencode-log.js';
import { spansAt, STRICT } from '../../agents/test/agent-logs.js';
import { outline, withoutPlace } from '../../agents/test/harness.js';

// Work that ends a prompt is followed by the next, as in a real session.
const STEPS = {
  queued: (log) => log.prompt('Ünïcode 😀'),
  answer: (log) => log.reply([thought(), words()]).idle().prompt(),
  tool: (log) => log.reply([thought('Why.'), words('Now:'), tool()]),
  parallel: (log) => log.reply([thought(), tool('read'), tool('grep')]),
  killed: (log) => log.reply([thought(), tool()], { isKilled: true }).prompt(),
  failure: (log) => log.reply([], { status: 500 }).idle().prompt(),
  compaction: (log) => log.compaction(),
  subagent: (log) => log.delegate((child) => child.reply([tool()]).reply([words()]).idle()),
};

const byId = (spans) => Object.fromEntries(spans.toReversed().map((span) => [span.spanId, span]));
const sequences = fc.array(fc.constantFrom(...Object.keys(STEPS)), {
  minLength: 1,
  maxLength: 8,
  size: 'max',
});
const cuts = fc.array(fc.nat(), { maxLength: 15, size: 'max' });

describe.skipIf(!hasSqlite)(WITH_SQLITE, () => {
  test.each([1, 2].flatMap((major) => [true, false].map((follows) => [major, follows])))(
    'a database of %i.x that is read as it grows gives the spans of its last form (one reader: %s)',
    (major, follows) => {
      const property = fc.property(sequences, cuts, (names, places) => {
        const log = new Session(major).prompt();
        for (const name of names) STEPS[name](log);
        const { writes, shared } = log;
        const ends = [...places.map((place) => 1 + (place % writes.length)), writes.length];
        const [{ path, apply, close }, follower] = [openDatabase(), new SessionReader(STRICT)];
        const readAt = (now) => {
          const session = AGENTS.opencode.store.sessionOf(join(path, log.id));
          return [...(follows ? follower : new SessionReader(STRICT)).read(session, { now })];
        };

        const seen = ends
          .sort((left, right) => left - right)
          .flatMap((end, index) => {
            apply(writes.slice(ends[index - 1] ?? 0, end));
            return readAt(shared.now + 60_000);
          });
        seen.push(...readAt(Date.now() + 86_400_000));
        const whole = spansAt(path);
        close();
        expect(byId(seen.map(withoutPlace))).toEqual(byId(whole));
        expect(outline(whole)).toHaveLength(whole.length);
        if (follows) expect(seen).toHaveLength(whole.length);
      });
      fc.assert(property, { seed: 4, numRuns: 25 });
    },
  );
});
