import { guard } from '../guard.js';
import type { ChatCall } from '../recorder/chat-call.js';

interface IteratorOptions {
  signal?: AbortSignal;
  onError: (error: unknown) => never;
  /** Gives the event that a value of the stream holds, where that is not the value itself. */
  toEvent?: (value: unknown) => unknown;
}

/**
 * Returns a function that wraps a stream's iterator, to report each event and how the reading ends.
 * The wrapper adds one promise step to an event: an `async` generator here costs several.
 */
export function watchIterator(
  call: ChatCall,
  { signal, onError, toEvent }: IteratorOptions,
): (source: AsyncIterator<unknown>) => AsyncIterableIterator<unknown> {
  const stop = (...how: Parameters<ChatCall['stopped']>) => {
    guard(() => {
      call.stopped(...how);
    });
  };

  // An app that aborts need not read again. One that does gets the buffered events and the ending
  // within the same turn of the event loop, so this only acts on a stream that was left.
  const onAbort = () => {
    setImmediate(() => {
      stop('interrupted');
      guard(() => {
        call.abandon();
      });
    });
  };
  if (signal?.aborted) onAbort();
  else signal?.addEventListener('abort', onAbort, { once: true });

  const onResult = (result: IteratorResult<unknown>) => {
    if (!result.done) {
      guard(() => {
        call.awaitsApp();
        call.event(toEvent ? toEvent(result.value) : result.value);
      });
    } else if (signal?.aborted) {
      stop('interrupted');
    } else {
      // An SDK ends a stream quietly when the connection closes before the last event.
      guard(call.streamEnded.bind(call));
    }
    return result;
  };

  return (source) => ({
    next() {
      call.awaitsServer();
      return source.next().then(onResult, onError);
    },
    return(value: unknown) {
      stop('interrupted');
      return source.return?.(value) ?? Promise.resolve({ done: true, value });
    },
    async throw(error: unknown) {
      stop('interrupted');
      if (!source.throw) throw error;
      return source.throw(error);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  });
}
