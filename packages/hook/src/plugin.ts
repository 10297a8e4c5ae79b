// A plugin stands alone: it needs `node` on the PATH, and nothing of the machine that wrote it.

import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOOK_PROGRAMS, type HookPlugin } from '@thinkspan/agents';
import { asObject, UsageError } from '@thinkspan/helpers';
import { listNames, readJsonIfPresent } from '@thinkspan/helpers/files';

const SCRIPTS = 'scripts';

/** `built` holds the built package. */
export function writePlugin(plugin: HookPlugin, folder: string, built: string): void {
  const isOurs = asObject(readJsonIfPresent(join(folder, plugin.manifest))).name === 'thinkspan';
  if (!isOurs && existsSync(folder) && listNames(folder).some((name) => name !== '.git'))
    throw new UsageError(
      `${folder} has other files in it. Name an empty folder, or an earlier copy of this plugin.`,
    );
  for (const [name, content] of Object.entries(plugin.files(SCRIPTS))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
  }
  for (const program of Object.values(HOOK_PROGRAMS))
    cpSync(join(built, program), join(folder, SCRIPTS, program));
  cpSync(join(built, 'plugin-worker.mjs'), join(folder, SCRIPTS, 'hook-worker.mjs'));
}
