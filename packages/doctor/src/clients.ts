import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isOff } from '@thinkspan/core';
import { asObject, asString, parseJson } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import satisfies from 'semver/functions/satisfies.js';
import { peerDependencies } from '../../../package.json';
import { agentsOf, fail, note, ok, type Check, type Result } from '@thinkspan/agents';

interface Client {
  /** How its calls are seen. `call` needs a line of the app's own, and `never` is out of reach. */
  seen: 'patch' | 'fetch' | 'call' | 'never';
  advice?: string;
  versions?: string;
}

const KEEPS_FETCH = 'A client that is made before the import needs instrument(client).';
const BY_FETCH: Client = { seen: 'fetch' };
const OWN_FORMAT: Client = {
  seen: 'never',
  advice: "Its format is not read. Use the vendor's OpenAI-compatible endpoint, if it has one.",
};

const CLIENTS: Record<string, Client> = {
  '@anthropic-ai/sdk': { seen: 'patch', versions: peerDependencies['@anthropic-ai/sdk'] },
  '@anthropic-ai/bedrock-sdk': { seen: 'patch' },
  '@anthropic-ai/vertex-sdk': { seen: 'patch' },
  '@langchain/anthropic': { seen: 'patch' },
  openai: { seen: 'fetch', advice: `${KEEPS_FETCH} WebSocket mode is not seen.`, versions: '>=5' },
  '@openai/agents': BY_FETCH,
  '@langchain/openai': BY_FETCH,
  '@google/genai': { seen: 'fetch', advice: 'The Live API is not seen.' },
  '@google/generative-ai': BY_FETCH,
  '@mistralai/mistralai': BY_FETCH,
  'groq-sdk': { seen: 'fetch', advice: KEEPS_FETCH, versions: '>=1' },
  ollama: { seen: 'fetch', advice: 'Import thinkspan/register before it.' },
  ai: {
    seen: 'fetch',
    advice:
      "A model that is named by a string goes to Vercel's gateway, whose format is not read. Use a provider package.",
  },
  '@aws-sdk/client-bedrock-runtime': {
    seen: 'call',
    advice: "Pass each client to instrument() from 'thinkspan'.",
  },
  '@langchain/aws': { seen: 'call', advice: "Pass each model's client to instrument() from 'thinkspan'." },
  'cohere-ai': OWN_FORMAT,
};

/** Lists the model clients of the app in this folder, each as traced or not. */
export const checkClients: Check = (env, cwd) => {
  const ofAgents = agentsOf('all').flatMap(({ sdk }): [string, Client][] =>
    sdk ? [[sdk.name, { seen: 'call', advice: sdk.advice }]] : [],
  );
  const declared = dependenciesOf(cwd);
  return [...Object.entries(CLIENTS), ...ofAgents].flatMap(([name, client]) => {
    // A package that is only installed can be another package's own, which the app never calls.
    const isOwn = declared?.includes(name) ?? existsSync(join(cwd, 'node_modules', name));
    const version = isOwn ? installedVersion(name, cwd) : undefined;
    return version === undefined
      ? []
      : judge(`${name} ${version}`, version, client, isOff(env.THINKSPAN_FETCH));
  });
};

/** What the nearest package.json depends on, if there is one. */
export function dependenciesOf(folder: string): string[] | undefined {
  const path = join(folder, 'package.json');
  if (!existsSync(path)) return dirname(folder) === folder ? undefined : dependenciesOf(dirname(folder));
  const { dependencies, devDependencies, optionalDependencies } = readManifest(path);
  return [dependencies, devDependencies, optionalDependencies].flatMap((each) => Object.keys(asObject(each)));
}

const readManifest = (path: string) => asObject(parseJson(decodeText(readFileSync(path))));

function judge(
  named: string,
  version: string,
  { seen, advice, versions = '*' }: Client,
  fetchIsOff: boolean,
): Result {
  if (!satisfies(version, versions, { includePrerelease: true }))
    return fail(`${named} is not supported.`, `Install a version in ${versions}.`);
  if (seen === 'never') return note(`${named} is not traced.`, advice);
  if (seen === 'call') return note(`${named} is not traced by the one import.`, advice);
  if (seen === 'fetch' && fetchIsOff) {
    const fix = "Unset it, or give the client instrumentFetch(fetch) from 'thinkspan'.";
    return note(`${named} is not traced, because THINKSPAN_FETCH is off.`, fix);
  }
  return ok(`${named} is traced by the one import.`, advice);
}

/** Not every package exports its manifest, so it is looked for along Node's own search path. */
function installedVersion(name: string, cwd: string): string | undefined {
  const folders = createRequire(join(cwd, 'index.js')).resolve.paths(name) ?? [];
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find(existsSync);
  return manifest && (asString(readManifest(manifest).version) ?? '0.0.0');
}
