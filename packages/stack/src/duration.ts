export const HOUR = 60;
export const DAY = 24 * HOUR;

const MINUTES_IN: Record<string, number | undefined> = { h: HOUR, d: DAY };

/** The minutes in a duration of the settings, such as `90m`, `2h` or `1d`. */
export const minutes = (duration: string) => parseInt(duration) * (MINUTES_IN[duration.slice(-1)] ?? 1);
