/** Input that could not be used. The rest of the input still is. */
export interface Problem {
  path: string;
  /** Present when only this line was skipped. */
  line?: number;
  reason: string;
}

export type OnProblem = (problem: Problem) => void;
