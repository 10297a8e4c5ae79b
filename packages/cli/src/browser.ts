import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { thinkspanHome } from '@thinkspan/exporter/home';
import { PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { tell } from './terminal.js';

/** Each page replaces the last, so that copies of a user's content do not pile up. */
export function privatePagePath(): string {
  const home = thinkspanHome(process.env);
  mkdirSync(home, PRIVATE_FOLDER);
  return join(home, 'audit.html');
}

export async function openInBrowser(path: string): Promise<void> {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  const giveUp = () => {
    tell('No browser could be started here. Open that file in one.');
  };
  if (process.platform === 'linux' && ![BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME].some(Boolean)) {
    giveUp();
    return;
  }
  const { default: open } = await import('open');
  const browser = await open(resolve(path), BROWSER ? { app: { name: BROWSER } } : {});
  browser.on('error', giveUp);
}
