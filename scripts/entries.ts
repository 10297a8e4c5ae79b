import manifest from '../package.json';

export const EXTERNAL = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

/** Entries that export an API, by their name in dist/. */
export const LIBRARIES = {
  index: 'src/index.ts',
  'claude-code': 'packages/agents/src/claude-code/agent-sdk.ts',
};
