import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asObject, asText, type JsonObject } from '@thinkspan/helpers';
import { readJsonIfPresent } from '@thinkspan/helpers/files';

/** pi expands a leading `~` itself. */
function folderAt(value: unknown): string | undefined {
  const path = asText(value);
  return path && resolve(path.replace(/^~(?=$|[\\/])/, homedir));
}

export const agentFolder = (env: Environment) =>
  folderAt(env.PI_CODING_AGENT_DIR) ?? join(homedir(), '.pi', 'agent');

export const settingsPath = (env: Environment) => join(agentFolder(env), 'settings.json');

export const readUserSettings = (env: Environment): JsonObject =>
  asObject(readJsonIfPresent(settingsPath(env)));

export const sessionsFolder = (env: Environment) =>
  folderAt(env.PI_CODING_AGENT_SESSION_DIR) ??
  folderAt(readUserSettings(env).sessionDir) ??
  join(agentFolder(env), 'sessions');
