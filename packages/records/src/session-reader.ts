import type { SpanRecord } from '@thinkspan/core';
import {
  agentNamed,
  Fetches,
  storeOf,
  type LogReader,
  type FileParser,
  type ReadOptions,
  type Session,
  type SessionContext,
  type SessionParser,
  IDLE_MS,
  QUIET_MS,
} from '@thinkspan/agents';

/** When a session is read, and what a hook has said of it. A later line means that it went on. */
export interface ReadTimes {
  now?: number;
  endedAt?: number;
  /** When the agent finished an answer. */
  restedAt?: number;
  /** The log is being read as it is written. */
  isLive?: boolean;
  /** The agent is known to be running, however long it has been quiet. */
  isAlive?: boolean;
  /** The log is read again when it changes, so one that is still being copied can be waited for. */
  isFollowed?: boolean;
}

/** How long a copy may pause in the middle of a line, before the line counts as cut. */
const MID_LINE_MS = 10_000;

interface OpenFile {
  file: LogReader;
  parser: FileParser;
}

export function sessionIdsOf(sessions: Session[]): Set<string> {
  return new Set(sessions.flatMap(({ hasMain, id }) => (hasMain && id ? [id] : [])));
}

/** Reads a session's files into spans, and goes on from there at each further call. */
export class SessionReader {
  /** Whether more may come, as of the last read. */
  isRunning = false;
  /** When the passing of time alone can next close something. */
  dueAt = Infinity;

  readonly #options: ReadOptions;
  readonly #files = new Map<string, OpenFile>();
  readonly #ready: SpanRecord[] = [];
  #parser: SessionParser | undefined;
  #context: SessionContext | undefined;
  /** The format in which records have been read, once there are any. */
  #readAs: string | undefined;

  constructor(options: ReadOptions) {
    this.#options = options;
  }

  get isBusy(): boolean {
    return (
      this.isRunning && [...this.#files.values()].some(({ parser, file }) => parser.isBusy || file.isMidLine)
    );
  }

  /** Whether a last line is not whole, and has not been given up on yet. */
  get isMidLine(): boolean {
    return [...this.#files.values()].some(({ file }) => file.isMidLine);
  }

  /** After a file was rewritten, it gives the spans of the whole session again. Their ids tell which are new. */
  *read(session: Session, times?: ReadTimes): Generator<SpanRecord, void> {
    // A call can follow a fetch that is in a file which is read after its own. The spans keep their order.
    const held: SpanRecord[] = [];
    for (const span of this.#readFiles(session, times)) {
      if (held.length > 0 || (session.subagents.length > 0 && this.#context?.fetches.mayMark(span)))
        held.push(span);
      else yield span;
    }
    for (const span of held) this.#context?.fetches.review(span);
    yield* held;
  }

  *#readFiles(
    session: Session,
    {
      now = Date.now(),
      endedAt = -Infinity,
      restedAt = -Infinity,
      isLive,
      isAlive = false,
      isFollowed,
    }: ReadTimes = {},
  ): Generator<SpanRecord, void> {
    // Until a log's first line is whole, its agent and its session's id are only guessed.
    if (this.#readAs !== session.agent || [...this.#files.values()].some(({ file }) => file.wasRewritten())) {
      yield* this.#finishDropped(session);
      this.#files.clear();
      this.#parser = this.#readAs = undefined;
    }
    const parser = (this.#parser ??= this.#openParser(session));
    const waiting = new Set(session.subagents.filter((path) => !this.#files.has(path)));
    parser.expect?.([...waiting]);
    if (session.hasMain && !this.#files.has(session.path))
      this.#open(session, session.path, parser.openFile(session.path, true));
    for (const open of this.#files.values()) yield* this.#readFile(open, session);

    const activity = () =>
      [...this.#files.values()].map(lastActivity).filter((at) => isAlive || Math.abs(now - at) < IDLE_MS);
    // The times in an old log do not show that it is still being copied or replayed. Its file's time does.
    const copyEnds = () =>
      isFollowed && activity().length === 0
        ? [...this.#files.values()].map(copyEndOf).filter((at) => at > now && at < now + 2 * MID_LINE_MS)
        : [];
    const isRunning = () => isAlive || activity().some((at) => at > endedAt) || copyEnds().length > 0;
    // A subagent is read once its call is known, and its own calls can start further ones.
    while (waiting.size > 0) {
      const linked = [...waiting].filter((path) => parser.knowsCallOf(path));
      if (linked.length === 0 && isRunning()) break;
      for (const path of linked.length > 0 ? linked : [...waiting].slice(0, 1)) {
        waiting.delete(path);
        yield* this.#readFile(this.#open(session, path, parser.openFile(path, false)), session);
      }
    }

    const [recent, copying] = [activity(), copyEnds()];
    this.isRunning = isRunning();
    const due = recent.flatMap((at) => [at + QUIET_MS, at + IDLE_MS]).filter((at) => at > now);
    this.dueAt = Math.min(...due, ...copying);
    if (copying.length > 0) return;
    for (const open of this.#files.values()) {
      if (!this.isRunning) open.parser.finish();
      else if (!open.file.isMidLine) open.parser.settle?.(now);
      if (isLive && !open.file.isMidLine && now - lastActivity(open) >= QUIET_MS) open.parser.settleCalls?.();
      if (this.isRunning && open.file.path === session.path && lastActivity(open) <= restedAt)
        open.parser.rest?.();
      // A document or a first line that is not whole hides all of a log, and not only its last turn.
      const hidesAll = open.file.changesInPlace || open.parser.lastAt === undefined;
      if (recent.length === 0 || (hidesAll && !this.isRunning)) open.file.giveUpOnLine?.();
    }
    yield* this.#ready.splice(0);
  }

  /** The spans that were still open, and that the rewritten session no longer holds. */
  *#finishDropped(session: Session): Generator<SpanRecord, void> {
    // A log that is rewritten at each change can be empty in between.
    for (const { file, parser } of this.#files.values()) if (!file.changesInPlace) parser.finish();
    const open = new Map(this.#ready.splice(0).map((span) => [span.spanId, span]));
    if (open.size === 0) return;
    const probe = new SessionReader({ ...this.#options, onProblem: () => undefined });
    for (const { spanId } of probe.read(session, { endedAt: Infinity })) open.delete(spanId);
    // The bytes that they came from are gone.
    for (const span of open.values()) yield { ...span, logPosition: undefined };
  }

  #openParser({ agent }: Session): SessionParser {
    const { settings, sessionIds } = this.#options;
    const format = agentNamed(agent);
    this.#context = {
      format,
      settings,
      sessionIds,
      project: undefined,
      position: undefined,
      fetches: new Fetches(),
      subagents: new Map(),
      emit: (span) => this.#ready.push(span),
    };
    return format.open(this.#context);
  }

  #open(session: Session, path: string, parser: FileParser): OpenFile {
    const open = { file: storeOf(session).open(path, this.#options), parser };
    this.#files.set(path, open);
    return open;
  }

  *#readFile({ file, parser }: OpenFile, { agent }: Session): Generator<SpanRecord, void> {
    for (const record of file.read()) {
      this.#readAs = agent;
      if (this.#context) this.#context.position = file.position;
      parser.read(record);
      if (this.#ready.length > 0) yield* this.#ready.splice(0);
    }
  }
}

/** The file's own time counts only where no record has given one. */
function lastActivity({ file, parser }: OpenFile): number {
  return parser.lastAt ?? (file.isMidLine || parser.isBusy ? file.modifiedAt : undefined) ?? -Infinity;
}

function copyEndOf({ file }: OpenFile): number {
  return (file.modifiedAt ?? -Infinity) + (file.isMidLine ? MID_LINE_MS : QUIET_MS);
}
