import { classify, type AskingTurn, type LogPosition, type ToolCall } from '@thinkspan/core';
import { readMessage, readPart, readToolResult } from '@thinkspan/dialects/anthropic';
import type { IdSet } from '@thinkspan/helpers';
import type { SessionContext } from '../agent.js';
import { Prompts } from '../engine/prompts.js';
import { Run, type Actor } from '../engine/run.js';
import { chatFacts, compactionFacts, failureFacts, type Attempt } from '../engine/span-facts.js';
import { QUIET_MS } from '../engine/timing.js';
import type { AgentLinks } from './agent-links.js';
import { Attempts } from './attempts.js';
import type { Answer, Compaction, Entry, Event } from './entry.js';
import { canNameCall, canNameTurn, looksUnique } from './ids.js';
import { OpenTurn } from './open-turn.js';
import { ToolCalls, type CallingTurn } from './tool-calls.js';

/** What the agents of one session share. */
export interface ClaudeSession {
  context: SessionContext;
  links: AgentLinks;
  /** The lines, responses and calls that were read, since a file can repeat any of them. */
  seen: IdSet;
}

interface GatheredTurn extends CallingTurn {
  key: string;
  lines: OpenTurn;
  attempt: Attempt;
  first: Entry;
  lastLine?: LogPosition;
}

/** A response that does not look whole may go on after this many later ones have begun. */
const MAX_INTERLEAVED = 3;

/**
 * Turns one agent's lines into spans. A span is emitted only when no later line can change it,
 * which is what makes exporting a growing file the same as exporting it once.
 */
export class AgentThread {
  readonly #session: ClaudeSession;
  readonly #prompts: Prompts;
  readonly #calls: ToolCalls;
  readonly #attempts = new Attempts();
  /** Runs that a later prompt has replaced, and that still have an open turn. */
  readonly #leftRuns = new Set<Run>();
  #open: GatheredTurn[] = [];
  #latest: GatheredTurn | undefined;
  #lastAt: number | undefined;
  #hasStopped = false;

  constructor(agent: Actor, session: ClaudeSession) {
    this.#session = session;
    this.#prompts = new Prompts(agent, session.context);
    this.#calls = new ToolCalls(session);
  }

  /** Whether a response is awaited, or not yet emitted. */
  get isBusy(): boolean {
    return (
      this.#open.length > 0 ||
      this.#prompts.awaitsResponse ||
      (!this.#hasStopped && this.#latest?.lines.endsWork === false)
    );
  }

  isPending(callId: string): boolean {
    return this.#calls.waiting(callId) !== undefined;
  }

  read(entry: Entry, event: Event, fileTime: number): void {
    const at = entry.at ?? this.#lastAt ?? fileTime;
    if (entry.uuid !== undefined && !this.#session.seen.add(entry.uuid)) {
      if (event.kind === 'answer')
        this.#open.find(({ lines }) => lines.hasLine(entry.uuid))?.lines.update(event);
      return;
    }
    this.#apply(event, entry, at);
    // Requests and retries are logged in the middle of a turn, so their times must not become its start.
    if (event.kind !== 'request' && event.kind !== 'retry') this.#lastAt = at;
  }

  /** Passes over a response that was copied from a session that is read too. Only its prompt matters here. */
  skip(entry: Entry, answer: Answer, fileTime: number): void {
    const run = this.#runFor(answer.id, entry.at ?? fileTime);
    for (const part of answer.blocks.map(readPart))
      if (part.type === 'call') this.#session.links.called(part.call, `tool ${part.call.id ?? ''}`, run);
  }

  /** Emits a final answer that nothing has followed, in a session that may still be running. */
  settle(now: number): void {
    const last = this.#open.at(-1)?.lines;
    if (last?.isFinalAnswer && Math.abs(now - last.lastAt) >= QUIET_MS) this.#closeWholeTurns();
  }

  /** Emits a whole turn one of whose calls has a result, so that the call need not wait for the next response. */
  settleCalls(): void {
    this.#closeTurns((turn) => turn.lines.looksWhole && this.#calls.anyAnsweredOf(turn));
  }

  finish(): void {
    if (this.#prompts.current) this.#leftRuns.add(this.#prompts.current);
    this.#closeTurns();
  }

  #apply(event: Event, entry: Entry, at: number): void {
    if (event.kind === 'results' || event.kind === 'prompt' || event.kind === 'agent-finished')
      for (const turn of [...this.#open, this.#latest]) turn?.lines.sawInput();
    switch (event.kind) {
      case 'answer':
        this.#readAnswer(event, entry, at);
        break;
      case 'results':
        for (const result of event.results) this.#calls.answered(result, at, event);
        break;
      case 'prompt':
        this.#closeWholeTurns();
        this.#prompts.prompted(entry.uuid ?? `${entry.sessionId ?? ''} ${String(at)}`, at);
        this.#prompts.addContent(() => readMessage({ content: event.content }).parts);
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
        const call = this.#calls.waiting(event.callId);
        if (call) call.startedAt ??= at;
        break;
      }
      case 'agent-finished':
        this.#closeWholeTurns();
        this.#prompts.current?.awaitedAgents.delete(event.agentId);
        break;
      case 'failure':
        this.#readFailure(event.errorType, entry, at);
        break;
      case 'compaction':
        this.#readCompaction(event, entry, at);
        break;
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
    const run = this.#prompts.current;
    if (run?.awaitedAgents.size === 0) run.close();
  }

  #readAnswer(answer: Answer, entry: Entry, at: number): void {
    const turn =
      [this.#latest, ...this.#open].findLast((each) => each?.lines.isContinuedBy(answer)) ??
      this.#startTurn(answer, entry, at);
    this.#hasStopped = false;
    turn.lastLine = this.#session.context.position;
    turn.run.extendTo();
    for (const call of turn.lines.add(answer, entry.uuid, at)) this.#addCall(call, turn, entry, at);
    for (const block of answer.blocks) {
      // A server tool's result is part of the response.
      const result = readToolResult(block);
      if (result) this.#calls.answered({ ...result, outcome: result.failed ? 'error' : 'ok' }, at);
    }
  }

  #addCall(call: ToolCall, turn: GatheredTurn, entry: Entry, at: number): void {
    const { id = '' } = call;
    const isFirstUse = this.#session.seen.add(`call ${id}`);
    if (!isFirstUse && looksUnique(id) && looksUnique(turn.lines.id) && !turn.lines.sharesId) return;
    const key =
      isFirstUse && canNameCall(id)
        ? `tool ${id}`
        : `tool ${id} ${entry.uuid ?? turn.key} ${String(turn.lines.callsSeen(call))}`;
    this.#calls.add({ key, call, turn, origin: entry, askedAt: at, line: lineOf(id, entry, at) });
  }

  #startTurn(answer: Answer, first: Entry, at: number): GatheredTurn {
    const { seen, context } = this.#session;
    const { id, requestId = '' } = answer;
    const isFirstUse = seen.add(`response ${id}`);
    const isNewRequest = seen.add(`request ${id} ${requestId}`);
    const isOpen = [this.#latest, ...this.#open].some((turn) => turn?.lines.id === id);
    if (!isNewRequest && !isOpen && looksUnique(id)) return this.#lateTurn(answer, first, at);

    this.#closeWholeTurns();
    this.#closeTurns((_turn, index) => index < this.#open.length - MAX_INTERLEAVED);
    const lineKey = first.uuid ?? `${first.sessionId ?? ''} ${String(at)} ${String(this.#calls.turnCount)}`;
    const key = isFirstUse && canNameTurn(answer) ? id : id ? `${id} ${lineKey}` : lineKey;
    const run = this.#runFor(key, at);
    const attempt = this.#attempts.answered(answer.requestRef, this.#lastAt ?? at);
    const lines = new OpenTurn(answer, id || lineKey, attempt.reasoning, context.settings);
    lines.sharesId = !isFirstUse;
    this.#calls.turnCount++;
    this.#open.push((this.#latest = { key, lines, run, attempt, first }));
    return this.#latest;
  }

  /** A line can come after its turn's span has gone. A tool call on it still gets a span. */
  #lateTurn(answer: Answer, first: Entry, at: number): GatheredTurn {
    const asking: AskingTurn = {
      id: answer.id,
      model: answer.model,
      verdict: classify({ blocks: [], cutShort: 'not_observed' }),
    };
    return {
      key: answer.id,
      lines: new OpenTurn(answer, answer.id, undefined, this.#session.context.settings),
      run: this.#prompts.current ?? this.#runFor(answer.id, at),
      attempt: { start: at, measured: false, model: undefined, retries: 0 },
      first,
      asking,
    };
  }

  #runFor(fallbackKey: string, fallbackAt: number): Run {
    return this.#prompts.runFor(fallbackKey, fallbackAt, (left) => {
      this.#leftRuns.add(left);
      this.#closeLeftRuns();
    });
  }

  #readFailure(errorType: string, entry: Entry, at: number): void {
    this.#closeTurns();
    const key = entry.uuid ?? String(at);
    const run = this.#runFor(key, at);
    const attempt = this.#attempts.failed(this.#lastAt ?? at);
    run.extendTo();
    run.emit(
      failureFacts(
        { key: `chat ${key}`, attempt, end: at, origin: entry },
        errorType,
        this.#session.context.settings,
      ),
    );
    run.close();
  }

  #readCompaction(compaction: Compaction, entry: Entry, at: number): void {
    this.#closeTurns();
    const facts = compactionFacts(`compaction ${entry.uuid ?? String(at)}`, compaction, at, entry);
    // One that the user asked for is a prompt of its own, and so a trace of its own.
    const manual = compaction.trigger === 'manual';
    const run = manual ? new Run(facts.key, at, {}, this.#session.context) : this.#runFor(facts.key, at);
    run.extendTo();
    run.emit(facts);
    if (manual) run.close();
  }

  #closeWholeTurns(): void {
    this.#closeTurns((turn) => turn.lines.looksWhole && !this.#calls.anyWaitingOf(turn));
  }

  /** Emits open turns, with those of their tools that have a result. */
  #closeTurns(isDue: (turn: GatheredTurn, index: number) => boolean = () => true): void {
    const due = this.#open.filter(isDue);
    if (due.length > 0) this.#open = this.#open.filter((turn) => !due.includes(turn));
    for (const turn of due) {
      const { key, lines, run, attempt, first } = turn;
      const { settings } = this.#session.context;
      const content = lines.content?.map(readPart);
      const [facts, asking] = chatFacts(
        { key: `chat ${key}`, turn: lines.record(), attempt, end: lines.lastAt, origin: first, content },
        settings,
      );
      facts.line = lineOf(lines.id, first, attempt.start);
      turn.isPoorCopy = facts.isPoorCopy;
      turn.asking = asking;
      run.emit(facts);
      this.#calls.emit((call) => call.turn === turn && call.result !== undefined);
      if (lines.endsWork && run.awaitedAgents.size === 0) run.close(lines.lastAt, turn.lastLine);
    }
    this.#closeLeftRuns();
  }

  #closeLeftRuns(): void {
    for (const run of this.#leftRuns) {
      if (this.#open.some((turn) => turn.run === run)) continue;
      this.#leftRuns.delete(run);
      this.#calls.emit((call) => call.turn.run === run);
      run.close();
    }
  }
}

function lineOf(id: string, { uuid, at }: Entry, fallbackAt: number): { id: string; at: number } | undefined {
  return uuid === undefined || looksUnique(id) ? undefined : { id: uuid, at: at ?? fallbackAt };
}
