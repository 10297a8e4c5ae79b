import type { Environment } from '@thinkspan/core';

export const LISTENER_HOST = '127.0.0.1';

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
