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
}

// Thinkspan emits no events, so `event_only` leaves capture off.
const CAPTURE_ON_SPANS = /^\s*(true|span_only|span_and_event)\s*$/i;

const REASON_FIELDS = ['reason', 'reasoning', 'rationale', 'justification', 'explanation'];

const listOf = (setting = '') => setting.split(/[\s,]+/).filter(Boolean);

export function readSettings(env: Environment): Settings {
  const reasonFields = listOf(env.THINKSPAN_REASON_FIELDS?.toLowerCase());
  const recorded = listOf(env.THINKSPAN_RECORD?.toLowerCase());
  return {
    recordsTargets: recorded.includes('targets'),
    recordsIdentity: recorded.includes('identity'),
    captureContent: CAPTURE_ON_SPANS.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? ''),
    fullModels: listOf(env.THINKSPAN_FULL_MODELS),
    sensitiveTools: listOf(env.THINKSPAN_SENSITIVE_TOOLS?.replace(/!\s+/g, '!').replace(/ ?= ?/g, '=')),
    reasonFields: reasonFields.length > 0 ? reasonFields : REASON_FIELDS,
  };
}

export function isOff(setting = ''): boolean {
  return /^\s*(off|false|0)\s*$/i.test(setting);
}
