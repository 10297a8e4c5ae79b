import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { stringify } from 'yaml';
import { dashboard } from './dashboard.js';
import { familyStatements } from './family-statements.js';
import { grafanaRules, prometheusRules } from './rules.js';
import type { StackSettings } from './settings.js';
import { stripContent } from './strip-content.js';

/** The text of each file, by its path from the stack's folder, with forward slashes. */
export type Files = Record<string, string>;

const CONFIG = 'collector-config';
const NOTICE = 'Generated. To change it, edit thinkspan.json and run `thinkspan stack` again.';

const yaml = (value: object) =>
  `# ${NOTICE}\n${stringify(value, { lineWidth: 0, aliasDuplicateObjects: false })}`;

/** The files that are generated, and not copied from the package. */
function generatedFiles(settings: StackSettings): Files {
  return {
    [`${CONFIG}/strip-content.yaml`]: yaml(stripContent()),
    [`${CONFIG}/prometheus/rules.yaml`]: yaml(prometheusRules(settings)),
    [`${CONFIG}/grafana/provisioning/alerting/thinkspan.yaml`]: yaml(grafanaRules(settings)),
    [`${CONFIG}/grafana/dashboards/thinkspan.json`]: `${JSON.stringify(dashboard(settings), null, 2)}\n`,
  };
}

/** For each file that is written by hand: the text that a setting or a table replaces, and the new text. */
function replacements(settings: StackSettings): Record<string, [RegExp, string][]> {
  const { projectName, retentionDays, teamAttribute } = settings;
  return {
    'docker-compose.yml': [
      // A name such as `2026` needs quotes to stay a string.
      [/(?<=^name: )\S+/m, stringify(projectName).trim()],
      [/(?<=retention\.time=)\d+d/g, `${String(retentionDays)}d`],
    ],
    [`${CONFIG}/jaeger/jaeger.yaml`]: [[/(?<=spans: )\d+h/g, `${String(retentionDays * 24)}h`]],
    [`${CONFIG}/thinkspan.yaml`]: [
      [/(?<=THINKSPAN_TEAM_ATTRIBUTE:-)[^}]+/g, teamAttribute],
      [
        /(?<=# Generated from the model families.*\n)(.*\n)*?(?= *# End of the model families)/,
        familyStatements(' '.repeat(10)),
      ],
    ],
  };
}

/** The whole stack. `root` is the package's folder, which holds the files that are written by hand. */
export function stackFiles(settings: StackSettings, root: string): Files {
  const shipped = readdirSync(join(root, CONFIG), { recursive: true, encoding: 'utf8' })
    .map((name) => `${CONFIG}/${name.replaceAll(sep, '/')}`)
    .filter((path) => statSync(join(root, path)).isFile());
  const replacementsIn = replacements(settings);
  const files: Files = {};
  for (const path of ['docker-compose.yml', ...shipped.sort()]) {
    let text = readFileSync(join(root, path), 'utf8');
    for (const [old, value] of replacementsIn[path] ?? []) text = text.replace(old, () => value);
    files[path] = text;
  }
  return { ...files, ...generatedFiles(settings) };
}
