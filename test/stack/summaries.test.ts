// One variable, and no change to the app, with the real clients.

import { expect, test } from 'vitest';
import { auditJournal, runApp } from '../support/apps.js';
import { writeFiles } from '../support/files.js';
import { createPeerApp, onNode24 } from '../support/peers.js';
import { ofOperation } from '../support/servers.js';
import { summaryIfAsked } from '../support/vendors.js';

const app = createPeerApp();

/** Each makes one whole call and one streamed call, and prints both answers. */
const CLIENTS = {
  '@anthropic-ai/sdk': `
    import Anthropic from '@anthropic-ai/sdk';
    const { messages } = new Anthropic();
    const params = { model: 'claude-opus-5-6', max_tokens: 99, messages: [{ role: 'user', content: 'Go.' }] };
    for (const { content } of [await messages.create(params), await messages.stream(params).finalMessage()]) console.log(content.at(-1).text);`,
  openai: `
    import OpenAI from 'openai';
    const { responses } = new OpenAI();
    const params = { model: 'gpt-5.6', input: 'Go.' };
    for (const { output } of [await responses.create(params), await responses.stream(params).finalResponse()]) console.log(output.at(-1).content[0].text);`,
  '@google/genai': `
    import { GoogleGenAI } from '@google/genai';
    const { models } = new GoogleGenAI({ apiKey: 'dummy', httpOptions: { baseUrl: process.env.ANTHROPIC_BASE_URL } });
    const params = { model: 'gemini-3-pro', contents: 'Go.' };
    console.log((await models.generateContent(params)).text);
    for await (const chunk of await models.generateContentStream(params)) console.log(chunk.text);`,
  ai: `
    import { generateText, streamText } from 'ai';
    import { createAnthropic } from '@ai-sdk/anthropic';
    import { openai } from '@ai-sdk/openai';
    const anthropic = createAnthropic({ baseURL: process.env.OPENAI_BASE_URL });
    console.log((await generateText({ model: anthropic('claude-opus-5-6'), prompt: 'Go.', maxOutputTokens: 99 })).text);
    console.log(await streamText({ model: openai('gpt-5.6'), prompt: 'Go.' }).text);`,
  LangChain: `
    import { ChatOpenAI } from '@langchain/openai';
    const model = new ChatOpenAI({ model: 'gpt-5.6', useResponsesApi: true });
    console.log((await model.invoke('Go.')).text);
    let text = '';
    for await (const chunk of await model.stream('Go.')) text += chunk.text;
    console.log(text);`,
};

test.each(Object.keys(CLIENTS))('THINKSPAN_SUMMARIES takes %s from no coverage to full', async (name) => {
  writeFiles(app, { 'app.mjs': `import 'thinkspan/register'; ${CLIENTS[name]}` });
  for (const [mode, coverage, asked] of [
    [undefined, 0, undefined],
    ['ask', 1, true],
  ]) {
    const env = { THINKSPAN_SUMMARIES: mode };
    const result = await runApp(app, ['app.mjs'], { script: summaryIfAsked, runtime: onNode24, env });
    expect(result).toMatchObject({ code: 0, stdout: 'Done.\nDone.\n', stderr: '' });
    const chats = ofOperation(result.spans, 'chat');
    expect(chats.map(({ attributes }) => attributes['thinkspan.reasoning.asked'])).toEqual([asked, asked]);
    expect(await auditJournal(result)).toMatchObject({ coverage });
  }
});
