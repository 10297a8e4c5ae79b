import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '@thinkspan/core';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { AGENTS } from '@thinkspan/agents';
import { sessionIdsOf, SessionReader } from '@thinkspan/records';

export const SETTINGS = readSettings({});

/** A span without its place in a file, to compare with one that was read from another file. */
export const withoutPlace = ({ logPosition, ...span }) => span;

/** A span with the count of lines that it vouches for, in place of its place in a file. */
export function withLineCount({ logPosition, ...span }) {
  const text = logPosition && readFileSync(logPosition.file.path, 'latin1').slice(0, logPosition.end);
  return { ...span, lines: text?.trimEnd().split('\n').length };
}

/** The spans and problems of a folder with these files. */
export function read(files, options = {}, moment = undefined, shown = withoutPlace) {
  const folder = writeFiles(scratch(), files);
  const paths = Object.keys(files).filter((name) => /(?<!\.meta)\.jsonl?$/.test(name));
  const sessions = AGENTS[options.agent ?? 'claude-code'].store.sessionsIn(
    paths.map((name) => join(folder, name)),
  );
  const problems = [];
  const all = {
    settings: SETTINGS,
    onProblem: (problem) => problems.push(problem),
    sessionIds: sessionIdsOf(sessions),
    ...options,
  };
  return {
    spans: sessions.flatMap((session) => [...new SessionReader(all).read(session, moment)]).map(shown),
    problems,
  };
}

export const spansOf = (transcript, options, moment) =>
  read({ 'session.jsonl': transcript.text ?? transcript }, options, moment).spans;

/** Each span as a line of its name and marks, indented under its parent. A span whose parent is absent is left out. */
export function outline(spans, parent = undefined, depth = 0) {
  return spans
    .filter((span) => span.parentSpanId === parent?.spanId && (!parent || span.traceId === parent.traceId))
    .sort((left, right) => left.start - right.start)
    .flatMap((span) => {
      const marks = ['reasoning.visibility', 'reasoning.cause', 'tool.outcome'].map(
        (name) => span.attributes[`thinkspan.${name}`],
      );
      const name = span.name.replace(/^chat .*/, 'chat').replace('execute_tool ', '');
      return [
        '  '.repeat(depth) + [name, ...marks].filter(Boolean).join(' '),
        ...outline(spans, span, depth + 1),
      ];
    });
}
