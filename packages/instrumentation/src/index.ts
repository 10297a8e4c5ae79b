export { ThinkspanSampler } from './sampler.js';
export {
  flush,
  instrument,
  instrumentFetch,
  shutdown,
  ThinkspanInstrumentation,
  type ThinkspanConfig,
} from './instrumentation.js';
export { traceTool, type ToolUse } from './trace-tool.js';
export { denyTool, reasoningOf, type CallReasoning } from './reasoning-of.js';
