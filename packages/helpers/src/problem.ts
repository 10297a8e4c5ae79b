/** Input that could not be used. The rest of the input still is. */
export interface Problem {
  path: string;
  /** Present when only this line was skipped. */
  line?: number;
  /** The file stops in the middle of this line, so any amount may be lost. */
  isCut?: boolean;
  reason: string;
}

export type OnProblem = (problem: Problem) => void;
