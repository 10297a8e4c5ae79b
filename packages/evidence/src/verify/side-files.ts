import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@thinkspan/helpers';
import { filesOf } from '@thinkspan/agents';
import { type Inputs } from '@thinkspan/records';

/** What an agent keeps in a folder named after a log, such as long tool results. No digest covers these. */
export function sideFiles({ sessions }: Inputs): string[] {
  const logs = new Set(sessions.flatMap(filesOf));
  return sessions.flatMap(({ path }) => {
    const folder = path.replace(/\.jsonl(\.zst)?$/i, '');
    return (attempt(() => readdirSync(folder, { recursive: true, withFileTypes: true })) ?? [])
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((file) => !logs.has(file));
  });
}
