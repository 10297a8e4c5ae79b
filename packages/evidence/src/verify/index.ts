export { checkBag, isBag } from './check-bag.js';
export { checkLogs } from './check-logs.js';
export { sideFiles } from './logs.js';
export { readSigners } from './signature.js';
export { digestsInBag, digestsInSpans, type RecordedDigests } from './recorded-digests.js';
