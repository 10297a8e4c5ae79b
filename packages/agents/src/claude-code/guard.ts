import { basename, join } from 'node:path';
import { readToolCall } from '@thinkspan/dialects/anthropic';
import { asText, type JsonObject } from '@thinkspan/helpers';
import { listPaths } from '@thinkspan/helpers/files';
import { recordsSince, searchTail, subagentsSince } from '../files/log-tail.js';
import type { GuardProtocol, LoggedCall, Prompt } from '../hooks/guard-protocol.js';
import { answerPreToolUse, type PreToolUseOutput } from '../hooks/pre-tool-use.js';
import { readEntry } from './entry.js';
import { findTurn } from './find-turn.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

export const guard: GuardProtocol<PreToolUseOutput> = {
  tools,
  remedies,
  canAsk: true,
  answer: answerPreToolUse,
  readInput(input) {
    const [name, id, transcript, agentId] = ['tool_name', 'tool_use_id', 'transcript_path', 'agent_id'].map(
      (key) => asText(input[key]),
    );
    const call = name ? { id, name, input: input.tool_input } : undefined;
    if (!id || !transcript) return { call, log: undefined };
    // A subagent's hook is given the main transcript.
    const ownFile = () =>
      agentId && subagentsOf(transcript).find((path) => basename(path) === `agent-${agentId}.jsonl`);
    return {
      call,
      log: {
        session: transcript,
        findTurn: (settings, reach) =>
          searchTail(ownFile() ?? transcript, reach, (lines) => findTurn(lines, id, settings)),
        readPrompt: () => readPrompt(transcript),
      },
    };
  },
};

/** They are in a folder beside the main transcript, or deeper for a workflow. */
function subagentsOf(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  return listPaths(folder).filter((path) => /^agent-.*\.jsonl$/.test(basename(path)));
}

function readPrompt(transcript: string): Prompt {
  const records = recordsSince(transcript, (record) => {
    const { event, isSidechain } = readEntry(record);
    return event?.kind === 'prompt' && !isSidechain;
  });
  const [prompt = {}] = records;
  return {
    id: String(prompt.uuid),
    calls: () => [records, ...subagentsSince(subagentsOf(transcript), prompt)].flatMap(callsIn),
  };
}

function callsIn(records: JsonObject[]): LoggedCall[] {
  const calls: LoggedCall[] = [];
  for (const { event } of records.map(readEntry)) {
    if (event?.kind === 'response')
      calls.push(...event.blocks.flatMap((block) => readToolCall(block) ?? []).map((call) => ({ call })));
    if (event?.kind !== 'results') continue;
    for (const { callId, outcome } of event.results) {
      const answered = calls.findLast(({ call }) => call.id === callId);
      if (answered) answered.outcome = outcome;
    }
  }
  return calls;
}
