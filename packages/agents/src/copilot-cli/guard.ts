import { existsSync, statSync } from 'node:fs';
import type { Environment } from '@thinkspan/core';
import { asText, attempt } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { timeOf } from '../engine/timing.js';
import { recordsSince } from '../files/log-tail.js';
import { callLogIn, fitByName } from '../hooks/call-log.js';
import type { GuardProtocol } from '../hooks/guard-protocol.js';
import { agentOf, argumentsOf, isPrompt } from './events.js';
import { logOf, sessionsFolder } from './folders.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

/** The start of a hook is logged within this long of the time that its input gives. */
const SKEW_MS = 25;
const RECENT_MS = 60_000;

export const guard: GuardProtocol = {
  tools,
  remedies,
  canAsk: true,
  // The log is written in batches, and the wait ends as soon as the turn is there.
  waitMs: 300,
  holdsUnseenFrom: 'publish',
  answer: (permissionDecision, permissionDecisionReason) => ({
    permissionDecision,
    permissionDecisionReason,
  }),
  readInput(input, env) {
    const [name, id, parentId] = [input.toolName, input.sessionId, input.parentAgentId].map(asText);
    const call = name ? { name, input: argumentsOf(input.toolArgs) } : undefined;
    if (!call || !id) return { call };
    const own = logOf(parentId ?? id, env);
    let found: string | undefined;
    const path = () => (found ??= existsSync(own) ? own : logWithSubagent(id, env)) ?? own;
    const log = callLogIn({
      session: path,
      loadParser: () => import('./events-parser.js'),
      isPrompt: (event) => isPrompt(event) && agentOf(event) === undefined,
      all: () => [path()],
      own: () => [path()],
      ownRecords(events) {
        // Until the log has caught up, an earlier call with the same arguments can look like this one.
        if ((timeOf(events.at(-1)?.timestamp) ?? 0) < Number(input.timestamp) - SKEW_MS) return [];
        const isSubagent = events.some((event) => agentOf(event) === id);
        return events.filter((event) => !event.type || agentOf(event) === (isSubagent ? id : undefined));
      },
      follows: ({ type }) => type === 'assistant.turn_start' || type === 'user.message',
      fit: fitByName(call),
    });
    return { call, log };
  },
};

/** A subagent's hook names only the agent above it, which can be a subagent too. */
function logWithSubagent(id: string, env: Environment): string | undefined {
  return listNames(sessionsFolder(env))
    .map((name) => logOf(name, env))
    .filter((path) => (attempt(() => statSync(path).mtimeMs) ?? 0) > Date.now() - RECENT_MS)
    .find((path) => attempt(() => recordsSince(path, (event) => agentOf(event) === id))?.[0]?.agentId === id);
}
