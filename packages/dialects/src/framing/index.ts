// Cuts the bytes of a response into the JSON values that a dialect reads.

import { StringDecoder } from 'node:string_decoder';
import { hasText, parseBoundedJson } from '@thinkspan/helpers';
import { createParser } from 'eventsource-parser';
import { END_MARK } from '../shared/response-reader.js';
import { awsEventFraming } from './aws-events.js';
import { BoundedBytes, MAX_BODY_BYTES } from './bounded-bytes.js';
import type { BodySink } from './sink.js';

export interface Framing {
  /** The chunk may be reused once this returns. */
  push(chunk: Uint8Array): void;
  end(): void;
}

/** White space, and the bytes of a byte order mark. */
const BLANK = Buffer.from(' \t\r\n\uFEFF');
const JSON_STARTS = Buffer.from('{[');

/** Servers label a stream as JSON, or not at all, so the first byte tells JSON from server-sent events. */
export function framingFor(contentType: string, expectsLines: boolean, call: BodySink): Framing {
  if (/amazon\.eventstream/i.test(contentType)) return awsEventFraming(call);
  const jsonFraming = expectsLines || /ndjson|jsonl/i.test(contentType) ? lineFraming : wholeFraming;
  let framing: Framing | undefined;
  return {
    push(chunk) {
      const start = framing ? 0 : chunk.findIndex((byte) => !BLANK.includes(byte));
      if (start === -1) return;
      framing ??= JSON_STARTS.includes(chunk[start] ?? 0) ? jsonFraming(call) : sseFraming(call);
      framing.push(chunk.subarray(start));
    },
    end() {
      (framing ?? wholeFraming(call)).end();
    },
  };
}

function wholeFraming(call: BodySink): Framing {
  const body = new BoundedBytes();
  return {
    push(chunk) {
      if (!body.push(chunk)) call.unreadable();
    },
    end() {
      call.body(body.takeJson());
    },
  };
}

function lineFraming(call: BodySink): Framing {
  const line = new BoundedBytes();
  /** Set if the body turns out to be one value, printed over many lines. */
  let whole: Framing | undefined;
  return {
    push(chunk) {
      let from = 0;
      for (let at = chunk.indexOf(0x0a); at !== -1 && !whole; at = chunk.indexOf(0x0a, (from = at + 1))) {
        if (!line.push(chunk.subarray(from, at))) call.unreadable();
        const text = line.takeText();
        if (text.trim() === '{') (whole = wholeFraming(call)).push(Buffer.from(text));
        else if (hasText(text)) call.event(parseBoundedJson(text));
      }
      if (whole) whole.push(chunk.subarray(from));
      else if (!line.push(chunk.subarray(from))) call.unreadable();
    },
    end() {
      whole?.end();
      // A last line that does not parse was cut.
      const last = line.takeJson();
      if (last !== undefined) call.event(last);
      call.streamEnded();
    },
  };
}

function sseFraming(call: BodySink): Framing {
  // Faster than a TextDecoder that streams.
  const decoder = new StringDecoder();
  let ended = false;
  const parser = createParser({
    maxBufferSize: MAX_BODY_BYTES,
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') call.unreadable();
    },
    onEvent({ data, event: name }) {
      if (data.length > MAX_BODY_BYTES) call.unreadable();
      if (name === 'ping' || !call.isReading) return;
      const event = data.startsWith(END_MARK) ? END_MARK : parseBoundedJson(data);
      // A last event that does not parse was cut.
      if (event !== undefined || (!ended && hasText(data))) call.event(event);
    },
  });
  return {
    push(chunk) {
      parser.feed(decoder.write(chunk));
    },
    end() {
      ended = true;
      // The SDKs take a last event that lacks its empty line.
      parser.feed('\n\n');
      call.streamEnded();
    },
  };
}
