import { statedCharsInAnswer, type LogPosition } from '@thinkspan/core';
import { asArray, asName, asObject, hasText, IdSet, isObject, type JsonObject } from '@thinkspan/helpers';
import type { FileParser } from '../agent.js';
import type { PlacedCall, PlacedTurn, ThreadSpans } from '../engine/thread-spans.js';
import { timeOf } from '../engine/timing.js';
import { isPrompt, summaryOf, textOf, toTurn } from './message.js';
import { outcomeOf, responseOf } from './outcome.js';
import { projectOf } from './sessions.js';

/** Only a recent message is written again, as its tools progress. */
const MAX_REMEMBERED = 64;

/** A message is written whole each time that it changes. Its turn is settled once it has usage, and only its calls go on. */
export class ChatParser implements FileParser {
  lastAt: number | undefined;
  isBusy = false;

  readonly #spans: ThreadSpans;
  readonly #seen = new IdSet();
  readonly #recent = new Map<string, { turn: PlacedTurn; calls: PlacedCall[] }>();
  /** A response with no usage yet. If none comes, and it only calls tools, it is a part of the response before. */
  #undecided: { key: string; message: JsonObject; at: number; position: LogPosition | undefined } | undefined;
  #lastTurn: PlacedTurn | undefined;
  /** When the model was last given something to answer. */
  #inputAt: number | undefined;

  constructor(spans: ThreadSpans, path: string) {
    this.#spans = spans;
    spans.context.project ??= projectOf(path);
  }

  read(record: JsonObject): void {
    this.lastAt ??= timeOf(record.startTime);
    // Removals are ignored: a response that was rewound still happened.
    const listed = asArray(asObject(record.$set).messages).map(asObject);
    // A compression lists messages that nobody wrote, and those lead to no response.
    const restored = listed.slice(0, listed.findLastIndex(isResponse) + 1);
    for (const message of [record, ...asArray(record.messages).map(asObject), ...restored]) {
      if (typeof message.type === 'string') this.#readMessage(message);
    }
  }

  rest(): void {
    this.#decide();
    this.#spans.rest();
    this.isBusy = false;
  }

  finish(): void {
    this.#decide();
    this.#spans.finish();
  }

  #readMessage(message: JsonObject): void {
    const at = timeOf(message.timestamp) ?? this.lastAt ?? 0;
    const id = asName(message.id) ?? String(at);
    // A resumed session can copy a message, id and all. An id that is not random is only this session's.
    const key = `gemini-cli ${id.length >= 32 ? '' : (this.#spans.origin.sessionId ?? '')} ${id}`;
    this.lastAt = Math.max(this.lastAt ?? at, at);
    if (message.type === 'gemini' && !isResponse(message)) return;
    const { position } = this.#spans.context;
    const known = this.#recent.get(key);
    if (known) {
      if (this.#readCalls(message, known, at)) known.turn.run.extendTo();
    } else if (this.#undecided?.key === key) {
      this.#undecided = { ...this.#undecided, message, position };
    } else if (this.#seen.add(key)) {
      if (message.type !== 'info' && message.type !== 'warning') this.#decide();
      if (message.type === 'gemini') this.#undecided = { key, message, at, position };
      else if (message.type === 'user') this.#readUser(message, key, at);
      else if (message.type === 'error' && this.isBusy) this.#fail(key, at);
    }
    if (isObject(this.#undecided?.message.tokens)) this.#decide();
  }

  #readUser(message: JsonObject, key: string, at: number): void {
    this.#inputAt = at;
    if (!isPrompt(message)) return;
    this.isBusy = true;
    this.#lastTurn = undefined;
    this.#spans.prompts.prompted(key, at, textOf(message.content));
  }

  /** The log does not say what kind of error it was. One that comes while a response is due is taken for a failed request. */
  #fail(key: string, at: number): void {
    this.#spans.fail(key, { start: this.#inputAt ?? at }, '_OTHER', at);
    this.isBusy = false;
  }

  #decide(): void {
    if (!this.#undecided) return;
    const { key, message, at, position } = this.#undecided;
    this.#undecided = undefined;
    const text = textOf(message.content);
    const onlyCalls = !isObject(message.tokens) && !hasText(text) && asArray(message.toolCalls).length > 0;
    const turn = (onlyCalls ? this.#lastTurn : undefined) ?? this.#spans.startTurn(key, this.#inputAt ?? at);
    if (!turn.asking) {
      const { captureContent, reasonFields } = this.#spans.context.settings;
      const summary = summaryOf(message, captureContent);
      const content = [...(summary ? [summary] : []), ...(text ? [{ type: 'text', text } as const] : [])];
      const record = toTurn(message, asName(message.id) ?? key, summary);
      record.reasonChars = statedCharsInAnswer(text, reasonFields);
      this.#spans.endTurn(turn, record, at, content);
      this.#inputAt = at;
    }
    turn.run.extendTo(position);
    this.#lastTurn = turn;
    this.isBusy = !hasText(text);
    const known = { turn, calls: [] };
    this.#recent.set(key, known);
    for (const oldest of [...this.#recent.keys()].slice(0, -MAX_REMEMBERED)) this.#recent.delete(oldest);
    this.#readCalls(message, known, at);
  }

  /** Returns whether the message has a call or a result that is new. */
  #readCalls(
    message: JsonObject,
    { turn, calls }: { turn: PlacedTurn; calls: PlacedCall[] },
    at: number,
  ): boolean {
    const claimed = new Set<PlacedCall>();
    let hasNews = false;
    for (const entry of asArray(message.toolCalls).map(asObject)) {
      const [id, name = 'unknown'] = [asName(entry.id), asName(entry.name)];
      let call = calls.find((each) => each.call.id === id && each.call.name === name && !claimed.has(each));
      if (!call) {
        calls.push((call = this.#spans.addCall(turn, { id, name, input: entry.args }, at)));
        this.isBusy = hasNews = true;
      }
      claimed.add(call);
      const agentId = asName(entry.agentId);
      if (agentId) this.#spans.linkSubagent(agentId, call, asName(asObject(entry.args).agent_name));
      const outcome = outcomeOf(entry);
      if (!outcome || call.result) continue;
      const answeredAt = (this.#inputAt = timeOf(entry.timestamp) ?? at);
      this.lastAt = Math.max(this.lastAt ?? answeredAt, answeredAt);
      this.#spans.answer(call, outcome, responseOf(entry.result), answeredAt);
      hasNews = true;
    }
    return hasNews;
  }
}

function isResponse({ type, model, tokens }: JsonObject): boolean {
  return type === 'gemini' && Boolean(model ?? tokens);
}
