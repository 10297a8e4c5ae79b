import { note, ok, type Check } from '../check.js';
import { readCodexConfig } from './config.js';

const checkSummaries: Check = (env) => {
  const { path, values } = readCodexConfig(env);
  const asks = ['auto', 'concise', 'detailed'].includes(String(values.model_reasoning_summary));
  const caveat = 'Current models may still give nothing, or only headings.';
  return asks
    ? [ok('Codex asks for summaries.', caveat)]
    : [
        note(
          'Codex does not ask for summaries.',
          `Set model_reasoning_summary = "detailed" in ${path}. ${caveat}`,
        ),
      ];
};

export const checks = [checkSummaries];
