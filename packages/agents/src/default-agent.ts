/** The default of `--agent`. It stands apart from the table, so that the guard need not load every agent. */
export const DEFAULT_AGENT = 'claude-code';
