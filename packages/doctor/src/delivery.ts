import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import {
  maySendTo,
  publicUrl,
  readBacklog,
  readDestination,
  Sender,
  thinkspanHome,
  type Destination,
} from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import type { Check, Result, Status } from './check.js';

/** Sends a request with no spans in it, which stores nothing but tests the address and the credentials. */
export async function probe(
  subject: string,
  destination: Destination,
  env: Environment,
  ifSilent: Status,
): Promise<Result> {
  const named = `${subject}, ${publicUrl(destination)},`;
  if (!maySendTo(destination, readDestination(env))) {
    return {
      status: 'note',
      finding: `${named} was not tried, because this shell's OTLP headers are for another one.`,
    };
  }
  const result = await new Sender(destination).send([]);
  const reason = result.retry?.reason ?? (result.retry ? undefined : result.refusals[0]?.reason);
  if (reason === undefined) return { status: 'ok', finding: `${named} answers.` };
  return {
    status: ifSilent,
    finding: `${named} does not take spans: ${reason}.`,
    advice: 'Start the backend, or correct OTEL_EXPORTER_OTLP_ENDPOINT and its headers.',
  };
}

export const checkEndpoint: Check = async (env) => {
  if (env.OTEL_TRACES_EXPORTER?.trim() === 'none')
    return [{ status: 'ok', finding: 'OTEL_TRACES_EXPORTER is none, so spans go only to the journal.' }];
  const isChosen = Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT);
  return [
    await probe(
      isChosen ? 'The endpoint' : 'The default endpoint',
      readDestination(env),
      env,
      isChosen ? 'fail' : 'note',
    ),
  ];
};

export const checkJournal: Check = (env) => {
  const { root, queues, local, refused, lost } = readBacklog(thinkspanHome(env));
  const results: (Result | false)[] = [
    ...queues.map(
      ({ spans, stored }): Result | false =>
        spans > 0 && {
          status: 'fail',
          finding: `The journal has ${counted(spans, 'undelivered span')} for ${stored?.url ?? 'an unknown endpoint'}.`,
          advice: 'Run: thinkspan flush',
        },
    ),
    refused > 0 && {
      status: 'fail',
      finding: `A backend refused ${counted(refused, 'span')}.`,
      advice: `Fix the cause, run thinkspan export on ${join(root, 'refused')}, and delete that folder.`,
    },
    lost > 0 && {
      status: 'note',
      finding: `The journal's cap has cost ${counted(lost, 'undelivered span')}.`,
      advice: 'Raise THINKSPAN_JOURNAL_MAX_MB.',
    },
    local > 0 && {
      status: 'note',
      finding: `The journal has ${counted(local, 'span')} with no destination.`,
      advice: 'To send them: thinkspan export --journal',
    },
  ];
  const found = results.filter((result) => result !== false);
  return found.length > 0 ? found : [{ status: 'ok', finding: 'No spans wait in the journal.' }];
};
