export * from './anthropic/blocks.js';
export * from './anthropic/content.js';
export * from './anthropic/reader.js';
export * from './anthropic/usage.js';
