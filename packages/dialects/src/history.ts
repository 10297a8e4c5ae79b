import type { ToolCall } from '@thinkspan/core';
import { asObject, fingerprint, sumCounts } from '@thinkspan/helpers';
import { Returned } from './carried/returned.js';
import type { Dialect } from './dialect.js';
import type { Message, Part, ToolResult } from './shared/message.js';

/** How far from the end of a history the answers to the last turn can be. Some formats have an entry for each. */
const MAX_TAIL_ENTRIES = 1024;

/** The model's last turn, as the app has sent it back. */
export interface EchoedTurn {
  /** Its place in the history, which is the length that the history had when it was asked for. */
  index: number;
  /** Its tools' names, by their calls' ids, and by the results that have no id. */
  names: Map<unknown, string | undefined>;
  /** Absent where the server keeps the history, and no call is sent back. */
  argumentsPrint: number | undefined;
}

/** The end of a request's history. The rest is never read, whatever its length. */
export class History {
  /** The results that follow the model's last turn. */
  readonly results: ToolResult[] = [];
  /** The calls of a paused turn, which is continued by sending it back as the last entry. */
  readonly pausedCalls: ToolCall[] = [];

  readonly #dialect: Dialect;
  readonly #entries: readonly unknown[];
  readonly #floor: number;
  /** The index of the first entry after the model's last turn. */
  readonly #tailStart: number;
  readonly #messages = new Map<number, Message>();
  readonly #prints = new Map<number, number>();
  readonly #returned = new Map<number, Returned>();
  #echo: EchoedTurn | undefined;
  #promptPrint: number | undefined;

  constructor(dialect: Dialect, entries: readonly unknown[]) {
    this.#dialect = dialect;
    this.#entries = entries;
    this.#floor = Math.max(0, entries.length - MAX_TAIL_ENTRIES);
    let index = entries.length - 1;
    for (; index >= this.#floor; index--) {
      const { role, parts } = this.#at(index);
      // The model's role on the very last entry marks a prefill or a paused turn.
      if (role === 'assistant' && index < entries.length - 1) break;
      if (role === 'assistant') this.pausedCalls.push(...callsIn(parts));
      this.results.unshift(...resultsIn(parts));
    }
    this.#tailStart = index + 1;
  }

  get length(): number {
    return this.#entries.length;
  }

  get api(): string {
    return this.#dialect.api;
  }

  /** A user has written again after the results. Some formats put both in one entry. */
  get endsInPrompt(): boolean {
    for (let index = this.length - 1; index >= this.#tailStart; index--) {
      const { role, parts } = this.#at(index);
      if (resultsIn(parts).length > 0) return parts.at(-1)?.type === 'text';
      if (role === 'user') return true;
    }
    return false;
  }

  get echo(): EchoedTurn {
    if (this.#echo) return this.#echo;
    const parts: Part[] = [];
    let index = this.#tailStart;
    for (; index > this.#floor; index--) {
      const message = this.#at(index - 1);
      if (message.role !== 'assistant') break;
      parts.unshift(...message.parts);
    }
    const calls = callsIn(parts);
    const names = new Map<unknown, string | undefined>([
      ...calls.map(({ id, name }) => [id, name] as const),
      ...this.results.map((result, place) => [result, calls[place]?.name] as const),
    ]);
    const argumentsPrint = sumCounts(...calls.map(({ input }) => fingerprint(input)));
    return (this.#echo = { index, names, argumentsPrint });
  }

  /** The fingerprint of the entry that began the loop, which is the last that is neither a turn nor a result. */
  get promptPrint(): number {
    const isInLoop = ({ role, parts }: Message) => role === 'assistant' || resultsIn(parts).length > 0;
    let index = this.echo.index - 1;
    while (this.#promptPrint === undefined && index > this.#floor && isInLoop(this.#at(index))) index--;
    return (this.#promptPrint ??= this.printOfEntry(index));
  }

  /** A result need not name its tool, but the call that is sent back with it does. */
  toolNameOf(result: ToolResult): string | undefined {
    return result.name ?? this.echo.names.get(result.callId ?? result);
  }

  /** Some clients put each result right after its call, and so before the turn's last call. */
  resultsBeforeTail(from: number): ToolResult[] {
    const results = [];
    for (let index = Math.max(from, this.#floor); index < this.#tailStart; index++)
      results.push(...resultsIn(this.#at(index).parts));
    return results;
  }

  /** What is sent back of the model's output, from an entry on. Left out if that is too far back to read. */
  returnedFrom(entry: number): Returned | undefined {
    const from = Math.max(0, entry);
    if (from < this.#floor) return undefined;
    let returned = this.#returned.get(from);
    if (returned) return returned;
    this.#returned.set(from, (returned = new Returned()));
    for (let index = from; index < this.length; index++)
      returned.add(asObject(this.#entries[index]), this.#at(index));
    return returned;
  }

  printOfEntry(index: number): number {
    let print = this.#prints.get(index);
    if (print === undefined) this.#prints.set(index, (print = fingerprint(this.#at(index).parts)));
    return print;
  }

  /** Read once, since that can mean parsing its calls' arguments. */
  #at(index: number): Message {
    let message = this.#messages.get(index);
    if (!message)
      this.#messages.set(index, (message = this.#dialect.readMessage(asObject(this.#entries[index]))));
    return message;
  }
}

const callsIn = (parts: Part[]) => parts.flatMap((part) => (part.type === 'call' ? part.call : []));
const resultsIn = (parts: Part[]) => parts.flatMap((part) => (part.type === 'result' ? part.result : []));
