// What a tap outside this package needs.

export { guard, warnOnce } from './guard.js';
export { BoundedBytes } from './http/bounded-bytes.js';
export { HttpCall } from './http/http-call.js';
export { readMaxWaitMs } from './recorder/deadlines.js';
export { Recorder, type PrepareOptions } from './recorder/recorder.js';
