import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentsOf } from '@thinkspan/agents';
import { ROOT } from '../../../test/support/files.js';

const sources = ['src', ...readdirSync(join(ROOT, 'packages')).map((name) => `packages/${name}/src`)].flatMap(
  (folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => /\.[cm]?ts$/.test(name))
      .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
);
const MAY_NAME = ['packages/agents/src/table.ts', 'packages/agents/src/default-agent.ts'];
/** These files speak of models or providers, some of which are named as an agent is. */
const OF_MODELS =
  /^packages\/(core\/src\/model-|dialects\/src\/.*\/ask\.ts|agents\/src\/engine\/providers\.ts)/;

test.each(agentsOf('all'))('no source outside its folder names $title', ({ name, title }) => {
  const spellings = [name, title].map((each) => each.replace(/[- ]/g, '[-_ ]?')).join('|');
  // A short name, such as pi, is also a part of other words.
  const naming = new RegExp(name.length > 3 ? spellings : `\\b(${spellings})\\b`, 'i');
  const places = sources.filter((path) => {
    const text = readFileSync(join(ROOT, path), 'utf8').replaceAll('thinkspan/claude-code', '');
    return naming.test(text) && !(OF_MODELS.test(path) && !/\W/.test(name));
  });
  const [own, others] = [true, false].map((isOwn) =>
    places.filter((path) => path.startsWith(`packages/agents/src/${name}/`) === isOwn),
  );
  expect(own).not.toEqual([]);
  expect(others.filter((path) => !MAY_NAME.includes(path))).toEqual([]);
});
