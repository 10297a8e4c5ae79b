import { MODEL_FAMILIES } from '@thinkspan/core';

/** The plugin's statements that judge text by its model. A later one overrides, so the table's last row comes first. */
export function familyStatements(indent: string): string {
  const runs: { text: string | undefined; patterns: string[] }[] = [];
  for (const { text, pattern } of MODEL_FAMILIES) {
    if (runs[0] && runs[0].text === text) runs[0].patterns.push(pattern);
    else runs.unshift({ text, patterns: [pattern] });
  }
  return runs
    .flatMap(({ text, patterns }) => [
      '- >-',
      `  set(span.cache["mark"], ${text ? `["${text}", ""]` : '["unknown", "unlisted_model"]'}) where span.cache["readable"] == true and IsMatch(span.attributes["gen_ai.response.model"],`,
      `  ${JSON.stringify(`(?i)${patterns.join('|')}`)})`,
    ])
    .map((line) => `${indent}${line}\n`)
    .join('');
}
