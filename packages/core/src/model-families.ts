import { matchesWildcard, MAX_NAME_CHARS } from '@thinkspan/helpers';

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

const NO_STATEMENT = 'No statement by the vendor';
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
  {
    name: 'Grok 4.20',
    pattern: 'grok-4[-.]20([^0-9]|$)',
    text: 'summarized',
    source: "xAI's guide to reasoning, in which raw reasoning is encrypted",
  },
  { name: 'Hosted Qwen', pattern: 'qw(en|q).*-(max|plus|flash|turbo)', source: NO_STATEMENT },
  { name: 'Magistral Medium', pattern: 'magistral-medium', source: NO_STATEMENT },
  { name: 'Open Magistral', pattern: 'magistral(-small|:|$)', text: 'full', source: VLLM },
  { name: 'Open Qwen3 and QwQ', pattern: 'qwen-?3([^0-9b]|$)|qwq', text: 'full', source: VLLM },
  { name: 'DeepSeek', pattern: 'deepseek', text: 'full', source: "DeepSeek's guide to thinking mode" },
  { name: 'gpt-oss', pattern: 'gpt-oss', text: 'full', source: "OpenAI's cookbook, on raw chain of thought" },
  { name: 'GLM', pattern: '(^|[^a-z])glm', text: 'full', source: VLLM },
  { name: 'Kimi K2 and K3', pattern: 'kimi-k[23]([^0-9]|$)', text: 'full', source: VLLM },
  { name: 'MiniMax M2 and M3', pattern: 'minimax-m[23]([^0-9]|$)', text: 'full', source: VLLM },
  { name: 'Gemma 4', pattern: 'gemma-?4([^0-9b]|$)', text: 'full', source: VLLM },
  { name: 'Nemotron', pattern: 'nemotron', text: 'full', source: VLLM },
  { name: 'MiMo', pattern: '(^|[^a-z])mimo([^a-z]|$)', text: 'full', source: VLLM },
  { name: 'Step 3', pattern: '(^|/|stepfun[-.])step-?3([^0-9]|$)', text: 'full', source: VLLM },
  { name: 'Ling 3', pattern: '(^|[^a-z])ling-?3([^0-9b]|$)', text: 'full', source: VLLM },
  { name: 'OLMo 3', pattern: '(^|[^a-z])olmo-?3([^0-9b]|$)', text: 'full', source: VLLM },
];

const COMPILED = MODEL_FAMILIES.map(({ pattern, text }) => ({ pattern: new RegExp(pattern, 'i'), text }));

/** `fullModels` are the operator's own ids, in which `*` stands for any text. */
export function textKindOf(model = '', fullModels: readonly string[] = []): TextKind | undefined {
  // An id that was cut may have lost the word that decides.
  if (model.length >= MAX_NAME_CHARS) return undefined;
  if (fullModels.some((listed) => matchesWildcard(listed, model))) return 'full';
  return COMPILED.find(({ pattern }) => pattern.test(model))?.text;
}

/** Language models and agents that are in no family above, mostly because they do not reason. */
const OTHER_MODELS =
  /(^|[^a-z])((chat)?gpt|codex|grok|qwen|gemma|(code|tiny)?llama|m(ag|in)?istral|mixtral|(code|dev)stral|phi|granite|kimi|minimax|olmo|deep-research|antigravity)([^a-z]|$)/i;
/** A bare word, such as Claude, is as likely to be a person or a product. */
const VERSIONED = /\d|latest|chat|reasoner|oss/i;
const OTHER_THINGS = /@.*\.[a-z]|\s|image|video|tts|embed/i;

/** Whether a name is, by itself, evidence that a language model is being called. */
export function namesLanguageModel(name = ''): boolean {
  const isKnown = OTHER_MODELS.test(name) || COMPILED.some(({ pattern }) => pattern.test(name));
  return isKnown && VERSIONED.test(name) && !OTHER_THINGS.test(name);
}
