const warned = new Set<string>();

/** Writes one line to standard error, once a process for each `topic`. */
export function warnOnce(topic: string, message: string): void {
  if (warned.has(topic)) return;
  warned.add(topic);
  console.warn(`thinkspan: ${message}`);
}

/** Runs one step of telemetry. What it throws never reaches the app. */
export function guard<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    warnOnce('fault', `telemetry failed, so spans may be missing. The app is not affected. ${String(error)}`);
    return undefined;
  }
}
