const MAX_REMEMBERED = 10_000;

/** Makes one turn of a response that runs on the server, however often the app asks for it. */
export class BackgroundResponses<Call extends { isPoll: boolean }> {
  readonly #waiting = new Map<string, Call>();
  readonly #recorded = new Set<string>();

  /** `key` names the response. Returns the call that should record it now, if one should. */
  finished(key: string, call: Call, ranInBackground: boolean): Call | undefined {
    const waiting = call.isPoll ? this.#waiting.get(key) : undefined;
    // Fetching a stored response again is no new turn.
    if (call.isPoll && !waiting && (!ranInBackground || this.#recorded.has(key))) return undefined;
    if (waiting) this.#waiting.delete(key);
    this.#recorded.add(key);
    for (const oldest of this.#recorded) {
      if (this.#recorded.size <= MAX_REMEMBERED) break;
      this.#recorded.delete(oldest);
    }
    return waiting ?? call;
  }

  /** Returns the call that now waits for the response, if one does. */
  stillRunning(key: string, call: Call): Call | undefined {
    const waiting = this.#waiting.get(key);
    if (call.isPoll && (waiting || this.#recorded.has(key))) return waiting;
    this.#waiting.set(key, call);
    return call;
  }

  waitingFor(key: string | undefined): Call | undefined {
    return this.#waiting.get(key ?? '');
  }

  giveUp(key: string, call: Call): void {
    if (this.#waiting.get(key) === call) this.#waiting.delete(key);
  }
}
