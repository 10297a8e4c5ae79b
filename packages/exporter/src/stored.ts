// An entry that reads stored spans, without loading the exporters.

export { OtlpDecoder } from './otlp/decode.js';
export { toRecord } from './otlp/records.js';
