export { effectByRule, judgeCall } from './judge-call.js';
export { effectOfName } from './names.js';
