// The variables that an installed hook runs with.

import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { DEFAULT_AGENT, type Agent } from '@thinkspan/agents';
import type { Environment } from '@thinkspan/core';
import { namesEndpoint, publicUrl, readDestination } from '@thinkspan/exporter';
import { hasText, isObject } from '@thinkspan/helpers';
import { PRIVATE_FILE, PRIVATE_FOLDER, readJsonIfPresent } from '@thinkspan/helpers/files';
import writeFileAtomic from 'write-file-atomic';
import { hookSettingsPath } from './hook-home.js';

const STORED =
  /^(OTEL_(EXPORTER_OTLP_(?!METRICS_|LOGS_)|SERVICE_NAME$|RESOURCE_ATTRIBUTES$|INSTRUMENTATION_GENAI_)|THINKSPAN_(FULL_MODELS|SENSITIVE_TOOLS|REASON_FIELDS|RECORD)$|NODE_EXTRA_CA_CERTS$)/;
const CREDENTIAL = /_(HEADERS|CLIENT_KEY|CLIENT_CERTIFICATE)$/;

/** The agent's name as its hook's commands have it. The default agent's have none. */
export const nameInCommand = ({ name }: Agent) => (name === DEFAULT_AGENT ? [] : [name]);
export const variablesPath = (agent: Agent, home: string) => hookSettingsPath(home, ...nameInCommand(agent));

/** `undefined` if they are gone. */
export function readVariables(path: string): Environment | undefined {
  const stored = readJsonIfPresent(path);
  return isObject(stored) ? (stored as Environment) : undefined;
}

export function writePrivateJson(path: string, value: object): void {
  mkdirSync(dirname(path), PRIVATE_FOLDER);
  writeFileAtomic.sync(path, JSON.stringify(value), PRIVATE_FILE);
}

/** A variable for traces and the general one are the same setting. */
const settingOf = (name: string) => name.replace('_OTLP_TRACES_', '_OTLP_');

/** What is stored stays, unless the shell sets it anew or to nothing. Credentials do not follow a new endpoint. */
export function mergeVariables(
  stored: Environment | undefined,
  shell: Environment,
  endpoint: string | undefined,
): { variables: Environment; dropped: string[] } {
  const urlOf = (env: Environment, given?: string) =>
    readDestination({ ...env, OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' }, given).url;
  const url =
    stored && endpoint === undefined && !namesEndpoint(shell) ? urlOf(stored) : urlOf(shell, endpoint);
  const hasMoved = stored !== undefined && publicUrl({ url }) !== publicUrl({ url: urlOf(stored) });

  const given = Object.entries(shell).filter(([name, value]) => STORED.test(name) && value !== undefined);
  const renewed = new Set(given.map(([name]) => settingOf(name)));
  const kept = Object.entries(stored ?? {}).filter(
    ([name]) => STORED.test(name) && !renewed.has(settingOf(name)),
  );
  const dropped = kept.map(([name]) => name).filter((name) => hasMoved && CREDENTIAL.test(name));
  const rest = [...kept, ...given].filter(
    ([name, value = '']) => hasText(value) && !dropped.includes(name) && !name.endsWith('_ENDPOINT'),
  );
  return { variables: { ...Object.fromEntries(rest), OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: url }, dropped };
}

/** Each variable but the endpoint as `NAME=value`, with only the names of headers. */
export function describeVariables(variables: Environment): string[] {
  const masked = (headers: string) =>
    headers.split(',').map((pair) => `${/^\s*[\w-]+=(?=[^=])/.exec(pair)?.[0] ?? ''}***`);
  return Object.entries(variables)
    .filter(([name]) => !name.endsWith('_ENDPOINT'))
    .map(([name, value = '']) => `${name}=${name.endsWith('_HEADERS') ? masked(value).join(',') : value}`);
}
