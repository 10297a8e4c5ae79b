// A Claude Code plugin that stands alone: it needs `node` on the PATH, and nothing of the machine that wrote it.

import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SCOPE } from '@thinkspan/core';
import { asObject, parseJson, UsageError } from '@thinkspan/helpers';
import { listNames, readIfPresent } from '@thinkspan/helpers/files';
import { GUARD, hookEvents, PROGRAM } from './install.js';
import { claudeCode } from '@thinkspan/agents/claude-code/index';

const MANIFEST = '.claude-plugin/plugin.json';

const running = (program: string) => [
  { hooks: [{ type: 'command', command: 'node', args: [`\${CLAUDE_PLUGIN_ROOT}/scripts/${program}`] }] },
];

/** `built` holds the built package. */
export function writePlugin(folder: string, built: string): void {
  const isOurs = asObject(parseJson(readIfPresent(join(folder, MANIFEST)) ?? '')).name === 'thinkspan';
  if (!isOurs && existsSync(folder) && listNames(folder).some((name) => name !== '.git'))
    throw new UsageError(
      `${folder} has other files in it. Name an empty folder, or an earlier copy of this plugin.`,
    );
  const files = {
    [MANIFEST]: {
      name: 'thinkspan',
      version: SCOPE.version,
      description:
        'Exports each session as OpenTelemetry spans that say how much reasoning the record holds.',
      author: { name: 'Thinkspan' },
      license: 'Apache-2.0',
    },
    'hooks/hooks.json': {
      hooks: {
        ...Object.fromEntries(hookEvents(claudeCode).map((event) => [event, running(PROGRAM)])),
        [GUARD.event]: running(GUARD.program),
      },
    },
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
  }
  for (const program of [PROGRAM, GUARD.program])
    cpSync(join(built, program), join(folder, 'scripts', program));
  cpSync(join(built, 'plugin-worker.mjs'), join(folder, 'scripts', 'hook-worker.mjs'));
}
