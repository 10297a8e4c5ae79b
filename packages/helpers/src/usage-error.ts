/** A fault in what the user gave, with a message that names the cause. The command exits with 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}
