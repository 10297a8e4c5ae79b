import type { Remedies, ToolTable } from '@thinkspan/core';
import type { JsonObject } from '@thinkspan/helpers';
import type { Checks } from './check.js';
import type { SessionContext } from './engine/run.js';
import type { LogOptions, Store } from './store.js';
import type { HookProtocol } from './hooks/protocol.js';

/** One agent's way to keep its logs. */
export interface Agent {
  /** The value of `--agent`, and of `thinkspan.source`. */
  name: string;
  title: string;
  /** The provider of the turns that do not name their own. */
  provider?: string;
  remedies: Remedies;
  store: Store;
  tools: ToolTable;
  /** For `doctor`, and loaded only then. */
  checks?: () => Promise<Checks>;
  /** Whether a turn's id is the one that the API gave its response. By default it is. */
  isResponseId?: (id: string) => boolean;
  /** The package with which an app runs this agent, and how such an app gets its sessions exported. */
  sdk?: { name: string; advice: string };
  /** For an agent that sends spans of its own: a pattern for those of their attributes that hold content. */
  ownTelemetry?: { content: string };
  open(context: SessionContext): SessionParser;
  hook: HookProtocol;
}

export type ReadOptions = LogOptions & Pick<SessionContext, 'settings' | 'sessionIds'>;

export interface SessionParser {
  /** Is told of subagents' files before any more is read. */
  expect?(subagents: string[]): void;
  /** Whether the call that started this subagent has been read. */
  knowsCallOf(subagent: string): boolean;
  openFile(path: string, isMain: boolean): FileParser;
}

/** Turns one file's records into spans. It emits a span only when no later record can change it. */
export interface FileParser {
  /** The latest time that a record gave. */
  readonly lastAt: number | undefined;
  /** Whether a response is awaited, or not yet emitted. */
  readonly isBusy: boolean;
  read(record: JsonObject): void;
  /** Emits what has been quiet for long enough, in a session that may still be running. */
  settle?(now: number): void;
  /** Emits calls that have their result, for a log that is watched as it is written and has just gone quiet. */
  settleCalls?(): void;
  /** The agent's hook has said that the work on a prompt is over, which the log itself may not say. */
  rest?(): void;
  /** Emits everything, since no more is coming. */
  finish(): void;
}
