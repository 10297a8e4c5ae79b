export { checkBag, findBags, type BagCheck } from './check-bag.js';
export { gapsBetween, periodOf, type Period } from './periods.js';
export { checkLogs } from './check-logs.js';
export { sideFiles } from './logs.js';
export { readSigners } from './signature.js';
export { digestsInBag, digestsInSpans, type RecordedDigests } from './recorded-digests.js';
