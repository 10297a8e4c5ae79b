import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '@thinkspan/core';
import { attempt } from '@thinkspan/helpers';

export const LISTENER_HOST = '127.0.0.1';

/** Returns a search of the `.env` files in a folder and above it, which is where loaders look. */
export function searchEnvFiles(folder: string): (name: string) => string | undefined {
  const files = ['.env', '.env.local'].map((name) => {
    const path = join(folder, name);
    // A secret manager can put a pipe here, whose reader would wait.
    const text = attempt(() => (statSync(path).isFile() ? new TextDecoder().decode(readFileSync(path)) : ''));
    return { path, variables: parseEnv(text ?? '') };
  });
  const above = dirname(folder) === folder ? undefined : searchEnvFiles(dirname(folder));
  return (name) => files.find(({ variables }) => variables[name])?.path ?? above?.(name);
}

/** Keeps a program's requests to the listeners away from a company's proxy, which could not reach them. */
export function exemptListeners(env: Environment): Environment {
  // With no proxy here, a NO_PROXY would make Python ignore the system's.
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name) && env[name])) return {};
  const extend = (...lists: (string | undefined)[]) => {
    const list = lists.find(Boolean);
    return list?.trim() === '*' ? list : [list, LISTENER_HOST].filter(Boolean).join(',');
  };
  return { NO_PROXY: extend(env.NO_PROXY, env.no_proxy), no_proxy: extend(env.no_proxy, env.NO_PROXY) };
}
