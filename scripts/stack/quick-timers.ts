// With the shipped timers an alert takes up to half a minute to fire. Tests shorten the timers,
// and leave the rest of each file as it is.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Writes a Collector file that flushes metrics sooner, and returns its path. */
export function quickCollectorFile(folder: string): string {
  const soon = { metrics_flush_interval: '200ms' };
  const connectors = { 'span_metrics/thinkspan_turns': soon, 'span_metrics/thinkspan_tools': soon };
  const path = resolve(folder, 'quick-timers.yaml');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, JSON.stringify({ connectors }));
  return path;
}

/** Makes a copy of Prometheus's files scrape and evaluate each second. A scrape must end within that time. */
export function quickenPrometheus(config: string): void {
  for (const path of ['prometheus.yaml', 'rules.yaml'].map((name) => join(config, name)))
    writeFileSync(path, readFileSync(path, 'utf8').replace(/(?<=^ +(scrape_)?interval: )\w+/gm, '1s'));
}
