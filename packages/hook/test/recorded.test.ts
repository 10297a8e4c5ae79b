// THINKSPAN_RECORD, for an installed hook and for the plugin.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { text, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { eventually, node, runHook, thinkspan } from '../../../test/support/processes.js';
import { startReceiver } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';

const call = toolUse('Read', { file_path: '/srv/notes' });
const session = new Transcript()
  .prompt()
  .turn([call])
  .result(call)
  .turn([text('Done.')]);
const OPTIONAL = ['gen_ai.tool.call.arguments', 'thinkspan.tool.targets', 'user.name'];

async function setUp() {
  const { url, spans } = await startReceiver();
  const env = { CLAUDE_CONFIG_DIR: scratch(), THINKSPAN_HOME: scratch() };
  const path = join(writeFiles(scratch(), { 's.jsonl': session.text }), 's.jsonl');
  const input = JSON.stringify({ hook_event_name: 'SessionEnd', transcript_path: path });
  const say = async (args, more) =>
    (await thinkspan(args, { env: { ...env, ...more } })).stdout.replace(/\s+/g, ' ');
  /** Which of the optional attributes arrive. */
  const recorded = async () => {
    await eventually(() => spans).toHaveLength(4);
    return OPTIONAL.filter((name) => JSON.stringify(spans).includes(`"${name}"`));
  };
  return { url, env, input, say, recorded };
}

test('an installed hook records what install and doctor say, whatever the agent has', async () => {
  const { url, env, input, say, recorded } = await setUp();
  expect(await say(['hook', 'install', '--endpoint', url])).toContain('no content, targets or identity');
  const said = 'Also: your user name, host name, branch and repository.';
  expect(
    await say(['hook', 'install', '--endpoint', url], { THINKSPAN_RECORD: 'identity,content' }),
  ).toContain(said);
  expect(await say(['doctor'])).toContain(said);
  const { hooks } = JSON.parse(readFileSync(join(env.CLAUDE_CONFIG_DIR, 'settings.json'), 'utf8'));
  await runHook(hooks.SessionEnd[0].hooks[0], { input, env: { THINKSPAN_RECORD: 'targets' } });
  expect(await recorded()).toEqual(['user.name']);
});

test('the plugin takes content too, and doctor names a word that it does not know', async () => {
  const { url, env, input, say, recorded } = await setUp();
  const variables = { THINKSPAN_ENDPOINT: url, THINKSPAN_RECORD: 'content,targets,identiy' };
  const plugin = join(scratch(), 'plugin');
  await say(['hook', 'plugin', plugin]);
  await node([join(plugin, 'scripts/thinkspan-hook.cjs')], { input, env: { ...env, ...variables } });
  expect(await recorded()).toEqual(['gen_ai.tool.call.arguments', 'thinkspan.tool.targets']);
  expect(await say(['doctor'], variables)).toMatch(
    /FAIL .*unknown word "identiy".*plugin records .* prompts, /,
  );
});
