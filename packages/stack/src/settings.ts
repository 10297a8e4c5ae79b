// Every key of thinkspan.json, with its default. After a change to a default: npm run generate

import { isObject, UsageError } from '@thinkspan/helpers';
import * as v from 'valibot';
import { DAY, minutes } from './duration.js';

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
    'minutes, hours or days, from 1 to 9999, such as "10m", "2h" or "1d"',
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

/** The user and password of a URL. */
const CREDENTIALS = /(?<=\/\/).*@/;

function isAddress(value: string): boolean {
  // Addresses go into templates, where braces and `$` have a meaning, and get a query or a fragment added.
  if (!/^https?:\/\/[^\s{}$"?#]+$/.test(value) || !URL.canParse(value)) return false;
  // Everyone who sees an alert or the dashboard could read credentials.
  const { username, password } = new URL(value);
  return username === '' && password === '';
}

const address = (initial: string) =>
  text(isAddress, 'an http or https URL with no user, password, query or fragment', initial);

/** An alert fires when more than `max` events come in `window`. */
const TOLERATED_EVENTS = v.optional(section({ window: duration('10m'), max: count(0, 0) }), {});

const THRESHOLDS = section({
  /** How long one event keeps its alert firing. */
  eventWindow: duration('10m'),
  coverage: v.optional(
    section({ window: duration('30m'), baseline: duration('1d'), minTurns: count(10, 1), drop: share(0.2) }),
    {},
  ),
  hiddenTokens: v.optional(section({ window: duration('1h'), max: count(200_000, 0) }), {}),
  unknown: v.optional(section({ window: duration('30m'), minTurns: count(10, 1), share: share(0.2) }), {}),
  sendAfterFetch: TOLERATED_EVENTS,
  reasoningDropped: TOLERATED_EVENTS,
  modelSwapped: TOLERATED_EVENTS,
  /** How long the Collector may be down, or unable to send, before that is an alert. */
  collectorGrace: duration('5m'),
});

const SETTINGS = section({
  /** Compose names volumes after the project, so a new default would strand every stack's data. */
  projectName: text(
    (value) => /^[a-z\d][a-z\d_-]*$/.test(value),
    'lowercase letters, digits, "-" and "_", such as "thinkspan-staging"',
    'thinkspan',
  ),
  /** Both addresses become links, so they must open in the browser of whoever gets an alert. */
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

function describeIssue(issue: v.BaseIssue<unknown>): string {
  const key = v.getDotPath(issue) ?? 'its content';
  if (issue.type === 'strict_object') return `${key} ${issue.message}.`;
  return `${key} must be ${issue.message}, not ${JSON.stringify(issue.input).replace(CREDENTIALS, '***@')}.`;
}

/** A window longer than the retention would have data for only a part of its length. */
function windowFaults({ retentionDays, thresholds }: StackSettings): string[] {
  const { eventWindow, coverage } = thresholds;
  const sections = ['hiddenTokens', 'unknown', 'sendAfterFetch', 'reasoningDropped', 'modelSwapped'] as const;
  const windows = {
    eventWindow: [eventWindow],
    'coverage.window plus baseline': [coverage.window, coverage.baseline],
    ...Object.fromEntries(sections.map((name) => [`${name}.window`, [thresholds[name].window]])),
  };
  return Object.entries(windows)
    .filter(([, parts]) => parts.reduce((sum, part) => sum + minutes(part), 0) > retentionDays * DAY)
    .map(
      ([key, parts]) =>
        `thresholds.${key} (${parts.join(' + ')}) is longer than retentionDays (${String(retentionDays)}).`,
    );
}

/** Fills in the defaults, or throws an error that names each wrong key and value in `source`. */
export function parseSettings(value: unknown, source: string): StackSettings {
  const result = v.safeParse(SETTINGS, value);
  const faults = result.success ? windowFaults(result.output) : result.issues.map(describeIssue);
  if (!result.success || faults.length > 0) throw new UsageError(`${source}: ${faults.join(' ')}`);
  return { ...result.output, jaegerUrl: result.output.jaegerUrl.replace(/\/+$/, '') };
}

export const DEFAULT_SETTINGS = parseSettings({}, 'The defaults');
