import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const START_LIMIT_MS = 60_000;
/** A Collector with a full queue and no backend can take long to stop. Its queue is on disk. */
const STOP_LIMIT_MS = 10_000;

export interface Server {
  /** Resolves to the end of the server's log once it has exited. */
  exited: Promise<string>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a server, and waits until `readyUrl` answers. */
export async function startServer(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  readyUrl: string,
): Promise<Server> {
  if (await answers(readyUrl)) throw new Error(`Another server already answers at ${readyUrl}.`);
  const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (log = (log + text).slice(-4000)));
  child.on('error', (error) => (log += `${error.message}. Is it installed?`));
  const exited = new Promise<string>((resolve) =>
    child.on('close', () => {
      resolve(log);
    }),
  );
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_LIMIT_MS);
    await exited;
    clearTimeout(timer);
  };

  const deadline = Date.now() + START_LIMIT_MS;
  while (child.exitCode === null && Date.now() < deadline) {
    if (await answers(readyUrl)) return { exited, stop };
    await sleep(100);
  }
  await stop();
  throw new Error(`${command} did not start:\n${log}`);
}

function answers(url: string): Promise<boolean> {
  return fetch(url, { signal: AbortSignal.timeout(2000) }).then(
    ({ ok }) => ok,
    () => false,
  );
}
