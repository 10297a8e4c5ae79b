import { readFileSync } from 'node:fs';
import { Marked } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';
import { stringify } from 'yaml';
import { dashboard } from './dashboard.js';
import { grafanaRules, prometheusRules } from './rules.js';
import { stripContent } from './strip-content.js';

const NOTICE = 'Made by `npm run generate`. Change collector-config/src or docs/runbook.md, not this file.';

const yaml = (value: object) =>
  `# ${NOTICE}\n${stringify(value, { lineWidth: 0, aliasDuplicateObjects: false })}`;

/** The project has no site, so the stack's own Prometheus serves the page that alerts link to. */
function runbookPage(): string {
  const markdown = readFileSync(new URL('../../docs/runbook.md', import.meta.url), 'utf8');
  return `<!doctype html>
<!-- ${NOTICE} -->
<html lang="en">
<meta charset="utf-8">
<title>Thinkspan runbook</title>
<style>html { color-scheme: light dark; font: 16px/1.5 system-ui; max-width: 46rem; margin: auto; padding: 1rem }</style>
${new Marked(gfmHeadingId()).parse(markdown, { async: false })}`;
}

/** Each generated file, by its path in collector-config/. */
export function generatedFiles(): Record<string, string> {
  return {
    'strip-content.yaml': yaml(stripContent()),
    'prometheus/rules.yaml': yaml(prometheusRules()),
    'prometheus/assets/runbook.html': runbookPage(),
    'grafana/provisioning/alerting/thinkspan.yaml': yaml(grafanaRules()),
    'grafana/dashboards/thinkspan.json': `${JSON.stringify(dashboard(), null, 2)}\n`,
  };
}
