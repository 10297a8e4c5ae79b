export { judgeCall } from './judge-call.js';
export { effectByRule } from './rules.js';
export { effectsInName } from './names.js';
