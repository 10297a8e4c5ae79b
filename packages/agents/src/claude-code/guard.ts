// Holds a sensitive tool call whose reasoning is missing. Claude Code waits for it, so its imports stay small.

import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CAUSES, classify, type Settings, type TurnRecord } from '@thinkspan/core';
import { judgeCall } from '@thinkspan/effects';
import { asObject, asText, attempt } from '@thinkspan/helpers';
import { findTurn } from './find-turn.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

export type GuardMode = 'ask' | 'deny';

/** There is no way to allow here: with no decision, Claude Code's own rules apply. */
export interface GuardOutput {
  hookSpecificOutput?: {
    hookEventName: 'PreToolUse';
    permissionDecision: GuardMode;
    permissionDecisionReason: string;
  };
}

/** In interactive use, lines reach the disk after the hook has started. */
const WAIT_MS = 2000;
const POLL_MS = 20;
/** A line that is late is likelier than one that is far back, so the search widens only after this many polls. */
const POLLS_A_WIDENING = 15;

/** Decides on the input of a `PreToolUse` hook. */
export async function guardCall(input: unknown, mode: GuardMode, settings: Settings): Promise<GuardOutput> {
  const fields = asObject(input);
  const [name, callId, transcript, agentId] = ['tool_name', 'tool_use_id', 'transcript_path', 'agent_id'].map(
    (key) => asText(fields[key]),
  );
  if (name !== undefined && judgeCall({ name, input: fields.tool_input }, settings, tools).effect === 'read')
    return {};
  const hold = (reason: string): GuardOutput => ({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: mode,
      // The model reads this too, and must not take it for a request to explain itself.
      permissionDecisionReason: `Thinkspan held this call, because ${reason}`,
    },
  });
  if (!name || !callId || !transcript)
    return hold("the hook's input does not name the call and its transcript.");

  const turn = await awaitTurn(() => fileOf(transcript, agentId), callId, settings);
  if (!turn)
    return hold(
      'it could not find its turn in the transcript within two seconds. For the user: either the response was still streaming, or the session is not being saved.',
    );
  if (turn.malformed) return hold('a line of its turn in the transcript cannot be read.');
  const { missing, visibility, cause } = classify(turn, settings);
  if (!missing || !cause) return {};
  return hold(
    `the tool is sensitive and its turn is ${visibility} (cause: ${cause}). For the user: ${remedies[cause] ?? CAUSES[cause].remedy}`,
  );
}

async function awaitTurn(
  locate: () => string,
  callId: string,
  settings: Settings,
): Promise<TurnRecord | undefined> {
  const deadline = performance.now() + WAIT_MS;
  for (let polls = 0; ; polls++) {
    const tries = polls % POLLS_A_WIDENING === 0 ? 1 + polls / POLLS_A_WIDENING : 1;
    const turn = attempt(() => findTurn(locate(), callId, settings, tries));
    if (turn || performance.now() >= deadline) return turn;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** A subagent's hook is given the main transcript. Its own is in a folder beside that, or deeper for a workflow. */
function fileOf(transcript: string, agentId: string | undefined): string {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  if (agentId === undefined || !existsSync(folder)) return transcript;
  const own = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find(
    (name) => basename(name) === `agent-${agentId}.jsonl`,
  );
  return own === undefined ? transcript : join(folder, own);
}
