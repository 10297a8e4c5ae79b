// An entry that loads none of OpenTelemetry, for readers that do not send.

export { MAX_HELD_COPIES, Namesakes } from './shared/copies.js';
export { isLog, kindOf } from './shared/file-kind.js';
export { findInputs, requireAny, type Inputs } from './shared/find-inputs.js';
export { endedBefore } from './shared/last-activity.js';
export { filesOf, type LogFormat, type ReadOptions, type Session } from './shared/log-format.js';
export { isDocument } from './shared/log-file.js';
export { SessionReader, sessionIdsOf } from './shared/session-reader.js';
export { IDLE_MS } from './shared/timing.js';
export { AGENT_NAMES, formatsOf, LOG_FORMATS, type AgentName } from './table.js';
export { isInRange, matchesSubject, subjectOf, type Filters, type Subject } from './shared/filters.js';
