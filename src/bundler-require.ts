import { lendRequire } from '@thinkspan/helpers/require';

/** An entry point imports this first, and calls it once its other imports have loaded. */
export const takeBackRequire = lendRequire();
