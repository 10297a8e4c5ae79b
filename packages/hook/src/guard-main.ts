// The program that Claude Code runs before each tool call. Its arguments are the state folder and the mode. The plugin gives none.

import { readFileSync, writeSync } from 'node:fs';
import { isOff, readSettings, type Environment } from '@thinkspan/core';
import { attempt, hasText, parseJson } from '@thinkspan/helpers';
import { hookSettingsPath } from './settings-path.js';
import { guardCall } from '@thinkspan/agents/claude-code/guard';

const [home, mode = process.env.THINKSPAN_GUARD ?? ''] = process.argv.slice(2);
const readJson = (file: string | number) => attempt(() => parseJson(readFileSync(file, 'utf8')));
const input = readJson(0);

if (hasText(mode) && !isOff(mode)) {
  const stored = home === undefined ? {} : (readJson(hookSettingsPath(home)) as Environment | undefined);
  // A mistyped mode must not leave a session unguarded.
  void guardCall(
    input,
    mode.trim().toLowerCase() === 'deny' ? 'deny' : 'ask',
    readSettings({ ...process.env, ...stored }),
  ).then((output) => {
    if (output.hookSpecificOutput) writeSync(1, JSON.stringify(output));
  });
}
