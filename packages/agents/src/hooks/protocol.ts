import type { Environment } from '@thinkspan/core';
import type { JsonObject } from '@thinkspan/helpers';

/** What an event means: a session starts, the work on a prompt begins, that work is over, or the session ends. */
export type HookMoment = 'start' | 'prompt' | 'answer' | 'end';

export interface HookEvents {
  /** The events to run at, by the agent's names for them. */
  events: Record<string, HookMoment>;
  /** The event before a tool call, where the guard can hold it. */
  guardEvent: string;
}

type Awaitable<Value> = Value | Promise<Value>;

/** How an agent is made to run Thinkspan's programs, and what it tells them. */
export interface HookProtocol extends HookEvents {
  /** `undefined` if the input names no session. `env` is the hook's own. */
  readInput(input: JsonObject, env: Environment): HookInput | undefined;
  openSettings(env: Environment): Promise<HookSettings>;
  /** Says why a hook that this process installs could not work, if it could not. */
  whyNotInstallable?(): string | undefined;
  /** Says why the agent will not run hooks that are installed, if it will not. */
  obstacle(env: Environment, cwd: string, hooks: InstalledHook[]): Awaitable<Obstacle | undefined>;
  /** What someone who turns the guard on should know. */
  guardCautions?(env: Environment, cwd: string): Awaitable<{ warning?: string; tip?: string }>;
  plugin?: HookPlugin;
}

export interface HookInput {
  /** What the agent's `sessionOf` takes. */
  session: string;
  event: string;
  /** The agent's process, if it says. */
  pid?: number;
}

/** The names of the two programs. They are what marks a hook as Thinkspan's. */
export const HOOK_PROGRAMS = { export: 'thinkspan-hook.cjs', guard: 'thinkspan-guard.cjs' };
export type HookRole = keyof typeof HOOK_PROGRAMS;

export const placesOf = ({ events, guardEvent }: HookEvents): { role: HookRole; event: string }[] => [
  ...Object.keys(events).map((event) => ({ role: 'export' as const, event })),
  { role: 'guard', event: guardEvent },
];

/** For each program: Node.js, the program's path, and its arguments. */
export interface HookCommands {
  export: string[];
  guard?: string[] | undefined;
}

/** The place where an agent looks for its hooks. */
export interface HookSettings {
  path: string;
  find(): InstalledHook[];
  /** Throws if the agent would ignore the file. */
  requireLoadable(): void;
  /** Makes the commands the only ones of Thinkspan's. It changes nothing if it throws. */
  write(commands: HookCommands): void;
  /** Returns whether there was anything to remove. */
  remove(): boolean;
}

export interface InstalledHook {
  role: HookRole;
  event: string;
  /** Node.js, the program and its arguments. */
  words: string[];
}

export interface Obstacle {
  finding: string;
  advice: string;
}

/** A package of hooks that is installed for a whole team. */
export interface HookPlugin {
  /** The path of the JSON file that has the plugin's `name`. */
  manifest: string;
  /** Its JSON files by their paths, given the folder in it that holds the programs. */
  files(programsFolder: string): Record<string, object>;
  /** Where a user sets its variables, and where it is turned on, as the end of a sentence. */
  variablesPlace: string;
  switchPlace: string;
  /** How to see that the agent has loaded it. */
  loadedCheck: string;
  inspect(env: Environment, cwd: string): Promise<PluginState>;
}

export interface PluginState {
  /** The variables that it would run with. */
  env: Environment;
  isEnabled: boolean;
  /** The settings file that turns it on or off. */
  path: string | undefined;
  obstacle: Obstacle | undefined;
}
