export { BackendTarget, UndeliveredError } from './export/backend-target.js';
export {
  countPartlyTaken,
  exportStateFolder,
  exportStateRoot,
  readHandledSpans,
} from './export/once-sender.js';
export { markingBackfill } from './export/backfill.js';
export { DestinationFilter } from './export/destination-filter.js';
export { FileTarget, streamTarget } from './export/file-target.js';
export { SpanExport, type Target } from './export/span-export.js';
export { journalRoot, thinkspanHome } from './home.js';
export { identityResource } from './identity.js';
export { readBacklog, readHookBacklog } from './journal/backlog.js';
export { JournalCopies } from './journal/copies.js';
export { flushJournal } from './journal/flush.js';
export { HookJournal } from './journal/hook-journal.js';
export { JournalSpanProcessor, type JournalOptions } from './journal/processor.js';
export { destinationId, publicUrl, type Destination } from './otlp/destination.js';
export { tunnelTo } from './otlp/company-proxy.js';
export { encodeLine } from './otlp/encode.js';
export { toSpan } from './otlp/records.js';
export { Sender } from './otlp/sender.js';
export { exporterKind, namesEndpoint, readDestination } from './otlp/settings.js';
