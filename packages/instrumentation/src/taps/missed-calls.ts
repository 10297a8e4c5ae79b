import { subscribe } from 'node:diagnostics_channel';
import { routeOf, unreadFormatAt } from '@thinkspan/dialects';
import { asObject, asString } from '@thinkspan/helpers';
import { guard, warnOnce } from '../guard.js';
import type { Recorder } from '../recorder/recorder.js';
import type { Ownership } from './ownership.js';

/** Node.js announces each request of `fetch` and of `node:http` here, with its path and without its body. */
const CHANNELS = ['undici:request:create', 'http.client.request.start'];

/** Without a body to go by, a path as plain as `/messages` counts only under an API's version. */
const VERSIONED = /\/v\d\w*\/\w+$/;

/** Says so, once for each kind, when a model call leaves the process and no tap has seen it. */
export function warnOfMissedCalls(recorder: Recorder, ownership: Ownership): void {
  const check = (message: unknown) => {
    const { method, path: target } = asObject(asObject(message).request);
    if (method !== 'POST' || !recorder.enabled) return;
    const [path = ''] = asString(target)?.split('?') ?? [];
    const route = routeOf(method, path);
    const unread = route ? undefined : unreadFormatAt(method, path);
    if (unread) warnOnce(unread, `calls that use ${unread} are not recorded.`);
    if (!route || route.isPoll || ownership.isTaken(route.dialect)) return;
    const { dialect } = route;
    if (!dialect.isRequest({}, path) && !VERSIONED.test(path)) return;
    warnOnce(
      dialect.api,
      `a request that looks like a call to ${dialect.title} was not recorded, because it did not go through the global fetch. Pass its client to instrument(), or give it instrumentFetch(fetch), both from 'thinkspan'.`,
    );
  };
  for (const channel of CHANNELS)
    subscribe(channel, (message) => {
      guard(check.bind(undefined, message));
    });
}
