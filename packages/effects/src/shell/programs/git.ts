// Git, and the programs of code hosts.

import { hostOf } from '../../findings.js';
import { hasOption, valuesOf, type Invocation, type Program, type Programs } from '../invocation.js';

const LOOKS: Program = {
  effect: 'read',
  options: { '--output': 'write', '--ext-diff --open-files-in-pager -O --exec': 'run' },
  valued: '-e -S -G -L',
};
const FETCHES: Program = {
  effect: 'read',
  options: { '--upload-pack --exec': 'run' },
  also: reachesRemote('fetch'),
};
const FETCHES_INTO_FILES: Program = { ...FETCHES, effect: 'write' };
const LISTS = '-l --list --contains --no-contains --merged --no-merged --points-at --show-current';
const API_FIELDS = '-f -F --field --raw-field --input';

const GIT_SUBCOMMANDS: Programs = {
  [`status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base name-rev
    for-each-ref show-ref show-branch diff-tree diff-files diff-index check-ignore check-attr count-objects cherry range-diff
    whatchanged verify-commit verify-tag var version`]: LOOKS,
  help: { effect: 'read', options: { '-w --web': 'run' } },
  'fetch ls-remote': FETCHES,
  'pull clone': FETCHES_INTO_FILES,
  'add commit mv merge cherry-pick revert am init format-patch archive notes update-index sparse-checkout':
    'write',
  apply: { effect: 'write', looksWith: '--check --stat', actsWith: '--apply' },
  rebase: { effect: 'write', options: { '-x --exec': 'run' } },
  rm: {
    effect: 'write',
    pathsFrom: 0,
    also: (invocation) => {
      if (
        hasOption(invocation, '-r') &&
        hasOption(invocation, '-f --force') &&
        !hasOption(invocation, '--cached')
      )
        invocation.found.add('destroy');
    },
  },
  branch: {
    effect: 'read',
    looksWith: LISTS,
    actsWith: '-d -D --delete',
    beyond: [0, 'write'],
    valued: '--sort --format',
    options: {
      '-D -M': 'destroy',
      '-d -m -u --delete --move --set-upstream-to --unset-upstream --edit-description': 'write',
    },
    also: forcedDeletion,
  },
  tag: { effect: 'read', looksWith: LISTS, beyond: [0, 'write'], valued: '--sort --format -m' },
  switch: { effect: 'write', options: { '-f --force --discard-changes': 'destroy' } },
  // With paths, these two throw away changes that were never committed.
  checkout: {
    effect: 'write',
    options: { '-f --force': 'destroy' },
    valued: '-b -B',
    also: ({ all, found }) => {
      if (
        all.some(({ text }) => text === '--' || text === '.') &&
        !all.some(({ text }) => /^--(ours|theirs)$/.test(text))
      )
        found.add('destroy');
    },
  },
  restore: {
    effect: 'write',
    also: (invocation) => {
      if (!hasOption(invocation, '-S --staged') || hasOption(invocation, '-W --worktree'))
        invocation.found.add('destroy');
    },
  },
  reset: { effect: 'write', options: { '--hard': 'destroy' } },
  clean: { effect: 'destroy', looksWith: '-n --dry-run', valued: '-e --exclude' },
  stash: { effect: 'write', valued: '-m', subcommands: { 'list show': LOOKS, 'drop clear': 'destroy' } },
  worktree: {
    effect: 'write',
    subcommands: { list: 'read', remove: { effect: 'write', options: { '-f --force': 'destroy' } } },
  },
  remote: {
    effect: 'read',
    beyond: [0, 'write'],
    subcommands: { 'get-url': 'read', 'show update': 'fetch' },
  },
  submodule: { effect: 'run', subcommands: { 'status summary': 'read', 'update add': FETCHES_INTO_FILES } },
  config: {
    effect: 'read',
    looksWith: '--get --get-all --get-regexp --list -l',
    beyond: [1, 'write'],
    options: { '--unset --unset-all --remove-section -e --edit': 'write' },
    subcommands: { 'get list': 'read', edit: 'write' },
  },
  reflog: { ...LOOKS, subcommands: { 'expire delete drop': 'destroy' } },
  'symbolic-ref': { effect: 'read', beyond: [1, 'write'], options: { '-d --delete': 'write' } },
  'update-ref': { effect: 'write', options: { '-d': 'destroy' } },
  gc: { effect: 'write', options: { '--prune': 'destroy' } },
  'filter-branch filter-repo prune': 'destroy',
  'send-email': 'send',
  push: {
    effect: 'publish',
    looksWith: '-n --dry-run',
    valued: '-o --push-option',
    options: { '-f -d --force --force-with-lease --delete --mirror --prune': 'destroy' },
    also(invocation) {
      if (invocation.operands.some(({ text }) => /^[+:]/.test(text))) invocation.found.add('destroy');
      // An address in place of a remote's name is one that the command chose.
      reachesRemote('send', 'publish')(invocation);
    },
  },
};

const HOST_VERBS: Programs = {
  'view list ls status diff checks watch get trace': 'fetch',
  'checkout clone download': {
    effect: 'write',
    also: ({ found }) => {
      found.add('fetch');
    },
  },
  [`create edit update close reopen merge comment note review approve ready lock unlock pin transfer fork rename archive sync upload
    run rerun retry cancel enable disable set add develop update-branch`]: 'publish',
  'delete delete-asset remove': 'destroy',
};

export const GIT: Programs = {
  git: {
    effect: 'run',
    valued: '-C -c --git-dir --work-tree --namespace',
    options: { '-c --config-env --exec-path': 'run' },
    subcommands: GIT_SUBCOMMANDS,
  },
  'gh glab': {
    effect: 'run',
    valued: '-R --repo',
    subcommands: {
      'pr mr issue repo release run workflow ci gist snippet secret variable label cache project ruleset ssh-key':
        { effect: 'run', valued: '-R --repo', subcommands: HOST_VERBS },
      'search status': 'fetch',
      auth: { effect: 'run', subcommands: { status: 'read' } },
      api: {
        effect: 'fetch',
        valued: `${API_FIELDS} -X -H -q -t --method --header --jq --template`,
        also: judgeApi,
      },
    },
  },
};

function reachesRemote(byAddress: 'fetch' | 'send', byName: 'fetch' | 'publish' = 'fetch') {
  return ({ operands, found }: Invocation) => {
    const address = operands.find(({ text }) => /:\/\/|^[^/]+@[^/]+:/.test(text));
    if (address) found.reach(hostOf(address.text), address.unknown === 'output' ? 'send' : byAddress);
    else found.add(byName);
  };
}

function forcedDeletion(invocation: Invocation): void {
  if (hasOption(invocation, '-d --delete') && hasOption(invocation, '-f --force'))
    invocation.found.add('destroy');
}

function judgeApi(invocation: Invocation): void {
  const fields = valuesOf(invocation, API_FIELDS);
  const query = fields.find(({ text }) => text.startsWith('query='));
  // A GraphQL query is posted too.
  const onlyAsks =
    invocation.operands[0]?.text === 'graphql' &&
    query !== undefined &&
    /^query=\s*(query\b|\{)/.test(query.text) &&
    !/\bmutation\b/.test(query.text);
  const method =
    valuesOf(invocation, '-X --method').at(-1)?.text.toUpperCase() ??
    (fields.length > 0 && !onlyAsks ? 'POST' : 'GET');
  if (method !== 'GET') invocation.found.add(method === 'DELETE' ? 'destroy' : 'publish');
}
