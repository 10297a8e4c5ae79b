import { describe, expect, test } from 'vitest';
import { CAUSES, classify } from '../src/index.js';

const summary = { textLength: 12, signature: 'sig' };
const signed = { textLength: 0, signature: 'sig' };
const redacted = { textLength: 0, signature: 'data', redacted: true };
const blank = { textLength: 0 };
const asked = (display) => ({ request: { display } });

const CASES = [
  ['a summary', { blocks: [summary] }, 'summarized'],
  ['text under display omitted', { blocks: [summary], ...asked('omitted') }, 'summarized'],
  ['text with no signature', { blocks: [{ textLength: 3 }] }, 'summarized'],
  ['Sonnet 3.7', { blocks: [summary], model: 'claude-3-7-sonnet-20250219' }, 'full'],
  [
    'Sonnet 3.7 on Bedrock',
    { blocks: [summary], model: 'us.anthropic.claude-3-7-sonnet-20250219-v1:0' },
    'full',
  ],
  ['a listed model', { blocks: [summary], model: 'open-model' }, 'full'],
  [
    'a listed model with only a signature',
    { blocks: [signed], model: 'open-model' },
    'encrypted',
    'model_default',
  ],
  [
    'full text, then a fallback model',
    { blocks: [{ ...summary, model: 'open-model' }, summary] },
    'summarized',
  ],
  ['no blocks', { blocks: [], reasoningTokens: 0 }, 'none'],
  ['billed reasoning and no block', { blocks: [], reasoningTokens: 9 }, 'withheld', 'no_block'],
  ['a block with nothing in it', { blocks: [summary, redacted, blank] }, 'withheld', 'no_block'],
  ['a redacted block beside a summary', { blocks: [summary, redacted] }, 'encrypted', 'redacted'],
  [
    'a summary beside a signature',
    { blocks: [summary, signed], ...asked('omitted') },
    'encrypted',
    'partial',
  ],
  ['display omitted', { blocks: [signed], ...asked('omitted') }, 'encrypted', 'display_omitted'],
  [
    'a note beside a signature',
    { blocks: [signed, summary], ...asked('updates') },
    'encrypted',
    'updates_only',
  ],
  ['notes alone', { blocks: [summary], reasoningTokens: 9, ...asked('updates') }, 'none'],
  ['notes between tools', { blocks: [summary], request: { notesOnly: true } }, 'none'],
  ['a title', { blocks: [summary], ...asked('titles') }, 'encrypted', 'titles_only'],
  ['a summary that did not come', { blocks: [signed], ...asked('summarized') }, 'encrypted', 'empty_summary'],
  ['no display', { blocks: [signed] }, 'encrypted', 'model_default'],
  ['no record of the request', { blocks: [signed], request: undefined }, 'encrypted', 'unrecorded'],
  [
    'a signature under a new display',
    { blocks: [signed], ...asked('constructor') },
    'encrypted',
    'unrecorded',
  ],
  ['text under a new display', { blocks: [summary], ...asked('outline') }, 'unknown', 'unrecognized_display'],
  [
    'text from another vendor',
    { blocks: [summary], model: 'other', ...asked('outline') },
    'unknown',
    'unlisted_model',
  ],
  ['a failed request', { blocks: [], cutShort: 'request_failed' }, 'unknown', 'request_failed'],
  ['an unread body', { blocks: [], cutShort: 'not_observed' }, 'unknown', 'not_observed'],
  [
    'a cut in an empty block',
    { blocks: [{ ...blank, open: true }], cutShort: 'interrupted' },
    'unknown',
    'interrupted',
  ],
  ['a cut in a summary', { blocks: [{ textLength: 4, open: true }], cutShort: 'interrupted' }, 'summarized'],
  ['a cut after a signature', { blocks: [signed], cutShort: 'request_failed' }, 'encrypted', 'model_default'],
  ['a cut in the answer', { blocks: [], cutShort: 'interrupted', hasOtherOutput: true }, 'none'],
  ['an empty note between tools', { blocks: [signed], request: { notesOnly: true } }, 'none'],
  [
    'what the format calls a summary',
    { blocks: [{ ...summary, isSummary: true }], model: 'open-model' },
    'summarized',
  ],
  [
    'only headings',
    { blocks: [{ ...summary, onlyHeadings: true }], model: 'gpt-5' },
    'encrypted',
    'titles_only',
  ],
  [
    "headings in a model's own words",
    { blocks: [{ ...summary, onlyHeadings: true }], model: 'glm-5' },
    'full',
  ],
  [
    'billing that the API never explains',
    { blocks: [], reasoningTokens: 9, mayOmitReasoning: true },
    'withheld',
    'not_returned',
  ],
  ['no usage', { blocks: [], lacksUsage: true }, 'unknown', 'not_reported'],
  [
    'a cut before the usage',
    { blocks: [], lacksUsage: true, cutShort: 'interrupted', hasOtherOutput: true },
    'unknown',
    'interrupted',
  ],
  [
    'a billed block that was given up',
    { blocks: [{ ...blank, abandoned: true }], reasoningTokens: 9 },
    'unknown',
    'interrupted',
  ],
  ['a malformed response', { blocks: [], malformed: true }, 'unknown', 'unreadable'],
  ['a summary beside something malformed', { blocks: [summary], malformed: true }, 'unknown', 'unreadable'],
];

const judge = (turn) =>
  classify({ model: 'claude-opus-5-6', request: {}, ...turn }, { fullModels: ['open-model'] });

test.each(
  Object.entries({
    full: 'deepseek-v4 openai/gpt-oss-120b zai-org/GLM-5.2 moonshot.kimi-k2-thinking minimax/minimax-m2:free qwen3.5:2b Qwen/QwQ-32B gemma-4-31b nvidia/nemotron-3 acme-r2 moonshotai/Kimi-K3 MiniMax-M3 magistral-small-2509 magistral:24b xiaomi/mimo-v2-flash stepfun/step-3.5-flash step3 inclusionai/ling-3.0-flash allenai/Olmo-3-32B-Think',
    summarized:
      'claude-haiku-5 gpt-5.6-sol gpt-6 o3 openai/o4-mini gemini-2.5-pro x-ai/grok-4.3 grok-5 grok-4.20-0309-reasoning deepseek-team/claude-opus-5',
    unknown:
      'qwen3.8-max qwen3-coder-plus qwq-plus gpt-4o gpt-35-turbo grok-4-0709 grok-3-mini gemma-4b gemma3:4b magistral-medium kimi-k30 mimosa-7b tuned-step-3 step-3000 sterling-3 olmo-3b grok-4-2025 my-acme-r2',
  }).flatMap(([visibility, models]) => models.split(' ').map((model) => [model, visibility])),
)('text from %s is %s', (model, visibility) => {
  expect(classify({ model, blocks: [summary] }, { fullModels: ['acme-*'] }).visibility).toBe(visibility);
});

describe('classify', () => {
  test.each(CASES)('%s', (_name, turn, visibility, cause = undefined) => {
    const verdict = judge(turn);
    expect([verdict.visibility, verdict.cause]).toEqual([visibility, cause]);
    expect(verdict.missing).toBe(visibility === 'encrypted' || visibility === 'withheld');
  });

  test('the cases reach every cause but the one that the Collector sets', () => {
    const reached = new Set(CASES.map(([, turn]) => judge(turn).cause));
    expect(Object.keys(CAUSES).filter((cause) => !reached.has(cause))).toEqual(['not_instrumented']);
  });

  test('counts blocks by kind, and leaves notes out of the readable length', () => {
    expect(judge({ blocks: [summary, summary, signed, redacted] })).toMatchObject({
      blocks: { readable: 2, encrypted: 1, redacted: 1, notes: 0 },
      readableChars: 24,
    });
    expect(judge({ blocks: [summary, signed], ...asked('updates') })).toMatchObject({
      blocks: { readable: 0, encrypted: 1, redacted: 0, notes: 1 },
      readableChars: 0,
    });
  });
});
