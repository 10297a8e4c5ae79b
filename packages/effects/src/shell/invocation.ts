import type { Effect } from '@thinkspan/core';
import type { Findings } from '../findings.js';

/** One word of a command, after the shell has expanded what can be known. */
export interface Argument {
  text: string;
  /** A part that only running would show: a `variable` from outside, or the `output` of a command. */
  unknown?: 'variable' | 'output' | undefined;
  /** It follows an option that the table lacks, and may be that option's value, such as a password. */
  mayBeValue?: boolean;
}

/** A program's arguments, sorted by its table. */
export interface Invocation {
  all: Argument[];
  options: { name: string; value?: Argument | undefined }[];
  operands: Argument[];
  /** Standard input, where the command spells it out. */
  input: string | undefined;
  found: Findings;
  /** Judges a command or a script that this program runs. */
  runs(command: Argument[]): void;
  runsScript(script: Argument | string | undefined): void;
}

/** What a program or a subcommand does. Each key of a table, and each list, holds names with spaces between. */
export interface Program {
  /** With none of the below. For a program with subcommands, that of one that is not listed. */
  effect: Effect;
  subcommands?: Record<string, Program | Effect>;
  /** The subcommand can come after other words, as in `aws ec2 describe-instances`. Its part before a hyphen counts. */
  verbComesLater?: boolean;
  /** What follows a first word that is no listed subcommand, such as a cloud's name for a product. */
  afterProduct?: Program;
  /** Options that raise the effect. */
  options?: Record<string, Effect>;
  /** Options with which it only looks. */
  looksWith?: string;
  /** Options that undo `looksWith`. */
  actsWith?: string;
  /** Options with which it changes no service and removes nothing, and so is `run`. */
  rehearsesWith?: string;
  /** Options that take a value. */
  valued?: string;
  /** Its options have one dash and many letters. */
  hasWordOptions?: boolean;
  /** The effect when it has more than this many operands. */
  beyond?: [operands: number, effect: Effect];
  /** Its operands, from this one on, are paths. */
  pathsFrom?: number;
  /** After its options and this many operands comes a command, which it runs. */
  wrapsAfter?: number;
  /** For what a table cannot say. */
  also?: (invocation: Invocation) => void;
}

export type Programs = Record<string, Program | Effect>;

export function addPaths(found: Findings, words: Argument[]): void {
  for (const { text, unknown, mayBeValue } of words) if (!unknown && !mayBeValue) found.addPath(text);
}

export function valuesOf({ options }: Invocation, names: string): Argument[] {
  const wanted = names.split(' ');
  return options.flatMap(({ name, value }) => (wanted.includes(name) && value ? value : []));
}

export function hasOption({ options }: Invocation, names: string): boolean {
  const wanted = names.split(' ');
  return options.some(({ name }) => wanted.includes(name));
}
