// sed and awk, whose scripts can write files and run commands.

import { addPaths, valuesOf, type Invocation, type Programs } from '../invocation.js';

export const TEXT_SCRIPTS: Programs = {
  sed: {
    effect: 'read',
    options: { '-i -I --in-place': 'write', '-f --file': 'run' },
    valued: '-e -l --expression',
    also: judgeSed,
  },
  'awk gawk mawk': {
    effect: 'read',
    options: { '-f --file -i --include -l --load -E -e --source -o -p -d': 'run' },
    valued: '-F -v',
    also: judgeAwk,
  },
};

const SED_ADDRESS = String.raw`(?:[\d$~+]+|/(?:[^/\\\n]|\\.)*/I?)`;
/** The commands that only print. The rest include `w`, which writes, and `e`, which runs. */
const SED_LOOKS = new RegExp(
  String.raw`[\s;{}]+|${SED_ADDRESS}(?:,${SED_ADDRESS})?|[!=pPdDqQnNgGhHxl]|[sy]([^\\\n])(?:(?:(?!\1)[^\\\n]|\\[^])*\1){2}[gpiImM\d]*|[aic](?:[^\n\\]|\\[^])*|[:btT] *\w*`,
  'gy',
);

function judgeSed(invocation: Invocation): void {
  const { found } = invocation;
  const given = valuesOf(invocation, '-e --expression');
  // On macOS, an empty word follows -i.
  const operands = invocation.operands.filter(({ text }) => text !== '');
  for (const { text, unknown } of given.length > 0 ? given : operands.splice(0, 1)) {
    const left = (
      unknown ? text.replace(/\$(\w+|\{\w+\}|\(label\)|\(\([^()]*\)\))(?=[,pq])/g, '1') : text
    ).replace(SED_LOOKS, '');
    const mayHoldCommands = unknown && (/^\$\w+$/.test(text) || /\$OUTPUT(?![,pq])/.test(text));
    if (left !== '' || mayHoldCommands) found.add(/^w [^\n]*$/.test(left) ? 'write' : 'run');
  }
  addPaths(found, operands);
}

/** A string, a comment, or a regular expression with the mark before it that tells it from a division. */
const AWK_LITERALS = /"(?:[^"\\\n]|\\[^])*"?|#.*|(^|[\n(,~!{};&|=?:]|printf?) ?\/(?:[^/\\\n]|\\[^])*\/?/g;

function judgeAwk({ operands: [script], found }: Invocation): void {
  const text = script?.text ?? '';
  if (script?.unknown || /system|getline|@|\|&/.test(text)) found.add('run');
  const statements = text
    .replace(/[ \t]+/g, ' ')
    .replace(AWK_LITERALS, '$1')
    .replace(/(,|\\|&&|\|\|)\s+/g, ' ')
    .replaceAll('||', ' ')
    .split(/[;}\n]/);
  for (const statement of statements) {
    const printed = /\bprintf?\b.*/s.exec(statement)?.[0] ?? '';
    if (printed.includes('|')) found.add('run');
    if (printed.includes('>')) found.add('write');
  }
}
