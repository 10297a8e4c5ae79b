import type { SpanContext } from '@opentelemetry/api';
import type { AskingTurn } from '@thinkspan/core';
import { echoes, type AnsweredTurn, type History } from '@thinkspan/dialects';

/** Who made a call, where one recorder serves many. */
export interface Client {
  /** What it calls itself. Loops under different names never join. */
  name: string;
  /** A fingerprint of what it shows of itself, which can change within a loop. */
  print: number;
}

/** What is remembered of a turn that asked for tools. Ids can repeat or be absent, and this tells such turns apart. */
export interface TurnTrail extends AnsweredTurn {
  /** The parent of the loop's spans: the app's span, or else the loop's first `chat` span. */
  loop?: SpanContext;
  client?: Client;
  openCalls: number;
  /** The model has seen content that a call of this loop brought in. */
  afterFetch?: boolean;
  /** It will have by the next turn. */
  hasFetch?: boolean;
  /** Set when the turn ends. */
  asking?: AskingTurn;
}

/** What a request holds that can show which earlier turn it continues. */
export interface FollowUp {
  history: History;
  client: Client | undefined;
  previousResponseId: string | undefined;
  continuationToken: string | undefined;
  /** The trace of the app's span around the request. */
  traceId: string | undefined;
}

/** Values that a turn and its follow-up are likely to share, by which it is found among very many. */
export const hintsOfTurn = ({ responseId, loop, opening }: TurnTrail) =>
  [responseId, loop?.traceId, opening?.print].filter((hint) => hint !== undefined);
export const hintsOfFollowUp = ({ previousResponseId, traceId, history }: FollowUp) => [
  previousResponseId,
  traceId,
  history.promptPrint,
  history.echo.argumentsPrint,
];

/** How well a request fits as the follow-up to a turn. Each criterion outweighs all the later ones. */
export function fitOf(turn: TurnTrail, { history, client, previousResponseId, traceId }: FollowUp): number {
  const { echo } = history;
  const signs = [
    previousResponseId !== undefined && previousResponseId === turn.responseId,
    traceId !== undefined && traceId === turn.loop?.traceId,
    client?.print === turn.client?.print,
    turn.opening ? turn.opening.print === history.printOfEntry(turn.opening.index) : false,
    turn.historyLength === echo.index,
    echoes(history, turn.given),
    turn.argumentsPrint === echo.argumentsPrint,
    // A request with no reasoning is not blamed for one turn while its twin, which gave none, still waits.
    turn.asking !== undefined && !turn.given && turn.openCalls > 0,
  ];
  return signs.reduce((score, holds) => score * 2 + Number(holds), 0);
}
