import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { stringify } from 'yaml';
import { dashboard } from './dashboard.js';
import { grafanaRules, prometheusRules } from './rules.js';
import type { StackSettings } from './settings.js';
import { stripContent } from './strip-content.js';

/** The text of each file, by its path from the stack's folder, with forward slashes. */
export type Files = Record<string, string>;

const CONFIG = 'collector-config';
const NOTICE = 'Generated. To change it, edit thinkspan.json and run `thinkspan stack` again.';

const yaml = (value: object) =>
  `# ${NOTICE}\n${stringify(value, { lineWidth: 0, aliasDuplicateObjects: false })}`;

/** The files that are made whole from code. */
function generatedFiles(settings: StackSettings): Files {
  return {
    [`${CONFIG}/strip-content.yaml`]: yaml(stripContent()),
    [`${CONFIG}/prometheus/rules.yaml`]: yaml(prometheusRules(settings)),
    [`${CONFIG}/grafana/provisioning/alerting/thinkspan.yaml`]: yaml(grafanaRules(settings)),
    [`${CONFIG}/grafana/dashboards/thinkspan.json`]: `${JSON.stringify(dashboard(settings), null, 2)}\n`,
  };
}

/** Where a setting stands in a file that is written by hand, and its value there. */
function blanks({ retentionDays, teamAttribute }: StackSettings): Record<string, [RegExp, string]> {
  return {
    'docker-compose.yml': [/(?<=retention\.time=)\d+d/g, `${String(retentionDays)}d`],
    [`${CONFIG}/jaeger/jaeger.yaml`]: [/(?<=spans: )\d+h/g, `${String(retentionDays * 24)}h`],
    [`${CONFIG}/thinkspan.yaml`]: [/(?<=THINKSPAN_TEAM_ATTRIBUTE:-)[^}]+/g, teamAttribute],
  };
}

/** The whole stack. `root` is the package's folder, which holds the files that are written by hand. */
export function stackFiles(settings: StackSettings, root: string): Files {
  const shipped = readdirSync(join(root, CONFIG), { recursive: true, encoding: 'utf8' })
    .map((name) => `${CONFIG}/${name.replaceAll(sep, '/')}`)
    .filter((path) => statSync(join(root, path)).isFile());
  const blankIn = blanks(settings);
  const files: Files = {};
  for (const path of ['docker-compose.yml', ...shipped.sort()]) {
    const text = readFileSync(join(root, path), 'utf8');
    const blank = blankIn[path];
    files[path] = blank ? text.replace(...blank) : text;
  }
  return { ...files, ...generatedFiles(settings) };
}
