// A stand-in for the Messages API on loopback. The example, the tests and the benchmarks share it.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export type Block = Record<string, unknown> & { type: string };
export type Event = Record<string, unknown> & { type: string };

export interface Message extends Record<string, unknown> {
  content: Block[];
  stop_reason: string;
  usage: Record<string, unknown>;
}

export interface Request extends Record<string, unknown> {
  model: string;
  stream?: boolean;
  thinking?: { display?: string };
  messages: { role: string; content: string | Block[] }[];
}

/** Returns the message to answer with, or nothing after it has used `response` itself. */
export type Script = (
  request: Request,
  response: ServerResponse,
  incoming: IncomingMessage,
) => Message | undefined | Promise<Message | undefined>;

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export const newId = (prefix: string) => `${prefix}_${randomBytes(12).toString('hex')}`;

export const text = (value: string): Block => ({ type: 'text', text: value });
export const toolUse = (name: string, input: object = {}): Block => ({
  type: 'tool_use',
  id: newId('toolu'),
  name,
  input,
});

/** A thinking block. With no summary it holds only a signature, which here is random bytes. */
export function thinking(summary = '', signature = randomBytes(180).toString('base64')): Block {
  return { type: 'thinking', thinking: summary, signature };
}

const ASKS =
  /"(display":"summarized"|(thinking_)?summar(y|ies)":"(auto|concise|detailed)"|include(T|_t)houghts":true)/;

/** `summary` if the request asks for one, in any vendor's format. Otherwise the reasoning stays hidden. */
export const ifAsked = (request: object, summary: string) =>
  ASKS.test(JSON.stringify(request)) ? summary : '';

export function message(content: Block[], overrides: Partial<Message> = {}): Message {
  const reasoned = content.some((block) => block.type.endsWith('thinking'));
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: 'claude-opus-5-6',
    content,
    stop_reason: content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: {
      input_tokens: 100,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 3,
      output_tokens: 60,
      output_tokens_details: { thinking_tokens: reasoned ? 40 : 0 },
    },
    ...overrides,
  };
}

/** The events that stream `reply`. `split` cuts each text into the pieces that its deltas carry. */
export function toEvents(reply: Message, split = (whole: string) => [whole]): Event[] {
  const { content, stop_reason, usage } = reply;
  const placeholder = { ...usage, output_tokens: 1, output_tokens_details: undefined };
  return [
    { type: 'message_start', message: { ...reply, content: [], stop_reason: null, usage: placeholder } },
    ...content.flatMap((block, index) => {
      const [content_block, deltas] = streamBlock(block, (whole) => split(String(whole)));
      return [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
    { type: 'message_stop' },
  ];
}

function streamBlock(block: Block, split: (whole: unknown) => string[]): [Block, object[]] {
  if (block.type === 'text') {
    return [text(''), split(block.text).map((piece) => ({ type: 'text_delta', text: piece }))];
  }
  if (block.type === 'thinking') {
    const pieces = split(block.thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece }));
    return [thinking('', ''), [...pieces, { type: 'signature_delta', signature: block.signature }]];
  }
  if (!block.type.endsWith('tool_use')) return [block, []];
  const pieces = split(JSON.stringify(block.input));
  return [
    { ...block, input: {} },
    pieces.map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
  ];
}

export function toSse(events: Event[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

export function startScriptedApi(script: Script): Promise<Listening> {
  const answer = async (incoming: IncomingMessage, response: ServerResponse) => {
    const request = (await json(incoming)) as Request;
    const reply = await script(request, response, incoming);
    if (!reply) return;
    response.writeHead(200, { 'content-type': request.stream ? 'text/event-stream' : 'application/json' });
    response.end(request.stream ? toSse(toEvents(reply)) : JSON.stringify(reply));
  };
  return listen(
    createServer((incoming, response) => void answer(incoming, response).catch(() => response.destroy())),
  );
}

export async function listen(server: Server, port = 0): Promise<Listening> {
  await once(server.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
