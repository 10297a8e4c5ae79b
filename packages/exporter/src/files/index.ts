// An entry that loads none of OpenTelemetry, for readers that do not send.

export { errorCode, listNames } from './folder.js';
export { decodeText, LINE_TOO_LONG, readLines } from './lines.js';
