import { readSettings } from '@thinkspan/core';
import { namesPeriod, seal } from '@thinkspan/evidence/seal';
import { sideFiles } from '@thinkspan/evidence/verify';
import { counted } from '@thinkspan/helpers';
import { readAsset } from '../assets.js';
import { readFilters, type FilterFlags } from '../filters.js';
import { chooseInputs, warnOfDatabases, warnOfUnwitnessed } from '../inputs.js';
import { shortPath, type InputFlags } from '../paths.js';
import { endProgress, showProgress, tell, warn } from '../terminal.js';

interface SealFlags extends FilterFlags, InputFlags {
  out: string;
  key: string;
  withLogs?: boolean;
}

const REMOVED_SHOWN = 12;

export async function sealCommand(named: string[], flags: SealFlags): Promise<number> {
  const { out, key, withLogs = false } = flags;
  const filters = readFilters(flags);
  const { paths, inputs, problems } = chooseInputs(named, flags, namesPeriod(filters));

  const { findings, sources, removed, runningSessions, unwitnessedPrompts, secondWitnesses } = await seal(
    inputs,
    {
      out,
      key,
      withLogs,
      filters,
      paths,
      settings: readSettings(process.env),
      pricesPath: process.env.THINKSPAN_PRICES,
      skipped: problems,
      onProblem: problems.report,
      onProgress: (spans) => {
        showProgress(`${counted(spans, 'span')} sealed`);
      },
      beforeSigning: endProgress,
      showPath: shortPath,
      readAsset,
    },
  );

  if (removed.length > 0) {
    const more = removed.length > REMOVED_SHOWN ? [counted(removed.length - REMOVED_SHOWN, 'other')] : [];
    warn(`left out, as they can hold content: ${[...removed.slice(0, REMOVED_SHOWN), ...more].join(', ')}.`);
  }
  warnOfUnwitnessed(unwitnessedPrompts);
  warnOfDatabases(inputs);
  const beside = sideFiles(inputs);
  if (beside[0] !== undefined)
    warn(
      `the bag does not cover ${counted(beside.length, 'file')} kept beside the logs, such as ${beside[0]}.`,
    );
  if (secondWitnesses > 0)
    warn(
      `the inputs disagree on the log's digest for ${counted(secondWitnesses, 'prompt')}. The bag has each digest: check the logs with verify --logs.`,
    );
  if (runningSessions > 0)
    warn(`${counted(runningSessions, 'session')} may still be running. What comes later is not in the bag.`);
  if (withLogs)
    warn(
      'the bag holds whole logs, whatever the filters, and they hold everything: prompts, results, secrets and signatures too.',
    );
  const what = `${counted(findings.turns, 'turn')} and ${counted(findings.toolCalls, 'tool call')}`;
  const sealed =
    findings.turns + findings.toolCalls === 0
      ? `No turn or tool call matches, so ${out} is an empty bag.`
      : `Sealed ${what} from ${counted(sources, 'file')} in ${out}.`;
  tell(`${sealed} ${problems.summary}`.trim());
  return 0;
}
