import type { IncomingMessage } from 'node:http';
import { Transform, type Readable } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { warnOnce } from '@thinkspan/instrumentation/for-taps';
import { Decompress } from 'fzstd';

/** None of these may throw. */
export interface BodyWatcher {
  /** Returns whether it wants more. */
  received(chunk: Uint8Array): boolean;
  ended(): void;
  undecodable(): void;
}

// A stream that is cut then gives what it had, as it would without compression.
const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map<string, () => Transform>([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', createZstdDecompress],
]);

/** Shows `watcher` a body, decoded. Returns the stream to pass on, whose bytes are those that came. */
export function watchBody(message: IncomingMessage, watcher: BodyWatcher): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase() ?? '';
  if (encoding === '' || encoding === 'identity') {
    // Paused, so that nothing flows until it is piped.
    return message
      .pause()
      .on('data', (chunk: Buffer) => watcher.received(chunk))
      .on('end', watcher.ended.bind(watcher));
  }
  const decoder = DECODERS.get(encoding)?.();
  if (decoder)
    return message.pipe(decodingAside(decoder, Number(message.headers['content-length']), watcher));
  warnOnce(
    'encoding',
    'a body is compressed with something other than gzip, deflate, br or zstd, and is not read.',
  );
  watcher.undecodable();
  return message;
}

/** A chunk goes on only once it is decoded, or a fast client could answer a tool call that is not yet known. */
function decodingAside(decoder: Transform, length: number, watcher: BodyWatcher): Transform {
  let left = length;
  let release: (() => void) | undefined;
  const goOn = () => {
    const step = release;
    release = undefined;
    step?.();
  };
  decoder
    .on('data', (chunk: Uint8Array) => watcher.received(chunk) || decoder.destroy())
    .on('end', watcher.ended.bind(watcher))
    .on('error', watcher.undecodable.bind(watcher))
    .on('close', goOn);
  const decode = (chunk: Buffer | undefined, then: () => void) => {
    release = then;
    if (decoder.destroyed) goOn();
    else if (chunk && (left -= chunk.length) !== 0) decoder.write(chunk, goOn);
    else decoder.end(chunk);
  };
  return new Transform({
    transform(chunk: Buffer, _, done) {
      decode(chunk, done.bind(undefined, null, chunk));
    },
    flush(done) {
      decode(undefined, done);
    },
  });
}

/** Node.js has its own only from version 22. */
function createZstdDecompress(): Transform {
  const zstd = new Decompress((block) => {
    // Only a throw stops the decoder midway, and a few compressed bytes can expand to gigabytes.
    if (stream.destroyed) throw new Error('No longer read');
    stream.push(block);
  });
  const stream: Transform = new Transform({
    transform(chunk: Buffer, _, done) {
      try {
        zstd.push(chunk);
      } catch (error) {
        done(error as Error);
        return;
      }
      done();
    },
  });
  return stream;
}
