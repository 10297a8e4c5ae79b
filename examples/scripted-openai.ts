// OpenAI's two formats, for the scripted API.

import type { ServerResponse } from 'node:http';
import { newId, type Message } from './scripted-api.js';

/** What a model says in one turn, in no vendor's terms. */
export interface Reply {
  model: string;
  /** Empty for reasoning that is hidden, and left out for none. */
  reasoning?: string;
  text?: string;
  calls?: { id?: string; name: string; input?: object }[];
}

/** Answers with a body, or with a list of events. It returns what a `Script` that has answered should. */
export function send(response: ServerResponse, body: object | (object | string)[]): Message | undefined {
  const toLine = (event: object | string) =>
    `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
  response.writeHead(200, { 'content-type': Array.isArray(body) ? 'text/event-stream' : 'application/json' });
  response.end(Array.isArray(body) ? body.map(toLine).join('') : JSON.stringify(body));
  return undefined;
}

function outputItems({ reasoning, text, calls = [] }: Reply): Record<string, unknown>[] {
  const summary = reasoning ? [{ type: 'summary_text', text: reasoning }] : [];
  const content = [{ type: 'output_text', text, annotations: [] }];
  return [
    ...(reasoning === undefined
      ? []
      : [{ type: 'reasoning', id: newId('rs'), summary, encrypted_content: newId('blob') }]),
    ...(text === undefined
      ? []
      : [{ type: 'message', id: newId('msg'), role: 'assistant', status: 'completed', content }]),
    ...calls.map(({ id = newId('call'), name, input = {} }) => ({
      type: 'function_call',
      id: newId('fc'),
      call_id: id,
      status: 'completed',
      name,
      arguments: JSON.stringify(input),
    })),
  ];
}

export function toResponse(reply: Reply) {
  const usage = {
    input_tokens: 123,
    input_tokens_details: { cached_tokens: 20 },
    output_tokens: 60,
    output_tokens_details: { reasoning_tokens: reply.reasoning === undefined ? 0 : 40 },
    total_tokens: 183,
  };
  const output = outputItems(reply);
  return {
    id: newId('resp'),
    object: 'response',
    created_at: 1,
    status: 'completed',
    model: reply.model,
    output,
    usage,
  };
}

export function toResponseEvents(reply: Reply): object[] {
  const response = toResponse(reply);
  const events = response.output.flatMap((item, output_index) => {
    const at = { output_index, item_id: item.id };
    const deltas = {
      reasoning: reply.reasoning
        ? [{ type: 'response.reasoning_summary_text.delta', ...at, summary_index: 0, delta: reply.reasoning }]
        : [],
      message: [
        {
          type: 'response.content_part.added',
          ...at,
          content_index: 0,
          part: { type: 'output_text', text: '', annotations: [] },
        },
        { type: 'response.output_text.delta', ...at, content_index: 0, delta: reply.text },
      ],
      function_call: [{ type: 'response.function_call_arguments.delta', ...at, delta: item.arguments }],
    }[String(item.type)];
    const empty = {
      ...item,
      ...('content' in item && { content: [] }),
      ...('arguments' in item && { arguments: '' }),
    };
    return [
      { type: 'response.output_item.added', output_index, item: empty },
      ...(deltas ?? []),
      { type: 'response.output_item.done', output_index, item },
    ];
  });
  return [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
    ...events,
    { type: 'response.completed', response },
  ];
}

export function toCompletion({ model, reasoning, text = '', calls = [] }: Reply) {
  const tool_calls = calls.map(({ id = newId('call'), name, input = {} }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = {
    role: 'assistant',
    content: text,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls }),
  };
  const usage = {
    prompt_tokens: 123,
    completion_tokens: 60,
    total_tokens: 183,
    completion_tokens_details: { reasoning_tokens: reasoning === undefined ? 0 : 40 },
  };
  const choice = { index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' };
  return {
    id: newId('chatcmpl'),
    object: 'chat.completion',
    created: 1,
    model,
    choices: [choice] as const,
    usage,
  };
}

export function toCompletionEvents(reply: Reply): (object | string)[] {
  const {
    choices: [{ message, finish_reason }],
    usage,
    ...head
  } = toCompletion(reply);
  const chunk = (choices: object[]) => ({ ...head, object: 'chat.completion.chunk', choices });
  const { role, reasoning_content, content, tool_calls } = message;
  return [
    ...[{ role, reasoning_content }, { content }, { tool_calls }].map((delta) =>
      chunk([{ index: 0, delta }]),
    ),
    chunk([{ index: 0, delta: {}, finish_reason }]),
    { ...chunk([]), usage },
    '[DONE]',
  ];
}
