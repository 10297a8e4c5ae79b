export { checkBag, isBag } from './check-bag.js';
export { checkLogs, type LogsCheck } from './check-logs.js';
export { sideFiles } from './side-files.js';
export { readSigners } from './signature.js';
export { bagVouchers, spanVouchers, type Vouchers } from './vouchers.js';
