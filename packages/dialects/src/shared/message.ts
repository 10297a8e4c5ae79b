import type { ToolCall } from '@thinkspan/core';
import {
  asArray,
  asName,
  asObject,
  asString,
  asText,
  parseBoundedJson,
  type JsonObject,
} from '@thinkspan/helpers';

export interface ToolResult {
  callId?: string;
  /** The tool's name, in formats whose calls can have no id. */
  name?: string;
  failed?: boolean;
  content: unknown;
}

/** A piece of a request or a response, in terms that belong to no vendor. */
export type Part =
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string; signature?: string }
  | { type: 'call'; call: ToolCall }
  | { type: 'result'; result: ToolResult }
  /** Something that calls in a later response can come from: a program, an approval request or a continuation token. */
  | { type: 'plan'; kind: string; plan: ToolCall }
  /** An image, a file or a blob, of which only the kind is kept. */
  | { type: 'other'; kind: string };

export interface Message {
  /** The model's own role is always `assistant`. */
  role: string;
  parts: Part[];
}

export function textPart(text: unknown): Part {
  return { type: 'text', text: asString(text) ?? '' };
}

export function reasoningPart(text: unknown, signature?: unknown): Part {
  return { type: 'reasoning', text: asString(text) ?? '', signature: asText(signature) };
}

export function otherPart(kind: unknown): Part {
  return { type: 'other', kind: asString(kind) ?? 'unknown' };
}

export function planPart(kind: string, id: unknown, name?: unknown): Part {
  return { type: 'plan', kind, plan: toolCall(id, name ?? kind, undefined) };
}

export function toolCall(id: unknown, name: unknown, input: unknown, remote = false): ToolCall {
  return { id: asName(id), name: asName(name) ?? 'unknown', input, remote };
}

/** Reads content that is a string, or a list of parts that each have a `text` or only a `type`. */
export function partsOf(content: unknown, read: (part: JsonObject) => Part | Part[] = plainPart): Part[] {
  if (typeof content === 'string') return content ? [textPart(content)] : [];
  return asArray(content).flatMap((part) => read(asObject(part)));
}

export function plainPart({ type, text }: JsonObject): Part {
  return typeof text === 'string' ? textPart(text) : otherPart(type);
}

/** The texts of a list of parts, as one text. */
export function joinTexts(list: unknown): string {
  return asArray(list)
    .flatMap((part) => asString(part) ?? asString(asObject(part).text) ?? [])
    .join('\n\n');
}

/** Some formats give a call's arguments as JSON text. */
export function parseArguments(value: unknown): unknown {
  return typeof value === 'string' ? (parseBoundedJson(value) ?? value) : value;
}
