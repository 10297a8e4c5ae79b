import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { hasText, UsageError } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import { BAG, digestOf } from '../bag.js';
import { checkSignature } from './signature.js';

/** Enough for some 400,000 files. */
const MAX_TAG_FILE_BYTES = 64 * 1024 * 1024;
const ENTRY = /^([0-9a-f]{64})[ \t]+(.+?)\r?$/;

export interface BagCheck {
  signer?: string;
  files: number;
  /** Whether the files are those of the manifests, whoever signed them. */
  isIntact: boolean;
  failures: string[];
  /** The fields of `bag-info.txt`. */
  info: Map<string, string>;
}

/** Any of a bag's own files marks it, so that removing one cannot make it something else. */
function isBag(path: string): boolean {
  return (
    statSync(path, { throwIfNoEntry: false })?.isDirectory() === true &&
    [BAG.declaration, BAG.manifest, BAG.tagManifest, BAG.signature].some((name) =>
      lstatSync(join(path, name), { throwIfNoEntry: false }),
    )
  );
}

/** The bag at a path, or those at any depth below it. What a killed `seal` left is none. */
export function findBags(path: string): string[] {
  if (isBag(path)) return [path];
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const inner = join(path, entry.name);
    if (/^\..*\.partial-/.test(entry.name)) return [];
    return entry.isDirectory() || isBag(inner) ? findBags(inner) : [];
  });
}

/** Only what a walk of the bag has found is ever opened. A manifest's names are looked up in that. */
export async function checkBag(folder: string, signers: string | undefined): Promise<BagCheck> {
  const found = new Map(walk(folder));
  const readTagFile = (name: string) => {
    if (found.get(name) !== 'file') return undefined;
    if (statSync(join(folder, name)).size > MAX_TAG_FILE_BYTES)
      throw new UsageError(`Cannot read ${join(folder, name)}: it is larger than the limit of 64 MiB.`);
    return readFileSync(join(folder, name));
  };
  const [tagManifest, manifest, signature] = [BAG.tagManifest, BAG.manifest, BAG.signature].map(readTagFile);

  const failures = new Set<string>();
  const listed = new Set<string>([BAG.tagManifest, BAG.signature]);
  for (const [manifestName, bytes] of [
    [BAG.tagManifest, tagManifest],
    [BAG.manifest, manifest],
  ] as const) {
    if (!bytes) failures.add(`Missing: ${manifestName}`);
    for (const line of bytes?.toString().split('\n').filter(hasText) ?? []) {
      const [, digest, name] = ENTRY.exec(line) ?? [];
      if (name === undefined) {
        failures.add(`Changed: ${manifestName}`);
        continue;
      }
      listed.add(name);
      if (posix.isAbsolute(name) || name.split('/').includes('..'))
        failures.add(`Outside the bag, and not read: ${name}`);
      else if (!found.has(name)) failures.add(`Missing: ${name}`);
      else if (found.get(name) !== 'file') failures.add(`Changed: ${name} is no longer a plain file`);
      else if ((await digestOf(join(folder, name))) !== digest) failures.add(`Changed: ${name}`);
    }
  }
  for (const [name, kind] of found) {
    const isEmptied = kind === 'empty folder' && [...listed].some((each) => each.startsWith(`${name}/`));
    if (!listed.has(name) && !isEmptied) failures.add(`Added: ${name}`);
  }
  for (const name of [BAG.declaration, BAG.spans, BAG.sources])
    if (!found.has(name)) failures.add(`Missing: ${name}`);

  const fields =
    readTagFile(BAG.info)
      ?.toString()
      .matchAll(/^([\w-]+): (.*)$/gm) ?? [];
  const info = new Map([...fields].map(([, label = '', value = '']) => [label, value]));
  const check = { info, files: found.size, isIntact: failures.size === 0, failures: [...failures] };
  const unsigned = (failure: string) => ({ ...check, failures: [failure, ...failures] });
  if (!signature) return unsigned(`The bag is not signed: ${BAG.signature} is missing.`);
  if (signers === undefined)
    return unsigned('The signature was not checked. Name who may sign with --signers.');
  if (!tagManifest) return check;
  const signed = await checkSignature(tagManifest, signature, signers);
  return 'signer' in signed ? { ...check, ...signed } : unsigned(signed.failure);
}

/** Follows no link. */
function* walk(root: string, inner = ''): Generator<[string, 'file' | 'empty folder' | 'other']> {
  let entries;
  try {
    entries = readdirSync(join(root, inner), { withFileTypes: true });
  } catch (error) {
    // A name that is not UTF-8 cannot be opened as it was listed.
    if (errorCode(error) !== 'ENOENT') throw error;
    yield [inner, 'other'];
    return;
  }
  if (entries.length === 0) yield [inner, 'empty folder'];
  for (const entry of entries) {
    const name = posix.join(inner, entry.name);
    if (entry.isDirectory()) yield* walk(root, name);
    else yield [name, entry.isFile() ? 'file' : 'other'];
  }
}
