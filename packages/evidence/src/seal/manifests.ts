import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { SCOPE } from '@thinkspan/core';
import { printable } from '@thinkspan/helpers';
import { PRIVATE_FILE } from '@thinkspan/helpers/files';
import { BAG, digestOf, FORMAT } from '../bag.js';

/** Makes a bag of a folder that has its `data`. No name in there needs escaping. */
export async function writeManifests(folder: string, facts: Record<string, string>): Promise<void> {
  const write = (name: string, lines: string[]) => {
    writeFileSync(join(folder, name), lines.map((line) => `${line}\n`).join(''), PRIVATE_FILE);
  };
  const writeManifest = async (name: string, files: string[]) => {
    const lines = [];
    for (const file of files) lines.push(`${await digestOf(join(folder, file))}  ${file}`);
    write(name, lines);
  };
  const payload = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => name.replaceAll(sep, '/'))
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
  const bytes = payload.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  const now = new Date().toISOString();
  const info = {
    'Bagging-Date': now.slice(0, 10),
    'Bag-Software-Agent': `thinkspan ${SCOPE.version}`,
    'Payload-Oxum': `${String(bytes)}.${String(payload.length)}`,
    'Thinkspan-Format': FORMAT,
    'Thinkspan-Sealed-At': now,
    ...facts,
  };
  write(BAG.declaration, ['BagIt-Version: 1.0', 'Tag-File-Character-Encoding: UTF-8']);
  write(
    BAG.info,
    Object.entries(info).map(([label, value]) => `${label}: ${printable(value)}`),
  );
  await writeManifest(BAG.manifest, payload);
  await writeManifest(BAG.tagManifest, [BAG.declaration, BAG.info, BAG.manifest]);
}
