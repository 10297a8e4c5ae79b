// The program that an agent runs before each tool call, with the hook's input as JSON. The plugin gives it no arguments.

import { readFileSync, writeSync } from 'node:fs';
import { loadGuard } from '@thinkspan/agents/hooks/guard-protocol';
import { DEFAULT_AGENT } from '@thinkspan/agents/default-agent';
import type { Environment } from '@thinkspan/core';
import { attempt, parseJson } from '@thinkspan/helpers';
import { guardCall } from './guard.js';
import { pluginGuard, readGuardArguments } from './guard-setting.js';
import { hookSettingsPath } from './hook-home.js';

const readJson = (file: string | number) => attempt(() => parseJson(readFileSync(file, 'utf8')));
const input = readJson(0);
const { home, agent, setting: installed } = readGuardArguments(process.argv.slice(2));
const setting = home === undefined ? pluginGuard(process.env) : installed;

if (setting) {
  const stored = home && {
    ...(readJson(hookSettingsPath(home, agent)) as Environment | undefined),
    THINKSPAN_HOME: home,
  };
  void loadGuard(agent ?? DEFAULT_AGENT).then(async (protocol) => {
    const answer = await guardCall(protocol, input, { ...setting, env: { ...process.env, ...stored } });
    if (answer) writeSync(1, JSON.stringify(answer));
  });
}
