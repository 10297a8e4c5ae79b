import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';

export function copilotHome(env: Environment): string {
  return env.COPILOT_HOME?.trim() ? resolve(env.COPILOT_HOME) : join(homedir(), '.copilot');
}

export const sessionsFolder = (env: Environment) => join(copilotHome(env), 'session-state');

export const logOf = (sessionId: string, env: Environment) =>
  join(sessionsFolder(env), basename(sessionId), 'events.jsonl');
