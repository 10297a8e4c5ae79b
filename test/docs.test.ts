import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { ATTR, CAUSES, MODEL_FAMILIES, VISIBILITIES } from '@thinkspan/core';
import { Marked, marked } from 'marked';
import { getHeadingList, gfmHeadingId } from 'marked-gfm-heading-id';
import { expect, test } from 'vitest';
import { agentScript } from '../examples/agent-script.js';
import * as promql from '../packages/stack/src/promql.js';
import manifest from '../package.json';
import { runApp } from './support/apps.js';
import { ROOT, scratch, writeFiles } from './support/files.js';
import { CLI, createApp, run, thinkspan } from './support/processes.js';
import { ofOperation, startReceiver } from './support/servers.js';
import { Transcript } from './support/transcripts.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));
const PAGES = ['README.md', ...filesIn('docs', /\.md$/)];

const tokens = (page, type) => marked.lexer(read(page)).filter((token) => token.type === type);
const snippets = (page, language) =>
  tokens(page, 'code')
    .filter(({ lang }) => lang === language)
    .map(({ text }) => text);
/** The rows of a page's tables whose first heading is `heading`, without code marks. */
const rows = (page, heading) =>
  tokens(page, 'table')
    .filter(({ header }) => header[0].text === heading)
    .flatMap((table) => table.rows.map((row) => row.map(({ text }) => text.replaceAll('`', ''))));

test('the tables of visibilities and causes say what the code says', () => {
  expect(rows('docs/visibility.md', 'Visibility')).toEqual(
    Object.entries(VISIBILITIES).map(([name, { holds, missing }]) => [name, holds, String(missing)]),
  );
  expect(rows('docs/visibility.md', 'Cause')).toEqual(
    Object.entries(CAUSES).map(([name, { visibility, when, remedy }]) => [name, visibility, when, remedy]),
  );
});

test('the table of model families says what the code says', () => {
  const written = rows('docs/visibility.md', 'Families').flatMap(([names, ...rest]) =>
    names.split('; ').map((name) => [name, ...rest]),
  );
  expect(written.sort()).toEqual(
    MODEL_FAMILIES.map(({ name, text = 'unknown', source }) => [name, text, source]).sort(),
  );
});

test('the tables of attributes and metrics have each name, and no other', () => {
  expect(
    rows('docs/attributes.md', 'Attribute')
      .map(([name]) => `thinkspan.${name}`)
      .sort(),
  ).toEqual(Object.values(ATTR).sort());
  const metrics = Object.values(promql).filter((value) => String(value).startsWith('thinkspan_'));
  expect(
    rows('docs/attributes.md', 'Metric')
      .map(([name]) => name)
      .sort(),
  ).toEqual(metrics.sort());
});

test('each setting and flag is in the manual', async () => {
  const sources = [...filesIn('packages', /src\/.*\.ts$/), ...filesIn('collector-config', /\.yaml$/)];
  const help = await Promise.all(
    ['audit', 'export', 'flush', 'seal', 'verify', 'run', 'proxy', 'stack', 'doctor'].map((command) =>
      thinkspan([command, '--help']),
    ),
  );
  const names = [
    ...sources
      .map(read)
      .join()
      .match(/THINKSPAN_\w+/g),
    ...help
      .map(({ stdout }) => stdout)
      .join()
      .match(/--[a-z-]+/g),
  ];
  const manual = PAGES.map(read).join();
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});

/** The page's links and images that lead to a file, each with that file's path from the root. */
function localLinks(page) {
  const hrefs = [];
  marked.walkTokens(marked.lexer(read(page)), ({ href }) => void (href && hrefs.push(href)));
  return hrefs
    .filter((href) => !/^(https?|mailto):/.test(href))
    .map((href) => {
      const [path, anchor] = href.split('#');
      return { href, anchor, file: path ? posix.join(posix.dirname(page.replaceAll(sep, '/')), path) : page };
    });
}

function anchors(page) {
  new Marked(gfmHeadingId()).parse(read(page));
  return getHeadingList().map(({ id }) => id);
}

test('each link leads to a file that the package has', () => {
  // npm always packs these three. `npm pack` is not asked, because before npm 11 it builds dist/ again under other tests.
  const packed = ['README.md', 'LICENSE', 'package.json', ...manifest.files];
  const isPacked = (file) =>
    existsSync(join(ROOT, file)) && packed.some((entry) => `${file}/`.startsWith(`${entry}/`));
  const links = PAGES.flatMap((page) => localLinks(page).map((link) => ({ page, ...link })));
  expect(links).not.toEqual([]);
  expect(links.filter(({ file }) => !isPacked(file))).toEqual([]);
});

test.each(PAGES)('the headings and npm scripts that %s names exist', (page) => {
  expect(localLinks(page).filter(({ file, anchor }) => anchor && !anchors(file).includes(anchor))).toEqual(
    [],
  );
  expect((read(page).match(/(?<=npm run )[\w:-]+/g) ?? []).filter((name) => !manifest.scripts[name])).toEqual(
    [],
  );
});

test.each(
  ['README.md', 'docs/instrumentation.md'].flatMap((page) =>
    snippets(page, 'js').map((code, index) => [page, index, code]),
  ),
)('in %s, snippet %i runs', async (_page, _index, code) => {
  const result = await runApp(createApp({ 'app.mjs': code }), ['app.mjs'], { script: agentScript });
  expect(result).toMatchObject({ code: 0, stderr: '' });
  // A snippet that makes a call must give it a marked span.
  const marks = ofOperation(result.spans, 'chat').map(({ attributes }) => attributes['thinkspan.source']);
  expect(marks).toEqual(code.includes('messages.create') ? ['anthropic-sdk'] : []);
});

test.each([
  ['a span', "trace.getTracer('app').startSpan('work').end();", 1],
  ['no span', '', 0],
])('the serverless flush delivers %s before the function is stopped', async (_what, work, count) => {
  const [flush] = snippets('docs/journal.md', 'js');
  const code = `import 'thinkspan/register'; import { trace } from '@opentelemetry/api'; ${work} ${flush} process.kill(process.pid, 'SIGKILL');`;
  const result = await runApp(createApp({ 'app.mjs': code }), ['app.mjs']);
  expect(result).toMatchObject({ signal: 'SIGKILL', stderr: '' });
  expect(result.spans).toHaveLength(count);
});

test("the README's thinkspan commands run", async () => {
  const commands = snippets('README.md', 'sh')
    .join('\n')
    .match(/^npx thinkspan .*/gm);
  const config = writeFiles(scratch(), {
    'projects/shop/session.jsonl': new Transcript().exchange({ summary: 'Hm.' }).text,
  });
  const receiver = await startReceiver();
  const options = {
    cwd: scratch(),
    env: { CLAUDE_CONFIG_DIR: config, OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url },
  };
  for (const command of commands) {
    const result = await run(
      'sh',
      ['-c', command.replace('npx thinkspan', '"$0" "$1"'), process.execPath, CLI],
      options,
    );
    expect(result.code, command + result.stderr).toBe(0);
  }
  expect(receiver.spans).toHaveLength(4);
});
