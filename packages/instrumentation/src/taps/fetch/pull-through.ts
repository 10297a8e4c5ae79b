import type { ReadableByteStreamController } from 'node:stream/web';

export interface StreamWatcher {
  /** The reader has asked for more. */
  pulled?(): void;
  received(chunk: Uint8Array): void;
  ended(): void;
  failed(error: unknown): void;
  cancelled(): void;
}

/**
 * A stream of the same chunks, which reads from `source` only when it is read itself. `tee()` and
 * `clone()` will not do: they read ahead, and a cancel of one branch leaves the connection open.
 * `source` is called at the first use, so that a body that nobody reads can still be collected.
 * A response's stream has the type `bytes`, so that a reader can bring its own buffer.
 */
export function pullThrough(
  source: () => ReadableStream<Uint8Array>,
  watcher: StreamWatcher,
  type?: 'bytes',
): ReadableStream<Uint8Array> {
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let controller: ReadableByteStreamController;
  let cancelled = false;
  const open = () => {
    if (reader) return reader;
    reader = source().getReader();
    // An error must also reach an app that is not reading just then.
    reader.closed.catch((error: unknown) => {
      watcher.failed(error);
      controller.error(error);
      reader?.releaseLock();
    });
    return reader;
  };
  const stream = new ReadableStream(
    {
      start: (given) => void (controller = given),
      async pull() {
        watcher.pulled?.();
        let next = await open().read();
        // A byte stream takes no empty chunk.
        while (type && next.value?.length === 0) next = await open().read();
        if (cancelled) return;
        if (next.done) {
          watcher.ended();
          controller.close();
          controller.byobRequest?.respond(0);
        } else {
          const { value } = next;
          // A byte stream takes over the memory that it is given, which the source may share.
          const copy = typeof value === 'string' ? new TextEncoder().encode(value) : new Uint8Array(value);
          watcher.received(copy);
          controller.enqueue(type ? copy : value);
        }
      },
      cancel(reason) {
        cancelled = true;
        watcher.cancelled();
        return (reader ?? source()).cancel(reason);
      },
      // Last, since an object spread followed by more fields is slow on Node.js 20.
      ...({ type } as { type: 'bytes' }),
    },
    { highWaterMark: 0 },
  );
  // A reader can wait on `closed` and never read.
  for (const name of ['getReader', 'tee'] as const) {
    const method = stream[name].bind(stream) as (...args: unknown[]) => unknown;
    const value = (...args: unknown[]) => (open(), method(...args));
    Object.defineProperty(stream, name, { value, configurable: true, writable: true });
  }
  return stream;
}
