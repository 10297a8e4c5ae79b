import type { JsonObject } from '@thinkspan/helpers';
import { SIGNATURE_IN_ID } from '../openai-chat/messages.js';
import type { Message } from '../shared/message.js';
import { digestOf } from './digest.js';

const MAX_DEPTH = 8;
/** A call's arguments can be long, and hold no reasoning. */
const ARGUMENTS = new Set(['input', 'arguments', 'args']);
const BLOB_FIELD = /(signatures?|encrypted_content|opaque|\.data|redactedContent)$/i;
/** What Google tells an app to send when it has no signature, which some clients then encode. */
const DUMMIES = new Set(
  ['skip_thought_signature_validator', 'context_engineering_is_the_way_to_go']
    .flatMap((dummy) => [dummy, btoa(dummy)])
    .map((dummy) => digestOf(dummy)),
);
const CLOSING_TAG = /<\/(mm:)?(think|thinking|thought|reasoning)>|\[\/THINK]/;

/** What a request sends back of the model's output, as digests. Each gateway has its own fields, so all are read. */
export class Returned {
  readonly digests = new Set<number>();
  /** The ids of items that come with no blob, and which the server is to look up. */
  readonly references = new Set<number>();
  hasTurn = false;
  hasCompaction = false;
  hasBlob = false;
  hasReasoningText = false;
  /** Some clients move reasoning into the answer, between tags. */
  hasInlineReasoning = false;

  add(entry: JsonObject, { role, parts }: Message): void {
    this.hasCompaction ||= parts.some((part) => part.type === 'other' && part.kind.startsWith('compaction'));
    if (role !== 'assistant') return;
    this.hasTurn = true;
    this.hasReasoningText ||= parts.some((part) => part.type === 'reasoning' && digestOf(part.text) !== 0);
    this.hasInlineReasoning ||= parts.some((part) => part.type === 'text' && CLOSING_TAG.test(part.text));
    if (typeof entry.id === 'string' && !entry.encrypted_content) this.references.add(digestOf(entry.id));
    const joined = new Map<string, number>();
    this.#read(entry, '', joined, 0);
    for (const digest of joined.values()) this.digests.add(digest);
  }

  /** Streamed text can come back in the pieces in which it came, so `joined` has those of each field as one. */
  #read(value: unknown, path: string, joined: Map<string, number>, depth: number): void {
    if (typeof value === 'string') {
      const digest = digestOf(path.endsWith('id') ? (value.split(SIGNATURE_IN_ID)[1] ?? value) : value);
      const sofar = joined.get(path);
      this.digests.add(digest);
      this.hasBlob ||= digest !== 0 && BLOB_FIELD.test(path) && !DUMMIES.has(digest);
      joined.set(path, sofar === undefined ? digest : digestOf(value, sofar));
    } else if (value instanceof Uint8Array) {
      // The AWS SDK takes a redacted block as bytes.
      this.digests.add(digestOf(Buffer.from(value).toString('base64')));
    } else if (typeof value === 'object' && value !== null && depth < MAX_DEPTH) {
      for (const [name, child] of Object.entries(value))
        if (!ARGUMENTS.has(name))
          this.#read(child, Array.isArray(value) ? path : `${path}.${name}`, joined, depth + 1);
    }
  }
}
