import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratch } from './files.js';
import { thinkspan } from './processes.js';

/** A new key, and an `allowed_signers` file that has it under this name. */
export function signer(name = 'ann@example.com') {
  const folder = scratch();
  const [key, signers] = [join(folder, 'key'), join(folder, 'allowed_signers')];
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', key]);
  writeFileSync(signers, `${name} ${readFileSync(`${key}.pub`, 'utf8')}`);
  return { key, signers };
}

export async function sealed(path, { key }, ...flags) {
  const bag = join(scratch(), 'bag');
  const { code, stderr } = await thinkspan(['seal', path, '--out', bag, '--key', key, ...flags]);
  expect(code, stderr).toBe(0);
  return { bag, stderr, read: (name) => readFileSync(join(bag, name), 'utf8') };
}
