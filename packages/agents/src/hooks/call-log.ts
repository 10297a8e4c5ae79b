// Shows the guard the end of a log through the agent's own parser, so that the guard and the audit agree.

import { isDeepStrictEqual } from 'node:util';
import { classify, type Settings, type ToolCall } from '@thinkspan/core';
import { asObject, parseJson, type JsonObject } from '@thinkspan/helpers';
import type { Agent } from '../agent.js';
import type { PlacedCall } from '../engine/span-facts.js';
import { timeOf } from '../engine/timing.js';
import { lastTimestamp, recordsSince, tailsOf } from '../files/log-tail.js';
import type { CallLog, LoggedCall } from './guard-protocol.js';

export interface LogFiles {
  session: () => string;
  /** Loaded only for a call that the guard must check. */
  loadParser: () => Promise<Pick<Agent, 'open'>>;
  /** Whether a record is a prompt of the user's. */
  isPrompt: (record: JsonObject) => boolean;
  /** The session's main log, and then its subagents'. */
  all: () => [string, ...string[]];
  /** Those that may hold the call. */
  own: () => string[];
  /** Of the last records of such a log, those of the agent that makes the call. */
  ownRecords?: (records: JsonObject[]) => JsonObject[];
  /** Whether the call's turn can only have begun after this record. */
  follows?: (record: JsonObject) => boolean;
  /** Calls of this prompt that the log does not have yet. */
  unlogged?: LoggedCall[];
  /** How well a logged call fits the one that is about to run, from 0 for not at all. Of equals, the latest wins. */
  fit: (logged: LoggedCall) => number;
}

interface ReadCall extends LoggedCall {
  placed: PlacedCall;
  /** A broken line since the model's last input may have been the turn's reasoning. */
  isInDoubt: boolean;
}

const BROKEN = asObject(undefined);
/** To judge every call in a log would take longer than all else that the guard does. */
const unjudged = (call: ToolCall) => ({ ...call, effect: 'run', bringsContent: false }) as const;

/** For a hook that is given no call id. */
export const fitByName =
  ({ name, input }: ToolCall) =>
  ({ call, outcome }: LoggedCall) =>
    call.name === name && !outcome ? 1 + Number(isDeepStrictEqual(call.input, input)) : 0;

export function callLogIn(files: LogFiles): CallLog {
  const { isPrompt, ownRecords = (records: JsonObject[]) => records, follows = () => false, fit } = files;
  const likeliest = (calls: ReadCall[]) =>
    calls
      .filter((each) => fit(each) > 0)
      .sort((left, right) => fit(left) - fit(right) || left.placed.askedAt - right.placed.askedAt)
      .at(-1);

  /** Looks in two windows for each step of `reach`, and in more if the turn may have begun before them. */
  function search({ open }: Pick<Agent, 'open'>, path: string, settings: Settings, reach: number) {
    let looks = 0;
    for (const { lines, isWhole } of tailsOf(path)) {
      const records = ownRecords(lines.map((line) => asObject(parseJson(line))));
      const start = records.findLastIndex(follows) + 1;
      const calls = callsIn(open, path, records.slice(start), settings, isPrompt);
      const found = likeliest(calls);
      if (found && (isWhole || start > 0 || calls[0]?.placed.turn !== found.placed.turn)) return [found];
      if (!found && ++looks >= 2 * reach) break;
    }
    return [];
  }

  return {
    session: files.session,
    async findCall(settings, reach) {
      const parser = await files.loadParser();
      const found = likeliest(files.own().flatMap((path) => search(parser, path, settings, reach)));
      const verdict = found?.isInDoubt
        ? classify({ blocks: [], malformed: true })
        : found?.placed.turn.asking?.verdict;
      return found && verdict && { call: found.call, verdict };
    },
    async readPrompt(settings) {
      const [{ open }, [main, ...subagents]] = [await files.loadParser(), files.all()];
      const records = recordsSince(main, isPrompt);
      const { uuid, id, timestamp } = records[0] ?? {};
      // A subagent that began before the prompt can have worked since.
      const hasWorked = (path: string) => (lastTimestamp(path) ?? Infinity) >= (timeOf(timestamp) ?? 0);
      return {
        id: String(uuid ?? id ?? timestamp),
        calls: () => [
          ...callsIn(open, main, records, settings, isPrompt),
          ...subagents
            .filter(hasWorked)
            .flatMap((path) => callsIn(open, path, recordsSince(path), settings, isPrompt)),
          ...(files.unlogged ?? []),
        ],
      };
    },
  };
}

function callsIn(
  open: Agent['open'],
  path: string,
  records: JsonObject[],
  settings: Settings,
  isPrompt: LogFiles['isPrompt'],
): ReadCall[] {
  const calls: ReadCall[] = [];
  let isInDoubt = false;
  const fetches = {
    asked: (placed: PlacedCall) => calls.push({ placed, call: placed.call, isInDoubt }),
    answered: () => (isInDoubt = false),
    emitted: () => undefined,
  };
  const context = { format: { name: '' }, settings, judge: unjudged, fetches, subagents: new Map() };
  const parser = open({ ...context, emit: () => undefined }).openFile(path, true);
  for (const record of records) {
    isInDoubt = record === BROKEN || (isInDoubt && !isPrompt(record));
    if (record !== BROKEN) parser.read(record);
  }
  // Only the end of its log gives an open turn its verdict, but that also closes calls that still run.
  const running = new Set(calls.filter(({ placed }) => !placed.result));
  const endsInDoubt = isInDoubt;
  parser.finish();
  return calls.map((each) => ({
    ...each,
    outcome: running.has(each) ? undefined : each.placed.result?.outcome,
    isInDoubt: each.isInDoubt || endsInDoubt,
  }));
}
