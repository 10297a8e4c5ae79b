import { EFFECTS } from './effect.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The settings that every source of spans shares. */
export interface Settings {
  captureContent: boolean;
  recordsTargets: boolean;
  recordsIdentity: boolean;
  fullModels: readonly string[];
  /** Rules on tools' names, with `*`: `NAME=EFFECT`, `!NAME` for `read`, or `NAME` for at least `publish`. */
  sensitiveTools: readonly string[];
  /** The names of the fields that count as a stated reason, in lower case. */
  reasonFields: readonly string[];
  /** As the user gave it, which need not be one of `SUMMARIES_MODES`. Absent when it is off. */
  summaries?: string;
}

export const SUMMARIES_MODES = ['ask', 'always'] as const;
export type SummariesMode = (typeof SUMMARIES_MODES)[number];

export const isSummariesMode = (setting: string) => SUMMARIES_MODES.some((mode) => mode === setting);

export function readSummaries(setting: unknown): string | undefined {
  // An option can come from untyped code.
  const mode = (typeof setting === 'string' ? setting : JSON.stringify(setting ?? false))
    .trim()
    .toLowerCase();
  return mode === '' || isOff(mode) ? undefined : mode;
}

// Thinkspan emits no events, so `event_only` leaves capture off.
const CAPTURE_ON_SPANS = /^\s*(true|span_only|span_and_event)\s*$/i;

const REASON_FIELDS = ['reason', 'reasoning', 'rationale', 'justification', 'explanation'];

const listOf = (setting = '') => setting.split(/[\s,]+/).filter(Boolean);

/** The words of `THINKSPAN_RECORD`. */
export const recordedBy = (env: Environment): string[] => listOf(env.THINKSPAN_RECORD?.toLowerCase());

export function readSettings(env: Environment): Settings {
  const reasonFields = listOf(env.THINKSPAN_REASON_FIELDS?.toLowerCase());
  const recorded = recordedBy(env);
  return {
    recordsTargets: recorded.includes('targets'),
    recordsIdentity: recorded.includes('identity'),
    captureContent: CAPTURE_ON_SPANS.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? ''),
    fullModels: listOf(env.THINKSPAN_FULL_MODELS),
    sensitiveTools: listOf(env.THINKSPAN_SENSITIVE_TOOLS?.replace(/!\s+/g, '!').replace(/ ?= ?/g, '=')),
    reasonFields: reasonFields.length > 0 ? reasonFields : REASON_FIELDS,
    summaries: readSummaries(env.THINKSPAN_SUMMARIES),
  };
}

/** What spans hold under these settings, as the end of a sentence. */
export function describeRecorded({ recordsTargets, recordsIdentity, captureContent }: Settings): string {
  const more = [
    recordsTargets && 'the hosts and paths that calls name',
    recordsIdentity && 'your user name, host name, branch and repository',
    captureContent && "prompts, answers, summaries, and tools' arguments and results",
  ].filter((each) => each !== false);
  const always = 'turns, and each tool call with its effect and programs';
  return more.length > 0
    ? `${always}. Also: ${more.join('; ')}`
    : `${always}, but no content, targets or identity (see THINKSPAN_RECORD)`;
}

export interface SettingProblem {
  message: string;
  /** Otherwise the value is right for another program, and may only have been inherited. */
  isMistake: boolean;
}

/** What `readSettings` could not take as it was meant. */
export function checkSettings(env: Environment): SettingProblem[] {
  const problems: SettingProblem[] = [];
  for (const word of recordedBy(env)) {
    if (word === 'content') {
      const message = `Only the plugin takes "content" in THINKSPAN_RECORD. Anywhere else, set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true.`;
      problems.push({ message, isMistake: false });
    } else if (word !== 'targets' && word !== 'identity') {
      const message = `THINKSPAN_RECORD has the unknown word ${JSON.stringify(word)}. It takes targets, identity or both, separated by a comma.`;
      problems.push({ message, isMistake: true });
    }
  }
  for (const rule of readSettings(env).sensitiveTools) {
    const named = rule.split('=')[1]?.toLowerCase();
    if (named === undefined || EFFECTS.some((effect) => effect === named)) continue;
    const message = `THINKSPAN_SENSITIVE_TOOLS has an unknown effect in ${JSON.stringify(rule)}. The effects are ${EFFECTS.join(', ')}.`;
    problems.push({ message, isMistake: true });
  }
  return problems;
}

export function isOff(setting = ''): boolean {
  return /^\s*(off|false|0)\s*$/i.test(setting);
}
