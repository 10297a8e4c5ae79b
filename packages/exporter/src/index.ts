export { JournalSpanProcessor, type JournalOptions } from './journal/processor.js';
export { readBacklog, type Backlog } from './journal/backlog.js';
export { flushJournal } from './journal/flush.js';
export { listNames } from './journal/segments.js';
export { journalRoot, PRIVATE_FILE, PRIVATE_FOLDER, thinkspanHome } from './home.js';
export { decodeText, LINE_TOO_LONG, MAX_LINE_BYTES, readLines } from './files/lines.js';
export { errorCode } from './files/process-id.js';
export { destinationId, publicUrl, readDestination, type Destination } from './otlp/destination.js';
export { Sender } from './otlp/sender.js';
