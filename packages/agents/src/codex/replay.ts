import { asCount, asObject, type JsonObject } from '@thinkspan/helpers';
import { timeOf } from '../engine/timing.js';
import { isModelOutput } from './response.js';

/** The first 48 bits of a UUIDv7 are its time. */
const timeOfId = (id: unknown) =>
  /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(String(id)) ? String(id).slice(0, 13) : undefined;

/** A copy is written in one burst. */
const LONGEST_PAUSE_MS = 1000;

/** Passes over records that another session made: the copy with which a fork or a subagent can begin, and imports. */
export class Replay {
  readonly #startOrdinal: number;
  readonly #threadId: unknown;
  readonly #startedAt: number;
  readonly #hasParent: boolean;
  /** A fork repeats its parent's count until it has a response of its own. */
  #inheritsCount: boolean;
  #inCopy = false;
  #inImport = false;
  /** Whether the time in the current task's id has shown if the task is the parent's or this thread's. */
  #isDated = false;
  #hasOwnTask = false;
  #lastAt: number | undefined;

  constructor(meta: JsonObject) {
    this.#startOrdinal = asCount(meta.subagent_history_start_ordinal) ?? 0;
    this.#threadId = meta.id;
    this.#startedAt = timeOf(meta.timestamp) ?? 0;
    this.#hasParent = Boolean(meta.forked_from_id ?? meta.parent_thread_id ?? asObject(meta.source).subagent);
    this.#inheritsCount = Boolean(meta.forked_from_id ?? meta.history_base);
  }

  /** Must be given each record after the file's own `session_meta`. */
  holds(record: JsonObject, payload: JsonObject): boolean {
    if (payload.type === 'task_started')
      this.#inImport = String(payload.turn_id).startsWith('external-import');
    if (this.#inImport || this.#isParents(record, payload)) return true;
    if (isModelOutput(payload)) this.#inheritsCount = false;
    return this.#inheritsCount && payload.type === 'token_count';
  }

  #isParents({ type, ordinal, timestamp }: JsonObject, payload: JsonObject): boolean {
    if (this.#startOrdinal > 0) return (asCount(ordinal) ?? Infinity) < this.#startOrdinal;
    if (!this.#hasParent) return false;
    if (type === 'session_meta' && payload.id !== this.#threadId) this.#inCopy = true;
    // A copy can lack the parent's `session_meta`, and the starts of its tasks too.
    if (payload.type === 'task_started' || (type === 'turn_context' && !this.#hasOwnTask)) {
      const [taskTime, threadTime] = [timeOfId(payload.turn_id), timeOfId(this.#threadId)];
      if (taskTime && threadTime) this.#inCopy = taskTime < threadTime;
      if (taskTime || type !== 'turn_context') this.#isDated = Boolean(taskTime && threadTime);
      this.#hasOwnTask ||= this.#isDated && !this.#inCopy;
    }
    const at = timeOf(timestamp) ?? this.#lastAt;
    const paused = at !== undefined && at - (this.#lastAt ?? at) > LONGEST_PAUSE_MS;
    if (paused && !this.#isDated && type !== 'session_meta') this.#inCopy = false;
    this.#lastAt = at;
    // Some copies keep their first timestamps.
    return this.#inCopy || (!this.#hasOwnTask && at !== undefined && at < this.#startedAt);
  }
}
