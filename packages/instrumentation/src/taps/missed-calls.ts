import { subscribe } from 'node:diagnostics_channel';
import { createRequire } from 'node:module';
import { PerformanceObserver } from 'node:perf_hooks';
import { routeOf, unreadFormatAt } from '@thinkspan/dialects';
import { asObject, asString } from '@thinkspan/helpers';
import { guard, warnOnce } from '../guard.js';
import type { Recorder } from '../recorder/recorder.js';
import type { AwsSdkTap } from './aws-sdk.js';
import type { InFlight } from './in-flight.js';

/** Node.js announces each request of `fetch` and of `node:http` here, with its path and without its body. */
const CHANNELS = ['undici:request:create', 'http.client.request.start'];

/** Without a body to go by, a path as plain as `/messages` counts only under an API's version. */
const VERSIONED = /\/v\d\w*\/\w+$/;
const MODEL_SOCKET = /\/(responses|realtime)$|BidiGenerateContent/;

/** Says so, once for each kind, when a model call leaves the process and no tap has seen it. */
export function warnOfMissedCalls(recorder: Recorder, inFlight: InFlight, aws: AwsSdkTap): void {
  const check = (request: {
    method?: unknown;
    path?: unknown;
    upgrade?: unknown;
    hasHeader?(name: string): boolean;
  }) => {
    const [path = ''] = asString(request.path)?.split('?') ?? [];
    if (MODEL_SOCKET.test(path) && (request.upgrade ?? request.hasHeader?.('upgrade')))
      warnOnce('socket', 'calls to a model over a WebSocket are not recorded. To record them, use HTTP.');
    if (request.method !== 'POST') return;
    const route = routeOf('POST', path);
    const unread = route ? undefined : unreadFormatAt('POST', path);
    if (unread) warnOnce(unread, `calls that use ${unread} are not recorded.`);
    if (!route || route.isPoll || inFlight.awaits(route.dialect)) return;
    const { dialect } = route;
    if (!dialect.isRequest({}, path) && !VERSIONED.test(path)) return;
    warnOnce(
      dialect.api,
      `a request that looks like a call to ${dialect.title} was not recorded, because it did not go through the global fetch. Import 'thinkspan/register' before you make its client, pass the client to instrument(), or give it instrumentFetch(fetch).`,
    );
  };
  for (const channel of CHANNELS)
    subscribe(channel, (message) => {
      if (recorder.enabled) guard(check.bind(undefined, asObject(asObject(message).request)));
    });

  // Node.js 20 tells of an HTTP/2 request, but not of its path.
  const observer = new PerformanceObserver(() => {
    if (!recorder.enabled || aws.isInUse) return;
    observer.disconnect();
    if (
      Object.keys(createRequire(process.execPath).cache).some((file) =>
        file.includes('client-bedrock-runtime'),
      )
    )
      warnOnce(
        'aws',
        "calls of an AWS BedrockRuntimeClient are not recorded until you pass it to instrument(), from 'thinkspan'.",
      );
  });
  guard(observer.observe.bind(observer, { type: 'http2' }));
}
