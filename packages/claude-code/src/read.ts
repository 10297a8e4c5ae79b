// An entry that loads none of OpenTelemetry, for readers that do not send.

export { SessionReader, type ReadOptions } from './spans/session-reader.js';
export {
  groupSessions,
  mainPathOf,
  projectsFolder,
  sessionAt,
  sessionIdsOf,
  type Session,
} from './transcript/sessions.js';
