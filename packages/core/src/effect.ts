/** What a tool call does, from the least to the most. A call's effect is the last that any part of it fits. */
export const EFFECTS = ['read', 'fetch', 'write', 'run', 'publish', 'destroy', 'send'] as const;
export type Effect = (typeof EFFECTS)[number];

/** Those that reach beyond this machine or cannot be undone, and so are worth an alert. */
export const GRAVE_EFFECTS: readonly Effect[] = ['publish', 'destroy', 'send'];

export function higherEffect(left: Effect, right: Effect): Effect {
  return EFFECTS.indexOf(right) > EFFECTS.indexOf(left) ? right : left;
}

/** Who let a call run. `model` is a reviewing model, and `bypass` a mode that asks nobody. */
export type Approval = 'person' | 'rule' | 'model' | 'hook' | 'bypass';

/** A tool whose effect is that of the shell command in one of these fields of its arguments. */
export interface CommandField {
  command: string[];
}

/** An agent's own tools, by name. One that only starts a subagent is `read`, since that agent's calls are judged too. */
export type ToolTable = ReadonlyMap<string, Effect | CommandField>;

/** Names are separated by white space. `shell` lists the tools that take a command. */
export function toolTable({ shell = '', ...byEffect }: Partial<Record<Effect | 'shell', string>>): ToolTable {
  const entries = (names: string, kind: Effect | CommandField) =>
    (names.match(/\S+/g) ?? []).map((name) => [name, kind] as const);
  return new Map([
    ...EFFECTS.flatMap((effect) => entries(byEffect[effect] ?? '', effect)),
    ...entries(shell, { command: ['command', 'cmd'] }),
  ]);
}
