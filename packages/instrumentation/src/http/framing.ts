// Cuts the bytes of a response into the JSON values that a dialect reads.

import { StringDecoder } from 'node:string_decoder';
import { END_MARK } from '@thinkspan/dialects';
import { hasText, parseBoundedJson } from '@thinkspan/helpers';
import { createParser } from 'eventsource-parser';
import type { ChatCall } from '../recorder/chat-call.js';
import { awsEventFraming } from './aws-events.js';
import { BoundedBytes, MAX_BODY_BYTES } from './bounded-bytes.js';

export interface Framing {
  /** The chunk may be reused once this returns. */
  push(chunk: Uint8Array): void;
  end(): void;
}

/** `askedForStream` decides where the server names no type, as ChatGPT's back end does. */
export function framingFor(contentType: string, askedForStream: boolean, call: ChatCall): Framing {
  if (/amazon\.eventstream/i.test(contentType)) return awsEventFraming(call);
  if (/ndjson|jsonl/i.test(contentType)) return lineFraming(call);
  const isSse = /event-stream/i.test(contentType) || (askedForStream && !/json/i.test(contentType));
  return isSse ? sseFraming(call) : wholeFraming(call);
}

function wholeFraming(call: ChatCall): Framing {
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

function lineFraming(call: ChatCall): Framing {
  const line = new BoundedBytes();
  return {
    push(chunk) {
      let from = 0;
      for (let at = chunk.indexOf(0x0a); at !== -1; at = chunk.indexOf(0x0a, (from = at + 1))) {
        if (!line.push(chunk.subarray(from, at))) call.unreadable();
        const text = line.takeText();
        if (hasText(text)) call.event(parseBoundedJson(text));
      }
      if (!line.push(chunk.subarray(from))) call.unreadable();
    },
    end() {
      // A last line that does not parse was cut.
      const last = line.takeJson();
      if (last !== undefined) call.event(last);
      call.streamEnded();
    },
  };
}

function sseFraming(call: ChatCall): Framing {
  // Faster than a TextDecoder that streams, but it keeps a byte order mark.
  const decoder = new StringDecoder();
  let began = false;
  let ended = false;
  const parser = createParser({
    maxBufferSize: MAX_BODY_BYTES,
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') call.unreadable();
    },
    onEvent({ data, event: name }) {
      if (data.length > MAX_BODY_BYTES) call.unreadable();
      if (!hasText(data) || name === 'ping' || !call.isReading) return;
      const event = data.startsWith(END_MARK) ? END_MARK : parseBoundedJson(data);
      // A last event that does not parse was cut.
      if (event !== undefined || !ended) call.event(event);
    },
  });
  return {
    push(chunk) {
      const text = decoder.write(chunk);
      parser.feed(began ? text : text.replace(/^\uFEFF/, ''));
      began ||= text !== '';
    },
    end() {
      ended = true;
      // The SDKs take a last event that lacks its empty line.
      parser.feed('\n\n');
      call.streamEnded();
    },
  };
}
