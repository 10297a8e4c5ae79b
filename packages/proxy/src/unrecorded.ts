import { unreadFormatAt } from '@thinkspan/dialects';
import { printable } from '@thinkspan/helpers';
import { warnOnce } from '@thinkspan/instrumentation/for-taps';

/** Common requests in which no model takes a turn. */
const NO_TURN = /(count[-_]?tokens|input_tokens|embed\w*|moderations|files)(:rawPredict)?$/i;
/** Paths can hold ids, so the number of warnings needs a limit. */
const MAX_PATHS = 20;
const LONGEST_PATH = 200;

const paths = new Set<string>();

/** Some gateways take a key in the path, so parameters and long words are left out. */
export function publicPath(path: string): string {
  return printable(path.replace(/(?:[;=&]|%3F).*|[\w-]{24,}/gi, '*').slice(0, LONGEST_PATH));
}

/** Warns of a request that passes with no span, if it may be a model's call. */
export function warnUnrecorded(method: string, path: string): void {
  const format = unreadFormatAt(method, path);
  if (format) {
    warnOnce(format, `calls that use ${format} pass through, and are not recorded.`);
  } else if (method === 'POST' && !NO_TURN.test(path)) {
    const shown = publicPath(path);
    if (paths.size < MAX_PATHS) paths.add(shown);
    if (paths.has(shown))
      warnOnce(shown, `a POST to ${shown} is in no format that Thinkspan reads, and is not recorded.`);
    else warnOnce('paths', 'requests to further paths are not recorded, and are not listed.');
  }
}
