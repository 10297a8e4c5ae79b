import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asText } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';

/** A build of another channel has that in its database's name. */
export const DATABASE_NAME = /^opencode(-[\w.-]+)?\.db$/;

export const dataFolder = (env: Environment) =>
  resolve(asText(env.XDG_DATA_HOME) ?? join(homedir(), '.local', 'share'), 'opencode');

export const configFolder = (env: Environment) =>
  resolve(
    asText(env.OPENCODE_CONFIG_DIR) ??
      join(asText(env.XDG_CONFIG_HOME) ?? join(homedir(), '.config'), 'opencode'),
  );

/** The first is the usual one, which need not exist. */
export function databasesOf(env: Environment): string[] {
  const [folder, chosen] = [dataFolder(env), asText(env.OPENCODE_DB)];
  const names = chosen
    ? [chosen]
    : ['opencode.db', ...listNames(folder).filter((name) => DATABASE_NAME.test(name))];
  return [...new Set(names)].map((name) => resolve(folder, name));
}
