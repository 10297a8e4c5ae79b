const STEERS_PROGRAMS =
  /^(PATH|ENV|CDPATH|HOME|SHELL\w*|BASH\w*|ZDOTDIR|PS[0-4]|PROMPT_COMMAND|(LD|DYLD|XDG|GIT|SSH|PERL|PYTHON|RUBY|LESS|MAN|AWK)\w*|\w*(PAGER|EDITOR|BROWSER|_CONFIG\w*|_OPTIONS|_PROXY|_proxy)|VISUAL|KUBECONFIG|PSQLRC|TAR_OPTIONS|GOFLAGS|GCONV_PATH|GH_HOST)$/;

/** Whether setting a variable can make a known program load or run other code. */
export function changesWhatRuns(name: string, value: string): boolean {
  return STEERS_PROGRAMS.test(name) && !(name.endsWith('PAGER') && /^(cat)?$/.test(value));
}
