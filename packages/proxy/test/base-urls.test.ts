import { expect, test } from 'vitest';
import { readBaseUrls } from '../src/base-urls.js';

function read(env) {
  const { baseUrls, warnings } = readBaseUrls(env, () => undefined);
  return { urls: Object.fromEntries(baseUrls.map(({ name, url }) => [name, url.href])), warnings };
}

test('an unset or empty variable stands for the vendor', () => {
  expect(read({ OPENAI_BASE_URL: ' ' })).toEqual({
    urls: {
      ANTHROPIC_BASE_URL: 'https://api.anthropic.com/',
      OPENAI_BASE_URL: 'https://api.openai.com/v1',
      GOOGLE_GEMINI_BASE_URL: 'https://generativelanguage.googleapis.com/',
      GEMINI_API_BASE: 'https://generativelanguage.googleapis.com/v1beta',
      OLLAMA_HOST: 'http://127.0.0.1:11434/',
      OLLAMA_API_BASE: 'http://localhost:11434/',
    },
    warnings: [],
  });
});

test.each([
  ['box', 'http://box:11434/'],
  ['box:80', 'http://box/'],
  [':9', 'http://127.0.0.1:9/'],
  ['0.0.0.0', 'http://127.0.0.1:11434/'],
  ['[::1]', 'http://[::1]:11434/'],
  ['https://box/ollama', 'https://box/ollama'],
])('OLLAMA_HOST=%s is %s', (OLLAMA_HOST, url) => {
  expect(read({ OLLAMA_HOST }).urls.OLLAMA_HOST).toBe(url);
});

test.each([
  [{ OPENAI_API_BASE: 'https://gateway.test/secret' }, 'only OPENAI_API_BASE is set'],
  [{ AZURE_OPENAI_ENDPOINT: 'https://secret.test' }, 'only AZURE_OPENAI_ENDPOINT is set'],
  [{ AZURE_OPENAI_API_KEY: 'secret' }, 'only AZURE_OPENAI_API_KEY is set'],
  [{ OPENAI_BASE_URL: 'gateway.test/secret' }, 'not an http or https URL'],
])('calls meant for a gateway are never sent to the vendor: %o', (env, why) => {
  const { urls, warnings } = read(env);
  expect(urls.OPENAI_BASE_URL).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining(why)]);
  expect(warnings[0]).not.toContain('secret');
});
