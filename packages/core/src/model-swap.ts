// One model has many ids, so two ids are compared only by what each says of family, version, tier and size.

import { MAX_NAME_CHARS } from '@thinkspan/helpers';

/** Mistral's lines are one family, because its aliases lead from one line to another. */
const FAMILIES = Object.entries({
  'gpt-oss': 'gpt.?oss',
  gpt: '(?:chat)?gpt(?!.?oss)',
  o: 'o(?=[1-9](?![a-z0-9]))',
  qwen: 'qwen|qwq',
  llama: '(?:code|tiny)?llama',
  mistral: '(?:mi|magi|mini|code|dev)stral|[mp]ixtral',
  ...Object.fromEntries(
    'claude gemini gemma grok deepseek glm kimi minimax mimo phi nova command granite olmo nemotron smollm lfm'
      .split(' ')
      .map((name) => [name, name]),
  ),
}).map(([name, pattern]) => ({ name, pattern: new RegExp(`(?<![a-z0-9])(?:${pattern})(?![a-z])`) }));

const words = (list: string) => new Set(list.split(/\s+/));
/** An id with none of these can be an alias for one that has one. */
const TIERS = words(
  'opus sonnet haiku fable mythos pro flash ultra sol max plus large medium small scout maverick super premier',
);
/** An id with one of these is never the same model as an id without it. */
const VARIANTS = words('mini nano lite micro air luna terra');
const OPENAI_VARIANTS = words('pro codex spark');
const FAMILY_VARIANTS: Record<string, Set<string>> = {
  gpt: OPENAI_VARIANTS,
  o: OPENAI_VARIANTS,
  glm: words('flash'),
};
/** Here such a word only names a size, and other ids leave it out: Ollama's `phi3` is Phi-3-mini. */
const SIZES_HAVE_NAMES = words('phi deepseek granite nemotron');
/** What vendors and platforms add to ids. A name with any other word is somebody's own, and can stand for anything. */
const AFFIXES = words(`
  us eu au jp ca apac global gov anthropic openai google meta amazon cohere xai zai moonshot moonshotai ai nvidia
  microsoft ibm databricks open latest preview exp experimental beta chat instruct it base thinking think reasoning
  reasoner non fast turbo instant versatile code coder build vision vl omni audio search image distill next free
  high low maas hf gguf mlx awq gptq qat ud tput terminus highspeed customtools multi agent`);

/** The choice is left to a router, or a comma gives a list to choose from. */
const ROUTER = /prompt-router|@preset|,/;
/** A platform's revision, a date, a quantisation, a context length and trillions of weights, whose digits are no version. */
const OTHER_NUMBERS =
  /-v?\d:\d.*|(?<!\d)(20\d\d-\d\d-\d\d|\d\d-20\d\d|\d\d-\d\d|\d{3,}|0\d)(?![\db])|(?<![a-z])(i?q\d(_[a-z0-9]{1,3})*|(mx|nv|b)?fp?\d+|int\d|w\d+a\d+|exl\d|\d(\.\d+)?bpw|\d+-?bit|\d+[ket])(?![a-z])|\[\w+\]/g;
const SIZE = /(?<![a-z0-9])(?:(?:\d+x|e)?\d+|\d+[.p]\d)[bm](?![a-z])|(?<![a-z])a\d+b/g;
/** Where no dot is allowed, `qwen3-1-7b` is 3 at 1.7B, and `llama3-1-8b` is 3.1 at 8B. */
const MAYBE_DECIMAL = /(?<![a-z\d.])(\d)[-_](\d[bm])(?![a-z])/;
/** Bedrock's id for V3.1. */
const BEDROCK_V3 = /deepseek\.v3(?![.\d])/;
const VERSION = /(?<![\d.])(r?(?:35|\d)o?)(?:[-._p](20|\d)(?!\d)|(?!\d))/;

interface Model {
  /** A distilled model names two. The first is its own. */
  families: string[];
  version: string | undefined;
  size: string | undefined;
  tier: string | undefined;
  variants: string;
  /** The id says which release it means, as `deepseek-chat` does not. */
  isPinned: boolean;
  ownWords: string[];
}

function readModel(id: string): Model | undefined {
  // A fine-tuned model has its base first, and a file has its folders first.
  const name = (/^ft:([^:]+)/.exec(id)?.[1] ?? id.split(/[/\\]/).findLast(Boolean) ?? '')
    .replace('%3a', ':')
    .replace(/4-o(?![a-z])/, '4o');
  const found = FAMILIES.map(({ name: family, pattern }) => ({ family, pattern, at: name.search(pattern) }))
    .filter(({ at }) => at >= 0)
    .sort((left, right) => left.at - right.at);
  const [first] = found;
  if (!first) return undefined;
  const size = name.match(SIZE)?.find((each) => !each.startsWith('a'));
  const plain = name.replace(SIZE, ' ').replace(OTHER_NUMBERS, ' ');
  const [, major, minor = '0'] =
    VERSION.exec(plain.slice(plain.search(first.pattern)).replace(/(?<=[a-z])\./, ' ')) ?? [];
  const all = plain.match(/[a-z]{2,}/g) ?? [];
  const isVariant = (word: string) =>
    (VARIANTS.has(word) && !SIZES_HAVE_NAMES.has(first.family)) ||
    FAMILY_VARIANTS[first.family]?.has(word) === true;
  const isTier = (word: string) => (TIERS.has(word) || VARIANTS.has(word)) && !isVariant(word);
  const tier = all.find(isTier);
  const isKnown = (word: string) =>
    isTier(word) || AFFIXES.has(word) || isVariant(word) || found.some(({ pattern }) => pattern.test(word));
  return {
    families: found.map(({ family }) => family),
    // Platforms that allow no dot write 3.5 as 35. No release follows 4o, so a number there is somebody's own.
    version: major && major + (major.endsWith('o') ? '' : minor.replace('0', '')),
    // Llama 4's size is given as its active weights, or as all of them.
    size: first.family === 'llama' && major === '4' ? undefined : size?.replace('p', '.'),
    tier,
    variants: [...new Set(all.filter(isVariant))].sort().join(),
    isPinned: major !== undefined || size !== undefined || /\d{4}/.test(name),
    // After a colon comes a tag, such as a host or a quantisation.
    ownWords: (plain.replace(/:.*/, '').match(/[a-z]{2,}/g) ?? []).filter((word) => !isKnown(word)),
  };
}

/** Whether another model answered than was asked for. `undefined` when the two ids cannot tell. */
export function isModelSwap(askedId: string | undefined, servedId: string | undefined): boolean | undefined {
  if (!askedId || !servedId) return undefined;
  if (askedId === servedId) return false;
  if (Math.max(askedId.length, servedId.length) >= MAX_NAME_CHARS || ROUTER.test(askedId + servedId))
    return undefined;
  const served = readingsOf(servedId);
  const verdicts = readingsOf(askedId).flatMap((asked) => served.map((each) => differ(asked, each)));
  return verdicts.includes(false) ? false : verdicts.every(Boolean) || undefined;
}

function readingsOf(id: string): (Model | undefined)[] {
  const lower = id.toLowerCase();
  const spellings = [lower, lower.replace(MAYBE_DECIMAL, '$1.$2'), lower.replace(BEDROCK_V3, '$&.1')];
  return [...new Set(spellings)].map(readModel);
}

function differ(asked: Model | undefined, served: Model | undefined): boolean | undefined {
  if (!asked?.isPinned || !served) return undefined;
  if (asked.ownWords.some((word) => !served.ownWords.includes(word))) return undefined;
  if (asked.families[0] !== served.families[0])
    return asked.families.some((family) => served.families.includes(family)) ? undefined : true;
  if (!served.isPinned) return undefined;
  const differs = (left?: string, right?: string) =>
    left !== undefined && right !== undefined && left !== right;
  return (
    differs(asked.version, served.version) ||
    differs(asked.size, served.size) ||
    differs(asked.tier, served.tier) ||
    asked.variants !== served.variants
  );
}
