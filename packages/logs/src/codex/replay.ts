import { asCount, asName, type JsonObject } from '@thinkspan/helpers';

/** The first 48 bits of a UUIDv7 are its time. */
const timeOfId = (id: unknown) =>
  /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(String(id)) ? String(id).slice(0, 13) : undefined;

/** A fork or a subagent can begin with a copy of its parent's records, under new timestamps. This passes over those. */
export class Replay {
  readonly #startOrdinal: number;
  readonly #threadTime: string | undefined;
  readonly #parentId: string | undefined;
  #inCopy = false;

  constructor(meta: JsonObject) {
    this.#startOrdinal = asCount(meta.subagent_history_start_ordinal) ?? 0;
    this.#threadTime = timeOfId(meta.id);
    this.#parentId = this.#startOrdinal > 0 ? undefined : asName(meta.forked_from_id);
  }

  /** Must be given each record after the file's own `session_meta`. */
  holds({ type, ordinal }: JsonObject, payload: JsonObject): boolean {
    if (type === 'session_meta' && this.#parentId !== undefined && payload.id === this.#parentId)
      this.#inCopy = true;
    if (this.#inCopy && payload.type === 'task_started')
      this.#inCopy = (timeOfId(payload.turn_id) ?? '') < (this.#threadTime ?? '');
    return this.#inCopy || (asCount(ordinal) ?? Infinity) < this.#startOrdinal;
  }
}
