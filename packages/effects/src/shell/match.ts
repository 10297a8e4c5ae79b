// Reads one command by the tables of programs.

import type { Effect } from '@thinkspan/core';
import { byWord, setOf } from '../words.js';
import type { Argument, Invocation, Program } from './invocation.js';
import { BASIC_PROGRAMS } from './programs/basic.js';
import { DATABASES } from './programs/databases.js';
import { GIT } from './programs/git.js';
import { NETWORK } from './programs/network.js';
import { PACKAGES } from './programs/packages.js';
import { SERVICES } from './programs/services.js';
import { WRAPPERS } from './programs/wrappers.js';

type Surroundings = Pick<Invocation, 'input' | 'found' | 'runs' | 'runsScript'>;

const PROGRAMS = byWord({
  ...BASIC_PROGRAMS,
  ...WRAPPERS,
  ...NETWORK,
  ...GIT,
  ...PACKAGES,
  ...SERVICES,
  ...DATABASES,
});
const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;
const ASKS_ABOUT_IT = /^--(help|version)$/;

interface Lookups {
  subcommands: Map<string, Program | Effect>;
  options: Map<string, Effect>;
  valued: ReadonlySet<string>;
  looksWith: ReadonlySet<string>;
}

const lookups = new WeakMap<Program, Lookups>();

function lookupsOf(program: Program): Lookups {
  const made = lookups.get(program) ?? {
    subcommands: byWord(program.subcommands),
    options: byWord(program.options),
    valued: setOf(program.valued ?? ''),
    looksWith: setOf(program.looksWith ?? ''),
  };
  lookups.set(program, made);
  return made;
}

export function judgeCommand([first, ...args]: Argument[], around: Surroundings): void {
  if (!first) return;
  const path = first.text.replace(SYSTEM_FOLDER, '');
  const name = path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)@[\w.]+$/, '');
  const program = PROGRAMS.get(name);
  // `./ls` can be anything, though `./rm -r` is likely what it seems.
  const isKnown = program !== undefined && name === path && !first.unknown;
  if (!isKnown) {
    around.found.add('run');
    around.found.addProgram('other');
  }
  if (program) judgeProgram(isKnown ? name : undefined, program, args, around);
}

function judgeProgram(
  label: string | undefined,
  entry: Program | Effect,
  args: Argument[],
  around: Surroundings,
): void {
  const program = typeof entry === 'string' ? { effect: entry } : entry;
  const tables = lookupsOf(program);
  const { found } = around;
  const { options, operands, rest, subcommand } = sortArguments(args, program, tables);
  const onlyLooks =
    (args.length === 1 && ASKS_ABOUT_IT.test(args[0]?.text ?? '')) ||
    options.some(({ name }) => tables.looksWith.has(name));
  if (label && (onlyLooks || !subcommand)) found.addProgram(label);
  if (onlyLooks) return;

  for (const { name } of options) found.add(tables.options.get(name) ?? 'read');
  if (subcommand) {
    judgeProgram(label && `${label} ${subcommand.name}`, subcommand.program, rest, around);
    return;
  }
  found.add(program.effect);
  if (program.beyond && operands.length > program.beyond[0]) found.add(program.beyond[1]);
  for (const { text, unknown } of operands.slice(program.pathsFrom ?? Infinity))
    if (!unknown) found.addPath(text);
  if (program.also) program.also({ all: args, options, operands: [...operands, ...rest], ...around });
  else if (program.wrapsAfter !== undefined) around.runs(rest);
}

/** `rest` is what follows a subcommand, or the command that a wrapper runs. */
function sortArguments(args: Argument[], program: Program, tables: Lookups) {
  const options: Invocation['options'] = [];
  const operands: Argument[] = [];
  let optionsEnded = false;
  for (let at = 0; at < args.length; at++) {
    const argument = args[at] ?? { text: '' };
    const { text } = argument;
    if (!optionsEnded && text === '--') {
      optionsEnded = true;
    } else if (!optionsEnded && text.length > 1 && text.startsWith('-')) {
      const read = readOptions(argument, program, tables);
      const last = read.at(-1);
      if (last && !last.value && tables.valued.has(last.name)) last.value = args[++at];
      for (const option of read) options.push(option);
    } else if (operands.length === program.wrapsAfter) {
      return { options, operands, rest: args.slice(at) };
    } else {
      const mayBeSubcommand = !argument.unknown && (operands.length === 0 || program.verbComesLater);
      const name =
        program.verbComesLater && !tables.subcommands.has(text) ? (text.split('-')[0] ?? '') : text;
      const subcommand = mayBeSubcommand ? tables.subcommands.get(name) : undefined;
      if (subcommand)
        return { options, operands, rest: args.slice(at + 1), subcommand: { name, program: subcommand } };
      operands.push(argument);
    }
  }
  return { options, operands, rest: [] };
}

function readOptions({ text, unknown }: Argument, program: Program, tables: Lookups): Invocation['options'] {
  const valueFrom = (start: number) => ({ text: text.slice(start), unknown });
  if (text.startsWith('--') || program.hasWordOptions) {
    const [given = ''] = text.split('=');
    // Most programs take the start of a long option for all of it.
    const isListed =
      tables.options.has(given) || tables.valued.has(given) || given.length < 5 || program.hasWordOptions;
    const name = isListed
      ? given
      : ([...tables.options.keys()].find((each) => each.startsWith(given)) ?? given);
    return [
      {
        name: /=(false|none)$/.test(text) ? text : name,
        value: given === text ? undefined : valueFrom(given.length + 1),
      },
    ];
  }
  const options = [];
  for (let at = 1; at < text.length; at++) {
    const name = `-${text.charAt(at)}`;
    const takesRest = tables.valued.has(name) && at + 1 < text.length;
    options.push({ name, value: takesRest ? valueFrom(at + 1) : undefined });
    if (takesRest) break;
  }
  return options;
}
