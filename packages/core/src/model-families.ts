import { matchesWildcard } from '@thinkspan/helpers';

/** What a model's reasoning text is: its own words, or another model's summary of them. */
export type TextKind = 'full' | 'summarized';

interface Family {
  name: string;
  /** Matches anywhere in a model's id, ignoring case. The Collector uses it too, so it keeps to RE2's syntax. */
  pattern: string;
  /** Left out for models that only look like a listed family. */
  text?: TextKind;
  source: string;
}

const VLLM = "vLLM's reasoning parsers, which only split the model's output";

/** The first row that matches decides. Summaries come early, so that a mixed name is never overstated. */
export const MODEL_FAMILIES: readonly Family[] = [
  {
    name: 'Claude Sonnet 3.7',
    pattern: 'claude-(3[-.]7-sonnet|sonnet-3[-.]7)',
    text: 'full',
    source: "Anthropic's guide to thinking",
  },
  {
    name: 'Other Claude models',
    pattern: 'claude',
    text: 'summarized',
    source: "Anthropic's guide to thinking",
  },
  {
    name: 'GPT-5 and later',
    pattern: 'gpt-?([5-9]|[12][0-9])([^0-9]|$)',
    text: 'summarized',
    source: "OpenAI's guide to reasoning",
  },
  {
    name: 'The o-series',
    pattern: '(^|/|openai[-.]|ft:)o[1-9]([-:]|$)',
    text: 'summarized',
    source: "OpenAI's guide to reasoning",
  },
  { name: 'Gemini', pattern: 'gemini', text: 'summarized', source: "Google's guide to thinking" },
  {
    name: 'Grok 4.3 and later',
    pattern: 'grok-(4[-.][3-9]|[5-9])([^0-9]|$)',
    text: 'summarized',
    source: "xAI's guide to reasoning",
  },
  { name: 'Hosted Qwen', pattern: 'qw(en|q).*-(max|plus|flash|turbo)', source: 'No statement by the vendor' },
  { name: 'Open Qwen3 and QwQ', pattern: 'qwen-?3([^0-9b]|$)|qwq', text: 'full', source: VLLM },
  { name: 'DeepSeek', pattern: 'deepseek', text: 'full', source: "DeepSeek's guide to thinking mode" },
  { name: 'gpt-oss', pattern: 'gpt-oss', text: 'full', source: "OpenAI's cookbook, on raw chain of thought" },
  { name: 'GLM', pattern: '(^|[^a-z])glm', text: 'full', source: VLLM },
  { name: 'Kimi K2', pattern: 'kimi-k2([^0-9]|$)', text: 'full', source: VLLM },
  { name: 'MiniMax M2', pattern: 'minimax-m2([^0-9]|$)', text: 'full', source: VLLM },
  { name: 'Gemma 4', pattern: 'gemma-?4([^0-9b]|$)', text: 'full', source: VLLM },
  { name: 'Nemotron', pattern: 'nemotron', text: 'full', source: VLLM },
];

const COMPILED = MODEL_FAMILIES.map(({ pattern, text }) => ({ pattern: new RegExp(pattern, 'i'), text }));

/** Longer than any real id, such as a Bedrock ARN. It bounds the patterns' work. */
const LONGEST_ID = 512;

/** `fullModels` are the operator's own ids, in which `*` stands for any text. */
export function textKindOf(model = '', fullModels: readonly string[] = []): TextKind | undefined {
  if (model.length > LONGEST_ID) return undefined;
  if (fullModels.some((listed) => matchesWildcard(listed, model))) return 'full';
  return COMPILED.find(({ pattern }) => pattern.test(model))?.text;
}
