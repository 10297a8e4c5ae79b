import { expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { answer, Rollout } from '../../../test/support/codex-log.js';
import { Transcript } from '../../../test/support/transcripts.js';
import { spansOfLogs, valuesOf } from './agent-logs.js';
import { spansOf } from './harness.js';

const EFFORT = 'gen_ai.request.reasoning.level';
const SWAPPED = 'thinkspan.model.swapped';
const ofTurns = (transcript, name) => valuesOf(spansOf(transcript), 'chat', name);

test("Claude Code's effort is the turn's own, or else the session's, or else the request's", () => {
  const log = new Transcript()
    .answers(1, {}, { effort: 'high', perTurnEffort: 'low' })
    .answers(1, {}, { effort: 'high' })
    .add({ type: 'api-request', id: 'r', params: { output_config: { effort: 'max' } } })
    .answers(1, {}, { requestRef: 'r' })
    .answers(1);
  expect(ofTurns(log, EFFORT)).toEqual(['low', 'high', 'max', undefined]);
});

test("Codex's effort lasts until the next context, and a change of model is no swap", () => {
  const log = new Rollout().prompt().add('turn_context', { model: 'gpt-5', effort: 'xhigh' });
  const spans = spansOfLogs(log.turn([answer()]).complete().exchange());
  expect(valuesOf(spans, 'chat', EFFORT)).toEqual(['xhigh', undefined, undefined]);
  expect(valuesOf(spans, 'chat', SWAPPED)).toEqual([undefined, undefined, undefined]);
});

test.each([
  ['claude-opus-5-6', 'claude-opus-4-8', true],
  ['claude-opus-5-5', 'claude-opus-5', true],
  ['claude-opus-5-6[1m]', 'claude-opus-5-6-20261101', undefined],
  ['opus', 'claude-opus-5-6', undefined],
  [undefined, 'claude-opus-4-8', undefined],
])('asking for %s and getting %s has swapped %s', (requestedModel, model, swapped) => {
  const log = new Transcript().answers(1, { model }, { requestedModel });
  expect(ofTurns(log, SWAPPED)).toEqual([swapped]);
  expect(ofTurns(log, 'gen_ai.request.model')).toEqual([requestedModel ?? model]);
});

test('a fallback that the API reports is a swap, whatever the ids say', () => {
  const usage = {
    output_tokens: 50,
    iterations: [{ type: 'message' }, { type: 'fallback_message', model: 'claude-opus-4-8' }],
  };
  const log = new Transcript().answers(1, { usage }, { requestedModel: 'opus' });
  expect([...ofTurns(log, SWAPPED), ...ofTurns(log, 'gen_ai.response.model')]).toEqual([
    true,
    'claude-opus-4-8',
  ]);
});

test.each([
  [{ input_transformations: [{ type: 'thinking_dropped' }] }, 'cleared'],
  [{ context_management: { applied_edits: [{ cleared_thinking_turns: 2 }] } }, undefined],
  [{ input_transformations: [{ type: 'thinking_mismatch_allowed' }] }, undefined],
  [{ context_management: { applied_edits: [{ cleared_tool_uses: 2 }] } }, undefined],
  [{}, undefined],
])('the report %j makes carried %s, and only for a request that answers calls', (report, carried) => {
  const call = toolUse('Read');
  const log = new Transcript()
    .prompt()
    .turn([thinking(), call])
    .result(call)
    .turn([text('Done.')], report)
    .answers(1, report);
  expect(ofTurns(log, 'thinkspan.reasoning.carried')).toEqual([undefined, carried, undefined]);
});
