// The shell's own commands, and the programs for files and text.

import { hasOption, type Invocation, type Program, type Programs } from '../invocation.js';
import { changesWhatRuns } from '../variables.js';

const READS_FILES: Program = { effect: 'read', pathsFrom: 0 };

export const BASIC_PROGRAMS: Programs = {
  [`: true false echo cd pushd popd dirs pwd test [ exit return break continue shift wait sleep set unset type which whereis
    whoami id groups who w uname arch nproc uptime free ps pgrep pidof lsof netstat printenv locale getconf tty cal seq expr
    bc basename dirname realpath readlink tr rev tac fold fmt nl paste join comm column expand unexpand cut cksum md5 md5sum
    shasum sha1sum sha256sum sha512sum od hexdump strings jq df jobs sw_vers vm_stat lscpu lsblk mdfind locate nm otool objdump readelf`]:
    'read',
  'cat ls stat wc du diff cmp zcat zipinfo': READS_FILES,
  'head tail': { ...READS_FILES, valued: '-n -c' },
  'less more': { ...READS_FILES, options: { '-o -O --log-file': 'write' } },
  'grep egrep fgrep zgrep': 'read',
  rg: {
    effect: 'read',
    options: { '--pre --hostname-bin -z --search-zip': 'run' },
    valued: '-e -g -t -T -A -B -C -m -f -r --regexp --glob',
  },
  fd: {
    effect: 'read',
    valued: '-e -t -E -d',
    also: runsAfter(/^(-x|-X|--exec|--exec-batch)$/),
    options: { '-x -X --exec --exec-batch': 'run' },
  },
  find: {
    effect: 'read',
    hasWordOptions: true,
    options: { '-delete': 'destroy', '-fprint -fprint0 -fprintf -fls': 'write' },
    also: judgeFind,
  },
  man: { effect: 'read', options: { '-P -H -C --pager --html --config-file': 'run' } },
  file: { effect: 'read', options: { '-C --compile': 'write' } },
  tree: { effect: 'read', options: { '-o -R': 'write' }, valued: '-I -P -L' },
  'sort shuf base64': {
    effect: 'read',
    options: { '-o --output': 'write', '--compress-program': 'run' },
    valued: '-t -k',
  },
  'uniq xxd': { effect: 'read', beyond: [1, 'write'], valued: '-f -s -w -l -g' },
  yq: { effect: 'read', options: { '-i --inplace --in-place -s --split-exp': 'write' } },
  date: {
    effect: 'read',
    options: { '-s --set': 'write' },
    valued: '-d -I -r -v -f --date',
    also: judgeDate,
  },
  hostname: { effect: 'read', beyond: [0, 'write'] },
  ss: { effect: 'read', options: { '-K --kill': 'write' } },
  'printf read mapfile readarray export declare local readonly typeset': {
    effect: 'read',
    also: judgeVariables,
  },
  tee: {
    effect: 'read',
    pathsFrom: 0,
    also: ({ operands, found }) => {
      if (operands.some(({ text }) => text !== '/dev/null')) found.add('write');
    },
  },

  'mkdir rmdir touch cp mv ln install unlink mktemp split truncate patch': {
    effect: 'write',
    pathsFrom: 0,
    valued: '-m -s',
  },
  'chmod chown chgrp': { effect: 'write', pathsFrom: 1 },
  'gzip gunzip bzip2 xz zstd': { effect: 'write', looksWith: '-c --stdout -l -t', actsWith: '-o --rm' },
  'zip kill pkill killall pbcopy': 'write',
  unzip: { effect: 'write', looksWith: '-l -p -t', valued: '-d' },
  tar: {
    effect: 'read',
    valued: '-f -C',
    options: {
      '-I -F --use-compress-program --to-command --checkpoint-action --rsh-command': 'run',
      '--remove-files': 'destroy',
    },
    also: judgeTar,
  },
  rm: { effect: 'write', pathsFrom: 0, options: { '-r -R --recursive': 'destroy' } },
  'shred wipefs mkfs mkfs.ext4 mkfs.xfs mkfs.vfat rimraf': { effect: 'destroy', pathsFrom: 0 },
  dd: {
    effect: 'write',
    also: ({ operands, found }) => {
      if (operands.some(({ text }) => /^of=\/dev\/(?!null)/.test(text))) found.add('destroy');
    },
  },
  crontab: { effect: 'run', looksWith: '-l', options: { '-r': 'destroy' } },
  systemctl: {
    effect: 'run',
    subcommands: { 'status show cat is-active is-enabled list-units list-timers': 'read' },
  },
  'python python3': { effect: 'run', valued: '-c', also: runsAfter(/^-m$/) },
  [`node deno ruby perl php java make cmake ninja gcc g++ clang rustc pytest tsc tsx jest vitest eslint prettier
    playwright source . alias trap open osascript`]: 'run',
};

function runsAfter(option: RegExp) {
  return (invocation: Invocation) => {
    const { all, found } = invocation;
    for (let start = 0; start < all.length; start++) {
      if (!option.test(all[start]?.text ?? '')) continue;
      let end = start + 1;
      while (end < all.length && !/^[;+]$/.test(all[end]?.text ?? '')) end++;
      const command = all.slice(start + 1, end);
      // As with -delete, nobody has seen the list of what goes.
      if (command[0]?.text === 'rm') found.add('destroy');
      invocation.runs(
        command.map((each) => (each.text.includes('{}') ? { ...each, unknown: 'output' } : each)),
      );
      start = end;
    }
  };
}

function judgeFind(invocation: Invocation): void {
  runsAfter(/^-(exec|execdir|ok|okdir)$/)(invocation);
  // Past the first folder, a word that is no option's value can be an action.
  const { all, found } = invocation;
  if (
    all.some(
      ({ text, unknown }, at) =>
        at > 0 && unknown && /^\$\w+$/.test(text) && !all[at - 1]?.text.startsWith('-'),
    )
  )
    found.add('run');
}

function judgeVariables({ all, found }: Invocation): void {
  for (const { text } of all) {
    const [, name = '', value = ''] = /^(\w+)(?:\+?=(.*))?$/s.exec(text) ?? [];
    // A subscript is evaluated, and can hold a command.
    if (changesWhatRuns(name, value) || changesWhatRuns(value, name) || /^\w+\[.*[$`]/.test(text))
      found.add('run');
  }
}

/** A bare number sets the clock. */
function judgeDate(invocation: Invocation): void {
  const hasNumber = invocation.operands.some(({ text }) => /^\d/.test(text));
  if (hasNumber && !hasOption(invocation, '-j')) invocation.found.add('write');
}

function judgeTar(invocation: Invocation): void {
  const lists =
    hasOption(invocation, '-t --list') || /^[zjJv]*t[zjJvf]*$/.test(invocation.all[0]?.text ?? '');
  // An archive named `host:file` is reached through a remote shell.
  if (invocation.all.some(({ text }) => /^[^/:]+:/.test(text))) invocation.found.add('run');
  if (!lists) invocation.found.add('write');
}
