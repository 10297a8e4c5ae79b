// Package managers and build tools. An install can run a package's own scripts, and so is `run`.

import type { Program, Programs } from '../invocation.js';

const PUBLISHES: Program = {
  effect: 'run',
  also: ({ options, found }) => {
    if (!options.some(({ name }) => name === '--dry-run')) found.add('publish');
  },
};
const RUNS_A_COMMAND: Program = {
  effect: 'run',
  wrapsAfter: 0,
  valued: '-p --package --with --from --python',
};
const tool = (subcommands: Programs, valued = ''): Program => ({ effect: 'run', valued, subcommands });

export const PACKAGES: Programs = {
  'npm pnpm yarn bun': tool(
    {
      'ls list ll why explain root prefix bin whoami': 'read',
      'view info show search outdated': 'fetch',
      audit: { effect: 'fetch', beyond: [0, 'run'], options: { '--fix': 'run' } },
      config: { effect: 'write', subcommands: { 'get list ls': 'read' } },
      'install i ci add remove uninstall update run test build start lint': 'run',
      'exec dlx x': RUNS_A_COMMAND,
      'publish deprecate': PUBLISHES,
      unpublish: 'destroy',
      npm: tool({ publish: PUBLISHES }),
    },
    '-C -w -F --prefix --filter --workspace --dir --cwd',
  ),
  'npx pnpx bunx uvx': RUNS_A_COMMAND,
  'pip pip3': tool({
    'list show freeze check': { effect: 'read', options: { '--log --python': 'run' } },
    'install uninstall': 'run',
  }),
  'uv poetry pipenv pipx pdm hatch conda': tool({
    run: RUNS_A_COMMAND,
    'show list': 'read',
    pip: tool({ 'list show freeze': 'read' }),
    publish: PUBLISHES,
  }),
  twine: tool({ upload: 'publish' }),
  cargo: tool({
    '+nightly +stable +beta': tool({ publish: PUBLISHES }),
    'tree metadata': 'read',
    search: 'fetch',
    'build test run check clippy fmt': 'run',
    publish: PUBLISHES,
    yank: 'destroy',
  }),
  go: tool({
    'version doc': 'read',
    env: { effect: 'read', options: { '-w -u': 'write' } },
    'build test run vet get mod install': 'run',
  }),
  gofmt: { effect: 'read', options: { '-w': 'write' } },
  gem: tool({ 'list info': 'read', push: 'publish', yank: 'destroy' }),
  bundle: tool({ exec: RUNS_A_COMMAND }),
  'mvn gradle dotnet': {
    ...tool({ 'deploy publish push': 'publish' }, '-p -P'),
    rehearsesWith: '--dry-run',
    verbComesLater: true,
  },
  'brew apt apt-get apt-cache dnf yum apk': tool({
    'list info show policy search outdated': 'read',
    install: 'run',
  }),
};
