import { join } from 'node:path';
import { expect } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { findInputs, SessionReader } from '@thinkspan/records';
import { SETTINGS, withoutPlace } from './harness.js';

export const STRICT = { settings: SETTINGS, onProblem: (problem) => expect.unreachable(problem.reason) };

/** A new folder with these logs, each a builder or a `{ path, text }`. */
export const folderOf = (...logs) =>
  writeFiles(scratch(), Object.fromEntries(logs.map(({ path, text }) => [path, text])));

/** The spans of the logs at `path`, whose agent is told from their content. */
export const spansAt = (path, options = {}, times = undefined, shown = withoutPlace) =>
  findInputs([path], STRICT.onProblem)
    .sessions.flatMap((session) => [...new SessionReader({ ...STRICT, ...options }).read(session, times)])
    .map(shown);

export const spansOfLogs = (...logs) => spansAt(folderOf(...logs));

/** The spans of the first log, when only its own path is named. */
export const spansOfFirst = (...logs) => spansAt(join(folderOf(...logs), logs[0].path));

/** The values of one attribute, from the spans of one operation. */
export const valuesOf = (spans, operation, name) =>
  spans
    .filter(({ attributes }) => attributes['gen_ai.operation.name'] === operation)
    .map(({ attributes }) => attributes[name]);
