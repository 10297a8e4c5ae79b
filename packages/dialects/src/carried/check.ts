// Whether a request sends back the reasoning behind the calls that it answers. A false alarm is worse than none.

import type { Carried } from '@thinkspan/core';
import type { RequestFacts } from '../dialect.js';
import type { History } from '../history.js';
import type { Removal } from '../shared/turn-builder.js';
import { digestOf } from './digest.js';
import type { GivenBlock, GivenReasoning } from './given.js';

/** How many of a turn's entries can be neither reasoning, a call nor a result. */
const OTHER_ENTRIES = 16;
/** Some servers only count their calls, so that every loop has a `call_0` or a `functions.NAME:0`. */
const RANDOM_ID = /(?=[a-z]{0,7}\d)[a-z\d]{8}|[a-z\d]{20}/i;

/** What is kept of a request, by which the next is compared with it. */
export interface RequestOutline {
  api: string;
  model: string | undefined;
  /** The fingerprint of its history's last entry. */
  lastPrint: number;
  /** What it did with the reasoning of the turn before. */
  carrying: Carrying | undefined;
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

export function compareReasoning(
  turn: AnsweredTurn,
  history: History,
  facts: RequestFacts,
): Carrying | undefined {
  const { given, historyLength, outline } = turn;
  if (!given || !outline || history.results.length === 0 || history.pausedCalls.length > 0) return undefined;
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
    !surelyAnswers(turn, given, history, someAreBack);
  return isInDoubt ? carrying : { ...carrying, sent: 'dropped' };
}

/** Loops with one prompt and no random ids look alike, and another process can have seen the turn that is answered. */
function surelyAnswers(
  { opening, argumentsPrint, outline }: AnsweredTurn,
  given: GivenReasoning,
  history: History,
  someAreBack: boolean,
): boolean {
  const ids = history.results.flatMap((result) =>
    result.callId !== undefined && given.callIds.includes(digestOf(result.callId))
      ? result.callId.replace(history.toolNameOf(result) ?? '', '')
      : [],
  );
  if (ids.some((id) => RANDOM_ID.test(id))) return true;
  if (!opening) return false;
  if (opening.print !== history.printOfEntry(opening.index)) return false;
  if (ids.length === 0 && argumentsPrint !== (history.echo.argumentsPrint ?? 0)) return false;
  const before = outline?.carrying;
  if (someAreBack || (before && echoes(history, before.given, before.from))) return true;
  // Reasoning that is not this turn's is more likely another's than changed.
  const echoed = history.returnedFrom(history.echo.index);
  return !(given.isSigned ? echoed?.hasBlob : echoed?.hasReasoningText);
}

/** Whether a history has any of this reasoning from an entry on, which by default begins the model's last turn. */
export function echoes(
  history: History,
  given: GivenReasoning | undefined,
  from = history.echo.index,
): boolean {
  const returned = given && history.returnedFrom(from);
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
