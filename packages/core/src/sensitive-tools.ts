/**
 * Tools that run commands, change files or reach the network, by a word anywhere in their name.
 * Both JavaScript and Prometheus read this pattern, ignoring case, so it keeps to their common syntax.
 */
export const SENSITIVE_TOOLS =
  'bash|shell|exec|command|terminal|computer|write|edit|patch|delete|remove|move|deploy|fetch|http|web|curl|browser|upload|send';
