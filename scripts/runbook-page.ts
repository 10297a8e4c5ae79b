import { readFileSync } from 'node:fs';
import { Marked } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';

export const RUNBOOK_PAGE = 'collector-config/prometheus/assets/runbook.html';

/** The project has no site, so the stack's own Prometheus serves the page that alerts link to. */
export function runbookPage(): string {
  const markdown = readFileSync(new URL('../docs/runbook.md', import.meta.url), 'utf8');
  return `<!doctype html>
<!-- Generated from docs/runbook.md. -->
<html lang="en">
<meta charset="utf-8">
<title>Thinkspan runbook</title>
<style>html { color-scheme: light dark; font: 16px/1.5 system-ui; max-width: 46rem; margin: auto; padding: 1rem }</style>
${new Marked(gfmHeadingId()).parse(markdown, { async: false })}`;
}
