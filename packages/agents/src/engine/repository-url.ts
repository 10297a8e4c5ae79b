const SCP_STYLE = /^(?:[^/]*@)?([\w.-]{2,}):(?!\/\/)\/?([^@]*)$/;

/** A remote's URL with no user, password or query. A local path is none, and nor is one that cannot be told from its secret. */
export function repositoryUrl(remote: string | undefined): string | undefined {
  const url = remote && URL.parse(remote.replace(SCP_STYLE, 'ssh://$1/$2'));
  if (!url || !url.host || url.pathname.includes('@')) return undefined;
  return `${url.protocol}//${url.host}${url.pathname}`;
}
