import type { ReasoningRequest } from '@thinkspan/core';
import type { ResponseLine, ApiRequest } from './entry.js';
import type { Attempt } from '../engine/span-facts.js';

/** Side requests, such as one for a title, get no response in the transcript and would pile up. */
const MAX_REMEMBERED = 32;

/** Remembers requests and retries until the response that they led to. */
export class Attempts {
  #requests: (ApiRequest & { at: number })[] = [];
  #retries = 0;
  #firstTriedAt: number | undefined;

  requested(request: ApiRequest, at: number): void {
    if (this.#requests.push({ ...request, at }) > MAX_REMEMBERED) this.#requests.shift();
  }

  retried(): void {
    this.#retries++;
    this.#firstTriedAt ??= this.#requests.at(-1)?.at;
  }

  /** With no record of the request, the turn is taken to start at `fallbackStart`. */
  answered(
    { requestRef, askedModel, effort }: ResponseLine,
    fallbackStart: number,
  ): Attempt & { reasoning?: ReasoningRequest } {
    const request = this.#requests.find(({ id }) => id === requestRef);
    const attempt = this.#take(
      request,
      request ? (this.#firstTriedAt ?? request.at) : fallbackStart,
      request !== undefined,
    );
    attempt.model ??= askedModel;
    attempt.effort = effort ?? attempt.effort;
    return attempt;
  }

  /** A failure does not name its request, so the latest stands in. */
  failed(fallbackStart: number): Attempt {
    const request = this.#requests.at(-1);
    return this.#take(request, this.#firstTriedAt ?? request?.at ?? fallbackStart, false);
  }

  #take(request: ApiRequest | undefined, start: number, measured: boolean) {
    const attempt = {
      start,
      measured,
      model: request?.model,
      effort: request?.effort,
      reasoning: request?.reasoning,
      retries: this.#retries,
    };
    this.#requests = this.#requests.filter((each) => each !== request);
    this.#retries = 0;
    this.#firstTriedAt = undefined;
    return attempt;
  }
}
