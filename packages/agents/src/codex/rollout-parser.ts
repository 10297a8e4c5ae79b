import { statSync } from 'node:fs';
import type { ReasoningRequest } from '@thinkspan/core';
import { readParts, readReasoningRequest } from '@thinkspan/dialects/openai-responses';
import { asName, asObject, asString, IdSet, isObject, type JsonObject } from '@thinkspan/helpers';
import type { FileParser } from '../agent.js';
import { projectName } from '../engine/project.js';
import type { ThreadSpans } from '../engine/thread-spans.js';
import { timeOf } from '../engine/timing.js';
import { Calls } from './calls.js';
import { Replay } from './replay.js';
import { isModelOutput, Response } from './response.js';
import { threadOf } from './sessions.js';
import { UsageCounts } from './usage-counts.js';

/** Where usage comes has changed from version to version: before a response's items, after them, or after their results. */
export class RolloutParser implements FileParser {
  lastAt: number | undefined;

  readonly #path: string;
  readonly #threadId: string;
  readonly #spans: ThreadSpans;
  readonly #responseIds = new IdSet();
  readonly #calls: Calls;
  readonly #counts = new UsageCounts();
  #replay: Replay | undefined;
  #open: Response | undefined;
  #model: string | undefined;
  #effort: string | undefined;
  #request: ReasoningRequest | undefined;
  /** When the model was last given something to answer. */
  #inputAt: number | undefined;
  #lastKey = { at: 0, count: 0 };
  #hasUsageRecords = false;
  #task: 'never seen' | 'running' | 'failed' | 'over' = 'never seen';
  #reviewEnded = false;

  constructor(spans: ThreadSpans, path: string) {
    this.#path = path;
    this.#threadId = threadOf(path).id;
    this.#spans = spans;
    this.#calls = new Calls(spans);
  }

  get isBusy(): boolean {
    return this.#task === 'running' || this.#open !== undefined;
  }

  read(record: JsonObject): void {
    const isBare = !isObject(record.payload);
    const payload = isBare ? record : asObject(record.payload);
    this.lastAt = timeOf(record.timestamp) ?? this.lastAt ?? Math.round(statSync(this.#path).mtimeMs);
    const at = this.lastAt;
    if (!this.#replay) this.#readMeta(record.type === 'session_meta' ? payload : {});
    else if (this.#replay.holds(record, payload)) {
      // A fork inherits its parent's total, and a repeat of that is no new usage.
      if (payload.type === 'token_count') this.#counts.read(payload);
      return;
    }

    if (isBare || record.type === 'response_item') this.#readItem(payload, at);
    else if (record.type === 'event_msg') this.#readEvent(payload, at);
    else if (record.type === 'token_usage_record') this.#readUsageRecord(payload, at);
    else if (record.type === 'turn_context' || record.type === 'compacted') this.#close();
    if (record.type === 'turn_context') this.#readTurnContext(payload);
    if (record.type === 'compacted') this.#spans.compacted(this.#keyAt(at), at);
  }

  finish(): void {
    this.#close();
    this.#calls.rest();
    this.#spans.finish();
  }

  #readMeta(meta: JsonObject): void {
    this.#replay = new Replay(meta);
    const { origin } = this.#spans;
    origin.version = asName(meta.cli_version);
    origin.branch = asName(asObject(meta.git).branch);
    origin.remote = asString(asObject(meta.git).repository_url);
    // A fork's first count can be its parent's, so none is used where the version is sure to write usage records.
    const minorVersion = Number(/^0\.(\d+)/.exec(String(meta.cli_version))?.[1]);
    this.#hasUsageRecords = Boolean(meta.history_base) && minorVersion > 153;
    if (typeof meta.cwd === 'string') this.#spans.context.project ??= projectName(meta.cwd);
  }

  #readTurnContext({ model, effort, approval_policy: policy }: JsonObject): void {
    this.#model = asName(model) ?? this.#model;
    this.#effort = asName(effort);
    // Under any other policy, the log does not say which calls were asked about, or who answered.
    this.#spans.approval = policy === 'never' ? 'bypass' : undefined;
  }

  #readItem(item: JsonObject, at: number): void {
    const type = asString(item.type) ?? '';
    if (type.endsWith('_output')) {
      this.#calls.readResult(item, at);
      if (this.#open?.hasItems) this.#open.hasResults = true;
      this.#inputAt = at;
    } else if (item.role === 'user') {
      this.#readUser(item, at);
    } else if (item.role === 'assistant' && this.#reviewEnded) {
      // Codex itself writes this message, from the findings of a review.
      this.#reviewEnded = false;
    } else if (isModelOutput(item)) {
      if (this.#open?.hasResults) this.#close();
      const response = (this.#open ??= this.#start(at));
      response.placed.run.extendTo();
      for (const part of response.add(item, at)) {
        if (part.type !== 'call') continue;
        const call = this.#calls.add(response.placed, part.call, at);
        if (part.call.remote && !item.call_id)
          this.#spans.answer(call, item.status === 'failed' ? 'error' : 'ok', undefined, at);
      }
    }
  }

  #readUser(item: JsonObject, at: number): void {
    const parts = readParts(item);
    // Codex gives the model its context in the user's name, in tags or as instructions.
    if (
      parts.some(
        (part) =>
          part.type === 'text' && /^(<\w+|# AGENTS\.md)/.test(part.text) && !part.text.startsWith('<image'),
      )
    )
      return;
    if (this.#task === 'never seen') this.#prompted(this.#keyAt(at), at);
    this.#spans.prompts.addContent(() => parts);
  }

  #prompted(key: string, at: number): void {
    this.#close();
    this.#calls.rest();
    this.#spans.prompts.prompted(key, at);
    this.#inputAt = at;
  }

  #readEvent(event: JsonObject, at: number): void {
    switch (event.type) {
      case 'token_count':
        this.#readTokenCount(event, at);
        break;
      case 'task_started':
        this.#task = 'running';
        this.#reviewEnded = false;
        this.#prompted(this.#keyAt(at), at);
        break;
      case 'error':
        this.#fail(event, at);
        break;
      case 'task_complete':
        if (event.error) this.#fail(asObject(event.error), at);
        this.#endTask(false);
        break;
      case 'turn_aborted':
        this.#endTask(true);
        break;
      case 'exited_review_mode':
        this.#reviewEnded = true;
        break;
      case 'thread_settings_applied':
        // The `summary` of a `turn_context` is a dummy. This is the setting.
        this.#request = readReasoningRequest({ summary: asObject(event.thread_settings).reasoning_summary });
        break;
      case 'collab_agent_spawn_end':
        this.#spawned(event.call_id, event.new_thread_id);
        break;
      case 'item_completed': {
        const { type, id, agent_thread_id: threadId } = asObject(event.item);
        if (type === 'SubAgentActivity') this.#spawned(id, threadId);
        else this.#calls.readEvent(event, at);
        break;
      }
      default:
        this.#calls.readEvent(event, at);
    }
  }

  #spawned(callId: unknown, threadId: unknown): void {
    const call = this.#spans.pairing.oldest(asName(callId));
    if (call && typeof threadId === 'string') this.#spans.linkSubagent(threadId, call);
  }

  #readUsageRecord({ response_id: id, usage, model }: JsonObject, at: number): void {
    this.#hasUsageRecords = true;
    if (typeof id === 'string' && id !== '' && !this.#responseIds.add(id) && !this.#open) return;
    const response = (this.#open ??= this.#start(at));
    response.id = asName(id);
    response.model = asName(model) ?? response.model;
    response.usage = asObject(usage);
    response.placed.run.extendTo();
    this.#close();
  }

  #readTokenCount(event: JsonObject, at: number): void {
    const usage = this.#hasUsageRecords ? undefined : this.#counts.read(event);
    if (usage === 'stale') return;
    if (usage && this.#open?.usage) this.#close();
    const open = this.#open;
    if (usage) {
      (this.#open ??= this.#start(at)).usage = usage;
      this.#open.placed.run.extendTo();
    }
    // Usage with no items takes those that follow. A count with no usage, before any result, ends a response that was cut.
    if (open?.hasItems && (usage || !open.hasResults)) this.#close(true);
  }

  #fail({ codex_error_info: info }: JsonObject, at: number): void {
    if (this.#task === 'failed') return;
    if (this.#task === 'running') this.#task = 'failed';
    this.#close(true);
    const errorType = asName(info) ?? Object.keys(asObject(info))[0] ?? '_OTHER';
    this.#spans.fail(this.#keyAt(at), { start: this.#inputAt ?? at, model: this.#model }, errorType, at);
  }

  #endTask(aborted: boolean): void {
    if (this.#task !== 'never seen') this.#task = 'over';
    // In the oldest versions, the items of usage that has come can follow the abort.
    if (aborted && this.#open?.hasItems === false) return;
    this.#close(aborted);
    if (!this.#spans.prompts.awaitsResponse) this.#spans.prompts.current?.extendTo();
    this.#calls.rest();
    this.#spans.rest();
  }

  #start(at: number): Response {
    // A reroute to another model is not logged, so the attempt names no model to compare with.
    const attempt = { start: this.#inputAt ?? at, effort: this.#effort };
    const placed = this.#spans.startTurn(this.#keyAt(at), attempt.start, { attempt });
    return new Response(placed, this.#model, at, this.#spans.context.settings);
  }

  #close(mayBeCut = false): void {
    const response = this.#open;
    if (!response) return;
    this.#open = undefined;
    this.#inputAt = Math.max(this.#inputAt ?? 0, response.lastAt);
    const wasCut = mayBeCut && !response.usage && !response.hasResults;
    this.#spans.endTurn(
      response.placed,
      response.record(this.#request, wasCut),
      response.lastAt,
      response.content,
    );
  }

  /** Few records have ids. Their thread, their time and their order within that name them instead. */
  #keyAt(at: number): string {
    this.#lastKey =
      at > this.#lastKey.at ? { at, count: 0 } : { ...this.#lastKey, count: this.#lastKey.count + 1 };
    return `codex ${this.#threadId} ${String(this.#lastKey.at)} ${String(this.#lastKey.count)}`;
  }
}
