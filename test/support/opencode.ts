// The real opencode, 1.x or 2.x, with a home of its own, and a scripted API as all that it contacts.

import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from '../../examples/scripted-api.js';
import { send, toResponseEvents } from '../../examples/scripted-openai.js';
import { PEERS } from './claude-code.js';
import { scratch, writeFiles } from './files.js';
import { run } from './processes.js';

const PACKAGES = { 1: 'opencode-linux-x64', 2: '@opencode/cli-linux-x64' };
const TURNED_OFF = ['MODELS_FETCH', 'AUTOUPDATE', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];

/** `nextReply` gives each response, without its model. */
export async function opencodeEnvironment(nextReply) {
  const answer = async (request, response) => {
    // 2.x tries a WebSocket first, and 1.x asks its registry for a package.
    if (request.method !== 'POST' || !request.url.endsWith('/responses'))
      return response.writeHead(request.headers.upgrade ? 426 : 404).end();
    const { model } = await json(request);
    return send(response, toResponseEvents({ model, ...nextReply() }));
  };
  const api = await listen(createServer((request, response) => void answer(request, response)));
  onTestFinished(() => api.close());
  const provider = { openai: { options: { baseURL: `${api.url}/v1`, apiKey: 'dummy-key' } } };
  const home = writeFiles(scratch(), {
    '.config/opencode/opencode.json': JSON.stringify({ autoupdate: false, share: 'disabled', provider }),
  });
  return {
    HOME: home,
    THINKSPAN_HOME: join(home, 'thinkspan'),
    npm_config_registry: api.url,
    NPM_CONFIG_REGISTRY: api.url,
    ...Object.fromEntries(TURNED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  };
}

export function opencode(major, env, cwd) {
  const flags = ['-m', 'openai/gpt-5.6', '--title', 'Test', ...(major === 2 ? ['--standalone'] : [])];
  // It takes its project from PWD.
  return run(join(PEERS, PACKAGES[major], 'bin/opencode'), ['run', ...flags, 'Begin.'], {
    env: { ...env, PWD: cwd },
    cwd,
  });
}
