export type Environment = Readonly<Record<string, string | undefined>>;

/** The settings that every source of spans shares. */
export interface Settings {
  captureContent: boolean;
  fullModels: readonly string[];
  /** Names with `*` that add to the sensitive tools, or with a leading `!` take out. */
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
  return {
    captureContent: CAPTURE_ON_SPANS.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? ''),
    fullModels: listOf(env.THINKSPAN_FULL_MODELS),
    sensitiveTools: listOf(env.THINKSPAN_SENSITIVE_TOOLS?.replace(/!\s+/g, '!')),
    reasonFields: reasonFields.length > 0 ? reasonFields : REASON_FIELDS,
  };
}

export function isOff(setting = ''): boolean {
  return /^\s*(off|false|0)\s*$/i.test(setting);
}
