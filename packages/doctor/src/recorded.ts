import { fail, ok, type Result } from '@thinkspan/agents';
import { checkSettings, describeRecorded, readSettings, type Environment } from '@thinkspan/core';

/** What a hook that runs with these variables records. `place` says where they are set. */
export function checkRecorded(named: string, variables: Environment, place: string): Result[] {
  const mistakes = checkSettings(variables).filter(({ isMistake }) => isMistake);
  return [
    ok(`${named} records ${describeRecorded(readSettings(variables))}.`),
    ...mistakes.map(({ message }) => fail(message, `Correct it ${place}.`)),
  ];
}
