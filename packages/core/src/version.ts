import { peerDependencies, version } from '../../../package.json';

/** The instrumentation scope of every span that Thinkspan makes itself. */
export const SCOPE = { name: 'thinkspan', version };

export const SUPPORTED_SDK_RANGE = peerDependencies['@anthropic-ai/sdk'];
