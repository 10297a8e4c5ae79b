// What a tap outside this package needs.

export { guard, warnOnce } from './guard.js';
export { BoundedBytes, MAX_BODY_BYTES } from './http/bounded-bytes.js';
export { HttpCall } from './http/http-call.js';
export type { CallOptions } from './recorder/call-request.js';
export { Recorder } from './recorder/recorder.js';
