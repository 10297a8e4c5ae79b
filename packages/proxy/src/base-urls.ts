// The variables in which clients look for a model's API, and what each one names now.

import type { Environment } from '@thinkspan/core';
import type { Refusal } from './refusals.js';

interface Variable {
  name: string;
  /** Where clients go without it. Absent if they read another variable then, or if their code decides. */
  vendor?: string;
  /** Some clients go by these only while `name` is unset, so giving it a value would send their calls elsewhere. */
  overrides?: string[];
  kind?: 'anthropic' | 'openai' | 'ollama-host';
}

const OLLAMA_PORT = '11434';
const GEMINI = 'https://generativelanguage.googleapis.com';

const VARIABLES: Variable[] = [
  { name: 'ANTHROPIC_BASE_URL', vendor: 'https://api.anthropic.com', kind: 'anthropic' },
  { name: 'ANTHROPIC_API_BASE', kind: 'anthropic' },
  {
    name: 'OPENAI_BASE_URL',
    vendor: 'https://api.openai.com/v1',
    overrides: ['OPENAI_API_BASE', 'AZURE_OPENAI_ENDPOINT', 'AZURE_OPENAI_API_KEY', 'OPENAI_API_VERSION'],
    kind: 'openai',
  },
  { name: 'OPENAI_API_BASE' },
  { name: 'GOOGLE_GEMINI_BASE_URL', vendor: GEMINI },
  { name: 'GOOGLE_VERTEX_BASE_URL' },
  { name: 'GEMINI_API_BASE', vendor: `${GEMINI}/v1beta` },
  { name: 'OLLAMA_HOST', vendor: `http://127.0.0.1:${OLLAMA_PORT}`, kind: 'ollama-host' },
  { name: 'OLLAMA_API_BASE', vendor: `http://localhost:${OLLAMA_PORT}` },
];

export interface BaseUrl {
  name: string;
  url: URL;
  /** Mends the path of a request, where clients disagree on what the base URL holds. */
  mendPath?: (path: string) => string;
  /** Turns away a request that was meant for another host than `url`. */
  refusalOfPath?: (path: string) => Refusal | undefined;
}

/**
 * `fileThatSets` finds a variable in the files that the program may load. A value from here would win over the
 * file's, and send its calls to the vendor. No value is repeated in `warnings`, since it can hold a key.
 */
export function readBaseUrls(
  env: Environment,
  fileThatSets: (name: string) => string | undefined,
): { baseUrls: BaseUrl[]; warnings: string[] } {
  const baseUrls: BaseUrl[] = [];
  const warnings: string[] = [];
  const valueOf = (name: string) => env[name]?.trim() ?? '';
  for (const { name, vendor, overrides = [], kind } of VARIABLES) {
    const leave = (why: string) =>
      warnings.push(
        `calls that go by ${name} were not recorded, since ${why}. Export its URL to record them.`,
      );
    const given = valueOf(name);
    const text = given || vendor;
    const file = given ? undefined : fileThatSets(name);
    const rival = given ? undefined : overrides.find((other) => valueOf(other) || fileThatSets(other));
    if (file) leave(`${file} sets it`);
    else if (rival) leave(`only ${rival} is set`);
    else if (text) {
      const url = kind === 'ollama-host' ? parseOllamaHost(text) : URL.parse(text);
      if (url?.protocol !== 'http:' && url?.protocol !== 'https:') leave('it is not an http or https URL');
      else if (kind === 'anthropic') baseUrls.push({ name, ...withOrWithoutVersion(url) });
      else if (kind === 'openai' && !given) baseUrls.push({ name, url, refusalOfPath: refuseAzure });
      else baseUrls.push({ name, url });
    }
  }
  return { baseUrls, warnings };
}

/** The base URL as a program gets it: with the listener's address, and all else as it was. */
export function atListener({ url }: BaseUrl, listener: string): string {
  const { protocol, host } = new URL(listener);
  const moved = Object.assign(new URL(url), { protocol, host });
  return url.pathname === '/' ? moved.href.replace(/\/$/, '') : moved.href;
}

/** Anthropic's SDKs add `/v1` to the base URL, and the AI SDK does not. */
function withOrWithoutVersion(given: URL): Omit<BaseUrl, 'name'> {
  const root = given.pathname.replace(/(\/v1(\/messages)?)?\/*$/, '');
  return {
    url: Object.assign(new URL(given), { pathname: root }),
    mendPath: (path) =>
      path.startsWith(root)
        ? root + path.slice(root.length).replace(/^\/(?=(messages|models|files|skills)([/?]|$))/, '/v1/')
        : path,
  };
}

/** `AzureOpenAI` for Node.js prefers `OPENAI_BASE_URL` to an endpoint that the program sets as it starts. */
function refuseAzure(path: string): Refusal | undefined {
  if (!/[?&]api-version=/.test(path)) return undefined;
  return {
    status: 400,
    what: 'to send OpenAI a request that is meant for Azure',
    advice: 'Export your Azure endpoint, followed by /openai, as OPENAI_BASE_URL.',
  };
}

/** Ollama also takes `host`, `host:port` and `:port`. The address that a server listens on is reached by loopback. */
function parseOllamaHost(text: string): URL | null {
  const hasScheme = text.includes('://');
  const url = URL.parse(hasScheme ? text : `http://${text.replace(/^:(?=\d)/, '127.0.0.1:')}`);
  if (url && !hasScheme && !/:\d+(\/|$)/.test(text)) url.port = OLLAMA_PORT;
  if (url?.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  return url;
}
