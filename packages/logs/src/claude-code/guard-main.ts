// The program that Claude Code runs before each tool call. Its arguments are the state folder and the mode.

import { readFileSync, writeSync } from 'node:fs';
import { readSettings, type Environment } from '@thinkspan/core';
import { attempt, parseJson } from '@thinkspan/helpers';
import { hookSettingsPath } from '../shared/hook/settings-path.js';
import { guardCall } from './guard.js';

const [home = '', mode] = process.argv.slice(2);
const readJson = (file: string | number) => attempt(() => parseJson(readFileSync(file, 'utf8')));
const stored = readJson(hookSettingsPath(home, 'claude-code')) as Environment | undefined;

void guardCall(readJson(0), mode === 'ask' ? mode : 'deny', readSettings({ ...process.env, ...stored })).then(
  (output) => {
    if (output.hookSpecificOutput) writeSync(1, JSON.stringify(output));
  },
);
