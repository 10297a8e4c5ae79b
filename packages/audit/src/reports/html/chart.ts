import { counted } from '@thinkspan/helpers';
import { percent } from '../../sentences.js';
import { Tally, type Counted } from '../../tally.js';
import { markup, type Markup } from './markup.js';

const MAX_BARS = 60;
const STEPS = Object.entries({
  second: 1,
  minute: 60,
  '10 minutes': 600,
  hour: 3600,
  '6 hours': 21_600,
  day: 86_400,
  week: 604_800,
  '30 days': 2_592_000,
  '365 days': 31_536_000,
});

/** Coverage over time, as bars. The missing share is hatched, so that it needs no colour. */
export function coverageChart(turns: Counted[], period: { from: string; to: string }): Markup {
  const [from, to] = [Date.parse(period.from), Date.parse(period.to)];
  const [unit, seconds] = STEPS.find(([, size]) => (to - from) / 1000 / size < MAX_BARS) ?? [
    '100 years',
    3_153_600_000,
  ];
  const stepOf = (time: number) => Math.floor(time / 1000 / seconds);
  // The first bar's own start can be before anything happened.
  const label = (step: number) => labelOf(Math.max(step * seconds * 1000, from));
  const labelOf = (time: number) =>
    new Date(time)
      .toISOString()
      .slice(0, seconds >= 86_400 ? 10 : seconds >= 60 ? 16 : 19)
      .replace('T', ' ');

  const tally = new Tally();
  for (const turn of turns) tally.add(String(stepOf(turn.end)), turn);
  const groups = tally
    .groups()
    .filter(({ coverage }) => coverage !== null)
    .sort((left, right) => Number(left.name) - Number(right.name));
  const width = 100 / (stepOf(to) - stepOf(from) + 1);
  const bars = groups.map(({ name, coverage, readable, missing }) => {
    const place = markup`x="${(Number(name) - stepOf(from) + 0.1) * width}%" width="${width * 0.8}%"`;
    const hidden = 100 - (coverage ?? 0) * 100;
    return markup`<g><title>${label(Number(name))}: ${percent(coverage)} of ${counted(readable + missing, 'turn')}</title>
<rect ${place} height="${hidden}%" fill="url(#hatch)"/><rect ${place} y="${hidden}%" height="${100 - hidden}%" class="readable"/></g>`;
  });

  return markup`<figure>
<div class="chart">
<div class="axis-y" aria-hidden="true"><span>100%</span><span>50%</span><span>0%</span></div>
<svg role="img" aria-label="Coverage over time. The table that follows has the same figures.">
<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="2.5" height="6"/></pattern>
${bars}</svg>
<div class="axis-x" aria-hidden="true"><span>${labelOf(from)}</span><span>${labelOf(to)}</span></div>
</div>
<figcaption>One bar for each ${unit}, in UTC. Solid is readable, hatched is missing, and a gap means that no turn reasoned.</figcaption>
</figure>
<details class="fold"><summary>The chart as a table</summary><table>
<thead><tr><th>From<th>Readable<th>Missing<th>Coverage</thead>
${groups.map((group) => markup`<tr><td>${label(Number(group.name))}<td>${group.readable}<td>${group.missing}<td>${percent(group.coverage)}</tr>`)}
</table></details>`;
}
