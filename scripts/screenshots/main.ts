// Retakes the pictures in docs/images, from made-up logs in a temporary home.
// It needs Go, and `chromium` and `jaeger-all-in-one` on the PATH.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { cleanEnvironment } from '../../examples/clean-environment.js';
import { pictureInJaeger } from './jaeger.js';
import { madeUpLogs } from './made-up-logs.js';

const home = mkdtempSync(join(tmpdir(), 'thinkspan-screenshots-'));
const env = cleanEnvironment(home);
const image = (name: string) => ({ path: `docs/images/audit-${name}.png` });

const browser = await chromium.launch({
  executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  env,
});
try {
  const logs = join(home, '.claude/projects/made-up');
  mkdirSync(logs, { recursive: true });
  const files = madeUpLogs();
  for (const [name, log] of Object.entries(files)) writeFileSync(join(logs, name), log);
  const report = join(home, 'audit.html');
  const audit = ['dist/cli.mjs', 'audit', '--format', 'html', '--content', '--out', report];
  execFileSync(process.execPath, audit, { env });

  const page = await browser.newPage({ viewport: { width: 1136, height: 760 }, colorScheme: 'dark' });
  await page.goto(pathToFileURL(report).href);
  await page.screenshot(image('findings'));

  await page.emulateMedia({ colorScheme: 'light' });
  await page.locator('.actions a').first().click();
  await page.evaluate("document.querySelector('#count').scrollIntoView(); scrollBy(0, -12)");
  await page.screenshot(image('page'));

  const incident = join(logs, Object.keys(files).at(-1) ?? '');
  await page.setViewportSize({ width: 1560, height: 1000 });
  await pictureInJaeger(page, { log: incident, home, env, path: 'docs/images/jaeger-trace.png' });
} finally {
  await browser.close();
  rmSync(home, { recursive: true, force: true });
}
