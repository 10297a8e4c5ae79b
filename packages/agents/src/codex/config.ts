import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { messageOf, UsageError, type JsonObject } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { parse } from 'smol-toml';
import { codexHome } from './sessions.js';

export function readCodexConfig(env: Environment): { path: string; values: JsonObject } {
  const path = join(codexHome(env), 'config.toml');
  try {
    return { path, values: existsSync(path) ? parse(decodeText(readFileSync(path))) : {} };
  } catch (error) {
    // The parser's message goes on to quote the file, which can hold keys.
    throw new UsageError(`${path} cannot be read: ${messageOf(error).split('\n')[0] ?? ''}`);
  }
}
