import { hash } from 'node:crypto';
import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import type { Environment } from '@thinkspan/core';
import { UsageError } from '@thinkspan/helpers';

export type Protocol = 'http/json' | 'http/protobuf';

/** Where spans go. Its headers, and the user and query of its URL, can be credentials. */
export interface Destination {
  /** The whole URL, with its `/v1/traces`. */
  url: string;
  protocol: Protocol;
  headers: Record<string, string>;
}

const DEFAULT_ENDPOINT = 'http://localhost:4318';
const TRACES_PATH = '/v1/traces';

/** Reads the standard `OTEL_EXPORTER_OTLP_*` variables. `endpoint` takes the place of their URL. */
export function readDestination(env: Environment, endpoint?: string): Destination {
  const protocol = otlpSetting(env, 'TRACES_PROTOCOL') ?? otlpSetting(env, 'PROTOCOL') ?? 'http/json';
  if (protocol !== 'http/json' && protocol !== 'http/protobuf') {
    throw new UsageError(`The OTLP protocol "${protocol}" is not supported. Use http/json or http/protobuf.`);
  }
  const exact = endpoint === undefined ? otlpSetting(env, 'TRACES_ENDPOINT') : undefined;
  const url = parseUrl(exact ?? endpoint ?? otlpSetting(env, 'ENDPOINT') ?? DEFAULT_ENDPOINT);
  if (exact === undefined && !url.pathname.endsWith(TRACES_PATH)) {
    url.pathname = url.pathname.replace(/\/$/, '') + TRACES_PATH;
  }
  const headers = {
    ...parseKeyPairsIntoRecord(otlpSetting(env, 'HEADERS')),
    ...parseKeyPairsIntoRecord(otlpSetting(env, 'TRACES_HEADERS')),
  };
  return { url: url.href, protocol, headers };
}

function otlpSetting(env: Environment, name: string): string | undefined {
  const value = env[`OTEL_EXPORTER_OTLP_${name}`]?.trim();
  return value === '' ? undefined : value;
}

function parseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new UsageError(`The OTLP endpoint must be an http or https URL, such as ${DEFAULT_ENDPOINT}.`);
}

/** Headers count, because on a shared backend they choose the tenant that receives the spans. */
export function destinationId({ url, headers }: Destination): string {
  const pairs = Object.entries(headers).map(([name, value]) => `${name.toLowerCase()}:${value}`);
  return hash('sha256', JSON.stringify([url, pairs.sort()])).slice(0, 16);
}

/** The URL with nothing secret in it, to show or to store. */
export function publicUrl({ url }: Pick<Destination, 'url'>): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

/** The standard exporter adds the environment's headers to every request, whatever its URL. */
export function maySendTo(destination: Destination, ofEnvironment: Destination): boolean {
  return (
    Object.keys(ofEnvironment.headers).length === 0 ||
    destinationId(destination) === destinationId(ofEnvironment)
  );
}
