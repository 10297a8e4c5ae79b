import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findInputs, SessionReader } from '@thinkspan/records';
import { toolUse } from '../../../examples/scripted-api.js';
import { reasoning, Rollout } from '../../../test/support/codex-log.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { toLines, Transcript } from '../../../test/support/transcripts.js';
import { spansOfLogs, STRICT, valuesOf } from './agent-logs.js';
import { read, spansOf } from './harness.js';

const afterFetch = (spans) =>
  spans
    .filter(({ attributes }) => attributes['thinkspan.tool.after_fetch'])
    .map(({ attributes }) => attributes['thinkspan.tool.programs']?.join() ?? attributes['gen_ai.tool.name'])
    .sort();

/** One turn, and the results of its calls. */
function step(log, names, extra = {}) {
  const calls = names.map((name) => toolUse(name));
  log.turn(calls);
  for (const call of calls) log.result(call, {}, extra);
  return log;
}

const script = { type: 'custom_tool_call', name: 'exec', call_id: 'a', input: '' };
function rollout(commands, log = new Rollout().prompt()) {
  const onCall = (call) => {
    for (const cmd of commands)
      log.event('item_completed', {
        item: { type: 'CommandExecution', id: `exec-${cmd}`, command: ['sh', '-c', cmd], exit_code: 0 },
      });
    return log.result(call, 'Script completed\n');
  };
  return log.turn([reasoning(), script], { onCall }).complete();
}

describe('after_fetch', () => {
  test.each(['WebFetch', 'mcp__tracker__get_issue'])(
    'holds from the turn after %s to the next prompt',
    (name) => {
      const log = step(new Transcript().prompt(), ['Read']);
      step(step(step(log, [name, 'Glob']), ['Edit']).prompt(), ['Write']);
      expect(afterFetch(spansOf(log))).toEqual(['Edit']);
    },
  );

  test('does not follow a denied call', () => {
    const log = step(new Transcript().prompt(), ['WebFetch'], { permissionDecision: { decision: 'reject' } });
    expect(afterFetch(spansOf(step(log, ['Edit'])))).toEqual([]);
  });

  test("holds for a script's later steps", () => {
    expect(afterFetch(spansOfLogs(rollout(['ls', 'curl https://a.example', 'git push'])))).toEqual([
      'git push',
    ]);
  });

  test.each(['main', 'agent'])(
    'crosses by time from a fetch of the %s, however the logs are cut',
    (fetcher) => {
      const launch = toolUse('Agent');
      const main = new Transcript().prompt().turn([launch]);
      main.result(launch, {}, { toolUseResult: { agentId: 'a', status: 'async_launched' } });
      const agent = new Transcript({ sessionId: main.id, isSidechain: true, start: main.now }).prompt();
      const [one, other] = fetcher === 'main' ? [main, agent] : [agent, main];
      for (const [log, name] of [
        [other, 'Read'],
        [one, 'WebFetch'],
        [other, 'Edit'],
      ]) {
        log.now = Math.max(main.now, agent.now);
        step(log, [name]);
      }
      const logs = Object.entries({
        [`${main.id}.jsonl`]: main,
        [`${main.id}/subagents/agent-a.jsonl`]: agent,
      });
      const between = (from, to) =>
        logs.map(([path, { records }]) => [
          path,
          toLines(records.filter(({ timestamp }) => timestamp > from && timestamp <= to)),
        ]);
      expect(afterFetch(read(Object.fromEntries(between('', 'z'))).spans)).toEqual(['Edit']);

      for (const { timestamp } of [...agent.records, ...main.records.slice(3)]) {
        const folder = writeFiles(scratch(), Object.fromEntries(between('', timestamp)));
        const reader = new SessionReader(STRICT);
        const readOn = (times) => [...reader.read(findInputs([folder], STRICT.onProblem).sessions[0], times)];
        const first = readOn({ isAlive: true, isLive: true });
        for (const [path, text] of between(timestamp, 'z')) appendFileSync(join(folder, path), text);
        expect(afterFetch([...first, ...readOn()])).toEqual(['Edit']);
      }
    },
  );
});

describe('approval', () => {
  const approvals = (spans) => valuesOf(spans, 'execute_tool', 'thinkspan.tool.approval');
  const accept = (source, reasonType) => ({ decision: 'accept', source, reasonType });

  test.each([
    ['default', accept('user_temporary'), 'person'],
    ['bypassPermissions', accept('user_permanent'), 'person'],
    ['default', accept('config', 'subcommandResults'), 'rule'],
    ['acceptEdits', accept('config', 'mode'), 'rule'],
    ['auto', accept('config', 'classifier'), 'model'],
    ['default', accept('hook'), 'hook'],
    ['bypassPermissions', accept('config', 'mode'), 'bypass'],
    ['bypassPermissions', undefined, 'bypass'],
    ['bypassPermissions', { decision: 'reject', source: 'hook' }, undefined],
    ['default', accept('something_new'), undefined],
    ['default', undefined, undefined],
  ])('in Claude Code, mode %s and %j give %s', (permissionMode, permissionDecision, approval) => {
    const log = step(new Transcript().prompt('Go.', { permissionMode }), ['Bash'], { permissionDecision });
    expect(approvals(spansOf(log))).toEqual([approval]);
  });

  test.each([
    ['never', 'bypass'],
    ['on-request', undefined],
  ])('in Codex, the policy %s gives %s', (policy, approval) => {
    const { path, text } = rollout(['ls']);
    const edited = text.replaceAll(
      /("type":"turn_context".*?"payload":\{)/g,
      `$1"approval_policy":"${policy}",`,
    );
    expect(approvals(spansOfLogs({ path, text: edited }))).toEqual([approval, approval]);
  });
});
