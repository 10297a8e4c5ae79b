import { asArray, asObject, asText, type JsonObject } from '@thinkspan/helpers';
import { callLogIn } from '../hooks/call-log.js';
import type { GuardProtocol } from '../hooks/guard-protocol.js';
import { callOf } from './calls.js';
import { remedies } from './remedies.js';
import { SCRIPT_TOOL, tools } from './tools.js';

const isPrompt = ({ message }: JsonObject) => asObject(message).role === 'user';

export const guard: GuardProtocol = {
  // Each call of a script comes to the guard by itself.
  tools: new Map([...tools, [SCRIPT_TOOL, 'read']]),
  remedies,
  canAsk: true,
  // pi writes a turn before it runs the turn's calls.
  waitMs: 0,
  answer: (mode, reason) => ({ mode, reason }),
  readInput(input) {
    const call = asText(asObject(input.call).name) ? callOf(asObject(input.call)) : undefined;
    const path = asText(input.log) ?? '';
    const log = callLogIn({
      session: () => asText(input.sessionId) ?? path,
      loadParser: () => import('./entries-parser.js'),
      isPrompt,
      all: () => [path],
      own: () => [path],
      follows: isPrompt,
      unlogged: asArray(input.steps).map((step) => ({ call: callOf(asObject(step)), outcome: 'ok' })),
      // The id of a script's call is the script's own, a slash and a number.
      fit: ({ call: { id } }) => Number(id === call?.id || call?.id?.startsWith(`${id ?? ''}/`) === true),
    });
    return { call, log };
  },
};
