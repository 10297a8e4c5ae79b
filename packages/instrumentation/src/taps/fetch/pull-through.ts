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
 * A stream of the same bytes, which reads from `source` only when it is read itself. `tee()` and
 * `clone()` will not do: they read ahead, and a cancel of one branch leaves the connection open.
 * `source` is called at the first use, so that a body that nobody reads can still be collected.
 */
export function pullThrough(
  source: () => ReadableStream<Uint8Array>,
  watcher: StreamWatcher,
): ReadableStream<Uint8Array> {
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let cancelled = false;
  const open = (controller: ReadableByteStreamController) => {
    const opened = source().getReader();
    // An error must also reach an app that is not reading just then.
    opened.closed.catch((error: unknown) => {
      watcher.failed(error);
      controller.error(error);
    });
    return opened;
  };
  return new ReadableStream({
    // As a response's own stream is, so that a reader can bring its own buffer.
    type: 'bytes',
    async pull(controller) {
      watcher.pulled?.();
      reader ??= open(controller);
      let result = await reader.read();
      // A byte stream takes no empty chunk.
      while (!result.done && result.value.length === 0) result = await reader.read();
      if (cancelled) return;
      if (result.done) {
        watcher.ended();
        controller.close();
        controller.byobRequest?.respond(0);
      } else {
        // A byte stream takes over the memory that it is given, which the source may share.
        const copy =
          typeof result.value === 'string'
            ? new TextEncoder().encode(result.value)
            : new Uint8Array(result.value);
        watcher.received(copy);
        controller.enqueue(copy);
      }
    },
    cancel(reason) {
      cancelled = true;
      watcher.cancelled();
      return (reader ?? source()).cancel(reason);
    },
  });
}
