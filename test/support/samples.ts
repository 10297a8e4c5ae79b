import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasSamples, SAMPLES } from './files.js';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

const GROUPS = [
  ...['awkward', 'current', 'public'].map((group) => `claude-code/${group}`),
  ...['codex', 'gemini-cli', 'copilot-cli', 'pi'].flatMap((agent) => [`${agent}/current`, `${agent}/public`]),
];

// The script behind these totals does not end a response at a user's prompt. In a log with no usage
// and no events, it so joins three final answers to the first response of the next prompt.
const corrected = (name, totals) =>
  name === 'irrlicht' && totals.turns === 187
    ? { ...totals, turns: 190, visibility: { ...totals.visibility, summarized: 43, none: 89 } }
    : totals;

/** Each folder of sample logs, as its name, its path and its expected totals. */
export const TRANSCRIPT_SAMPLES = (hasSamples ? GROUPS : []).flatMap((group) =>
  Object.entries(readJson(join(SAMPLES, group, 'expected.json'))).map(([name, totals]) => [
    `${group}/${name}`,
    join(SAMPLES, group, name),
    corrected(name, totals),
  ]),
);

/** Each log of a shape that was once misread, as its name, its path, its expected findings and the rules for its spans. */
export const REPORTED_SAMPLES = (hasSamples ? ['reported', 'misread'] : [])
  .flatMap((group) => readdirSync(join(SAMPLES, group)).map((name) => `${group}/${name}`))
  // A folder with an exchange is about a live call.
  .filter((name) => !existsSync(join(SAMPLES, name, 'exchange.json')))
  .map((name) => {
    const folder = join(SAMPLES, name);
    const rules = join(folder, 'expected-spans.json');
    return [name, folder, readJson(join(folder, 'expected.json')), existsSync(rules) ? readJson(rules) : []];
  });
