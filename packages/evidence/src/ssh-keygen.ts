import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { UsageError } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';

/** Runs `ssh-keygen -Y`. With no `input` it has the terminal, to ask for a passphrase or a touch. */
export async function sshKeygen(
  args: string[],
  input?: Buffer,
): Promise<{ succeeded: boolean; output: string; complaint: string }> {
  const child = spawn('ssh-keygen', ['-Y', ...args], { stdio: input ? 'pipe' : 'inherit' });
  // It can refuse before it has read anything.
  child.stdin?.on('error', () => undefined).end(input);
  try {
    const [[status], output, complaint] = await Promise.all([
      once(child, 'close') as Promise<[number | null]>,
      child.stdout ? text(child.stdout) : '',
      child.stderr ? text(child.stderr) : '',
    ]);
    return { succeeded: status === 0, output, complaint: complaint.trim().replace(/\s*\n/g, ' ') };
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    throw new UsageError('ssh-keygen is not on the PATH. Install OpenSSH 8.2 or later.');
  }
}
