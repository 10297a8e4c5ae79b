import { win32 } from 'node:path';

/** A home folder's name is the user's name. */
const HOME_FOLDER = /^(\/root|(\/mnt\/\w|\/var|\w:)?[\\/](home|Users)[\\/][^\\/]+)[\\/]?$/i;

/** A log can come from any platform, and Windows' rules split on both separators. */
export function projectName(cwd: string): string {
  return HOME_FOLDER.test(cwd) ? '~' : win32.basename(cwd);
}
