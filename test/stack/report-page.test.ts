import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CAUSES } from '@thinkspan/core';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { scratch, writeFiles } from '../support/files.js';
import { eventually, thinkspan } from '../support/processes.js';
import { HOSTILE, hostileTranscript, LONG_AGO, Transcript, upgradeStory } from '../support/transcripts.js';

const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();

/** Opens the report of these transcripts. The test fails on any request, dialog or error. */
async function openReport(files, ...flags) {
  const out = join(scratch(), 'report.html');
  expect(
    await thinkspan(['audit', writeFiles(scratch(), files), '--format', 'html', '--out', out, ...flags]),
  ).toMatchObject({ code: 0 });
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  const unwanted = [];
  page.on('request', (request) => request.isNavigationRequest() || unwanted.push(request.url()));
  for (const event of ['dialog', 'pageerror', 'console'])
    page.on(event, (what) => unwanted.push(`${event} ${what.text?.() ?? what}`));
  onTestFinished(async () => {
    await browser.close();
    expect(unwanted).toEqual([]);
  });
  await page.goto(pathToFileURL(out).href);
  return page;
}

/** Each step of the newest session, as it reads without colour, indented as on the page. */
const steps = (page) =>
  page
    .locator('.session')
    .first()
    .locator('.step > summary')
    .evaluateAll((rows) =>
      rows.map(
        (row) =>
          '  '.repeat(parseInt(row.firstChild.style.paddingLeft)) +
          row.innerText.replace(/\s+/g, ' ').replace('claude-', '').trim(),
      ),
    );

test('the page has the findings, a chart, and timelines with subagents nested', async () => {
  const page = await openReport(upgradeStory().files);
  expect(await page.locator('h1').innerText()).toContain('coverage is 40%');
  expect(await page.locator('main').innerText()).toContain('What this record can and cannot prove');
  expect(await page.locator('svg g title').allTextContents()).toEqual([
    '2026-03-01 10:00: 100% of 2 turns',
    '2026-03-02 10:00: 0% of 3 turns',
  ]);
  await eventually(async () => (await steps(page)).slice(6)).toEqual([
    'Turn opus-5-6 none',
    'Tool Agent none',
    '  Subagent helper',
    '    Turn haiku-5 encrypted',
    '    Tool Bash encrypted',
    '    Turn haiku-5 none',
  ]);
});

test('the filter and the details work by keyboard', async () => {
  const page = await openReport(upgradeStory().files);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // Past the chart's table, to the filter.
  await press('Tab', 'Tab', 'Space');
  expect(await page.getByRole('status').innerText()).toContain('1 of 2 sessions');
  await eventually(async () => (await steps(page)).slice(4)).toEqual([
    'Tool Agent none',
    '  Subagent helper',
    '    Turn haiku-5 encrypted',
    '    Tool Bash encrypted',
  ]);

  await press('Tab', 'Tab', 'Tab', 'Enter');
  const facts = await page.locator('.facts').innerText();
  expect(facts).toContain(CAUSES.unrecorded.remedy);
  expect(facts).toMatch(/reasoning 40.*Response id\smsg_\w+\sSignature digests\s[0-9a-f]{64}/s);
});

test('hostile names and content show as text, and a summary is labelled as one', async () => {
  const page = await openReport({ 'session.jsonl': hostileTranscript().text }, '--content');
  await eventually(() => page.locator('.step').count()).toBe(3);
  for (const step of await page.locator('.step > summary').all()) await step.click();
  await eventually(() => page.locator('.facts').count()).toBe(3);
  const markup = HOSTILE.slice(0, HOSTILE.indexOf('\u001b'));
  expect(await page.locator('.facts').last().innerText()).toContain(
    `Summary, written by another model\n${markup}\\u001b`,
  );
  expect(await page.locator('td', { hasText: markup }).count()).toBe(3);
  expect(await page.locator('img').count()).toBe(0);
});

test.each([
  ['light', 'screen', 255],
  ['dark', 'screen', 20],
  ['dark', 'print', 255],
])('in a %s scheme on %s, all text has a contrast of 4.5 or more', async (colorScheme, media, red) => {
  const page = await openReport(upgradeStory().files);
  await page.emulateMedia({ colorScheme, media });
  const [background, ...colours] = await page.evaluate(() => [
    getComputedStyle(document.body).backgroundColor,
    ...new Set([...document.querySelectorAll('main *')].map((node) => getComputedStyle(node).color)),
  ]);
  const luminance = (colour) =>
    colour
      .match(/\d+/g)
      .slice(0, 3)
      .reduce(
        (sum, value, index) => sum + [0.2126, 0.7152, 0.0722][index] * ((value / 255 + 0.055) / 1.055) ** 2.4,
        0.05,
      );
  expect(background).toMatch(`rgb(${red},`);
  expect(
    colours.filter((colour) => Math.abs(Math.log(luminance(colour) / luminance(background))) < Math.log(4.5)),
  ).toEqual([]);
});

test('at 100,000 turns the page stays small, and pages through sessions and steps', async () => {
  const files = {};
  for (let index = 0; index < 100; index++) {
    const session = new Transcript({ start: LONG_AGO + index * 86_400_000 });
    for (let count = 0; count < 500; count++) session.exchange({ summary: index < 70 ? 'Hm.' : '' });
    files[`${session.id}.jsonl`] = session.text;
  }
  const page = await openReport(files);
  expect(await page.locator('main').innerText()).toContain('100,000 turns');
  await page.getByRole('button', { name: 'Show more (50 left)' }).click();
  await page.locator('.session > summary').last().click();
  await page.getByRole('button', { name: 'Show more (1,300 left)' }).click();
  expect([await page.locator('.session').count(), await page.locator('.step').count()]).toEqual([100, 400]);
  expect(await page.locator('*').count()).toBeLessThan(6000);
  await page.getByLabel('Only missing reasoning').check();
  expect(await page.locator('.session').count()).toBe(30);
});
