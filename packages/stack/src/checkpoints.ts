// After a gap in scraping, a query needs each counter's value from before the gap. Reading weeks of
// scrapes for it would be slow, so recording rules keep checkpoints: one sample for each change.

/** A gap longer than this makes old counts look new. */
const MEMORY = '30d';

const checkpointOf = (selector: string) => selector.replace(/^\w+/, '$&:checkpoint');

/** A selector for one of the Collector's own counters, whose suffix depends on its configuration. */
export const collectorCounter = (name: string) => `{__name__=~"${name}(_total)?"}`;

/** The last value that the selected series had, `offset` ago or earlier. */
export function lastCheckpoint(selector: string, offset: string): string {
  return `last_over_time(${checkpointOf(selector)}[${MEMORY}] offset ${offset})`;
}

/** Records a counter when it changes, and once a day, so that a quiet one is not forgotten. */
export function checkpointRule(name: string, selector = name): object {
  const record = checkpointOf(name);
  return { record, expr: `${selector} unless ${selector} == last_over_time(${record}[1d])` };
}
