import { setFlagsFromString } from 'node:v8';
import type { SummariesMode } from '@thinkspan/core';
import { counted, UsageError } from '@thinkspan/helpers';
import { hostnameOf, publicPath, Recording, startProxy } from '@thinkspan/proxy';
import { tell, warn } from '../terminal.js';

interface ProxyFlags {
  upstream: string;
  host: string;
  port: number;
  allowHost?: string[];
  summaries?: SummariesMode;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
/** One Ctrl-C can come twice, from the terminal and from npx. */
const SAME_SIGNAL_MS = 250;

export async function proxyCommand(flags: ProxyFlags): Promise<number> {
  const upstream = parseUpstream(flags.upstream);
  const allowedHosts = flags.allowHost?.flatMap((names) => names.split(',')).map(parseAllowedHost) ?? [];
  // Node.js would take an empty address for every address.
  if (flags.host.trim() === '') throw new UsageError('--host is empty. Give an address, such as 127.0.0.1.');
  // Where the machine has room, V8 lets garbage grow to several times what is in use, which is too much for a sidecar.
  setFlagsFromString('--optimize-for-size');
  const recording = new Recording(flags.summaries);
  const proxy = await startProxy({ ...flags, upstream, allowedHosts }, recording);
  const stopped = firstSignal(proxy.cut.bind(proxy));
  // Ctrl-C also ends a reader such as `tee`, and the open calls must outlive it.
  process.stderr.on('error', () => undefined);
  if (!proxy.isOnLoopback)
    warn(
      "other machines can reach this address. It has no TLS and no login, and callers' keys pass through it.",
    );
  tell(
    `Listening on ${proxy.url} for ${upstream.origin}${publicPath(upstream.pathname)}. Spans go to ${recording.destination ?? 'the journal only'}.`,
  );

  await stopped;
  const drained = proxy.drain();
  if (proxy.counts.open > 0)
    tell(`Waiting for ${counted(proxy.counts.open, 'open call')}. A second signal cuts the wait short.`);
  await drained;
  const delivered = await recording.finish();
  tell(
    `Recorded ${counted(recording.counts.calls, 'model call')} in ${counted(proxy.counts.requests, 'request')}.`,
  );
  return delivered ? 0 : 1;
}

/** The value is never repeated in a message, since it can hold a key. */
function parseUpstream(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new UsageError('--upstream must be an http or https URL, such as https://api.anthropic.com.');
  if (url.href !== url.origin + url.pathname)
    throw new UsageError(
      '--upstream takes a host and a path, with no login or query. Each client sends its own key.',
    );
  return url;
}

function parseAllowedHost(text: string): string {
  const name = hostnameOf(text.trim());
  if (name === undefined || name.includes('*'))
    throw new UsageError(
      '--allow-host takes a name, such as host.docker.internal, with no scheme, path or wildcard.',
    );
  return name;
}

/** After `onSecond`, a third signal ends the process at once. */
function firstSignal(onSecond: () => void): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    const onSignal = () => {
      firstAt ??= performance.now();
      resolve();
      if (performance.now() - firstAt < SAME_SIGNAL_MS) return;
      for (const signal of SIGNALS) process.off(signal, onSignal);
      onSecond();
    };
    for (const signal of SIGNALS) process.on(signal, onSignal);
  });
}
