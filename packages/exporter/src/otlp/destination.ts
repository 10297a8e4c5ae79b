import { hash } from 'node:crypto';

export type Protocol = 'http/json' | 'http/protobuf';

/** Where spans go. Its headers, and the user and query of its URL, can be credentials. */
export interface Destination {
  /** The whole URL, with its `/v1/traces`. */
  url: string;
  protocol: Protocol;
  headers: Record<string, string>;
}

/** Headers count, because on a shared backend they choose the tenant that receives the spans. */
export function destinationId({ url, headers }: Destination): string {
  const pairs = Object.entries(headers).map(([name, value]) => `${name.toLowerCase()}:${value}`);
  return hash('sha256', JSON.stringify([url, pairs.sort()])).slice(0, 16);
}

/** The URL with nothing secret in it, to show or to store. */
export function publicUrl({ url }: Pick<Destination, 'url'>): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

/** Each word of a destination that can be a credential. Short ones, such as `Bearer`, are not. */
export function secretsOf({ url, headers }: Destination): string[] {
  const { password, searchParams } = new URL(url);
  const words = [password, ...searchParams.values(), ...Object.values(headers)].flatMap((value) =>
    value.split(' '),
  );
  return words.filter((word) => word.length > 3 && !/^(bearer|basic)$/i.test(word));
}
