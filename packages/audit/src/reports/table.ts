import { VISIBILITIES, VISIBILITY_NAMES } from '@thinkspan/core';
import { counted, formatCount, printable } from '@thinkspan/helpers';
import Table from 'cli-table3';
import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import { breakdowns, GROUP_COLUMNS, GROUP_KEY } from '../breakdowns.js';
import { remedyLines } from '../causes.js';
import type { Findings } from '../findings.js';
import { changeSentences, coverageSentence, remarks, scopeSentence, sourceSentence } from '../sentences.js';
import type { Group } from '../tally.js';
import type { Report, ReportOptions } from './report.js';

/** So that the report fits one screen. The other formats list everything. */
const GROUPS_SHOWN = 3;
const TOOLS_SHOWN = 8;
const CHANGES_SHOWN = 4;
/** Below this width, the column that coverage sums up gives way. */
const ROOM_FOR_ALL = 80;
const NO_BORDERS = {
  top: '',
  'top-mid': '',
  'top-left': '',
  'top-right': '',
  bottom: '',
  'bottom-mid': '',
  'bottom-left': '',
  'bottom-right': '',
  left: '',
  right: '',
  middle: '',
};

type Colours = ReturnType<typeof picocolors.createColors>;

export function tableReport({ write, columns, colour }: ReportOptions): Report {
  const colours = picocolors.createColors(colour);
  const { bold, red } = colours;
  const width = Math.max(Math.min(columns, 100), 56);
  const wrap = (text: string, indent = '') =>
    wrapAnsi(text, width - indent.length, { hard: true }).replace(/^/gm, indent);
  return {
    finish(findings) {
      const { turns, visibility, unexplainedTools, causes, byAttribute } = findings;
      const marks = VISIBILITY_NAMES.filter((name) => visibility[name] > 0).map((name) => {
        const label = `${formatCount(visibility[name]).padStart(formatCount(turns).length)} ${name.padEnd(10)}`;
        return `${VISIBILITIES[name].missing ? red(label) : label}  ${VISIBILITIES[name].holds}`;
      });
      const tools = unexplainedTools
        .slice(0, TOOLS_SHOWN)
        .map(
          ({ name, calls, sensitive }) =>
            `${sensitive ? red(`*${printable(name)}`) : printable(name)}\u00a0${formatCount(calls)}`,
        );
      if (unexplainedTools.length > TOOLS_SHOWN)
        tools.push(`${formatCount(unexplainedTools.length - TOOLS_SHOWN)} more`);

      const whoDidWhat = (byAttribute?.groups ?? [])
        .filter(({ actions }) => actions.total > 0)
        .map(actionsLine);

      const changes = changeSentences(findings);
      if (changes.length > CHANGES_SHOWN)
        changes.splice(
          0,
          changes.length - CHANGES_SHOWN,
          `Coverage changed ${counted(changes.length, 'time')}, as --format html lists. The last:`,
        );

      const sections = [
        [
          wrap(bold(coverageSentence(findings))),
          ...[sourceSentence(findings), ...remarks(findings), ...changes].map((sentence) =>
            wrap(printable(sentence)),
          ),
        ],
        turns + findings.failedRequests > 0
          ? [
              wrap(bold(scopeSentence(findings))),
              ...marks.map((line) => wrapAnsi(`  ${line}`, width, { trim: false })),
            ]
          : [],
        turns > 0 ? [breakdown(findings, width, colours), wrap(GROUP_KEY)] : [],
        whoDidWhat.length > 0
          ? [
              bold(`Sensitive calls by ${printable(byAttribute?.name ?? '')}`),
              ...whoDidWhat.map((line) => wrap(printable(line), '  ')),
            ]
          : [],
        tools.length > 0
          ? [
              bold('Tools that ran with reasoning missing (* is sensitive)'),
              wrap(tools.join(', '), '  ').replaceAll('\u00a0', ' '),
            ]
          : [],
        causes.flatMap(({ cause, turns: count, remedies }) => [
          bold(`Cause ${cause}, ${counted(count, 'turn')}`),
          ...remedyLines(remedies).map((line) => wrap(line, '  ')),
        ]),
      ];
      write(
        `${sections
          .filter((lines) => lines.length > 0)
          .map((lines) => lines.join('\n'))
          .join('\n\n')}\n`,
      );
    },
  };
}

function actionsLine({ name, actions, byEffect }: Group): string {
  const effects = byEffect
    .filter((effect) => effect.name !== 'read')
    .map((effect) => `${effect.name} ${formatCount(effect.total)}`);
  return `${name}: ${effects.reverse().join(', ')}; ${formatCount(actions.total - actions.readable)} with no readable reasoning`;
}

function breakdown(findings: Findings, width: number, { bold }: Colours): string {
  const columns = Object.entries(GROUP_COLUMNS).filter(
    ([heading]) => width >= ROOM_FOR_ALL || heading !== 'Missing',
  );
  const rows = breakdowns(findings).flatMap(({ title, groups }, index) => {
    // What the user asked to break down by is shown whole.
    const shown = index === 0 && findings.byAttribute ? groups : groups.slice(0, GROUPS_SHOWN);
    const note =
      shown.length < groups.length ? ` (worst ${String(shown.length)} of ${formatCount(groups.length)})` : '';
    return [
      [
        bold(printable(title)) + note,
        ...columns.map(([heading]) => (index === 0 ? heading.replace(' ', '\n') : '')),
      ],
      ...shown.map((group) => [`  ${printable(group.name)}`, ...columns.map(([, read]) => read(group))]),
    ];
  });
  const widths = columns.map(
    (_, index) =>
      rows.reduce(
        (most, row) => Math.max(most, ...(row[index + 1] ?? '').split('\n').map(({ length }) => length)),
        0,
      ) + 1,
  );
  const table = new Table({
    chars: NO_BORDERS,
    style: { head: [], border: [], compact: true, 'padding-left': 0, 'padding-right': 0 },
    colWidths: [widths.reduce((rest, each) => rest - each, width), ...widths],
    colAligns: ['left', ...widths.map(() => 'right' as const)],
  });
  for (const row of rows) table.push(row);
  return table.toString().replace(/ +$/gm, '');
}
