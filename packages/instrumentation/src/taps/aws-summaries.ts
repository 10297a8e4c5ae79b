import { bodyText, routeOf, type Asking, type SummarySwitch } from '@thinkspan/dialects';
import { asCount, asObject, type JsonObject } from '@thinkspan/helpers';
import { guard } from '../guard.js';

interface AwsRequest {
  hostname: string;
  path: string;
  headers: Record<string, string>;
  body: unknown;
  clone(): AwsRequest;
}

/** The SDK passes these from step to step, and adds `request` when it has made one of `input`. */
export type Handler = (args: {
  input: JsonObject;
  request?: AwsRequest;
  asking?: Asking;
}) => Promise<{ output: JsonObject }>;

/** The step that asks for a summary. It belongs after the request is built, and before it is signed. */
export function askingStep(summaries: SummarySwitch, next: Handler): Handler {
  return async (args) => {
    const { request, asking } = args;
    const dialect = request && routeOf('POST', request.path)?.dialect;
    if (!dialect || !asking || !summaries.isOn) return next(args);
    const sendAsking = guard(() => {
      const url = new URL(`https://${request.hostname}${request.path}`);
      const header = (name: string) => request.headers[name];
      return summaries.prepare({ dialect, url, header, text: bodyText(request.body), isToModel: true });
    });
    if (!sendAsking) return next(args);
    const answer = await sendAsking(asking, {
      layer: next,
      async send(text) {
        const copy = Object.assign(request.clone(), { body: Buffer.from(text) });
        copy.headers['content-length'] = String(copy.body.length);
        return (await Promise.allSettled([next({ ...args, request: copy })]))[0];
      },
      statusOf: (each) =>
        each.status === 'fulfilled' ? 200 : asCount(asObject(asObject(each.reason).$metadata).httpStatusCode),
    });
    if (answer.status === 'rejected') throw answer.reason;
    return answer.value;
  };
}
