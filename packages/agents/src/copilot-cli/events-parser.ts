import type { Approval } from '@thinkspan/core';
import { asName, asObject, asString, asText, type JsonObject } from '@thinkspan/helpers';
import type { FileParser } from '../agent.js';
import { projectName } from '../engine/project.js';
import type { Origin, Parent, SessionContext } from '../engine/run.js';
import { parentFor } from '../engine/thread-spans.js';
import { timeOf } from '../engine/timing.js';
import { agentOf } from './events.js';
import { threadOf } from './sessions.js';
import { Thread } from './thread.js';

/** These are logged after the hook at a session's end has run, and must not look as if the session went on. */
const NO_WORK = /^(hook\.|session\.(shutdown|usage_checkpoint)$)/;

/** Reads what holds for a whole session, and hands each event to the agent that it belongs to. */
export class EventsParser implements FileParser {
  lastAt: number | undefined;

  readonly #context: SessionContext;
  readonly #threads = new Map<string | undefined, Thread>();
  /** By call id. A subagent in the background can start after its call has returned. */
  readonly #parents = new Map<string | undefined, Parent>();
  #origin: Origin;
  #approval: Approval | undefined;
  #count = 0;
  /** A fork begins with copies, which are older than its start. Once its own work begins, only a clock can be. */
  #copiesBefore = 0;

  constructor(path: string, context: SessionContext) {
    this.#context = context;
    this.#origin = { sessionId: threadOf(path).id };
  }

  get isBusy(): boolean {
    return [...this.#threads.values()].some(({ isBusy }) => isBusy);
  }

  read(event: JsonObject): void {
    const [type = '', data] = [asString(event.type), asObject(event.data)];
    const at = timeOf(event.timestamp) ?? this.lastAt ?? 0;
    if (!NO_WORK.test(type)) this.lastAt = Math.max(this.lastAt ?? at, at);
    this.#count++;
    if (at < this.#copiesBefore) return;
    if (type === 'user.message') this.#copiesBefore = 0;
    if (type === 'session.start' || type === 'session.resume') this.#readStart(data);
    if (type === 'session.context_changed' && !data.pendingGitContext) this.#readPlace(data);
    if (type === 'session.permissions_changed')
      this.#approval = data.mode === 'allow-all' || data.allowAllPermissions === true ? 'bypass' : undefined;
    if (type === 'session.shutdown') this.finish();

    const thread = this.#threadFor(event, type, data);
    thread.spans.origin = this.#origin;
    thread.spans.approval = this.#approval;
    const id = asName(event.id) ?? String(this.#count);
    thread.read(event, type, `copilot-cli ${this.#origin.sessionId ?? ''} ${id}`, at);
    for (const placed of thread.spans.pairing.calls)
      if (placed.call.name === 'task') this.#parents.set(placed.call.id, parentFor(placed));
  }

  finish(): void {
    for (const thread of this.#threads.values()) thread.finish();
  }

  #readStart({ sessionId, copilotVersion, startTime, context }: JsonObject): void {
    this.#copiesBefore = timeOf(startTime) ?? 0;
    this.#approval = undefined;
    this.#origin = {
      sessionId: asName(sessionId) ?? this.#origin.sessionId,
      version: asName(copilotVersion) ?? this.#origin.version,
    };
    this.#readPlace(asObject(context));
  }

  #readPlace({ cwd, branch, repository, repositoryHost }: JsonObject): void {
    const [folder, host, name] = [cwd, repositoryHost, repository].map(asText);
    this.#context.project ??= folder && projectName(folder);
    this.#origin = {
      ...this.#origin,
      branch: asName(branch),
      remote: host && name && `https://${host}/${name}`,
    };
  }

  #threadFor(event: JsonObject, type: string, data: JsonObject): Thread {
    const callId = asName(data.toolCallId);
    const id = agentOf(event) ?? (type.startsWith('subagent.') ? callId : undefined);
    // A subagent's request for permission can be logged in the main agent's name.
    const askers = type === 'permission.completed' ? [...this.#threads.values()] : [];
    const known = askers.find(({ spans }) => spans.pairing.latest(callId)) ?? this.#threads.get(id);
    if (known) return known;
    const agent = { id, type: asName(data.agentName), parent: this.#parents.get(callId) };
    const thread = new Thread(id === undefined ? {} : agent, this.#context);
    this.#threads.set(id, thread);
    return thread;
  }
}
