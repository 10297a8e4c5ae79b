import { dirname } from 'node:path';
import { counted, shellWord } from '@thinkspan/helpers';
import { destinationId, type Destination } from '../otlp/destination.js';
import { LOCAL, DestinationStore } from '../journal/layout.js';
import { countSpans } from '../journal/segments.js';

/** Keeps an export from sending one app's journal to another app's backend. */
export class DestinationFilter {
  readonly #id: string;
  readonly #named: readonly string[];
  /** The spans that were left, by their file. */
  readonly #left = new Map<string, number>();
  #tookOwn = false;

  /** To name a file, or the very folder that holds it, is to send it on purpose. */
  constructor(destination: Destination, namedPaths: readonly string[]) {
    this.#id = destinationId(destination);
    this.#named = namedPaths;
  }

  takes(file: string): boolean {
    const id = DestinationStore.of(file)?.id;
    this.#tookOwn ||= id === this.#id;
    if (
      [undefined, LOCAL, this.#id].includes(id) ||
      [file, dirname(file)].some((path) => this.#named.includes(path))
    )
      return true;
    this.#left.set(file, countSpans(file, 0));
    return false;
  }

  /** Sentences about spans that were left, or sent twice. `flags` are those that chose the destination. */
  report(flags: readonly string[]): string[] {
    const byStore = new Map<string, { name: string; spans: number; folders: Set<string> }>();
    for (const [file, spans] of this.#left) {
      const store = DestinationStore.of(file);
      if (!store) continue;
      const left = byStore.get(store.waiting) ?? { name: store.name, spans: 0, folders: new Set() };
      byStore.set(store.waiting, {
        ...left,
        spans: left.spans + spans,
        folders: left.folders.add(dirname(file)),
      });
    }
    const left = [...byStore.values()].map(
      ({ name, spans, folders }) =>
        `left ${counted(spans, 'span')} meant for ${name}, by its URL and headers. To send them here on purpose: npx thinkspan export ${[...folders, ...flags].map(shellWord).join(' ')}`,
    );
    const copies =
      'the journal also delivers its spans to this backend, so it gets them twice. To send only what it lacks: npx thinkspan flush';
    return this.#tookOwn ? [...left, copies] : left;
  }
}
