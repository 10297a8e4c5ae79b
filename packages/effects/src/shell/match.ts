// Reads one command by the tables of programs.

import type { Effect } from '@thinkspan/core';
import { byWord, setOf, wordsIn } from '../words.js';
import { addPaths, hasOption, type Argument, type Invocation, type Program } from './invocation.js';
import { BASIC_PROGRAMS } from './programs/basic.js';
import { DATABASES } from './programs/databases.js';
import { GIT } from './programs/git.js';
import { NETWORK } from './programs/network.js';
import { PACKAGES } from './programs/packages.js';
import { SERVICES } from './programs/services.js';
import { TEXT_SCRIPTS } from './programs/text-scripts.js';
import { WRAPPERS } from './programs/wrappers.js';

type Surroundings = Pick<Invocation, 'input' | 'found' | 'runs' | 'runsScript'>;

const PROGRAMS = byWord({
  ...BASIC_PROGRAMS,
  ...TEXT_SCRIPTS,
  ...WRAPPERS,
  ...NETWORK,
  ...GIT,
  ...PACKAGES,
  ...SERVICES,
  ...DATABASES,
});
const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;
const ASKS_ABOUT_IT = /^--(help|version)$/;
/** Long options that take no value in any program. */
const FLAGS =
  /^--(no-.*|force|recursive|quiet|silent|verbose|location|fail|insecure|compressed|parents|cached)$/;

interface Lookups {
  subcommands: Map<string, Program | Effect>;
  options: Map<string, Effect>;
  valued: ReadonlySet<string>;
}

const lookups = new WeakMap<Program, Lookups>();

function lookupsOf(program: Program): Lookups {
  const made = lookups.get(program) ?? {
    subcommands: byWord(program.subcommands),
    options: byWord(program.options),
    valued: setOf(program.valued ?? ''),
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
  const invocation = { all: args, options, operands: [...operands, ...rest], ...around };
  const looks = onlyLooks(program, invocation);
  const rehearses = isSwitchedOn(invocation, program.rehearsesWith);
  if (label && (looks || rehearses || !subcommand)) found.addProgram(label);
  if (rehearses) found.add('run');
  if (looks || rehearses) return;

  for (const { name } of options) found.add(tables.options.get(name) ?? 'read');
  if (subcommand) {
    if (subcommand.mayBeValue && program.verbComesLater) found.add('run');
    judgeProgram(label && `${label} ${subcommand.name}`.trim(), subcommand.program, rest, around);
    return;
  }
  // What a command prints can be one of the options that raise the effect.
  if (tables.options.size > 0 && hasUnknownOption(args, operands)) found.add('run');
  found.add(program.effect);
  if (program.beyond && operands.length > program.beyond[0]) found.add(program.beyond[1]);
  addPaths(found, operands.slice(program.pathsFrom ?? Infinity));
  if (program.also) program.also(invocation);
  else if (program.wrapsAfter !== undefined) around.runs(rest);
}

function onlyLooks(program: Program, invocation: Invocation): boolean {
  const { all } = invocation;
  if (all.length === 1 && ASKS_ABOUT_IT.test(all[0]?.text ?? '')) return true;
  return isSwitchedOn(invocation, program.looksWith) && !hasOption(invocation, program.actsWith ?? '');
}

function isSwitchedOn(invocation: Invocation, names: string | undefined): boolean {
  if (names === undefined || !hasOption(invocation, names)) return false;
  const negations = wordsIn(names).map((name) => name.replace(/^--?/, '--no-'));
  return !hasOption(invocation, negations.join(' '));
}

function hasUnknownOption(args: Argument[], operands: Argument[]): boolean {
  const isOutput = ({ text, unknown }: Argument) => unknown === 'output' && text.startsWith('$OUTPUT');
  const first = args.find((each) => each.text === '--' || isOutput(each));
  return first?.text !== '--' && operands.some(isOutput);
}

/** `rest` is what follows a subcommand, or the command that a wrapper runs. */
function sortArguments(args: Argument[], program: Program, tables: Lookups) {
  const options: Invocation['options'] = [];
  const operands: Argument[] = [];
  let optionsEnded = false;
  let possibleValueAt = -1;
  for (let at = 0; at < args.length; at++) {
    const argument = args[at] ?? { text: '' };
    const { text } = argument;
    if (!optionsEnded && text === '--') {
      optionsEnded = true;
    } else if (!optionsEnded && text.length > 1 && text.startsWith('-')) {
      const read = readOptions(argument, program, tables);
      const last = read.at(-1);
      if (last && !last.value && tables.valued.has(last.name)) last.value = args[++at];
      else if (
        last &&
        !last.value &&
        text.startsWith('--') &&
        !FLAGS.test(text) &&
        !tables.options.has(last.name)
      )
        possibleValueAt = at + 1;
      for (const option of read) options.push(option);
    } else if (operands.length === program.wrapsAfter) {
      return { options, operands, rest: args.slice(at) };
    } else {
      const mayBeValue = at === possibleValueAt;
      const mayBeSubcommand = !argument.unknown && (operands.length === 0 || program.verbComesLater);
      const subcommand = mayBeSubcommand ? subcommandNamed(text, program, tables) : undefined;
      if (subcommand)
        return { options, operands, rest: args.slice(at + 1), subcommand: { ...subcommand, mayBeValue } };
      operands.push(mayBeValue ? { ...argument, mayBeValue } : argument);
    }
  }
  return { options, operands, rest: [] };
}

/** The name is the table's own word. A product has none, since it comes from the text. */
function subcommandNamed(text: string, program: Program, { subcommands }: Lookups) {
  const name = program.verbComesLater && !subcommands.has(text) ? (text.split('-', 1)[0] ?? '') : text;
  const listed = subcommands.get(name);
  if (listed) return { name, program: listed };
  return program.afterProduct && { name: '', program: program.afterProduct };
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
      : ([...tables.options.keys(), ...(given === text ? [] : tables.valued)].find((each) =>
          each.startsWith(given),
        ) ?? given);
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
