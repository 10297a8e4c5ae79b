// The same import sees any client that uses fetch.
import 'thinkspan/register';

import OpenAI from 'openai';

const question = 'Are 3 apples and 5 pears 8 pieces of fruit?';

// OpenAI encrypts its reasoning, and gives no summary unless asked.
await new OpenAI().responses.create({ model: 'gpt-5.6', input: question });

// An open model gives its reasoning whole.
const deepseek = new OpenAI({ baseURL: process.env.DEEPSEEK_BASE_URL });
await deepseek.chat.completions.create({
  model: 'deepseek-v4',
  messages: [{ role: 'user', content: question }],
});
