// Whether a request sends back the reasoning behind the calls that it answers. A false alarm is worse than none.

import type { Carried } from '@thinkspan/core';
import type { RequestFacts } from '../dialect.js';
import type { History } from '../history.js';
import type { Removal } from '../shared/turn-builder.js';
import { digestOf } from './digest.js';
import type { GivenBlock, GivenReasoning } from './given.js';

/** Between this many digests and twice as many are remembered. */
const RECENT_DIGESTS = 20_000;
/** How many of a turn's entries can be neither reasoning, a call nor a result. */
const OTHER_ENTRIES = 16;
/** Some servers only count their calls, so that every loop has a `call_0`. */
const RANDOM_ID = /(?=[a-z]{0,7}\d)[a-z\d]{8}|[a-z\d]{20}/i;

/** What is kept of a request, by which the next is compared with it. */
export interface RequestOutline {
  api: string;
  model: string | undefined;
  /** The fingerprint of its history's last entry. */
  lastPrint: number;
}

/** The prompt that began a loop, by its place in the history and its fingerprint. */
export interface Opening {
  index: number;
  print: number;
}

export interface AnsweredTurn {
  responseId?: string;
  opening?: Opening;
  historyLength: number;
  /** The fingerprints of its calls' arguments, summed. */
  argumentsPrint: number;
  outline?: RequestOutline;
  given?: GivenReasoning;
}

/** What a request did with the reasoning. Its response can still say that the API removed some. */
export interface Carrying {
  sent: 'kept' | 'dropped' | undefined;
  given: GivenReasoning;
  /** Where the answered turn begins in the history. */
  from: number;
}

export class CarryCheck {
  /** Loops with one prompt and no ids look alike, and a request can be taken for another's. These tell. */
  #recent = new Set<number>();
  #older = new Set<number>();

  remember(given: GivenReasoning | undefined): GivenReasoning | undefined {
    if (this.#recent.size >= RECENT_DIGESTS) [this.#older, this.#recent] = [this.#recent, new Set()];
    for (const { digests } of given?.blocks ?? []) for (const digest of digests) this.#recent.add(digest);
    return given;
  }

  compare(turn: AnsweredTurn, history: History, facts: RequestFacts): Carrying | undefined {
    const { given, historyLength, outline } = turn;
    if (!given || !outline || history.results.length === 0 || history.pausedCalls.length > 0)
      return undefined;
    const { previousResponseId: previous } = facts;
    if (facts.inConversation || (previous !== undefined && previous === turn.responseId))
      return { sent: 'kept', given, from: 0 };

    const { index } = history.echo;
    const isInPlace = historyLength <= index && history.printOfEntry(historyLength - 1) === outline.lastPrint;
    // In a history that the app has trimmed or rewritten, only the turn's size tells how far back it can begin.
    const size =
      2 * (given.blocks.length + Math.max(given.callIds.length, history.results.length)) + OTHER_ENTRIES;
    const returned = history.returnedFrom(isInPlace ? historyLength : index - size);
    const carrying = { sent: undefined, given, from: isInPlace ? historyLength : index };
    if (!returned) return carrying;

    const isStored = given.isStored ?? facts.store !== false;
    const isBack = ({ digests, id }: GivenBlock) =>
      digests.some((digest) => returned.digests.has(digest)) ||
      (id !== undefined &&
        isStored &&
        (digests.length === 0 || given.inBackground ? returned.digests : returned.references).has(id));
    const missing = given.blocks.filter((block) => !isBack(block));
    const someAreBack = missing.length < given.blocks.length;
    if (!missing.some(({ isRequired, digests }) => isRequired && (isStored || digests.length > 0)))
      return someAreBack ? { ...carrying, sent: 'kept' } : carrying;

    const isInDoubt =
      !returned.hasTurn ||
      returned.hasCompaction ||
      (returned.hasInlineReasoning && !given.isSigned) ||
      (someAreBack && given.mayRepeatBlobs) ||
      // Another model cannot use the reasoning, and a new prompt does not need it.
      outline.api !== history.api ||
      outline.model !== facts.model ||
      history.endsInPrompt ||
      !this.#surelyAnswers(turn, given, history);
    return isInDoubt ? carrying : { ...carrying, sent: 'dropped' };
  }

  #surelyAnswers(
    { opening, argumentsPrint }: AnsweredTurn,
    given: GivenReasoning,
    history: History,
  ): boolean {
    const ids = history.results
      .flatMap(({ callId }) => callId ?? [])
      .filter((id) => given.callIds.includes(digestOf(id)));
    if (ids.some((id) => RANDOM_ID.test(id))) return true;
    if (!opening) return false;
    if (opening.print !== history.printOfEntry(opening.index)) return false;
    if (ids.length === 0 && argumentsPrint !== (history.echo.argumentsPrint ?? 0)) return false;
    const own = new Set(given.blocks.flatMap(({ digests }) => digests));
    const isAnothers = (digest: number) =>
      !own.has(digest) && (this.#recent.has(digest) || this.#older.has(digest));
    return ![...(history.returnedFrom(history.echo.index)?.digests ?? [])].some(isAnothers);
  }
}

/** Whether the model's last turn in a history has any of this reasoning. */
export function echoes(history: History, given: GivenReasoning | undefined): boolean {
  const returned = given && history.returnedFrom(history.echo.index);
  return given?.blocks.some(({ digests }) => digests.some((each) => returned?.digests.has(each))) ?? false;
}

/** `removals` are what the response says that the API took out of the request. */
export function carriedOf(carrying: Carrying | undefined, removals: readonly Removal[]): Carried | undefined {
  if (!carrying || carrying.sent === 'dropped') return carrying?.sent;
  const isOfTurn = ({ entry = Infinity, itemId }: Removal) =>
    itemId === undefined
      ? entry >= carrying.from
      : carrying.given.blocks.some(({ id }) => id === digestOf(itemId));
  return removals.some(isOfTurn) ? 'cleared' : carrying.sent;
}
