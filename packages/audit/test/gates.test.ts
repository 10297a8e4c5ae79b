import { expect, test } from 'vitest';
import { text, thinking } from '../../../examples/scripted-api.js';
import { zstdFrame } from '../../../test/support/codex-log.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { traceRequest, turn } from '../../../test/support/otlp.js';
import { thinkspan } from '../../../test/support/processes.js';
import { Transcript } from '../../../test/support/transcripts.js';

const logOf = (thought) => new Transcript().prompt().turn([thinking(thought), text('Done.')]).text;
const [good, failing] = [logOf('Why.'), logOf('')];
const download = JSON.stringify({ result: traceRequest([turn('encrypted', 'model_default', 5)]) });
const utf16 = (content) => Buffer.from(`\uFEFF${content}`, 'utf16le');
const audit = (files, ...flags) =>
  thinkspan(['audit', writeFiles(scratch(), { 'good.jsonl': good, ...files }), ...flags]);

test.each([
  ['a log in UTF-16', 'bad.jsonl', utf16(failing)],
  ['spans in UTF-16', 'bad.json', utf16(download)],
  ['a cut download', 'bad.json', download.slice(0, -20)],
  ['a cut download with a line feed', 'bad.json', `${download.slice(0, -20)}\n`],
  ['a download with a broken id', 'bad.json', `${download.replace(/"spanId":"\w/, '"spanId":"?')}\n`],
  ["a server's error", 'bad.json', '{"error":{"message":"timeout"}}'],
  ["a proxy's error page", 'bad.json', '<html>502 Bad Gateway</html>\n'],
  ['a download that ends in an error', 'bad.json', `${download}\n{"error":{"message":"timeout"}}`],
  ['a cut download, compressed', 'bad.json.zst', zstdFrame(`${download.slice(0, -20)}\n`)],
  ['a cut log', 'bad.jsonl', failing.slice(0, -20)],
  ['a log cut in its first line', 'bad.jsonl', failing.slice(0, 20)],
])('a gate fails on %s, whatever its limit', async (_what, name, content) => {
  const { code, stderr } = await audit({ [name]: content }, '--max-missing', '100');
  expect(stderr).toMatch(/The gate failed: \S+bad\.json\S* could not be read to the end/);
  expect(code).toBe(1);
});

test.each([
  ['--max-missing', '50', 0],
  ['--max-missing', '49', 1],
  ['--max-unexplained', '99', 1],
])('with a broken line, %s %s exits with %i', async (flag, limit, code) => {
  expect(await audit({ 'good.jsonl': `broken\n${good}` }, flag, limit)).toMatchObject({
    code,
    stderr: expect.stringContaining('That counts 1 broken line as'),
  });
});

test('JSON of another kind does not fail a gate', async () => {
  expect(await audit({ 'package.json': '{\n  "name": "app"\n}\n' }, '--max-missing', '0')).toMatchObject({
    code: 0,
  });
});

test.each([
  ['spans.jsonl', download],
  ['spans.json', JSON.stringify(JSON.parse(download), null, 2)],
])('%s counts the same when it is compressed with zstd', async (name, content) => {
  const [plain, packed] = await Promise.all([
    audit({ [name]: content }, '--max-missing', '49'),
    audit({ [`${name}.zst`]: zstdFrame(content) }, '--max-missing', '49'),
  ]);
  expect(plain.stderr).toContain('missing in 50%');
  expect(packed.stderr).toBe(plain.stderr);
});
