import { readParts } from '@thinkspan/dialects/openai-responses';
import { asObject, type JsonObject } from '@thinkspan/helpers';
import { recordsSince, subagentsSince } from '../files/log-tail.js';
import type { LoggedCall, Prompt } from '../hooks/guard-protocol.js';
import { readExecution } from './execution.js';
import { outcomeOf } from './outcome.js';
import { Replay } from './replay.js';
import { store, threadOf } from './sessions.js';

/** The latest prompt of the session that a rollout, which may be a subagent's, belongs to. */
export function readPrompt(rollout: string): Prompt {
  const main = threadOf(rollout).parentId === undefined ? rollout : store.sessionOf(rollout).path;
  const records = recordsSince(main, ({ payload }) => asObject(payload).type === 'task_started');
  const [prompt = {}] = records;
  return {
    id: String(prompt.timestamp),
    calls: () =>
      [records, ...subagentsSince(store.sessionOf(main).subagents, prompt).map(withoutReplay)].flatMap(
        callsIn,
      ),
  };
}

function withoutReplay([meta = {}, ...records]: JsonObject[]): JsonObject[] {
  const replay = new Replay(asObject(meta.payload));
  return records.filter((record) => !replay.holds(record, asObject(record.payload)));
}

function callsIn(records: JsonObject[]): LoggedCall[] {
  const calls: LoggedCall[] = [];
  for (const { type, payload } of records) {
    const item = asObject(payload);
    const execution = type === 'event_msg' && readExecution(item);
    if (execution) calls.push(execution);
    if (type !== 'response_item') continue;
    for (const part of readParts(item)) {
      if (part.type === 'call') calls.push({ call: part.call });
      const answered = part.type === 'result' && calls.findLast(({ call }) => call.id === item.call_id);
      if (answered) answered.outcome ??= outcomeOf(answered.call.name, item.output);
    }
  }
  return calls;
}
