import { VISIBILITIES, VISIBILITY_NAMES } from '@thinkspan/core';
import { counted, formatCount, printable } from '@thinkspan/helpers';
import Table from 'cli-table3';
import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import { breakdowns } from '../breakdowns.js';
import { remedyLines } from '../causes.js';
import type { Findings } from '../findings.js';
import { coverageSentence, percent, remarks, scopeSentence } from '../sentences.js';
import type { Group } from '../tally.js';
import type { Report, ReportOptions } from './report.js';

/** So that the report fits one screen. The other formats list everything. */
const GROUPS_SHOWN = 3;
const TOOLS_SHOWN = 8;
const NUMBER_WIDTH = 10;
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
      const { turns, visibility, unexplainedTools, causes } = findings;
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

      const sections = [
        [
          wrap(bold(coverageSentence(findings))),
          ...remarks(findings).map((sentence) => wrap(printable(sentence))),
        ],
        turns + findings.failedRequests > 0
          ? [
              wrap(bold(scopeSentence(findings))),
              ...marks.map((line) => wrapAnsi(`  ${line}`, width, { trim: false })),
            ]
          : [],
        turns > 0 ? [breakdown(findings, width, colours)] : [],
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

function breakdown(findings: Findings, width: number, { bold }: Colours): string {
  const headings = ['Turns', 'Readable', 'Missing', 'Coverage'];
  const table = new Table({
    chars: NO_BORDERS,
    style: { head: [], border: [], compact: true, 'padding-left': 0, 'padding-right': 0 },
    colWidths: [width - headings.length * NUMBER_WIDTH, ...headings.map(() => NUMBER_WIDTH)],
    colAligns: ['left', ...headings.map(() => 'right' as const)],
  });
  const add = (title: string, groups: Group[]) => {
    const shown =
      groups.length > GROUPS_SHOWN ? ` (worst ${String(GROUPS_SHOWN)} of ${formatCount(groups.length)})` : '';
    table.push([
      bold(title) + shown,
      ...headings.map((heading) => (table.length === 0 ? bold(heading) : '')),
    ]);
    for (const { name, turns, readable, missing, coverage } of groups.slice(0, GROUPS_SHOWN)) {
      table.push([`  ${printable(name)}`, ...[turns, readable, missing].map(formatCount), percent(coverage)]);
    }
  };
  for (const [title, groups] of breakdowns(findings)) add(title, groups);
  return table.toString().replace(/ +$/gm, '');
}
