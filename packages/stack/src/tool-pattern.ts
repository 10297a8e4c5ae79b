// Prometheus does not start if RE2 rejects a pattern in its rules. Node.js has no RE2, so a pattern
// may use only the syntax that RE2 and JavaScript read alike.

import { attempt } from '@thinkspan/helpers';

/** RE2's limit, which for nested counts applies to their product. */
const MOST_REPEATS = 1000;
const COUNT = /\{(?:\d+,)?(\d+),?\}/g;
const CLASS = /\[[^\]]*\]/g;

/** Says what the pattern must be, if Prometheus would reject it or it is surely a mistake. */
export function patternFault(pattern: string): string | undefined {
  // Case is ignored anyway, and JavaScript does not know this flag.
  const source = pattern.replace(/(?<=^|[|(])\(\?i\)/g, '');
  const compiled = attempt(() => new RegExp(source, 'u'));
  if (!compiled) return 'a regular expression';

  // An escaped sign is plain text, so a letter can stand in for it.
  const plain = source.replace(/\\\W/g, 'x');
  const outsideClasses = plain.replace(CLASS, 'x');
  if (/\(\?(?!:)/.test(outsideClasses)) return 'a pattern with no lookaround, named group or flag but (?i)';
  if (/\\[^bdsw]/i.test(plain) || plain.match(CLASS)?.some((each) => each.includes('\\b')))
    return 'a pattern that escapes only punctuation, or uses \\d, \\s, \\w or \\b';
  if (/\[\^?\]/.test(plain)) return 'a pattern with no empty brackets';

  const counts = [...outsideClasses.matchAll(COUNT)].map(([, most]) => Number(most));
  if (counts.reduce((product, most) => product * Math.max(most, 1), 1) > MOST_REPEATS)
    return `a pattern whose counts in braces multiply to at most ${String(MOST_REPEATS)}`;
  if (/[,\s]/.test(outsideClasses.replace(COUNT, '')))
    return 'names joined by "|", with no commas or spaces, such as "bash|deploy"';
  if (compiled.test(''))
    return 'a pattern that cannot match empty text, as "bash|" does, or it matches every tool';
  return undefined;
}
