import { version } from '../../../package.json';

/** The instrumentation scope of every span that Thinkspan makes itself. */
export const SCOPE = { name: 'thinkspan', version };
