export {
  BackendTarget,
  countPartlyTaken,
  exportStateFolder,
  UndeliveredError,
} from './export/backend-target.js';
export { markingBackfill } from './export/backfill.js';
export { FileTarget, streamTarget } from './export/file-target.js';
export { SpanExport, type Target } from './export/span-export.js';
export { journalRoot, thinkspanHome } from './home.js';
export { identityResource } from './identity.js';
export { countLocalSpans, readBacklog } from './journal/backlog.js';
export { JournalCopies } from './journal/copies.js';
export { flushJournal } from './journal/flush.js';
export { MeantFor } from './journal/meant-for.js';
export { JournalSpanProcessor, type JournalOptions } from './journal/processor.js';
export { publicUrl, type Destination } from './otlp/destination.js';
export { toSpan } from './otlp/records.js';
export { Sender } from './otlp/sender.js';
export { exporterKind, namesEndpoint, readDestination } from './otlp/settings.js';
