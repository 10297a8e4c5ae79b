import type { Dialect } from '@thinkspan/dialects';
import type { ChatCall } from '../recorder/chat-call.js';

/** A request that a tap has sent on. `layer` is the function or client that the tap sits on. */
export interface Flight {
  dialect: Dialect;
  layer: object;
  answeredBefore: number;
}

const MAX_REMEMBERED = 1000;

/**
 * The requests that wait for their response. One call can pass several taps, as when a client's own `fetch` calls
 * the global one. Async context cannot show that, since a queue passes it from one task to the next. So the
 * innermost tap records, and an outer one looks for its call among those that were answered while it waited.
 */
export class InFlight {
  readonly #waiting = new Map<Dialect, number>();
  readonly #answered: { layer: object; call: WeakRef<ChatCall> }[] = [];
  #answers = 0;

  awaits(dialect: Dialect): boolean {
    return (this.#waiting.get(dialect) ?? 0) > 0;
  }

  sent(dialect: Dialect, layer: object): Flight {
    this.#waiting.set(dialect, (this.#waiting.get(dialect) ?? 0) + 1);
    return { dialect, layer, answeredBefore: this.#answers };
  }

  /** For a response or an error, before `call` is told of it. */
  answered({ dialect, layer, answeredBefore }: Flight, call: ChatCall | undefined): void {
    const others = (this.#waiting.get(dialect) ?? 1) - 1;
    this.#waiting.set(dialect, others);
    if (call?.isOuter) {
      const inner = [];
      for (let at = Math.max(answeredBefore, this.#answers - MAX_REMEMBERED); at < this.#answers; at++) {
        const answer = this.#answered[at % MAX_REMEMBERED];
        if (answer?.layer !== layer) inner.push(answer?.call.deref());
      }
      call.mayRepeat(inner.filter((each) => each !== undefined));
    }
    if (call && others > 0)
      this.#answered[this.#answers++ % MAX_REMEMBERED] = { layer, call: new WeakRef(call) };
  }
}
