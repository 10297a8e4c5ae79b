/** Each visibility, with what a record of that visibility holds. */
export const VISIBILITIES = {
  full: { missing: false, holds: "The model's own reasoning." },
  summarized: { missing: false, holds: 'A summary of the reasoning, written by another model.' },
  encrypted: { missing: true, holds: 'A signature or a redacted block, with no readable account.' },
  withheld: { missing: true, holds: 'Nothing, although the model reasoned.' },
  none: { missing: false, holds: 'Nothing, because the turn ended without reasoning.' },
  unknown: { missing: false, holds: 'Thinkspan cannot tell.' },
} as const;

export type Visibility = keyof typeof VISIBILITIES;

export const VISIBILITY_NAMES = Object.keys(VISIBILITIES) as Visibility[];

/** The two sides of coverage: reasoning that can be read, and reasoning that is missing. */
export const READABLE_VISIBILITIES: readonly Visibility[] = ['full', 'summarized'];
export const MISSING_VISIBILITIES = VISIBILITY_NAMES.filter((name) => VISIBILITIES[name].missing);
