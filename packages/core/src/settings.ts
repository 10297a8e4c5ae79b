export type Environment = Readonly<Record<string, string | undefined>>;

/** The settings that every source of spans shares. */
export interface Settings {
  captureContent: boolean;
  fullModels: readonly string[];
}

// Thinkspan emits no events, so `event_only` leaves capture off.
const CAPTURE_ON_SPANS = /^\s*(true|span_only|span_and_event)\s*$/i;

export function readSettings(env: Environment): Settings {
  return {
    captureContent: CAPTURE_ON_SPANS.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? ''),
    fullModels: (env.THINKSPAN_FULL_MODELS ?? '').split(/[\s,]+/).filter(Boolean),
  };
}

export function isOff(setting = ''): boolean {
  return /^\s*(off|false|0)\s*$/i.test(setting);
}
