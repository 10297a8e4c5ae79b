import {
  MISSING_VISIBILITIES,
  READABLE_VISIBILITIES,
  VISIBILITIES,
  VISIBILITY_NAMES,
  type Visibility,
} from '@thinkspan/core';
import { ActionTally, type Actions, type EffectActions } from './actions.js';
import { CauseTally, type CauseFinding } from './causes.js';
import { ChangeFinder, type Change } from './changes.js';
import { FidelityTally, type Fidelity } from './fidelity.js';
import { COVERAGE } from './measures.js';
import { NOT_RECORDED } from './not-recorded.js';
import { agentOf, hasResponseId, type Row } from './row.js';
import { Sample } from './sample.js';
import type { AuditFilters } from './select.js';
import { compareText, coverageOf, dayOf, Tally, worstFirst, type Group, type HiddenCost } from './tally.js';
import { UnmarkedTally, type Unmarked } from './unmarked.js';

/** The output of `audit --format json`, whose keys docs/audit.md describes. Add to it freely; a key that changes needs a new version. */
export interface Findings extends Fidelity {
  version: 1;
  inputs: string[];
  pricesFile?: string;
  filters: Partial<Record<keyof AuditFilters, string>>;
  turns: number;
  toolCalls: number;
  failedRequests: number;
  sessions: number;
  period: { from: string; to: string } | null;
  visibility: Record<Visibility, number>;
  readable: number;
  missing: number;
  coverage: number | null;
  tokens: { input: number; output: number; reasoning: number };
  /** Billed reasoning in turns whose reasoning is missing, and how many of those turns have no count. */
  hidden: { tokens: number; turnsWithoutCount: number };
  hiddenCost: HiddenCost;
  /** The sensitive calls that were not denied. */
  actions: Actions;
  byEffect: EffectActions[];
  sentAfterFetch: number;
  /** Turns whose JSON answer states a reason. */
  statedTurns: number;
  changes: Change[];
  causes: CauseFinding[];
  /** Calls that were not denied, from turns whose reasoning is missing. */
  unexplainedTools: { name: string; calls: number; sensitive: boolean }[];
  unrecognizedTools: { name: string; calls: number }[];
  /** An app's own calls are under `apps`. */
  byAgent: Group[];
  byModel: Group[];
  byProject: Group[];
  byClientVersion: (Group & { agent: string })[];
  byDay: Group[];
  byAttribute?: { name: string; groups: Group[] };
  unmarked: Unmarked;
  /** Turns that the proxy may have reported too, since they have no response id to match by. */
  possibleRepeats: number;
  skippedLines: number;
  skippedFiles: number;
}

export type Skipped = Pick<Findings, 'skippedLines' | 'skippedFiles'>;

/** Adds rows up. Its memory grows with the names that it sees, and not with the rows. */
export class Auditor {
  readonly unmarked = new UnmarkedTally();
  readonly #counts = { turn: 0, tool: 0, failure: 0, agent: 0 };
  readonly #visibility = Object.fromEntries(VISIBILITY_NAMES.map((name) => [name, 0])) as Record<
    Visibility,
    number
  >;
  readonly #tokens = { input: 0, output: 0, reasoning: 0 };
  readonly #by = {
    agent: new Tally(),
    model: new Tally(),
    day: new Tally(),
    project: new Tally(),
    attribute: new Tally(),
  };
  readonly #coverageChanges = new ChangeFinder(COVERAGE);
  readonly #fidelity = new FidelityTally();
  /** One agent's version says nothing of another's. */
  readonly #versionsOfAgent = new Map<string, Tally>();
  readonly #causes = new CauseTally();
  readonly #tools = new Sample<string>();
  readonly #unrecognized = new Sample<string>();
  readonly #sensitiveNames = new Set<string>();
  readonly #actions = new ActionTally();
  readonly #sessions = new Set<string>();
  #statedTurns = 0;
  #hasProxyTurns = false;
  #unmatchableTurns = 0;
  #from = Infinity;
  #to = -Infinity;

  /** `filters` are only named in the findings: the rows have passed them already. */
  constructor(
    private readonly filters: AuditFilters = {},
    private readonly attribute?: string,
  ) {}

  add(row: Row): void {
    // With --effect, a script is left out, and the calls that it made count in its place.
    if (!row.isNested || this.filters.effect) this.#counts[row.kind]++;
    if (row.kind !== 'agent' && row.session !== undefined) this.#sessions.add(row.session);
    if (row.kind === 'turn') this.#addTurn(row);
    else if (row.kind === 'tool') this.#addTool(row);
    else if (row.kind === 'failure') this.#fidelity.addRequest(row);
  }

  #groupsOf(row: Row): [Tally, name: string][] {
    const agent = agentOf(row);
    let versions = this.#versionsOfAgent.get(agent);
    if (!versions) this.#versionsOfAgent.set(agent, (versions = new Tally()));
    return [
      [this.#by.attribute, row.attribute ?? NOT_RECORDED],
      [this.#by.agent, agent],
      [this.#by.project, row.project ?? NOT_RECORDED],
      [this.#by.model, row.model ?? NOT_RECORDED],
      [this.#by.day, String(dayOf(row.end))],
      [versions, row.clientVersion ?? NOT_RECORDED],
    ];
  }

  #addTool(row: Row): void {
    if (row.hasNestedCalls) return;
    this.#actions.add(row);
    for (const [tally, name] of this.#groupsOf(row)) tally.addCall(name, row);
    if (row.unrecognized) this.#unrecognized.add(row.name ?? NOT_RECORDED);
    if (!VISIBILITIES[row.visibility].missing || row.outcome === 'denied') return;
    this.#tools.add(row.name ?? NOT_RECORDED);
    if (row.sensitive) this.#sensitiveNames.add(row.name ?? NOT_RECORDED);
  }

  #addTurn(row: Row): void {
    if (row.source === 'proxy') this.#hasProxyTurns = true;
    else if (!hasResponseId(row)) this.#unmatchableTurns++;
    this.#visibility[row.visibility]++;
    this.#tokens.input += row.inputTokens ?? 0;
    this.#tokens.output += row.outputTokens ?? 0;
    this.#tokens.reasoning += row.reasoningTokens ?? 0;
    if (row.reasonChars !== undefined) this.#statedTurns++;
    if (row.cause) this.#causes.add(row.cause, row);
    for (const [tally, name] of this.#groupsOf(row)) tally.add(name, row);
    this.#coverageChanges.add(row);
    this.#fidelity.addTurn(row);
    this.#from = Math.min(this.#from, row.end);
    this.#to = Math.max(this.#to, row.end);
  }

  findings({ skippedLines, skippedFiles }: Skipped, inputs: string[] = [], pricesFile?: string): Findings {
    const { since, until, session, project, model: modelFilter, effect } = this.filters;
    const toIso = (time?: number) => (time === undefined ? undefined : new Date(time).toISOString());
    const total = (names: readonly Visibility[]) =>
      names.reduce((sum, name) => sum + this.#visibility[name], 0);
    const [readable, missing] = [total(READABLE_VISIBILITIES), total(MISSING_VISIBILITIES)];
    return {
      version: 1,
      inputs,
      pricesFile,
      filters: {
        since: toIso(since),
        until: toIso(until),
        session,
        project,
        model: modelFilter,
        effect: effect?.join(),
      },
      turns: this.#counts.turn,
      toolCalls: this.#counts.tool,
      failedRequests: this.#counts.failure,
      sessions: this.#sessions.size,
      period:
        this.#counts.turn > 0
          ? { from: new Date(this.#from).toISOString(), to: new Date(this.#to).toISOString() }
          : null,
      visibility: this.#visibility,
      readable,
      missing,
      coverage: coverageOf(readable, missing),
      tokens: this.#tokens,
      ...this.#by.agent.hidden(),
      actions: this.#actions.sensitive,
      byEffect: this.#actions.byEffect(),
      sentAfterFetch: this.#actions.sentAfterFetch,
      statedTurns: this.#statedTurns,
      changes: this.#coverageChanges.changes(),
      ...this.#fidelity.findings(),
      causes: this.#causes.findings(),
      unexplainedTools: this.#tools
        .commonestFirst()
        .map(([name, calls]) => ({ name, calls, sensitive: this.#sensitiveNames.has(name) }))
        .sort((left, right) => Number(right.sensitive) - Number(left.sensitive)),
      unrecognizedTools: this.#unrecognized.commonestFirst().map(([name, calls]) => ({ name, calls })),
      byAgent: this.#by.agent.groups(),
      byModel: this.#by.model.groups(),
      byProject: this.#by.project.groups(),
      byClientVersion: [...this.#versionsOfAgent]
        .flatMap(([agent, versions]) => versions.groups().map((group) => ({ ...group, agent })))
        .sort((left, right) => worstFirst(left, right) || compareText(left.agent, right.agent)),
      byDay: this.#by.day
        .groups()
        .map((group) => ({ ...group, name: group.firstSeen.slice(0, 10) }))
        .sort((left, right) => compareText(left.name, right.name)),
      byAttribute:
        this.attribute === undefined
          ? undefined
          : { name: this.attribute, groups: this.#by.attribute.groups() },
      unmarked: this.unmarked.findings(),
      possibleRepeats: this.#hasProxyTurns ? this.#unmatchableTurns : 0,
      skippedLines,
      skippedFiles,
    };
  }
}
