import { dirname } from 'node:path';
import { counted, shellWord } from '@thinkspan/helpers';
import { destinationId, type Destination } from '../otlp/destination.js';
import { LOCAL, DestinationStore } from '../journal/layout.js';
import { countSpans } from '../journal/segments.js';

/** Keeps an export from sending one app's journal to another app's backend. */
export class DestinationFilter {
  readonly #id: string;
  readonly #named: readonly string[];
  /** By store, how many spans were left in each of its files. */
  readonly #left = new Map<string, { store: DestinationStore; files: Map<string, number> }>();
  #tookOwn = false;

  /** To name a file, or the very folder that holds it, is to send it on purpose. */
  constructor(destination: Destination, namedPaths: readonly string[]) {
    this.#id = destinationId(destination);
    this.#named = namedPaths;
  }

  takes(file: string): boolean {
    const store = DestinationStore.of(file);
    this.#tookOwn ||= store?.id === this.#id;
    const isNamed = [file, dirname(file)].some((path) => this.#named.includes(path));
    if (!store || store.id === LOCAL || store.id === this.#id || isNamed) return true;
    const files = this.#left.get(store.waiting)?.files ?? new Map<string, number>();
    this.#left.set(store.waiting, { store, files: files.set(file, countSpans(file, 0)) });
    return false;
  }

  /** Sentences about spans that were left, or sent twice. `flags` are those that chose the destination. */
  report(flags: readonly string[]): string[] {
    const left = [...this.#left.values()].map(({ store, files }) => {
      const spans = [...files.values()].reduce((sum, count) => sum + count);
      const folders = new Set([...files.keys()].map(dirname));
      return `left ${counted(spans, 'span')} meant for ${store.name}, by its URL and headers. To send them here on purpose: npx thinkspan export ${[...folders, ...flags].map(shellWord).join(' ')}`;
    });
    const copies =
      'the journal also delivers its spans to this backend, so it gets them twice. To send only what it lacks: npx thinkspan flush';
    return this.#tookOwn ? [...left, copies] : left;
  }
}
