/** A workload's side of `compareWarm`: it answers each message with the figure of one round. */
export function serveRounds(round: () => Promise<number>): void {
  process.on('message', () => void round().then((figure) => process.send?.(figure)));
}

export async function cpuMicroseconds(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}
