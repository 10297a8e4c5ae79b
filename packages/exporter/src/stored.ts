// An entry that reads stored spans, without loading the exporters.

export { readSpanFile, type Place } from './otlp/span-file.js';
export { toRecord } from './otlp/records.js';
