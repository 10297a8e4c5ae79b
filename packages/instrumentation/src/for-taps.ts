// What a tap outside this package needs.

export { guard, warnOnce } from './guard.js';
export { HttpCall } from './http-call.js';
export type { CallOptions } from './recorder/call-request.js';
export { Recorder } from './recorder/recorder.js';
