import type * as Smithy from '@smithy/eventstream-codec';
import { asObject, asString, parseBoundedJson } from '@thinkspan/helpers';
import { withRequire } from '@thinkspan/helpers/require';
import { BoundedBytes, MAX_BODY_BYTES } from './bounded-bytes.js';
import type { BodySink } from './sink.js';

/** A frame begins with its own length, in this many bytes. */
const LENGTH_BYTES = 4;

const toText = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/** Bedrock wraps a model's own events in `chunk` events. Converse's stay as the AWS SDK gives them. */
export function unwrapAwsEvent(event: unknown): unknown {
  const { bytes } = asObject(asObject(event).chunk);
  if (typeof bytes === 'string') return parseBoundedJson(toText(Buffer.from(bytes, 'base64')));
  return bytes instanceof Uint8Array ? parseBoundedJson(toText(bytes)) : event;
}

export function awsEventFraming(call: BodySink) {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Few apps need it, so it loads late.
  const { EventStreamCodec } = withRequire(() => require('@smithy/eventstream-codec') as typeof Smithy);
  const codec = new EventStreamCodec(toText, (text) => Buffer.from(text));
  const pending = new BoundedBytes();
  let needed = LENGTH_BYTES;

  const readFrame = (frame: Uint8Array) => {
    const { headers, body } = codec.decode(frame);
    const header = (name: string) => asString(headers[name]?.value);
    const type = header(':event-type');
    const payload = parseBoundedJson(toText(body));
    if (type === undefined)
      call.stopped('request_failed', header(':exception-type') ?? header(':error-code'));
    else call.event(payload === undefined ? undefined : unwrapAwsEvent({ [type]: payload }));
  };

  return {
    push(chunk: Uint8Array) {
      try {
        for (let rest = chunk; rest.length > 0 && call.isReading;) {
          const count = needed - pending.length;
          pending.push(rest.subarray(0, count));
          rest = rest.subarray(count);
          if (pending.length < needed) return;
          const bytes = pending.take();
          if (needed > LENGTH_BYTES) {
            readFrame(bytes);
            needed = LENGTH_BYTES;
          } else {
            needed = bytes.readUInt32BE();
            if (needed <= LENGTH_BYTES || needed > MAX_BODY_BYTES) call.unreadable();
            pending.push(bytes);
          }
        }
      } catch {
        // The codec throws on a wrong checksum.
        call.unreadable();
      }
    },
    end() {
      call.streamEnded();
    },
  };
}
