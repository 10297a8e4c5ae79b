// The files from which a program may take a base URL, but only while its variable is unset.

import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '@thinkspan/core';
import { asName, asObject, attempt, parseBoundedJson } from '@thinkspan/helpers';
import { readIfPresent } from '@thinkspan/helpers/files';

const ENV_FILE = /^\.env(\.(?!.*(example|sample|template|dist)).+)?$/;
/** As Node.js, uv, Deno and dotenvx spell it. */
const ENV_FILE_FLAG = /^--env-file(-if-exists)?(=|$)/;

/** Returns a search for the file that sets a variable. `args` are the program's. */
export function searchSettingsFiles(env: Environment, args: string[]): (name: string) => string | undefined {
  const named = args.flatMap((argument, index) =>
    ENV_FILE_FLAG.test(argument) ? argument.replace(ENV_FILE_FLAG, '') || (args[index + 1] ?? []) : [],
  );
  const files = [...named, ...envFilesFrom(process.cwd())].map((path) => ({
    path,
    variables: parseEnv(textOf(path)),
  }));
  return (name) =>
    files.find(({ variables }) => variables[name])?.path ??
    (name === 'ANTHROPIC_BASE_URL' ? profileWithBaseUrl(env) : undefined);
}

/** Loaders look in a folder and above it. */
function envFilesFrom(folder: string): string[] {
  const above = dirname(folder);
  return [...pathsIn(folder, ENV_FILE), ...(above === folder ? [] : envFilesFrom(above))];
}

/** Anthropic's SDKs keep profiles, of which the program's code can choose any. */
function profileWithBaseUrl(env: Environment): string | undefined {
  const settings = asName(process.platform === 'win32' ? env.APPDATA : env.XDG_CONFIG_HOME);
  const root = asName(env.ANTHROPIC_CONFIG_DIR) ?? join(settings ?? join(homedir(), '.config'), 'anthropic');
  return pathsIn(join(root, 'configs'), /\.json$/).find((path) => {
    const url = asName(asObject(parseBoundedJson(textOf(path))).base_url);
    return url !== undefined && URL.parse(url)?.host !== 'api.anthropic.com';
  });
}

function pathsIn(folder: string, pattern: RegExp): string[] {
  const names = attempt(() => readdirSync(folder)) ?? [];
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

/** A secret manager can put a pipe in a file's place, whose reader would wait. */
function textOf(path: string): string {
  return attempt(() => (statSync(path).isFile() ? readIfPresent(path) : '')) ?? '';
}
