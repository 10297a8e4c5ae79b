import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { listen, type Listening } from '../../examples/scripted-api.js';
import { toCompletion } from '../../examples/scripted-openai.js';

const { id, created, model, usage } = toCompletion({ model: 'deepseek-reasoner', reasoning: 'word' });
const toLine = (fields: object) =>
  `data: ${JSON.stringify({ id, object: 'chat.completion.chunk', created, model, ...fields })}\n\n`;
const toDelta = (delta: object, finish_reason: string | null = null) =>
  toLine({ choices: [{ index: 0, delta, logprobs: null, finish_reason }], usage: null });

const REASONING = toDelta({ content: null, reasoning_content: 'word ' });
const ANSWER = toDelta({ content: 'word ', reasoning_content: null });
const ENDING = `${toDelta({}, 'stop')}${toLine({ choices: [], usage })}data: [DONE]\n\n`;

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const deltas = Number(request.url?.split('/')[1]);
  await finished(request.resume());
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  // One write an event, as a model sends them.
  for (let sent = 0; sent < deltas; sent++)
    await nextTurn(response.write(sent < deltas / 2 ? REASONING : ANSWER));
  response.end(ENDING);
}

/** Answers `/N/v1/chat/completions` with a stream of N deltas, half of them reasoning. */
export function startCompletionsServer(): Promise<Listening> {
  // A contender's connection stays open while the others take their turns.
  return listen(createServer({ keepAliveTimeout: 60_000 }, (...exchange) => void answer(...exchange)));
}
