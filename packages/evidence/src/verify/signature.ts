import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasText, UsageError } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { NAMESPACE } from '../bag.js';
import { sshKeygen } from '../ssh-keygen.js';

const MAX_SIGNERS_BYTES = 16 * 1024 * 1024;
const KEY_TYPE = String.raw`(ssh|ecdsa|sk)-\S+ AAAA`;
/** The bytes begin with the format's name and version 1. */
const ARMOUR = /^-----BEGIN SSH SIGNATURE-----\n(U1NIU0lHAAAAAQ[\w+/=\n]+)\n-----END SSH SIGNATURE-----\n$/;

/** The text of an `allowed_signers` file, as `ssh-keygen` takes it. */
export function readSigners(path: string): string {
  const refuse = (reason: string) => new UsageError(`Cannot use ${path} as the allowed signers: ${reason}.`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw refuse('there is no such file');
  if (stats.size > MAX_SIGNERS_BYTES) throw refuse('it is larger than the limit of 16 MiB');
  const text = decodeText(readFileSync(path)).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw refuse('it is not UTF-8 text. If it is UTF-16, convert it first');
  if (!new RegExp(String.raw`^[ \t]*[^#\s].*[ \t]${KEY_TYPE}`, 'm').test(text))
    throw refuse('no line has a name and then a public key, such as: ann@example.com ssh-ed25519 AAAA…');
  return text;
}

/** Returns who made the signature, or why that is not known. */
export async function checkSignature(
  signed: Buffer,
  signature: Buffer,
  signers: string,
): Promise<{ signer: string } | { failure: string }> {
  if (!isAsWritten(signature.toString('latin1'))) return { failure: 'The signature file is damaged.' };
  const folder = mkdtempSync(join(tmpdir(), 'thinkspan-verify-'));
  try {
    const [signersPath, signaturePath] = [join(folder, 'allowed_signers'), join(folder, 'signature')];
    writeFileSync(signersPath, signers);
    writeFileSync(signaturePath, signature);
    const run = (...args: string[]) => sshKeygen([...args, '-s', signaturePath], signed);

    const intact = await run('check-novalidate', '-n', NAMESPACE);
    if (!intact.succeeded)
      return {
        failure: `The signature is not that of this bag's tag manifest. ssh-keygen: ${intact.complaint}`,
      };
    const key = / with (.+)/.exec(intact.output)?.[1] ?? 'a key';
    const found = await run('find-principals', '-f', signersPath);
    let { complaint } = found;
    for (const name of found.output.split(/\r?\n/).filter(hasText)) {
      const verified = await run('verify', '-n', NAMESPACE, '-f', signersPath, '-I', name);
      if (verified.succeeded) return { signer: `${name} with ${key}` };
      complaint = verified.complaint;
    }
    return {
      failure: `Unknown signer: the ${key} is not an allowed signer. ssh-keygen: ${complaint.replaceAll(signersPath, 'allowed signers')}`,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `ssh-keygen` overlooks some changes to the file, such as to its white space or to its version. */
function isAsWritten(signature: string): boolean {
  const body = ARMOUR.exec(signature)?.[1];
  if (body === undefined) return false;
  const width = body.includes('\n') ? body.indexOf('\n') : body.length;
  const encoded = Buffer.from(body, 'base64').toString('base64');
  return encoded.match(new RegExp(`.{1,${String(width)}}`, 'g'))?.join('\n') === body;
}
