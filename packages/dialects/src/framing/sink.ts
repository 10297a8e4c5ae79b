/** Takes the JSON values of one response. A value is `undefined` where the bytes are not JSON. */
export interface BodySink {
  readonly isReading: boolean;
  body(body: unknown): void;
  event(event: unknown): void;
  streamEnded(): void;
  unreadable(): void;
  stopped(why: 'request_failed', errorType?: string): void;
}
