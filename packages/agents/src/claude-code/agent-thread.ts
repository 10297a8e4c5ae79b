import { classify, type LogPosition, type ToolCall } from '@thinkspan/core';
import { readMessage, readPart, readToolResult } from '@thinkspan/dialects/anthropic';
import type { IdSet } from '@thinkspan/helpers';
import type { Actor, SessionContext } from '../engine/run.js';
import { ThreadSpans } from '../engine/thread-spans.js';
import { lacksUsage, type PlacedTurn } from '../engine/span-facts.js';
import { QUIET_MS } from '../engine/timing.js';
import type { AgentLinks } from './agent-links.js';
import { approvalOf } from './approval.js';
import { Attempts } from './attempts.js';
import type { ResponseLine, CallResult, Entry, Event, Launch } from './entry.js';
import { canNameCall, canNameTurn, looksUnique } from './ids.js';
import { OpenTurn } from './open-turn.js';

/** What the agents of one session share. */
export interface ClaudeSession {
  context: SessionContext;
  links: AgentLinks;
  /** The lines, responses and calls that were read, since a file can repeat any of them. */
  seen: IdSet;
  /** The permission mode at each prompt's first call, by trace. A subagent's log may name none. */
  modes: Map<string, string>;
}

interface GatheredTurn {
  placed: PlacedTurn;
  lines: OpenTurn;
  lastLine?: LogPosition;
}

/** A response that does not look whole may go on after this many later ones have begun. */
const MAX_INTERLEAVED = 3;

/**
 * Sorts one agent's lines into turns. A turn is ended only when no later line can change it,
 * which is what makes exporting a growing file the same as exporting it once.
 */
export class AgentThread {
  permissionMode: string | undefined;

  readonly #session: ClaudeSession;
  readonly #spans: ThreadSpans;
  readonly #attempts = new Attempts();
  #open: GatheredTurn[] = [];
  #latest: GatheredTurn | undefined;
  #lastAt: number | undefined;
  #hasStopped = false;

  constructor(agent: Actor, session: ClaudeSession) {
    this.#session = session;
    this.#spans = new ThreadSpans(agent, session.context);
  }

  /** Whether a response is awaited, or not yet emitted. */
  get isBusy(): boolean {
    return (
      this.#open.length > 0 ||
      this.#spans.prompts.awaitsResponse ||
      (!this.#hasStopped && this.#latest?.lines.endsWork === false)
    );
  }

  isPending(callId: string): boolean {
    return this.#spans.pairing.latest(callId) !== undefined;
  }

  read(entry: Entry, event: Event, fileTime: number): void {
    const at = entry.at ?? this.#lastAt ?? fileTime;
    if (entry.uuid !== undefined && !this.#session.seen.add(entry.uuid)) {
      if (event.kind === 'response')
        this.#open.find(({ lines }) => lines.hasLine(entry.uuid))?.lines.update(event);
      return;
    }
    this.#apply(event, entry, at);
    // Requests and retries are logged in the middle of a turn, so their times must not become its start.
    if (event.kind !== 'request' && event.kind !== 'retry') this.#lastAt = at;
  }

  /** Passes over a response that was copied from a session that is read too. Only its prompt matters here. */
  skip(entry: Entry, line: ResponseLine, fileTime: number): void {
    const { run } = this.#spans.placeTurn(line.id, entry.at ?? fileTime);
    for (const part of line.blocks.map(readPart))
      if (part.type === 'call') this.#session.links.called(part.call, `tool ${part.call.id ?? ''}`, run);
  }

  /** Emits a final answer that nothing has followed, in a session that may still be running. */
  settle(now: number): void {
    const last = this.#open.at(-1)?.lines;
    if (last?.isFinalAnswer && Math.abs(now - last.lastAt) >= QUIET_MS) this.#closeWholeTurns();
  }

  /** Emits a whole turn one of whose calls has a result, so that the call need not wait for the next response. */
  settleCalls(): void {
    this.#closeTurns(
      ({ lines, placed }) => lines.looksWhole && this.#spans.callsOf(placed).some((call) => call.result),
    );
  }

  finish(): void {
    this.#closeTurns();
    this.#spans.finish();
  }

  #apply(event: Event, entry: Entry, at: number): void {
    if (event.kind === 'results' || event.kind === 'prompt' || event.kind === 'agent-finished')
      for (const turn of [...this.#open, this.#latest]) turn?.lines.sawInput();
    switch (event.kind) {
      case 'response':
        this.#readResponseLine(event, entry, at);
        break;
      case 'results':
        for (const result of event.results) this.#readResult(result, at, event);
        break;
      case 'prompt':
        this.#closeWholeTurns();
        this.#spans.prompts.prompted(entry.uuid ?? `${entry.sessionId ?? ''} ${String(at)}`, at);
        this.#spans.prompts.addContent(() => readMessage({ content: event.content }).parts);
        break;
      case 'note': {
        // Claude Code follows a cut response with a note that asks the model to go on.
        const last = this.#latest?.lines;
        if (last?.hasPlaceholderEnding) last.cut = true;
        break;
      }
      case 'request':
        this.#attempts.requested(event, at);
        break;
      case 'retry':
        this.#attempts.retried();
        break;
      case 'call-started': {
        const call = this.#spans.pairing.latest(event.callId);
        if (call) call.startedAt ??= at;
        break;
      }
      case 'agent-finished':
        this.#closeWholeTurns();
        this.#spans.prompts.current?.awaitedAgents.delete(event.agentId);
        break;
      case 'failure':
        this.#readFailure(event.errorType, entry, at);
        break;
      case 'compaction': {
        this.#closeTurns();
        const key = entry.uuid ?? String(at);
        this.#spans.compacted(key, at, event, entry, `compaction ${key}`);
        break;
      }
      case 'interrupt':
        this.#latest?.lines.interrupted();
        this.#stop();
        break;
      case 'stopped':
        this.#stop();
    }
  }

  #stop(): void {
    this.#hasStopped = true;
    this.#closeTurns();
    this.#spans.rest();
  }

  #readResponseLine(line: ResponseLine, entry: Entry, at: number): void {
    const turn =
      [this.#latest, ...this.#open].findLast((each) => each?.lines.isContinuedBy(line)) ??
      this.#startTurn(line, entry, at);
    this.#hasStopped = false;
    turn.lastLine = this.#session.context.position;
    turn.placed.run.extendTo();
    for (const call of turn.lines.add(line, entry.uuid, at)) this.#addCall(call, turn, entry, at);
    for (const block of line.blocks) {
      // A server tool's result is part of the response.
      const result = readToolResult(block);
      if (result) this.#readResult({ ...result, outcome: result.failed ? 'error' : 'ok' }, at);
    }
  }

  #addCall(call: ToolCall, turn: GatheredTurn, entry: Entry, at: number): void {
    const { id = '' } = call;
    const isFirstUse = this.#session.seen.add(`call ${id}`);
    if (!isFirstUse && looksUnique(id) && looksUnique(turn.lines.id) && !turn.lines.sharesId) return;
    const key =
      isFirstUse && canNameCall(id)
        ? `tool ${id}`
        : `tool ${id} ${entry.uuid ?? turn.placed.key} ${String(turn.lines.callsSeen(call))}`;
    const { links, modes } = this.#session;
    const { run } = turn.placed;
    links.called(call, key, run);
    if (this.permissionMode && !modes.has(run.traceId)) modes.set(run.traceId, this.permissionMode);
    this.#spans.addCall(turn.placed, call, at, { key, origin: entry, line: lineOf(id, entry, at) });
  }

  #readResult({ callId, outcome, decision = {}, content }: CallResult, at: number, launch?: Launch): void {
    this.#spans.pairing.pair(callId, (placed) => {
      const { run } = placed.turn;
      run.extendTo();
      if (launch?.agentId) {
        this.#session.links.answered(placed.call, placed.key, launch.agentId, run);
        if (launch.inBackground) run.awaitedAgents.add(launch.agentId);
      }
      placed.call.approval = approvalOf(
        decision,
        this.permissionMode ?? this.#session.modes.get(run.traceId),
      );
      this.#spans.answer(placed, outcome, content, at);
    });
  }

  #startTurn(line: ResponseLine, first: Entry, at: number): GatheredTurn {
    const { seen, context } = this.#session;
    const { id, requestId = '' } = line;
    const isFirstUse = seen.add(`response ${id}`);
    const isNewRequest = seen.add(`request ${id} ${requestId}`);
    const isOpen = [this.#latest, ...this.#open].some((turn) => turn?.lines.id === id);
    if (!isNewRequest && !isOpen && looksUnique(id)) return this.#lateTurn(line, at);

    this.#closeWholeTurns();
    this.#closeTurns((_turn, index) => index < this.#open.length - MAX_INTERLEAVED);
    const lineKey =
      first.uuid ?? `${first.sessionId ?? ''} ${String(at)} ${String(this.#spans.pairing.turnCount)}`;
    const key = isFirstUse && canNameTurn(line) ? id : id ? `${id} ${lineKey}` : lineKey;
    const attempt = this.#attempts.answered(line, this.#lastAt ?? at);
    const lines = new OpenTurn(line, id || lineKey, attempt.reasoning, context.settings);
    lines.sharesId = !isFirstUse;
    const placed = this.#spans.startTurn(key, at, {
      attempt,
      origin: first,
      line: lineOf(id, first, attempt.start),
    });
    this.#open.push((this.#latest = { placed, lines }));
    return this.#latest;
  }

  /** A line can come after its turn's span has gone. A tool call on it still gets a span. */
  #lateTurn(line: ResponseLine, at: number): GatheredTurn {
    const { id, model } = line;
    const placed = this.#spans.placeTurn(id, at, { run: this.#spans.prompts.current });
    placed.asking = { id, model, verdict: classify({ blocks: [], cutShort: 'not_observed' }) };
    return { placed, lines: new OpenTurn(line, id, undefined, this.#session.context.settings) };
  }

  #readFailure(errorType: string, entry: Entry, at: number): void {
    this.#closeTurns();
    const attempt = this.#attempts.failed(this.#lastAt ?? at);
    const turn = this.#spans.placeTurn(entry.uuid ?? String(at), at, { attempt, origin: entry });
    this.#spans.failTurn(turn, errorType, at);
    turn.run.close();
  }

  #closeWholeTurns(): void {
    this.#closeTurns(
      ({ lines, placed }) => lines.looksWhole && this.#spans.callsOf(placed).every((call) => call.result),
    );
  }

  #closeTurns(isDue: (turn: GatheredTurn, index: number) => boolean = () => true): void {
    const due = this.#open.filter(isDue);
    if (due.length > 0) this.#open = this.#open.filter((turn) => !due.includes(turn));
    for (const { placed, lines, lastLine } of due) {
      const record = lines.record();
      placed.yieldsCalls = lacksUsage(record);
      this.#spans.endTurn(placed, record, lines.lastAt, lines.content?.map(readPart));
      if (lines.endsWork && placed.run.awaitedAgents.size === 0) placed.run.close(lines.lastAt, lastLine);
    }
    this.#spans.closeLeftRuns();
  }
}

function lineOf(id: string, { uuid, at }: Entry, fallbackAt: number): { id: string; at: number } | undefined {
  return uuid === undefined || looksUnique(id) ? undefined : { id: uuid, at: at ?? fallbackAt };
}
