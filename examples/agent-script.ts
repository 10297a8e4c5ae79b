import { setTimeout as sleep } from 'node:timers/promises';
import { ifAsked, message, text, thinking, toolUse, type Script } from './scripted-api.js';
import { send, toCompletion, toResponse } from './scripted-openai.js';

/** What the scripted API answers to the examples. As the real ones do, it summarises only when asked. */
export const agentScript: Script = async (request, response, { url }) => {
  // Long enough to give the turns a visible length in a trace.
  await sleep(60);
  const { model } = request;
  if (url?.endsWith('/responses'))
    return send(response, toResponse({ model, reasoning: ifAsked(request, 'I add 3 and 5.'), text: 'Yes.' }));
  if (url?.endsWith('/completions'))
    return send(response, toCompletion({ model, reasoning: '3 + 5 is 8.', text: 'Yes.' }));

  const reasoning = thinking(ifAsked(request, 'I need the notes, and then their sum.'));
  const turns = [
    [reasoning, toolUse('read_file', { path: 'notes.txt' })],
    [reasoning, toolUse('write_file', { path: 'total.txt', text: '8' })],
  ];
  const turn = request.messages.filter(({ role }) => role === 'assistant').length;
  return message(turns[turn] ?? [text('There are 8 pieces of fruit.')]);
};
