// Programs that run another command.

import {
  hasOption,
  valuesOf,
  type Argument,
  type Invocation,
  type Program,
  type Programs,
} from '../invocation.js';
import { changesWhatRuns } from '../variables.js';

const wraps = (valued = '', wrapsAfter = 0): Program => ({ effect: 'read', valued, wrapsAfter });
const joined = (words: Argument[]): Argument => ({
  text: words.map(({ text }) => text).join(' '),
  unknown: words.find(({ unknown }) => unknown)?.unknown,
});

export const WRAPPERS: Programs = {
  'sudo doas': {
    ...wraps('-u -g -h -p -C -D -R -T -U --user --group'),
    options: { '-e --edit -i -s': 'run' },
    also: afterAssignments,
  },
  env: { ...wraps('-u -C -S --unset --chdir --split-string'), also: afterAssignments },
  'nohup setsid builtin caffeinate busybox': wraps(),
  exec: wraps('-a'),
  command: { ...wraps(), looksWith: '-v -V' },
  time: { ...wraps('-f -o --format --output'), options: { '-o --output': 'write' } },
  'nice ionice': wraps('-n -c --adjustment'),
  stdbuf: wraps('-i -o -e'),
  'timeout gtimeout': wraps('-s -k --signal --kill-after', 1),
  'flock chroot': { ...wraps('-w -E', 1), effect: 'run' },
  'strace ltrace': { ...wraps('-e -o -p -s'), effect: 'run' },
  xargs: {
    ...wraps('-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter'),
    options: { '--process-slot-var': 'run' },
    also: judgeXargs,
  },
  'watch parallel': {
    ...wraps('-n --interval -j'),
    also: (invocation) => {
      // Given no command, parallel runs the lines of its input.
      invocation.runsScript(invocation.operands.length > 0 ? joined(invocation.operands) : undefined);
    },
  },
  eval: {
    effect: 'run',
    also: (invocation) => {
      invocation.runsScript(joined(invocation.all));
    },
  },
  su: {
    effect: 'run',
    valued: '-c --command',
    also: (invocation) => {
      invocation.runsScript(valuesOf(invocation, '-c --command')[0]);
    },
  },
  'sh bash zsh dash ksh': {
    ...wraps('-o -O --rcfile --init-file'),
    options: { '--rcfile --init-file -i': 'run' },
    also: judgeShell,
  },
};

function afterAssignments(invocation: Invocation): void {
  const { operands, found } = invocation;
  const start = operands.findIndex(({ text }) => !/^\w+=/.test(text));
  for (const { text } of start === -1 ? operands : operands.slice(0, start)) {
    const [name = '', value = ''] = text.split('=');
    if (changesWhatRuns(name, value)) found.add('run');
  }
  const split = valuesOf(invocation, '-S --split-string');
  if (split.length > 0) invocation.runsScript(joined([...split, ...operands]));
  else if (start !== -1) invocation.runs(operands.slice(start));
}

function judgeXargs(invocation: Invocation): void {
  const { operands } = invocation;
  const mark = valuesOf(invocation, '-I')[0]?.text;
  if (operands.length === 0) return;
  invocation.runs(
    mark
      ? operands.map((each) => (each.text.includes(mark) ? { ...each, unknown: 'output' } : each))
      : [...operands, { text: '$OUTPUT', unknown: 'output' }],
  );
}

function judgeShell(invocation: Invocation): void {
  const [first] = invocation.operands;
  if (hasOption(invocation, '-c')) invocation.runsScript(first);
  else if (!hasOption(invocation, '-n')) {
    // A script on standard input is judged too, though the shell may read more than is spelled out.
    invocation.found.add('run');
    invocation.runsScript(first && !hasOption(invocation, '-s') ? undefined : invocation.input);
  }
}
