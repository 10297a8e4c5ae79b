import { asCount, asName, type JsonObject } from '@thinkspan/helpers';
import { timeOf } from '../engine/timing.js';

/** The first 48 bits of a UUIDv7 are its time. */
const timeOfId = (id: unknown) =>
  /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(String(id)) ? String(id).slice(0, 13) : undefined;

/** A copy is written in one burst. */
const LONGEST_PAUSE_MS = 1000;

/** A fork or a subagent can begin with a copy of its parent's records, under new timestamps. This passes over those. */
export class Replay {
  readonly #startOrdinal: number;
  readonly #threadTime: string | undefined;
  readonly #parentId: string | undefined;
  #inCopy = false;
  /** Whether the time in the current task's id has shown if the task is the parent's or this thread's. */
  #isDated = false;
  #lastAt: number | undefined;

  constructor(meta: JsonObject) {
    this.#startOrdinal = asCount(meta.subagent_history_start_ordinal) ?? 0;
    this.#threadTime = timeOfId(meta.id);
    this.#parentId = this.#startOrdinal > 0 ? undefined : asName(meta.forked_from_id);
  }

  /** Must be given each record after the file's own `session_meta`. */
  holds({ type, ordinal, timestamp }: JsonObject, payload: JsonObject): boolean {
    if (this.#parentId === undefined) return (asCount(ordinal) ?? Infinity) < this.#startOrdinal;
    if (type === 'session_meta' && payload.id === this.#parentId) this.#inCopy = true;
    if (payload.type === 'task_started') {
      const taskTime = timeOfId(payload.turn_id);
      this.#isDated = Boolean(taskTime && this.#threadTime);
      if (taskTime && this.#threadTime) this.#inCopy = taskTime < this.#threadTime;
    }
    const at = timeOf(timestamp) ?? this.#lastAt;
    const paused = at !== undefined && at - (this.#lastAt ?? at) > LONGEST_PAUSE_MS;
    if (paused && !this.#isDated && type !== 'session_meta') this.#inCopy = false;
    this.#lastAt = at;
    return this.#inCopy;
  }
}
