import { isOff, type Environment } from '@thinkspan/core';
import {
  countPartlyTaken,
  exporterKind,
  namesEndpoint,
  publicUrl,
  readBacklog,
  readDestination,
  readHookBacklog,
  Sender,
  thinkspanHome,
  type Destination,
} from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { storedHooks } from '@thinkspan/hook';
import { fail, note, ok, type Check, type Result } from '@thinkspan/agents';
import { dependenciesOf } from './clients.js';

export async function probe(
  subject: string,
  destination: Destination,
  ifSilent: typeof fail,
  advice = 'Start the backend, or correct OTEL_EXPORTER_OTLP_ENDPOINT and its headers.',
  env?: Environment,
): Promise<Result> {
  const named = `${subject}, ${publicUrl(destination)},`;
  const reason = await new Sender(destination, { env }).probe();
  return reason === undefined
    ? ok(`${named} answers.`)
    : ifSilent(`${named} does not take spans: ${reason}.`, advice);
}

export const checkEndpoint: Check = async (env) => {
  if (exporterKind(env) === 'none')
    return [ok('OTEL_TRACES_EXPORTER is none, so spans go only to the journal.')];
  const [subject, ifSilent] = namesEndpoint(env) ? ['The endpoint', fail] : ['The default endpoint', note];
  return [await probe(subject, readDestination(env), ifSilent)];
};

/** A batch of which a backend took a part is not sent again by itself. */
export function checkPartlyTaken(home: string, destination: Destination): Result[] {
  const spans = countPartlyTaken(home, destination);
  const finding = `${publicUrl(destination)} took only some of ${counted(spans, 'exported span')}.`;
  return spans > 0 ? [fail(finding, 'Fix the cause, and run: thinkspan export')] : [];
}

/** It says nothing while the hooks' spans are all delivered. They can be stranded after a hook is removed, too. */
export const checkHookJournal: Check = (env) => {
  const home = thinkspanHome(env);
  const known = storedHooks(home).map(({ variables }) => readDestination(variables));
  return describeBacklog(readHookBacklog(home, readDestination({}), known));
};

function describeBacklog({ undelivered, local, lost }: ReturnType<typeof readBacklog>): Result[] {
  return [
    ...undelivered.map(({ finding, advice }) => fail(finding, advice)),
    lost.limits > 0 &&
      note(
        `The journal's limits have cost ${counted(lost.limits, 'undelivered span')}.`,
        'Raise THINKSPAN_JOURNAL_MAX_MB or THINKSPAN_JOURNAL_RETENTION_DAYS.',
      ),
    lost.damage > 0 &&
      note(
        `Damage to the journal, as from a power failure, has cost at least ${counted(lost.damage, 'undelivered span')}.`,
        "A coding agent's spans can be sent again from its log: thinkspan export PATH",
      ),
    local > 0 &&
      note(
        `The journal has ${counted(local, 'span')} with no destination.`,
        'To send them: thinkspan export --journal',
      ),
  ].filter((result) => result !== false);
}

export const checkJournal: Check = (env) =>
  describeBacklog(readBacklog(thinkspanHome(env), readDestination(env)));

const PROVIDER_PACKAGES =
  /^(@opentelemetry\/(sdk-(node|trace)|auto-instrumentations)|@vercel\/otel$|@langfuse\/otel$|genkit$)/;

/** Says so where this folder's app, or this shell, would not use the journal. */
export const checkJournalApplies: Check = (env, cwd) => {
  const provider = dependenciesOf(cwd)?.find((name) => PROVIDER_PACKAGES.test(name));
  return [
    provider !== undefined &&
      note(
        `This app depends on ${provider}, so it may have its own tracer provider.`,
        'Spans then go to that provider, which loses them in an outage unless it has JournalSpanProcessor.',
      ),
    isOff(env.THINKSPAN_JOURNAL) && note('THINKSPAN_JOURNAL is off, so an outage or a crash loses spans.'),
    exporterKind(env) === 'other' &&
      note('The journal does not apply, because it delivers only by OTLP over HTTP.'),
  ].filter((result) => result !== false);
};
