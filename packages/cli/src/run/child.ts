// Runs a program so that the terminal, the signals and the exit status are its own.

import { constants } from 'node:os';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';

export type Ending = { code: number } | { signal: NodeJS.Signals };

const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const PASSED_ON: NodeJS.Signals[] = [...FROM_KEYBOARD, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];
/** Of the rest, Node.js ignores some, and others would dump this process's core. */
const RAISED_AGAIN: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'];

/** Rejects if the program cannot be started. */
export function runChild(command: string, args: string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  // A terminal signals the child itself, and many programs take a second Ctrl-C as an order to quit at once.
  const hasTerminal = [0, 1, 2].some(isatty);
  return new Promise<Ending>((resolve, reject) => {
    const passOn = (signal: NodeJS.Signals) => {
      if (!hasTerminal || !FROM_KEYBOARD.includes(signal)) child.kill(signal);
    };
    const stopPassing = () => {
      for (const signal of PASSED_ON) process.off(signal, passOn);
    };
    for (const signal of PASSED_ON) process.on(signal, passOn);
    const child = spawn(command, args, { env, stdio: 'inherit' });
    child.on('error', (error) => {
      // A signal that cannot be sent is an error too, and the child then runs on.
      if ('syscall' in error && error.syscall === 'kill') return;
      stopPassing();
      reject(error);
    });
    child.on('exit', (code, signal) => {
      stopPassing();
      resolve(signal ? { signal } : { code: code ?? 0 });
    });
  });
}

/** Returns the exit status. A shell stops a script only if its command died of the signal, so 130 alone is not the same. */
export function endAs(ending: Ending): number {
  if ('code' in ending) return ending.code;
  if (RAISED_AGAIN.includes(ending.signal))
    process.once('exit', () => process.kill(process.pid, ending.signal));
  return 128 + constants.signals[ending.signal];
}
