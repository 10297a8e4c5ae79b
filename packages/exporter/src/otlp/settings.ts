// The one place that reads the standard OTEL_EXPORTER_OTLP_* variables.

import type { Environment } from '@thinkspan/core';
import { UsageError } from '@thinkspan/helpers';
import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import type { Destination } from './destination.js';

const DEFAULT_ENDPOINT = 'http://localhost:4318';
const TRACES_PATH = '/v1/traces';
const DEFAULT_TIMEOUT_MS = 10_000;

/** How to send, whatever the destination. */
export interface Transport {
  timeoutMs: number;
  gzip: boolean;
  /** The paths of files, by the names of Node's TLS options. */
  tlsFiles: { ca?: string; cert?: string; key?: string };
  /** Certificates to trust besides the usual ones, which this process was not started with. */
  extraCaFile: string | undefined;
}

function variable(env: Environment, name: string): string | undefined {
  const value = env[`OTEL_EXPORTER_OTLP_${name}`]?.trim();
  return value === '' ? undefined : value;
}

const setting = (env: Environment, name: string) => variable(env, `TRACES_${name}`) ?? variable(env, name);

/** Where `OTEL_TRACES_EXPORTER` and the protocol send an app's spans. The journal can serve all but `other`. */
export function exporterKind(env: Environment): 'otlp/http' | 'none' | 'other' {
  const exporter = env.OTEL_TRACES_EXPORTER?.trim() ?? '';
  if (exporter === 'none') return 'none';
  return ['', 'otlp'].includes(exporter) && setting(env, 'PROTOCOL') !== 'grpc' ? 'otlp/http' : 'other';
}

export function namesEndpoint(env: Environment): boolean {
  return setting(env, 'ENDPOINT') !== undefined;
}

/** `endpoint` takes the place of the variables' URL. */
export function readDestination(env: Environment, endpoint?: string): Destination {
  const protocol = setting(env, 'PROTOCOL') ?? 'http/protobuf';
  if (protocol !== 'http/json' && protocol !== 'http/protobuf') {
    throw new UsageError(`The OTLP protocol "${protocol}" is not supported. Use http/protobuf or http/json.`);
  }
  const exact = endpoint === undefined ? variable(env, 'TRACES_ENDPOINT') : undefined;
  const url = parseUrl(exact ?? endpoint ?? variable(env, 'ENDPOINT') ?? DEFAULT_ENDPOINT);
  if (exact === undefined && !url.pathname.endsWith(TRACES_PATH)) {
    url.pathname = url.pathname.replace(/\/$/, '') + TRACES_PATH;
  }
  const headers = {
    ...parseKeyPairsIntoRecord(variable(env, 'HEADERS')),
    ...parseKeyPairsIntoRecord(variable(env, 'TRACES_HEADERS')),
  };
  return { url: url.href, protocol, headers };
}

export function readTransport(env: Environment): Transport {
  const timeoutMs = Number(setting(env, 'TIMEOUT'));
  return {
    timeoutMs: timeoutMs > 0 ? Math.min(Math.ceil(timeoutMs), 2 ** 31 - 1) : DEFAULT_TIMEOUT_MS,
    gzip: setting(env, 'COMPRESSION') === 'gzip',
    extraCaFile:
      env.NODE_EXTRA_CA_CERTS === process.env.NODE_EXTRA_CA_CERTS ? undefined : env.NODE_EXTRA_CA_CERTS,
    tlsFiles: {
      ca: setting(env, 'CERTIFICATE'),
      cert: setting(env, 'CLIENT_CERTIFICATE'),
      key: setting(env, 'CLIENT_KEY'),
    },
  };
}

function parseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new UsageError(`The OTLP endpoint must be an http or https URL, such as ${DEFAULT_ENDPOINT}.`);
}
