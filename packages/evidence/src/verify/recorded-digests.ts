// What a log is checked against: the witnesses on root spans, and a bag's list of sources.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ATTR, SEMCONV, type Attributes } from '@thinkspan/core';
import { readSpanFile, toRecord } from '@thinkspan/records/span-file';
import { asCount, asString, parseJson, UsageError, type OnProblem } from '@thinkspan/helpers';
import { AGENT_NAMES } from '@thinkspan/agents';
import { subjectOf } from '@thinkspan/records';
import * as v from 'valibot';
import { BAG, SOURCES, type Source } from '../bag.js';

export interface Witness {
  thread: string;
  session: string | undefined;
  agentId: string | undefined;
  traceId: string;
  spanId: string;
  start: number;
  bytes: number;
  sha256: string;
}

export interface RecordedDigests {
  witnesses: Witness[];
  sources: Source[];
  lastActive: Activity;
  /** Prompts from logs whose span has no digest. */
  unwitnessedPrompts: number;
  /** Prompts whose digest is not a SHA-256. */
  damagedDigests: number;
}

const SHA256 = /^[0-9a-f]{64}$/;

/** Names the main agent or a subagent of one session. */
export const threadName = (agent: unknown, session?: string, agentId?: unknown) =>
  JSON.stringify([agent, session, agentId]);
export const threadOf = (attributes: Attributes) =>
  threadName(attributes[ATTR.SOURCE], subjectOf(attributes).session, attributes[SEMCONV.AGENT_ID]);

/** When each thread's last span ended. */
export class Activity extends Map<string, number> {
  note(attributes: Attributes, end: number): void {
    const thread = threadOf(attributes);
    this.set(thread, Math.max(end, this.get(thread) ?? 0));
  }
}

export function digestsInSpans(files: string[], onProblem: OnProblem): RecordedDigests {
  const witnesses = new Map<string, Witness>();
  const [unwitnessed, damaged] = [new Set<string>(), new Set<string>()];
  const lastActive = new Activity();
  for (const file of files)
    for (const span of readSpanFile(file, onProblem)) {
      const { attributes, traceId, spanId, start, end } = toRecord(span);
      lastActive.note(attributes, end);
      if (attributes[SEMCONV.OPERATION] !== 'invoke_agent') continue;
      const [bytes, digest] = [asCount(attributes[ATTR.LOG_BYTES]), asString(attributes[ATTR.LOG_DIGEST])];
      if (!bytes || digest === undefined) {
        if (AGENT_NAMES.some((name) => name === attributes[ATTR.SOURCE])) unwitnessed.add(spanId);
        continue;
      }
      if (!SHA256.test(digest)) {
        // A backend can shorten or mask an attribute, which says nothing against the log.
        damaged.add(spanId);
        continue;
      }
      // A span that was sent again with another digest does not take the first one's place.
      witnesses.set([spanId, bytes, digest].join(), {
        thread: threadOf(attributes),
        session: subjectOf(attributes).session,
        agentId: asString(attributes[SEMCONV.AGENT_ID]),
        traceId,
        spanId,
        start,
        bytes,
        sha256: digest,
      });
    }
  for (const { spanId } of witnesses.values()) {
    unwitnessed.delete(spanId);
    damaged.delete(spanId);
  }
  return {
    witnesses: [...witnesses.values()],
    sources: [],
    lastActive,
    unwitnessedPrompts: unwitnessed.size,
    damagedDigests: damaged.size,
  };
}

/** For a bag that is intact. */
export function digestsInBag(folder: string, onProblem: OnProblem): RecordedDigests {
  const path = join(folder, BAG.sources);
  const list = v.safeParse(SOURCES, parseJson(readFileSync(path, 'utf8')));
  if (!list.success) throw new UsageError(`Cannot read ${path}: it is not a list of sources of version 1.`);
  return { ...digestsInSpans([join(folder, BAG.spans)], onProblem), sources: list.output.logs };
}
