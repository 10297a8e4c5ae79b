import { classify, type AskingTurn, type Settings, type SpanRecord } from '@thinkspan/core';
import { requestContent } from '@thinkspan/dialects';
import { readMessage, readToolResult } from '@thinkspan/dialects/anthropic';
import type { IdSet } from '@thinkspan/helpers';
import type { Answer, CallResult, Compaction, Entry, Event } from '../transcript/entry.js';
import type { AgentLinks } from './agent-links.js';
import { Attempts } from './attempts.js';
import {
  chatFacts,
  compactionFacts,
  failureFacts,
  toolFacts,
  type Attempt,
  type PendingCall,
} from './facts.js';
import { OpenTurn } from './open-turn.js';
import { Run, type Agent } from './run.js';

/** What the lanes of one session share. */
export interface Shared {
  settings: Settings;
  links: AgentLinks;
  /** The lines, responses and calls that were read, since a file can repeat any of them. */
  seen: IdSet;
  project: string | undefined;
  emit(run: Run, span: SpanRecord | undefined): void;
}

interface Turn {
  lines: OpenTurn;
  run: Run;
  attempt: Attempt;
  origin: Entry;
  /** Set when the turn closes. Its tools' spans wait for it. */
  asking?: AskingTurn;
}

type Call = PendingCall & { turn: Turn };

/** The lines of one response are written together, so this much quiet means that no more are coming. */
export const QUIET_MS = 2000;

/**
 * Turns one agent's lines into spans. A span is emitted only when no later line can change it,
 * which is what makes exporting a growing file the same as exporting it once.
 */
export class Lane {
  readonly #agent: Agent;
  readonly #shared: Shared;
  readonly #attempts = new Attempts();
  readonly #calls = new Map<string, Call>();
  #open: Turn[] = [];
  #lastClosed: Turn | undefined;
  #run: Run | undefined;
  /** A prompt that has no response yet. Some, such as a local command, never get one. */
  #prompt: { key: string; at: number; content: unknown } | undefined;
  #lastAt: number | undefined;

  constructor(agent: Agent, shared: Shared) {
    this.#agent = agent;
    this.#shared = shared;
  }

  /** Whether a response is awaited, or not yet emitted. */
  get isBusy(): boolean {
    return this.#open.length > 0 || this.#prompt !== undefined || this.#lastClosed?.lines.endsWork === false;
  }

  isPending(callId: string): boolean {
    const call = this.#calls.get(callId);
    return call !== undefined && !call.result;
  }

  read(entry: Entry, event: Event): void {
    const at = entry.at ?? this.#lastAt ?? 0;
    if (entry.uuid !== undefined && !this.#shared.seen.add(entry.uuid)) {
      if (event.kind === 'answer') this.#openTurn(event.id)?.lines.update(event);
      return;
    }
    this.#apply(event, entry, at);
    // These are stamped in the middle of a turn, which began before them.
    if (event.kind !== 'request' && event.kind !== 'retry') this.#lastAt = at;
  }

  /** Passes over a response that was copied from a session that is read too. Only its prompt matters here. */
  skip(entry: Entry, answer: Answer): void {
    const run = this.#currentRun(answer.id, entry.at ?? 0);
    for (const block of answer.blocks) this.#shared.links.called(block, run);
  }

  /** Emits a final answer that nothing has followed, in a session that may still be running. */
  settle(now: number): void {
    const last = this.#open.at(-1)?.lines;
    if (last?.isFinalAnswer && Math.abs(now - last.lastAt) >= QUIET_MS) this.#closeTurns();
  }

  /** Emits everything, since no more is coming. */
  finish(): void {
    this.#closeTurns();
    for (const call of this.#calls.values()) this.#emitCall(call);
    this.#closeRun();
  }

  #apply(event: Event, entry: Entry, at: number): void {
    switch (event.kind) {
      case 'answer':
        this.#readAnswer(event, entry, at);
        break;
      case 'results':
        for (const result of event.results) this.#readResult(result, at, event);
        break;
      case 'prompt':
        this.#closeWholeTurns();
        this.#prompt = {
          key: entry.uuid ?? `${entry.sessionId ?? ''} ${String(at)}`,
          at,
          content: event.content,
        };
        break;
      case 'note': {
        // Claude Code follows a cut response with a note that asks the model to go on.
        const last = this.#open.at(-1)?.lines;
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
        const call = this.#calls.get(event.callId);
        if (call) call.startedAt ??= at;
        break;
      }
      case 'agent-finished':
        this.#closeWholeTurns();
        this.#run?.awaitedAgents.delete(event.agentId);
        break;
      case 'failure':
        this.#readFailure(event.errorType, entry, at);
        break;
      case 'compaction':
        this.#readCompaction(event, entry, at);
        break;
      case 'interrupt':
        this.#open.at(-1)?.lines.interrupted();
        this.#stop();
        break;
      case 'stopped':
        this.#stop();
    }
  }

  #stop(): void {
    this.#closeTurns();
    if (!this.#run?.awaitedAgents.size) this.#closeRun();
  }

  #readAnswer(answer: Answer, entry: Entry, at: number): void {
    const { seen, links } = this.#shared;
    const turn = this.#openTurn(answer.id) ?? this.#startTurn(answer, entry, at);
    for (const call of turn.lines.add(answer, at)) {
      if (call.id !== undefined && seen.add(call.id))
        this.#calls.set(call.id, { call, turn, origin: entry, askedAt: at });
    }
    for (const block of answer.blocks) {
      links.called(block, turn.run);
      // A server tool's result is part of the response.
      const result = readToolResult(block);
      if (result)
        this.#readResult(
          { ...result, callId: result.callId ?? '', outcome: result.failed ? 'error' : 'ok' },
          at,
        );
    }
  }

  #openTurn(id: string): Turn | undefined {
    return this.#open.find(({ lines }) => lines.id === id);
  }

  #startTurn(answer: Answer, origin: Entry, at: number): Turn {
    const { seen, settings } = this.#shared;
    if (!seen.add(answer.id)) return this.#lateTurn(answer, origin, at);
    this.#closeWholeTurns();
    // One that does not look whole may go on after the next has begun, but not after the one after that.
    this.#closeTurns(this.#open.length - 1);
    const run = this.#currentRun(answer.id, at);
    const attempt = this.#attempts.answered(answer.requestRef, this.#lastAt ?? at);
    const turn = {
      lines: new OpenTurn(answer, attempt.reasoning, settings.captureContent),
      run,
      attempt,
      origin,
    };
    this.#open.push(turn);
    return turn;
  }

  /** A line can come after its turn's span has gone. A tool call on it still gets a span. */
  #lateTurn(answer: Answer, origin: Entry, at: number): Turn {
    if (this.#lastClosed?.lines.id === answer.id) return this.#lastClosed;
    const verdict = classify({ blocks: [], cutShort: 'not_observed' });
    return {
      lines: new OpenTurn(answer, undefined, this.#shared.settings.captureContent),
      run: this.#run ?? this.#currentRun(answer.id, at),
      attempt: { start: at, measured: false, model: undefined, retries: 0 },
      origin,
      asking: { id: answer.id, model: answer.model, verdict },
    };
  }

  /** The run that a new response belongs to. A file can begin in the middle of one, with no prompt. */
  #currentRun(fallbackKey: string, fallbackAt: number): Run {
    if (this.#run && !this.#prompt) return this.#run;
    this.finish();
    const { key = fallbackKey, at = fallbackAt, content } = this.#prompt ?? {};
    const { settings, project } = this.#shared;
    const input =
      settings.captureContent && content
        ? requestContent({ readMessage }, { history: [{ role: 'user', content }] })
        : undefined;
    this.#prompt = undefined;
    return (this.#run = new Run(key, at, this.#agent, project, input));
  }

  #readResult(
    result: CallResult,
    at: number,
    launch?: { agentId: string | undefined; inBackground: boolean },
  ): void {
    const call = this.#calls.get(result.callId);
    if (!call || call.result) return;
    call.result = result;
    call.answeredAt = at;
    if (launch?.agentId) {
      this.#shared.links.answered(result.callId, launch.agentId, call.turn.run);
      if (launch.inBackground) call.turn.run.awaitedAgents.add(launch.agentId);
    }
    this.#emitCall(call);
  }

  #readFailure(errorType: string, entry: Entry, at: number): void {
    this.#closeTurns();
    const run = this.#currentRun(entry.uuid ?? String(at), at);
    const attempt = this.#attempts.failed(this.#lastAt ?? at);
    this.#shared.emit(run, run.child(failureFacts(errorType, attempt, at, entry, this.#shared.settings)));
    this.#closeRun();
  }

  #readCompaction(compaction: Compaction, entry: Entry, at: number): void {
    this.#closeTurns();
    const facts = compactionFacts(compaction, at, entry);
    // One that the user asked for is a prompt of its own, and so a trace of its own.
    const manual = compaction.trigger === 'manual';
    const run = manual ? new Run(facts.key, at, {}, this.#shared.project) : this.#currentRun(facts.key, at);
    this.#shared.emit(run, run.child(facts));
    if (manual) this.#shared.emit(run, run.close());
  }

  #closeWholeTurns(): void {
    const calls = [...this.#calls.values()];
    const first = this.#open.findIndex(
      (turn) => !turn.lines.looksWhole || calls.some((call) => call.turn === turn && !call.result),
    );
    this.#closeTurns(first === -1 ? undefined : first);
  }

  /** Emits the oldest open turns, with those of their tools that have a result. */
  #closeTurns(count = this.#open.length): void {
    for (const turn of this.#open.splice(0, count)) {
      const { lines, run, attempt, origin } = turn;
      const [facts, asking] = chatFacts(
        lines.record(),
        attempt,
        lines.lastAt,
        origin,
        this.#shared.settings,
        lines.content,
      );
      turn.asking = asking;
      this.#lastClosed = turn;
      this.#shared.emit(run, run.child(facts));
      for (const call of this.#calls.values()) if (call.turn === turn && call.result) this.#emitCall(call);
      if (lines.endsWork && run.awaitedAgents.size === 0) this.#shared.emit(run, run.close(lines.lastAt));
    }
  }

  #emitCall(call: Call): void {
    const { run, asking } = call.turn;
    if (!asking) return;
    this.#calls.delete(call.call.id ?? '');
    this.#shared.emit(run, run.child(toolFacts(call, asking, this.#shared.settings)));
  }

  #closeRun(): void {
    if (this.#run) this.#shared.emit(this.#run, this.#run.close());
  }
}
