import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asString, parseJson } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { journalRoot } from '../home.js';
import { destinationId, type Destination } from '../otlp/destination.js';
import {
  countSpans,
  DESTINATION_FILE,
  listSegments,
  LOCAL_FOLDER,
  LOSS_LOG,
  REFUSED_FOLDER,
} from './segments.js';

/** The spans that wait for one destination. */
export interface Queue {
  id: string;
  folder: string;
  spans: number;
  /** The destination as stored, without any credentials. */
  stored: Destination | undefined;
  needsCredentials: boolean;
}

export interface Backlog {
  root: string;
  queues: Queue[];
  /** Spans that were never meant for a destination. */
  local: number;
  refused: number;
  /** Spans that were deleted undelivered, to keep the cap. */
  lost: number;
}

/** What the journal holds that no backend has. It changes nothing. */
export function readBacklog(home: string): Backlog {
  const root = journalRoot(home);
  const spansIn = (name: string) =>
    listSegments(join(root, name)).reduce((sum, { path }) => sum + countSpans(path), 0);
  const queues = listNames(root)
    .filter((name) => /^[0-9a-f]{16}$/.test(name))
    .map((id) => {
      const folder = join(root, id);
      const stored = readStoredDestination(folder);
      return {
        id,
        folder,
        spans: spansIn(id),
        stored,
        needsCredentials: !stored || destinationId(stored) !== id,
      };
    });
  const losses = readIfPresent(root, LOSS_LOG).split('\n');
  const lost = losses.reduce((sum, line) => sum + (Number(line.split(' ')[1]) || 0), 0);
  return { root, queues, local: spansIn(LOCAL_FOLDER), refused: spansIn(REFUSED_FOLDER), lost };
}

function readStoredDestination(folder: string): Destination | undefined {
  const stored = asObject(parseJson(readIfPresent(folder, DESTINATION_FILE)));
  const url = asString(stored.url);
  if (url === undefined) return undefined;
  return { url, protocol: stored.protocol === 'http/protobuf' ? stored.protocol : 'http/json', headers: {} };
}

function readIfPresent(folder: string, name: string): string {
  return listNames(folder).includes(name) ? readFileSync(join(folder, name), 'utf8') : '';
}
