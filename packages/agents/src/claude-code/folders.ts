import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';

export function configFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR?.trim() ? env.CLAUDE_CONFIG_DIR : join(homedir(), '.claude');
}

export const userSettingsPath = (env: Environment) => join(configFolder(env), 'settings.json');
