// Every key of thinkspan.json, with its default. After a change to a default: npm run generate

import { attempt, isObject, UsageError } from '@thinkspan/helpers';
import * as v from 'valibot';

function text(isValid: (value: string) => boolean, expected: string, initial: string) {
  return v.optional(v.pipe(v.string(expected), v.check(isValid, expected)), initial);
}

function number(isValid: (value: number) => boolean, expected: string, initial: number) {
  return v.optional(v.pipe(v.number(expected), v.check(isValid, expected)), initial);
}

/** An object that may leave keys out, and may have no others. */
function section<Entries extends v.ObjectEntries>(entries: Entries) {
  const keys = `is not a setting. The keys here are ${Object.keys(entries).join(', ')}`;
  return v.pipe(
    v.custom<object>(isObject, 'an object'),
    v.transform((value): unknown => value),
    v.strictObject(entries, keys),
  );
}

const duration = (initial: string) =>
  text(
    (value) => /^[1-9]\d{0,3}[mhd]$/.test(value),
    'minutes, hours or days, such as "10m", "2h" or "1d"',
    initial,
  );
const count = (initial: number, least: number) =>
  number(
    (value) => Number.isSafeInteger(value) && value >= least,
    `a whole number from ${String(least)}`,
    initial,
  );
const share = (initial: number) =>
  number((value) => value >= 0 && value < 1, 'a share from 0 to below 1, such as 0.2', initial);

/** Addresses go into templates, where braces and `$` have a meaning, and get a query added. */
const address = (initial: string) =>
  text(
    (value) => /^https?:\/\/[^\s{}$"?#]+$/.test(value) && URL.canParse(value),
    'an http or https URL with no query',
    initial,
  );

/** Prometheus uses RE2, which has no lookaround and no backreferences. */
const isPattern = (value: string) =>
  value !== '' && !/\(\?<?[=!]|\\[1-9k]/.test(value) && attempt(() => new RegExp(value, 'u')) !== undefined;

const THRESHOLDS = section({
  /** How long one event keeps its alert firing. */
  eventWindow: duration('10m'),
  coverage: v.optional(
    section({ window: duration('30m'), baseline: duration('1d'), minTurns: count(10, 1), drop: share(0.2) }),
    {},
  ),
  hiddenTokens: v.optional(section({ window: duration('1h'), max: count(200_000, 0) }), {}),
  unknown: v.optional(section({ window: duration('30m'), minTurns: count(10, 1), share: share(0.2) }), {}),
  /** How long the Collector may be down, or unable to send, before that is an alert. */
  collectorGrace: duration('5m'),
  /** For spans that lack `thinkspan.tool.sensitive`: words anywhere in a tool's name. */
  sensitiveTools: text(
    isPattern,
    'a regular expression with no lookaround or backreference',
    'bash|shell|exec|command|terminal|computer|write|edit|patch|delete|remove|move|deploy|fetch|http|web|curl|browser|upload|send|^monitor$',
  ),
});

const SETTINGS = section({
  /** Both addresses are as the person who gets an alert reaches them. */
  jaegerUrl: address('http://localhost:16686'),
  runbookUrl: address('http://localhost:9090/user/runbook.html'),
  retentionDays: number(
    (value) => Number.isInteger(value) && value >= 1 && value <= 3650,
    'a whole number from 1 to 3650',
    30,
  ),
  teamAttribute: text(
    (value) => /^[a-z][\w./-]*$/i.test(value),
    'the name of a resource attribute, such as "team" or "org.team"',
    'team',
  ),
  thresholds: v.optional(THRESHOLDS, {}),
});

export type StackSettings = v.InferOutput<typeof SETTINGS>;
export type Thresholds = StackSettings['thresholds'];

/** Fills in the defaults, or throws an error that names each wrong key and value in `source`. */
export function parseSettings(value: unknown, source: string): StackSettings {
  const result = v.safeParse(SETTINGS, value);
  if (result.success) return { ...result.output, jaegerUrl: result.output.jaegerUrl.replace(/\/+$/, '') };
  const faults = result.issues.map((issue) => {
    const key = v.getDotPath(issue) ?? 'its content';
    return issue.type === 'strict_object'
      ? `${key} ${issue.message}.`
      : `${key} must be ${issue.message}, not ${JSON.stringify(issue.input)}.`;
  });
  throw new UsageError(`${source}: ${faults.join(' ')}`);
}

export const DEFAULT_SETTINGS = parseSettings({}, 'The defaults');
