import { useState } from "react";
import type { Problem } from "./bindings";
import { asProblem } from "./problem";

export interface Task {
  isBusy: boolean;
  problem: Problem | null;
  /** Resolves to whether the work succeeded. */
  run: (work: () => Promise<unknown>) => Promise<boolean>;
}

/** For a control that shows its own progress and its own failure. */
export function useTask(): Task {
  const [state, setState] = useState<Omit<Task, "run">>({ isBusy: false, problem: null });
  const run = async (work: () => Promise<unknown>) => {
    setState({ isBusy: true, problem: null });
    const problem = await work().then(() => null, asProblem);
    setState({ isBusy: false, problem });
    return problem === null;
  };
  return { ...state, run };
}
