import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare, run } from './measure.js';
import { CLI, environment, newFolder } from './setting.js';
import { writeTranscripts } from './transcripts.js';

const CALL = {
  type: 'tool_use',
  id: 'toolu_guarded',
  name: 'Bash',
  input: { command: 'git push origin main' },
};

export async function guard(): Promise<void> {
  const config = newFolder();
  writeTranscripts(config, 100, 100);
  const name = readdirSync(config, { recursive: true, encoding: 'utf8' }).find((each) =>
    each.endsWith('.jsonl'),
  );
  const transcript = join(config, name ?? '');
  const content = [{ type: 'thinking', thinking: '', signature: 'x'.repeat(600) }, CALL];
  const message = { id: 'msg_guarded', model: 'claude-opus-5-6', stop_reason: 'tool_use', content };
  appendFileSync(transcript, `${JSON.stringify({ type: 'assistant', uuid: 'guarded', message })}\n`);

  const env = environment({ CLAUDE_CONFIG_DIR: config });
  await run(process.execPath, [CLI, 'hook', 'install', '--guard', 'deny'], env);
  const { hooks } = JSON.parse(readFileSync(join(config, 'settings.json'), 'utf8')) as {
    hooks: { PreToolUse: [{ hooks: [{ command: string; args: string[] }] }] };
  };
  const timed = (args: string[], tool: string, command: string, expected: RegExp) => async () => {
    const input = JSON.stringify({
      tool_name: tool,
      tool_input: { command },
      tool_use_id: CALL.id,
      transcript_path: transcript,
    });
    const { wallMs, stdout } = await run(process.execPath, args, env, input);
    if (!expected.test(stdout)) throw new Error(`Expected ${String(expected)} in: ${stdout}`);
    return wallMs;
  };
  const { args } = hooks.PreToolUse[0].hooks[0];
  await compare({
    title: 'ms until the guard returns, with a transcript of 100 MB',
    rounds: 25,
    contenders: {
      'node -e 0': timed(['-e', '0'], 'Read', '', /^$/),
      'a harmless tool': timed(args, 'Read', '', /^$/),
      'a command that only looks': timed(args, 'Bash', 'git diff | head', /^$/),
      'a sensitive tool': timed(args, 'Bash', CALL.input.command, /encrypted/),
    },
  });
}
