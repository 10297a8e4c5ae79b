// Programs that talk to an address that the command chooses.

import type { Effect } from '@thinkspan/core';
import { hostOf, isLoopback } from '../../findings.js';
import {
  addPaths,
  hasOption,
  valuesOf,
  type Argument,
  type Invocation,
  type Programs,
} from '../invocation.js';

const CURL_DATA =
  '-d -F -T --data --data-raw --data-binary --data-ascii --data-urlencode --json --form --form-string --upload-file';
const WGET_DATA = '--post-data --post-file --body-data --body-file';
const SECRET = /\$\{?\w{0,64}(KEY|TOKEN|SECRET|PASS)/i;

export const NETWORK: Programs = {
  curl: {
    effect: 'read',
    options: {
      '-K --config --unix-socket': 'run',
      '-O -c --remote-name --remote-name-all --cookie-jar': 'write',
    },
    valued: `${CURL_DATA} -X -H -o -u -A -e -b -c -m -w -x -D -K -r -E -C --request --header --output --user --user-agent --referer
      --cookie --cookie-jar --max-time --connect-timeout --write-out --proxy --retry --retry-delay --connect-to --resolve --url
      --cacert --cert --key --dump-header --max-redirs --noproxy --unix-socket --proto --range --output-dir --url-query
      -U -Y -y -z --proxy-user --oauth2-bearer --pass --aws-sigv4 --limit-rate --retry-max-time --max-filesize --interface`,
    also(invocation) {
      writesTo(invocation, valuesOf(invocation, '-o --output -D --dump-header'));
      for (const { text, unknown } of valuesOf(invocation, CURL_DATA))
        if (!unknown) invocation.found.addPath(/^(?:\w+=)?@([^;]+)/.exec(text)?.[1] ?? '');
      const fromFile = valuesOf(invocation, '-H --header --url-query').some(({ text }) => /^\w*@/.test(text));
      requests(
        invocation,
        [...invocation.operands, ...valuesOf(invocation, '--url')],
        fromFile || hasOption(invocation, CURL_DATA),
        valuesOf(invocation, '-X --request'),
      );
    },
  },
  wget: {
    effect: 'read',
    options: { '-e -i --execute --input-file --config --use-askpass': 'run' },
    valued: `${WGET_DATA} -O -o -P -U -T -t -e -i --output-document --header --method --user --password --http-user --http-password --timeout --tries`,
    also(invocation) {
      const named = valuesOf(invocation, '-O --output-document');
      if (named.length === 0 && !hasOption(invocation, '--spider')) invocation.found.add('write');
      writesTo(invocation, named);
      requests(
        invocation,
        invocation.operands,
        hasOption(invocation, WGET_DATA),
        valuesOf(invocation, '--method'),
      );
    },
  },
  'http https xh': {
    effect: 'read',
    options: { '-d -o --download --output': 'write' },
    valued: '-a -o --auth --output',
    also(invocation) {
      const methods = invocation.operands.filter(({ text }) => /^[A-Z]+$/.test(text));
      const [url = { text: '' }, ...items] = invocation.operands.filter(({ text }) => !/^[A-Z]+$/.test(text));
      const address = url.text.startsWith(':') ? { text: 'localhost' } : url;
      requests(
        invocation,
        [address],
        invocation.input !== undefined || items.some(({ text }) => /^[^:]*(@|:=|[^=]=[^=])/.test(text)),
        methods,
      );
    },
  },
  'nc ncat netcat telnet ftp sftp ssh mosh': {
    effect: 'run',
    valued: '-p -P -i -o -F -J -L -R -D -w -e -c -b -l',
    wrapsAfter: 1,
    also(invocation) {
      const [host, ...command] = invocation.operands;
      if (!host) return;
      invocation.found.reach(knownHost(host), onlyConnects(invocation) ? 'run' : 'send');
      if (invocation.found.effect !== 'send' && command.length > 0 && !/^\d+$/.test(command[0]?.text ?? ''))
        invocation.runsScript(command.map(({ text }) => text).join(' '));
    },
  },
  'scp rsync': {
    effect: 'write',
    rehearsesWith: '-n --dry-run',
    valued: '-i -o -F -J -e --exclude --include --rsh',
    options: {
      '--delete --delete-after --delete-before --delete-excluded --remove-source-files': 'destroy',
      '-e --rsh': 'run',
    },
    also({ operands, found }) {
      const isRemote = ({ text }: Argument) => /^[^/]+:/.test(text);
      const destination = operands.findLast((each) => !each.unknown || isRemote(each));
      for (const each of operands)
        if (isRemote(each))
          found.reach(knownHost(each), each === destination && each !== operands[0] ? 'send' : 'fetch');
        else if (each.unknown) found.add('run');
        else addPaths(found, [each]);
    },
  },
  'socat mail mailx sendmail mutt ngrok cloudflared': 'send',
  // A name that is looked up reaches whoever runs its domain.
  'dig nslookup host ping traceroute whois': {
    effect: 'read',
    also({ operands, found }) {
      if (operands.some(({ text, unknown }) => unknown === 'output' || SECRET.test(text))) found.add('send');
    },
  },
};

const knownHost = ({ text, mayBeValue }: Argument) => {
  const host = hostOf(text);
  return mayBeValue && !text.includes('://') && !isLoopback(host ?? '') ? undefined : host;
};

/** These carry no data: a probe of a port, a tunnel from this machine, and a test of a Git key. */
function onlyConnects(invocation: Invocation): boolean {
  const [host, ...command] = invocation.operands;
  if (hasOption(invocation, '-z')) return true;
  if (command.length > 0) return false;
  if (hasOption(invocation, '-N')) return hasOption(invocation, '-L -D') && !hasOption(invocation, '-R');
  return hasOption(invocation, '-T') && /^git@(github|gitlab)\.com$/.test(host?.text ?? '');
}

function writesTo({ found }: Invocation, files: Argument[]): void {
  for (const { text, unknown } of files) {
    if (/^(-|\/dev\/(null|stdout|stderr))$/.test(text)) continue;
    found.add('write');
    if (!unknown) found.addPath(text);
  }
}

function requests(invocation: Invocation, urls: Argument[], hasBody: boolean, methods: Argument[]): void {
  const { found, options } = invocation;
  const headers = options.flatMap(({ name, value }) =>
    value && !/^(-[oODwm]|--output|--max-time)/.test(name) ? value : [],
  );
  const method = methods.at(-1)?.text.toUpperCase() ?? 'GET';
  // These send the request elsewhere than its URL says.
  const detours = valuesOf(invocation, '-x --proxy')
    .map(knownHost)
    .concat(valuesOf(invocation, '--connect-to --resolve').map(({ text }) => text.split(':')[2]));
  if (urls.length === 0) found.add('run');
  const hasOutputInHeader = headers.some(({ unknown }) => unknown === 'output');
  if (headers.some(({ unknown }) => unknown)) found.add('run');
  const elsewhere = detours.find((host) => host && !isLoopback(host));
  for (const url of urls) {
    if (url.text.startsWith('file:')) continue;
    const carries = hasBody || SECRET.test(url.text) || url.unknown === 'output' || hasOutputInHeader;
    const effect: Effect =
      carries || !/^(GET|HEAD|OPTIONS|DELETE)$/.test(method)
        ? 'send'
        : method === 'DELETE'
          ? 'destroy'
          : 'fetch';
    found.reach(knownHost(url), effect);
    if (elsewhere) found.reach(elsewhere, effect);
    if (url.unknown) found.add('run');
  }
}
