import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { scratch, writeFiles } from './files.js';
import { thinkspan } from './processes.js';

export const which = (program) => execFileSync('which', [program], { encoding: 'utf8' }).trim();

let browser;
afterAll(() => browser?.close());

/** The address of the report of these files. */
export async function writeReport(files, ...flags) {
  const out = join(scratch(), 'report.html');
  expect(
    await thinkspan(['audit', writeFiles(scratch(), files), '--format', 'html', '--out', out, ...flags]),
  ).toMatchObject({ code: 0 });
  return pathToFileURL(out).href;
}

/** Opens the report of these files. The test fails on any request, dialog or error. */
export async function openReport(files, ...flags) {
  const address = await writeReport(files, ...flags);
  browser ??= await chromium.launch({ executablePath: which('chromium') });
  const page = await browser.newPage();
  const unwanted = [];
  page.on('request', (request) => request.isNavigationRequest() || unwanted.push(request.url()));
  for (const event of ['dialog', 'pageerror', 'console'])
    page.on(event, (what) => unwanted.push(`${event} ${what.text?.() ?? what}`));
  onTestFinished(async () => {
    await page.close();
    expect(unwanted).toEqual([]);
  });
  await page.goto(address);
  return page;
}

/** Each step of the newest session, as it reads without colour, indented as on the page. */
export const steps = (page) =>
  page
    .locator('.session')
    .first()
    .locator('.step > summary')
    .evaluateAll((rows) =>
      rows.map(
        (row) =>
          '  '.repeat(parseInt(row.querySelector('.label').style.paddingLeft)) +
          [...row.querySelectorAll('.label, .effect, .mark')]
            .map((part) => part.innerText)
            .join(' ')
            .replace(/\s+/g, ' ')
            .replace('claude-', '')
            .trim(),
      ),
    );

export const status = (page) => page.getByRole('status').innerText();

/** What the open step shows, by its headings. */
export const facts = async (page) =>
  Object.fromEntries(
    await page
      .locator('.step[open] dt')
      .evaluateAll((terms) => terms.map((term) => [term.innerText, term.nextElementSibling.innerText])),
  );

export const isInView = (locator) =>
  locator.evaluate((node) => {
    const { top, bottom } = node.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });

/** The text of each printed page. */
export const printedPages = async (page) =>
  execFileSync('pdftotext', ['-layout', '-', '-'], { input: await page.pdf(), encoding: 'utf8' })
    .split('\f')
    .slice(0, -1)
    .map((text) => text.replace(/\s+/g, ' ').trim());
