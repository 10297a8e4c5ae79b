import { requestContent, type Part } from '@thinkspan/dialects';
import { Run, type Actor, type SessionContext } from './run.js';

/** One agent's prompts, each of which becomes a run when its first response comes. */
export class Prompts {
  current: Run | undefined;

  readonly #agent: Actor;
  readonly #context: SessionContext;
  /** A prompt that has no response yet. Some, such as a local command, never get one. */
  #waiting: { key: string; at: number; parts: Part[] } | undefined;

  constructor(agent: Actor, context: SessionContext) {
    this.#agent = agent;
    this.#context = context;
  }

  get awaitsResponse(): boolean {
    return this.#waiting !== undefined;
  }

  /** `key` is an id from the log, of which the trace's id is a digest. */
  prompted(key: string, at: number, text?: string): void {
    this.#waiting = { key, at, parts: [] };
    if (text !== undefined) this.addContent(() => [{ type: 'text', text }]);
  }

  /** Adds to the prompt that waits. `parts` is called only when content is captured. */
  addContent(parts: () => Part[]): void {
    if (this.#context.settings.captureContent) this.#waiting?.parts.push(...parts());
  }

  /** The run that a new response belongs to. A file can begin in the middle of one, with no prompt. */
  runFor(fallbackKey: string, fallbackAt: number, onLeaving: (run: Run) => void): Run {
    if (this.current && !this.#waiting) return this.current;
    const left = this.current;
    const { key = fallbackKey, at = fallbackAt, parts = [] } = this.#waiting ?? {};
    const content =
      parts.length > 0
        ? requestContent({ readMessage: () => ({ role: 'user', parts }) }, { history: [{}] })
        : undefined;
    this.#waiting = undefined;
    this.current = new Run(key, at, this.#agent, this.#context, content);
    if (left) onLeaving(left);
    return this.current;
  }
}
