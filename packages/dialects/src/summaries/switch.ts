import { isSummariesMode, textKindOf, type Settings } from '@thinkspan/core';
import { asObject, attempt, isObject, parseBoundedJson, type JsonObject } from '@thinkspan/helpers';
import type { Dialect, RequestFacts } from '../dialect.js';
import { isSurelyForModel } from '../table.js';
import { maySummarize, type SummaryField, type SummaryPlan } from './plan.js';

/** A request as a tap holds it. */
export interface HeldRequest {
  dialect: Dialect;
  url: URL;
  /** Takes a name in lower case. */
  header(name: string): string | null | undefined;
  /** As `bodyText` gives it. */
  text: string | undefined;
  /** Nothing but a model's API is at that address. */
  isToModel?: boolean;
}

/** How a tap sends a request with a body of the switch's choosing. */
export interface Transport<Answer> {
  /** The function or client that the tap sits on, if another tap can come after it. */
  layer?: object;
  send(text: string): Promise<Answer>;
  statusOf(answer: Answer): number | undefined;
  discard?(answer: Answer): void;
}

/** Whether the request whose answer the app gets was changed. That is known only after its call has started. */
export interface Asking {
  asked: boolean;
}

export type SendAsking = <Answer>(asking: Asking, transport: Transport<Answer>) => Promise<Answer>;

interface Change {
  original: string;
  field: SummaryField;
  /** The model and host, as messages name them. */
  target: string;
}

const CHECKSUMS = ['x-amz-content-sha256', 'content-digest', 'repr-digest', 'digest', 'content-md5'];
const SIGNED =
  'the body is signed. Ask in the request itself, or pass an AWS BedrockRuntimeClient to instrument(), which asks before it signs.';
const COMPRESSED = 'the body is compressed. Turn that off in the client, or ask in the request itself.';
const UNREAD =
  'the body is a stream, over 32 MiB, or not the JSON that was expected. Ask in the request itself.';

const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A body's text, if encoding that gives the very same bytes again. */
export function bodyText(body: unknown): string | undefined {
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body))
    return attempt(() => strictUtf8.decode(body as Uint8Array));
  return typeof body === 'string' ? body : undefined;
}

/** `THINKSPAN_SUMMARIES`, for every tap. It sends and prints only through what it is given. */
export class SummarySwitch {
  readonly #settings: () => Settings;
  readonly #warnOnce: (topic: string, message: string) => void;
  readonly #refusing = new Set<string>();
  /** The bodies that are on their way, by which a tap further in knows that the asking is done. */
  readonly #sending = new Set<{ text: string; isChanged: boolean; layer: object }>();

  constructor(settings: () => Settings, warnOnce: (topic: string, message: string) => void) {
    this.#settings = settings;
    this.#warnOnce = warnOnce;
  }

  get isOn(): boolean {
    const { summaries } = this.#settings();
    if (summaries === undefined || isSummariesMode(summaries)) return summaries !== undefined;
    this.#warnOnce(
      'summaries',
      `THINKSPAN_SUMMARIES and the summaries option take ask, always or off, not ${JSON.stringify(summaries)}. No summaries are asked for.`,
    );
    return false;
  }

  /** What a tap further out has made of this body, if one is sending it. */
  sentFromOutside(text: string | undefined, layer: object): { isChanged: boolean } | undefined {
    return [...this.#sending].find((sending) => sending.layer !== layer && sending.text === text);
  }

  /** Returns `undefined` for a request that is to go as it is. */
  prepare(request: HeldRequest): SendAsking | undefined {
    const change = this.#changeFor(request);
    return change && ((asking, transport) => this.#send(change, asking, transport));
  }

  #changeFor(request: HeldRequest): Change | undefined {
    const { dialect, url, text } = request;
    const { summaries, fullModels } = this.#settings();
    const isCompressed = !/^(identity)?$/i.test(request.header('content-encoding') ?? '');
    const parsed = isCompressed ? undefined : parseBoundedJson(text ?? '');
    const body = asObject(parsed);
    if (isObject(parsed) && !dialect.isRequest(body, url.pathname)) return undefined;
    const facts = dialect.readRequest(body, url.pathname);
    if (textKindOf(facts.model, fullModels) === 'full') return undefined;

    const plan = isObject(parsed)
      ? planOf(dialect, body, facts)
      : { obstacle: isCompressed ? COMPRESSED : UNREAD };
    if (!plan) return undefined;
    if ('obstacle' in plan) {
      if (request.isToModel === true || isSurelyForModel(dialect, url, facts))
        this.#cannotAsk(dialect.title, plan.obstacle);
      return undefined;
    }
    const target = `${JSON.stringify(facts.model ?? dialect.title)} at ${url.host}`;
    if (plan.overrides && summaries !== 'always') return undefined;
    if (this.#refusing.has(target) && !plan.followsEarlier) return undefined;
    if (!isSigned(request)) return { original: text ?? '', field: plan, target };
    this.#cannotAsk(dialect.title, SIGNED);
    return undefined;
  }

  async #send<Answer>(change: Change, asking: Asking, transport: Transport<Answer>): Promise<Answer> {
    const { original, field, target } = change;
    // Loaded here, so that the parser costs nothing while the switch is off.
    const changed = await import('./set-field.js')
      .then(({ setField }) => setField(original, field.path, field.value))
      .catch(this.#cannotAsk.bind(this, target, UNREAD));
    if (changed === undefined) return this.#sendOnce(original, false, transport);

    asking.asked = true;
    const first = await this.#sendOnce(changed, true, transport);
    if (transport.statusOf(first) !== 400) return first;
    transport.discard?.(first);
    asking.asked = false;
    const second = await this.#sendOnce(original, false, transport);
    const status = transport.statusOf(second) ?? 0;
    if (status >= 200 && status < 300) this.#refused(change);
    return second;
  }

  async #sendOnce<Answer>(text: string, isChanged: boolean, transport: Transport<Answer>): Promise<Answer> {
    const { layer } = transport;
    if (!layer) return transport.send(text);
    const sending = { text, isChanged, layer };
    this.#sending.add(sending);
    try {
      return await transport.send(text);
    } finally {
      this.#sending.delete(sending);
    }
  }

  #refused({ field, target }: Change): void {
    if (field.followsEarlier) {
      this.#cannotAsk(target, 'a thread that began without one cannot change. Start a new thread.');
      return;
    }
    this.#refusing.add(target);
    this.#warnOnce(
      target,
      `${target} answered 400 to a request with ${field.path.join('.')}, and took it without, so it is no longer asked for summaries. ${field.ifRefused ?? 'Check that the model, and any gateway before it, takes that field.'}`,
    );
  }

  #cannotAsk(whom: string, obstacle: string): undefined {
    this.#warnOnce(obstacle, `cannot ask ${whom} for a summary: ${obstacle}`);
    return undefined;
  }
}

function planOf(dialect: Dialect, body: JsonObject, { model }: RequestFacts): SummaryPlan {
  if (dialect.askForSummary) return dialect.askForSummary(body, model);
  return maySummarize(model)
    ? { obstacle: 'the format has no field that is safe to add. See what thinkspan audit advises.' }
    : undefined;
}

function isSigned(request: HeldRequest): boolean {
  return (
    (request.header('authorization') ?? '').startsWith('AWS4-') ||
    request.url.searchParams.has('X-Amz-Signature') ||
    CHECKSUMS.some((name) => request.header(name))
  );
}
