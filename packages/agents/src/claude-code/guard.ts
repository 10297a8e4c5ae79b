import { basename, join } from 'node:path';
import { asText, type JsonObject } from '@thinkspan/helpers';
import { listPaths } from '@thinkspan/helpers/files';
import { callLogIn } from '../hooks/call-log.js';
import type { GuardProtocol } from '../hooks/guard-protocol.js';
import { answerPreToolUse, type PreToolUseOutput } from '../hooks/pre-tool-use.js';
import { readEntry } from './entry.js';
import { looksUnique } from './ids.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

export const guard: GuardProtocol<PreToolUseOutput> = {
  tools,
  remedies,
  canAsk: true,
  answer: answerPreToolUse,
  readInput({ tool_name, tool_input: input, tool_use_id, transcript_path, agent_id }) {
    const [name, id, transcript, agentId] = [tool_name, tool_use_id, transcript_path, agent_id].map(asText);
    const call = name ? { id, name, input } : undefined;
    if (!id || !transcript) return { call };
    // A subagent's hook is given the main transcript.
    const ownFile = () =>
      agentId && subagentsOf(transcript).find((path) => basename(path) === `agent-${agentId}.jsonl`);
    const log = callLogIn({
      session: () => transcript,
      loadParser: () => import('./transcripts-parser.js'),
      isPrompt: (record) => readEntry(record).event?.kind === 'prompt' && !record.isSidechain,
      all: () => [transcript, ...subagentsOf(transcript)],
      own: () => [ownFile() ?? transcript],
      follows: (record) => endsEarlierUse(record, id),
      fit: (logged) => Number(logged.call.id === id),
    });
    return { call, log };
  },
};

/** They are in a folder beside the main transcript, or deeper for a workflow. */
function subagentsOf(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  return listPaths(folder).filter((path) => /^agent-.*\.jsonl$/.test(basename(path)));
}

/** An id can repeat, and a call that has its result is not the one that is about to run. */
function endsEarlierUse(record: JsonObject, id: string): boolean {
  const { event } = readEntry(record);
  if (event?.kind === 'prompt') return !looksUnique(id);
  return event?.kind === 'results' && event.results.some(({ callId }) => callId === id);
}
