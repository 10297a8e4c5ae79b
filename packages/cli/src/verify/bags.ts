import { checkBag, gapsBetween, periodOf, type BagCheck, type Period } from '@thinkspan/evidence/verify';
import { counted } from '@thinkspan/helpers';
import { say } from '../terminal.js';

type Checked = BagCheck & { path: string; period?: Period };

const toIso = (time: number) => new Date(time).toISOString().replace('.000Z', 'Z');
const inWords = ({ since, until, part }: Period) =>
  `${toIso(since)} to ${toIso(until)}${part === undefined ? '' : `, for only ${part}`}`;
const passes = ({ signer, failures }: BagCheck) => signer !== undefined && failures.length === 0;

/** Says what each bag is and covers, and where the bags leave a gap. */
export async function verifyBags(paths: string[], signers: string | undefined) {
  const bags: Checked[] = [];
  for (const path of paths) {
    const check = await checkBag(path, signers);
    bags.push({ ...check, path, period: check.isIntact ? periodOf(path, check.info) : undefined });
  }
  bags.sort((left, right) => (left.period?.since ?? 0) - (right.period?.since ?? 0));
  bags.forEach(bags.length === 1 ? describeBag : listBag);
  const gaps = gapsBetween(
    bags.flatMap((bag) => (bag.period && (!signers || passes(bag)) ? [bag.period] : [])),
  );
  for (const gap of gaps) say(`Gap: no bag covers ${inWords(gap)}.`);
  if (bags.length > 1 && gaps.length === 0 && bags.every(passes)) say('There is no gap between the bags.');
  return { passed: bags.every(passes), intact: bags.filter(({ isIntact }) => isIntact), gaps: gaps.length };
}

function describeBag({ signer, failures, isIntact, files, info, period }: Checked): void {
  if (signer !== undefined) say(`The manifests are signed by ${signer}.`);
  failures.forEach(say);
  if (!isIntact) return;
  say(`The bag's ${counted(files, 'file')} match its manifests.`);
  const at = info.get('Thinkspan-Sealed-At');
  if (at !== undefined) say(`It was sealed at ${at}, by the signer's clock.`);
  // A bag of a part of the record verifies as well as one of the whole, so a reader has to be told.
  if (period) say(`It covers ${inWords(period)}.`);
}

function listBag(bag: Checked): void {
  const { path, period, signer = '', failures } = bag;
  const verdict = passes(bag) ? `signed by ${signer.replace(/ with \S+ key \S+$/, '')}` : 'FAILED';
  say(`${path}: ${period ? `${inWords(period)}, ` : ''}${verdict}.`);
  for (const failure of failures) say(`  ${failure}`);
}
