import { UsageError } from '@thinkspan/helpers';
import type { Filters } from '@thinkspan/records';
import { Option, type Command } from 'commander';
import { DAY_MS, parseDay, parseWhen, WHEN } from './arguments.js';

export interface FilterFlags extends Filters {
  day?: number;
}

export function addFilterOptions(command: Command): Command {
  return command
    .option('--since <when>', WHEN, parseWhen)
    .option('--until <when>', 'the end of the range, written as for --since, and not included', parseWhen)
    .addOption(
      new Option('--day <date>', 'one day in UTC, such as 2026-01-31')
        .argParser(parseDay)
        .conflicts(['since', 'until']),
    )
    .option('--session <id>', "a session's id, or its start")
    .option('--project <name>', "a project's folder name, or an app's service name")
    .option('--model <text>', "a part of a model's name");
}

export function readFilters({ day, since = day, until, session, project, model }: FilterFlags): Filters {
  if (since !== undefined && until !== undefined && since >= until) {
    const [from = '', to = ''] = [since, until].map((time) => new Date(time).toISOString());
    throw new UsageError(
      `The range is empty: --since ${from} is not before --until ${to}. For one day, use --day ${from.slice(0, 10)}.`,
    );
  }
  return { since, until: day === undefined ? until : day + DAY_MS, session, project, model };
}
