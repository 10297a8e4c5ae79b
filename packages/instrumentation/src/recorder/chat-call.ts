import type { Span } from '@opentelemetry/api';
import { ATTR, classify, lessReadable, SEMCONV, turnAttributes, type CutShort } from '@thinkspan/core';
import { carriedOf, responseContent, wasSwapped, type ResponseReader } from '@thinkspan/dialects';
import { fingerprint } from '@thinkspan/helpers';
import { guard, warnOnce } from '../guard.js';
import type { BackgroundResponses } from './background.js';
import type { CallOptions, KeptRequest } from './call-request.js';
import type { Deadlines, Waiting } from './deadlines.js';
import { HeldSpan } from './held-span.js';
import type { OtherTracers } from './other-tracers.js';
import type { ToolRegistry } from './tool-registry.js';
import type { ToolScope, ToolSpan } from './tool-span.js';

/** What the calls of one recorder share. */
interface Shared {
  tools: ToolRegistry;
  background: BackgroundResponses<ChatCall>;
  deadlines: Deadlines;
  openCalls: Deadlines;
  otherTracers: OtherTracers;
}

/** One API call, from its request until its turn is judged. A tap tells it what the app gets. */
export class ChatCall implements Waiting {
  idleSince: number | undefined;
  readonly isPoll: boolean;
  /** The request failed with nothing seen, so that a retry can take its place on another tracer's span. */
  failedEarly = false;
  /** For a tap to let go of what it holds for this call. */
  onStopped: (() => void) | undefined;

  readonly #shared: Shared;
  readonly #request: KeptRequest;
  readonly #options: CallOptions;
  readonly #startedAt = Date.now();
  readonly #toolSpans: ToolSpan[] = [];
  #reader: ResponseReader;
  #held: HeldSpan | undefined;
  #scope: ToolScope | undefined;
  #isConfirmed: boolean;
  /** The calls that this one may be the same as. Not known, for an outer tap, until its response has come. */
  #alike: ChatCall[] | undefined;
  /** Of the response's body or first event. It stands in for an id, which some formats lack. */
  #firstPrint: number | undefined;
  #streaming = false;
  #state: 'reading' | 'awaiting a poll' | 'over' = 'reading';
  #stoppedBy: CutShort = 'not_observed';
  /** Set for a call that was given up, which ends when it was last seen. */
  #endTime: number | undefined;

  constructor(shared: Shared, request: KeptRequest, options: CallOptions) {
    this.#shared = shared;
    this.#request = request;
    this.#options = options;
    this.isPoll = options.isPoll ?? false;
    const { dialect, model, background, settings } = request;
    const broken = shared.background.waitingFor(this.#keyOf(options.resumes));
    this.#reader = broken ? broken.#reader : dialect.reader({ model, background, ...settings });
    if (options.resumes) this.#reader.resume(options.resumes);
    if (broken) broken.idleSince = undefined;
    this.#isConfirmed = !options.unconfirmed;
    if (!options.isOuter) this.mayRepeat([]);
    shared.openCalls.add(this);
  }

  /** The span, if Thinkspan made it and has already started it. */
  get ownSpan(): Span | undefined {
    return this.#held?.isBorrowed ? undefined : this.#held?.span;
  }

  get isReading(): boolean {
    return this.#state === 'reading';
  }

  /** For a call that began unconfirmed. */
  confirm(): void {
    this.#isConfirmed = true;
    if (this.isReading && this.#alike?.length === 0) this.#hold();
  }

  get isOuter(): boolean {
    return this.#alike === undefined;
  }

  /** Of `calls`, one with the same prompt and the same response is this very call, as an inner tap saw it. */
  mayRepeat(calls: ChatCall[]): void {
    this.#alike = calls.filter((call) => call.#request.opening?.print === this.#request.opening?.print);
    if (this.#isConfirmed) this.confirm();
  }

  /** For a call that has no span yet, and needs none. */
  discard(): void {
    if (!this.#held) this.#leave();
  }

  /** The call waits for the app to read on. Only that time counts toward its deadline. */
  awaitsApp(): void {
    this.idleSince = Date.now();
  }

  awaitsServer(): void {
    if (this.isReading) this.idleSince = undefined;
  }

  /** A whole response, or `undefined` for one that is not JSON. */
  body(body: unknown): void {
    if (!this.isReading) return;
    this.#reader.body(body);
    if (!this.#reader.built.id) this.#firstPrint = fingerprint(body);
    this.#stopReading();
  }

  /** An event of a stream, or `undefined` for one that is not JSON. */
  event(event: unknown): void {
    if (!this.isReading) return;
    this.#streaming = true;
    const reader = this.#reader;
    reader.event(event);
    if (!reader.built.id) this.#firstPrint ??= fingerprint(event);
    if (!this.#isConfirmed && !this.isPoll && reader.isFromModel) this.confirm();
    // A call can be run while its turn still streams. One in the background may be read a second time.
    if (reader.built.tools.length > 0 && this.#held && !reader.inBackground) this.#takeTools();
    if (reader.done) this.#stopReading();
  }

  /** The server closed the stream in good order, which it can do too early. */
  streamEnded(): void {
    if (!this.isReading) return;
    const reader = this.#reader;
    reader.done = reader.whole;
    if (!reader.recognized && !reader.errorType) this.unreadable();
    else this.stopped('request_failed', 'api_error');
  }

  unreadable(): void {
    if (!this.isReading) return;
    this.#reader.giveUp();
    this.stopped('not_observed');
  }

  /** Nothing more will be seen. `why` has no effect once the response was seen whole. */
  stopped(why: CutShort, errorType?: string): void {
    if (!this.isReading) return;
    const reader = this.#reader;
    if (why === 'request_failed' && !reader.whole) reader.errorType ??= errorType ?? '_OTHER';
    this.#stoppedBy = why;
    this.#stopReading();
  }

  #stopReading(): void {
    const reader = this.#reader;
    this.onStopped?.();
    const key = this.#backgroundKey();
    const { background } = this.#shared;
    const isRepeat = this.#alike?.some((call) => this.#hasResponseOf(call));
    if (isRepeat || (!this.#isConfirmed && !reader.isFromModel && !background.waitingFor(key))) {
      this.#leave();
    } else if (key === undefined) {
      this.#record(reader);
    } else if (reader.whole) {
      const owner = background.finished(key, this, reader.inBackground);
      if (owner !== this) this.#leave();
      if (owner) owner.#record(reader, this.isPoll);
    } else {
      const waiter = background.stillRunning(key, this);
      if (waiter === this) this.#state = 'awaiting a poll';
      else this.#leave();
      waiter?.awaitsApp();
    }
  }

  abandon(): void {
    const lastSeenAt = this.idleSince;
    const unread = lastSeenAt !== undefined && !this.#streaming;
    this.#endTime = lastSeenAt ?? Date.now();
    this.stopped(unread ? 'not_observed' : 'interrupted');
    if (this.#state === 'awaiting a poll') {
      this.#shared.background.giveUp(this.#backgroundKey() ?? '', this);
      this.#record(this.#reader);
    }
    this.#held?.abandon();
  }

  #hasResponseOf(inner: ChatCall): boolean {
    const { id } = this.#reader.built;
    if (id !== inner.#reader.built.id) return false;
    // The AWS SDK reshapes a response, so its print differs from that of the bytes.
    if (id || this.#options.source === 'aws-sdk') return true;
    return this.#request.model === inner.#request.model && this.#firstPrint === inner.#firstPrint;
  }

  #backgroundKey(): string | undefined {
    const { inBackground, built } = this.#reader;
    return inBackground || this.isPoll ? this.#keyOf(built.id) : undefined;
  }

  #keyOf(responseId: string | undefined): string | undefined {
    return responseId && `${this.#options.server?.host ?? ''} ${responseId}`;
  }

  #leave(): void {
    this.#state = 'over';
    this.#shared.openCalls.delete(this);
  }

  #hold(): HeldSpan {
    const { span, loop } = this.#request;
    return (this.#held ??= this.#shared.otherTracers.borrowChatSpan(span, this, loop) ?? HeldSpan.own(span));
  }

  #toolScope(): ToolScope {
    const { span, loop, afterFetch, settings, opening, historyLength, outline, dialect } = this.#request;
    const { context: chat, parent } = this.#hold();
    return (this.#scope ??= {
      output: span.output,
      deadlines: this.#shared.deadlines,
      settings,
      attributes: this.#options.attributes,
      marks: { [ATTR.SOURCE]: this.#options.source, [ATTR.API]: dialect.api },
      chat,
      turn: {
        responseId: this.#reader.built.id,
        loop: parent ?? loop ?? chat,
        client: this.#options.client,
        opening,
        historyLength,
        argumentsPrint: 0,
        outline,
        openCalls: 0,
        afterFetch,
      },
    });
  }

  #takeTools(): void {
    const { tools } = this.#shared;
    for (const part of this.#reader.built.tools.splice(0)) {
      if (part.type === 'call') {
        this.#toolSpans.push(
          tools.add(part.call, this.#toolScope(), this.#streaming ? Date.now() : this.#startedAt),
        );
      } else if (part.type === 'plan') {
        tools.addPlan(part.plan, this.#toolScope());
      } else if (part.type === 'result') {
        const { callId: id, name = '' } = part.result;
        const { turn } = this.#toolScope();
        // A server tool of a paused turn is answered by the next response.
        tools.find({ id, name }, turn.loop?.traceId, turn)?.span?.answered(part.result);
      }
    }
  }

  #record(reader: ResponseReader, wasPolled = false): void {
    this.#leave();
    this.#reader = reader;
    const { reasoning, model: requestedModel, settings, content, dialect } = this.#request;
    const { errorType } = reader;
    const asked = this.#options.asking?.asked;
    const sent = asked ? { ...reasoning, display: 'summarized' } : reasoning;
    const turn = reader.finish(sent, reader.done ? undefined : this.#stoppedBy);
    const model = turn.model ?? requestedModel;
    const verdict = classify(turn.model ? turn : { ...turn, model }, settings);
    this.failedEarly = errorType !== undefined && turn.blocks.length === 0 && !turn.hasOtherOutput;
    turn.swapped = wasSwapped(this.#request, reader.built);
    turn.carried = carriedOf(this.#request.outline.carrying, reader.built.removals);
    if (turn.carried === 'dropped')
      warnOnce(
        `dropped ${dialect.api}`,
        `a request answered tool calls without the reasoning behind them (${dialect.title}). ${dialect.dropRemedy}`,
      );

    const held = this.#hold();
    const attributes = turnAttributes(turn, verdict);
    // Alerts link to their spans by this, and some formats do not name the model again.
    if (reader.recognized) attributes[SEMCONV.RESPONSE_MODEL] = model;
    attributes[ATTR.SOURCE] = this.#options.source;
    attributes[ATTR.API] = dialect.api;
    if (asked) attributes[ATTR.ASKED] = true;
    attributes[ATTR.TIMING] = wasPolled || this.#endTime !== undefined ? 'inferred' : 'measured';
    attributes[SEMCONV.ERROR_TYPE] = errorType;
    const { parts } = reader.built;
    Object.assign(
      attributes,
      content,
      parts.length > 0 && guard(() => responseContent(parts, turn.finishReason)),
    );
    held.finish(attributes, this.#endTime);

    this.#takeTools();
    if (!this.#scope) return;
    this.#scope.turn.asking = lessReadable(this.#request.unfinished, { id: turn.id, model, verdict });
    this.#scope.turn.given = reader.given;
    const now = Date.now();
    for (const tool of this.#toolSpans.splice(0)) tool.turnEnded(now);
  }
}
