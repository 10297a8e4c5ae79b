/** For a step whose failure is no fault, such as reading a file that another process may just have removed. */
export function attempt<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
